"""Finds the gRPC services of .proto files, the code that implements them and the code that calls them."""
