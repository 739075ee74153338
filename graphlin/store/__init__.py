"""Stores what Graphlin knows about a project in its state folder. Only the holder of the lock writes."""
