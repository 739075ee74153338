"""Snippet hashing in plain Python: the specification that the native functions are tested against."""

_DIGEST_BYTES = 8
_BLANK = bytes(_DIGEST_BYTES)


def digest_lines(text: bytes) -> bytes:
    """Hash each line of a text to eight bytes, ignoring white space around it, so that moved lines can be found."""
    lines = (line.strip(b" \t\r\f") for line in text.split(b"\n"))
    return b"".join(_fnv1a(line) if line else _BLANK for line in lines)


def snippet_hash(digests: bytes, start_line: int, end_line: int) -> str:
    """Hash a range of lines from their `digests`, skipping blank ones. Lines count from 1, both ends included."""
    span = digests[max(start_line - 1, 0) * _DIGEST_BYTES : end_line * _DIGEST_BYTES]
    lines = (span[start : start + _DIGEST_BYTES] for start in range(0, len(span), _DIGEST_BYTES))
    return _fnv1a(b"".join(line for line in lines if line != _BLANK)).hex()


def _fnv1a(content: bytes) -> bytes:
    state = 0xCBF29CE484222325
    for byte in content:
        state = (state ^ byte) * 0x100000001B3 % 2**64
    return state.to_bytes(_DIGEST_BYTES, "big")
