"""The one way that a file's bytes become the text whose lines evidence counts."""

import logging

# It reports an empty file as one that it could not decode.
logging.getLogger("bs4.dammit").disabled = True


def decode_text(content: bytes) -> str:
    """A byte order mark decides; without one, UTF-8 and then the Western code pages. Lines end in LF."""
    from bs4.dammit import UnicodeDammit  # Slow to import, and most commands read no file.

    text = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252", "latin-1"]).unicode_markup or ""
    return text.replace("\r\n", "\n").replace("\r", "\n")
