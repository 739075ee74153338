"""Hashes of source lines that ignore indentation and blank lines, by which evidence is recognised after it moves.

A file's facts keep its line digests, so any span can be hashed later without the source.
"""

from graphlin._native import digest_lines, snippet_hash

__all__ = ["digest_lines", "snippet_hash"]
