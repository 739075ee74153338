"""Checksums of the code and packs that build the graph, so that a stored graph is rebuilt when they change."""

import os
from collections.abc import Mapping
from hashlib import blake2b

from isal.isal_zlib import crc32

import graphlin
from graphlin import _native

_PARTS = (
    "packs",
    *(f"core/{name}" for name in ("extract", "facts", "languages", "graph", "link", "pipeline", "privacy", "system")),
)


def _extractor_version() -> str:
    """A checksum of Graphlin's own parsing and linking code and built-in packs, which serves as their version."""
    checksum = 0
    sources = (source for part in _PARTS for source in _sources(os.path.join(graphlin.__path__[0], part)))
    for source in (*sources, _native.__file__):
        with open(source, "rb", buffering=0) as file:
            checksum = crc32(file.readall(), checksum)
    return f"{graphlin.__version__}/{checksum:08x}"


def packs_version(packs: Mapping[str, str]) -> str:
    """A hash of a project's own packs, which is empty if it has none."""
    return blake2b(ascii(list(packs.items())).encode(), digest_size=16).hexdigest() if packs else ""


def _sources(folder: str) -> list[str]:
    found = (f"{home}/{name}" for home, _, names in os.walk(folder) for name in names)
    return sorted(path for path in found if path.endswith((".py", ".toml")))


EXTRACTOR = _extractor_version()
