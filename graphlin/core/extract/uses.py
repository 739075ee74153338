"""Collects a file's uses of names and its constants, and keeps the uses that may lead to a definition."""

from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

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
from graphlin.core.facts.file import Binding, Call, CallKind, Constant, Definition, NameUse, Trait, UseKind, member_key
from graphlin.model.graph import Kind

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
        value = binding.value
        while type(value) is Name and not value.name and value.bindings:
            value = self._bindings[value.bindings[0]].value
        held = [at for at in range(since.uses, until.uses) if self.noted[at][2] == owner]
        if constant.kind is Kind.CONSTANT and isinstance(value, Defined | Imported):
            holder = value.definition if type(value) is Defined else owner  # A function holds the type declared for it.
            for position in held:
                expression, node, _, kind = self.noted[position]
                self.noted[position] = expression, node, holder, kind
            return
        binding.constant = constant
        constant.may_be_alias = constant.kind is Kind.CONSTANT and isinstance(value, Name | Attribute)
        constant.calls = tuple(at for at in range(since.calls, until.calls) if self._calls[at].owner == owner)
        inner = range(since.definitions, until.definitions)
        constant.functions = tuple(at for at in inner if self._definitions[at].parent == owner)
        for position in held:
            self._constants.setdefault(position, []).append(index)

    def finish(self) -> tuple[NameUse, ...]:
        """List the uses. Of a chain such as `a.b.c` only the whole is listed, and repeats share one row."""
        self._merge_wrapped_functions()
        functions = {(each.parent, each.name.rpartition(".")[2]): at for at, each in enumerate(self._definitions)}
        callees = {_named_by(call) for call in self._calls if call.kind != CallKind.IMPLICIT}
        rows: dict[object, NameUse] = {}
        inner: set[Expression] = set()
        for position in range(len(self.noted) - 1, -1, -1):
            expression, node, owner, kind = self.noted[position]
            if expression in inner:
                continue
            root, names = expression, []
            while type(root) is Attribute:
                names.append(root.name)
                inner.add(root := root.base)
            kind = UseKind.CALLEE if expression in callees else kind
            origin: object = root
            if type(root) is Name:
                origin = root.bindings or (root.name, root.role)
                if root.bindings and not self._may_name(root) and len(names) <= (kind == UseKind.CALLEE):
                    held = self._bindings[root.bindings[-1]]
                    wrapped = functions.get((held.owner, root.name)) if type(held.value) is Result else None
                    if wrapped is None or kind == UseKind.CALLEE:
                        continue
                    expression = Defined(wrapped)
            elif type(root) is This:
                origin = root.definition, root.static, This
            elif type(root) in _LITERALS or (type(root) is Index and type(root.base) in _LITERALS):
                continue
            line = node.end_point[0] + 1 if names else node.start_point[0] + 1
            for constant in self._constants.get(position, (None,)):
                key = (origin, owner, constant, kind, *names)
                if (row := rows.get(key)) is None:
                    rows[key] = NameUse(expression, owner, [line], kind, constant)
                elif row.lines[-1] != line:
                    row.lines.append(line)
        for row in rows.values():
            row.lines.sort()
        return tuple(reversed(rows.values()))

    def _may_name(self, name: Name) -> bool:
        """Whether a variable stands for a definition, a constant or an import. Most are parameters or locals."""
        for index in name.bindings:
            binding = self._bindings[index]
            if binding.owner == MODULE or binding.constant or type(binding.value) in (Defined, Imported):
                return True
        return False

    def _merge_wrapped_functions(self) -> None:
        """Let a constant such as `View = memo(() => …)` stand for the function that has taken its name."""
        for binding in self._bindings:
            if (constant := binding.constant) and constant.kind is Kind.CONSTANT:
                for definition in map(self._definitions.__getitem__, constant.functions):
                    if definition.name == constant.name:
                        constant.kind = Kind.CLASS if definition.traits & Trait.CLASS else Kind.FUNCTION
                        constant.name = definition.key
                        break

    def members(self) -> Iterator[tuple[str, str]]:
        """The entries for the project's index that say which names of attributes may lead to a definition here."""
        names = []
        for each in self._definitions:
            outer, _, name = each.name.rpartition(".")
            parent = None if each.parent == MODULE else self._definitions[each.parent]
            is_local = parent is not None and not parent.traits & Trait.CLASS and parent.name == outer
            if each.traits & Trait.GETTER or (outer and not is_local and not each.traits & Trait.ANONYMOUS):
                names.append(name)
        for binding in self._bindings:
            if binding.constant and "." in binding.constant.name:
                names.append(binding.constant.name.rpartition(".")[2])
            elif binding.constant and type(record := binding.value) is Record:  # As in `api = { load, save }`.
                pairs = zip(record.keys, record.values, strict=True)
                names += [value.name for key, value in pairs if type(value) is Name and value.name == key]
        return ((member_key(name), "") for name in dict.fromkeys(names))


def _named_by(call: Call) -> Expression | None:
    """A call's callee, without the type arguments of a class that it constructs."""
    return call.callee.base if call.kind == CallKind.NEW and type(call.callee) is Index else call.callee
