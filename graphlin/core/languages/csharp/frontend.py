"""Bundles C#'s grammar, walker and resolver into the `Frontend` by which the pipeline handles C# files."""

import re
from itertools import pairwise

import tree_sitter
import tree_sitter_c_sharp

from graphlin.core.extract.parsing import blanked
from graphlin.core.languages.csharp.declarations import CSharpWalker
from graphlin.core.languages.csharp.resolver import CSharpResolver
from graphlin.core.languages.language import Frontend
from graphlin.core.limits import Limit

_GRAMMAR = tree_sitter.Language(tree_sitter_c_sharp.language())
_DIRECTIVE = re.compile(rb"^[ \t]*#[ \t]*(if|elif|else|endif)\b(.*)", re.MULTILINE)
_NOT_CODE = re.compile(
    rb"""//.*|/\*(?s:.*?)(?:\*/|\Z)|^[ \t]*#.*|"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)'""", re.MULTILINE
)
_CONTINUES = re.compile(rb"(?:else|catch|finally)\b|[{=:]")
_CONTEXT_BYTES = 2000
NESTING = Limit(32, "nested `#if` directives")


def _prepare(path: str, source: bytes) -> bytes:
    """Blank `#if` lines whose branches can stand one after another, since the grammar would read only the first."""
    if b"#el" not in source and b"#if false" not in source:
        return source
    shown = bytearray(source)
    groups: list[list[re.Match[bytes]]] = []
    for directive in _DIRECTIVE.finditer(source):
        if directive[1] == b"if":
            groups.append([])
        if groups:
            groups[-1].append(directive)
        if groups and directive[1] == b"endif":
            group = groups.pop()
            for start, end in _hidden(source, group) if NESTING.allows(len(groups) + 1) else ():
                shown[start:end] = blanked(source[start:end])
    return bytes(shown)


def _hidden(source: bytes, group: list[re.Match[bytes]]) -> list[tuple[int, int]]:
    if group[0][2].strip() == b"false" and group[1][1] != b"elif":
        return [(group[0].start(), group[1].end()), group[-1].span()]
    return [each.span() for each in group] if _stand_alone(source, group) else []


def _stand_alone(source: bytes, group: list[re.Match[bytes]]) -> bool:
    """Whether each branch of an `#if` holds whole statements or declarations."""
    start = group[0].start()
    before = _code(source[source.rfind(b"\n", 0, max(start - _CONTEXT_BYTES, 0)) + 1 : start])
    if group[0][2].strip() in (b"false", b"true") or before[-1:] not in b";{}:":
        return False
    branches = (_code(source[one.end() : other.start()]) for one, other in pairwise(group))
    return all(
        code[-1:] in b";}" and not _CONTINUES.match(code) and code.count(b"{") == code.count(b"}") for code in branches
    )


def _code(text: bytes) -> bytes:
    return _NOT_CODE.sub(b"", text).strip()


FRONTEND = Frontend(lambda path: _GRAMMAR, CSharpWalker, CSharpResolver, prepare=_prepare)
