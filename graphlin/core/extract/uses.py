"""Collects a file's uses of names and its constants, and keeps the uses that may lead to a definition."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypeVar

from tree_sitter import Node

from graphlin.core.extract.labels import MAKES_A_FUNCTION
from graphlin.core.facts.expressions import (
    MODULE,
    Attribute,
    Defined,
    Expression,
    Imported,
    Index,
    Items,
    Name,
    Record,
    Result,
    Template,
    Text,
    This,
)
from graphlin.core.facts.file import (
    GETTER,
    Binding,
    Call,
    CallKind,
    Constant,
    Definition,
    NameUse,
    Trait,
    UseKind,
    member_key,
)
from graphlin.core.limits import Limit
from graphlin.model.graph import Kind

SHARING = Limit(200, "constants that are taken from one value")

Row = TypeVar("Row")
_LITERALS = frozenset({Text, Template, Items, Record})


class TableSizes(NamedTuple):
    """How many uses, calls and definitions a walk has recorded so far. Two of them enclose a constant's value."""

    uses: int
    calls: int
    definitions: int


class UseTable:
    """The names and attributes that a walker has met, from which the file's `uses` are made at the end."""

    def __init__(self, definitions: list[Definition], bindings: list[Binding], calls: list[Call]) -> None:
        self._definitions, self._bindings, self._calls = definitions, bindings, calls
        self.noted: list[tuple[Expression, Node, int, int]] = []
        """Each with its syntax node, its owner and its `UseKind`."""
        self.ignored: set[Expression] = set()
        """The noted expressions that turned out to be no uses, such as a name that is only exported."""
        self._held = TableSizes(0, 0, 0)
        """Where the value of the latest constant ended."""
        self._sharing = 0
        """How many constants in a row were taken from that value, as by `a, b = pair`."""
        self._constants: dict[int, list[int]] = {}
        """The bindings of the constants that hold a use, by its position in `noted`."""

    def move(self, node: Node, outer: int, definition: int, end: Node | None = None) -> None:
        """Give a definition the uses that were just noted within a node for the code around it, as in a signature."""
        noted, start = self.noted, node.start_byte
        for position in range(len(noted) - 1, -1, -1):
            expression, at, owner, kind = noted[position]
            if at.start_byte < start:
                break
            if owner == outer and at.start_byte < (end or node).end_byte:
                noted[position] = expression, at, definition, kind

    def mark_as_run(self, since: TableSizes) -> None:
        """Take the types that were just noted for values, since their code may run, as it may by `Order.class`."""
        self.noted[since.uses :] = [(*each[:3], UseKind.VALUE) for each in self.noted[since.uses :]]

    def forget(self, since: TableSizes) -> None:
        """Drop the uses that were just noted, where they say nothing that another edge does not."""
        del self.noted[since.uses :]

    def add_constant(self, index: int, constant: Constant, since: TableSizes, until: TableSizes) -> None:
        binding, owner = self._bindings[index], constant.parent
        value = self._value_of(binding)
        if constant.kind is Kind.CONSTANT and isinstance(value, Defined | Imported):
            holder = value.definition if type(value) is Defined else owner  # A function holds the type declared for it.
            for position in range(since.uses, until.uses):
                if (use := self.noted[position])[2] == owner:
                    self.noted[position] = use[0], use[1], holder, use[3]
            return
        binding.constant = constant
        constant.may_be_alias = constant.kind is Kind.CONSTANT and isinstance(value, Name | Attribute)
        self._sharing = self._sharing + 1 if since != until == self._held else 1
        if SHARING.allows(self._sharing):
            self._hold(index, constant, since, until)

    def extend_constant(self, index: int, constant: Constant, at: Node) -> None:
        """Let a constant hold the top-level statement around a node, which changes it as `TABLE[key] = value` does."""
        while not at.type.endswith("statement") and (outer := at.parent) and outer.parent:
            at = outer
        until, line = self.sizes(), at.start_point[0] + 1
        since = TableSizes(
            _first_of_last(self.noted, self._held.uses, lambda use: use[1].start_byte >= at.start_byte),
            _first_of_last(self._calls, self._held.calls, lambda call: call.start_line >= line),
            _first_of_last(self._definitions, self._held.definitions, lambda each: each.start_line >= line),
        )
        self._hold(index, constant, since, until)

    def sizes(self) -> TableSizes:
        return TableSizes(len(self.noted), len(self._calls), len(self._definitions))

    def _hold(self, index: int, constant: Constant, since: TableSizes, until: TableSizes) -> None:
        owner, inner = constant.parent, range(since.definitions, until.definitions)
        self._held = until
        constant.calls += tuple(at for at in range(since.calls, until.calls) if self._calls[at].owner == owner)
        constant.functions += tuple(at for at in inner if self._definitions[at].parent == owner)
        for position in range(since.uses, until.uses):
            if self.noted[position][2] == owner:
                self._constants.setdefault(position, []).append(index)

    def _value_of(self, binding: Binding) -> Expression | None:
        """A binding's value, seen through the hidden variables that casts and the like make."""
        value = binding.value
        while type(value) is Name and not value.name and value.bindings:
            value = self._bindings[value.bindings[0]].value
        return value

    def finish(self) -> tuple[NameUse, ...]:
        """List the uses. Of a chain such as `a.b.c` only the whole is listed, and repeats share one row."""
        self._merge_wrapped_functions()
        bindings, constants, inner = self._bindings, self._constants, self.ignored
        functions = {(each.parent, each.name.rpartition(".")[2]): at for at, each in enumerate(self._definitions)}
        callees = {_named_by(call) for call in self._calls if call.kind != CallKind.IMPLICIT}
        arguments = _arguments_of(self._calls)
        are_names = list(map(Binding.is_a_name, bindings))
        rows: dict[object, NameUse] = {}
        position = len(self.noted)
        for expression, node, owner, kind in reversed(self.noted):
            position -= 1
            if expression in inner:
                continue
            root, names = expression, []
            while type(root) is Attribute:
                names.append(root.name)
                inner.add(root := root.base)
            is_called = expression in callees
            origin: object = root
            if type(root) is Name and not root.bindings:
                origin = (root.name, root.role, root.owner) if root.role else root.name
            elif type(root) is Name:
                origin, last = root.bindings, root.bindings[-1]
                if are_names[last] or (len(root.bindings) > 1 and any(map(are_names.__getitem__, root.bindings))):
                    if is_called and not names and type(bindings[last].value) is Defined:
                        continue
                elif len(names) <= is_called:  # A local matters only if it holds a wrapped function of its name.
                    is_wrapped = not is_called and type(bindings[last].value) is Result
                    if not is_wrapped or (wrapped := functions.get((bindings[last].owner, root.name))) is None:
                        continue
                    expression = Defined(wrapped)
            elif type(root) is not Imported and type(root) is not Defined:
                if len(names) <= is_called or type(root.base if type(root) is Index else root) in _LITERALS:
                    continue
                origin = (This, root.definition, root.static) if type(root) is This else root
            if is_called or (kind == UseKind.VALUE and (expression if names else root) in arguments):
                kind = UseKind.CALLEE if is_called else UseKind.ARGUMENT
            if (row := rows.get(key := (origin, kind, *names))) is None:
                row = rows[key] = NameUse(expression, kind, [])
            start = node.start_point[0] + 1
            end = node.end_point[0] + 1 if names else start
            for constant in constants.get(position) or (None,):
                row.places.append((owner, constant, start, end))
        for row in rows.values():
            row.places.reverse()
        return tuple(reversed(rows.values()))

    def _merge_wrapped_functions(self) -> None:
        """Let a constant such as `View = memo(() => …)` stand for the function that has taken its name."""
        by_name = {each.name: each for each in self._definitions if not each.traits & Trait.INTERFACE}
        wrapped = {each.label: each for each in self._definitions if each.traits & Trait.BOUND}
        for binding in self._bindings:
            if (constant := binding.constant) is None or constant.kind is not Kind.CONSTANT:
                continue
            maker = self._calls[binding.value.call].name if type(binding.value) is Result else ""
            definition = wrapped.get(constant.name) if MAKES_A_FUNCTION.fullmatch(maker) else None
            if definition := definition or by_name.get(constant.name):
                constant.kind = Kind.CLASS if definition.traits & Trait.CLASS else Kind.FUNCTION
                constant.name = definition.key

    def members(self) -> Iterator[tuple[str, str]]:
        """The entries for the project's index that say which names of attributes may lead to a definition here."""
        names = []
        for each in self._definitions:
            outer, _, name = each.name.rpartition(".")
            parent = None if each.parent == MODULE else self._definitions[each.parent]
            is_local = parent is not None and not parent.traits & Trait.CLASS and parent.name == outer
            may_be_fixture = len(each.parameters) > 1 and each.parameters[1].called_in  # `db: ({}, use) => use(…)`
            if (may_be_fixture or (outer and not is_local)) and not each.traits & Trait.ANONYMOUS:
                names.append(name)
        for binding in self._bindings:
            if binding.constant and "." in binding.constant.name:
                names.append(binding.constant.name.rpartition(".")[2])
            elif binding.constant and type(record := self._value_of(binding)) is Record:  # `api = { load, save }`
                pairs = zip(record.keys, record.values, strict=True)
                names += [value.name for key, value in pairs if type(value) is Name and value.name == key]
        getters = [each.name.rpartition(".")[2] for each in self._definitions if each.traits & Trait.GETTER]
        getters += (
            call.name for call in self._calls if call.kind == CallKind.IMPLICIT and type(call.callee) is Defined
        )
        entries = dict.fromkeys(names, "") | dict.fromkeys(filter(None, getters), GETTER)
        return ((member_key(name), entry) for name, entry in entries.items())


def _named_by(call: Call) -> Expression | None:
    """A call's callee, without the type arguments of a class that it constructs."""
    return call.callee.base if call.kind == CallKind.NEW and type(call.callee) is Index else call.callee


def _arguments_of(calls: Sequence[Call]) -> set[Expression | None]:
    """What the calls are passed, with the items of the lists and records among it."""
    found = [each for call in calls for each in call.arguments]
    found += [each for call in calls if call.keywords for each in call.keywords.values()]
    for each in found:
        if type(each) is Record:
            found += each.values
        elif type(each) is Items:
            found += each.items
    return set(found)


def _first_of_last(rows: Sequence[Row], least: int, holds: Callable[[Row], bool]) -> int:
    """Where the last rows that all meet a condition begin, looking back no further than `least`."""
    start = len(rows)
    while start > least and holds(rows[start - 1]):
        start -= 1
    return start
