"""Describes nodes, edges and places in words, such as "vote now writes table votes"."""

from graphlin.model.graph import DEFINITION_KINDS, SYSTEM_KINDS, Kind, Node, Relation

_MAX_DESCRIPTION = 160
_VERBS = {Relation.PUBLISHES: "publishes to", Relation.DEPENDS_ON: "depends on"}


def noun(node: Node) -> str:
    if node.kind in (Kind.MODULE, Kind.FOLDER):
        return node.path or node.name
    return node.name if node.kind in (*SYSTEM_KINDS, *DEFINITION_KINDS) else f"{node.kind} {node.name}"


def sentence(source: Node, relation: Relation, target: Node, adverb: str = "") -> str:
    return " ".join(filter(None, (noun(source), adverb, _VERBS.get(relation, relation), noun(target))))


def place_of(path: str, line: int | None) -> str:
    return f"{path}:{line}" if line else path


def abridged(description: str) -> str:
    line = " ".join(description.split())
    return line if len(line) <= _MAX_DESCRIPTION else f"{line[:_MAX_DESCRIPTION]}…"
