"""Go."""

import tree_sitter
import tree_sitter_go

from graphlin.core.languages.go.declarations import GoWalker
from graphlin.core.languages.go.manifests import MANIFESTS
from graphlin.core.languages.go.packages import folder_entry
from graphlin.core.languages.go.resolver import GoResolver
from graphlin.core.link.language import Language

_GRAMMAR = tree_sitter.Language(tree_sitter_go.language())

GO = Language({".go": "go"}, lambda path: _GRAMMAR, GoWalker, GoResolver, readers=(MANIFESTS,), provides=folder_entry)
