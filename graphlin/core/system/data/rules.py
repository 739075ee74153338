"""The kinds of rule by which packs describe database libraries. `docs/packs/databases.md` explains their keys."""

from enum import StrEnum
from functools import cached_property
from typing import ClassVar

from graphlin.core.system.data.clients import ClientRule
from graphlin.core.system.data.naming import TableNaming
from graphlin.core.system.packs.rules import FIRST, ArgumentPlace, CallRule, LibraryCall, Rule
from graphlin.core.system.technologies import SQL
from graphlin.model.graph import Relation


class TableFrom(StrEnum):
    """Says where a rule looks for the table that a call acts on, such as in the receiver or the first argument."""

    RECEIVER = "receiver"
    FIRST_ARGUMENT = "first-argument"
    ARGUMENTS = "arguments"
    NAME = "name"
    SECOND_ARGUMENT = "second-argument"
    LAST_NAME = "last-name"
    PROPERTY = "property"
    CHANGED_OBJECTS = "changed-objects"
    CONSTANT = "constant"
    STORE = "store"


class DatabaseClient(ClientRule):
    """A rule that names the library calls which connect to a database, such as `psycopg.connect(url)`."""

    types: tuple[str, ...] = ()


class TableOperation(LibraryCall):
    """The base of the rules that name the library calls which read a table, or write one."""

    relation: ClassVar[Relation]
    table_from: tuple[TableFrom, ...] = (TableFrom.RECEIVER,)
    technology: str = SQL
    name: ArgumentPlace = FIRST
    struct_naming: TableNaming | None = None
    registry: str = ""
    related: ArgumentPlace | None = None
    several_related: bool = False
    links_rows: bool = False
    prisma_options: bool = False
    schema: ArgumentPlace | None = None
    naming: TableNaming | None = None
    unless_imports: tuple[str, ...] = ()


class TableRead(TableOperation):
    relation = Relation.READS


class TableWrite(TableOperation):
    relation = Relation.WRITES
    built_by: tuple[str, ...] = ()


class TableValue(LibraryCall):
    """A rule for the calls that return a handle on a table, such as `db.collection("orders")` or `select(User)`."""


class TableOptions(Rule):
    """The keys that say which of a call's or annotation's arguments decide the name of a model's table."""

    naming: TableNaming = TableNaming.SAME
    table: ArgumentPlace | None = None
    schema: ArgumentPlace | None = None
    singular_option: str = ""
    snake_option: str = ""
    defaults_option: str = ""
    technology: str = SQL
    declares: bool = True


class NamedTable(TableValue, TableOptions):
    """A rule for the calls that pick a table by its name or its model's, such as `db.collection("orders")`."""

    name: ArgumentPlace = FIRST
    named_by_factory: bool = False
    registry: str = "table"
    declaring_arguments: int = 1
    columns: ArgumentPlace | None = None


class QueryStart(TableValue):
    """A rule for the calls that start a query on the table of their first argument, such as `select(User)`."""


class ModelField(TableValue):
    """A rule for the calls that declare a model's field, such as `ForeignKey(…)`, so its uses lead to a table."""

    relation: bool = False


class MapperNames(Rule):
    """The names by which an object mapper gives rows of a model, so that calls of the model's methods resolve."""

    packages: tuple[str, ...] = ()
    managers: tuple[str, ...] = ()
    one_of_argument: tuple[str, ...] = ()
    many_of_argument: tuple[str, ...] = ()
    one: tuple[str, ...] = ()
    many: tuple[str, ...] = ()
    reverse_keyword: str = ""
    reverse_suffix: str = ""


class LibraryModel(TableValue):
    """A rule that gives the table of an ORM model which a library defines, such as Django's `Group`."""

    table: str
    registered_as: str = ""


class ModelAnnotation(LibraryCall, TableOptions):
    """A rule that names the annotations, such as `@Entity`, which mark a class as stored in a database table."""

    name: ArgumentPlace | None = None
    table: ArgumentPlace | None = FIRST
    shares_table: bool = False


class ModelBase(Rule):
    """A rule that names an ORM's base classes, so that each subclass in the project is seen as a database table."""

    bases: tuple[str, ...]
    packages: tuple[str, ...] = ()
    table: str = ""
    table_attribute: str = ""
    abstract_attribute: str = ""
    shared_attribute: str = ""
    registry: str = ""
    naming: TableNaming = TableNaming.SAME
    technology: str = SQL


class MigrationStep(LibraryCall):
    """A rule for the calls by which a database migration creates, alters, drops or renames a table."""

    old_name: ArgumentPlace | None = None
    new_name: ArgumentPlace | None = None
    schema: ArgumentPlace | None = None
    new_schema: ArgumentPlace | None = None
    naming: TableNaming | None = None
    table: ArgumentPlace | None = None
    columns: ArgumentPlace | None = None


class ColumnRule(Rule):
    """A rule for the calls and annotations that declare a column, within a model or a call that describes a table."""

    calls: tuple[str, ...]
    on: tuple[str, ...] = ()
    name: ArgumentPlace | None = None
    old_name: ArgumentPlace | None = None
    name_pattern: str = ""
    suffix: str = ""
    naming: TableNaming | None = None
    references: ArgumentPlace | None = None
    references_column: bool = False
    is_stored: bool = True
    unstored_name: str = ""

    def __attrs_post_init__(self) -> None:
        if self.name_pattern and self.name_pattern.count("{}") != 1:
            raise ValueError('its `name_pattern` must hold `{}` once, as "column:{}" does')


class StoredFields(Rule):
    """A rule that says that every field of a model is a column, even with no call or annotation to mark it."""

    bases: tuple[str, ...] = ()
    naming: TableNaming = TableNaming.SAME


class SchemaNames(Rule):
    """A rule that lists the engines' default schemas, or those that a platform such as Supabase keeps for itself."""

    default: tuple[str, ...] = ()
    reserved: tuple[str, ...] = ()
    files: tuple[str, ...] = ("*",)


class SqlCalls(Rule):
    """A rule that lists the names of the methods and attributes that take SQL text, such as `execute`."""

    calls: tuple[str, ...] = ()
    common_calls: tuple[str, ...] = ()
    keywords: tuple[str, ...] = ()
    attributes: tuple[str, ...] = ()
    local_tables: tuple[str, ...] = ()
    registry: str = ""

    @cached_property
    def every_call(self) -> frozenset[str]:
        return frozenset(self.calls + self.common_calls)


class RepositoryNames(Rule):
    """A rule for the names of a project's own repository classes, and of their methods that read and that write."""

    classes: tuple[str, ...] = ()
    reads: tuple[str, ...] = ()
    writes: tuple[str, ...] = ()


class ConventionKeys(CallRule):
    """The settings that a pack passes to the code for one ORM, such as the names of its base classes."""

    calls: tuple[str, ...] = ()
    packages: tuple[str, ...] = ()
    bases: tuple[str, ...] = ()
    fields: tuple[str, ...] = ()
    reads: tuple[str, ...] = ()
    writes: tuple[str, ...] = ()
