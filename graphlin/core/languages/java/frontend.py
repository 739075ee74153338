"""Bundles Java's grammar, walker and resolver into the `Frontend` by which the pipeline handles Java files."""

import tree_sitter
import tree_sitter_java

from graphlin.core.extract.parsing import blanking
from graphlin.core.languages.java.declarations import JavaWalker
from graphlin.core.languages.java.resolver import JavaResolver
from graphlin.core.languages.language import Frontend

_GRAMMAR = tree_sitter.Language(tree_sitter_java.language())
_simplify = blanking(
    rb"\b(import module [\w.]+;)",
    rb"\b(?:instanceof|case) ((?:\w+\.)++)[A-Z]\w*\((?!\))",  # A record pattern's qualifier.
    rb"(@[\w.]++) *\.\.\.",
    rb"\bcase [\w.]+ _((?:, *[\w.]+ _)+)",
)

FRONTEND = Frontend(lambda path: _GRAMMAR, JavaWalker, JavaResolver, simplify=_simplify)
