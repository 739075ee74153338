"""Turns a pack's TOML into typed rules. Every error names the file and the key."""

from collections.abc import Collection, Iterator, Mapping
from difflib import get_close_matches
from enum import StrEnum
from functools import cache, lru_cache
from typing import Any, get_args, get_origin

import tomli  # The compiled edition of `tomllib`, which saves 180 ms of each scan.
from attrs import NOTHING, fields_dict, has, resolve_types
from cattrs import BaseConverter

from graphlin.core.config import refusal
from graphlin.core.system.messaging.rules import BrokerTraits, TaskQueue
from graphlin.core.system.packs.kinds import KINDS
from graphlin.core.system.packs.rules import Pack, Rule, RuleSet
from graphlin.core.system.technologies import SQL, Technologies
from graphlin.model.errors import UserError

_GROUPS = {name.partition(".")[0] for name in KINDS if "." in name}
_WORDS = {
    str: "text in quotes",
    int: "a whole number from 0",
    bool: "true or false",
    list: "a list, in square brackets",
    dict: "a table, such as { position = 0 }",
}


class _Fault(Exception):
    """A fault in a pack. Its arguments are the key and what is wrong there."""

    def refused(self, path: str) -> UserError:
        return refusal(f"names the pack {path}, which has a fault at `{self.args[0]}`: {self.args[1]}")


@lru_cache(512)  # Rules compare by identity, so a pack that has not changed must give the same ones.
def parse_pack(path: str, text: str, languages: tuple[str, ...]) -> Pack:
    """Parse one pack's TOML into rules, or raise `UserError`. `languages` are those that a pack may be for."""
    try:
        document = tomli.loads(text)
    except (ValueError, RecursionError) as error:
        raise refusal(f"names the pack {path}, which is not valid TOML ({error}); mend that line") from None
    try:
        named = _structure(document.pop("languages", []), tuple[str, ...], "languages")
        for language in named:
            _require_known(language, languages, "language", "languages")
        rules: list[Rule] = []
        for key, tables in _tables(document):
            _require_known(key, (*KINDS, "languages"), "kind of rule", key[:80])
            if not isinstance(tables, list):
                raise _Fault(key, f"it must be written as [[{key}]], with two brackets")
            rules += _items(tables, KINDS[key], key)
    except _Fault as fault:
        raise fault.refused(path) from None
    return Pack(path, named, tuple(rules))


def check_technologies(pack: Pack, rules: RuleSet) -> None:
    """Refuse a pack that names a store or broker which none of the packs in force declares."""
    known = (SQL, *rules.derived(Technologies).by_name, *(each.technology for each in rules.all(TaskQueue)))
    # In the rules for deployment, `technology` is only a word for a box.
    for name, kind in (each for each in KINDS.items() if not each[0].startswith("deployment.")):
        for number, rule in enumerate((each for each in pack.rules if type(each) is kind), 1):
            for key in ("technology", "brokers", "django_caches"):
                given = getattr(rule, key, ())
                for word in given if isinstance(given, tuple) else (given,):
                    if word not in known and (word or kind is not BrokerTraits):
                        raise _unknown(word, known, "[[technology]]", f"{name}[{number}].{key}").refused(pack.path)


def _tables(document: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    for name, value in document.items():
        if name in _GROUPS and isinstance(value, dict):
            yield from ((f"{name}.{inner}", tables) for inner, tables in value.items())
        else:
            yield name, value


def _structure(value: Any, kind: Any, key: str) -> Any:
    """Convert a TOML value to the type `kind`. On a fault, put `key` in front of the path that the error reports."""
    if type(value) is kind is str:  # Most values are text or lists of it, and the converter would double the time.
        return value
    if type(value) is list and kind == tuple[str, ...] and all(type(each) is str for each in value):
        return tuple(value)
    try:
        return _converter.structure(value, kind)
    except _Fault as fault:
        raise _Fault(key + fault.args[0], fault.args[1]) from None
    except ValueError as error:
        raise _Fault(key, str(error)) from None


def _require_known(word: str, known: Collection[str], what: str, key: str = "") -> None:
    if word not in known:
        raise _unknown(word, known, what, key)


def _unknown(word: str, known: Collection[str], what: str, key: str) -> _Fault:
    remedy = " or ".join(get_close_matches(word, known) or known)
    return _Fault(key, f"it is no {what} that Graphlin knows; " + (f"use {remedy}" if remedy else "remove it"))


# By default cattrs would turn 1 into "1", "false" into True and a string into a list of its letters.
# `Converter` would spend 100 ms of each scan on generating code for the kinds of rule.
_converter = BaseConverter()


def _exactly(value: Any, kind: Any) -> Any:
    if type(value) is not kind or (kind is int and value < 0):
        raise ValueError(f"it must be {_WORDS[kind]}")
    return value


def _choice(value: Any, kind: type[StrEnum]) -> StrEnum:
    _require_known(_exactly(value, str), [each.value for each in kind], "choice")
    return kind(value)


def _is_tuple(kind: object) -> bool:
    return get_origin(kind) is tuple


def _items(value: Any, kind: Any, key: str = "") -> tuple[Any, ...]:
    return tuple(_structure(each, kind, f"{key}[{number}]") for number, each in enumerate(_exactly(value, list), 1))


@cache
def _fields(kind: type) -> dict[str, Any]:
    return fields_dict(resolve_types(kind))


def _table(value: Any, kind: type) -> object:
    known = _fields(kind)
    for key in _exactly(value, dict):
        _require_known(key, known, "key", f".{key[:80]}")
    if missing := [key for key, field in known.items() if field.default is NOTHING and key not in value]:
        raise _Fault(f".{missing[0]}", "it is missing; add it")
    return kind(**{key: _structure(each, known[key].type, f".{key}") for key, each in value.items()})


for _scalar in (str, int, bool):
    _converter.register_structure_hook(_scalar, _exactly)
_converter.register_structure_hook(StrEnum, _choice)
_converter.register_structure_hook_func(_is_tuple, lambda value, kind: _items(value, get_args(kind)[0]))
_converter.register_structure_hook_func(has, _table)
