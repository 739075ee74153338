"""Registers Python: its file suffixes and the readers of its project files."""

from graphlin.core.languages.language import Language
from graphlin.core.languages.python.imports import homes_of
from graphlin.core.languages.python.manifests import READERS

PYTHON = Language(__name__, dict.fromkeys((".py", ".pyi", ".pyw", ".wsgi"), "python"), READERS, homes_of)
