"""Rust."""

from graphlin.core.extract.parsing import blanking
from graphlin.core.languages.rust.items import RustWalker
from graphlin.core.languages.rust.macros import GRAMMAR
from graphlin.core.languages.rust.manifests import MANIFESTS
from graphlin.core.languages.rust.resolver import RustResolver
from graphlin.core.link.language import Language

_simplify = blanking(
    rb"\b(safe) (?:fn|static) ",
    rb"\b(unsafe) static ",
    rb"\b(const) (?:unsafe )?(?:trait|impl)\b",
    rb"\bimpl(?:<[^>\n]{0,200}+>)? (const) ",
    rb"[:+] (\[const\]|~const|async) [A-Z]",
)

RUST = Language(
    {".rs": "rust"}, lambda path: GRAMMAR, RustWalker, RustResolver, readers=(MANIFESTS,), simplify=_simplify
)
