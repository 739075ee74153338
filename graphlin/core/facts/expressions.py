"""Language-neutral expressions: just enough of a program to follow where a value comes from.

None stands for an expression that says nothing. Numbers index the tables of the file's facts.
These are msgspec structs, not attrs classes: a scan makes about a million, and they cross processes and are cached.
"""

from __future__ import annotations

from typing import Any, Final

from msgspec import Struct

MODULE = -1
"""The owner of what lies outside every definition."""
COMPONENT, CHILDREN = "<component>", "children"
"""The keys of the record that stands for a JSX element, where one is used as a value."""
ARM = "<arm>"
"""Marks an implicit call that stands for an arm of a `match`. Its callee is the enum, and its name the variant's."""
JOB_CASE = "<job case>"
"""The name of an implicit call that stands for a case of `switch (job.name)`. Its argument is the case's label."""
SUBSCRIPTION = "<subscription>"
"""The name of an implicit call that stands for `clock.Ticked += handler`. Its arguments are those two."""
SETTER = "set "
"""Begins the name under which a class lists a property's setter, and the attribute of a use that assigns to it."""
KEYED = "[]"
"""In a file's `stores`, the name under which `base["key"] = value` is listed, with `base["key"]` for its base.

Names are stored and strings are not, so a string is never used as a name there: it may be a secret.
"""


class Role:
    """Says whether a name must be a type, a field or a method, in a language where they can share a name."""

    ANY: Final = 0
    TYPE: Final = 1
    ANNOTATION: Final = 2
    VALUE: Final = 3
    CALLEE: Final = 4
    METHOD_REFERENCE: Final = 5


class _Expression(Struct, array_like=True, tag_field="tag", eq=False, gc=False):
    """The base of all expressions. They are compared by identity, which makes them cheap cache keys."""


class Name(_Expression, tag=0):
    """A use of a name, with the `bindings` that may have set it. If there are none, the resolver looks it up."""

    name: str
    owner: int
    bindings: tuple[int, ...] = ()
    role: int = Role.ANY


class Attribute(_Expression, tag=1):
    """A member of a value: `base.name`."""

    base: Expression
    name: str
    role: int = Role.ANY


class Index(_Expression, tag=2):
    """A subscript, or a generic type applied to its arguments."""

    base: Expression
    keys: tuple[Expression | None, ...]


class Element(_Expression, tag=3):
    """Any one item that iterating over `base` gives."""

    base: Expression


class Result(_Expression, tag=4):
    """The value that a call in this file returns, such as `f(x)` in `y = f(x)`."""

    call: int


class Defined(_Expression, tag=5):
    """An expression that stands for a class or function defined in this file."""

    definition: int


class Imported(_Expression, tag=6):
    """An expression that stands for what one of this file's imports brings in."""

    statement: int


class Argument(_Expression, tag=7):
    """Whatever was passed for a function's parameter."""

    definition: int
    position: int


class TypeArgument(_Expression, tag=8):
    """A use of a type parameter such as `T`: it stands for the type given for it, or else for its `bound`."""

    definition: int
    position: int
    bound: Expression | None = None


class This(_Expression, tag=9):
    """The `this` or `self` within a class: an instance, or with `static` the class itself."""

    definition: int
    static: bool = False


class Super(_Expression, tag=10):
    """The keyword `super` within a class."""

    definition: int


class Typed(_Expression, tag=11):
    """Some value of which only the type is known."""

    type: Expression


class Either(_Expression, tag=12):
    """Any one of several values, as a conditional or a union type gives."""

    options: tuple[Expression, ...]
    falls_back: bool = False
    """The last option is used only where the others are absent."""
    definition: int = MODULE
    """The function whose caller decides that, by what it passes."""
    is_timed: bool = False
    """Which option holds depends on when the code runs, as for a variable that is replaced after a closure took it."""
    is_assignment: bool = False
    """The options are a variable's new value and its old one, which still tells its type."""


class Text(_Expression, tag=13):
    """A string. `value` is None where its text is not known, or is too long to be a name, an address or SQL."""

    value: str | None


class Template(_Expression, tag=14):
    """A string built by interpolation or concatenation: fixed pieces of text, with an expression between each two."""

    pieces: tuple[str, ...]
    holes: tuple[Expression | None, ...]


class Number(_Expression, tag=15):
    """A small whole number, such as an index or a port."""

    value: int


class Items(_Expression, tag=16):
    """A list, tuple or set literal. It is `ordered` if each item's position is known."""

    items: tuple[Expression | None, ...]
    ordered: bool = True


class Record(_Expression, tag=17):
    """A dictionary or object literal, such as `{...base, a: 1}`. `bases` are spread in; a computed key is None."""

    keys: tuple[str | None, ...]
    values: tuple[Expression | None, ...]
    bases: tuple[Expression, ...] = ()
    line: int = 0
    """Where a JavaScript object or a JSX element starts. It is current only in a file that was read whole."""
    column: int = 0


class Spread(_Expression, tag=18):
    """An unpacked argument, such as `*args` or `...args`."""

    base: Expression | None
    keyed: bool = False
    """It stands for a record's values."""


class Known(_Expression, tag=40):
    """Values that the evaluator has found already. It makes these itself, so no file's facts hold one."""

    values: tuple[Any, ...]


Expression = (
    Name
    | Known
    | Attribute
    | Index
    | Element
    | Result
    | Defined
    | Imported
    | Argument
    | TypeArgument
    | This
    | Super
    | Typed
    | Either
    | Text
    | Template
    | Number
    | Items
    | Record
    | Spread
)


def record_key(key: str | int) -> str:
    """Encodes a string or number as a key of a dictionary literal, such that `1` and `"1"` differ."""
    return key if isinstance(key, str) else f"#{key}"


def either(*options: Expression | None) -> Expression | None:
    known = tuple(option for option in options if option is not None)
    return Either(known) if len(known) > 1 else known[0] if known else None


def attribute(base: Expression | None, name: str) -> Expression | None:
    return None if base is None else Attribute(base, name)


def element(base: Expression | None) -> Expression | None:
    return None if base is None else Element(base)


def item_at(base: Expression | None, position: int) -> Expression | None:
    return None if base is None else Index(base, (Number(position),))


def typed(type: Expression | None) -> Expression | None:
    return None if type is None else Typed(type)
