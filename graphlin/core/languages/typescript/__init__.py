"""TypeScript and JavaScript."""

from graphlin.core.languages.typescript.imports import stem_of
from graphlin.core.languages.typescript.manifests import READERS
from graphlin.core.link.language import Language

TYPESCRIPT = Language(
    __name__,
    dict.fromkeys((".ts", ".tsx", ".mts", ".cts"), "typescript")
    | dict.fromkeys((".js", ".jsx", ".mjs", ".cjs"), "javascript")
    | {".vue": "vue", ".svelte": "svelte"},
    READERS,
    stem_of,
)
