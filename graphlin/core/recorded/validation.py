"""Checks the facts that an agent or person submits: masks secrets, and finds the nodes and lines that they cite."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from typing import Protocol, TypeVar

from attrs import Factory, define, evolve

from graphlin.core.graph.reader import GraphReader
from graphlin.core.privacy import is_credential_file, redact
from graphlin.core.queries.selectors import select_some
from graphlin.core.recorded.anchors import LineHashes, SnippetFinder, make_anchor
from graphlin.core.recorded.claims import place_text
from graphlin.core.recorded.documents import from_stored, to_stored
from graphlin.core.snippets import digest_lines
from graphlin.model import recorded
from graphlin.model.errors import UserError
from graphlin.model.graph import ENTITY_KINDS, RECORDABLE_RELATIONS, SYSTEM_KINDS, Kind, is_recorded
from graphlin.model.ids import NodeId, node_id
from graphlin.model.recorded import Anchor, Description, Entity, Fact, Flow, FlowStep, Perspective, Relationship

T = TypeVar("T")

_MAX_MEMBER_FILES = 8
_KINDS = frozenset(Kind)
_MAX_CHOICES = 6


class ProjectTexts(Protocol):
    """Access to the project's files, for checking anchors."""

    def text(self, path: str) -> bytes | None:
        """A file's redacted text, or None if it is not a readable file of the project."""

    def hashes_of(self, path: str) -> LineHashes | None: ...

    def line_hashes(self) -> Mapping[str, LineHashes]: ...


@define
class ValidatedBatch:
    """The result of checking submitted facts: the valid ones by id, and notes on faults and corrected lines."""

    facts: dict[str, Fact] = Factory(dict)
    faults: list[str] = Factory(list)
    corrections: list[str] = Factory(list)


def validate_batch(
    batch: Mapping[str, Fact], graph: GraphReader, texts: ProjectTexts, *, is_import: bool
) -> ValidatedBatch:
    """Checks facts against the files and the graph before they are stored. Imported ones may cite missing code."""
    filtered = {where: _filtered(fact) for where, fact in batch.items()}
    return _BatchValidator(filtered, graph, texts, is_import).admitted


def lost_anchor(anchor: Anchor) -> Anchor:
    """Makes an anchor for an imported snippet that is not in its file. It is stale until the file has those lines."""
    hashes = LineHashes(digest_lines(redact(anchor.snippet or "").encode()))
    fixed = make_anchor(anchor.path, hashes, (1, len(hashes.digests)), {})
    start = anchor.start_line or 1
    return evolve(fixed, start_line=start, end_line=max(start, anchor.end_line or start), around=None)


def anchor_on(cited: Anchor, texts: ProjectTexts) -> Anchor:
    """Makes an anchor on a node's own lines. It needs no neighbours, since the node says where those are."""
    if cited.start_line and cited.end_line and (hashes := texts.hashes_of(cited.path)):
        span = cited.start_line, cited.end_line
        return evolve(make_anchor(cited.path, hashes, span, texts.line_hashes()), around=None)
    return Anchor(cited.path)


def project_path(path: str) -> str:
    path = path.replace("\\", "/").removeprefix("./").rstrip("/")
    if not path.isprintable() or not {"", ".", ".."}.isdisjoint(path.split("/")):
        raise UserError("the path is not inside the project; give it from the project's root")
    if is_credential_file(path):
        raise UserError("Graphlin never reads credential files; anchor to the code that uses it")
    return path


def _filtered(fact: Fact) -> Fact:
    fact = evolve(fact, description=redact(fact.description.strip()), recorded_by=one_line(fact.recorded_by))
    if isinstance(fact, Flow):
        fact = evolve(fact, steps=tuple(evolve(step, label=one_line(step.label)) for step in fact.steps))
    return fact if isinstance(fact, Relationship | Description) else evolve(fact, name=one_line(fact.name))


def one_line(text: str) -> str:
    return " ".join("".join(letter if letter.isprintable() else " " for letter in redact(text)).split())


def _leaves_first(batch: Mapping[str, Fact]) -> Iterator[tuple[str, Fact]]:
    """Orders submitted facts so that one that cites no source lines follows the facts it names, to borrow theirs."""
    pending = dict(batch)
    while pending:
        named = [fact for fact in pending.values() if isinstance(fact, Entity | Flow | Perspective)]
        waiting = {word for fact in named for word in (fact.id, fact.name)}
        ready = [
            where for where, fact in pending.items() if fact.anchors or waiting.isdisjoint(recorded.references_of(fact))
        ]
        yield from ((where, pending.pop(where)) for where in ready or list(pending))


class _BatchValidator:
    """Checks submitted facts against the files and the graph. It goes on after a fault, so one reply names them all."""

    def __init__(self, batch: Mapping[str, Fact], graph: GraphReader, texts: ProjectTexts, is_import: bool) -> None:
        self.admitted = ValidatedBatch()
        self._graph, self._texts, self._is_import = graph, texts, is_import
        self._references = References(graph, batch.values(), may_be_absent=is_import)
        self._file = cache(self._read)
        for self._where, draft in _leaves_first(batch):
            faults = len(self.admitted.faults)
            fact = self._completed(evolve(draft, anchors=self._anchors(draft.anchors, "")))
            if len(self.admitted.faults) > faults:
                continue
            if flaw := _flaw(fact):
                self.admitted.faults.append(f"{self._where}: {flaw}")
            elif fact.id in self.admitted.facts:
                self.admitted.faults.append(f"{self._where}: the batch has this fact already; give it once")
            else:
                self.admitted.facts[fact.id] = fact

    def _completed(self, fact: Fact) -> Fact:
        match fact:
            case Relationship():
                return evolve(fact, source=self._one(fact.source, ".source"), target=self._one(fact.target, ".target"))
            case Description():
                node = self._one(fact.node, ".node")
                return evolve(fact, node=node, anchors=fact.anchors or self._lines_of(node))
            case Flow():
                steps = (self._step(step, f".steps[{at}]") for at, step in enumerate(fact.steps))
                return evolve(fact, steps=tuple(steps))
        found = (self._trying(self._references.many, member, ".members") or () for member in fact.members)
        members = tuple(dict.fromkeys(id for ids in found for id in ids if id != fact.id))
        files = dict.fromkeys(Anchor(anchor.path) for member in members for anchor in self._cited_by(member)[:1])
        return evolve(fact, members=members, anchors=fact.anchors or tuple(files)[:_MAX_MEMBER_FILES])

    def _step(self, step: FlowStep, part: str) -> FlowStep:
        node = self._one(step.node, f"{part}.node")
        return evolve(step, node=node, anchors=self._anchors(step.anchors, part) or self._lines_of(node))

    def _one(self, selector: str, part: str) -> str:
        return self._trying(self._references.one, selector, part) or selector

    def _cited_by(self, id: str) -> tuple[Anchor, ...]:
        if id in self.admitted.facts:
            return recorded.anchors_of(self.admitted.facts[id])
        node = self._graph.node(NodeId(id))
        return tuple(Anchor(item.path, item.start_line, item.end_line) for item in node.evidence) if node else ()

    def _lines_of(self, id: str) -> tuple[Anchor, ...]:
        """Makes an anchor on a node's own source lines, for a fact about the node whose author gave no anchor."""
        return tuple(anchor_on(cited, self._texts) for cited in self._cited_by(id)[:1])

    def _anchors(self, anchors: tuple[Anchor, ...], part: str) -> tuple[Anchor, ...]:
        places = (f"{part}.anchors[{at}] ({place_text(anchor)})" for at, anchor in enumerate(anchors))
        checked = (self._trying(self._anchor, anchor, place) for anchor, place in zip(anchors, places, strict=True))
        return tuple(dict.fromkeys(filter(None, checked)))

    def _anchor(self, anchor: Anchor) -> Anchor:
        anchor = evolve(anchor, path=project_path(anchor.path))
        if anchor.snippet is None:
            lines = (anchor.start_line, anchor.end_line, anchor.hash, anchor.trace)
            is_whole = all(lines) and (anchor.start_line or 0) <= (anchor.end_line or 0)
            if self._is_import and (is_whole or not any(lines)):
                return anchor
            raise UserError("it has no snippet; quote the lines that support the fact")
        if not (file := self._file(anchor.path)):
            raise UserError("the project has no such file, or it is ignored, a link or too large; check the path")
        fixed = make_anchor(anchor.path, file[1], span := file[0].lines_of(anchor), self._texts.line_hashes())
        if anchor.start_line and anchor.start_line != span[0]:
            self.admitted.corrections.append(f"{self._where}: the snippet stands at {place_text(fixed)}")
        return fixed

    def _read(self, path: str) -> tuple[SnippetFinder, LineHashes] | None:
        text = self._texts.text(path)
        return None if text is None else (SnippetFinder(text), LineHashes(digest_lines(text)))

    def _trying(self, work: Callable[..., T], subject: object, part: str) -> T | None:
        try:
            return work(subject)
        except UserError as error:
            self.admitted.faults.append(f"{self._where}{part}: {error}")
        return None


def _flaw(fact: Fact) -> str | None:
    is_group = isinstance(fact, Entity | Perspective) and bool(fact.members)
    has_lines = any(anchor.hash for anchor in fact.anchors)
    match fact:
        case Entity(kind=kind) if kind not in ENTITY_KINDS:
            return f"only the parser gives a {kind}; the kinds are {', '.join(ENTITY_KINDS)}"
        case Entity(kind=kind) if is_group and kind is not Kind.BOUNDARY:
            return "only a boundary has members; record a relationship instead"
        case Entity(name="") | Flow(name="") | Perspective(name=""):
            return "the name is empty"
        case Entity(members=members) | Perspective(members=members) if len(members) > recorded.MAX_MEMBERS:
            return f"a group has at most {recorded.MAX_MEMBERS:,} members; name their folders instead"
        case Perspective() if not is_group:
            return "a perspective needs members"
        case Relationship(relation=relation) if relation not in RECORDABLE_RELATIONS:
            return f"the relations are {', '.join(RECORDABLE_RELATIONS)}"
        case Relationship() if fact.source == fact.target:
            return "the source and the target are the same node"
        case Description(description=""):
            return "the description is empty"
        case Description() if is_recorded(fact.node):
            return "a recorded fact has a description of its own; record it again with one"
    if not recorded.anchors_of(fact) or (isinstance(fact, Entity | Relationship) and not is_group and not has_lines):
        return "it has no anchor; give the path and a snippet of the lines that support it"
    try:
        # A selector or the secret filter may have taken it past a limit. What is stored must open again.
        from_stored(to_stored(fact))
    except UserError:
        return "a name, a description or an id is too long; shorten it"
    return None


class References:
    """Turns the names and selectors in a fact into the ids of nodes, in the graph or among the facts being added."""

    def __init__(self, graph: GraphReader, batch: Iterable[Fact], *, may_be_absent: bool) -> None:
        self._graph = graph
        self._may_be_absent = may_be_absent
        self._new: defaultdict[str, set[str]] = defaultdict(set)
        for fact in batch:
            if not isinstance(fact, Relationship | Description):
                self._new[fact.id].add(fact.id)
                self._new[fact.name].add(fact.id)

    def one(self, selector: str) -> str:
        ids = self.many(selector)
        if len(ids) > 1:
            choices = ", ".join(ids[:_MAX_CHOICES]) + (", …" if len(ids) > _MAX_CHOICES else "")
            raise UserError(f"{selector!r} names {len(ids)} nodes; give one id of {choices}")
        return ids[0]

    def many(self, selector: str) -> list[str]:
        if self._graph.node(NodeId(selector)):
            return [selector]
        if selector in self._new:
            return sorted(self._new[selector])
        kind, colon, key = selector.partition(":")
        if self._may_be_absent and kind in _KINDS and colon and key:
            return [selector]
        # The folder itself, so that a file made there later is a member too.
        if kind == "path" and (folder := self._graph.node(node_id(Kind.FOLDER, key.removesuffix("/**")))):
            return [folder.id]
        nodes = select_some(self._graph, selector)
        # A service and its folder often share a name.
        parts = [node for node in nodes if node.kind in SYSTEM_KINDS and node.name == selector]
        return [node.id for node in parts or nodes]
