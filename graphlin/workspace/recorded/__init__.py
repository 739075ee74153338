"""Recorded facts in a workspace: where they are kept, and how they keep up with the files."""

PROJECTED = ("facts in the graph", "state")
"""The kept document that says how far the graph has followed the facts. A project with no facts has none."""
