"""The one way that a file's bytes become the text whose lines evidence counts."""

from codecs import BOM_UTF8
from io import IncrementalNewlineDecoder
from typing import Any

from charset_normalizer import CharsetMatch, from_bytes

_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "latin_1"]
_FIRST_THAT_FITS: dict[str, Any] = {"steps": 1, "chunk_size": 1, "threshold": 100, "preemptive_behaviour": False}
"""Code does not look like prose, so no encoding is judged by how the text looks."""


def decode_text(content: bytes) -> str:
    """Decode by the byte order mark; without one, as UTF-8 or else as a Western code page. Lines end in LF."""
    return IncrementalNewlineDecoder(None, translate=True).decode(str(_decoded(content)), final=True)


def encoding_of(content: bytes) -> str:
    """The codec that `decode_text` reads these bytes with, named so that a round trip keeps a byte order mark."""
    codec = _decoded(content).encoding
    order = "_le" if content.startswith(b"\xff") else "_be"
    return codec + order if codec in ("utf_16", "utf_32") else codec


def may_hold(content: bytes, word: str) -> bool:
    """Whether a word may be in the text of these bytes, which is far quicker to tell than to decode them."""
    return not word.isascii() or word.encode() in content or b"\0" in content[:8]


def is_mostly_text(text: bytes) -> bool:
    """Whether any NULs are few enough to be stray ones. UTF-16 with no byte order mark is about half NULs."""
    return text.count(0) * 10 <= len(text)


def _decoded(content: bytes) -> CharsetMatch:
    return from_bytes(content.removeprefix(BOM_UTF8), cp_isolation=_ENCODINGS, **_FIRST_THAT_FITS)[0]
