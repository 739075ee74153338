"""Finds the test files to run after a change: those whose tests may run the changed code, nearest first."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from enum import IntEnum
from functools import cached_property
from heapq import heappop, heappush
from posixpath import splitext

from attrs import frozen

from graphlin.core.graph.index import RevisionIndex, is_test
from graphlin.core.queries.inheritance import Inheritance
from graphlin.core.queries.runners import RunnerConventions
from graphlin.model.coverage import FileGaps
from graphlin.model.graph import (
    DEFINITION_KINDS,
    Edge,
    Evidence,
    Kind,
    Node,
    Relation,
    is_anonymous,
    is_callback,
    is_entry_point,
    is_type_only,
    short_name,
)
from graphlin.model.ids import NodeId

_USES = frozenset({Relation.CALLS, Relation.DEPENDS_ON, Relation.EXTENDS})
_COMPONENTS = ("vue", "svelte")
_ALWAYS_HOOKED = re.compile(r"(__\w+__|save)$")
"""The methods that a language or a library calls, whoever else does."""
_HOOK = re.compile(r"(delete|clean|validate|create|update)$|(get|perform|clean|validate)_")
"""The methods that a library commonly calls, even if their own class does too."""
_WORD = re.compile(r"[A-Z]?[a-z]{2,}")
MANY_GUESSES = 40
"""More guessed files than this tell little, so only the few that share most words with the changed code count."""
_FEW_IMPLEMENTATIONS = 5
_FEW_NAMESAKES = 3
_FEW_CALLERS = 10
"""A one-word name with more unresolved calls than this is too common to tell anything."""
_RARE_SHARE = 0.2
"""A word tells test files apart if at most this share of their paths hold it."""


@frozen
class CoveringTest:
    """A test file that may run some changed code."""

    module: Node
    distance: int
    """The number of steps from the change to the nearest code in the file, or to a set-up method that it inherits."""
    functions: tuple[Node, ...]
    """Its tests that reach the change, nearest first."""
    is_guess: bool = False
    """Whether every way to it has a step that no edge supports, such as a matching name."""


def covering_tests(
    index: RevisionIndex, changed: Sequence[Node], gaps: Mapping[str, FileGaps] | None = None
) -> list[CoveringTest]:
    """List the test files that may run any of these nodes, nearest first. Guesses come last."""
    search = _CallerSearch(index, gaps or {})
    ways: dict[NodeId, tuple[_Way, int]] = {}
    functions: defaultdict[NodeId, dict[NodeId, Node]] = defaultdict(dict)
    for node, way, distance in search.callers(changed):
        for module, tests in search.runners.tests_running(node) if index.is_in_test(node.id) else ():
            if ways.setdefault(module.id, (way, distance))[0] is _Way.GUESSED or way is not _Way.GUESSED:
                functions[module.id].update((test.id, test) for test in tests)
    paths = _TestPaths(index)
    shared, others = paths.sharing([*changed, *search.chosen]), paths.sharing(search.passed_over)
    if not ways:
        ways = {id: (_Way.GUESSED, 0) for id in _namesakes(shared, changed) if search.runners.tests_in(id)}
    # A file that is named for another implementation of an interface tests that one.
    kept = [id for id, (way, _) in ways.items() if way is _Way.DIRECT or shared[id] >= others[id]]
    kept.sort(key=lambda id: (ways[id][0] is _Way.GUESSED, ways[id][1], -shared[id], -len(functions[id]), id))
    guesses = {id for id in kept if ways[id][0] is _Way.GUESSED}
    likeliest = sorted((id for id in kept if id in guesses and shared[id]), key=lambda id: -shared[id])
    dropped = guesses.difference(likeliest[: MANY_GUESSES // 2]) if len(guesses) > MANY_GUESSES else set()
    modules = filter(None, (index.node(id) for id in kept if id not in dropped))
    return [CoveringTest(it, ways[it.id][1], tuple(functions[it.id].values()), it.id in guesses) for it in modules]


class _Way(IntEnum):
    """The weakest step on a way from a change to a test."""

    DIRECT = 0
    CHOSEN = 1
    """It passes a method that many classes implement, so the test may run another of them."""
    GUESSED = 2


class _TestPaths:
    """The words in the paths of a project's test files, which hint at what each is about."""

    def __init__(self, index: RevisionIndex) -> None:
        self._files = defaultdict[str, list[NodeId]](list)
        modules = [each for each in index.modules if is_test(each)]
        for module in modules:
            for word in _words(module.path or "") - {"test"}:
                self._files[word].append(module.id)
        self._most = max(1, _RARE_SHARE * len(modules))

    def sharing(self, nodes: Iterable[Node]) -> Counter[NodeId]:
        """Count, for each test file, the rare words of its path that these nodes' names and paths hold too."""
        words = _words(" ".join(f"{node.name} {node.path}" for node in nodes if node.kind in DEFINITION_KINDS))
        holders = (self._files.get(word, ()) for word in words)
        return Counter(id for ids in holders if len(ids) <= self._most for id in ids)


def _namesakes(shared: Counter[NodeId], changed: Sequence[Node]) -> list[NodeId]:
    """The test files in the changed code's language that share the most words with it, unless many tie."""
    suffixes = tuple({splitext(node.path or "")[1] for node in changed} - {""})
    counts = {id: count for id, count in shared.items() if id.endswith(suffixes)}
    most = max(counts.values(), default=0)
    best = [id for id, count in counts.items() if count == most]
    return best if len(best) <= _FEW_NAMESAKES else []


def _words(text: str) -> set[str]:
    return {word.lower().removesuffix("s") for word in _WORD.findall(text)}


class _CallerSearch:
    """Walks up one revision of the graph, from some code to all that may run it."""

    def __init__(self, index: RevisionIndex, gaps: Mapping[str, FileGaps]) -> None:
        self._index = index
        self._graph = index.graph
        self._gaps = gaps
        self._inheritance = Inheritance(index.graph)
        self._overriding: dict[NodeId, list[Node]] = {}
        self.runners = RunnerConventions(index, self._inheritance)
        self.chosen: list[Node] = []
        """The methods on the way that are each one of many implementations."""

    def callers(self, changed: Sequence[Node]) -> Iterator[tuple[Node, _Way, int]]:
        """The nodes and all that may run them, each with the surest way to it and that way's length, best first."""
        pending, seen = sorted((_Way.DIRECT, 0, node.id) for node in changed), set[NodeId]()
        while pending:
            way, distance, id = heappop(pending)
            if id in seen or not (node := self._index.node(id)):
                continue
            seen.add(id)
            yield node, way, distance
            if node.kind is Kind.FOLDER or (self._index.is_in_test(id) and self.runners.is_run_directly(node)):
                continue
            users, bases = [*self._users(node)], self._inheritance.overridden(node)
            steps = [(way, each) for each in users] if node.kind is not Kind.ROUTE else self._requests(node, users, way)
            steps += ((way or self._way_to(base, node), base.id) for base in bases)
            if way is not _Way.GUESSED or not steps:
                steps += ((_Way.GUESSED, each) for each in self._guessed_users(node, users, bool(bases)))
            for weakest, user in steps:
                if user not in seen:
                    heappush(pending, (weakest, distance + 1, user))

    @property
    def passed_over(self) -> list[Node]:
        """The other implementations of the methods that those in `chosen` implement."""
        chosen = {each.id for each in self.chosen}
        return [each for methods in self._overriding.values() for each in methods if each.id not in chosen]

    def _requests(self, route: Node, users: Iterable[NodeId], way: _Way) -> list[tuple[_Way, NodeId]]:
        """The steps to a route's clients. A client's own tests seldom run the server, unless in one program."""
        index, parts = self._index, set(self._index.parts_of(route.id))
        near = (each for each in users if index.is_in_test(each) or not parts.isdisjoint(index.parts_of(each)))
        return [(way if index.is_in_test(each) else _Way.GUESSED, each) for each in near]

    def _way_to(self, base: Node, method: Node) -> _Way:
        if base.id not in self._overriding:
            found = self._inheritance.overriding(base)
            self._overriding[base.id] = found if len(found) > _FEW_IMPLEMENTATIONS else []
        self.chosen += [method] if self._overriding[base.id] else []
        return _Way.CHOSEN if self._overriding[base.id] else _Way.DIRECT

    def _users(self, node: Node) -> Iterator[NodeId]:
        edges = self._graph.edges_to(node.id)
        if node.kind is Kind.MODULE and node.details.get("language") not in _COMPONENTS:
            edges = [edge for edge in edges if edge.relation is Relation.CALLS]
        # The code that only makes a handler a route's does not run it, though every test may run that code.
        declared = {item for edge in edges if is_entry_point(edge.source) for item in edge.evidence}
        for edge in edges:
            is_run = edge.relation in _USES or node.kind is Kind.JOB
            is_declaration = edge.relation is Relation.DEPENDS_ON and declared and _lies_in(edge, declared)
            if is_run and not (is_type_only(edge) or is_callback(edge) or is_declaration):
                yield edge.source
        if node.kind is Kind.CLASS:
            yield from self._entry_points(node)
        elif node.parent and (node.details.get("role") == "constructor" or (is_anonymous(node) and not declared)):
            yield node.parent

    def _guessed_users(self, node: Node, users: Sequence[NodeId], overrides: bool) -> Iterator[NodeId]:
        """The callers of a method's name on objects of unknown type, and its class if a library may call it."""
        if not users and node.parent and node.parent.startswith(f"{node.kind}:"):
            yield node.parent  # Such as a class's `Meta`, or a function that a decorator registers.
        if not users and node.kind is Kind.FUNCTION:
            yield from self._listened_to(node)
        owner, name = self._inheritance.owner(node), short_name(node)
        if not owner or owner in users or self._index.is_in_test(node.id):
            return
        callers = self._unresolved.get(name, ())
        if len(callers) <= _FEW_CALLERS or len(_WORD.findall(name)) > 1:
            yield from callers
        others = [each for each in users if not (self._index.is_in_test(each) or each.endswith(f".{name}"))]
        is_for_its_class = all(each.startswith(node.id.rpartition(".")[0]) for each in others)
        if _ALWAYS_HOOKED.match(name) or (not overrides and (not others or (is_for_its_class and _HOOK.match(name)))):
            yield owner

    def _listened_to(self, function: Node) -> Iterator[NodeId]:
        """The classes that a function's decorators name, as `@listens_for(Order, "insert")` does."""
        first = min((item.start_line or 0 for item in function.evidence), default=0)
        for edge in self._graph.edges_from(function.id):
            if edge.target.startswith(Kind.CLASS) and any((item.start_line or 0) < first for item in edge.evidence):
                yield edge.target

    def _entry_points(self, cls: Node) -> Iterator[NodeId]:
        """The entry points that a class answers, by its own methods or by those that it inherits."""
        for method in self._graph.children(cls.id):
            yield from (edge.source for edge in self._graph.edges_to(method.id) if is_entry_point(edge.source))
        yield from (id for item in cls.evidence for id in self._routes_by_line.get((item.path, item.start_line), ()))

    @cached_property
    def _routes_by_line(self) -> Mapping[tuple[str, int | None], list[NodeId]]:
        found = defaultdict[tuple[str, int | None], list[NodeId]](list)
        for route in self._index.of_kind(Kind.ROUTE):
            for item in route.evidence:
                found[item.path, item.start_line].append(route.id)
        return found

    @cached_property
    def _unresolved(self) -> Mapping[str, list[NodeId]]:
        found = defaultdict[str, list[NodeId]](list)
        for path, gaps in self._gaps.items():
            for name, keys in gaps.unresolved_callers.items():
                found[name] += (NodeId(f"{Kind.FUNCTION}:{path}#{key}") for key in keys)
        return found


def _lies_in(edge: Edge, spans: Collection[Evidence]) -> bool:
    """Whether each place that supports an edge is within one of these spans of lines."""
    return all(
        any(it.path == at.path and (it.start_line or 0) <= (at.start_line or 0) <= (it.end_line or 0) for it in spans)
        for at in edge.evidence
    )
