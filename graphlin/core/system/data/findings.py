"""What files say of tables. A model's table may be named in another file, so the two meet only when they are drawn."""

from enum import IntEnum

from attrs import frozen

from graphlin.core.system.data.clients import ANY_DATABASE, Connection
from graphlin.core.system.file_context import Origin
from graphlin.model.graph import Relation


@frozen
class Subject:
    """What a call is about: a model, known by its key, or else a table, known by its name. With neither, the store."""

    key: str = ""
    """A class's node id, or a name in a library's registry, such as `mongoose:User`."""
    table: str = ""
    fields: tuple[str, ...] = ()
    """The relations followed from there. Those that the model does not declare are passed over."""


class Naming(IntEnum):
    """How a table's name is known. A later way overrides an earlier one."""

    CLASS = 0
    CONVENTION = 1
    DECLARED = 2
    CONFIGURED = 3


@frozen
class Model:
    origin: Origin
    key: str
    table: str
    naming: Naming = Naming.DECLARED
    connection: Connection = ANY_DATABASE
    singular: str = ""
    """Set where a `Strategy` may change the table's name."""


@frozen
class Strategy:
    """A service's own way to derive a table's name from a model's."""

    path: str
    prefix: str
    is_singular: bool


@frozen
class Alias:
    """Another key for a model: its name in a registry, or a subclass that shares its table."""

    path: str
    key: str
    target: str


@frozen
class Association:
    origin: Origin
    key: str
    field: str
    target: str
    join_table: str = ""
    """`{owner}` and `{target}` stand for the two models' tables."""
    is_owned: bool = False
    """The foreign key lies in the table of the model that has the field."""


@frozen
class Access:
    origin: Origin
    relation: Relation
    subject: Subject
    connection: Connection = ANY_DATABASE
    doubtful: bool = False
    linking: bool = False
    """It changes which rows are related, and so writes the join table where there is one."""
    needs_client: bool = False
    """It counts only in a service that makes a client of its technology."""


@frozen
class Change:
    """A step of a schema: with no `before` it creates a table, and with no `after` it drops one."""

    origin: Origin
    before: str
    after: str
    connection: Connection = ANY_DATABASE
