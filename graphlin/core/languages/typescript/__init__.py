"""Registers TypeScript and JavaScript: their file suffixes and the readers of their configuration."""

import re

from graphlin.core.languages.language import Language
from graphlin.core.languages.typescript.imports import stem_of
from graphlin.core.languages.typescript.manifests import READERS

_TRANSLATION = re.compile(rb"(?:\xef\xbb\xbf)?\s*<(?:\?xml\s|!DOCTYPE TS\b|TS(?: version=|>\s*<context>))")
_VIDEO_PACKET_BYTES = 188


def _is_other_format(path: str, start: bytes) -> bool:
    """Whether a file is one of Qt's translations, or an MPEG video, in which each packet begins with `G`."""
    packets = start[: 4 * _VIDEO_PACKET_BYTES]
    # A camcorder's `.mts` has four more bytes before each packet.
    is_video = b"\0" in packets and any(set(packets[at :: _VIDEO_PACKET_BYTES + at]) == set(b"G") for at in (0, 4))
    return path.endswith((".ts", ".mts")) and (is_video or _TRANSLATION.match(start) is not None)


TYPESCRIPT = Language(
    __name__,
    dict.fromkeys((".ts", ".tsx", ".mts", ".cts"), "typescript")
    | dict.fromkeys((".js", ".jsx", ".mjs", ".cjs"), "javascript")
    | {".vue": "vue", ".svelte": "svelte"},
    READERS,
    stem_of,
    _is_other_format,
)
