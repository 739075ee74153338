"""Rust."""

from graphlin.core.languages.language import Language
from graphlin.core.languages.rust.manifests import MANIFESTS

RUST = Language(__name__, {".rs": "rust"}, (MANIFESTS,))
