"""What an expression can turn out to be. An empty tuple of values means unknown."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import filterfalse

from msgspec import Struct
from msgspec.structs import replace

from graphlin.core.facts.expressions import Expression
from graphlin.core.facts.file import Call, Definition, FileFacts
from graphlin.core.limits import Limit
from graphlin.model.graph import Kind

VALUES = Limit(1_000, "possible values of one expression")
MAX_CERTAIN_CALLEES = 3
"""A call or a use that may reach more definitions than this is tentative for each."""


class Frame:
    """The context for evaluating code in one call, or for one object: what its parameters and `this` stand for."""

    __slots__ = ("closure", "definition", "memo", "receiver", "shift", "site", "stack")

    def __init__(
        self, definition: int, receiver: Value | None, closure: Frame | None, site: Site | None = None, shift: int = 0
    ) -> None:
        self.definition = definition
        self.receiver = receiver
        self.closure = closure
        """The frame of an enclosing definition."""
        self.site = site
        self.shift = shift
        """Added to a parameter's position, it gives the argument's."""
        outer = site.frame if site else closure
        self.stack: tuple[Site, ...] = (outer.stack if outer else ()) + ((site,) if site else ())
        """The calls that led here, outermost first. A callback with no call of its own has those of its closure."""
        self.memo: dict[object, Values] = {}


class Site(Struct, frozen=True):
    """A call, and the frame in which its arguments are to be read."""

    file: FileFacts
    call: Call
    frame: Frame | None = None


class Module(Struct, frozen=True):
    """A file of the project, as an import gives it."""

    file: FileFacts


class Namespace(Struct, frozen=True):
    """A value that stands for a group of names with no single file, such as a Java package or a C# namespace."""

    language: str
    name: str


class Class(Struct, frozen=True, cache_hash=True):
    """One of the project's classes, interfaces or structs."""

    file: FileFacts
    index: int
    arguments: tuple[Values, ...] = ()
    """Type arguments."""
    closure: Frame | None = None

    @property
    def definition(self) -> Definition:
        return self.file.definitions[self.index]


class Function(Struct, frozen=True):
    """One of the project's functions, perhaps bound to a receiver."""

    file: FileFacts
    index: int
    receiver: Value | None = None
    closure: Frame | None = None
    supplied: int = 0
    """How many leading parameters were given values beforehand."""
    doubtful: bool = False
    """It is only a possibility, as is one of several that an unknown key picks from."""
    read_as: str = ""
    """The name of a member whose reading runs it, though it is declared as no getter, as with `size = property(f)`."""

    @property
    def definition(self) -> Definition:
        return self.file.definitions[self.index]


class Instance(Struct, frozen=True):
    """An object of one of the project's classes."""

    cls: Class
    site: Site | None = None
    """Its construction, where known."""
    doubtful: bool = False
    """Another object may have taken its place, so that a call of its method is only a possibility."""


class Ancestors(Struct, frozen=True):
    """The value of `super`: the receiver, with members sought only in the classes after a given one."""

    receiver: Instance | Class
    after: Class


class Foreign(Struct, frozen=True, cache_hash=True):
    """Something from outside the project, named by the way to it: `redis.Redis().rpush`.

    `()` marks a call's result or a type's instance, `[]` an item, and `.<1>` a callback's second parameter.
    """

    name: str
    via: Value | None = None
    """What it was reached from: the receiver of a member, or the callee of a result."""
    site: Site | None = None
    """The call whose result it is."""
    arguments: tuple[Values, ...] = ()
    """Type arguments, or an item's keys."""
    certain: bool = True
    """False where it might be the project's after all, as whatever a foreign function returns might."""


class Literal(Struct, frozen=True):
    """Text, a number, a template, a list or a record, with what is needed to evaluate its parts."""

    file: FileFacts
    expression: Expression
    frame: Frame | None = None


class NamedValue(Struct, frozen=True):
    """A constant or a named type itself, rather than its value. Only a `NameEvaluator` gives one."""

    file: FileFacts
    kind: Kind
    name: str


Value = NamedValue | Module | Namespace | Class | Function | Instance | Ancestors | Foreign | Literal
Values = tuple[Value, ...]


def merge(groups: Iterable[Values]) -> Values:
    merged: Values = ()
    others: list[Value] = []
    for group in groups:
        if merged:
            others += group
        else:
            merged = group
    if others:
        merged = tuple(dict.fromkeys((*merged, *others)))
    return merged if len(merged) <= VALUES.most else VALUES.cut(merged)


def doubted(values: Values) -> Values:
    """Mark functions as uncertain call targets, if there is more than one value that the call might reach."""
    return possibly(values) if len(values) > 1 else values


def possibly(values: Values) -> Values:
    return tuple(replace(each, doubtful=True) if type(each) is Function else each for each in values)


def in_doubt(values: Values) -> Values:
    """Mark as uncertain the functions among some values, and the objects that were seen to be made."""
    return possibly(tuple(replace(it, doubtful=True) if type(it) is Instance and it.site else it for it in values))


def code_in(values: Values) -> set[Definition]:
    """The functions and classes among some values, and the classes of their objects."""
    found = (each.cls if type(each) is Instance else each for each in values)
    return {each.definition for each in found if isinstance(each, Class | Function)}


def surely(value: Value) -> Value:
    """An object without its mark of doubt, so that it compares equal to itself."""
    return Instance(value.cls, value.site) if type(value) is Instance and value.doubtful else value


def functions_in(values: Values) -> set[tuple[FileFacts, int]]:
    return {(each.file, each.index) for each in values if type(each) is Function}


def one_of(groups: list[Values]) -> Values:
    """Merge alternatives, such as a function's returns. If they give different functions, each is marked uncertain."""
    values = merge(groups)
    if len(values) < 2 or len(groups) < 2:
        return values
    return (
        possibly(values) if len({frozenset(found) for each in groups if (found := functions_in(each))}) > 1 else values
    )


def overwritten(original: Values, stored: Values) -> Values:
    """Merge a member's declared values with those assigned to it, marking as uncertain what may be replaced."""
    functions, rest = functions_in(stored), tuple(filterfalse(set(stored).__contains__, original))
    if not functions and code_in(rest) <= code_in(stored):
        return merge([stored, original])
    return merge([possibly(stored) if len(functions) > 1 else stored, in_doubt(rest) if code_in(stored) else rest])


def trail(value: Value | None) -> Iterator[Value]:
    """A value and each that it was reached from, nearest first: `a.b().c`, then `a.b()`, `a.b` and `a`."""
    while value is not None:
        yield value
        value = value.via if type(value) is Foreign else None
