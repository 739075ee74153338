"""Python."""

from graphlin.core.languages.language import Language
from graphlin.core.languages.python.imports import homes_of
from graphlin.core.languages.python.manifests import MANIFESTS

PYTHON = Language(__name__, {".py": "python", ".pyi": "python"}, (MANIFESTS,), homes_of)
