"""What `value.name` means, through modules, records and inheritance."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from graphlin.core.facts.expressions import KEYED, Defined, Expression, Index, Items, Number, Record, Text
from graphlin.core.facts.file import AttributeStore, FileFacts, Trait
from graphlin.core.limits import Limit
from graphlin.core.link import containers
from graphlin.core.link.reassignment import Assignment, after_all, unless_assigned_outside, when_run
from graphlin.core.link.values import (
    Ancestors,
    Class,
    Foreign,
    Frame,
    Function,
    Instance,
    Literal,
    Module,
    Namespace,
    Value,
    Values,
    in_doubt,
    merge,
    overwritten,
    surely,
)

if TYPE_CHECKING:
    from graphlin.core.link.evaluator import Evaluator

MAX_FOREIGN_NAME = 600
"""A longer name, as of a long chain of calls, loses its middle. Rules match its ends, and `via` keeps each step."""
ANCESTORS = Limit(100, "ancestors of one class")
ALIKE = Limit(100, "objects of one class that are assigned to one field")
_MANY_STORES = 32
_LITERAL_TYPES: dict[type, str] = {Items: "<list>", Record: "<record>", Number: "<number>"}

Lineage = tuple[Class | Foreign, ...]


class Members:
    """The part of the evaluator that looks up members and base classes."""

    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = evaluator
        self._project = evaluator.project
        self._lineages: dict[Class, Lineage] = {}
        self._memo: dict[tuple[Value, str], Values] = {}
        self._frames: dict[tuple[Class, Value], Frame] = {}
        self._keyed: dict[FileFacts, dict[str | None, list[AttributeStore]]] = {}
        self._stores: dict[tuple[FileFacts, str], dict[Value, list[int]]] = {}
        self._written: dict[Record, dict[str | None, Expression | None]] = {}

    @property
    def frames(self) -> Iterable[Frame]:
        return self._frames.values()

    def of_all(self, values: Values, name: str) -> Values:
        if len(values) == 1:
            return self.of(values[0], name)
        return merge([self.of(value, name) for value in values])

    def of(self, value: Value, name: str) -> Values:
        if type(value) is Foreign:
            way = value.name if len(value.name) <= MAX_FOREIGN_NAME else _shortened(value.name)
            member, rows = Foreign(f"{way}.{name}", value, None, (), value.certain), self._evaluator.rows
            return (*rows.members(value, name), member) if rows and way.startswith(rows.packages) else (member,)
        key = (value, name)
        values = self._memo.get(key)
        if values is None:
            self._memo[key] = ()
            if type(value) is Instance and value.doubtful:
                values = in_doubt(self.of(surely(value), name))
            else:
                self._memo[key] = values = self._find(value, name)
                values = unless_assigned_outside(self._evaluator, value, name, values)
            self._memo[key] = values
        return values

    def stored(self, file: FileFacts, bases: Values, name: str) -> Values:
        """The values that a file assigns to the attribute `name` of any of these objects."""
        stores = self._project.stores(file, name)
        if (keyed := self._keyed.get(file)) is None:
            keyed = self._keyed[file] = _by_key(self._project.stores(file, KEYED))
        if name in keyed:
            stores = (*stores, *keyed[name])
        if not stores:
            return ()
        by_base = self._stores.get((file, name))
        if by_base is None:
            self._stores[file, name], by_base = {}, {}  # A store's base may itself be reached through this attribute.
            for store in stores:
                for base in self._evaluator.evaluate(file, store.base):
                    by_base.setdefault(surely(base), []).append(store.binding)
            self._stores[file, name] = by_base
            if len(stores) < _MANY_STORES:  # A cycle may have hidden a base this time, and looking again is cheap.
                del self._stores[file, name]
        matching = sorted({binding for base in bases for binding in by_base.get(surely(base), ())})
        return self._evaluator.bindings(file, tuple(matching), None)

    def written_in(self, record: Record) -> Mapping[str | None, Expression | None]:
        """A record's fields by their keys."""
        if record not in self._written:
            self._written[record] = dict(zip(record.keys, record.values, strict=True))
        return self._written[record]

    def bases(self, cls: Class) -> Lineage:
        evaluator, definition = self._evaluator, cls.definition
        frame = self.frame(cls, Instance(cls)) if cls.arguments else cls.closure
        named = [evaluator.evaluate(cls.file, base, frame) for base in definition.bases]
        resolver = evaluator.resolver(cls.file.language)
        named.append(resolver.extra_bases(cls))
        return tuple(
            Class(base.file, base.index) if isinstance(base, Function) else base
            for values in named
            for base in values
            if isinstance(base, (Class, Foreign)) or (isinstance(base, Function) and resolver.functions_construct)
        )

    def lineage(self, cls: Class, depth: int = 0) -> Lineage:
        """The class and its ancestors, in the order in which members are sought."""
        lineage = self._lineages.get(cls)
        if lineage is None:
            self._lineages[cls] = (cls,)
            bases = self.bases(cls) if ANCESTORS.allows(depth) else ()
            lines = [self.lineage(base, depth + 1) if type(base) is Class else (base,) for base in bases]
            inherited = lines[0] if len(lines) == 1 else _linearise(lines)
            lineage = self._lineages[cls] = (cls, *ANCESTORS.cut(inherited))
        return lineage

    def is_configured(self, cls: Class) -> bool:
        bases = self._evaluator.resolver(cls.file.language).configured_bases
        return any(type(base) is Foreign and base.name in bases for base in self.lineage(cls))

    def own(self, cls: Class, name: str, receiver: Value) -> Values | None:
        """The values of `receiver.name` where this class itself declares the member, or None if it does not."""
        evaluator, file = self._evaluator, cls.file
        indices = self._project.member(file, cls.definition, name)
        if indices is None:
            return None
        groups = []
        evaluator.spend(len(indices))
        for index in indices:
            binding = file.bindings[index]
            if type(binding.value) is Defined:
                groups.append(self.bind(evaluator.defined(file, binding.value.definition, cls.closure), receiver))
                continue
            frame = None
            if type(receiver) is Instance and receiver.site is not None and binding.owner != cls.index:
                frame = evaluator.calls.construction(receiver, file, binding.owner)
            groups.append(evaluator.binding(file, index, frame or self.frame(cls, receiver)))
        if len(groups) == 1:
            return groups[0]
        groups = _few_alike(groups) if len(groups) > ALIKE.most else groups
        if all(file.bindings[index].owner <= cls.index for index in indices):
            return merge(groups)
        assignments = (Assignment(file, file.bindings[at], each) for at, each in zip(indices, groups, strict=True))
        return after_all(sorted(assignments, key=lambda each: when_run(file, cls.index, each.binding)))

    def bind(self, member: Value, receiver: Value) -> Values:
        if type(member) is not Function:
            return (member,)
        bound = Function(member.file, member.index, receiver, member.closure)
        if member.definition.traits & Trait.GETTER:
            return self._evaluator.calls.returned(bound, None)
        return (bound,)

    def frame(self, cls: Class, receiver: Value) -> Frame:
        """The frame in which a class's code is evaluated with `this` standing for the receiver."""
        frame = self._frames.get((cls, receiver))
        if frame is None:
            frame = self._frames[cls, receiver] = Frame(cls.index, receiver, cls.closure)
        return frame

    def declared(self, lineage: Lineage, name: str, receiver: Value) -> Values | None:
        """A member's values as the project's own classes in a lineage declare it, or None if none does."""
        found: Values | None = None
        for cls in lineage:
            if type(cls) is Class:
                resolver = self._evaluator.resolver(cls.file.language)
                values = self.own(cls, name, receiver)
                if values is None or resolver.overloads:
                    extra = resolver.extra_members(cls, name, receiver)
                    values = values if extra is None else (values or ()) + extra
                if values is not None:
                    found = (found or ()) + values
                    if not (resolver.overloads and values and type(values[0]) is Function):
                        break
        return found

    def _find(self, value: Value, name: str) -> Values:
        evaluator = self._evaluator
        if type(value) is Instance:
            found = self._inherited(self.lineage(value.cls), name, value)
            if found and isinstance(found[0], (Foreign, Literal)) and self.is_configured(value.cls):
                return (Foreign(f"<environment>.{name}", value.cls), *found)
            if found and type(found[0]) is Instance and self.is_configured(value.cls):  # A nested model.
                return (Foreign(f"<environment>.{name}", value.cls, certain=False), *found)
            return found or (self.stored(value.site.file, (value,), name) if value.site else ())
        if type(value) is Module:
            return evaluator.resolver(value.file.language).module_member(value, name)
        if type(value) is Class:
            return self._inherited(self.lineage(value), name, value) or self.stored(value.file, (value,), name)
        if type(value) is Ancestors:
            return self._inherited(self._after(value), name, value.receiver)
        if type(value) is Namespace:
            return evaluator.resolver(value.language).namespace_member(value, name)
        if type(value) is Function:
            attached = self.own(Class(value.file, value.index), name, value) or self.stored(value.file, (value,), name)
            return attached or (Foreign(f"<function>.{name}", value, certain=False),)
        if type(value) is Literal:
            is_record = type(value.expression) is Record
            if is_record and evaluator.resolver(value.file.language).subscripts_are_members:
                known = containers.field(evaluator, value, name) or ()
                known = overwritten(known, stored) if (stored := self.stored(value.file, (value,), name)) else known
                return known or (Foreign(f"<record>.{name}", value, certain=False),)
            return (Foreign(f"{_LITERAL_TYPES.get(type(value.expression), '<text>')}.{name}", value),)
        return ()

    def _inherited(self, lineage: Lineage, name: str, receiver: Instance | Class) -> Values:
        values = self.declared(lineage, name, receiver)
        if values is not None:
            return values
        mark = "()" if type(receiver) is Instance else ""
        return tuple(
            Foreign(f"{base.name}{mark}.{name}", receiver, certain=False) for base in lineage if type(base) is Foreign
        )

    def _after(self, ancestors: Ancestors) -> Lineage:
        receiver, after = ancestors.receiver, ancestors.after
        lineage = self.lineage(receiver.cls if isinstance(receiver, Instance) else receiver)
        for position, cls in enumerate(lineage):
            if type(cls) is Class and cls.file is after.file and cls.index == after.index:
                return lineage[position + 1 :]
        return self.lineage(after)[1:]


def _few_alike(groups: list[Values]) -> list[Values]:
    """Keep only the first objects of each class, since every use of the field would have to try them all."""
    seen: dict[object, set[Value]] = {}

    def is_kept(value: Value) -> bool:
        kind = value.cls if type(value) is Instance else value.name if type(value) is Foreign else value
        seen.setdefault(kind, set()).add(value)
        return ALIKE.allows(len(seen[kind]))

    return [tuple(filter(is_kept, group)) for group in groups]


def _shortened(name: str) -> str:
    return f"{name[: MAX_FOREIGN_NAME // 3].rpartition('.')[0]}.{name[-MAX_FOREIGN_NAME // 3 :].partition('.')[2]}"


def _by_key(stores: Iterable[AttributeStore]) -> dict[str | None, list[AttributeStore]]:
    """Turn assignments such as `base["key"] = value` into assignments to attributes, by their names."""
    keyed: dict[str | None, list[AttributeStore]] = {}
    for store in stores:
        if type(item := store.base) is Index and type(key := item.keys[0]) is Text:
            keyed.setdefault(key.value, []).append(AttributeStore(item.base, store.binding))
    return keyed


def _linearise(lines: list[Lineage]) -> Lineage:
    """Merge the bases' lineages as Python does (C3): each class before its bases, and bases in written order."""
    pending = [list(line) for line in lines]
    order: list[Class | Foreign] = []
    while (pending := [line for line in pending if line]) and len(order) <= ANCESTORS.most:
        heads = (line[0] for line in pending)
        head = next((each for each in heads if not any(each in line[1:] for line in pending)), pending[0][0])
        order.append(head)
        pending = [[each for each in line if each != head] for line in pending]
    return tuple(order)
