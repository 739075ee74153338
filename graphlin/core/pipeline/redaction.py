"""Hides the secrets of a whole file, by giving `core.privacy` the syntax tree that it cannot make itself."""

import re
from collections.abc import Iterator

from tree_sitter import Node, Parser

from graphlin.core.facts.readers import with_small_suffix
from graphlin.core.languages import BY_NAME, SHELL, language_name, script_language
from graphlin.core.privacy import hide, mark_masked, mask
from graphlin.core.privacy.shapes import Span
from graphlin.core.privacy.structure.rules import SecretRules
from graphlin.core.privacy.structure.search import repeated, structural_secrets, without_false_alarms
from graphlin.core.text import is_mostly_text

_FENCE = re.compile(rb"^[ \t]*+```(\w*+)[^\n]*+\n((?:(?![ \t]*+```)[^\n]*+\n)*+)", re.MULTILINE)
_SCRIPT = re.compile(rb"<script\b[^<>]*+>((?:[^<]++|<(?!/script))*+)")
_FENCE_SUFFIXES = {"python": "py", "javascript": "js", "typescript": "ts", "rust": "rs", "csharp": "cs", "shell": "sh"}
_AS_JAVASCRIPT = {b"->": b" .", b"::": b" .", b"=>": b": ", b"?:": b"??", b"val ": b"let ", b"def ": b"let "}
_STATIC_CALL = re.compile(rb"\b(\w++)::(?=\w++\()")
_MAY_QUOTE_CODE = (".gradle", ".kts", ".log", ".rst", ".txt", ".adoc", ".html")
_LONGEST_LINE = 400


def redacted(
    path: str, text: bytes, rules: SecretRules, masked: bytes | None = None, root: Node | None = None
) -> bytes:
    """Give a file's text with each secret replaced. Evidence's line numbers and hashes refer to this text.

    A caller that has run `mask` or parsed the file already passes the results.
    """
    language = language_name(path) or (None if "." in path.rpartition("/")[2] else script_language(text))
    root = root or _tree(path, language, text)
    spans = _secrets(path, language, text, root, rules)
    spans += () if root else _in_embedded_code(path, language, text, rules)
    masked = without_false_alarms(text, mask(text) if masked is None else masked, root)
    masked = hide(masked, spans) if spans else masked
    return mark_masked(hide(masked, repeated(text, masked))) if b"\x1a" in masked else masked


def _secrets(path: str, language: str | None, text: bytes, root: Node | None, rules: SecretRules) -> list[Span]:
    spans, unparsed = structural_secrets(path, language, text, root, rules)
    return spans + [span for part in unparsed for span in _in_line(language, text, part, rules)]


def _tree(path: str, language: str | None, text: bytes) -> Node | None:
    known = BY_NAME.get(language)
    if known is None or not text or not is_mostly_text(text) or known.is_other_format(path, text):
        return None
    return known.frontend.parse(with_small_suffix(path), text)[0]


def _in_embedded_code(path: str, language: str | None, text: bytes, rules: SecretRules) -> Iterator[Span]:
    """Search Markdown's code blocks, a page's scripts, and the lines of a language with no grammar."""
    blocks = [("js", script.span(1)) for script in _SCRIPT.finditer(text)]
    if path.endswith((".md", ".mdx")):
        blocks += ((block[1].decode(), block.span(2)) for block in _FENCE.finditer(text))
    elif language not in (None, SHELL) or path.endswith(_MAY_QUOTE_CODE):
        if path.endswith(".ipynb"):  # Each line of a notebook's code is a string of JSON.
            text = re.sub(rb'\\n?|(?<!\\)"', lambda found: b" " * len(found[0]), text)
        for first in {text.rfind(b"\n", max(0, at - _LONGEST_LINE), at) + 1 for at, _ in rules.clues(text.lower())}:
            yield from _in_line(language, text, (first, len(text)), rules)
    for kind, (first, last) in blocks:
        name, code = f"block.{_FENCE_SUFFIXES.get(kind, kind)}".replace(".dockerfile", ""), text[first:last]
        found = _secrets(name, language_name(name), code, _tree(name, language_name(name), code), rules)
        yield from ((first + start, first + end) for start, end in found)


def _in_line(language: str | None, text: bytes, part: Span, rules: SecretRules) -> Iterator[Span]:
    """Search the first line of a part of a text, by reading it as JavaScript."""
    first, last = part
    code = text[first : min(last, first + _LONGEST_LINE)].partition(b"\n")[0]
    if b'"' in code or b"'" in code:
        code = _STATIC_CALL.sub(rb" \1.", code)
        for written, read in _AS_JAVASCRIPT.items():
            code = code.replace(written, read)
        root = Parser(BY_NAME["javascript"].frontend.grammar(".js")).parse(code).root_node
        found, _ = structural_secrets("line.js", language, code, root, rules)
        yield from ((first + start, first + end) for start, end in found)
