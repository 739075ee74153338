"""Finds what a definition depends on by its decorators and its injected parameters, beyond the names that they use."""

from collections.abc import Iterable, Iterator

from graphlin.core.facts.expressions import MODULE, Defined, Expression, Index, Items, Record, Result
from graphlin.core.facts.file import Call, CallKind, FileFacts, Parameter, Trait
from graphlin.core.link.evaluator import Evaluator
from graphlin.core.link.reach import arguments_of, references
from graphlin.core.link.values import Class, Function, Instance, NamedValue, Site, Value, merge
from graphlin.model.graph import Kind


def decorating_functions(evaluator: Evaluator, site: Site) -> Iterator[Function]:
    """The functions that a decorator brings along: those that it is given, and the wrapper that it gives."""
    file, call = site.file, site.call
    yield from (Function(file, each) for each in _written_in(arguments_of(call)))
    values = merge([evaluator.evaluate(file, each) for each in arguments_of(call)])
    values += evaluator.calls.result(site) if call.kind == CallKind.DECORATOR else ()
    objects = tuple(each for each in values if type(each) is Instance)
    values += evaluator.members.of_all(objects, evaluator.resolver(file.language).call_operator)
    yield from (each for each in values if type(each) is Function)


def injected_classes(evaluator: Evaluator, file: FileFacts) -> Iterator[tuple[int, Class, int]]:
    """The classes that a framework makes for a parameter going by its type, each with its user and the line.

    That is so for a decorated class's constructor, and for a parameter such as `a: A = Depends()`.
    """
    for index, definition in enumerate(file.definitions):
        parent = definition.parent
        marks = (
            file.definitions[parent].decorators if definition.traits & Trait.CONSTRUCTOR and parent != MODULE else ()
        )
        is_injected = any(file.calls[each].kind == CallKind.DECORATOR for each in marks)
        for parameter in definition.parameters:
            if parameter.declared and (is_injected or _has_bare_marker(file, parameter)):
                for value in evaluator.instances(file, parameter.declared):
                    if type(value) is Instance and not value.cls.definition.traits & Trait.INTERFACE:
                        users = (index, parent) if is_injected else (index,)
                        yield from ((user, value.cls, definition.start_line) for user in users)


def named_by_alias(names: Evaluator, alias: Value, seen: set[Value]) -> Iterator[Class | Function]:
    """What a named type gives to the calls within it, such as `load` in `Annotated[User, Depends(load)]`."""
    if type(alias) is not NamedValue or alias.kind is not Kind.CLASS or alias in seen:
        return
    seen.add(alias)
    file = alias.file
    for at in names.project.export(file, alias.name) or ():
        if type(written := file.bindings[at].value) is Index:
            for call in _markers(file, written):
                given = (file.calls[it.call].callee if type(it) is Result else it for it in arguments_of(call))
                yield from references(names, file, given)
            for inner in names.evaluate(file, written.keys[0]) if written.keys else ():
                yield from named_by_alias(names, inner, seen)


def _markers(file: FileFacts, declared: Expression | None) -> list[Call]:
    """The calls among a type's arguments."""
    return [file.calls[each.call] for each in declared.keys if type(each) is Result] if type(declared) is Index else []


def _has_bare_marker(file: FileFacts, parameter: Parameter) -> bool:
    default = [file.calls[parameter.default.call]] if type(parameter.default) is Result else []
    return any(not call.arguments for call in (*default, *_markers(file, parameter.declared)))


def _written_in(expressions: Iterable[Expression | None]) -> Iterator[int]:
    for each in expressions:
        if type(each) is Defined:
            yield each.definition
        elif isinstance(each, Items | Record):
            yield from _written_in(each.items if isinstance(each, Items) else each.values)
