"""What differs between two graphs, once moves and reformatting are allowed for."""
