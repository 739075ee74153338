"""Works out what is deployed, from compose files, Kubernetes manifests, Dockerfiles and package manifests."""
