"""Names the code that turns files into claims, so that what other code made is made again."""

import os

from isal.isal_zlib import crc32

from graphlin import __version__, _native, core

_PARTS = ("extract", "facts", "languages", "link", "pipeline", "privacy", "system")


def extractor_version() -> str:
    """A checksum of it, which takes a few milliseconds and which nobody can forget to raise."""
    checksum = 0
    sources = (source for part in _PARTS for source in _sources(os.path.join(core.__path__[0], part)))
    for source in (*sources, _native.__file__):
        with open(source, "rb", buffering=0) as file:
            checksum = crc32(file.readall(), checksum)
    return f"{__version__}/{checksum:08x}"


def _sources(folder: str) -> list[str]:
    return sorted(f"{home}/{name}" for home, _, names in os.walk(folder) for name in names if name.endswith(".py"))
