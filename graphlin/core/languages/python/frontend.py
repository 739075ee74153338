"""Bundles Python's grammar, walker and resolver into the `Frontend` by which the pipeline handles Python files."""

import re

import tree_sitter
import tree_sitter_python

from graphlin.core.extract.parsing import blanking
from graphlin.core.languages.language import Frontend
from graphlin.core.languages.python.resolver import PythonResolver
from graphlin.core.languages.python.search_path import PATH_WORDS, added_folders
from graphlin.core.languages.python.statements import PythonWalker

_GRAMMAR = tree_sitter.Language(tree_sitter_python.language())
_LAZY = re.compile(rb"\blazy (import|from)\b")
_TYPE_PARAMETERS = re.compile(rb"\b(?:def|class|type) \w+\[(?:[^][]|\[[^][]*\])*+\]")
_without_defaults = blanking(rb"(=(?:[^][,]|\[[^][]*\])*+)")


def _prepare(path: str, source: bytes) -> bytes:
    """Hide `type(` from the grammar, which takes `type(x).y = z` for a type alias. Names are read from the original."""
    return source.replace(b"type(", b"typ_(")


def _simplify(source: bytes) -> bytes:
    """Blank the syntax that the grammar does not know: lazy imports, and the defaults of type parameters."""
    return _TYPE_PARAMETERS.sub(lambda found: _without_defaults(found[0]), _LAZY.sub(rb"\1     ", source))


FRONTEND = Frontend(
    lambda path: _GRAMMAR,
    PythonWalker,
    PythonResolver,
    braces=False,
    prepare=_prepare,
    simplify=_simplify,
    may_set_paths=lambda path, source: any(map(source.__contains__, PATH_WORDS)),
    set_paths=added_folders,
)
