"""Works out the static type of a Java or C# value, and the cost of converting one type to another."""

import re

from graphlin.core.facts import expressions as syntax
from graphlin.core.facts.expressions import Expression, Role
from graphlin.core.facts.file import CallKind
from graphlin.core.languages.nominal import standard
from graphlin.core.languages.nominal.classes import Classes
from graphlin.core.link.evaluator import Evaluator
from graphlin.core.link.reach import arguments_of
from graphlin.core.link.values import Class, Foreign, Instance, Literal, Site, Value, Values

Type = Class | Foreign

UNKNOWN_TYPE = Foreign("<library>")
"""Stands for a type that is known to be some library's, and of which nothing else is known."""
SEQUENCE = "<sequence>"
STRING = Foreign("String")

# The cost of passing a value of one type for another. A step up the inheritance chain costs 1.
EXACT = 0.0
BOXED = 20.0
PLAUSIBLE = 30.0
"""The cost of a conversion that cannot be checked, because a library's type has unknown ancestors."""
TO_OBJECT = 50.0
MAX_DEPTH = 6
_WORK_A_CONVERSION = 6
_DOTNET_INTERFACE = re.compile(r"I[A-Z][a-z]")


def simple_name(kind: Foreign) -> str:
    return kind.name.rpartition(".")[2]


def unannotated(values: Values) -> Values:
    """Drop the markers for annotations, such as `@Value`, that precede a field's or parameter's real values."""
    while values and type(values[0]) is Foreign and values[0].name.startswith("@"):
        values = values[1:]
    return values


class Types:
    """Gives the static types of values and arguments, and compares them."""

    def __init__(self, evaluator: Evaluator, classes: Classes) -> None:
        self._evaluator, self._classes = evaluator, classes
        self._arguments: dict[object, Type | None] = {}

    def of_argument(self, site: Site, expression: Expression | None) -> Type | None:
        key = (expression, site.frame)
        if key not in self._arguments:
            self._arguments[key] = self._of_argument(site, expression)
        return self._arguments[key]

    def of_arguments(self, site: Site) -> list[Type | None]:
        return [self.of_argument(site, each) for each in arguments_of(site.call)]

    def _of_argument(self, site: Site, expression: Expression | None) -> Type | None:
        values = self._evaluator.evaluate(site.file, expression, site.frame)
        if is_class_literal(expression):
            return Foreign("Class", arguments=(values,))
        if not values and _has_unbounded_type(site, expression):
            return Foreign("Object")
        kind = self.of_first(values)
        if type(expression) is syntax.Either:  # The branches of a condition meet at the more general type.
            for other in values[1:]:
                if kind and type(other) is Instance and self.seen_as(kind, other.cls):
                    kind = other.cls
        return kind

    def of_first(self, values: Values, depth: int = 0) -> Type | None:
        """The static type of an expression, given its possible values. The first decides, as a declared type leads."""
        values = unannotated(values)
        return self.of(values[0], depth) if values and depth < MAX_DEPTH else None

    def of(self, value: Value, depth: int = 0) -> Type | None:
        if type(value) is Instance:
            return value.cls
        if type(value) is Class:
            return Foreign("Class", arguments=((value,),))
        if type(value) is Literal:
            return self._of_literal(value, depth)
        if type(value) is not Foreign:
            return None
        via = value.via
        is_result = value.site is not None and value.site.call.kind != CallKind.NEW
        if type(via) is Foreign and value.name == f"{via.name}()" and not is_result:
            return Foreign(via.name, arguments=value.arguments)
        if known := standard.RESULT_TYPES.get(value.name) or standard.RESULT_TYPES.get(simple_name(value)):
            return Foreign(known, arguments=value.arguments)
        if value.arguments:
            return Foreign(UNKNOWN_TYPE.name, arguments=value.arguments)
        return UNKNOWN_TYPE if value.certain else None

    def _of_literal(self, literal: Literal, depth: int) -> Type | None:
        expression = literal.expression
        if type(expression) is syntax.Text or (type(expression) is syntax.Template and any(expression.pieces)):
            return STRING
        if type(expression) is syntax.Number:
            return Foreign("int")
        if not isinstance(expression, syntax.Template | syntax.Items):
            return None
        held = expression.holes if isinstance(expression, syntax.Template) else expression.items[:1]
        kinds = [self.of_first(self._evaluator.evaluate(literal.file, each, literal.frame), depth + 1) for each in held]
        if type(expression) is syntax.Items:
            return Foreign(SEQUENCE, arguments=(tuple(filter(None, kinds)),))
        return STRING if STRING in kinds else kinds[0] if kinds and None not in kinds else None

    def arguments_of(self, kind: Type | None) -> tuple[Values, ...]:
        """The type arguments of a library type, or of the one that a class extends."""
        if type(kind) is Class:
            generic = (it for it in self._evaluator.members.lineage(kind) if type(it) is Foreign and it.arguments)
            kind = next((each for each in generic if simple_name(each) not in standard.NOT_HOLDERS), None)
        return kind.arguments if kind else ()

    def seen_as(self, kind: Type, ancestor: Class) -> tuple[int, Class] | None:
        """View a type as one of its ancestors: give the steps up to it, and the ancestor with its type arguments."""
        lineage = self._evaluator.members.lineage(kind) if type(kind) is Class else ()
        same = self._classes.is_same
        return next(((at, cls) for at, cls in enumerate(lineage) if type(cls) is Class and same(cls, ancestor)), None)

    def cost(self, given: Type, wanted: Type) -> float | None:
        """How poorly a value of one type fits a parameter of another, or None if it cannot be passed at all."""
        self._evaluator.spend(_WORK_A_CONVERSION)
        if isinstance(wanted, Class):
            seen = self.seen_as(given, wanted)
            return None if seen is None or self._differ(seen[1].arguments, wanted.arguments) else seen[0]
        name = simple_name(wanted)
        if isinstance(given, Foreign):
            cost = _library_cost(simple_name(given), name)
            if cost is not None and name == "Array" and self._arrays_differ(given.arguments, wanted.arguments):
                return None
            return None if self._differ(given.arguments, wanted.arguments) else cost
        if name == "Object":
            return TO_OBJECT
        costs = [
            step + cost
            for step, ancestor in enumerate(self._evaluator.members.lineage(given))
            if type(ancestor) is Foreign and (cost := _library_cost(simple_name(ancestor), name)) is not None
        ]
        return min(costs, default=None)

    def _arrays_differ(self, given: tuple[Values, ...], wanted: tuple[Values, ...]) -> bool:
        """Whether an array with the given items cannot be passed for one with the wanted items."""
        return self._items_differ(given, wanted) or any(
            type(one) is Foreign and one.name in standard.PRIMITIVES and one != other
            for one, other in _pairs(given, wanted)
        )

    def _items_differ(self, given: tuple[Values, ...], wanted: tuple[Values, ...]) -> bool:
        return any(self.cost(one, other) is None for one, other in _pairs(given, wanted))

    def _differ(self, given: tuple[Values, ...], wanted: tuple[Values, ...]) -> bool:
        """Whether two lists of type arguments are unrelated, so that neither converts to the other."""
        return bool(given and wanted) and self._items_differ(given, wanted) and self._items_differ(wanted, given)


def is_class_literal(expression: Expression | None) -> bool:
    """Whether an expression names a type as a value, as `Order.class` and `typeof(Order)` do."""
    named = expression.base if type(expression) is syntax.Index else expression
    may_be_type = isinstance(named, syntax.Name | syntax.Attribute) and named.role in (Role.ANY, Role.TYPE)
    return may_be_type or type(named) is syntax.TypeArgument


def _has_unbounded_type(site: Site, expression: Expression | None) -> bool:
    """Whether an expression names a parameter whose type is just a type variable, as in `T item`."""
    bindings = expression.bindings if type(expression) is syntax.Name else ()
    given = site.file.bindings[bindings[0]].value if bindings else None
    if type(given) is not syntax.Argument:
        return False
    return type(site.file.definitions[given.definition].parameters[given.position].declared) is syntax.TypeArgument


def _pairs(given: tuple[Values, ...], wanted: tuple[Values, ...]) -> list[tuple[Type, Type]]:
    firsts = [(one[0], other[0]) for one, other in zip(given, wanted, strict=False) if one and other]
    known = [(one, other) for one, other in firsts if isinstance(one, Type) and isinstance(other, Type)]
    return known if len(given) == len(wanted) else []


def _library_cost(given: str, wanted: str) -> float | None:
    if given == wanted:
        return EXACT
    if wanted == "Object" or given == UNKNOWN_TYPE.name:
        return TO_OBJECT
    if given in standard.BOXES or wanted in standard.BOXES:
        cost = _library_cost(standard.BOXES.get(given, given), standard.BOXES.get(wanted, wanted))
        if cost is None or (cost and wanted in standard.BOXES):  # Boxing does not follow widening.
            return None
        return 1 if wanted in standard.NUMBER_ANCESTORS else BOXED + cost
    if (given in standard.NUMBERS or given == "<numeric>") and wanted in standard.NUMBER_ANCESTORS:
        return BOXED + 1
    if given == "<numeric>":
        return EXACT if wanted in standard.NUMBERS else None
    if _DOTNET_INTERFACE.match(given) and not _DOTNET_INTERFACE.match(wanted):
        return None
    ancestors = standard.ANCESTORS.get(given)
    if ancestors is not None and wanted in ancestors:
        return 1 + ancestors.index(wanted)
    is_final = wanted in standard.FINAL or given in standard.FINAL
    return None if is_final or (ancestors is not None and wanted in standard.KNOWN) else PLAUSIBLE
