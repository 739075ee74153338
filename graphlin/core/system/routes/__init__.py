"""Finds the HTTP routes that a project serves, with every prefix applied."""
