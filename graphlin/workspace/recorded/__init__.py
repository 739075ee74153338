"""Recorded facts in a workspace: where they are kept, and how they keep up with the files."""

PROJECTED = ("facts in the graph", "state")
"""The key of the stored note on whether the graph has caught up with the facts. With no facts there is none."""
