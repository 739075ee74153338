"""Rust."""

import re

from graphlin.core.languages.rust.items import RustWalker
from graphlin.core.languages.rust.macros import GRAMMAR
from graphlin.core.languages.rust.manifests import MANIFESTS
from graphlin.core.languages.rust.resolver import RustResolver
from graphlin.core.link.language import Language

_SAFE = re.compile(rb"\bsafe(?= (fn|static) )")


def _prepare(path: str, source: bytes) -> bytes:
    """The grammar does not know the `safe` items of an `unsafe extern` block."""
    return _SAFE.sub(b"    ", source)


RUST = Language({".rs": "rust"}, lambda path: GRAMMAR, RustWalker, RustResolver, readers=(MANIFESTS,), prepare=_prepare)
