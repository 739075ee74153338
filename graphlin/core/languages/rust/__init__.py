"""Rust."""

from graphlin.core.languages.rust.items import RustWalker
from graphlin.core.languages.rust.macros import GRAMMAR
from graphlin.core.languages.rust.manifests import MANIFESTS
from graphlin.core.languages.rust.resolver import RustResolver
from graphlin.core.link.language import Language

RUST = Language({".rs": "rust"}, lambda path: GRAMMAR, RustWalker, RustResolver, readers=(MANIFESTS,))
