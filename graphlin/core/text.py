"""The one way that a file's bytes become the text whose lines evidence counts."""

from bs4.dammit import UnicodeDammit


def decode_text(content: bytes) -> str:
    """A byte order mark decides; without one, UTF-8 and then the Western code pages. Lines end in LF."""
    text = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252", "latin-1"]).unicode_markup or ""
    return text.replace("\r\n", "\n").replace("\r", "\n")
