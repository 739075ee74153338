"""The kinds of rule by which packs describe database libraries. `docs/packs/databases.md` explains their keys."""

from enum import StrEnum
from functools import cached_property
from typing import ClassVar

from inflection import pluralize, underscore

from graphlin.core.system.data.clients import ClientRule
from graphlin.core.system.packs.rules import FIRST, ArgumentPlace, CallRule, LibraryCall, Rule
from graphlin.core.system.technologies import SQL
from graphlin.model.graph import Relation

_MONGOOSE_UNCOUNTED = frozenset({"status", "media", "advice", "energy", "health", "expertise", "news"})


class TableNaming(StrEnum):
    """How a library derives a table's name from its model's."""

    SAME = "same"
    SNAKE = "snake"
    CAMEL = "camel"
    PLURAL = "plural"
    MONGOOSE = "mongoose"

    def apply(self, name: str) -> str:
        match self:
            case TableNaming.SAME:
                return name
            case TableNaming.SNAKE:
                return underscore(name)
            case TableNaming.CAMEL:
                return name[:1].lower() + name[1:]
            case TableNaming.PLURAL:
                return pluralize(name)
        name = name.lower()
        if name in _MONGOOSE_UNCOUNTED or not name[-1:].isalpha():
            return name
        return f"{name}s" if name.endswith(("ta", "ia")) else pluralize(name)


class TableFrom(StrEnum):
    """Says where a rule looks for the table that a call acts on, such as in the receiver or the first argument."""

    RECEIVER = "receiver"
    FIRST_ARGUMENT = "first-argument"
    ARGUMENTS = "arguments"
    NAME = "name"
    PROPERTY = "property"
    CHANGED_OBJECTS = "changed-objects"


class DatabaseClient(ClientRule):
    """A call that connects to a database."""


class TableOperation(LibraryCall):
    """A call that reads or writes a table. A subclass says which."""

    relation: ClassVar[Relation]
    table_from: tuple[TableFrom, ...] = (TableFrom.RECEIVER,)
    technology: str = SQL
    registry: str = ""
    related: ArgumentPlace | None = None
    links_rows: bool = False
    prisma_options: bool = False


class TableRead(TableOperation):
    relation = Relation.READS


class TableWrite(TableOperation):
    relation = Relation.WRITES


class TableValue(LibraryCall):
    """A rule for the calls that return a handle on a table, such as `db.collection("orders")` or `select(User)`."""


class NamedTable(TableValue):
    """A call that is given the name of a table or of its model, such as `db.collection("orders")`."""

    name: ArgumentPlace = FIRST
    naming: TableNaming = TableNaming.SAME
    table: ArgumentPlace | None = None
    named_by_factory: bool = False
    registry: str = "table"
    technology: str = SQL
    declares: bool = True
    declaring_arguments: int = 1


class QueryStart(TableValue):
    """A call whose result is about the same table as its first argument, such as `select(User)`."""


class ModelField(TableValue):
    """A rule for the calls that declare a model's field, such as `ForeignKey(…)`, so its uses lead to a table."""

    relation: bool = False


class LibraryModel(TableValue):
    """A model that comes with a library, such as Django's `Group`."""

    table: str
    registered_as: str = ""


class ModelAnnotation(LibraryCall):
    """A decorator or annotation that makes a class a model."""

    table: ArgumentPlace = FIRST
    naming: TableNaming = TableNaming.SAME
    technology: str = SQL


class ModelBase(Rule):
    """A library's classes whose subclasses are models."""

    bases: tuple[str, ...]
    packages: tuple[str, ...] = ()
    table: str = ""
    table_attribute: str = ""
    naming: TableNaming = TableNaming.SAME
    technology: str = SQL


class MigrationStep(LibraryCall):
    """A migration's call that creates, drops or renames a table."""

    old_name: ArgumentPlace | None = None
    new_name: ArgumentPlace | None = None


class SqlCalls(Rule):
    """A rule that lists the names of the methods and attributes that take SQL text, such as `execute`."""

    calls: tuple[str, ...] = ()
    common_calls: tuple[str, ...] = ()
    keywords: tuple[str, ...] = ()
    attributes: tuple[str, ...] = ()
    registry: str = ""

    @cached_property
    def every_call(self) -> frozenset[str]:
        return frozenset(self.calls + self.common_calls)


class ConventionKeys(CallRule):
    """The settings that a pack passes to the code for one ORM, such as the names of its base classes."""

    calls: tuple[str, ...] = ()
    packages: tuple[str, ...] = ()
    bases: tuple[str, ...] = ()
    reads: tuple[str, ...] = ()
    writes: tuple[str, ...] = ()
