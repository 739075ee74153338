"""The facts extracted from one file: its definitions, imports, calls and bindings, in one form for all languages."""

from enum import IntEnum
from typing import Any, Final

from msgspec import Struct

from graphlin.core.facts.expressions import MODULE, Defined, Either, Expression, Imported
from graphlin.model.graph import Kind


class FileKind(IntEnum):
    """What a file of the project's own is for. A likely kind rests on a name alone, and yields to other evidence."""

    PRODUCT = 0
    TEST = 1
    EXAMPLE = 2
    """Or documentation, a benchmark or the like."""
    LIKELY_TEST = 3
    LIKELY_EXAMPLE = 4


LIKELY_KINDS = frozenset({FileKind.LIKELY_TEST, FileKind.LIKELY_EXAMPLE})
TEST_KINDS = frozenset({FileKind.TEST, FileKind.LIKELY_TEST})


class Trait:
    """Flags that describe a class or function, such as being a constructor. Plain integers, as enum flags are slow."""

    CLASS: Final = 1
    INTERFACE: Final = 2
    CONSTRUCTOR: Final = 4
    GETTER: Final = 8
    """Reading the member runs it."""
    STATIC: Final = 16
    RECEIVER: Final = 32
    """Called through its class, it takes the instance as an extra first argument."""
    ANONYMOUS: Final = 64
    BOUND: Final = 1 << 26
    """It is anonymous, but in a wrapper whose result is a constant, by whose name code can call it."""
    EXTENSION: Final = 128
    """Called through a value, it takes that value for its first parameter."""
    ABSTRACT: Final = 256
    """It is declared abstract, so only its subclasses have instances."""
    SETTER: Final = 1 << 20
    """Assigning to the member runs it."""
    OVERRIDES: Final = 1 << 28
    """It is declared to override a method, or to implement a trait's."""
    ENDLESS: Final = 1 << 15
    """It has a loop that nothing ends but an error or a signal to stop."""
    PRIVATE: Final = 1 << 14
    """Only its own class can call it."""
    PROTECTED: Final = 1 << 16
    """Only its own class and subclasses can call it."""
    TEST: Final = 1 << 12
    """Test code, in a file that may hold the product's too."""


class CallKind:
    """The kinds of call, such as a plain one or `new`. Plain integers, since linking tests one at every step."""

    PLAIN: Final = 0
    NEW: Final = 1
    DECORATOR: Final = 2
    ANNOTATION: Final = 3
    """Metadata, such as a Java annotation. It runs nothing."""
    IMPLICIT: Final = 4
    """Made by the language, such as `__enter__`. It gives a value, never an edge."""


class UseKind:
    """How a name or an attribute is used."""

    VALUE: Final = 0
    TYPE: Final = 1
    """Only in a type, so that nothing runs by it."""
    CALLEE: Final = 2
    """It is called. The call gives the edge to a function, which leaves the constants and getters on the way."""
    ARGUMENT: Final = 3
    """It is passed to a call, perhaps inside a literal. So it is likelier to be run than a name that is only held."""
    INLINE: Final = 4
    """It is a function that is written where it is used, such as in an object literal."""


GETTER = "getter"
"""The entry under a `member_key` which says that reading some member of that name runs code."""


def member_key(name: str) -> str:
    """The key of the index which says that an attribute of this name may be a definition, such as a getter."""
    return f"member:{name}"


class _Fact(Struct, array_like=True, eq=False, gc=False):
    """The base of the rows in a file's tables."""


class Call(_Fact, omit_defaults=True):
    """A call, construction, decorator or annotation, as it is written."""

    callee: Expression | None
    arguments: tuple[Expression | None, ...]
    keywords: dict[str, Expression | None] | None
    owner: int
    start_line: int
    end_line: int
    kind: int = CallKind.PLAIN
    type_arguments: tuple[Expression | None, ...] = ()
    name: str = ""
    """The last name in the callee as written, which survives an unknown receiver."""
    bearer: int = MODULE
    """The definition in whose decorators or signature it is written, if any. Its edges start there."""


class NameUse(_Fact):
    """A name, or a chain of attributes such as `a.b.c`, with all the places where a file uses it in one way."""

    expression: Expression
    kind: int
    places: list[tuple[int, int | None, int, int]]
    """Each as its owner, the binding of any constant in whose value it is written, and its first and last line."""


class Constant(_Fact):
    """Makes a binding a node: a named top-level value, or a named type or enum that has no `Definition`."""

    kind: Kind
    name: str
    """Dotted within the file. All bindings of one kind and name are one node."""
    parent: int
    start_line: int
    end_line: int
    may_be_alias: bool = False
    """Its value is just a name. It is no node if linking finds that to be a function, a class or a module."""
    calls: tuple[int, ...] = ()
    """Those made by its value."""
    functions: tuple[int, ...] = ()
    """The definitions that are written in its value."""


class Binding(_Fact, omit_defaults=True):
    """One assignment of a value to a variable, field or export."""

    value: Expression | None
    declared: Expression | None
    owner: int
    line: int
    decorators: tuple[int, ...] = ()
    constant: Constant | None = None
    is_conditional: bool = False
    """It lies in a branch, such as an arm of an `if`."""

    def is_a_name(self) -> bool:
        """Whether it gives a name to a definition, a constant or an import, unlike a parameter or a local variable."""
        value = self.value
        is_timed = type(value) is Either and value.is_timed  # It stands for the bindings of an outer variable.
        return self.owner == MODULE or is_timed or type(value) in (Defined, Imported) or self.constant is not None


def store_key(name: str) -> str:
    """The key of the index that lists the files which assign to an attribute of this name."""
    return f"store:{name}"


def interface_key(method: str) -> str:
    """The key of the index that lists interfaces by one of their methods. Each is a path, a name and methods."""
    return f"interface:{method}"


def override_key(base: str, name: str) -> str:
    """The key of the index that lists the files in which a subclass of a class of this name assigns to a field."""
    return f"store:{base}.{name}"


class AttributeStore(_Fact):
    """An assignment to an attribute of something other than `this`, such as `app.name = value`."""

    base: Expression
    binding: int


class Parameter(_Fact):
    """A function's parameter, with the calls in the function that its value reaches."""

    name: str
    declared: Expression | None = None
    default: Expression | None = None
    rest: bool = False
    optional: bool = False
    decorators: tuple[int, ...] = ()
    called_in: tuple[int, ...] = ()
    """The calls whose callee comes from this parameter."""
    passed_in: tuple[int, ...] = ()
    """The calls with an argument that comes from it."""
    falls_back: bool = False
    """Something that may be a function stands in for it, or for a property of it, where that is absent."""


HTTP_METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS")


class PathMatch(IntEnum):
    """How a request's path is compared with a text."""

    WHOLE = 0
    PREFIX = 1
    REGEX = 2


class RequestTest(_Fact):
    """A branch that a function takes for some HTTP methods, or for one path."""

    path: Expression | None
    methods: int
    """A bit for each of `HTTP_METHODS`."""
    start_line: int
    end_line: int
    refuses_others: bool = False
    """The function answers any other method with an error at once."""
    is_closed: bool = False
    """The function refuses the methods for which it has no branch."""
    call: tuple[int, ...] = ()
    """The calls by which a short branch hands the request on."""
    match: PathMatch = PathMatch.WHOLE


class Definition(_Fact):
    """A class or function. They are listed in source order, each before those inside it."""

    name: str
    """Dotted within the file, with `<lambdaN>` for each anonymous function. It holds only names that are code."""
    key: str
    """Unique within the file: the name on the map, then if need be the signature, then the order."""
    traits: int
    parent: int
    start_line: int
    end_line: int
    parameters: tuple[Parameter, ...] = ()
    """Without the receiver."""
    declared: Expression | None = None
    """The return type."""
    returns: tuple[Expression, ...] = ()
    bases: tuple[Expression, ...] = ()
    decorators: tuple[int, ...] = ()
    calls: tuple[int, ...] = ()
    """Those made by its own body."""
    members: dict[str, tuple[int, ...]] | None = None
    """Bindings in the class's body, and attributes assigned through the receiver."""
    passed_to: int | None = None
    """The call in whose arguments this function is written."""
    type_parameters: int = 0
    """How many a function has, in a language where that tells overloads apart."""
    request_tests: tuple[RequestTest, ...] = ()
    label: str = ""
    """The name on the map, where that differs since an anonymous function is named after its key, route or title."""

    @property
    def is_anonymous(self) -> bool:
        """Whether it is a function that code cannot call by name."""
        return self.traits & (Trait.ANONYMOUS | Trait.BOUND | Trait.CLASS) == Trait.ANONYMOUS


class Import(_Fact):
    """One imported name, or one import of a whole module."""

    specifier: str
    member: str | None
    """The one name taken from the module, if any."""
    start_line: int
    end_line: int
    wildcard: bool = False
    """It brings in, or passes on, every name of the module."""
    style: str = ""
    """The language's own word for the form used, such as `require` or `static`."""
    is_for_types: bool = False
    """Whether it takes only types, so that it runs none of the module's code."""


class FileFacts(Struct, array_like=True, eq=False):
    """All that was learnt from one file. It is cached as a `ParsedFile`, and linking reads nothing else."""

    path: str
    language: str | None = None
    """None for a file that is not source code, and so is no module on the map."""
    skipped: str | None = None
    unparsed: str | None = None
    provides: tuple[tuple[str, str], ...] = ()
    """Entries for the project's index, by which other files find this one."""
    damaged_lines: tuple[int, ...] = ()
    digests: bytes = b""
    """One for each line of the redacted text, from which any snippet's hash follows."""
    line_count: int = 0
    namespace: str = ""
    """The package or namespace that the file declares."""
    definitions: tuple[Definition, ...] = ()
    bindings: tuple[Binding, ...] = ()
    calls: tuple[Call, ...] = ()
    uses: tuple[NameUse, ...] = ()
    imports: tuple[Import, ...] = ()
    exports: dict[str, tuple[int, ...]] = {}
    stores: dict[str, tuple[AttributeStore, ...]] = {}
    mentions: dict[int, int] = {}
    """Lines, by `mention_key`."""
    settings: dict[str, Any] = {}
    """Plain data from each configuration reader that knows the file, by the reader's name."""
    limits: tuple[str, ...] = ()
    """The limits that the walker or a reader exceeded."""
    kind: FileKind = FileKind.PRODUCT
    is_declared: bool = False
    """Whether `graphlin.toml` gives its kind, which nothing then overrules."""
    directives: tuple[tuple[int, str], ...] = ()
    """Each directive such as "use server", with the function or module that it opens."""
