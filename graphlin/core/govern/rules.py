"""Parses and validates the architecture rules in `graphlin.toml`."""

from collections.abc import Iterator, Mapping
from enum import StrEnum

from attrs import frozen

from graphlin.core.config import path_patterns, refusal, require_known
from graphlin.core.privacy import redact
from graphlin.model.graph import Relation


class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"
    OFF = "off"


class EdgeSort(StrEnum):
    """The sorts of edge that a rule can ignore."""

    TYPES = "types"
    NETWORK = "network"


Selectors = tuple[str, ...]

_AUDITS = ("cycles", "orphans", "roadmap")


@frozen
class EdgePattern:
    """A rule's choice of edges, by their ends and relations: one `[[forbid]]` or `[[exempt]]` of `graphlin.toml`."""

    name: str
    sources: Selectors
    targets: Selectors
    relations: frozenset[Relation]
    reason: str
    ignore_edges: frozenset[EdgeSort] = frozenset()


@frozen
class Rules:
    """A project's rules. `layers` runs from the top down, and no layer may depend on one above it."""

    layers: tuple[Selectors, ...] = ()
    forbid: tuple[EdgePattern, ...] = ()
    exempt: tuple[EdgePattern, ...] = ()
    cycles: Severity = Severity.WARNING
    orphans: Severity = Severity.WARNING
    roadmap: Severity = Severity.WARNING
    allow_unread: tuple[str, ...] = ()
    """Patterns for the files that may go unchecked."""
    ignore_edges: frozenset[EdgeSort] = frozenset(EdgeSort)
    """What layers and cycles do not count."""

    @property
    def can_fail(self) -> bool:
        """Whether any rule can give an error, and not just a warning."""
        return bool(self.layers or self.forbid) or Severity.ERROR in (self.cycles, self.orphans)


def parse_rules(document: Mapping[str, object]) -> Rules:
    layers, audit = document.get("layers", []), document.get("audit", {})
    if not isinstance(layers, list):
        raise refusal('needs a list for `layers`; write layers = ["path:app/api/**", "path:app/domain/**"]')
    if not isinstance(audit, dict):
        raise refusal('needs a table for `audit`; write [audit] and then cycles = "error"')
    require_known(audit, _AUDITS, where=" in [audit]")
    require_known(list(map(str, audit.values())), list(Severity), "severity", " in [audit]")
    return Rules(
        tuple(_words(layer, "each of `layers`") for layer in layers),
        tuple(_patterns(document, "forbid")),
        tuple(_patterns(document, "exempt")),
        allow_unread=path_patterns(document, "allow_unread"),
        ignore_edges=_sorts(document.get("ignore_edges", list(EdgeSort))),
        **{name: Severity(word) for name, word in audit.items()},
    )


def rules_document(rules: Rules) -> dict[str, object]:
    """Converts parsed rules back to the tables of `graphlin.toml`, a form that any release can read from the store."""

    def table(pattern: EdgePattern) -> dict[str, object]:
        ends = {"from": list(pattern.sources), "to": list(pattern.targets)}
        narrowed = {} if pattern.relations == set(Relation) else {"relation": sorted(pattern.relations)}
        ignored = {"ignore_edges": sorted(pattern.ignore_edges)} if pattern.ignore_edges else {}
        return {**ends, **narrowed, **ignored, "reason": pattern.reason}

    return {
        "layers": list(map(list, rules.layers)),
        "forbid": list(map(table, rules.forbid)),
        "exempt": list(map(table, rules.exempt)),
        "allow_unread": list(rules.allow_unread),
        "ignore_edges": sorted(rules.ignore_edges),
        "audit": {name: getattr(rules, name) for name in _AUDITS},
    }


def _patterns(document: Mapping[str, object], key: str) -> Iterator[EdgePattern]:
    tables = document.get(key, [])
    if not isinstance(tables, list) or not all(isinstance(table, dict) for table in tables):
        raise refusal(f"needs tables for `{key}`; start each with [[{key}]], in double brackets")
    for number, table in enumerate(tables, 1):
        where = f" in [[{key}]] number {number}"
        require_known(table, ("from", "to", "relation", "reason", *["ignore_edges"] * (key == "forbid")), where=where)
        sources, targets = (_words(table.get(end), f"`{end}`{where}") for end in ("from", "to"))
        relations = _words(table.get("relation", list(Relation)), f"`relation`{where}")
        require_known(relations, list(Relation), "relation", where)
        reason = redact(str(table.get("reason", "")))
        ignored = _sorts(table.get("ignore_edges", []), where)
        yield EdgePattern(f"{key}-{number}", sources, targets, frozenset(map(Relation, relations)), reason, ignored)


def _sorts(value: object, where: str = "") -> frozenset[EdgeSort]:
    words = () if value == [] else _words(value, f"`ignore_edges`{where}")
    require_known(words, list(EdgeSort), "sort of edge", where)
    return frozenset(map(EdgeSort, words))


def _words(value: object, what: str) -> tuple[str, ...]:
    words = value if isinstance(value, list) else [value]
    if not words or not all(isinstance(word, str) and word for word in words):
        raise refusal(f"needs a value for {what}; write text in quotes, or a list of such")
    return tuple(map(str, words))
