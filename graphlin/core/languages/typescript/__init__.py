"""Registers TypeScript and JavaScript: their file suffixes and the readers of their configuration."""

from graphlin.core.languages.language import Language
from graphlin.core.languages.typescript.imports import stem_of
from graphlin.core.languages.typescript.manifests import READERS

TYPESCRIPT = Language(
    __name__,
    dict.fromkeys((".ts", ".tsx", ".mts", ".cts"), "typescript")
    | dict.fromkeys((".js", ".jsx", ".mjs", ".cjs"), "javascript")
    | {".vue": "vue", ".svelte": "svelte"},
    READERS,
    stem_of,
)
