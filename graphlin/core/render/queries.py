"""Writes nodes, and the answers of `find`, `show` and `impact`, as text. `limit` cuts each list; 0 leaves it whole."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from graphlin.core.graph.sentences import place_of
from graphlin.core.queries import results
from graphlin.core.queries.results import NodeSummary
from graphlin.core.render.phrases import columns, counted, first_few, listed, report
from graphlin.model.graph import Basis, Element, Evidence, Kind, Node, author_of
from graphlin.model.ids import NodeId

_ON_DISK = (Kind.MODULE, Kind.FOLDER)
_PASSIVE = {
    "calls": "Called by",
    "reads": "Read by",
    "writes": "Written by",
    "publishes": "Published to by",
    "consumes": "Consumed by",
    "depends_on": "Depended on by",
    "extends": "Extended by",
    "contains": "Member of",
    "triggers": "Triggered by",
    "guards": "Guarded by",
    "exposes": "Exposed by",
    "enters_at": "Entered by",
    "uses": "Used by",
    "describes": "Described by",
    "visits": "A step of",
}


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


def found_text(found: results.Found) -> str:
    lines = [mentioned(node) for node in found.nodes]
    return report([*lines, *(["and more (raise --limit)"] if found.more else [])])


def shown_text(shown: results.Shown, limit: int) -> str:
    lines = [line for match in shown.matches for line in (*_shown_node(match, limit), "")]
    if shown.omitted:
        lines.append(f"{shown.omitted:,} more nodes match; `graphlin find` lists them")
    return report([*lines, *_limited(shown.limited_files)])


def impact_text(impact: results.Impact, limit: int) -> str:
    return report(["Changing", *listed(impact.selected, limit, _one), *_impact(impact, limit)])


def _shown_node(match: results.ShownNode, limit: int) -> Iterator[str]:
    node = match.node
    yield columns(named(node), tags(match.services), doubts(node))
    yield f"  id: {node.id}"
    yield from (f"  {key}: {value}" for key, value in node.details.items())
    yield from listed(node.evidence, limit, lambda item: [f"{item.basis}: {_span(item)}"])
    if match.contains:
        yield from ("", "Contains", *listed(match.contains, limit, _one))
    yield from _links(match.incoming, node, limit, are_incoming=True)
    yield from _links(match.outgoing, node, limit, are_incoming=False)
    if node.kind in ("function", "class"):
        yield from ("", _unresolved(match.unresolved_calls, "this name"))


def _links(links: Sequence[results.ShownEdge], node: Node, limit: int, *, are_incoming: bool) -> Iterator[str]:
    def describe(link: results.ShownEdge) -> list[str]:
        near, far, word = (link.target, link.source, "to") if are_incoming else (link.source, link.target, "from")
        inner = "" if near.id == node.id else f"{word} {named(near)}"
        edge = link.edge
        said = " ".join(edge.details.get("description", "").split())
        return [columns(named(far), tags(far.services, far.test), inner, cited(edge.evidence), doubts(edge), said)]

    for relation, group in groupby(links, key=lambda link: link.edge.relation):
        active = relation.replace("_", " ").capitalize()
        yield from ("", _PASSIVE.get(relation, f"{active}, from") if are_incoming else active)
        yield from listed(list(group), limit, describe)


def _impact(impact: results.Impact, limit: int) -> Iterator[str]:
    hits = {hit.node.id: hit for level in impact.levels for hit in level.hits}
    nodes = {node.id: node for node in (*impact.origins, *(hit.node for hit in hits.values()))}
    yield f"affects {counted(len(hits), 'node')}" if hits else "affects nothing else on the map"
    if impact.services:
        yield f"Parts involved: {', '.join(impact.services)}"
    for level in impact.levels:
        yield from ("", f"Distance {level.distance}")
        yield from listed(level.hits, limit, lambda hit: [mentioned(hit.node), _why(hit, hits, nodes)])
    yield from ("", "Tests that reach it" if impact.tests else "No test is known to reach it.")
    yield from listed(impact.tests, limit, _one)
    yield from ("", _unresolved(impact.unresolved_calls, "the name of changed code"))
    yield from _limited(impact.limited_files)


def _why(hit: results.Affected, hits: Mapping[NodeId, results.Affected], nodes: Mapping[NodeId, NodeSummary]) -> str:
    steps = (hit, *(hits[id] for id in hit.chain[:-1]))
    clauses = [f"{step.reason} {nodes[step.chain[0]].name}" for step in steps]
    if hit.evidence:
        is_recorded = all(item.basis in (Basis.PERSON, Basis.AGENT) for item in hit.evidence)
        clauses[0] += f" ({'recorded, ' if is_recorded else ''}{cited(hit.evidence, 1)})"
    return columns(f"    {', which '.join(clauses)}", "" if hit.certain else "(uncertain)")


def _unresolved(calls: results.UnresolvedCalls, what: str) -> str:
    if not calls.count:
        return f"0 unresolved calls bear {what}."
    names, files = (first_few(list(counts), 3) for counts in (calls.names, calls.files))
    verb = "bears" if calls.count == 1 else "bear"
    return f"{counted(calls.count, 'unresolved call')} {verb} {what} ({names}) and may lead here: {files}"


def _limited(files: Sequence[str]) -> Iterator[str]:
    if files:
        count, names = counted(len(files), "file"), first_few(files, 3)
        yield f"A limit was reached in {count} ({names}), so edges may be missing; see `graphlin scan --gaps`"


def _span(item: Evidence) -> str:
    end = f"-{item.end_line}" if item.end_line != item.start_line else ""
    return place_of(item.path, item.start_line) + end


def _one(node: NodeSummary) -> list[str]:
    return [mentioned(node)]
