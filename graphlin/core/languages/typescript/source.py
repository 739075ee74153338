"""Makes a file's bytes fit for the grammar. Every offset and line stays where it was."""

import re

_SCRIPT_BLOCK = re.compile(
    rb"<!--.*?(?:-->|\Z)"
    rb"""|^[ \t]*<script\b(?P<attributes>(?:[^>"']|"[^"]*"|'[^']*')*+)(?<!/)>(?P<code>.*?)(?:</script|\Z)""",
    re.DOTALL | re.MULTILINE,
)
_BLANK = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))
_UNKNOWN_WORDS = re.compile(
    rb"(?<=export )type(?= +\*)|(?<=import )defer(?= +\*)"
    rb"|(?:(?<=<)|(?<=, )|(?<=  ))(?:in out|in|out)(?= [A-Z]\w* *(?:[,>=]|extends\b))"
)
"""Modifiers that the grammar lacks, and that say nothing of a file's links."""
_BARE_AMPERSAND = re.compile(rb"&(?<!&&)(?=[A-Za-z][\w-]*=[^=>])")
"""As in a URL. In JSX the grammar takes it for a broken entity."""


def prepare(path: str, source: bytes) -> bytes:
    if path.endswith((".vue", ".svelte")):
        source = _scripts(source)
    if path.endswith(("x", "js")):
        source = _BARE_AMPERSAND.sub(b"|", source)
    if path.endswith(("js", ".jsx")):
        return source
    return _UNKNOWN_WORDS.sub(lambda word: b" " * len(word[0]), source)


def _scripts(component: bytes) -> bytes:
    kept = bytearray(component.translate(_BLANK))
    for block in _SCRIPT_BLOCK.finditer(component):
        if block["code"] is not None and b"json" not in block["attributes"]:
            kept[block.start("code") : block.end("code")] = block["code"]
    return bytes(kept)
