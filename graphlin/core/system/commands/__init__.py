"""Finds the commands of the project's own command lines."""
