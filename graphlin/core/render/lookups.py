"""Lays out the answers of `find`, `show` and `impact`. Tests are counted rather than listed, unless asked for."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby

from attrs import evolve

from graphlin.core.graph.sentences import place_of
from graphlin.core.queries import results
from graphlin.core.queries.results import NodeSummary
from graphlin.core.render.phrases import columns, counted, first_few
from graphlin.core.render.queries import cited, doubts, mentioned, named, tags
from graphlin.core.render.sections import Block, Listed
from graphlin.model.graph import DEFINITION_KINDS, ENTRY_POINT_KINDS, Basis, Evidence, Kind, is_callback, is_type_only
from graphlin.model.ids import NodeId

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
_MAX_NAMED_STEPS = 4
_FEW = 8
_TAKERS = 3
_Lines = Mapping[tuple[str, int | None], str]


def found_blocks(found: results.Found) -> list[Block]:
    return [*map(mentioned, found.nodes), *(["and more (raise --limit)"] if found.more else [])]


def shown_blocks(shown: results.Shown, with_tests: bool = False) -> list[Block]:
    lines: _Lines = {(each.path, each.line): each.text for each in shown.lines}
    blocks = [
        evolve(block, later_heading=f"{match.node.id}: {block.heading or 'Evidence'}")
        if isinstance(block, Listed)
        else block
        for match in shown.matches
        for block in ("", *_shown_node(match, lines, with_tests))
    ]
    if shown.omitted:
        blocks += ("", f"{shown.omitted:,} more nodes match; `graphlin find` lists them")
    return [*blocks, *_possible_uses(shown.possible_uses), *_limited(shown.limited_files)]


def impact_blocks(impact: results.Impact, with_tests: bool = False, depth: int | None = None) -> list[Block]:
    hits = [hit for hit in impact.hits if not hit.node.test]
    nodes = {node.id: node for node in (*impact.origins, *(hit.node for hit in impact.hits))}
    direct = {hit.node.id: hit for hit in impact.direct if not hit.node.test}
    entries = [hit for hit in hits if hit.node.kind in ENTRY_POINT_KINDS]
    further = [hit for hit in hits if hit.node.id not in direct and hit.node.kind not in ENTRY_POINT_KINDS]
    users = [hit for hit in direct.values() if hit.node.kind not in ENTRY_POINT_KINDS]
    users.sort(key=lambda hit: (hit.reason == "depends on", hit.node.kind is not Kind.FUNCTION))
    is_cut = any(level.distance == depth for level in impact.levels)

    def described(heading: str, group: Sequence[results.Affected], most: int = 0) -> Listed:
        return Listed(f"{heading} ({len(group):,})", [[_hit(hit, nodes)] for hit in group], most)

    return [
        Listed("Changing", _each(impact.selected), _FEW),
        f"affects {counted(len(hits), 'node')} of the product" if hits else _nothing(impact),
        *([f"The search stopped at depth {depth}, so more may be affected."] if is_cut and hits else []),
        *([f"Parts involved: {', '.join(impact.services)}"] if impact.services else []),
        described("Used directly by", users),
        Listed(f"Entry points ({len(entries):,})", list(_entry_points(entries, nodes))),
        Listed("Through tables and topics, one step", list(_through_data(impact)), _FEW),
        *_test_files(impact, with_tests),
        described("Further up, nearest first", further, _FEW),
        *_possible_uses(impact.possible_uses),
        "",
        _unresolved(impact.unresolved_calls, "the name of changed code"),
        *_limited(impact.limited_files),
    ]


def _nothing(impact: results.Impact) -> str:
    possible = impact.possible_uses
    is_in_code = any(each.remark != results.IN_PROSE for each in possible.text_matches)
    if possible.hints or is_in_code or impact.unresolved_calls.count:
        return "affects no other code of the product by an edge on the map, but it may be in use: see below"
    return "affects no other code of the product on the map"


def _hit(hit: results.Affected, nodes: Mapping[NodeId, NodeSummary]) -> str:
    """Describe an affected node, with the names on its way to the change and the line of the first step."""
    names: list[str] = []
    for step in (nodes[id] for id in hit.chain):
        short = step.name.rpartition(".")[2]
        names.append(short if names and step.kind is Kind.FUNCTION and not names[-1].endswith(short) else step.name)
    if len(names) > _MAX_NAMED_STEPS:
        names[2:-1] = [f"({len(names) - 3} more)"]
    node, way = hit.node, f"{hit.reason} {' > '.join(names)}"
    if not hit.evidence:
        return columns(mentioned(node), way, "" if hit.certain else "(uncertain)")
    is_recorded = all(item.basis in (Basis.PERSON, Basis.AGENT) for item in hit.evidence)
    doubt = "(recorded)" if is_recorded else "" if hit.certain else "(uncertain)"
    return columns(named(node), tags(node.services), _in_code(hit.evidence), way, doubt)


def _in_code(evidence: Sequence[Evidence], most: int = 2) -> str:
    """Cite the code behind an edge. The settings that only say which store it means would repeat on every line."""
    return cited([item for item in evidence if item.basis is not Basis.CONFIGURED] or evidence, most)


def _entry_points(hits: Iterable[results.Affected], nodes: Mapping[NodeId, NodeSummary]) -> Iterator[list[str]]:
    """Describe entry points, with those that share a handler as one entry."""
    by_handler: dict[tuple[object, ...], list[results.Affected]] = {}
    for hit in hits:
        by_handler.setdefault((hit.chain[0], hit.node.kind, hit.node.services), []).append(hit)
    for first, *others in by_handler.values():
        yield [_hit(first, nodes), *([f"  also {', '.join(each.node.name for each in others)}"] if others else [])]


def _through_data(impact: results.Impact) -> Iterator[list[str]]:
    """Describe each table or topic with a few of those who take from it, those of other services first."""
    own = {service for node in impact.selected for service in node.services}
    for held in (hit for hit in impact.through_data if len(hit.chain) == 1):
        takers = [hit for hit in impact.through_data if hit.chain[0] == held.node.id]
        takers.sort(key=lambda hit: own.issuperset(hit.node.services))
        lines = [
            columns(f"  {hit.reason}: {named(hit.node)}", tags(hit.node.services), _in_code(hit.evidence))
            for hit in takers
        ]
        more = [f"  and {len(lines) - _TAKERS:,} more (show {held.node.id})"] if len(lines) > _TAKERS else []
        yield [columns(named(held.node), tags(held.node.services), _in_code(held.evidence)), *lines[:_TAKERS], *more]


def _test_files(impact: results.Impact, with_tests: bool) -> Iterator[Block]:
    if not impact.test_files:
        yield from ("", "No test is known to reach it.")
    files = [
        [columns(each.path, counted(each.tests, "test") if each.tests else "", "(a guess)" if each.guess else "")]
        for each in impact.test_files
    ]
    remark = ", with the likeliest guesses" if any(each.guess for each in impact.test_files) else ""
    yield Listed(f"Test files to run, nearest first ({len(files):,}{remark})", files, 3 * _FEW)
    if with_tests:
        yield Listed("Tests that reach it", _each(impact.tests))


def _shown_node(match: results.ShownNode, lines: _Lines, with_tests: bool) -> Iterator[Block]:
    node = match.node
    yield columns(named(node), tags(match.services), doubts(node))
    yield f"  id: {node.id}"
    yield from (f"  {key}: {value}" for key, value in node.details.items())
    yield Listed("", [[f"{item.basis}: {_span(item)}"] for item in node.evidence], _FEW)
    yield from _source(match)
    yield Listed("Handled by", _each(match.handlers))
    is_wanted = with_tests or any(link.target.test for link in match.incoming)
    yield from _links([link for link in match.incoming if is_wanted or not link.source.test], match, lines, True)
    if tests := {link.source.id: link.source.path for link in match.incoming if link.source.test and not is_wanted}:
        files = sorted(filter(None, set(tests.values())))
        yield from ("", f"Used in tests by {counted(len(tests), 'node')} (--tests lists them): {first_few(files, 3)}")
    yield from _links(match.outgoing, match, lines, False)
    yield Listed("Overrides or implements", _each(match.overrides))
    yield Listed(
        "Overridden or implemented by", _each(each for each in match.overridden_by if is_wanted or not each.test)
    )
    yield Listed("Contains", _each(match.contains))
    if node.kind in DEFINITION_KINDS:
        yield from ("", _unresolved(match.unresolved_calls, "this name"))


def _source(match: results.ShownNode) -> Iterator[str]:
    if match.source:
        yield ""
        yield from (f"  {each.line} | {each.text.expandtabs(2)}" for each in match.source)
        cited = match.node.evidence[0]
        if (left := (cited.end_line or 0) - (cited.start_line or 0) + 1 - len(match.source)) > 0:
            yield f"  and {counted(left, 'more line')}"


def _links(
    links: Sequence[results.ShownEdge], match: results.ShownNode, lines: _Lines, are_incoming: bool
) -> Iterator[Block]:
    own = {(each.path, each.line) for each in match.source}

    def describe(link: results.ShownEdge) -> list[str]:
        near, far, word = (link.target, link.source, "to") if are_incoming else (link.source, link.target, "from")
        inner = "" if near.id == match.node.id else f"{word} {named(near)}"
        edge = link.edge
        at = _in_code(edge.evidence, 3) if near.kind in (Kind.TABLE, Kind.TOPIC) else cited(edge.evidence)
        said = " ".join(edge.details.get("description", "").split())
        manner = "(type only)" if is_type_only(edge) else "(as a callback)" if is_callback(edge) else ""
        line = columns(named(far), tags(far.services, far.test), inner, at, manner, doubts(edge), said)
        places = ((item.path, item.start_line) for item in edge.evidence[:1])
        return [line, *(f"    | {lines[place]}" for place in places if place in lines and place not in own)]

    for relation, group in groupby(links, key=lambda link: link.edge.relation):
        active = relation.replace("_", " ").capitalize()
        yield Listed(_PASSIVE.get(relation, f"{active}, from") if are_incoming else active, list(map(describe, group)))


def mentions_blocks(found: results.Found) -> list[Block]:
    """Lay out the lines that hold the words of a search which found no node."""
    more = "; there are more" if found.more_text_matches else ""
    return [Listed(f"Text matches, which are not on the map{more}", list(map(_text_match, found.text_matches)))]


def _text_match(match: results.TextMatch) -> list[str]:
    within, remark = f"in {match.within}" if match.within else "", f"({match.remark})" if match.remark else ""
    return [columns(place_of(match.path, match.line), within, remark, match.text or "")]


def _possible_uses(possible: results.PossibleUses) -> Iterator[Block]:
    matches, count = possible.text_matches, possible.text_match_count
    share = f"the likeliest {len(matches)} of {count:,}" if count > len(matches) else str(count)
    entries = list(map(_text_match, matches))
    yield Listed(f"Text matches that no edge explains, which may be uses or namesakes ({share})", entries)
    notes = [*possible.hints, *possible.gaps]
    if possible.searched_files and not count:
        notes.append(f"A text search of {counted(possible.searched_files, 'file')} finds no other use of the name.")
    yield from ("", *notes) if notes else ()


def _unresolved(calls: results.UnresolvedCalls, what: str) -> str:
    if not calls.count:
        return f"0 unresolved calls bear {what}."
    names, files = (first_few(list(counts), 3) for counts in (calls.names, calls.files))
    verb = "bears" if calls.count == 1 else "bear"
    return f"{counted(calls.count, 'unresolved call')} {verb} {what} ({names}) and may lead here: {files}"


def _limited(files: Sequence[str]) -> Iterator[str]:
    if files:
        count, names = counted(len(files), "file"), first_few(files, 2)
        yield f"A limit was reached in {count} ({names}), so edges may be missing; see `graphlin scan --gaps`"


def _span(item: Evidence) -> str:
    end = f"-{item.end_line}" if item.end_line != item.start_line else ""
    return place_of(item.path, item.start_line) + end


def _each(nodes: Iterable[NodeSummary]) -> list[list[str]]:
    return [[mentioned(node)] for node in nodes]
