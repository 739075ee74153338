"""Tells the tests on the map from the code that serves them, by the conventions of test runners."""

import re
from collections.abc import Iterator
from functools import cache

from graphlin.core.graph.index import RevisionIndex, is_test
from graphlin.core.graph.traversal import reachable
from graphlin.core.queries.inheritance import Inheritance
from graphlin.model.graph import Kind, Node, is_anonymous, short_name
from graphlin.model.ids import NodeId

_TEST_NAMES = {"python": re.compile("test"), "go": re.compile("Test(?!Main$)|Example|Fuzz|Benchmark")}
"""How tests are named, in the languages whose runners go by names."""
_SET_UP = re.compile(
    r"(?i)((before|after)_?(each|all|class|suite)?|(set_?up|tear_?down)\w*|TestMain|(init(ialize)?|dispose)(async)?)$"
)
_TEST_FILE = re.compile(
    r"(^|/)test[^/]*\.py$|[._-](tests?|spec|e2e|e2e-spec|cy|\w+test)\.\w+$|(Tests?|IT|Spec|Facts|Fixture)\.\w+$"
    r"|(^|/)(__tests__|tests?|spec)/([^/]*|.*\.rs)(?<!\.py)$"
)


class RunnerConventions:
    """Says which functions on one revision of the map are tests, and for which tests other test code is run."""

    def __init__(self, index: RevisionIndex, inheritance: Inheritance) -> None:
        self._index = index
        self._graph = index.graph
        self._inheritance = inheritance
        self.tests_in = cache(self._tests_in)
        self._is_suite = cache(self._holds_titles)

    def tests_running(self, node: Node) -> Iterator[tuple[Node, list[Node]]]:
        """The tests for which a runner itself runs some test code, by file: a test, or all that a set-up serves."""
        own = [node] if self.is_test(node) else []
        if node.kind is Kind.CONSTANT or (node.kind is Kind.FUNCTION and not (own or self._is_suite(node.id))):
            if is_anonymous(node) or self._is_used(node):
                return  # The code that holds or uses it is found too.
            scope = self._module(node).parent if node.name == "TestMain" else node.parent
        else:
            scope = node.parent if own else node.id
        if scope is None or scope.startswith(Kind.FOLDER):
            holders = [each for each in self._graph.children(scope) if is_test(each)]
        else:
            holders = [*filter(None, map(self._index.node, reachable(scope, self._inheritance.subclasses)))]
        for holder in holders:
            module = self._module(holder)
            is_only_a_base = not _TEST_FILE.search(module.path or "") and len(holders) > 1
            if not is_only_a_base and (tests := own or self.tests_in(holder.id)):
                yield module, tests

    def is_run_directly(self, node: Node) -> bool:
        """Whether a runner calls a function by itself, as it does a test or a group of tests."""
        return self.is_test(node) or (is_anonymous(node) and self._is_suite(node.id))

    def is_test(self, node: Node) -> bool:
        if node.kind is not Kind.FUNCTION or node.parent is None:
            return False
        module, name = self._module(node), short_name(node)
        if is_anonymous(node):
            is_listed = node.parent == module.id or self._is_suite(node.parent)
            is_titled = not (name.startswith("<") or _SET_UP.match(name))
            return is_listed and is_titled and not self._is_suite(node.id) and _may_be_run(module, node)
        if pattern := _TEST_NAMES.get(module.details.get("language", "")):
            return bool(pattern.match(name)) and not node.parent.startswith(Kind.FUNCTION) and not self._is_used(node)
        is_set_up = _SET_UP.match(name) or node.details.get("role") == "constructor"
        return _may_be_run(module, node) and not (is_set_up or self._is_used(node))

    def _module(self, node: Node) -> Node:
        return next((each for each in self._index.lineage(node.id) if each.kind is Kind.MODULE), node)

    def _is_used(self, node: Node) -> bool:
        """Whether code calls or names it, other than an override that calls it through `super`."""
        callers = (edge.source for edge in self._graph.edges_to(node.id))
        return any(not each.endswith(f".{short_name(node)}") and each != node.id for each in callers)

    def _holds_titles(self, id: NodeId) -> bool:
        """Whether a function is a group such as `describe` makes, since it holds tests with titles."""
        names = (short_name(each) for each in self._graph.children(id) if is_anonymous(each))
        return any(" " in name or _SET_UP.match(name) for name in names)

    def _tests_in(self, holder: NodeId) -> list[Node]:
        """The tests in a module, class or group, with those that its classes inherit."""

        def inside(id: NodeId) -> Iterator[NodeId]:
            yield from (child.id for child in self._graph.children(id))
            yield from filter(self._index.is_in_test, self._inheritance.bases(id) if id.startswith(Kind.CLASS) else ())

        return [each for each in map(self._index.node, reachable(holder, inside)) if each and self.is_test(each)]


def _may_be_run(module: Node, function: Node) -> bool:
    return is_test(function) or bool(_TEST_FILE.search(module.path or ""))
