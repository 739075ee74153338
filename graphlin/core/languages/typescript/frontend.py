"""Bundles the grammars, walker and resolver by which the pipeline handles TypeScript and JavaScript files."""

import tree_sitter
import tree_sitter_javascript
import tree_sitter_typescript

from graphlin.core.languages.language import Frontend
from graphlin.core.languages.typescript.aliases import SCRIPT_CONFIG
from graphlin.core.languages.typescript.resolver import TypeScriptResolver
from graphlin.core.languages.typescript.source import prepare, simplify
from graphlin.core.languages.typescript.statements import TypeScriptWalker
from graphlin.core.languages.typescript.tool_configs import ALIAS_WORDS, script_aliases

_JAVASCRIPT = tree_sitter.Language(tree_sitter_javascript.language())
_TYPESCRIPT = tree_sitter.Language(tree_sitter_typescript.language_typescript())
_TSX = tree_sitter.Language(tree_sitter_typescript.language_tsx())


def _grammar(path: str) -> tree_sitter.Language:
    return _TSX if path.endswith(".tsx") else _JAVASCRIPT if path.endswith(("js", ".jsx")) else _TYPESCRIPT


FRONTEND = Frontend(
    _grammar,
    TypeScriptWalker,
    TypeScriptResolver,
    prepare=prepare,
    simplify=simplify,
    may_set_paths=lambda path, source: SCRIPT_CONFIG.search(path) and ALIAS_WORDS.search(source),
    set_paths=script_aliases,
)
