"""Bundles Go's grammar, walker and resolver into the `Frontend` by which the pipeline handles Go files."""

import re

import tree_sitter
import tree_sitter_go

from graphlin.core.extract.parsing import blanking
from graphlin.core.languages.go.declarations import GoWalker
from graphlin.core.languages.go.resolver import GoResolver
from graphlin.core.languages.language import Frontend

_GRAMMAR = tree_sitter.Language(tree_sitter_go.language())
_NEW_OF_A_VALUE = re.compile(rb"""\bnew(?=\((?!(?:func|struct|interface)\b)(?:["`'\d&!-]|[\w.]+ ?[-({+/*%=<>]))""")


def _prepare(path: str, source: bytes) -> bytes:
    """Rewrite `new(42)` as `NEW(42)` so that it parses as a plain call: the grammar lets `new` take only a type."""
    return _NEW_OF_A_VALUE.sub(b"NEW", source)


FRONTEND = Frontend(
    lambda path: _GRAMMAR,
    GoWalker,
    GoResolver,
    prepare=_prepare,
    simplify=blanking(rb"\bfunc \([^()\n]*\) \w+(\[(?:[^][\n]|\[[^][\n]*\])*+\])\("),  # A generic method.
)
