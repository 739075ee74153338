"""The base of the resolvers whose facts come from a `StructWalker`."""

from collections.abc import Iterator

from graphlin.core.extract.structs import ASSIGNED, DETACHED, GIVEN, IMPLEMENTS
from graphlin.core.facts.expressions import Defined
from graphlin.core.facts.file import CallKind, FileFacts
from graphlin.core.link.reassignment import Assignment, unless_replaced
from graphlin.core.link.resolver import Resolver
from graphlin.core.link.values import Class, Function, Instance, Value, Values, doubted


class StructResolver(Resolver):
    """A resolver for a language such as Go or Rust, where fields are set by struct literals."""

    constructor = "<none>"

    def implied_bases(self, file: FileFacts) -> Iterator[tuple[Class, Class, int]]:
        for name in file.exports:
            if name.startswith(IMPLEMENTS):
                yield from self.implementations(file, name)

    def detached_methods(self, file: FileFacts) -> Iterator[tuple[Function, Class]]:
        for index in self.project.export(file, DETACHED) or ():
            method, kind = file.bindings[index].value, file.bindings[index].declared
            cls = next((each for each in self.evaluator.evaluate(file, kind) if type(each) is Class), None)
            if cls is not None and type(method) is Defined:
                yield Function(file, method.definition), cls

    def implementations(self, file: FileFacts, export: str) -> Iterator[tuple[Class, Class, int]]:
        for index in self.project.export(file, export) or ():
            binding = file.bindings[index]
            for base in self.evaluator.evaluate(file, binding.declared):
                if type(base) is Class:
                    for value in self.evaluator.evaluate(file, binding.value):
                        cls = value.cls if type(value) is Instance else value
                        if type(cls) is Class:
                            yield cls, base, binding.line

    def given(self, cls: Class, field: str, keyword: str, receiver: Value) -> Values:
        """The values of a struct's field: from the literal that built it, or else any stored in its type's file."""
        site = receiver.site if type(receiver) is Instance and receiver.cls.definition is cls.definition else None
        if site and site.call.kind == CallKind.NEW and keyword in (site.call.keywords or ()):
            return self._or_assigned(cls, field, self.evaluator.calls.argument(site, None, keyword))
        if site and site.call.kind == CallKind.NEW and site.call.arguments:  # The fields are given in their order.
            fields = [each for each in self.project.members(cls.file, cls.definition) if not each.startswith(GIVEN)]
            if field in fields and len(fields) == len(site.call.arguments):
                return self._or_assigned(cls, field, self.evaluator.calls.argument(site, fields.index(field)))
        given = self.project.member(cls.file, cls.definition, GIVEN + field) or ()
        values = self.evaluator.bindings(cls.file, given, None)
        return doubted(values) if len(given) > 1 else values

    def _or_assigned(self, cls: Class, field: str, initial: Values) -> Values:
        file, assigned = cls.file, self.project.member(cls.file, cls.definition, ASSIGNED + field) or ()
        later = [Assignment(file, file.bindings[at], self.evaluator.binding(file, at, None)) for at in assigned]
        return unless_replaced(initial, later)


def same_class(one: Value, other: Class) -> bool:
    return type(one) is Class and one.file is other.file and one.index == other.index
