"""C#."""

import tree_sitter
import tree_sitter_c_sharp

from graphlin.core.languages.csharp.declarations import CSharpWalker
from graphlin.core.languages.csharp.directives import prepare
from graphlin.core.languages.csharp.manifests import MANIFESTS
from graphlin.core.languages.csharp.resolver import CSharpResolver
from graphlin.core.link.language import Language

_GRAMMAR = tree_sitter.Language(tree_sitter_c_sharp.language())

CSHARP = Language(
    {".cs": "csharp"}, lambda path: _GRAMMAR, CSharpWalker, CSharpResolver, readers=(MANIFESTS,), prepare=prepare
)
