"""Reads the import aliases that bundlers, test runners and import maps set, without running their configuration."""

import re
from collections.abc import Iterable, Iterator, Mapping
from posixpath import dirname, normpath
from zlib import crc32

from msgspec import Struct, json

from graphlin.core.facts.formats import parse_json
from graphlin.core.facts.readers import Malformed, Reader, ReaderResult

SCRIPT_CONFIG = re.compile(
    r"(^|/)(([\w.-]+[.-])?(config|conf)([.-][\w.-]+)?|(webpack|rspack|vite|vitest|rollup|esbuild)[\w.-]*|build"
    r"|(webpack|rspack)/[\w.-]+|\.(babel|umi)rc|gatsby-node|\.storybook/main)\.[cm]?[jt]s$"
)
"""Matches the scripts that may configure a tool."""
ALIAS_KEYS = ("alias", "aliases", "resolveAlias", "extraNodeModules", "moduleNameMapper", "_moduleAliases")
ROOT_KEYS = ("modules", "root", "modulePaths", "moduleDirectories", "_moduleDirectories")
"""The options that list folders in which any bare name is sought."""
_NUXT = {"~": ["app", ".", "src"], "@": ["app", ".", "src"], "~~": ["."], "@@": ["."], "#shared": ["shared"]}
_DEFAULTS: Mapping[str, Mapping[str, list[str]]] = {
    "nuxt": _NUXT,
    "wxt": _NUXT,
    "@vue/cli-service": {"@": ["src"]},
    "umi": {"@": ["src"]},
    "@umijs/max": {"@": ["src"]},
    "@docusaurus/core": {"@site": ["."]},
    "parcel": {"~": ["."]},
    "quasar": {"src": ["src"], "app": ["."]}
    | {name: [f"src/{name}"] for name in ("components", "layouts", "pages", "boot", "stores")},
}
"""The aliases that a dependency sets unasked, each with the folders that it may stand for."""
_GROUP = re.compile(r"\(\.[*+]\??\)")
_PLAIN = re.compile(r"(?:[\w@~#/:*-]|\\\W)*")


class Alias(Struct, array_like=True, frozen=True, order=True):
    """A pattern of import names with one place that it leads to. Both may have a `*`, as in a tsconfig's `paths`."""

    config: str
    """The path of the file that sets it."""
    position: int
    pattern: str
    target: str
    """From the project's root if it starts with a slash, and otherwise as it is written."""


decode_alias = json.Decoder(Alias).decode


def tool_alias_key(specifier: str) -> str:
    """The key for looking up the aliases that begin as an import's name does, up to its first slash."""
    first = specifier.partition("/")[0]
    return f"js-alias:{'' if '*' in first else crc32(first.encode())}"  # Keys are cached; strings are not.


def patterns_of(name: str, target: str, *, is_regex: bool = False) -> list[tuple[str, str]]:
    """Write an alias as `*` patterns with their targets. A regular expression gives none unless it is that simple."""
    if is_regex:
        name = _GROUP.sub("*", name.removeprefix("^"), 1)
        if not _PLAIN.fullmatch(bare := name.removesuffix("$")) or ".*" in bare:
            return []
        if bare == name and not bare.endswith("*"):  # What follows the match stays.
            bare, target = f"{bare}*", f"{target}*"
        return [(bare.replace("\\", ""), target.replace("$1", "*"))]
    if name.endswith("$") and name != "$":
        return [(name[:-1], target)]
    if "*" in name:
        return [(name, target)]
    name, target = name.rstrip("/"), target.rstrip("/")
    return [(name, target or "/"), (f"{name}/*", f"{target}/*")]


def alias_entries(path: str, patterns: Iterable[tuple[str, str]]) -> tuple[tuple[str, str], ...]:
    """The index entries for the aliases that the file at this path sets."""
    kept = (
        Alias(path, position, pattern, target.replace("<rootDir>", "."))
        for position, (pattern, target) in enumerate(dict.fromkeys(patterns))
        if pattern[:1] not in "./" and ":" not in target and "node_modules" not in target
    )
    return tuple((tool_alias_key(each.pattern), json.encode(each).decode()) for each in kept)


def _read_json(path: str, text: str) -> ReaderResult[None] | None:
    try:
        document = parse_json(text)
    except Malformed:
        if path.endswith("package.json"):  # Its other reader reports that.
            return None
        raise
    patterns = list(_in_json(document))
    for key in ("dependencies", "devDependencies"):
        listed = document.get(key) if isinstance(document, dict) else None
        for defaults in (_DEFAULTS[each] for each in _DEFAULTS if isinstance(listed, dict) and each in listed):
            places = ((name, normpath(f"/{dirname(path)}/{it}")) for name, its in defaults.items() for it in its)
            patterns += (each for name, place in places for each in patterns_of(name, f"/{place.lstrip('/')}"))
    if not path.endswith("package.json") and isinstance(document, dict):
        patterns += _in_json({"alias": document.get("imports")})
    return ReaderResult(None, alias_entries(path, patterns)) if patterns else None


def _in_json(value: object) -> Iterator[tuple[str, str]]:
    for key, inner in value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ():
        if key in ALIAS_KEYS and isinstance(inner, dict):
            for name, targets in inner.items():
                is_regex = key == "moduleNameMapper" or name.startswith("^")
                yield from (each for it in _texts(targets) for each in patterns_of(name, it, is_regex=is_regex))
        elif key in ROOT_KEYS and isinstance(inner, list):
            yield from (("*", f"{each}/*") for each in _texts(inner))
        else:
            yield from _in_json(inner)


def _texts(value: object) -> list[str]:
    listed = value if isinstance(value, list) else [value]
    return [each.replace("\\1", "$1") for each in listed if isinstance(each, str)]


_JSON_CONFIG = re.compile(
    r"(^|/)((package|\.babelrc|(babel|jest)\.config|import[_-]?map)\.json|deno\.jsonc?|\.babelrc)$"
)
JSON_ALIASES = Reader("aliases", _JSON_CONFIG, _read_json, shape=None)
