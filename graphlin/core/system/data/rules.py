"""The forms of the rules that describe an object mapper, a query builder or a document store's driver."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from enum import Enum, auto
from typing import TYPE_CHECKING

from attrs import field, frozen

from graphlin.core.system.data.calls import CallMatcher, LibraryRule
from graphlin.core.system.data.clients import ClientRule
from graphlin.core.system.data.findings import Subject
from graphlin.core.system.rules import Argument
from graphlin.core.system.technologies import SQL
from graphlin.model.graph import Relation

if TYPE_CHECKING:
    from graphlin.core.system.data.subjects import Subjects

READS, WRITES = Relation.READS, Relation.WRITES
MONGODB = "mongodb"
_FIRST = Argument(0)


class Of(Enum):
    """Where a call shows what it is about."""

    RECEIVER = auto()
    FIRST = auto()
    ARGUMENTS = auto()
    NAME = auto()
    """The first argument is the table's name."""
    PROPERTY = auto()
    """The receiver is a property named after the model, as in `prisma.user.create`."""
    CHANGED = auto()
    """The objects whose attributes the calling function assigns."""


@frozen
class Operation(LibraryRule):
    relation: Relation
    of: tuple[Of, ...] = (Of.RECEIVER,)
    """The first to give anything decides. With none, the call acts on the store as a whole."""
    technology: str = SQL
    registry: str = ""
    """With `Of.PROPERTY`: where the name is looked up. With none, it is the table's own."""
    related: Argument | None = None
    """Names the relations that are loaded too."""
    linking: bool = False


@frozen
class Handle(LibraryRule):
    """Gives something that stands for a table."""


@frozen
class Named(Handle):
    name: Argument = _FIRST
    registry: str = "table"
    convention: Callable[[str], str] = str
    override: Argument | None = None
    """Gives the table's name outright."""
    technology: str = SQL
    declares_with: int | None = 1
    """How many arguments make the call a declaration. With fewer, or None, it only refers to the table."""


@frozen
class Carries(Handle):
    """It is about what its first argument is about."""


@frozen
class Declared(Handle):
    """Written in a model's body, it stands for that model, or with `relates` for the relation that it declares."""

    relates: bool = False


@frozen
class Fixed(Handle):
    subject: Subject


@frozen
class Mark(LibraryRule):
    """An annotation that makes a class a model."""

    name: Argument
    convention: Callable[[str], str] = str
    technology: str = SQL


@frozen
class Migrates(LibraryRule):
    before: Argument | None
    after: Argument | None


@frozen
class Ecosystem:
    clients: CallMatcher[ClientRule]
    operations: CallMatcher[Operation]
    handles: CallMatcher[Handle]
    marks: CallMatcher[Mark] = field(factory=lambda: CallMatcher(()))
    migrations: CallMatcher[Migrates] = field(factory=lambda: CallMatcher(()))
    conventions: tuple[Callable[[Subjects], Iterable[object]], ...] = ()
    """What no table can say, such as how Django names a model."""
