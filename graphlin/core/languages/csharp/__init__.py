"""C#."""

from graphlin.core.languages.csharp.manifests import MANIFESTS
from graphlin.core.languages.language import Language

CSHARP = Language(__name__, {".cs": "csharp"}, (MANIFESTS,))
