"""Picks the overload that a call means: by the number of arguments, then by their types."""

from collections.abc import Sequence

from msgspec.structs import replace

from graphlin.core.facts.expressions import Defined, Expression, Index, TypeArgument
from graphlin.core.facts.file import Definition, Parameter, Trait
from graphlin.core.languages.nominal import functional, standard
from graphlin.core.languages.nominal.inference import Inference, mentions
from graphlin.core.languages.nominal.types import (
    EXACT,
    MAX_DEPTH,
    PLAUSIBLE,
    TO_OBJECT,
    UNKNOWN_TYPE,
    Type,
    Types,
    simple_name,
)
from graphlin.core.limits import Limit
from graphlin.core.link.evaluator import Evaluator
from graphlin.core.link.values import Class, Foreign, Function, Instance, Site, Value

UNDECIDED = Limit(64, "overloads that one call may mean")
MANY_OVERLOADS = 16
"""Among more than this, a call first looks for an exact match, as ranking them all for each call is quadratic."""
_EXPANDED = 100.0
"""The cost of spreading arguments over a variadic parameter, which is the last resort."""
_GENERIC = 0.5
_FINE = 0.9
"""The greatest difference in cost at which two overloads both still fit a call."""
_OMITTED = 0.01
_OTHER_RESULT = 0.25
_WORK_AN_OVERLOAD = 5
_WORK_AN_ARGUMENT = 8

Matched = list[tuple[Parameter, Expression | None]]


def is_extended(function: Function) -> bool:
    """Whether this is an extension method called on a value, which then becomes its first argument."""
    return bool(function.definition.traits & Trait.EXTENSION) and type(function.receiver) is not Class


def match(function: Function, site: Site) -> Matched | None:
    """Pair each of a call's arguments with its parameter, or give None if their numbers or names do not fit."""
    call, parameters = site.call, function.definition.parameters[is_extended(function) :]
    if site.file.language == "csharp" and not _has_type_arguments(function, len(call.type_arguments)):
        return None
    extra = len(call.arguments) - len(parameters)
    if extra > 0 and not (parameters and parameters[-1].rest):
        return None
    matched = list(zip((*parameters, *parameters[-1:] * extra), call.arguments, strict=False))
    keywords = call.keywords or {}
    for parameter in parameters[len(call.arguments) :]:
        if parameter.name in keywords:
            matched.append((parameter, keywords[parameter.name]))
        elif not (parameter.optional or parameter.rest):
            return None
    is_complete = len(matched) == len(call.arguments) + len(keywords)
    return matched if is_complete or function.definition.traits & Trait.CONSTRUCTOR else None


def _has_type_arguments(function: Function, written: int) -> bool:
    """Whether a C# call writes all of a method's type arguments, or all can be inferred from its arguments."""
    definition = function.definition
    if written:
        return written == definition.type_parameters
    return all(
        any(mentions(parameter.declared, (function.index, position)) for parameter in definition.parameters)
        for position in range(definition.type_parameters)
    )


class Overloads:
    """Ranks a method's overloads by the cost of converting a call's arguments to their parameters."""

    def __init__(self, evaluator: Evaluator, types: Types, inference: Inference) -> None:
        self._evaluator, self._types, self._inference = evaluator, types, inference
        self._parameter_types: dict[object, Type | None] = {}
        self._by_signature: dict[object, dict[tuple[object, ...], list[Function]]] = {}

    def exact(self, key: object, functions: Sequence[Function], given: Sequence[Type | None]) -> list[Function]:
        """Look up the overloads whose parameters have just these types, which beat all others. `key` names the set."""
        if key not in self._by_signature:
            index: dict[tuple[object, ...], list[Function]] = {}
            for each in functions:
                wanted = [self._wanted(each, parameter.declared) for parameter in each.definition.parameters]
                for signature in _signatures(wanted):
                    index.setdefault(signature, []).append(each)
            self._by_signature[key] = index
        return [] if None in given else next(filter(None, map(self._by_signature[key].get, _signatures(given))), [])

    def choose(self, functions: list[Function], site: Site, *, has_rivals: bool) -> list[Function]:
        """Pick the overload that a call means, or several doubtful ones if the known types do not decide."""
        # With `has_rivals`, the callee may be none of these functions.
        self._evaluator.spend(_WORK_AN_OVERLOAD * len(functions))
        fitting = [(each, matched) for each in functions if (matched := match(each, site)) is not None]
        if len(fitting) == 1 and not has_rivals:
            return [fitting[0][0]]
        costs = [(cost, each) for each, matched in fitting if (cost := self._cost(each, matched, site)) is not None]
        if not costs and not has_rivals:  # A conversion that is not known here, such as an implicit operator.
            costs = [(EXACT, each) for each, _ in fitting]
        least, best = min(costs, key=lambda pair: pair[0], default=(EXACT, None))
        close = [(cost, each) for cost, each in costs if cost <= least + _FINE]
        possible = [each for cost, each in close if cost == least or (best and self._may_win(each, best, site))]
        return self.distinct(possible)

    def _may_win(self, rival: Function, best: Function, site: Site) -> bool:
        """Whether a costlier overload could still be meant, since the two differ at an argument of unknown type."""
        pairs = zip(match(rival, site) or (), match(best, site) or (), strict=False)
        return any(
            type(argument) is not Defined
            and self._types.of_argument(site, argument) in (None, UNKNOWN_TYPE)
            and _erased(self._wanted(rival, theirs.declared)) != _erased(self._wanted(best, ours.declared))
            for (theirs, argument), (ours, _) in pairs
        )

    def distinct(self, functions: list[Function]) -> list[Function]:
        """Drop each function that an earlier one overrides. If several remain, they are marked doubtful."""
        kept: list[Function] = []
        for function in functions:
            if not any(self._overrides(each, function) for each in kept):
                kept.append(function)
                if not UNDECIDED.allows(len(kept)):
                    return []
        return kept if len(kept) == 1 else [replace(each, doubtful=True) for each in kept]

    def receiver_cost(self, function: Function, receiver: Type) -> float | None:
        parameters = function.definition.parameters
        return self._conversion(function, parameters[0].declared, receiver) if parameters else None

    def _overrides(self, own: Function, inherited: Function) -> bool:
        mine, theirs = own.definition, inherited.definition
        is_sibling = own.file is inherited.file and mine.parent == theirs.parent
        if len(mine.parameters) != len(theirs.parameters) or is_sibling:
            return False
        for one, other in zip(mine.parameters, theirs.parameters, strict=True):
            wanted = self._wanted(inherited, other.declared)
            if wanted is not None and _erased(wanted) != _erased(self._wanted(own, one.declared)):
                return False
        return True

    def _cost(self, function: Function, matched: Matched, site: Site) -> float | None:
        self._evaluator.spend(_WORK_AN_ARGUMENT * len(matched))
        definition = function.definition
        total = _OMITTED * (len(definition.parameters) + definition.type_parameters / 10)
        if is_extended(function) and function.receiver and (receiver := self._types.of(function.receiver)):
            total += self.receiver_cost(function, receiver) or EXACT
        rest = [argument for parameter, argument in matched if parameter.rest]
        is_expanded = bool(definition.parameters) and definition.parameters[-1].rest
        for parameter, argument in matched:
            cost = None
            if not parameter.rest or len(rest) == 1:
                cost = self._argument_cost(function, parameter.declared, argument, site)
                is_expanded &= not parameter.rest or cost is None or self._types.of_argument(site, argument) is None
            if cost is None and parameter.rest and type(parameter.declared) is Index:
                cost = self._argument_cost(function, parameter.declared.keys[0], argument, site)
            if cost is None:
                return None
            total += cost
        return round(total + _EXPANDED * is_expanded, 4)

    def _argument_cost(
        self, function: Function, declared: Expression | None, argument: Expression | None, site: Site
    ) -> float | None:
        if type(argument) is Defined and not site.file.definitions[argument.definition].traits & Trait.CLASS:
            return self._lambda_cost(function, declared, site.file.definitions[argument.definition])
        given = self._types.of_argument(site, argument)
        return EXACT if given is None else self._conversion(function, declared, given)

    def _conversion(self, function: Function, declared: Expression | None, given: Type) -> float | None:
        wanted = self._wanted(function, declared)
        is_inferred = type(declared) is TypeArgument and declared.definition == function.index
        if wanted is None:
            return _GENERIC if is_inferred and function.file.language == "csharp" else TO_OBJECT
        cost = self._types.cost(given, wanted)
        return cost + _GENERIC if cost is not None and is_inferred else cost

    def _lambda_cost(self, function: Function, declared: Expression | None, written: Definition) -> float | None:
        name, arguments = functional.applied(declared)
        wanted = self._wanted(function, declared)
        if type(wanted) is Class:
            method = self._inference.functional_method(wanted)
            return EXACT if method and len(method.definition.parameters) == len(written.parameters) else None
        name = name or (simple_name(wanted) if type(wanted) is Foreign else "")
        arity = functional.arity(name, len(arguments))
        if arity is None:
            is_data = name in standard.KNOWN or name in standard.FINAL
            return TO_OBJECT if name in ("Object", "Delegate", "") else None if is_data else PLAUSIBLE
        if arity != len(written.parameters):
            return None
        return EXACT if functional.produces(name) == bool(written.returns) else _OTHER_RESULT

    def _wanted(self, function: Function, declared: Expression | None) -> Type | None:
        key = (function.receiver, declared)
        if key not in self._parameter_types:
            values = self._evaluator.evaluate(function.file, declared, self._evaluator.calls.frame(function, None))
            self._parameter_types[key] = values[0] if values and isinstance(values[0], Type) else None
        return self._parameter_types[key]


def _signatures(kinds: Sequence[Type | None]) -> list[tuple[object, ...]]:
    """The keys that some parameters' types are looked up by: first with their type arguments, then without."""
    return [tuple(map(_in_full, kinds)), tuple(map(_erased, kinds))] if kinds else [()]


def _in_full(value: Value | None, depth: int = 0) -> object:
    kind = value.cls if type(value) is Instance else value
    if not isinstance(kind, Type) or depth > MAX_DEPTH:
        return ()
    return _erased(kind), tuple(_in_full(each[0] if each else None, depth + 1) for each in kind.arguments)


def _erased(kind: Type | None) -> object:
    return (kind.file, kind.index) if isinstance(kind, Class) else kind and simple_name(kind)
