"""Names the code that turns files into claims, so that what other code made is made again."""

from pathlib import Path
from zlib import crc32

from graphlin import __version__, core

_PARTS = ("extract", "languages", "link", "privacy", "system")


def extractor_version() -> str:
    """A checksum of its source, which takes a few milliseconds and which nobody can forget to raise."""
    checksum = 0
    for part in _PARTS:
        for source in sorted(Path(core.__file__).with_name(part).rglob("*.py")):
            checksum = crc32(source.read_bytes(), checksum)
    return f"{__version__}/{checksum:08x}"
