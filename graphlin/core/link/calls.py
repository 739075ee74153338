"""What a call reaches and returns, and what its arguments become inside the function."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from itertools import takewhile
from operator import attrgetter
from typing import TYPE_CHECKING

from graphlin.core.facts.expressions import MODULE, Attribute, Expression, Items, Known, Name, Number, Spread, Super
from graphlin.core.facts.file import CallKind, FileFacts, Parameter, Trait
from graphlin.core.limits import Limit
from graphlin.core.link import containers
from graphlin.core.link.generics import reconcile
from graphlin.core.link.values import (
    Ancestors,
    Class,
    Foreign,
    Frame,
    Function,
    Instance,
    Literal,
    Site,
    Value,
    Values,
    merge,
    one_of,
    trail,
)

if TYPE_CHECKING:
    from graphlin.core.link.evaluator import Evaluator

CALL_DEPTH = Limit(16, "nested calls that pass one value on")
DEEP_CALLS = Limit(500, "nested calls within one call")
_MANY_CALLEES = 16
_WORK_A_CALLEE = 4
_SHALLOW = 4
_FEW_INNER_CALLS = 40
"""Up to here, following each call within a call costs less than evaluating all its arguments to find its like."""
_is_rest = attrgetter("rest")


class Calls:
    """The part of the evaluator that follows calls: their callees, arguments and results."""

    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = evaluator
        self._frames: dict[tuple[Function, Site | None], Frame] = {}
        self._parameters: dict[Parameter, Values] = {}
        self._callees: dict[Site, Values] = {}
        self._alike: dict[object, Site] = {}
        self._inner_calls: Counter[Site] = Counter()
        self._deep_calls: Counter[Site] = Counter()

    @property
    def frames(self) -> Iterable[Frame]:
        return self._frames.values()

    def callees(self, site: Site) -> Values:
        """What a call may reach."""
        if (known := self._callees.get(site)) is not None:
            return known
        evaluator = self._evaluator
        values = evaluator.evaluate(site.file, site.call.callee, site.frame)
        for value in values:
            if type(value) is Instance or type(value) is Ancestors:
                values = merge([self._callable(each, site) for each in values])
                break
        if len(values) > _MANY_CALLEES and _is_on_reassigned(site.call.callee):
            values = _covering(evaluator, values)
        values = evaluator.resolver(site.file.language).callees(values, site)
        if values and type(values[-1]) is Foreign and site.call.arguments:
            values = evaluator.formulas.run_by(values[-1], site) or values
        if not evaluator.nesting:  # Deeper down, a cycle or a limit may have cut the answer short.
            self._callees[site] = values
        return values

    def result(self, site: Site) -> Values:
        callees = self.callees(site)
        if len(callees) == 1:
            return self._result(callees[0], site)
        callees = _covering(self._evaluator, callees) if len(callees) > _MANY_CALLEES else callees
        return merge([self._result(callee, site) for callee in callees])

    def argument(self, site: Site, position: int | None, keyword: str | None = None) -> Values:
        """The values passed at a position or under a keyword."""
        evaluator, passed = self._evaluator, passed_at(site, position, keyword)
        if passed is None and position is not None and _is_spread(site.call.arguments[: position + 1]):
            laid = containers.laid_out(evaluator, Literal(site.file, Items(site.call.arguments), site.frame))
            return evaluator.evaluate(*laid[position]) if laid and position < len(laid) else ()
        return evaluator.evaluate(site.file, passed, site.frame)

    def frame(self, function: Function, site: Site | None) -> Frame:
        """The frame for a call of a function. A call that recurs, or lies too deep, gets one without arguments."""
        if site is not None and site.frame and (stack := site.frame.stack):
            if recurs(site, function) or not CALL_DEPTH.allows(len(stack) + 1):
                site = None
            elif len(stack) > 1 and (function, site) not in self._frames:
                self._inner_calls[stack[0]] += 1
                if self._inner_calls[stack[0]] > _FEW_INNER_CALLS:
                    site = self._first_alike(function, site, stack[0])
        frame = self._frames.get((function, site))
        if frame is None:
            definition, receiver, shift = function.definition, function.receiver, -function.supplied
            if definition.traits & Trait.RECEIVER and type(receiver) is not Instance:
                given = self.argument(site, 0) if site else ()
                receiver, shift = given[0] if len(given) == 1 else None, shift + 1
            elif definition.traits & Trait.EXTENSION and receiver is not None and type(receiver) is not Class:
                shift -= 1
            frame = self._frames[function, site] = Frame(function.index, receiver, function.closure, site, shift)
        return frame

    def _first_alike(self, function: Function, site: Site, outermost: Site) -> Site | None:
        """The first call of a function with these values. It stands for the others, which may be countless."""
        call = site.call
        written = (*call.arguments, *(call.keywords or {}).values(), *call.type_arguments)
        values = tuple(self._evaluator.evaluate(site.file, each, site.frame) for each in written)
        key = (function, site if _is_spread(call.arguments) else len(call.arguments), *(call.keywords or ()), values)
        if key not in self._alike:
            self._deep_calls[outermost] += 1
            if DEEP_CALLS.allows(self._deep_calls[outermost]):
                self._alike[key] = site
        return self._alike.get(key)

    def returned(self, function: Function, site: Site | None) -> Values:
        definition = function.definition
        if not definition.returns and definition.declared is None:
            return ()
        frame = self.frame(function, site)
        values = frame.memo.get(definition)
        if values is None:
            evaluator, file = self._evaluator, function.file
            frame.memo[definition] = ()
            values = evaluator.instances(file, definition.declared, frame) if definition.declared else ()
            if not (values and evaluator.resolver(file.language).says_all(values)):
                groups = [evaluator.evaluate(file, each, frame) for each in definition.returns]
                values = reconcile(values, one_of(groups))
            frame.memo[definition] = values
        return values

    def produced(self, values: Values) -> Values:
        """The values, with each function among them replaced by what it returns."""
        return merge([self.returned(value, None) if type(value) is Function else (value,) for value in values])

    def parameter(self, file: FileFacts, function: int, position: int, frame: Frame | None) -> Values:
        """What a parameter holds, going by its declared type and by what it was given."""
        evaluator = self._evaluator
        parameter = file.definitions[function].parameters[position]
        if frame is None and (known := self._parameters.get(parameter)) is not None:
            return known
        values = evaluator.instances(file, parameter.declared, frame) if parameter.declared else ()
        if not (values and evaluator.resolver(file.language).says_all(values)):
            values = reconcile(values, self._given(file, function, position, frame))
        elif frame and frame.site and file.definitions[function].traits & Trait.CONSTRUCTOR:
            given = frame.site.call.arguments[position : position + 1]  # A number may be a version or a port.
            values += tuple(Literal(frame.site.file, each) for each in given if type(each) is Number)
        if frame is None and not evaluator.nesting:
            self._parameters[parameter] = values
        return values

    def _given(self, file: FileFacts, function: int, position: int, frame: Frame | None) -> Values:
        """The values that a parameter receives in one call (`frame`): the argument, or else the parameter's default."""
        evaluator, definition = self._evaluator, file.definitions[function]
        parameter = definition.parameters[position]
        own = frame
        while own is not None and own.definition != function:
            own = own.closure
        if own is None or own.site is None:
            default = evaluator.evaluate(file, parameter.default, frame)
            if default and parameter.declared is None:
                default = merge([evaluator.formulas.injected(default[0]), default])
            return default or self._from_context(file, function, position, frame)
        index = position + own.shift
        if index < 0:
            return (own.receiver,) if definition.traits & Trait.EXTENSION and own.receiver else ()
        if parameter.rest:
            return (Literal(own.site.file, Items(own.site.call.arguments[index:]), own.site.frame),)
        evaluator.spend(position // 8)
        place = None if any(map(_is_rest, definition.parameters[:position])) else index
        if _is_omitted(own.site, place, parameter.name):
            return evaluator.evaluate(file, parameter.default, frame)
        return self.argument(own.site, place, parameter.name)

    def constructors(self, instance: Instance) -> list[Function]:
        cls = instance.cls
        resolver = self._evaluator.resolver(cls.file.language)
        if not cls.definition.traits & Trait.CLASS:
            return [Function(cls.file, cls.index, instance, cls.closure)]
        name = resolver.constructor or cls.definition.name.rpartition(".")[2]
        return [each for each in resolver.constructors(instance, name) if type(each) is Function]

    def construction(self, instance: Instance, file: FileFacts, constructor: int) -> Frame | None:
        """Find the call of this constructor that built an instance, even via `super`, so its arguments can be read."""
        pending = [(function, instance.site) for function in self.constructors(instance)]
        for function, site in pending:
            frame = self.frame(function, site)
            if function.file is file and function.index == constructor:
                return frame
            if frame.site is None or not file.definitions[constructor].traits & Trait.CONSTRUCTOR:
                continue
            for call in self._evaluator.project.body(function.file, function.definition):
                if type(call.callee.base if type(call.callee) is Attribute else call.callee) is Super:
                    inner = Site(function.file, call, frame)
                    pending.extend((each, inner) for each in self.callees(inner) if type(each) is Function)
        return None

    def _callable(self, value: Value, site: Site) -> Values:
        resolver = self._evaluator.resolver(site.file.language)
        if type(value) is Ancestors:
            parent = next(iter(self._evaluator.members.bases(value.after)), None)
            own_name = parent.definition.name.rpartition(".")[2] if type(parent) is Class else "<constructor>"
            return self._evaluator.members.of(value, resolver.constructor or own_name)
        if type(value) is Instance:
            return self._evaluator.members.of(value, resolver.call_operator) if resolver.call_operator else ()
        return (value,)

    def _result(self, callee: Value, site: Site) -> Values:
        if type(callee) is Function:
            if site.call.kind == CallKind.NEW and not callee.definition.returns:
                return (Instance(Class(callee.file, callee.index, (), callee.closure), site),)
            return self.returned(callee, site)
        if not isinstance(callee, (Class, Foreign)):
            return ()
        given = site.call.type_arguments
        arguments = tuple(self._evaluator.evaluate(site.file, each, site.frame) for each in given) if given else ()
        if isinstance(callee, Class):
            cls = Class(callee.file, callee.index, arguments, callee.closure) if arguments else callee
            return (Instance(cls, site),)
        known = self._known_result(callee, site)
        if known is not None:
            return known
        constructs = site.call.kind == CallKind.NEW or callee.name.rpartition(".")[2][:1].isupper()
        return (
            Foreign(f"{callee.name}()", callee, site, arguments or callee.arguments, callee.certain and constructs),
        )

    def _known_result(self, callee: Foreign, site: Site) -> Values | None:
        resolver = self._evaluator.resolver(site.file.language)
        known = self._evaluator.formulas.result(callee, site) or resolver.foreign_result(callee, site)
        container = callee.via
        if known is not None or container is None or not containers.is_collection(container):
            return known
        method = callee.name.rpartition(".")[2]
        if method in resolver.element_methods:
            if type(container) is Literal and site.call.arguments:
                return containers.subscript(self._evaluator, resolver, container, (self.argument(site, 0),)) or None
            return containers.items(self._evaluator, resolver, container) or None
        return (containers.as_sequence(container),) if method in resolver.same_methods else None

    def _from_context(self, file: FileFacts, function: int, position: int, frame: Frame | None) -> Values:
        """The value of a callback's parameter, where the callback is written in the arguments of another call."""
        passed_to = file.definitions[function].passed_to
        resolver = self._evaluator.resolver(file.language)
        if passed_to is None:
            return resolver.supplied(file, function, position)
        site = Site(file, file.calls[passed_to], frame)
        groups = []
        for callee in self.callees(site):
            if type(callee) is Foreign and (passed := self._evaluator.formulas.passed(callee, site, position)):
                groups.append(passed)
            elif (known := resolver.callback_parameter(callee, site, function, position)) is not None:
                groups.append(known)
            elif type(callee) is Foreign:
                result = Foreign(f"{callee.name}()", callee, site, certain=False)
                handed = [(Foreign(f"{result.name}.<{position + at}>", result, certain=False),) for at in range(2)]
                if file.definitions[function].parameters[position].rest and self._evaluator.formulas.find(callee.name):
                    groups.append((Literal(file, Items(tuple(map(Known, handed)))),))  # As in `(...a) => slice(...a)`.
                else:
                    groups.append(handed[0])
        return merge(groups)


def recurs(site: Site, callee: Function | None = None) -> bool:
    """Whether a call is reached by way of one function twice. In a deep stack, overloads count as one.

    The ways through functions that call each other are too many to follow, and add nothing after the first rounds.
    """
    stack = (*site.frame.stack, site) if site.frame else (site,)
    callers = [(each.file, each.file.definitions[each.call.owner]) for each in stack if each.call.owner != MODULE]
    callers += [(callee.file, callee.definition)] if callee else []
    distinct = {(file, each.name if len(stack) > _SHALLOW else each.key) for file, each in callers}
    return len(distinct) < len(callers)


def _is_on_reassigned(callee: Expression | None) -> bool:
    return type(callee) is Attribute and type(callee.base) is Name and len(callee.base.bindings) > 1


def _covering(evaluator: Evaluator, callees: Values) -> Values:
    """Drop each library's function that was reached only by steps which a longer chain took too.

    Otherwise every `if wanted: query = query.filter()` would double the values of `query`.
    """
    dropped, walked, taken = set[Value](), set[Value](), set[object]()
    for callee in sorted((each for each in callees if type(each) is Foreign), key=lambda each: -len(each.name)):
        way = list(takewhile(lambda each: each not in walked, trail(callee)))
        evaluator.spend(_WORK_A_CALLEE + len(way))
        steps = {
            each.site or each.name.rpartition(".")[2] if type(each) is Foreign and each.via else each for each in way
        }
        if steps <= taken:
            dropped.add(callee)
        walked.update(way)
        taken |= steps
    return tuple(each for each in callees if each not in dropped)


def passed_at(site: Site, position: int | None, keyword: str | None) -> Expression | None:
    """The argument that a call writes at a position or under a keyword."""
    call = site.call
    if keyword is not None and call.keywords and keyword in call.keywords:
        return call.keywords[keyword]
    if position is None or not 0 <= position < len(call.arguments):
        return None
    return None if _is_spread(call.arguments[: position + 1]) else call.arguments[position]


def _is_spread(arguments: tuple[Expression | None, ...]) -> bool:
    return Spread in map(type, arguments)


def _is_omitted(site: Site, position: int | None, keyword: str) -> bool:
    call = site.call
    is_past = position is None or (position >= len(call.arguments) and not _is_spread(call.arguments))
    return is_past and not (call.keywords and keyword in call.keywords)
