"""Converts the `model.json` of Cartographer, another tool in which agents map code, into a batch of facts."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache
from typing import Any

import msgspec
from attrs import evolve
from msgspec import Struct

from graphlin.core.recorded.anchors import SnippetFinder
from graphlin.core.recorded.documents import MAX_BATCH
from graphlin.core.recorded.validation import ProjectTexts, lost_anchor, one_line, project_path
from graphlin.model import recorded
from graphlin.model.errors import UserError
from graphlin.model.graph import ENTITY_KINDS, Kind, Relation
from graphlin.model.ids import node_id
from graphlin.model.recorded import MAX_ANCHORS, MAX_NAME, MAX_PROSE, MAX_STEPS, Anchor, Confidence, Fact

_KINDS = {kind.replace("_", "-"): kind for kind in ENTITY_KINDS}
_SAME_RELATIONS = ("contains", "reads", "writes", "depends-on", "triggers", "guards", "exposes", "enters-at")
_RELATIONS = {name: Relation(name.replace("-", "_")) for name in _SAME_RELATIONS} | {
    "invokes": Relation.CALLS,
    "renders": Relation.CALLS,
    "produces": Relation.WRITES,
    "consumes": Relation.USES,  # There it means using something up; here `consumes` means taking messages.
}


class _Anchor(Struct, rename="camel"):
    file_path: str
    line_start: int | None = None
    line_end: int | None = None
    snippet: str | None = None


class _Evidence(Struct):
    anchors: list[_Anchor] = []
    confidence: Confidence = Confidence.SPECULATIVE


class _SliceStep(Struct, rename="camel"):
    entity_id: str
    label: str | None = None


class _Item(Struct, rename="camel"):
    """One record of any kind in a map saved by Cartographer, another tool, to be imported as a recorded fact."""

    id: str
    kind: str | None = None
    name: str = ""
    description: str | None = None
    evidence: list[_Evidence] = []
    updated_at: datetime | None = None
    parent_boundary: str | None = None
    source: str | None = None
    target: str | None = None
    steps: list[_SliceStep] = []
    entity_ids: list[str] = []
    slice_ids: list[str] = []


class _Model(Struct, rename="camel"):
    entities: list[_Item]
    root_path: str = ""
    relationships: list[_Item] = []
    slices: list[_Item] = []
    perspectives: list[_Item] = []


def from_cartographer(document: Mapping[str, Any], texts: ProjectTexts) -> tuple[dict[str, Fact], list[str]]:
    """Returns the facts, keyed by their Cartographer ids, and a message for each item that could not be converted."""
    try:
        model = msgspec.convert(document, _Model)
    except msgspec.ValidationError as error:
        raise UserError(f"This is not a model that Cartographer wrote ({error}); check the file") from None
    if len(model.entities) + len(model.relationships) + len(model.slices) > MAX_BATCH:
        raise UserError(f"The model has over {MAX_BATCH:,} facts; import a smaller one")
    translation = _Translation(model, texts)
    return dict(translation.facts()), translation.left_out


class _Translation:
    def __init__(self, model: _Model, texts: ProjectTexts) -> None:
        self.left_out: list[str] = []
        self._model = model
        self._source = cache(lambda path: None if (text := texts.text(path)) is None else SnippetFinder(text))
        self._ids: dict[str | None, str] = {
            item.id: node_id(_KINDS[item.kind], _name(item)) for item in model.entities if item.kind in _KINDS
        }

    def facts(self) -> Iterator[tuple[str, Fact]]:
        yield from self._entities()
        yield from self._relationships()
        yield from self._flows()
        for item in self._model.perspectives:
            # The default perspective lists nothing, and means everything.
            if members := self._known([*item.entity_ids, *item.slice_ids]):
                yield item.id, recorded.Perspective(name=_name(item), members=members, **self._statement(item))

    def _entities(self) -> Iterator[tuple[str, Fact]]:
        inside: defaultdict[str | None, list[str]] = defaultdict(list)
        for item in self._model.entities:
            inside[item.parent_boundary].append(item.id)
        for item in self._model.entities:
            if kind := _KINDS.get(item.kind or ""):
                members = self._known(inside[item.id]) if kind is Kind.BOUNDARY else ()
                yield item.id, recorded.Entity(kind=kind, name=_name(item), members=members, **self._statement(item))
            else:
                self.left_out.append(f"{item.id}: its kind is unknown")

    def _relationships(self) -> Iterator[tuple[str, Fact]]:
        for item in self._model.relationships:
            source, target = self._ids.get(item.source), self._ids.get(item.target)
            if source and target and (relation := _RELATIONS.get(item.kind or "")):
                statement = self._statement(item)
                yield item.id, recorded.Relationship(source=source, relation=relation, target=target, **statement)
            else:
                self.left_out.append(f"{item.id}: its kind, or one of its ends, is not in the model")

    def _flows(self) -> Iterator[tuple[str, Fact]]:
        for item in self._model.slices:
            if item.kind == "changeset":
                self.left_out.append(f"{item.id}: a changeset is no flow; `graphlin diff` works those out")
            elif not 0 < len(item.steps) <= MAX_STEPS or not all(step.entity_id in self._ids for step in item.steps):
                self.left_out.append(f"{item.id}: it needs 1 to {MAX_STEPS} steps, each an entity of the model")
            else:
                labelled = ((self._ids[step.entity_id], (step.label or "")[:MAX_PROSE]) for step in item.steps)
                steps = tuple(recorded.FlowStep(node, label) for node, label in labelled)
                self._ids[item.id] = node_id(Kind.FLOW, _name(item))
                yield item.id, recorded.Flow(name=_name(item), steps=steps, **self._statement(item))

    def _known(self, ids: Sequence[str]) -> tuple[str, ...]:
        return tuple(self._ids[id] for id in ids if id in self._ids)

    def _statement(self, item: _Item) -> dict[str, Any]:
        """Converts the fields that all recorded facts share, such as description and anchors, from one item."""
        anchors = [
            anchor
            for evidence in reversed(item.evidence)
            for anchor in self._anchors(item, evidence)
            if anchor.snippet or evidence is item.evidence[-1]
        ]
        when = item.updated_at
        return {
            "description": (item.description or "")[:MAX_PROSE],
            "confidence": item.evidence[-1].confidence if item.evidence else Confidence.MEDIUM,
            "recorded_by": "cartographer",
            "recorded_at": when and when.replace(tzinfo=when.tzinfo or UTC, microsecond=0),
            "anchors": tuple(anchors[:MAX_ANCHORS]),
        }

    def _anchors(self, item: _Item, evidence: _Evidence) -> Iterator[Anchor]:
        for given in evidence.anchors:
            try:
                path = project_path(given.file_path.removeprefix(f"{self._model.root_path}/"))
            except UserError as error:
                self.left_out.append(f"an anchor of {item.id}: {error}")
                continue
            start, end = (line if line and 0 < line < 2**31 else None for line in (given.line_start, given.line_end))
            if given.snippet and given.snippet.strip():
                yield self._rechecked(Anchor(path, start, end, snippet=given.snippet))

    def _rechecked(self, anchor: Anchor) -> Anchor:
        """Moves an anchor to where its snippet is now, since Cartographer never updates its line numbers."""
        with suppress(UserError):
            if source := self._source(anchor.path):
                start, end = source.nearest(anchor)
                return evolve(anchor, start_line=start, end_line=end)
        return lost_anchor(anchor)


def _name(item: _Item) -> str:
    return one_line(item.name)[:MAX_NAME].strip()
