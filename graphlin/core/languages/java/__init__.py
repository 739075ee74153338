"""Java."""

import tree_sitter
import tree_sitter_java

from graphlin.core.languages.java.declarations import JavaWalker
from graphlin.core.languages.java.manifests import MANIFESTS
from graphlin.core.languages.java.resolver import JavaResolver, file_names
from graphlin.core.link.language import Language

_GRAMMAR = tree_sitter.Language(tree_sitter_java.language())

JAVA = Language(
    {".java": "java"}, lambda path: _GRAMMAR, JavaWalker, JavaResolver, readers=(MANIFESTS,), provides=file_names
)
