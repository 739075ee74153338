"""Finds the test files to run after a change: those whose tests may run the changed code, nearest first."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from attrs import frozen

from graphlin.core.graph.index import RevisionIndex, is_test
from graphlin.core.graph.traversal import reachable
from graphlin.core.queries.inheritance import Inheritance
from graphlin.model.graph import Kind, Node, Relation, is_anonymous, is_callback, is_type_only, short_name
from graphlin.model.ids import NodeId

_TEST_NAMES = {"python": re.compile("test"), "go": re.compile("Test(?!Main$)|Example|Fuzz|Benchmark")}
"""How tests are named, in the languages whose runners go by names."""
_SET_UP = re.compile(r"(?i)(before|after)(each|all)?\b|set_?up|tear_?down|TestMain$|init(ialize)?(async)?$|dispose")
_TEST_FILE = re.compile(r"[._-](test|spec|e2e-spec|cy)\.\w+$|(Tests?|IT|Spec|Facts)\.\w+$|/__tests__/|tests/[^/]+\.rs$")
_USES = frozenset({Relation.CALLS, Relation.DEPENDS_ON, Relation.EXTENDS})


@frozen
class CoveringTest:
    """A test file that may run some changed code."""

    module: Node
    distance: int
    """The number of steps from the change to the nearest code in the file, or to a set-up method that it inherits."""
    functions: tuple[Node, ...]
    """Its tests that reach the change, nearest first. It is empty if only the file's top level does."""


def covering_tests(index: RevisionIndex, changed: Sequence[Node]) -> list[CoveringTest]:
    """List the test files that may run any of these nodes, nearest first."""
    search = _TestSearch(index)
    distances: dict[NodeId, int] = {}
    functions: defaultdict[NodeId, dict[NodeId, Node]] = defaultdict(dict)
    for node, distance in search.callers(changed):
        if index.is_in_test(node.id):
            for module, tests in search.tests_running(node):
                distances.setdefault(module.id, distance)
                functions[module.id].update((test.id, test) for test in tests)
    modules = filter(None, map(index.node, distances))
    found = [CoveringTest(each, distances[each.id], tuple(functions[each.id].values())) for each in modules]
    return sorted(found, key=lambda each: (each.distance, -len(each.functions), each.module.id))


class _TestSearch:
    """Walks up one revision of the graph, from code to the tests that run it."""

    def __init__(self, index: RevisionIndex) -> None:
        self._index = index
        self._graph = index.graph
        self._inheritance = Inheritance(index.graph)

    def callers(self, changed: Sequence[Node]) -> Iterator[tuple[Node, int]]:
        """The nodes and all code that may run them, each with its distance, nearest first."""
        found, seen = [(node, 0) for node in changed], {node.id for node in changed}
        for node, distance in found:
            yield node, distance
            for id in self._users(node):
                if id not in seen and (user := self._index.node(id)):
                    seen.add(id)
                    found.append((user, distance + 1))

    def tests_running(self, node: Node) -> Iterator[tuple[Node, list[Node]]]:
        """The tests for which a runner itself runs some test code, by file: a test, or all that a set-up serves."""
        module = self._module(node)
        if node.kind is Kind.FUNCTION and self._is_test(node, module):
            scope, own = node.parent, [node]
        elif node.kind is not Kind.FUNCTION or not self._is_called(node):
            scope, own = node.parent if node.kind is Kind.FUNCTION else node.id, None
        else:
            return
        for holder in filter(None, map(self._index.node, reachable(scope or module.id, self._inheritance.subclasses))):
            home = self._module(holder)
            if tests := own or self._tests_in(holder, home):
                yield home, tests

    def _users(self, node: Node) -> Iterator[NodeId]:
        if node.kind in (Kind.MODULE, Kind.FOLDER):
            return
        for edge in self._graph.edges_to(node.id):
            if edge.relation in _USES and not (is_type_only(edge) or is_callback(edge)):
                yield edge.source
        if node.kind is Kind.FUNCTION and node.parent:
            if node.details.get("role") == "constructor" or is_anonymous(node):
                yield node.parent
            else:
                yield from (method.id for method in self._inheritance.overridden(node))

    def _module(self, node: Node) -> Node:
        return next((each for each in self._index.lineage(node.id) if each.kind is Kind.MODULE), node)

    def _is_called(self, node: Node) -> bool:
        return any(edge.source != node.id for edge in self._graph.edges_to(node.id))

    def _is_test(self, function: Node, module: Node) -> bool:
        if pattern := _TEST_NAMES.get(module.details.get("language", "")):
            return bool(pattern.match(short_name(function)))
        is_run = is_test(function) or _TEST_FILE.search(module.path or "")
        return bool(is_run) and not (_SET_UP.match(short_name(function)) or self._is_called(function))

    def _tests_in(self, holder: Node, module: Node) -> list[Node]:
        inside = reachable(holder.id, lambda id: (child.id for child in self._graph.children(id)))
        nodes = filter(None, map(self._index.node, inside))
        return [each for each in nodes if each.kind is Kind.FUNCTION and self._is_test(each, module)]
