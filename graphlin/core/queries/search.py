"""Finds nodes by some words of their names or paths, with the parts, entry points and product's code first."""

from collections.abc import Sequence

from graphlin.core.graph.index import ENTRANCE_KINDS, RevisionIndex
from graphlin.core.queries.folding import is_unnamed
from graphlin.model.graph import SYSTEM_KINDS, Kind, Node, is_anonymous, short_name

_MAX_WORDS = 12


def search(index: RevisionIndex, text: str) -> list[Node]:
    """List the nodes that hold every word, best first."""
    graph, words = index.graph, text.lower().split()[:_MAX_WORDS] or [""]
    # The box of an outside service shows its vendor, which its host may not name.
    vendors = (part for part in index.parts.values() if "vendor" in part.details)
    candidates = {node.id: node for node in (*graph.search(max(words, key=len), graph.node_count), *vendors)}
    found = [node for node in candidates.values() if all(word in _described(node) for word in words)]
    found = [node for node in found if not is_unnamed(node) or "lambda" in text]
    return sorted(found, key=lambda node: _rank(index, node, words))


def _named(node: Node) -> str:
    return f"{node.name} {node.details.get('vendor', '')}".lower()


def _described(node: Node) -> str:
    return f"{_named(node)} {node.id.partition(':')[2].lower()}"


def _rank(index: RevisionIndex, node: Node, words: Sequence[str]) -> tuple[object, ...]:
    """Sort by all but the likeness of the name, in which the graph's own search has put the nodes already."""
    name = _named(node)
    whole = (
        (node.name.lower(), short_name(node).lower()) if not (is_anonymous(node) or node.kind is Kind.FOLDER) else ()
    )
    is_whole = any(joint.join(words) in whole for joint in ("", " ", "_", "-"))
    is_prominent = node.kind in SYSTEM_KINDS or node.kind in ENTRANCE_KINDS
    missing = sum(word not in name for word in words)
    is_inner = is_anonymous(node) or (missing == len(words) and node.kind not in (Kind.MODULE, Kind.FOLDER))
    return index.is_in_test(node.id), not is_whole, missing, node.kind not in SYSTEM_KINDS, not is_prominent, is_inner
