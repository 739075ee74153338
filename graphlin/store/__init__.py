"""What Graphlin keeps about a project, in its state folder. Only the holder of the lock writes."""
