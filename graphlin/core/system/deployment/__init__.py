"""What the compose files, Kubernetes manifests, Dockerfiles and package manifests say is deployed."""
