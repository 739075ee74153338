"""The types of finding about tables. Each comes from one file, and those of all files are joined when drawn."""

from enum import IntEnum

from msgspec import Struct

from graphlin.core.system.data.clients import ANY_DATABASE, Connection
from graphlin.core.system.data.ddl import ColumnChange
from graphlin.core.system.data.naming import TableName, TableNaming
from graphlin.core.system.file_context import Origin
from graphlin.model.graph import Relation


class TableRef(Struct, frozen=True):
    """Refers to the table that a call acts on, by its ORM model or by name. If empty, it means the whole store."""

    key: str = ""
    """A class's node id, or a name that the model is registered under, such as `mongoose:User`."""
    table: str = ""
    fields: tuple[str, ...] = ()
    """The attributes that were followed from the model. Those that are no relation of it are ignored."""
    naming: TableNaming | None = None
    """The library whose strategy may rewrite `table`, if any."""


class NameSource(IntEnum):
    """Ranks the sources of a table's name, so that a configured name overrides one derived from the class."""

    CLASS = 0
    CONVENTION = 1
    DECLARED = 2
    CONFIGURED = 3


class Model(Struct, frozen=True):
    """A finding that an ORM model, identified by `key`, is stored in the named table."""

    origin: Origin
    key: str
    table: str
    name_source: NameSource = NameSource.DECLARED
    connection: Connection = ANY_DATABASE
    made_from: TableName | None = None
    """What `table` was made from, if the service's `NamingStrategy` may change it."""
    is_declared: bool = True
    """False for a class that may never be stored. Its table is drawn only if code uses it."""
    doubtful: bool = False
    needs_client: bool = False
    """Whether it counts only in a service that makes a client of its technology."""


def named_model(origin: Origin, key: str, name: TableName, connection: Connection = ANY_DATABASE) -> Model:
    """The finding for a model whose table is named by its library's rules."""
    source = NameSource.DECLARED if name.is_written else NameSource.CONVENTION
    return Model(origin, key, name.under(), source, connection, name)


class TableInheritance(IntEnum):
    """Says where the rows of a model that extends another are kept."""

    SHARED = 0
    """In the base's table, if the base is a model and the subclass is given no table."""
    JOINED = 1
    """Partly in its own table, and partly in the base's."""
    SEPARATE = 2
    """In its own table. The base may be there only to share code."""
    ABSTRACT = 3
    """In its own table, and the base has none."""


class ModelParent(Struct, frozen=True):
    """A finding that the model `key` extends the class `parent`. With no `key`, it is about all that extend it."""

    key: str
    parent: str
    inheritance: TableInheritance


class ModelAlias(Struct, frozen=True):
    """A finding that `key` is another name for the model `target`, as for a subclass that shares its table."""

    path: str
    key: str
    target: str


class Association(Struct, frozen=True):
    """A finding that a model's field leads to the rows of another model."""

    origin: Origin
    key: str
    field: str
    target: str
    join_table: TableName | None = None
    """The join table, if any. In its name, `{owner}` and `{target}` stand for the two models' tables."""
    is_owned: bool = False
    """Whether the foreign key lies in the table of the model that has the field."""
    through: str = ""
    """The key of the model that joins the two, if the project declares one."""
    inverse_of: str = ""
    """The field of the other model that declares this relation, and so its join table."""


class TableAccess(Struct, frozen=True):
    """A finding that code reads or writes a table."""

    origin: Origin
    relation: Relation
    ref: TableRef
    connection: Connection = ANY_DATABASE
    doubtful: bool = False
    links_rows: bool = False
    """Whether it changes which rows are related, and so writes the join table where there is one."""
    needs_client: bool = False
    """Whether it counts only in a service that makes a client of its technology."""


class SchemaChange(Struct, frozen=True):
    """A finding that a table is altered or renamed, or created (with no `before`), or dropped (with no `after`)."""

    origin: Origin
    before: str
    after: str
    connection: Connection = ANY_DATABASE
    naming: TableNaming | None = None
    """The library whose strategy may rewrite the names, if any."""
    columns: tuple[ColumnChange, ...] = ()


class ModelColumns(Struct, frozen=True):
    """A finding that the table of the model `key` has these columns."""

    key: str
    path: str
    columns: tuple[tuple[str, str], ...]
    """Each name, with the key of its field's class if it has one. A field whose class is a model is no column."""


class ForeignKey(Struct, frozen=True):
    """A finding that a column of the model `key` refers to the rows of another table."""

    origin: Origin
    key: str
    target: TableRef
