"""Collects the code to send to Jev for a file: the lines around its unexplained calls, and what they may reach."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from attrs import frozen

from graphlin.core.classify.candidates import CalledEntity, Candidate, Doubt, Span, Target
from graphlin.core.classify.open_calls import OpenCall, find_open_calls
from graphlin.core.facts.expressions import MODULE
from graphlin.core.facts.file import FileFacts, FileKind
from graphlin.core.graph.damage import is_read
from graphlin.core.graph.index import is_test
from graphlin.core.graph.reader import GraphReader
from graphlin.core.languages import RESOLVERS
from graphlin.core.link.evaluator import Evaluator
from graphlin.core.link.formulas import FindFormulas
from graphlin.core.link.nodes import cite, code_id, is_module
from graphlin.core.link.project import ProjectFacts, ProjectView
from graphlin.core.privacy import redact
from graphlin.core.snippets import digest_lines
from graphlin.model.graph import Basis, Kind, Node

MAX_FILE_CANDIDATES = 48
MAX_SPAN_LINES = 40
MAX_SPAN_BYTES = 3_000
MAX_ENTITIES = 3
MAX_CONTEXT = 4
MAX_CALLS = 6
MAX_PARTS = 8
MAX_NAMESAKES = 2
MAX_LABEL = 80
_MARGIN = 4
_PARTS = (Kind.DATASTORE, Kind.QUEUE, Kind.SERVICE, Kind.EXTERNAL)

TextOf = Callable[[str], bytes | None]
"""Gives a file's redacted text, or None for one that may not be read."""
Shown = Callable[[str, bytes], bytes]
"""Redacts such a text further, by the project's own packs."""


@frozen
class Gathered:
    candidates: tuple[Candidate, ...] = ()
    left_out: int = 0
    """How many candidates were dropped for exceeding the limits."""


class Outdated(Exception):
    """Raised when a file has changed since it was linked, so that its snippets cannot be cut out yet."""


def is_eligible(file: FileFacts | None) -> bool:
    """Whether a file may be sent to Jev. Tests, examples, and vendored or generated files may not."""
    return file is not None and is_module(file) and file.language in RESOLVERS and file.kind is FileKind.PRODUCT


def gather(
    files: ProjectFacts,
    path: str,
    graph: GraphReader,
    text_of: TextOf,
    shown: Shown = lambda path, text: text,
    formulas: FindFormulas = lambda name: None,
) -> Gathered:
    file = files.get(path)
    if file is None or not is_eligible(file):
        return Gathered()
    try:
        sites = find_open_calls(Evaluator(ProjectView(files), RESOLVERS, find_formulas=formulas), file, graph)
    except RecursionError:
        return Gathered(left_out=1)
    found = list(_Gatherer(files, file, graph, text_of, shown).candidates(sites)) if sites else []
    kept = tuple(filter(None, found))[:MAX_FILE_CANDIDATES]
    return Gathered(kept, len(found) - len(kept))


class _Gatherer:
    def __init__(self, files: ProjectFacts, file: FileFacts, graph: GraphReader, text_of: TextOf, shown: Shown) -> None:
        self._files = files
        self._file = file
        self._graph = graph
        self._text_of = text_of
        self._shown = shown
        self._lines: dict[str, list[bytes]] = {}
        self._parts = self._reachable_parts()

    def candidates(self, sites: Sequence[OpenCall]) -> Iterator[Candidate | None]:
        """Yields each snippet to ask Jev about, with the calls in it, or None for one that is too large to send."""
        by_owner: defaultdict[int, list[OpenCall]] = defaultdict(list)
        for site in sorted(sites, key=lambda site: site.call.start_line):
            by_owner[site.owner].append(site)
        for owner, own in by_owner.items():
            for start, end, completeness, within in self._windows(owner, own):
                if not (snippet := self._span(self._file.path, start, end)):
                    yield None
                    continue
                caller = "(top level)" if owner == MODULE else _label(self._file.definitions[owner].name)
                entities = [self._entity(group, snippet) for group in _by_entity(within)]
                for first in range(0, len(entities), MAX_ENTITIES):
                    some = tuple(entities[first : first + MAX_ENTITIES])
                    language = self._file.language or ""
                    yield Candidate(code_id(self._file, owner), caller, language, snippet, completeness, some)

    def _windows(self, owner: int, sites: list[OpenCall]) -> Iterator[tuple[int, int, float, list[OpenCall]]]:
        """The line ranges to send: the whole definition if it is short, else the lines around each run of calls."""
        definition = None if owner == MODULE else self._file.definitions[owner]
        first = min(definition.start_line, sites[0].call.start_line) if definition else 1
        last = definition.end_line if definition else self._file.line_count
        if definition and last - first < MAX_SPAN_LINES:
            yield first, last, 1.0, sites
            return
        margin = _MARGIN if definition else 0
        while sites:
            start = max(first, sites[0].call.start_line - margin)
            limit = min(last, start + MAX_SPAN_LINES - 1)
            count = 1
            while count < len(sites) and sites[count].call.end_line <= limit:
                if sites[count].call.start_line > max(each.call.end_line for each in sites[:count]) + 2 * margin + 2:
                    break
                count += 1
            within, sites = sites[:count], sites[count:]
            reach = max(site.call.end_line for site in within)
            end = min(limit, reach + margin)
            yield start, end, (end - start + 1) / (last - first + 1 if definition else reach - start + 1), within

    def _entity(self, sites: Sequence[OpenCall], snippet: Span) -> CalledEntity:
        site = sites[0]
        suspected = dict.fromkeys(id for each in sites for id in each.suspects)
        suspects = list(filter(None, map(self._graph.node, suspected)))
        namesakes = self._namesakes(site) if site.doubt is Doubt.UNRESOLVED and not site.library else []
        code = [node.evidence[0] for node in (*suspects, *namesakes) if node.kind in (Kind.FUNCTION, Kind.CLASS)]
        places = [place for each in sites for place in each.origins]
        places += [(item.path, item.start_line or 1, item.end_line or 1) for item in code]
        spans = (self._span(*place) for place in dict.fromkeys(places) if not _holds(snippet, *place))
        targets = [_target(node, is_suspected=True) for node in suspects[:MAX_PARTS]]
        targets += [_target(node) for node in (*namesakes, *self._parts) if node not in suspects]
        cited = (cite(self._file, each.call.start_line, each.call.end_line, Basis.CLASSIFIED) for each in sites)
        evidence = tuple(dict.fromkeys(cited))[:MAX_CALLS]
        calls = tuple(dict.fromkeys(_label(each.call.name or each.receiver) for each in sites))[:MAX_CALLS]
        library, context = site.library and _label(site.library), tuple(filter(None, spans))[:MAX_CONTEXT]
        return CalledEntity(_label(site.receiver), library, site.doubt, calls, evidence, context, tuple(targets))

    def _namesakes(self, site: OpenCall) -> list[Node]:
        """The project's methods with the same name as an unresolved call, to offer Jev as targets if they are few."""
        ending, caller = f".{site.call.name}", code_id(self._file, site.owner)
        found = [
            node
            for node in self._graph.search(ending, 50)
            if node.kind is Kind.FUNCTION and node.name.endswith(ending) and node.id != caller
            if is_eligible(file := self._files.get(node.path or "")) and file
            if file.language == self._file.language and not is_test(node)
        ]
        return found if len(found) <= MAX_NAMESAKES else []

    def _reachable_parts(self) -> list[Node]:
        """The stores, queues and services to offer Jev as targets, preferring those that the file's services use."""
        graph = self._graph
        module = graph.node(code_id(self._file))
        runners = module.member_of if module else ()
        given = {edge.target for runner in runners for edge in graph.edges_from(runner)}
        parts = [node for kind in _PARTS for node in graph.nodes_of_kind(kind) if node.id not in runners]
        read = [node for node in parts if any(map(is_read, node.evidence))]
        return sorted(sorted(read, key=lambda node: node.id not in given)[:MAX_PARTS], key=lambda node: node.id)

    def _span(self, path: str, start: int, end: int) -> Span | None:
        file = self._files.get(path)
        if file is None or not is_eligible(file):
            return None
        if path not in self._lines:
            text = self._text_of(path)
            if text is None or digest_lines(text) != file.digests:
                raise Outdated
            self._lines[path] = self._shown(path, text).split(b"\n")
        place = cite(file, start, min(end, start + MAX_SPAN_LINES - 1), Basis.CLASSIFIED)
        lines = b"\n".join(line.removesuffix(b"\r") for line in self._lines[path][start - 1 : place.end_line])
        return Span(place, lines.decode(errors="replace")) if len(lines) <= MAX_SPAN_BYTES else None


def _by_entity(sites: Sequence[OpenCall]) -> list[list[OpenCall]]:
    """Groups calls by what they call: one group for each library, and one for each method of an unknown receiver."""
    groups: defaultdict[tuple[object, ...], list[OpenCall]] = defaultdict(list)
    for site in sites:
        groups[(site.library,) if site.library else (site.receiver, site.call.name)].append(site)
    return list(groups.values())


def _holds(span: Span, path: str, start: int, end: int) -> bool:
    place = span.place
    return place.path == path and (place.start_line or 0) <= start and end <= (place.end_line or 0)


def _target(node: Node, is_suspected: bool = False) -> Target:
    return Target(node.id, node.kind, _label(node.name), _label(node.details.get("technology", "")), is_suspected)


def _label(text: str) -> str:
    return redact(text)[:MAX_LABEL]
