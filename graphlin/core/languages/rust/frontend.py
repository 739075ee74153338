"""Bundles Rust's grammar, walker and resolver into the `Frontend` by which the pipeline handles Rust files."""

from graphlin.core.extract.parsing import blanking
from graphlin.core.languages.language import Frontend
from graphlin.core.languages.rust.items import RustWalker
from graphlin.core.languages.rust.macros import GRAMMAR
from graphlin.core.languages.rust.resolver import RustResolver

_simplify = blanking(
    rb"\b(safe) (?:fn|static) ",
    rb"\b(unsafe) static ",
    rb"\b(const) (?:unsafe )?(?:trait|impl)\b",
    rb"\bimpl(?:<[^>\n]{0,200}+>)? (const) ",
    rb"[:+] (\[const\]|~const|async) [A-Z]",
    # The grammar gives a parameter only one attribute.
    rb"((?:#\[[^\]\n]{0,200}+\]\s*+){1,8})#\[[^\]\n]{0,200}+\]\s*+(?:(?:mut )?\w+:|\()",
)

FRONTEND = Frontend(lambda path: GRAMMAR, RustWalker, RustResolver, simplify=_simplify)
