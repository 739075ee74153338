"""Rust."""

from graphlin.core.languages.rust.manifests import MANIFESTS
from graphlin.core.link.language import Language

RUST = Language(__name__, {".rs": "rust"}, (MANIFESTS,))
