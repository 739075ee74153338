"""Edges from tests to the routes, pages and commands that they run. They stay out of the system view."""
