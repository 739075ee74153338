"""Makes a file's bytes fit for the grammar. Every offset and line stays where it was."""

import re

_SCRIPT_BLOCK = re.compile(
    rb"<!--.*?(?:-->|\Z)"
    rb"""|^[ \t]*<script\b(?P<attributes>(?:[^>"']|"[^"]*"|'[^']*')*+)(?<!/)>(?P<code>.*?)(?:</script|\Z)""",
    re.DOTALL | re.MULTILINE,
)
_BLANK = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))
_UNKNOWN_SYNTAX = (
    re.compile(rb"type(?<=export type)(?= +\*)"),
    re.compile(rb"defer(?<=import defer)(?= +\*)"),
    re.compile(rb"out(?<=[<\s]out)(?= [A-Z]\w* *(?:[,>=]|extends\b))"),
    re.compile(rb"in(?:(?<=<in)|(?<=[, ] in))(?= +[A-Z]\w* *(?:[,>=]|extends\b))"),
    re.compile(rb"""<\s*typeof import\(["'][^"'\n]*["']\)\s*>(?=\()"""),
)
"""Modifiers and type arguments that the grammar lacks. Each starts with a literal, which makes the search fast."""
_BARE_AMPERSAND = re.compile(rb"&(?<!&&)(?=[A-Za-z][\w-]*=[^=>])")
"""As in a URL. In JSX the grammar takes it for a broken entity."""


def prepare(path: str, source: bytes) -> bytes:
    if path.endswith((".vue", ".svelte")):
        source = _scripts(source)
    if path.endswith(("x", "js")):
        source = _BARE_AMPERSAND.sub(b"|", source)
    for pattern in () if path.endswith(("js", ".jsx")) else _UNKNOWN_SYNTAX:
        source = pattern.sub(lambda found: found[0].translate(_BLANK), source)
    return source


def _scripts(component: bytes) -> bytes:
    kept = bytearray(component.translate(_BLANK))
    for block in _SCRIPT_BLOCK.finditer(component):
        if block["code"] is not None and b"json" not in block["attributes"]:
            kept[block.start("code") : block.end("code")] = block["code"]
    return bytes(kept)
