"""Python."""

from graphlin.core.languages.python.imports import homes_of
from graphlin.core.languages.python.manifests import MANIFESTS
from graphlin.core.link.language import Language

PYTHON = Language(__name__, {".py": "python", ".pyi": "python"}, (MANIFESTS,), homes_of)
