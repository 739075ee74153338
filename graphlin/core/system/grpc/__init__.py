"""gRPC: the services of .proto files, who implements them and who calls them."""
