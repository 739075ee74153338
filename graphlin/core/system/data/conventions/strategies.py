"""Finds the options by which a service changes how its ORM names tables, such as Sequelize's `freezeTableName`."""

import re
from collections.abc import Callable, Iterator, Sequence

from msgspec.structs import replace

from graphlin.core.facts.expressions import Record, Text
from graphlin.core.link.values import Instance, Literal, Values
from graphlin.core.system.data.calls import is_true, switch
from graphlin.core.system.data.clients import ANY_DATABASE, StoreLocator
from graphlin.core.system.data.conventions.node import SEQUELIZE_OPTIONS
from graphlin.core.system.data.drivers import SqlDriver
from graphlin.core.system.data.model_index import Strategies
from graphlin.core.system.data.naming import NamingStrategy, TableNaming
from graphlin.core.system.data.orm_files import PERSISTENCE, SEQUELIZE, SEQUELIZE_SWITCHES
from graphlin.core.system.data.rules import ConventionKeys
from graphlin.core.system.data.table_resolver import TableResolver
from graphlin.core.system.file_context import fields_of
from graphlin.core.system.packs.rules import FIRST, keyword
from graphlin.core.system.system_context import SystemContext

_SCRIPT = re.compile(r"(^|/)(config|database|db|sequelize)([./-][\w.-]+)?\.[cm]?[jt]s$")
_PLAIN_JPA = NamingStrategy("", TableNaming.JPA, is_snake=False, joins_by_target=True)
_SPRING = NamingStrategy("", TableNaming.JPA, is_snake=True)


def fixed(strategy: NamingStrategy) -> Callable[[TableResolver, ConventionKeys], Iterator[NamingStrategy]]:
    """Make a convention for calls that choose a strategy just by being made, as `UseSnakeCaseNamingConvention` does."""
    return lambda tables, rule: (replace(strategy, path=match.site.file.path) for match in tables.matches(rule))


spring = fixed(_SPRING)
plain_jpa = fixed(_PLAIN_JPA)
entity_framework = fixed(NamingStrategy("", TableNaming.SAME, is_snake=True))
kysely = fixed(NamingStrategy("", TableNaming.KYSELY, is_snake=True))


def gorm(tables: TableResolver, rule: ConventionKeys) -> Iterator[NamingStrategy]:
    """Find GORM's `TablePrefix`, `NoLowerCase` and `SingularTable`, which is a method in its first version."""
    context = tables.context
    for site in (match.site for match in tables.matches(rule)):
        is_singular = switch(context, site, "SingularTable") or is_true(context.argument(site, FIRST))
        prefix, is_snake = tables.text(site, keyword("TablePrefix")), not switch(context, site, "NoLowerCase")
        keywords = site.call.keywords or {}
        is_custom = "NameReplacer" in keywords or (
            "TablePrefix" in keywords and not prefix and type(keywords["TablePrefix"]) is not Text
        )
        yield NamingStrategy(site.file.path, TableNaming.GORM, prefix, is_singular, is_snake, is_custom=is_custom)


def typeorm(tables: TableResolver, rule: ConventionKeys) -> Iterator[NamingStrategy]:
    """Find TypeORM's `entityPrefix`, and a `namingStrategy` of the project's own that renames tables."""
    for site in (match.site for match in tables.matches(rule)):
        given = (each for each in tables.context.argument(site, keyword("namingStrategy")) if type(each) is Instance)
        is_custom = any(tables.members.declared(tables.members.lineage(each.cls), "tableName", each) for each in given)
        if (prefix := tables.text(site, keyword("entityPrefix"))) or is_custom:
            yield NamingStrategy(site.file.path, TableNaming.SNAKE, prefix, is_custom=is_custom)


def mongoose(tables: TableResolver, rule: ConventionKeys) -> Iterator[NamingStrategy]:
    """Find `mongoose.pluralize(null)`, after which a collection has its model's name, or one given a function."""
    for site in (match.site for match in tables.matches(rule) if match.site.call.arguments):
        is_null = site.call.arguments[0] is None
        yield NamingStrategy(site.file.path, TableNaming.MONGOOSE, is_singular=is_null, is_custom=not is_null)


def sequelize(tables: TableResolver, rule: ConventionKeys) -> Iterator[NamingStrategy]:
    """Find Sequelize's `define` options: given to a connection, or kept for each environment in a file of their own."""
    context, file = tables.context, tables.context.file
    found = Values()
    for site in (match.site for match in tables.matches(rule) if match.site.call.arguments):
        is_singular, is_snake = tables.connection_defaults(SEQUELIZE_OPTIONS, site) or (None, None)
        yield NamingStrategy(file.path, TableNaming.PLURAL, "", is_singular, is_snake, is_of_connection=True)
    for written in (each.value for each in file.bindings) if _SCRIPT.search(file.path) else ():
        for record in (written, *written.values) if type(written) is Record else ():
            found += fields_of(context, (Literal(file, record),), "define") if type(record) is Record else ()
    for options in found:
        is_singular, is_snake = (is_true(fields_of(context, (options,), name)) for name in SEQUELIZE_SWITCHES)
        if is_singular or is_snake:
            yield NamingStrategy(file.path, TableNaming.PLURAL, is_singular=is_singular, is_snake=is_snake)


def service_strategies(findings: Sequence[object], system: SystemContext, stores: StoreLocator) -> Strategies:
    """Gather each service's strategies, from its code and its configuration."""
    stated = [
        *(replace(_PLAIN_JPA, path=file.path) for file, _ in system.readings(PERSISTENCE)),
        *(
            NamingStrategy(file.path, TableNaming.PLURAL, "", singular, snake)
            for file, (singular, snake) in system.readings(SEQUELIZE)
        ),
        *(each for each in findings if type(each) is NamingStrategy),
    ]
    found: dict[tuple[str | None, TableNaming], NamingStrategy] = {}
    of_sequelize: dict[str | None, list[NamingStrategy]] = {}
    for each in stated:
        # Services that are built from one folder share its configuration, whichever of them imports it.
        for runner in system.runners_of_file(each.path):
            found[runner.folder, each.naming] = each
            if each.naming is TableNaming.PLURAL:
                of_sequelize.setdefault(runner.folder, []).append(each)
    found |= {(folder, TableNaming.PLURAL): _of_any_connection(each) for folder, each in of_sequelize.items()}
    for part in system.parts:
        for key, setting in system.settings(part).items():
            if key.startswith("quarkus"):
                found.setdefault((part.folder, TableNaming.JPA), _PLAIN_JPA)
            if key.endswith(("physicalstrategy", "physicalnamingstrategy")):
                known = found.get((part.folder, TableNaming.JPA), NamingStrategy("", TableNaming.JPA))
                is_custom = not setting.value.startswith(("org.hibernate.", "org.springframework."))
                is_snake = "Standard" not in setting.value
                found[part.folder, TableNaming.JPA] = replace(known, is_snake=is_snake, is_custom=is_custom)
    lengths = {each.technology: each.max_name_length for each in system.rules.all(SqlDriver) if each.max_name_length}

    def strategy(path: str, naming: TableNaming) -> NamingStrategy:
        if naming is TableNaming.DJANGO:
            engines = (
                stores.locate(runner, ANY_DATABASE, path).part.technology for runner in system.runners_of_file(path)
            )
            return NamingStrategy("", naming, max_length=next(filter(None, map(lengths.get, engines)), 0))
        known = [each for runner in system.runners_of_file(path) if (each := found.get((runner.folder, naming)))]
        if not known:
            return NamingStrategy("", naming, rivals=(_SPRING, _PLAIN_JPA) if naming is TableNaming.JPA else ())
        return replace(known[0], rivals=(*known[0].rivals, *known[1:]))

    return strategy


def _of_any_connection(stated: list[NamingStrategy]) -> NamingStrategy:
    """The strategy for a model whose connection is unknown: the likeliest, with the others as its rivals."""
    if not all(each.is_of_connection for each in stated):  # A connection whose options are unread loads that file.
        stated = [each for each in stated if each.is_singular is not None]
    likeliest = max(reversed(stated), key=lambda each: bool(each.is_singular or each.is_snake))
    return replace(likeliest, rivals=tuple(stated))
