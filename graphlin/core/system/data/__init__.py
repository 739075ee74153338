"""Finds a project's database tables, the stores that hold them, and the code that reads or writes them."""
