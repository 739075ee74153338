"""The languages that Graphlin parses, one package each, and those that it only knows by their suffix."""

from graphlin.core.languages.csharp import CSHARP
from graphlin.core.languages.go import GO
from graphlin.core.languages.java import JAVA
from graphlin.core.languages.python import PYTHON
from graphlin.core.languages.rust import RUST
from graphlin.core.languages.typescript import TYPESCRIPT

LANGUAGES = (PYTHON, TYPESCRIPT, GO, RUST, JAVA, CSHARP)

BY_SUFFIX = {suffix: language for language in LANGUAGES for suffix in language.suffixes}
RESOLVERS = {name: language.resolver for language in LANGUAGES for name in language.suffixes.values()}

_UNPARSED = {
    "c": ".c .h",
    "c++": ".cc .cpp .cxx .hh .hpp",
    "clojure": ".clj .cljs",
    "dart": ".dart",
    "elixir": ".ex .exs",
    "erlang": ".erl",
    "fsharp": ".fs",
    "groovy": ".groovy",
    "haskell": ".hs",
    "julia": ".jl",
    "kotlin": ".kt",
    "lua": ".lua",
    "objective-c": ".m .mm",
    "ocaml": ".ml",
    "perl": ".pl .pm",
    "php": ".php",
    "r": ".r .R",
    "ruby": ".rb",
    "scala": ".scala",
    "shell": ".sh .bash",
    "swift": ".swift",
    "zig": ".zig",
}
_NAMES = {suffix: name for name, suffixes in _UNPARSED.items() for suffix in suffixes.split()} | {
    suffix: name for language in LANGUAGES for suffix, name in language.suffixes.items()
}


def suffix_of(path: str) -> str:
    return path[path.rfind(".") :]


def language_name(path: str) -> str | None:
    return _NAMES.get(suffix_of(path))
