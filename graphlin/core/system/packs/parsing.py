"""Turns a pack's TOML into typed rules. Every error names the file and the key."""

import tomllib
from collections.abc import Callable, Collection, Iterator, Mapping
from difflib import get_close_matches
from enum import StrEnum
from typing import Any, get_args, get_origin

from attrs import fields_dict, has
from cattrs import (
    AttributeValidationNote,
    BaseValidationError,
    Converter,
    ForbiddenExtraKeysError,
    IterableValidationNote,
)
from cattrs.gen import make_dict_structure_fn

from graphlin.core.config import refusal
from graphlin.core.system.packs.kinds import KINDS
from graphlin.core.system.packs.rule_set import Pack

_GROUPS = {name.partition(".")[0] for name in KINDS if "." in name}
_WORDS = {
    str: "text in quotes",
    int: "a whole number from 0",
    bool: "true or false",
    list: "a list, in square brackets",
    dict: "a table, such as { position = 0 }",
}


def parse_pack(path: str, text: str, languages: Collection[str]) -> Pack:
    """Read one pack, which may name these languages. A fault in it raises `UserError`."""
    try:
        document = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise refusal(f"names the pack {path}, which is not valid TOML ({error}); mend that line") from None
    key = "languages"
    try:
        named = _converter.structure(document.pop(key, []), tuple[str, ...])
        for language in named:
            _require_known(language, languages, "language")
        rules: list[object] = []
        for key, tables in _tables(document):
            _require_known(key, (*KINDS, "languages"), "kind of rule")
            if not isinstance(tables, list) or not all(isinstance(table, dict) for table in tables):
                raise ValueError(f"it must be written as [[{key}]], with two brackets")
            rules += _items(tables, KINDS[key])
    except Exception as error:
        raise refusal(f"names the pack {path}, which has a fault at {_explained(error, key)}") from None
    return Pack(path, named, tuple(rules))


def _tables(document: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    for name, value in document.items():
        if name in _GROUPS and isinstance(value, dict):
            yield from ((f"{name}.{inner}", tables) for inner, tables in value.items())
        else:
            yield name, value


def _explained(error: BaseException, key: str) -> str:
    """The first fault, after the whole key that leads to it. The tables of one kind are counted from 1."""
    for note in getattr(error, "__notes__", ()):
        if isinstance(note, IterableValidationNote) and isinstance(note.index, int):
            key += f"[{note.index + 1}]"
        elif isinstance(note, AttributeValidationNote):
            key += f".{note.name}"
    if isinstance(error, BaseValidationError):
        misspelt = [each for each in error.exceptions if isinstance(each, ForbiddenExtraKeysError)]
        return _explained((misspelt or error.exceptions)[0], key)
    if isinstance(error, ForbiddenExtraKeysError):
        word = min(error.extra_fields)
        return f"`{key}.{word[:80]}`: {_unknown(word, fields_dict(error.cl), 'key')}"
    return f"`{key[:200]}`: {'it is missing; add it' if isinstance(error, KeyError) else error}"


def _unknown(word: str, known: Collection[str], what: str) -> str:
    return f"it is no {what} that Graphlin knows; use {' or '.join(get_close_matches(word, known) or known)}"


def _require_known(word: str, known: Collection[str], what: str) -> None:
    if word not in known:
        raise ValueError(_unknown(word, known, what))


# By default cattrs would turn 1 into "1", "false" into True and a string into a list of its letters.
_converter = Converter(forbid_extra_keys=True)


def _exactly(value: Any, kind: Any) -> Any:
    if type(value) is not kind or (kind is int and value < 0):
        raise ValueError(f"it must be {_WORDS[kind]}")
    return value


def _choice(value: Any, kind: type[StrEnum]) -> StrEnum:
    _require_known(_exactly(value, str), [each.value for each in kind], "choice")
    return kind(value)


def _is_tuple(kind: object) -> bool:
    return get_origin(kind) is tuple


def _items(value: Any, kind: Any) -> tuple[Any, ...]:
    return tuple(_converter.structure(_exactly(value, list), list[kind]))


def _table(kind: type) -> Callable[[Any, type], Any]:
    structure: Callable[[Any, type], Any] = make_dict_structure_fn(kind, _converter)
    return lambda value, _: structure(_exactly(value, dict), kind)


for _scalar in (str, int, bool):
    _converter.register_structure_hook(_scalar, _exactly)
_converter.register_structure_hook(StrEnum, _choice)
_converter.register_structure_hook_func(_is_tuple, lambda value, kind: _items(value, get_args(kind)[0]))
_converter.register_structure_hook_factory(has, _table)
