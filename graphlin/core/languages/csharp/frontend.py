"""How C# is parsed, walked and resolved."""

import tree_sitter
import tree_sitter_c_sharp

from graphlin.core.languages.csharp.declarations import CSharpWalker
from graphlin.core.languages.csharp.directives import prepare
from graphlin.core.languages.csharp.resolver import CSharpResolver
from graphlin.core.languages.language import Frontend

_GRAMMAR = tree_sitter.Language(tree_sitter_c_sharp.language())

FRONTEND = Frontend(lambda path: _GRAMMAR, CSharpWalker, CSharpResolver, prepare=prepare)
