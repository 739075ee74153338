"""Hashes of source lines, blind to indentation and blank lines. `snippets_reference` spells them out.

A file's facts keep its line digests, so any span can be hashed later without the source.
"""

from graphlin._native import digest_lines, snippet_hash

__all__ = ["digest_lines", "snippet_hash"]
