"""Registers Rust: its file suffix and the readers of `Cargo.toml`."""

from graphlin.core.languages.language import Language
from graphlin.core.languages.rust.manifests import READERS

RUST = Language(__name__, {".rs": "rust"}, READERS)
