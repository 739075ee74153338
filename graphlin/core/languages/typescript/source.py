"""Rewrites source before parsing, to hide Vue or Svelte markup and syntax that the grammar lacks. No offset moves."""

import re

from graphlin.core.extract.parsing import blanked, blanking

_SCRIPT_BLOCK = re.compile(
    rb"<!--.*?(?:-->|\Z)"
    rb"""|^[ \t]*<script\b(?P<attributes>(?:[^>"']|"[^"]*"|'[^']*')*+)(?<!/)>(?P<code>.*?)(?:</script|\Z)""",
    re.DOTALL | re.MULTILINE,
)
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
_USING = re.compile(rb"using(?<![\w$.]using)(?= (?!(?:of|in|as|instanceof|satisfies)\b)[\w$]+ *(?:=[^=]|:| of ))")
"""The grammar of TypeScript takes this declaration for an assignment."""

_TEXT_AMPERSAND = re.compile(rb"&(?:(?<=[\s\w]&)(?=[\s\w])|(?<=>&)&?(?=<))")
"""In the text of JSX, which the grammar may take for a broken entity too."""
_OPERATOR_PREFIX = re.compile(rb"(?<=\s)i(?=(?:n|nstanceof)[_\d$]\w*\??:)")
"""At the start of a line, the grammar takes a member such as `in_progress` for the operator `in`."""
_IN_A_TYPE = rb"=>|[^<>`$]|\$\w"

_without_newer_syntax = blanking(
    rb"\b(await) +const\b",
    rb"\b(?:static|abstract|override|declare) (accessor) [#\w]",
    rb"\bimport (source) \w+ from\b",
    rb"""import\(["'][^"'\n]*+["']\)[.\w]++((?:\[\]|<(?:%s|<(?:%s){0,200}+>){1,200}+>)++)""" % ((_IN_A_TYPE,) * 2),
    rb"""<(import\(["'][^"'\n]*+["']\)\.)""",
    rb"(\\)(?:u(?![0-9a-fA-F]{4}|\{[0-9a-fA-F]{1,6}\})|x(?![0-9a-fA-F]{2}))",  # As `String.raw` allows.
    rb"(?<=[\w)])(<(?:%s|<(?:%s|<(?:%s){0,200}+>){0,200}+>){1,2000}+>)`" % ((_IN_A_TYPE,) * 3),  # A template's tag.
)


def simplify(source: bytes) -> bytes:
    source = _TEXT_AMPERSAND.sub(lambda found: b"|" * len(found[0]), _without_newer_syntax(source))
    return _OPERATOR_PREFIX.sub(b"_", source)


def prepare(path: str, source: bytes) -> bytes:
    if path.endswith((".vue", ".svelte")):
        source = _scripts(source)
    if path.endswith(("x", "js")):
        source = _BARE_AMPERSAND.sub(b"|", source)
    if path.endswith(("js", ".jsx")):
        return source
    for pattern in _UNKNOWN_SYNTAX:
        source = pattern.sub(lambda found: blanked(found[0]), source)
    return _USING.sub(b"const", source)


def _scripts(component: bytes) -> bytes:
    kept = bytearray(blanked(component))
    for block in _SCRIPT_BLOCK.finditer(component):
        if block["code"] is not None and b"json" not in block["attributes"]:
            kept[block.start("code") : block.end("code")] = block["code"]
    return bytes(kept)
