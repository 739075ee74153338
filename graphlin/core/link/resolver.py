"""The base of each language's resolver, which says what a file's imports and free names mean."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from enum import Enum, auto
from typing import TYPE_CHECKING, ClassVar

from attrs import frozen

from graphlin.core.facts.expressions import Attribute, Name
from graphlin.core.facts.file import FileFacts, FileKind, Import
from graphlin.core.link.values import Class, Foreign, Frame, Function, Instance, Module, Namespace, Site, Value, Values

if TYPE_CHECKING:
    from graphlin.core.link.evaluator import Evaluator


@frozen
class Package:
    """A third party's package, as the target of an import."""

    ecosystem: str
    name: str
    doubtful: bool = False
    """Whether the import may instead name code that the project's build generates."""


@frozen
class Folder:
    """A folder of the project, as the target of an import in a language that imports whole folders."""

    path: str


@frozen
class Unresolved:
    """An import that should name something in the project, and does not."""

    specifier: str


Target = Module | Folder | Package | Unresolved


@frozen
class Loaded:
    """A module that code loads by a string, with the values of the member that the string names in it, if any."""

    file: FileFacts
    members: Values | None = None
    constants: Values = ()
    """The member itself, if it is a constant."""


class PathStep(Enum):
    """What one of a language's own names or functions does in building a file's path."""

    FILE = auto()
    """It is the path of the file in which it is written, as `__file__` is."""
    FOLDER = auto()
    SAME = auto()
    JOIN = auto()
    PARENT = auto()
    BESIDE = auto()
    """It replaces a path's last name."""
    URL = auto()
    """It takes a relative path, and then the file that this is relative to."""
    PART = auto()
    """It is the text before or after the last separator, as in `name.rsplit(".", 1)[0]`."""


class PackKnowledge(Enum):
    """What the rule packs say of a library's class: nothing, something of all in its package, or its very name."""

    NONE = auto()
    PACKAGE = auto()
    CLASS = auto()


class Resolver:
    """Says what one language's imports and names refer to, and where it differs from the evaluator's general rules.

    One is made for each file linked, so it may keep memos. It learns of other files only through `self.project` and
    `self.evaluator`, which record what was read.
    """

    constructor: ClassVar[str] = ""
    """The member that construction runs. Empty where it bears the class's name."""
    call_operator: ClassVar[str] = ""
    """The member that runs when an instance is called."""
    opaque_types: ClassVar[frozenset[str]] = frozenset()
    """Foreign types that say nothing of a value."""
    transparent_types: ClassVar[Mapping[str, slice]] = {}
    """Foreign generic types that stand for these of their arguments, as an optional or a promise does."""
    class_types: ClassVar[frozenset[str]] = frozenset()
    """Foreign generic types whose values are the argument itself, not its instances."""
    element_methods: ClassVar[frozenset[str]] = frozenset()
    """Methods of a foreign container that give one of its items."""
    same_methods: ClassVar[frozenset[str]] = frozenset()
    """Those that give a container of the same items."""
    subscripts_are_members: ClassVar[bool] = True
    """Whether a record's fields are read as attributes too."""
    quotes_attributes: ClassVar[bool] = False
    """Whether `a["b"]` means just what `a.b` does."""
    configured_bases: ClassVar[frozenset[str]] = frozenset()
    """Foreign classes whose subclasses take their fields from the environment."""
    follows_receivers: ClassVar[bool] = False
    """Whether an inherited method's calls on `this` also reach the overrides of a receiver whose making is seen."""
    follows_fallbacks: ClassVar[bool] = False
    """Whether its walker marks `Parameter.falls_back`, so that passing nothing can settle a call too."""
    functions_construct: ClassVar[bool] = False
    """Whether a function is a type too, whose instances `new` makes."""
    erases_interfaces: ClassVar[bool] = False
    """Whether an interface exists only in types, so that a method's edge to one is type-only."""
    runs_in_browsers: ClassVar[bool] = False
    """Whether its code may run in a browser, where a relative URL leads to the page's own server."""
    overloads: ClassVar[bool] = False
    """Whether a class's methods join, rather than hide, inherited ones of the same name."""
    path_steps: ClassVar[Mapping[str, PathStep]] = {}
    """The foreign values that build paths. A key that starts with a dot is a member of any path."""

    def __init__(self, evaluator: Evaluator) -> None:
        self.evaluator = evaluator
        self.project = evaluator.project

    def targets(self, file: FileFacts, statement: Import) -> Iterable[Target]:
        """The files, folders or packages that an import makes this file depend on; none for the standard library."""
        raise NotImplementedError

    def imported(self, file: FileFacts, statement: Import) -> Values:
        raise NotImplementedError

    def loaded(self, site: Site, name: str) -> Iterable[Loaded]:
        """What a call loads that imports by a string at run time. A `*` in the name stands for an unknown part."""
        return ()

    def source_patterns(self, path: str) -> Iterable[str]:
        """Patterns for the source of a file that is run by its path, best first: `a.js` may come from `a.ts`."""
        return (path,)

    def free_name(self, file: FileFacts, name: Name, frame: Frame | None) -> Values:
        """Resolve a name that the file neither declares nor imports by name, such as a built-in."""
        raise NotImplementedError

    def opened(self, file: FileFacts) -> Iterable[str]:
        """The packages whose classes a file may use by their bare names, where such a name does not say which."""
        return ()

    def kind_of(self, file: FileFacts) -> FileKind:
        """What a file is for. Another file may settle that, as Rust's `#[cfg(test)] mod` does."""
        return file.kind

    def implied_targets(self, file: FileFacts) -> Iterable[tuple[Target, int, int]]:
        """A file's dependencies that need no import, as within a Java package, each with its first and last line."""
        return ()

    def implied_bases(self, file: FileFacts) -> Iterable[tuple[Class, Class, int]]:
        """Inheritance that no class header states, such as Rust's `impl Trait for T`, as (class, base, line)."""
        return ()

    def satisfied_interfaces(self, file: FileFacts) -> Iterable[tuple[Class, Class, int]]:
        """The interfaces that a file's types fit without naming them, as in Go, as (class, interface, line)."""
        return ()

    def detached_methods(self, file: FileFacts) -> Iterable[tuple[Function, Class]]:
        """The methods that a file adds to classes which are written elsewhere, each with its class."""
        return ()

    def implied_calls(self, file: FileFacts) -> Iterable[tuple[Site, Function]]:
        """The calls that a built-in makes to the project's functions, as `items.map(f)` calls `f`."""
        return ()

    def implied_uses(self, file: FileFacts) -> Iterable[tuple[int, Function, int]]:
        """The functions that a framework runs for a definition or the module, as (user, function, line)."""
        return ()

    def supplied(self, file: FileFacts, function: int, position: int) -> Values:
        """What a framework passes for a parameter, as pytest passes the value of the fixture of that name."""
        return ()

    def holder_of_variables(self, file: FileFacts) -> Value:
        """The value through which other files assign to a file's top-level variables."""
        return Module(file)

    def module_member(self, module: Module, name: str) -> Values:
        return self.evaluator.export(module.file, name) or ()

    def namespace_member(self, namespace: Namespace, name: str) -> Values:
        return ()

    def member_in_role(self, file: FileFacts, bases: Values, attribute: Attribute) -> Values:
        """The values of `base.name`, where the walker has said that it must be a type, a field or a method."""
        return ()

    def extra_members(self, cls: Class, name: str, receiver: Value) -> Values | None:
        """Members declared outside the class's body, or supplied by the language."""
        return None

    def implementers(self, interface: Class) -> list[Class]:
        """Those classes that implement an interface and can be found without searching the whole project."""
        return []

    def extra_bases(self, cls: Class) -> Values:
        return ()

    def callees(self, values: Values, site: Site) -> Values:
        """Lets a language adjust what a call reaches, as by picking an overload or turning `f.call()` into `f`."""
        return values

    def constructors(self, instance: Instance, name: str) -> Values:
        """The members of this name that may run to construct an instance."""
        found = self.evaluator.members.of(instance, name)
        return self.callees(found, instance.site) if instance.site is not None and len(found) > 1 else found

    def says_all(self, declared: Values) -> bool:
        """Whether a declared type is all there is to know, so that what was assigned need not be evaluated."""
        return False

    def subscripted(self, base: Value, keys: tuple[Values, ...]) -> Values | None:
        """Lets a language say what `base[keys]` evaluates to. None leaves it to the evaluator's general rule."""
        return None

    def callback_parameter(self, callee: Value, site: Site, function: int, position: int) -> Values | None:
        """Lets a language say what a callback's parameter receives, such as `x` in `items.map(x => …)`."""
        return None

    def foreign_result(self, callee: Foreign, site: Site) -> Values | None:
        """Lets a language say what a library function returns, as `typing.cast(T, x)` gives a `T`. None if unknown."""
        return None

    def provided(self, site: Site) -> Values:
        """What other code provides under the key that is a call's first argument, as with a React context."""
        return ()

    def inferred_type(self, file: FileFacts, frame: Frame, position: int) -> Values:
        """The type argument of a generic function, inferred for a call that does not write it."""
        return ()

    def iterated(self, container: Value) -> Values | None:
        """Lets a language say what a loop over this container yields. None leaves it to the general rule."""
        return None
