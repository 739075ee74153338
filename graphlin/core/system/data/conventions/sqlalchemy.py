"""How SQLAlchemy, SQLModel and Flask-SQLAlchemy name a class's table and declare its relationships."""

from collections.abc import Iterator

from inflection import pluralize, underscore

from graphlin.core.facts.expressions import Attribute, Expression, Name, Result, Template, Text
from graphlin.core.facts.file import FileFacts
from graphlin.core.link.values import Class, Foreign, Function
from graphlin.core.system.call_values import flattened
from graphlin.core.system.data.calls import is_true
from graphlin.core.system.data.findings import Association, Model, ModelAlias, ModelParent, TableInheritance
from graphlin.core.system.data.naming import in_schema, written_name
from graphlin.core.system.data.rules import ConventionKeys
from graphlin.core.system.data.sql import parse_table
from graphlin.core.system.data.table_resolver import TableResolver
from graphlin.core.system.definitions import short_name
from graphlin.core.system.file_context import fields_of
from graphlin.core.system.packs.rules import FIRST, keyword, matches
from graphlin.core.system.strings import is_known, plain

_TABLE_MEMBERS = frozenset({"__tablename__", "__table__", "table="})
_STRING_METHODS = {"lower": 0, "upper": 0, "removeprefix": 1, "removesuffix": 1, "replace": 2}
"""Each with its number of arguments."""


def declared_models(tables: TableResolver, rule: ConventionKeys) -> Iterator[object]:
    """Find the file's SQLAlchemy model classes, with the table and the relationships of each."""
    file, is_imported = tables.context.file, not tables.context.packages.isdisjoint(rule.packages)
    for cls in tables.own_classes():
        own, called = cls.definition.members or {}, (file.calls[at].name for at in cls.definition.calls)
        is_likely = is_imported or not _TABLE_MEMBERS.isdisjoint(own) or any(name in rule.calls for name in called)
        if not is_likely or not cls.definition.bases or _is_set(tables, cls, "__abstract__"):
            continue
        if _may_be_mapped(tables, rule, cls):
            parent = next((base for base in tables.ancestors(cls) if _has_table(tables, rule, base)), None)
            # A name that is inherited from no model comes from a mixin.
            key, table = (
                tables.key(cls),
                _table(tables, cls) or ("" if parent else tables.member_text(cls, "__tablename__")),
            )
            # With no column of its own to join on, Flask-SQLAlchemy keeps a subclass in its base's table.
            is_flask = any(base.endswith("SQLAlchemy().Model") for base in tables.foreign_bases(cls))
            is_bare = is_flask and [*tables.members.bases(cls)] == [parent] and not any(tables.field_calls(cls))
            if table and not is_bare:
                yield Model(tables.origin(cls), key, in_schema(_schema(tables, cls), table))
                is_concrete = is_true(fields_of(tables.context, tables.members.of(cls, "__mapper_args__"), "concrete"))
                if parent and not is_concrete:
                    yield ModelParent(key, tables.key(parent), TableInheritance.JOINED)
            elif parent:  # Single-table inheritance.
                yield ModelAlias(file.path, key, tables.key(parent))
            if table or parent:
                yield ModelAlias(file.path, f"alchemy:{short_name(cls)}", key)
                yield from _relationships(tables, cls)


def _schema(tables: TableResolver, cls: Class) -> str:
    """The schema in a class's `__table_args__`, which is a dictionary or a tuple that ends in one."""
    context = tables.context
    given = fields_of(context, tuple(flattened(context, tables.members.of(cls, "__table_args__"))), "schema")
    return next(filter(is_known, map(plain, context.texts.of(given))), "")


def _is_set(tables: TableResolver, cls: Class, name: str) -> bool:
    return is_true(tables.members.own(cls, name, cls) or ())


def _may_be_mapped(tables: TableResolver, rule: ConventionKeys, cls: Class) -> bool:
    is_named = tables.members.declared(tables.members.lineage(cls), "__tablename__", cls) is not None
    return bool(cls.definition.bases) and (
        is_named or any(matches(base, rule.bases) for base in tables.foreign_bases(cls))
    )


def _has_table(tables: TableResolver, rule: ConventionKeys, cls: Class) -> bool:
    """Whether a base class is a model, and so neither a mixin nor the declarative base itself."""
    return _may_be_mapped(tables, rule, cls) and not _is_set(tables, cls, "__abstract__") and bool(_table(tables, cls))


def imperative_models(tables: TableResolver, rule: ConventionKeys) -> Iterator[Model]:
    """Find the classes that a call such as `map_imperatively(User, users)` ties to tables."""
    for match in tables.matches(rule):
        for model, table in zip(*(tables.of_argument(match.site, position) for position in (0, 1)), strict=False):
            if table.table:
                yield Model(tables.context.origin(match.site), model.key, table.table)


def _table(tables: TableResolver, cls: Class) -> str:
    """The name of a class's own table, or nothing if it has none."""
    name, own = short_name(cls), tables.project.members(cls.file, cls.definition)
    if "__table__" in own:
        return next((each.table for each in tables.of(tables.members.of(cls, "__table__"))), "")
    given = tables.members.of(cls, "__tablename__")
    method = next((each for each in given if type(each) is Function), None)
    if method is None and "__tablename__" in own:
        return tables.member_text(cls, "__tablename__")
    bases = tables.foreign_bases(cls)
    if any(base.startswith("sqlmodel") for base in bases) and not _is_set(tables, cls, "table="):
        return ""
    if method is not None:
        is_root = any(type(base) is Foreign and "DeclarativeBase" in base.name for base in tables.members.bases(cls))
        # A class that has such a method itself is mostly a base or a mixin.
        if "__tablename__" in own and (is_root or not _has_own_key(tables, cls)):
            return ""
        file, returns = tables.project.whole(method.file), method.definition.returns
        return _computed(file, returns[-1], name) if returns else ""
    if any(base.startswith("sqlmodel") for base in bases):
        return name.lower()
    is_flask = any(base.endswith("SQLAlchemy().Model") for base in bases)
    return underscore(name) if is_flask and _has_own_key(tables, cls) else ""


def _computed(file: FileFacts, expression: Expression | None, name: str, seen: tuple[object, ...] = ()) -> str:
    """Work out what a `__tablename__` method makes of the class's name, as in `cls.__name__.lower() + "s"`."""

    def of(inner: Expression | None) -> str:
        return "" if inner in seen else _computed(file, inner, name, (*seen, inner))

    match expression:
        case Text(value=value):
            return value or ""
        case Attribute(name="__name__"):
            return name
        case Name(bindings=(*_, last)):
            return of(file.bindings[last].value)
        case Template(pieces=pieces, holes=holes):
            filled = [*map(of, holes)]
            return "".join(map(str.__add__, pieces, (*filled, ""))) if all(filled) else ""
        case Result(call=index):
            call = file.calls[index]
            receiver = of(call.callee.base) if type(call.callee) is Attribute else ""
            given = [*map(of, call.arguments)]
            if receiver and _STRING_METHODS.get(call.name) == len(given):
                return str(getattr(receiver, call.name)(*given))
            # Any other function is taken for one of the two that such methods use.
            subject = (given[-1] if given and type(call.arguments[-1]) is not Text else receiver) or name
            return pluralize(subject) if "plural" in call.name else underscore(subject)
    return ""


def _has_own_key(tables: TableResolver, cls: Class) -> bool:
    """Whether a class has a primary key that is not another model's, so that Flask-SQLAlchemy gives it a table."""
    for base in (each for each in tables.members.lineage(cls) if type(each) is Class):
        if any("primary_key" in (site.call.keywords or ()) for _, _, site in tables.field_calls(base)):
            is_model = any(name.endswith(".Model") for name in tables.foreign_bases(base))
            return base == cls or not is_model or _is_set(tables, base, "__abstract__")
    return False


def _relationships(tables: TableResolver, cls: Class) -> Iterator[Association]:
    context = tables.context
    for name, binding, site in tables.field_calls(cls):
        if site.call.name in ("relationship", "Relationship"):
            written = tables.text(site, FIRST)
            targets = tables.of_argument(site, 0) or tables.of_declared(cls.file, binding)
            target = f"alchemy:{written}" if written else targets[0].key if targets else ""
            through = tables.of(context.argument(site, keyword("secondary")))
            join = through[0].table if through else tables.text(site, keyword("secondary"))
            for link in (each for each in context.argument(site, keyword("link_model")) if type(each) is Class):
                join = _table(tables, link)
            yield Association(
                tables.origin(cls, binding), tables.key(cls), name, target, written_name(parse_table(join))
            )
