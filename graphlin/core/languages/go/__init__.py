"""Registers Go: its file suffix and the readers of its module files."""

from graphlin.core.languages.go.manifests import READERS
from graphlin.core.languages.go.names import folder_entry
from graphlin.core.languages.language import Language

GO = Language(__name__, {".go": "go"}, READERS, folder_entry)
