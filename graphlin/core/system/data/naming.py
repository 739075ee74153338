"""Works out a table's name from its model's, under the options that the model and its service give the ORM."""

from enum import StrEnum
from hashlib import md5

from inflection import underscore
from msgspec import Struct

from graphlin.core.system.data import inflections

_AFTER_SCHEMA = "\x02"
"""Separates a schema from a table's name. A dot will not do, since a quoted name or a collection's may hold one."""


def in_schema(schema: str, table: str) -> str:
    """A table's name together with its schema, as findings hold it. A schema that the name already has stays."""
    return f"{schema}{_AFTER_SCHEMA}{table}" if schema and table and _AFTER_SCHEMA not in table else table


def schema_of(table: str) -> str:
    return table.rpartition(_AFTER_SCHEMA)[0]


def without_schema(table: str) -> str:
    return table.rpartition(_AFTER_SCHEMA)[2]


class TableNaming(StrEnum):
    """How a library derives a table's name from its model's."""

    SAME = "same"
    SNAKE = "snake"
    CAMEL = "camel"
    LOWER = "lower"
    PLURAL = "plural"
    MONGOOSE = "mongoose"
    MONGOENGINE = "mongoengine"
    GORM = "gorm"
    JPA = "jpa"
    DJANGO = "django"
    KYSELY = "kysely"


class NamingStrategy(Struct, frozen=True):
    """A finding that a service changes how one library names tables. An option that is None is left as it was."""

    path: str
    naming: TableNaming
    prefix: str = ""
    is_singular: bool | None = None
    is_snake: bool | None = None
    joins_by_target: bool = False
    """Whether a join table is named after the table that it leads to, and not after the field."""
    is_custom: bool = False
    """Whether code or a setting that Graphlin cannot follow has a part in it, so that derived names are guesses."""
    max_length: int = 0
    """The length to which a derived name is shortened, as Django does it, if there is one."""
    is_of_connection: bool = False
    """Whether it is one connection's, and not from a file of options that any connection may load."""
    rivals: tuple["NamingStrategy", ...] = ()
    """Others that may apply instead. A name that one of them would change is a guess."""


class TableName(Struct, frozen=True):
    """What a table's name is made from. The model's own options override those of its service's strategy."""

    name: str
    """It is empty if only the running program knows it."""
    naming: TableNaming = TableNaming.SAME
    is_written: bool = False
    """Whether `name` was given as the table's, and is not the model's."""
    is_singular: bool | None = None
    is_snake: bool | None = None

    def under(self, strategy: NamingStrategy | None = None) -> str:
        """The table's name in a service that has this strategy, or by default."""
        strategy = strategy or NamingStrategy("", self.naming)
        is_singular = strategy.is_singular if self.is_singular is None else self.is_singular
        is_snake = strategy.is_snake if self.is_snake is None else self.is_snake
        # Spring Boot alone rewrites a name that the model gives.
        is_final = self.is_written and not (self.naming is TableNaming.JPA and is_snake)
        name = without_schema(self.name)
        name = name if is_final else _derived(name, self.naming, is_singular, is_snake)
        if not is_final and 0 < strategy.max_length < len(name):
            name = name[: strategy.max_length - 4] + md5(name.encode(), usedforsecurity=False).hexdigest()[:4]
        return name and in_schema(schema_of(self.name), strategy.prefix + name)


def _derived(name: str, naming: TableNaming, is_singular: bool | None, is_snake: bool | None) -> str:
    match naming:
        case TableNaming.SAME | TableNaming.DJANGO:
            return inflections.dotnet_snake(name) if is_snake else name
        case TableNaming.KYSELY:
            return inflections.kysely_snake(name) if is_snake else name
        case TableNaming.SNAKE:
            return underscore(name)
        case TableNaming.LOWER:
            return name.lower()
        case TableNaming.CAMEL:
            return name[:1].lower() + name[1:]
        case TableNaming.PLURAL:
            plural = inflections.sequelize_plural(name)
            return name if is_singular else inflections.snake_by_capital(plural) if is_snake else plural
        case TableNaming.MONGOOSE:
            return name if is_singular else inflections.mongoose_plural(name)
        case TableNaming.MONGOENGINE:
            return inflections.snake_by_capital(name)
        case TableNaming.GORM:
            name = name if is_snake is False else inflections.gorm_snake(name)
            return name if is_singular else inflections.gorm_plural(name)
        case TableNaming.JPA:
            return name if is_snake is False else inflections.spring_snake(name)


def written_name(name: str, naming: TableNaming = TableNaming.SAME) -> TableName | None:
    """The name of a table as the code gives it, or None if that is empty."""
    return TableName(name, naming, is_written=True) if name else None


def folded_name(name: str) -> str:
    """Normalise a table's name, so that spellings such as `OrderItems` and `order_items` compare equal."""
    name = without_schema(name)
    return name[:1].lower() + name[1:].replace("_", "").lower()
