"""The languages that Graphlin parses, one package each, and those that it only knows by their suffix."""

import re

from graphlin.core.languages.csharp import CSHARP
from graphlin.core.languages.go import GO
from graphlin.core.languages.java import JAVA
from graphlin.core.languages.language import Language
from graphlin.core.languages.python import PYTHON
from graphlin.core.languages.rust import RUST
from graphlin.core.languages.typescript import TYPESCRIPT

LANGUAGES = (PYTHON, TYPESCRIPT, GO, RUST, JAVA, CSHARP)

BY_SUFFIX = {suffix: language for language in LANGUAGES for suffix in language.suffixes}
BY_NAME: dict[str | None, Language] = {name: language for language in LANGUAGES for name in language.suffixes.values()}
RESOLVERS = {name: language.resolver for language in LANGUAGES for name in language.suffixes.values()}

SHELL = "shell"
_UNPARSED = {
    "asp.net": ".aspx .ascx .csx",
    "astro": ".astro",
    "c": ".c .h",
    "c++": ".cc .cpp .cxx .hh .hpp .hxx .cu",
    "clojure": ".clj .cljs .cljc",
    "cobol": ".cbl .cob",
    "coffeescript": ".coffee",
    "crystal": ".cr",
    "cython": ".pyx .pxd",
    "dart": ".dart",
    "elixir": ".ex .exs .heex",
    "elm": ".elm",
    "erlang": ".erl .hrl",
    "fortran": ".f90 .f95",
    "fsharp": ".fs .fsx",
    "gdscript": ".gd",
    "gleam": ".gleam",
    "glimmer": ".gjs .gts",
    "groovy": ".groovy",
    "haskell": ".hs",
    "jsp": ".jsp",
    "julia": ".jl",
    "kotlin": ".kt",
    "lisp": ".lisp .el .scm .rkt",
    "lua": ".lua",
    "marko": ".marko",
    "mojo": ".mojo",
    "nim": ".nim",
    "notebook": ".ipynb",
    "objective-c": ".m .mm",
    "ocaml": ".ml .mli",
    "pascal": ".pas",
    "perl": ".pl .pm",
    "php": ".php",
    "purescript": ".purs",
    "qml": ".qml",
    "r": ".r",
    "razor": ".razor .cshtml",
    "rescript": ".res",
    "ruby": ".rb .rake .ru .erb",
    "scala": ".scala",
    SHELL: ".sh .bash .zsh .ksh .fish .ps1 .psm1 .bat .cmd",
    "solidity": ".sol",
    "swift": ".swift",
    "tcl": ".tcl",
    "templ": ".templ",
    "visual basic": ".vb",
    "zig": ".zig",
}
_NAMES = {suffix: name for name, suffixes in _UNPARSED.items() for suffix in suffixes.split()} | {
    suffix: name for language in LANGUAGES for suffix, name in language.suffixes.items()
}
_INTERPRETERS = {
    **dict.fromkeys(("python", "pypy", "uv"), "python"),
    **dict.fromkeys(("node", "nodejs"), "javascript"),
    **dict.fromkeys(("bun", "deno", "tsx", "ts-node"), "typescript"),
    **{name: name for name in ("ruby", "perl", "php", "lua", "elixir")},
}


def suffix_of(path: str) -> str:
    return path[path.rfind(".") :].lower()


def language_name(path: str) -> str | None:
    return _NAMES.get(suffix_of(path))


def script_language(source: bytes) -> str | None:
    """The language of a file with no suffix, by the program that its `#!` line names."""
    if not source.startswith(b"#!"):
        return None
    words = re.findall(r"[a-z-]+", source[:200].partition(b"\n")[0].decode(errors="replace"))
    return next((_INTERPRETERS[word] for word in words[::-1] if word in _INTERPRETERS), SHELL)
