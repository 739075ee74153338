"""Converts recorded facts to and from JSON: one at a time for the store, or many in a batch or an export."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import msgspec
from attrs import fields

from graphlin.model.errors import UserError
from graphlin.model.recorded import FACTS_FORMAT, LISTS, Anchor, Fact, FlowStep, Statement, portable

MAX_BATCH = 20_000

_LIST_OF = {shape: name for name, shape in LISTS.items()}
_INNER: dict[str, type] = {"anchors": Anchor, "steps": FlowStep}
_SHARED = [field.name for field in fields(Statement)]


def to_stored(fact: Fact) -> dict[str, object]:
    return {"format": FACTS_FORMAT, "list": _LIST_OF[type(fact)], "fact": _plain(fact)}


def from_stored(document: Any) -> Fact:
    try:
        _require_known_format(document["format"])
        fact: Fact = msgspec.convert(document["fact"], LISTS[document["list"]])
    except (msgspec.ValidationError, KeyError, TypeError) as error:
        raise UserError(f"A recorded fact cannot be read ({error}); upgrade Graphlin, or restore kept.db") from None
    return fact


def to_export(facts: Iterable[Fact]) -> dict[str, object]:
    """The document that `export --facts` prints. It is sorted, so two exports differ only where their facts do."""
    ordered = sorted(map(portable, facts), key=lambda fact: fact.id)
    lists = {name: [_plain(fact) for fact in ordered if type(fact) is shape] for name, shape in LISTS.items()}
    return {"format": FACTS_FORMAT, **lists}


def from_batch(document: Mapping[str, Any]) -> dict[str, Fact]:
    """Parses the facts that an agent or an import gives, keyed by position, such as `entities[2]`, for errors."""
    _require_known_format(document.get("format", FACTS_FORMAT))
    if document.keys() - {"format", *LISTS} or not all(isinstance(document.get(name, []), list) for name in LISTS):
        raise UserError(f"Facts come in the lists {', '.join(LISTS)}; give what `graphlin export --facts` prints")
    if sum(len(document.get(name, ())) for name in LISTS) > MAX_BATCH:
        raise UserError(f"A batch holds at most {MAX_BATCH:,} facts; split it")
    return {
        f"{name}[{index}]": _parsed(item, shape, f"{name}[{index}]")
        for name, shape in LISTS.items()
        for index, item in enumerate(document.get(name, ()))
    }


def _parsed(item: Any, shape: type[Fact], where: str) -> Fact:
    try:
        fact = msgspec.convert(item, shape)
    except msgspec.ValidationError as error:
        raise UserError(f"{where}: {error}; correct it and try again") from None
    if stray := next(_unknown_keys(item, shape), None):
        raise UserError(f"{where}: there is no key {stray[:80]!r}; correct it and try again")
    return portable(fact)


def _unknown_keys(item: Mapping[str, Any], shape: type) -> Iterator[str]:
    yield from sorted(item.keys() - {field.name for field in fields(shape)})
    for key, inner in _INNER.items():
        for each in item.get(key, ()):
            yield from _unknown_keys(each, inner)


def _require_known_format(found: object) -> None:
    if found not in range(1, FACTS_FORMAT + 1):
        raise UserError(f"These facts have format {found!r:.20}, and this release reads {FACTS_FORMAT}; upgrade it")


def _plain(fact: Fact) -> dict[str, Any]:
    """A fact as JSON values, without empty fields, and with the fields that identify it first."""
    plain = _without_blanks(msgspec.to_builtins(fact))
    own = [field.name for field in fields(type(fact)) if not field.inherited]
    return {key: plain[key] for key in (*own, *_SHARED) if key in plain}


def _without_blanks(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_blanks(item) for key, item in value.items() if item}
    return list(map(_without_blanks, value)) if isinstance(value, list | tuple) else value
