"""Overwrites secrets in place, so that offsets and line numbers still hold."""

import re

from graphlin.core.privacy.assignments import assigned_secrets
from graphlin.core.privacy.places import placed_secrets, url_secrets
from graphlin.core.privacy.shapes import Span, shaped_secrets

MARK = "REDACTED"
"""The word that replaces a secret. It is plain, so that it parses in quotes, in a URL and as a YAML scalar."""

_HIDE = bytes(byte if byte in b"\r\n" else 0x1A for byte in range(256))
MASKED = re.compile(rb"\x1a\x1a*+")
"""A secret that `mask` overwrote. A pattern that starts with a fixed byte is searched for many times faster."""
# JSON and TOML have no bare words, so a masked number needs quotes.
_BEFORE_BARE = re.compile(rb'(?m)(?:(?<!\\)": ?|^[\w.-]{1,80} = )\Z')
_AFTER_BARE = re.compile(rb"[ \t]*+(?:[,}#\r\n]|\Z)")
_XML_START = re.compile(rb"\s*+<(?:\?xml|[pP]roject\b|!--)")
_XML_MARKUP = re.compile(rb"(?:</[\w:.-]++>|-->|\]\]>)(?:</?[\w:.-]++/?>|<[\w:.-]++\Z)*+")


def mask(source: bytes) -> bytes:
    """Overwrite each byte of every secret with 0x1A. Newlines stay, and so does the length."""
    lowered = source.lower()
    spans = [
        *shaped_secrets(source, lowered),
        *url_secrets(source),
        *placed_secrets(source, lowered),
        *assigned_secrets(source, lowered),
    ]
    return hide(source, spans) if spans else source


def hide(source: bytes, spans: list[Span]) -> bytes:
    """Overwrite these parts of a text with 0x1A, as `mask` does."""
    masked = bytearray(source)
    done, is_xml = 0, _XML_START.match(source)
    for start, end in sorted(spans):
        start, done = max(start, done), max(end, done)
        masked[start:done] = source[start:done].translate(_HIDE)
        # An unquoted secret is taken to run to the next space, and so over the tags that the document needs.
        for markup in _XML_MARKUP.finditer(source, start, done) if is_xml else ():
            masked[markup.start() : markup.end()] = markup[0]
    return bytes(masked)


def mark_masked(masked: bytes) -> bytes:
    """Replace each secret that `mask` overwrote with the word `REDACTED`, which hides its length too."""

    def mark(run: re.Match[bytes]) -> bytes:
        start, end = run.span()
        is_bare = _AFTER_BARE.match(masked, end) and _BEFORE_BARE.search(masked, max(0, start - 90), start)
        return (f'"{MARK}"' if is_bare else MARK).encode()

    return MASKED.sub(mark, masked) if b"\x1a" in masked else masked


def redact(text: str) -> str:
    return mark_masked(mask(text.encode(errors="surrogatepass"))).decode(errors="surrogatepass")
