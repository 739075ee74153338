"""Saves a project's graph, history, recorded facts and settings on disk. Only the holder of the lock writes."""
