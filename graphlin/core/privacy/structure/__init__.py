"""Finds the secrets that only a file's structure gives away: its syntax tree, or its keys and values.

These add to what the patterns of `masking` find, so a file that does not parse is no less safe for it.
"""
