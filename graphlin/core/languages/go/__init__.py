"""Go."""

from graphlin.core.languages.go.manifests import MANIFESTS
from graphlin.core.languages.go.packages import folder_entry
from graphlin.core.languages.language import Language

GO = Language(__name__, {".go": "go"}, (MANIFESTS,), folder_entry)
