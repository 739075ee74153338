"""Rust."""

from graphlin.core.languages.language import Language
from graphlin.core.languages.rust.manifests import READERS

RUST = Language(__name__, {".rs": "rust"}, READERS)
