"""Finds what a file's calls reach, including calls elsewhere that its arguments decide, such as a callback's."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from graphlin.core.facts.expressions import (
    Argument,
    Attribute,
    Defined,
    Expression,
    Imported,
    Index,
    Items,
    Name,
    Record,
    Spread,
    Template,
    This,
)
from graphlin.core.facts.file import Call, CallKind, FileFacts, Parameter, Trait
from graphlin.core.limits import Limit
from graphlin.core.link.calls import recurs
from graphlin.core.link.evaluator import Evaluator
from graphlin.core.link.values import Class, Frame, Function, Instance, Literal, Module, Site, Value, Values, surely

HANDOFFS = Limit(12, "hand-offs of one callback")
WRAPPERS = Limit(200, "wrappers behind one call")

Reached = tuple[Site, Values]
"""A call and its callees."""


class CausedCall(NamedTuple):
    """A call inside another function, with one callee that a caller's arguments decide."""

    site: Site
    callee: Class | Function
    is_callback: bool = False
    """Whether the callee was handed over to be called, and so belongs to that caller. An object's method is not."""


def own_calls(evaluator: Evaluator, file: FileFacts) -> dict[int, Values]:
    """Resolve each call written in a file to its possible callees, keyed by the call's index."""
    found: dict[int, Values] = {at: () for at, call in enumerate(file.calls) if call.kind != CallKind.IMPLICIT}
    with evaluator.budget(file):
        for at in found:
            found[at] = evaluator.calls.callees(Site(file, file.calls[at]))
    return found


def entered(evaluator: Evaluator, callee: Value, site: Site) -> list[Function]:
    """The project's functions that a call runs: the callee itself, or a class's constructors."""
    if type(callee) is Function and site.call.kind != CallKind.NEW:
        return [callee]
    if isinstance(callee, (Class, Function)):
        cls = callee if isinstance(callee, Class) else Class(callee.file, callee.index, (), callee.closure)
        return evaluator.calls.constructors(Instance(cls, site))
    return []


def inner_site(evaluator: Evaluator, function: Function, frame: Frame, index: int) -> Site:
    """Prepare a call inside `function` for evaluation, by pairing it with the frame of the caller's arguments."""
    file = function.file
    call, definition, receiver = file.calls[index], function.definition, function.receiver
    owner = call.owner
    while owner > function.index:
        owner = file.definitions[owner].parent
    if owner != function.index and definition.traits & Trait.CONSTRUCTOR and receiver is not None:
        return Site(file, call, evaluator.members.frame(Class(file, definition.parent), receiver))
    return Site(file, call, frame)


def is_new(site: Site, seen: set[Site]) -> bool:
    """Whether a search has yet to follow a call, and would not go in a circle by it. The call is added to `seen`."""
    if site in seen:
        return False
    seen.add(site)
    return not recurs(site)


def caused_calls(
    evaluator: Evaluator, site: Site, callees: Values, seen: set[Site], handoffs: int = 0
) -> Iterator[CausedCall]:
    """The calls inside the callees that this site's arguments resolve, as when a callback is passed and then called."""
    if site.call.kind > CallKind.DECORATOR or (handoffs and not is_new(site, seen)):
        return
    if not (site.call.arguments or site.call.keywords or evaluator.resolver(site.file.language).follows_fallbacks):
        return
    for callee in callees:
        for function in entered(evaluator, callee, site):
            for position, parameter in enumerate(evaluator.project.flows(function.file, function.definition)):
                is_followed = parameter.called_in or (
                    parameter.passed_in and (handoffs or parameter.falls_back or _hands_on_code(site))
                )
                if is_followed and (parameter.falls_back or not _is_plainly_data(site, function, position, parameter)):
                    yield from _through(evaluator, function, site, position, parameter, seen, handoffs)


def dispatched_calls(
    evaluator: Evaluator, site: Site, callees: Values, seen: set[Site], handoffs: int = 0
) -> Iterator[CausedCall]:
    """The calls on `this` in an inherited method that reach an override in the receiver's own class."""
    for function in callees:
        if type(function) is not Function or type(receiver := function.receiver) is not Instance or not receiver.site:
            continue
        file, definition, calls = function.file, function.definition, evaluator.calls
        is_inherited = (receiver.cls.file, receiver.cls.index) != (file, definition.parent) or receiver.cls.closure
        if not is_inherited:
            continue
        for call in evaluator.project.body(file, definition):
            if type(call.callee) is Attribute and type(call.callee.base) is This and call.kind == CallKind.PLAIN:
                inner = Site(file, call, calls.frame(function, site))
                anyway = {_identity(each) for each in calls.callees(Site(file, call))}
                reached = calls.callees(inner)
                for each in (each for each in own_code(reached) if _identity(each) not in anyway):
                    yield CausedCall(inner, each, type(each) is not Function or each.receiver != receiver)
                if is_new(inner, seen) and HANDOFFS.allows(handoffs):
                    yield from dispatched_calls(evaluator, inner, reached, seen, handoffs + 1)


def wrapped_calls(evaluator: Evaluator, wrapper: Value, seen: set[Value]) -> Iterator[Class | Function]:
    """What a function that was made around others runs when it is called: `save`, for what `retrying(save)` gave."""
    if type(wrapper) is not Function or wrapper.closure is None or wrapper in seen or not WRAPPERS.allows(len(seen)):
        return
    seen.add(wrapper)
    file = wrapper.file
    frame: Frame | None = wrapper.closure
    while frame is not None:
        maker = Function(file, frame.definition)
        for position, parameter in enumerate(evaluator.project.flows(file, maker.definition) if frame.site else ()):
            for call in (file.calls[index] for index in parameter.called_in):
                if _lies_in(file, call.owner, wrapper.index) and not _store_readers(evaluator, maker, position, frame):
                    for caused in _decided(evaluator, frame, Site(file, call, wrapper.closure)):
                        if caused.is_callback:
                            yield caused.callee
                            yield from wrapped_calls(evaluator, caused.callee, seen)
        frame = frame.closure


def own_code(values: Values) -> tuple[Class | Function, ...]:
    """The project's classes and functions among some values."""
    return tuple([each for each in values if type(each) is Function or type(each) is Class])


def _lies_in(file: FileFacts, inner: int, outer: int) -> bool:
    while inner > outer:
        inner = file.definitions[inner].parent
    return inner == outer


def _decided(evaluator: Evaluator, given: Frame, inner: Site) -> list[CausedCall]:
    """What a call reaches only by the arguments that an earlier call gave, which the frame `given` holds."""
    if not (reached := own_code(evaluator.calls.callees(inner))):
        return []
    anyway = evaluator.calls.callees(Site(inner.file, inner.call))
    possible, certain = set(map(_identity, anyway)), {_identity(each) for each in anyway if not _is_doubtful(each)}
    return [
        CausedCall(inner, each, _identity(each) not in possible and not _is_injected(evaluator, given, inner, each))
        for each in reached
        if _identity(each) not in certain
    ]


def _is_injected(evaluator: Evaluator, given: Frame, site: Site, callee: Class | Function) -> bool:
    """Whether a call is of a method of an object that was passed in, such as a repository.

    A module, a class or a record counts as such an object only if it is kept for later, and comes from a third file,
    as a record of options does not.
    """
    written = site.call.callee
    if type(callee) is not Function or not isinstance(written, Attribute | Index):
        return False
    objects = evaluator.evaluate(site.file, written.base, site.frame)
    if type(callee.receiver) is Instance:
        return callee.receiver in map(surely, objects)
    if site.call.owner == given.definition or any(each.file is callee.file for each in given.stack):
        return False
    return any(isinstance(each, Module | Class | Literal) and each.file is callee.file for each in objects)


def _through(
    evaluator: Evaluator,
    function: Function,
    site: Site,
    position: int,
    parameter: Parameter,
    seen: set[Site],
    handoffs: int,
) -> Iterator[CausedCall]:
    calls, file = evaluator.calls, function.file
    frame = calls.frame(function, site)
    is_key = Index in [type(file.calls[index].callee) for index in parameter.called_in]
    passed = calls.parameter(file, function.index, position, frame)
    stores = _store_readers(evaluator, function, position, frame)
    given = stores or [value for value in passed if _carries_code(value) or (is_key and type(value) is Literal)]
    is_news = given and not set(given) <= set(calls.parameter(file, function.index, position, None))
    if not (is_news or parameter.falls_back) or not HANDOFFS.allows(handoffs):
        return
    for index in parameter.called_in:
        inner = inner_site(evaluator, function, frame, index)
        if found := _decided(evaluator, frame, inner):
            yield from (each._replace(is_callback=False) for each in found) if stores else found
            yield from caused_calls(evaluator, inner, tuple(each.callee for each in found), seen, handoffs + 1)
    if any(isinstance(value, (Function, Class)) for value in given):
        for index in parameter.passed_in:
            inner = inner_site(evaluator, function, frame, index)
            yield from caused_calls(evaluator, inner, calls.callees(inner), seen, handoffs + 1)


def _store_readers(evaluator: Evaluator, function: Function, position: int, frame: Frame) -> list[Value]:
    """A parameter's values that read a store. The store's functions are no callbacks, since they belong together."""
    passed = evaluator.calls.parameter(function.file, function.index, position, frame)
    return [*filter(evaluator.formulas.reads_store, passed)]


def _is_plainly_data(site: Site, function: Function, position: int, parameter: Parameter) -> bool:
    """Whether an argument surely holds no code, being absent, text or unknown, so that it need not be followed."""
    call, definition = site.call, function.definition
    is_shifted = (
        function.supplied
        or definition.traits & Trait.EXTENSION
        or (definition.traits & Trait.RECEIVER and type(function.receiver) is not Instance)
    )
    if is_shifted or parameter.rest or Spread in map(type, call.arguments):
        return False
    if call.keywords and parameter.name in call.keywords:
        passed = call.keywords[parameter.name]
    else:
        passed = call.arguments[position] if position < len(call.arguments) else None
    if type(passed) is Name and len(passed.bindings) == 1 and site.frame is None:
        binding = site.file.bindings[passed.bindings[0]]
        passed = binding.value if binding.declared is None else passed
        if type(passed) is Argument:
            owner = site.file.definitions[passed.definition]
            own = owner.parameters[passed.position]
            return own.default is None and own.declared is None and owner.passed_to is None
    return (
        passed is None
        or type(passed) is Template
        or (type(passed) is This and site.frame is None and not passed.static)
    )


def _identity(value: Value) -> object:
    return (value.file, value.index) if isinstance(value, (Class, Function)) else value


def _is_doubtful(value: Value) -> bool:
    return type(value) is Function and value.doubtful


def _carries_code(value: Value) -> bool:
    if type(value) is Literal:
        return isinstance(value.expression, (Items, Record))
    return isinstance(value, (Function, Class, Module)) or (type(value) is Instance and value.site is not None)


def _hands_on_code(site: Site) -> bool:
    return any(type(argument) is Defined or _is_reference(site.file, argument) for argument in arguments_of(site.call))


def references(
    evaluator: Evaluator, file: FileFacts, expressions: Iterable[Expression | None]
) -> list[Class | Function]:
    """The functions and classes that the expressions name without calling them."""
    found: list[Class | Function] = []
    for expression in expressions:
        if type(expression) is Name or type(expression) is Attribute:
            if _is_reference(file, expression):
                found += [
                    each
                    for each in evaluator.evaluate(file, expression)
                    if type(each) is Class or type(each) is Function
                ]
        elif type(expression) is Items:
            found += references(evaluator, file, expression.items)
        elif type(expression) is Record:
            found += references(evaluator, file, expression.values)
    return found


def arguments_of(call: Call) -> tuple[Expression | None, ...]:
    return (*call.arguments, *call.keywords.values()) if call.keywords else call.arguments


def _is_reference(file: FileFacts, expression: Expression | None) -> bool:
    """Whether an expression may name a definition directly. Following variables too would double linking time."""
    if type(expression) is Attribute:
        return type(expression.base) is This or _is_reference(file, expression.base)
    if type(expression) is not Name:
        return False
    return not expression.bindings or type(file.bindings[expression.bindings[-1]].value) in (Defined, Imported)
