"""Notes on each definition which calls it makes, and which calls its parameters reach.

The linker then revisits only those calls when it learns what a caller passes.
"""

from collections.abc import Iterable, Sequence
from types import NoneType

from graphlin.core.facts.expressions import (
    MODULE,
    Argument,
    Attribute,
    Defined,
    Either,
    Element,
    Expression,
    Index,
    Items,
    Name,
    Number,
    Record,
    Result,
    Spread,
    Template,
    Text,
    This,
)
from graphlin.core.facts.file import Binding, Call, CallKind, Definition
from graphlin.core.limits import Limit

SOURCES = Limit(250, "parameters that flow into one value")
DEPTH = Limit(200, "assignments between a parameter and its use")
_DEEP = 60

_NO_SOURCE = frozenset({NoneType, Text, Number, Defined})

Sources = tuple[Argument, ...]


def trace_calls(definitions: Sequence[Definition], bindings: Sequence[Binding], calls: Sequence[Call]) -> None:
    tracer = _Tracer(definitions, bindings, calls)
    by_owner: dict[int, list[int]] = {}
    called_in: dict[Argument, list[int]] = {}
    passed_in: dict[Argument, list[int]] = {}
    for index, call in enumerate(calls):
        if call.owner != MODULE:
            by_owner.setdefault(call.owner, []).append(index)
        arguments = (*call.arguments, *call.keywords.values()) if call.keywords else call.arguments
        if call.kind <= CallKind.NEW:
            for argument in arguments:
                if type(argument) is Defined:
                    definitions[argument.definition].passed_to = index
        if call.owner == MODULE or call.kind > CallKind.NEW:
            continue
        keys = call.callee.keys if type(call.callee) is Index else ()
        sources = tracer.of_results[index] = tracer.sources(call.callee, 0)
        for source in tracer.of_all((call.callee, *keys), 0) if keys else sources:
            called_in.setdefault(source, []).append(index)
        for source in tracer.of_all(arguments, 0) if arguments else ():
            passed_in.setdefault(source, []).append(index)
    for source, indices in called_in.items():
        definitions[source.definition].parameters[source.position].called_in += tuple(indices)
    for source, indices in passed_in.items():
        definitions[source.definition].parameters[source.position].passed_in += tuple(indices)
    for owner, own_calls in by_owner.items():
        definitions[owner].calls = tuple(own_calls)


class _Tracer:
    """Traces an expression back to the parameters that its value may come from."""

    def __init__(self, definitions: Sequence[Definition], bindings: Sequence[Binding], calls: Sequence[Call]) -> None:
        self._definitions = definitions
        self._bindings = bindings
        self._calls = calls
        self._known: dict[int, Sources] = {}
        self._in_order = 0
        self.of_results: dict[int, Sources] = {}
        """The sources of the calls traced so far, so that a long chain of calls is walked once."""

    def sources(self, expression: Expression | None, depth: int) -> Sources:
        """The parameters from which an expression's value may come: `db` for `db.pool.get()`."""
        while True:
            if type(expression) is Name:
                return self._of_bindings(expression.bindings, depth) if expression.bindings else ()
            if type(expression) is Attribute:
                base = expression.base
                if type(base) is This:
                    members = self._definitions[base.definition].members
                    return self._of_bindings(members.get(expression.name, ()), depth) if members else ()
                expression = base
            elif type(expression) is Result:
                if (known := self.of_results.get(expression.call)) is not None:
                    return known
                expression = self._calls[expression.call].callee
            elif type(expression) is Index or type(expression) is Element or type(expression) is Spread:
                expression = expression.base
            elif type(expression) is Argument:
                return (expression,)
            else:
                return self.of_all(_parts(expression), depth + 1)

    def of_all(self, expressions: Iterable[Expression | None], depth: int) -> Sources:
        found: Sources = ()
        for expression in expressions:
            if type(expression) not in _NO_SOURCE and (sources := self.sources(expression, depth)):
                found = SOURCES.cut(dict.fromkeys(found + sources)) if found else sources
        return found

    def _of_bindings(self, bindings: tuple[int, ...], depth: int) -> Sources:
        found: Sources = ()
        for index in bindings:
            sources = self._known.get(index)
            if sources is None:
                while depth > _DEEP and self._in_order < index:  # Taken in order, a long chain needs no recursion.
                    self._in_order += 1
                    self._of_bindings((self._in_order - 1,), 0)
                self._known[index] = sources = ()
                if DEPTH.allows(depth):
                    self._known[index] = sources = self.sources(self._bindings[index].value, depth + 1)
            found = SOURCES.cut(dict.fromkeys(found + sources)) if found else sources
        return found


def _parts(expression: Expression | None) -> tuple[Expression | None, ...]:
    if type(expression) is Either:
        return expression.options
    if type(expression) is Template:
        return expression.holes
    if type(expression) is Items:
        return expression.items
    return (*expression.values, *expression.bases) if type(expression) is Record else ()
