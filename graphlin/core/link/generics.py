"""Turns a declared type such as `Repo<Order>` into the values that a variable may hold, with its type arguments."""

from __future__ import annotations

from typing import TYPE_CHECKING

from graphlin.core.facts.expressions import Record, TypeArgument
from graphlin.core.facts.file import FileFacts, Trait
from graphlin.core.link.resolver import Resolver
from graphlin.core.link.values import (
    Class,
    Foreign,
    Frame,
    Function,
    Instance,
    Literal,
    Value,
    Values,
    merge,
)

if TYPE_CHECKING:
    from graphlin.core.link.evaluator import Evaluator


def instantiate(resolver: Resolver, types: Values) -> Values:
    if len(types) == 1:
        return _instances(resolver, types[0])
    return merge([_instances(resolver, each) for each in types])


def _instances(resolver: Resolver, kind: Value) -> Values:
    if type(kind) is Class:
        return (Instance(kind),)
    if type(kind) is Function and resolver.functions_construct:
        return (Instance(Class(kind.file, kind.index, (), kind.closure)),)
    if type(kind) is not Foreign or kind.name in resolver.opaque_types or not kind.certain:
        return ()
    if kind.name in resolver.class_types:
        return kind.arguments[0] if kind.arguments else ()
    return (Foreign(f"{kind.name}()", kind, None, kind.arguments),)


def apply_arguments(resolver: Resolver, generic: Class | Foreign, arguments: tuple[Values, ...]) -> Values:
    if isinstance(generic, Class):
        return (Class(generic.file, generic.index, arguments, generic.closure),)
    standing = resolver.transparent_types.get(generic.name)
    if standing is not None:
        return merge(arguments[standing])
    return (Foreign(generic.name, generic.via, generic.site, arguments),)


def reconcile(declared: Values, actual: Values) -> Values:
    """Choose a variable's values: those of its declared type, unless the assigned ones are more precise."""
    if not declared or not actual:
        return declared or actual
    classes = {(value.cls.file, value.cls.index) for value in declared if type(value) is Instance}
    if not classes:
        return merge([declared, actual])
    refined = tuple(value for value in actual if _refines(value, classes))
    if any(type(value) is Literal for value in refined) and any(_is_concrete(*cls) for cls in classes):
        return merge([refined, declared])
    return refined or declared


def _is_concrete(file: FileFacts, index: int) -> bool:
    return not file.definitions[index].traits & Trait.INTERFACE


def _refines(value: Value, classes: set[tuple[FileFacts, int]]) -> bool:
    if type(value) is Instance:
        return value.site is not None and (value.cls.file, value.cls.index) in classes
    return type(value) is Function or (type(value) is Literal and type(value.expression) is Record)


def type_argument(evaluator: Evaluator, file: FileFacts, argument: TypeArgument, frame: Frame | None) -> Values:
    position = argument.position
    if file.definitions[argument.definition].traits & Trait.CLASS:
        receiver = evaluator.receiver(file, argument.definition, frame)
        cls = receiver.cls if isinstance(receiver, Instance) else receiver
        is_own = cls.file is file and cls.index == argument.definition
        for ancestor in (cls,) if is_own else evaluator.members.lineage(cls):
            if type(ancestor) is Class and ancestor.file is file and ancestor.index == argument.definition:
                return ancestor.arguments[position] if position < len(ancestor.arguments) else ()
        return ()
    while frame is not None and frame.definition != argument.definition:
        frame = frame.closure
    site = frame.site if frame else None
    if frame is None or site is None:
        return ()
    if position >= len(site.call.type_arguments):
        return evaluator.resolver(file.language).inferred_type(file, frame, position)
    return evaluator.evaluate(site.file, site.call.type_arguments[position], site.frame)
