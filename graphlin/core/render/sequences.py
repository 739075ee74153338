"""Writes the answer of `trace` as a Mermaid sequence diagram. What is stale, tentative or recorded is dashed."""

from collections.abc import Sequence

from graphlin.core.graph.sentences import place_of
from graphlin.core.queries.results import NodeSummary
from graphlin.core.queries.tracing.results import Traced, TraceStep
from graphlin.core.render.diagrams import mermaid_text
from graphlin.core.render.phrases import counted, harmless
from graphlin.core.render.queries import named
from graphlin.core.render.traces import verb_of
from graphlin.model.graph import DEFINITION_KINDS, SYSTEM_KINDS, Kind

_MOST_PARTICIPANTS = 10
_Label = tuple[str, ...]


def to_sequence(traced: Traced) -> str:
    """Draw each file as a participant if there are few, and otherwise each service."""
    steps = traced.steps
    labels = [_participant(step.node, by_file=True) for step in steps]
    if len(set(labels)) > _MOST_PARTICIPANTS:
        labels = [_participant(step.node, by_file=False) for step in steps]
    known = labels or [_participant(traced.starts[0], by_file=False)]
    handles = {label: f"p{number}" for number, label in enumerate(dict.fromkeys(known))}
    lines = [f"participant {handle} as {_text(label)}" for label, handle in handles.items()]
    way: list[str] = []
    for step, label in zip(steps, labels, strict=True):
        way[step.depth :] = [handles[label]]
        arrow = ("--" if step.doubts else "-") + (")" if step.relation in ("publishes", "delivers_to") else ">>")
        start = f"{way[-2]}{arrow}" if step.depth else "Note over "
        lines.append(f"{start}{way[-1]}: {_text(_message(step))}")
    if traced.omitted or not steps:
        note = f"Left out: {counted(traced.omitted, 'way')}" if steps else "No way is on the map"
        lines.append(f"Note over p0,p{len(handles) - 1}: {_text([note])}")
    return "\n  ".join(["sequenceDiagram", *lines])


def _participant(node: NodeSummary, by_file: bool) -> _Label:
    services = ", ".join(node.services)
    if node.kind in SYSTEM_KINDS or (node.kind in (Kind.TABLE, Kind.TOPIC) and not services):
        return (node.name,)
    is_code = node.kind in (*DEFINITION_KINDS, Kind.MODULE)
    file = "/".join((node.path or "").split("/")[-2:]) if (by_file and is_code) or not services else ""
    return tuple(filter(None, (services, file))) or (node.name,)


def _message(step: TraceStep) -> list[str]:
    node, evidence = step.node, step.evidence
    is_code = node.kind in DEFINITION_KINDS
    verb = "" if step.relation is None or (is_code and step.relation == "calls") else f"{verb_of(step.relation)} "
    others = f" (1 of {len(step.alternatives) + 1})" if step.alternatives else ""
    place = [place_of(evidence.path.rpartition("/")[2], evidence.start_line)] if evidence else []
    return [
        verb + (node.name if is_code else named(node)) + others,
        *place,
        *([step.source.text] if step.source else []),
    ]


def _text(lines: Sequence[str]) -> str:
    return "<br>".join(mermaid_text(harmless(line)) for line in lines) or "#32;"
