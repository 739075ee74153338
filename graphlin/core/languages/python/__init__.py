"""Python."""

import tree_sitter
import tree_sitter_python

from graphlin.core.languages.python.imports import homes_of
from graphlin.core.languages.python.manifests import MANIFESTS
from graphlin.core.languages.python.resolver import PythonResolver
from graphlin.core.languages.python.statements import PythonWalker
from graphlin.core.link.language import Language

_GRAMMAR = tree_sitter.Language(tree_sitter_python.language())

PYTHON = Language(
    {".py": "python", ".pyi": "python"},
    lambda path: _GRAMMAR,
    PythonWalker,
    PythonResolver,
    braces=False,
    readers=(MANIFESTS,),
    provides=homes_of,
)
