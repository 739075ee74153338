"""The one way that a file's bytes become the text whose lines evidence counts."""

import logging
from io import IncrementalNewlineDecoder
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from bs4.dammit import UnicodeDammit

# It reports an empty file as one that it could not decode.
logging.getLogger("bs4.dammit").disabled = True


def decode_text(content: bytes) -> str:
    """A byte order mark decides; without one, UTF-8 and then the Western code pages. Lines end in LF."""
    return IncrementalNewlineDecoder(None, translate=True).decode(_decoded(content).unicode_markup or "", final=True)


def encoding_of(content: bytes) -> str:
    """The codec that `decode_text` reads it with. Decoding with this keeps a byte order mark."""
    return _decoded(content).original_encoding or "utf-8"


def _decoded(content: bytes) -> "UnicodeDammit":
    from bs4.dammit import UnicodeDammit  # Slow to import, and most commands read no file.

    return UnicodeDammit(content, user_encodings=["utf-8", "windows-1252", "latin-1"])
