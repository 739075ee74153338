"""Writes the answer of `trace` as text: what is reached, the ways to it, and what may be missing."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from graphlin.core.graph.sentences import place_of
from graphlin.core.queries.results import NodeSummary
from graphlin.core.queries.tracing.results import Traced, TraceEffect, TraceStep
from graphlin.core.render.phrases import columns, counted, first_few, report
from graphlin.core.render.queries import mentioned, named, tags
from graphlin.model.graph import DEFINITION_KINDS, Kind

_VERBS = {"depends_on": "uses", "publishes": "publishes to", "holds": "may run"}
_SUMMARY_CHARACTERS = 1_600
_MOST_LINES, _MOST_LEADS, _MOST_INDENT = 12, 3, 20
_LONG_LINE = 700


class _Citations:
    """Writes a file's whole path once, and after that only as much of its end as tells it from the others."""

    def __init__(self, paths: Iterable[str | None]) -> None:
        self._ends: defaultdict[str, set[str]] = defaultdict(set)
        self._written: set[str] = set()
        for path in filter(None, paths):
            for end in _ends_of(path):
                self._ends[end].add(path)

    def cite(self, path: str | None, line: int | None) -> str:
        if path in self._written:
            return place_of(next((end for end in _ends_of(path) if len(self._ends[end]) == 1), path), line)
        self._written.add(path or "")
        return place_of(path or "", line)


def _ends_of(path: str) -> list[str]:
    names = path.split("/")
    return ["/".join(names[start:]) for start in reversed(range(len(names)))]


def trace_text(traced: Traced, is_whole: bool = True) -> str:
    """Write a trace. Unless it `is_whole`, long lists of names are cut too."""
    lines = [*_ends("From", traced.starts), *_ends("To", traced.targets)]
    if traced.guards:
        lines.insert(1, f"  guards: {first_few(traced.guards, 8)}")
    if traced.targets and not traced.ways:
        lines += ["", "No path is on the map.", *_other_links(traced)]
    elif not traced.ways:
        lines += ["", "It reaches no table, topic, store or other service on the map."]
    lines += _reached(traced.reached, is_whole)
    if traced.steps:
        lines += ["", "Paths" if traced.targets else "Ways", *_tree(traced.steps)]
    return report([*lines, "", *_caveats(traced, is_whole)])


def verb_of(relation: str) -> str:
    return _VERBS.get(relation, relation.replace("_", " "))


def _ends(word: str, nodes: Sequence[NodeSummary]) -> list[str]:
    more = f"and {len(nodes) - 1:,} more ({first_few([node.name for node in nodes[1:]], 3)})" if nodes[1:] else ""
    return [columns(f"{word} {mentioned(node)}", more) for node in nodes[:1]]


def _other_links(traced: Traced) -> Iterator[str]:
    if traced.shared_data:
        yield f"The first writes what the second reads: {_names(list(map(named, traced.shared_data)), False)}."
    yield "There is one the other way:" if traced.reverse else "There is none the other way either."
    yield from _tree(traced.reverse)


def _reached(effects: Sequence[TraceEffect], is_whole: bool) -> list[str]:
    groups: defaultdict[tuple[bool, int, tuple[str, ...]], defaultdict[str, list[str]]]
    groups = defaultdict(lambda: defaultdict(list))
    for each in effects:
        node, is_aside = each.node, each.cross_cutting
        is_inside = node.services and node.kind not in (Kind.SERVICE, Kind.CLIENT)
        verb = "starts" if each.relation == "delivers_to" else verb_of(each.relation)
        what = " ".join(filter(None, (verb, node.kind, tags(node.services) if is_inside else "")))
        key = is_aside, 0 if is_aside else min(each.hops, 2), each.services
        groups[key][what].append(node.name + ("" if each.certain else "?"))
    lines: list[str] = []
    rest: list[str] = []
    for (is_aside, hops, services), lists in sorted(groups.items(), key=lambda item: item[0][:2]):
        when = "Guards and cross-cutting code" if is_aside else ("Reaches", "Then", "Further on")[hops]
        heading = f"{when}, in {first_few(services, 4)}" if services else when
        group = [heading, *(f"  {what}: {_names(names, is_whole)}" for what, names in lists.items())]
        if is_whole or (not rest and sum(map(len, (*lines, *group))) <= _SUMMARY_CHARACTERS):
            lines += group
        elif sum(map(len, lines)) > _SUMMARY_CHARACTERS / 2 or rest:
            rest.append(f"{heading}: {_names([name for names in lists.values() for name in names], False, 4)}")
        else:
            lines += [heading, *(f"  {what}: {_names(names, False, 4)}" for what, names in lists.items())][:_MOST_LINES]
    lines += rest[:_MOST_LEADS] + (
        [f"and {counted(len(rest) - _MOST_LEADS, 'more group')}"] if rest[_MOST_LEADS:] else []
    )
    has_doubts = not all(each.certain for each in effects)
    return ["", *lines, *(["(? marks what is reached by an uncertain step.)"] if has_doubts else [])] if lines else []


def _names(names: Sequence[str], is_whole: bool, most: int = 14) -> str:
    rest = 0 if is_whole else max(0, len(names) - most)
    return ", ".join(names[: len(names) - rest]) + (f" and {rest:,} more" if rest else "")


def _tree(steps: Sequence[TraceStep]) -> list[str]:
    """Write the steps as an indented tree, with a chain that does not branch on one line unless it is quoted."""
    paths = [each.path for step in steps for each in (step.evidence, step.node, *step.alternatives) if each]
    citations = _Citations(paths)
    befores: list[int] = []
    above: list[int] = []
    for number, step in enumerate(steps):
        above[step.depth :] = [number]
        befores.append(above[-2] if step.depth else -1)
    last_after = {before: number for number, before in enumerate(befores)}
    indents = {-1: 0}
    lines: list[str] = []
    for number, (step, before) in enumerate(zip(steps, befores, strict=True)):
        earlier, is_end = steps[before] if before >= 0 else None, number not in last_after
        text = _step(step, earlier, is_end, citations)
        may_join = earlier and not step.source and len(lines[-1]) < _LONG_LINE
        if may_join and before + 1 == number == last_after[before]:
            indents[number] = indents[before]
            lines[-1] += f" → {text}"
        elif may_join and is_end and befores[number - 1] == before and _are_alike(steps[number - 1], step):
            lines[-1] += f", {text.split(' ', 2)[2]}"
        else:
            indents[number] = indents[before] + 1
            lines.append("  " * min(indents[number], _MOST_INDENT) + text)
    return lines


def _are_alike(first: TraceStep, second: TraceStep) -> bool:
    """Whether two steps both read a table, or both write one."""
    is_on_tables = first.node.kind is second.node.kind is Kind.TABLE
    return is_on_tables and first.relation == second.relation in ("reads", "writes")


def _step(step: TraceStep, before: TraceStep | None, is_end: bool, citations: _Citations) -> str:
    node, evidence = step.node, step.evidence
    is_code = node.kind in DEFINITION_KINDS
    verb = "" if step.relation is None or (is_code and step.relation == "calls") else verb_of(step.relation)
    has_moved = before and node.services != before.node.services and node.kind not in (Kind.TABLE, Kind.TOPIC)
    notes = [citations.cite(evidence.path, evidence.start_line)] if evidence else []
    if is_code and is_end and not step.repeated and step.relation == "calls":
        notes.append(f"defined at {citations.cite(node.path, node.line)}")
    notes += step.doubts
    if step.cross_cutting and not (before and before.cross_cutting):
        notes.append("cross-cutting")
    if step.repeated:
        notes.append("continued elsewhere")
    if others := step.alternatives:
        places = [citations.cite(each.path, each.line) for each in others[:3]]
        notes.append(
            f"also implemented at {' and '.join(places)}" + (f" and {len(others) - 3:,} more" if others[3:] else "")
        )
    words = verb, node.name if is_code else named(node), tags(node.services) if has_moved else ""
    text = " ".join(filter(None, (*words, f"({', '.join(notes)})" if notes else "")))
    is_quoted = before is not None and before.source == step.source
    return f"{text}  | {step.source.text}" if step.source and not is_quoted else text


def _omission(traced: Traced) -> str:
    """Say how many ways are left out, and how to see them."""
    if traced.targets:
        return f"{counted(traced.omitted, 'longer or parallel path')} left out; `--all` lists them."
    missing = len(traced.reached) - (traced.ways - traced.omitted)
    what = (
        f"The ways to {missing:,} of the {len(traced.reached):,} things reached"
        if missing > 0
        else "Further ways to the same things"
    )
    return f"{what} are left out; `trace A B` gives those to one thing, and `--all` lists everything."


def _caveats(traced: Traced, is_whole: bool) -> Iterator[str]:
    if traced.omitted:
        yield _omission(traced)
    if leads := traced.unresolved:
        shown = leads[: None if is_whole else _MOST_LEADS]
        start = "The trail may go on at" if traced.targets else "More may lie behind"
        yield f"{start} {counted(len(leads), 'unresolved call')}, matched by name alone:"
        for lead in shown:
            here, there = (
                place_of(lead.caller.path or "", lead.line),
                place_of(lead.candidate.path or "", lead.candidate.line),
            )
            yield f"  {lead.caller.name} ({here}) may call {lead.candidate.name} ({there})"
    if stores := [store.name for store in traced.opened_stores]:
        yield f"Its service also uses {first_few(stores, 3)}, whose reads and writes are not on the map."
    if files := traced.unread_files:
        yield f"Steps may be missing in {counted(len(files), 'file')} not read whole: {first_few(files, 2)}"
