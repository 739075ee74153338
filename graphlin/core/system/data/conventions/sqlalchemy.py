"""How SQLAlchemy, SQLModel and Flask-SQLAlchemy name a class's table and declare its relationships."""

from collections.abc import Iterator

from inflection import underscore

from graphlin.core.link.values import Class, Function
from graphlin.core.system.data.findings import Association, Model, ModelAlias
from graphlin.core.system.data.rules import ConventionKeys
from graphlin.core.system.data.table_resolver import TableResolver, short_name
from graphlin.core.system.packs.rules import FIRST, keyword, matches

_TABLE_MEMBERS = frozenset({"__tablename__", "__table__", "table="})


def declared_models(tables: TableResolver, rule: ConventionKeys) -> Iterator[Model | ModelAlias | Association]:
    """Find the file's SQLAlchemy model classes, with the table and the relationships of each."""
    file, is_imported = tables.context.file, not tables.context.packages.isdisjoint(rule.packages)
    for cls in tables.own_classes():
        own, called = cls.definition.members or {}, (file.calls[at].name for at in cls.definition.calls)
        is_likely = is_imported or not _TABLE_MEMBERS.isdisjoint(own) or any(name in rule.calls for name in called)
        if not is_likely or "__abstract__" in own or not cls.definition.bases:
            continue
        lineage = tables.members.lineage(cls)
        if "__tablename__" in own or any(matches(base, rule.bases) for base in tables.foreign_bases(cls)):
            key = tables.key(cls)
            if table := _table(tables, cls):
                yield Model(tables.origin(cls), key, table)
                yield ModelAlias(file.path, f"alchemy:{short_name(cls)}", key)
                yield from _relationships(tables, cls)
            elif len(lineage) > 1 and type(lineage[1]) is Class:  # Single-table inheritance, if that has a table.
                yield ModelAlias(file.path, key, tables.key(lineage[1]))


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
    if any(base.startswith("sqlmodel") for base in bases):
        return name.lower() if "table=" in own else ""
    if method is not None and method.definition.name != f"{cls.definition.name}.__tablename__":
        # An inherited method derives the name from the class's. Its calls show how.
        called = [call.name for call in tables.project.body(method.file, method.definition)]
        if called in (["lower"], ["upper"]):
            return name.lower() if called == ["lower"] else name.upper()
        return underscore(name) if called else name
    is_flask = any(base.endswith("SQLAlchemy().Model") for base in bases)
    return underscore(name) if is_flask and _has_own_key(tables, cls) else ""


def _has_own_key(tables: TableResolver, cls: Class) -> bool:
    """Whether a class has a primary key that is not another model's, so that Flask-SQLAlchemy gives it a table."""
    for base in (each for each in tables.members.lineage(cls) if type(each) is Class):
        if any("primary_key" in (site.call.keywords or ()) for _, _, site in tables.field_calls(base)):
            is_model = any(name.endswith(".Model") for name in tables.foreign_bases(base))
            return base == cls or not is_model or "__abstract__" in tables.project.members(base.file, base.definition)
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
            yield Association(tables.origin(cls, binding), tables.key(cls), name, target, join)
