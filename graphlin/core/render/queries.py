"""Writes nodes and their evidence as text, in the same way in every answer."""

from collections.abc import Sequence

from graphlin.core.graph.sentences import place_of
from graphlin.core.queries.results import NodeSummary
from graphlin.core.render.phrases import columns
from graphlin.model.graph import Basis, Element, Evidence, Kind, Node, author_of

_ON_DISK = (Kind.MODULE, Kind.FOLDER)


def named(node: Node | NodeSummary) -> str:
    """Give a node's kind and name. A file or folder goes by its path, since its name seldom tells which it is."""
    return f"{node.kind} {(node.kind in _ON_DISK and node.path) or node.name}"


def tags(services: Sequence[str], is_test: bool = False) -> str:
    words = [*services, *(["test"] if is_test else [])]
    return f"[{', '.join(words)}]" if words else ""


def doubts(element: Element | NodeSummary) -> str:
    """Say, in brackets, whether a node or edge is stale, tentative or merely recorded."""
    words: list[str] = [word for word in (element.validity, element.classification) if word in ("stale", "tentative")]
    if author := element.author if isinstance(element, NodeSummary) else author_of(element):
        words.append(f"recorded by {'a person' if author is Basis.PERSON else 'an agent'}")
    return f"({', '.join(words)})" if words else ""


def mentioned(node: NodeSummary) -> str:
    """Describe a node on one line: its name, services and location, and whether it is stale, tentative or recorded."""
    place = place_of(node.path, node.line) if node.path and node.kind not in _ON_DISK else ""
    return columns(named(node), tags(node.services, node.test), "" if place == node.name else place, doubts(node))


def cited(evidence: Sequence[Evidence], most: int = 3) -> str:
    """List the first few places of some evidence, each as `path:line`."""
    places = list(dict.fromkeys(place_of(item.path, item.start_line) for item in evidence))
    return ", ".join(places[:most]) + (f" and {len(places) - most:,} more" if len(places) > most else "")
