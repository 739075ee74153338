"""Finds where a class or one of its objects is handed to a library, which can then call any of its methods."""

from collections.abc import Callable, Iterator
from itertools import islice

from graphlin.core.facts.expressions import MODULE, Attribute, Either, Expression, Items, Name, Record, Result, This
from graphlin.core.facts.file import Call, FileFacts
from graphlin.core.graph.index import RevisionIndex
from graphlin.core.graph.sentences import place_of
from graphlin.core.link.nodes import code_id
from graphlin.core.link.reach import arguments_of
from graphlin.model.graph import Node, Relation, is_type_only, short_name

FactsOf = Callable[[str], FileFacts | None]
"""Takes a path."""
_MAX_FILES = 20


def library_takers(index: RevisionIndex, cls: Node, facts_of: FactsOf) -> Iterator[str]:
    """Name each call that is given the class, an object of it, or the result of a function that returns one."""
    givers = [cls]
    places = ((giver, path) for giver in givers for path in _files_naming(index, giver))
    for giver, path in islice(places, _MAX_FILES):
        if file := facts_of(path):
            holds = _Carriers(file, giver).holds
            for call in file.calls:
                if call.name and any(map(holds, arguments_of(call))) and not _is_on_map(index, file, call):
                    yield f"{call.name} ({place_of(path, call.start_line)})"
            returning = (code_id(file, at) for at, each in enumerate(file.definitions) if any(map(holds, each.returns)))
            givers += (node for node in map(index.node, returning) if node and node not in givers)


def _files_naming(index: RevisionIndex, node: Node) -> list[str]:
    edges = (
        edge for edge in index.graph.edges_to(node.id) if not (is_type_only(edge) or index.is_in_test(edge.source))
    )
    return list(
        dict.fromkeys([*filter(None, [node.path]), *(edge.evidence[0].path for edge in edges if edge.evidence)])
    )


def _is_on_map(index: RevisionIndex, file: FileFacts, call: Call) -> bool:
    called = (
        edge.target for edge in index.graph.edges_from(code_id(file, call.owner)) if edge.relation is Relation.CALLS
    )
    return any(node and short_name(node) == call.name for node in map(index.node, called))


class _Carriers:
    """Tells which expressions of a file may be a given class or function, its result, or a list that holds one."""

    def __init__(self, file: FileFacts, giver: Node) -> None:
        self._file, self._giver, self._name = file, giver, short_name(giver)
        self._bindings: dict[int, bool] = {}

    def holds(self, expression: Expression | None) -> bool:
        if type(expression) is Result:
            return self._file.calls[expression.call].name == self._name
        if type(expression) is This:
            return expression.definition != MODULE and code_id(self._file, expression.definition) == self._giver.id
        if type(expression) is Name:
            return expression.name == self._name or any(map(self._is_bound, expression.bindings))
        if type(expression) is Attribute:
            return expression.name == self._name
        if type(expression) is Items:
            return any(map(self.holds, expression.items))
        if type(expression) is Record:
            return any(map(self.holds, expression.values))
        return type(expression) is Either and any(map(self.holds, expression.options))

    def _is_bound(self, binding: int) -> bool:
        if binding not in self._bindings:
            self._bindings[binding] = False
            self._bindings[binding] = self.holds(self._file.bindings[binding].value)
        return self._bindings[binding]
