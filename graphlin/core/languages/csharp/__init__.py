"""Registers C#: its file suffix and the readers of its project files."""

from graphlin.core.languages.csharp.manifests import READERS
from graphlin.core.languages.language import Language

CSHARP = Language(__name__, {".cs": "csharp"}, READERS)
