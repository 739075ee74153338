"""Holding a change to the project's rules."""
