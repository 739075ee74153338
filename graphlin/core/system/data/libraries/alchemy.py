"""How SQLAlchemy, SQLModel, Flask-SQLAlchemy and Python's document mappers name a class's table."""

from collections.abc import Iterator

from graphlin.core.link.values import Class, Foreign, Function
from graphlin.core.system.data.calls import fields_of
from graphlin.core.system.data.clients import Connection
from graphlin.core.system.data.findings import Alias, Association, Model
from graphlin.core.system.data.naming import snake
from graphlin.core.system.data.rules import MONGODB
from graphlin.core.system.data.subjects import Subjects, field_calls
from graphlin.core.system.rules import Argument, Rule, RuleTable
from graphlin.core.system.strings import plain

_COLUMNS = frozenset({"Column", "mapped_column"})
_MARKS = frozenset({"__tablename__", "__table__", "table="})
_LIBRARIES = ("sqlalchemy", "sqlmodel", "flask_sqlalchemy")
_MAPS = RuleTable([Rule("sqlalchemy*", "mapper map_imperatively")])
_NAMED_AFTER_CLASS = {"lower": str.lower, "upper": str.upper}


def alchemy_models(subjects: Subjects) -> Iterator[Model | Alias | Association]:
    file, members = subjects.context.file, subjects.context.evaluator.members
    is_imported = not subjects.context.packages.isdisjoint(_LIBRARIES)
    for cls in subjects.own_classes():
        own = cls.definition.members or {}
        is_likely = (
            is_imported
            or not _MARKS.isdisjoint(own)
            or any(file.calls[at].name in _COLUMNS for at in cls.definition.calls)
        )
        if not is_likely or "__abstract__" in own or not cls.definition.bases:
            continue
        lineage = members.lineage(cls)
        if "__tablename__" in own or any(
            type(base) is Foreign and base.name.startswith(_LIBRARIES) for base in lineage
        ):
            key, name = subjects.key(cls), cls.definition.name.rpartition(".")[2]
            if table := _table(subjects, cls, name):
                yield Model(subjects.origin(cls), key, table)
                yield Alias(file.path, f"alchemy:{name}", key)
                yield from _relationships(subjects, cls)
            elif len(lineage) > 1 and type(lineage[1]) is Class:  # Single-table inheritance, if that has a table.
                yield Alias(file.path, key, subjects.key(lineage[1]))


def imperative_models(subjects: Subjects) -> Iterator[Model]:
    """Plain classes that a call maps to their tables."""
    for match in subjects.context.matches(_MAPS):
        for model, table in zip(*(subjects.of_argument(match.site, position) for position in (0, 1)), strict=False):
            if table.table:
                yield Model(subjects.context.origin(match.site), model.key, table.table)


def _table(subjects: Subjects, cls: Class, name: str) -> str:
    evaluator, own = subjects.context.evaluator, cls.definition.members or {}
    if "__table__" in own:
        return next((each.table for each in subjects.of(evaluator.members.of(cls, "__table__"))), "")
    given = evaluator.members.of(cls, "__tablename__")
    rule = next((each for each in given if type(each) is Function), None)
    if rule is None and "__tablename__" in own:
        return subjects.member_text(cls, "__tablename__")
    bases = [base.name for base in evaluator.members.lineage(cls) if type(base) is Foreign]
    if any(base.startswith("sqlmodel") for base in bases):
        return name.lower() if "table=" in own else ""
    if rule is not None and rule.definition.name != f"{cls.definition.name}.__tablename__":
        called = [call.name for call in evaluator.project.body(rule.file, rule.definition)]
        return _NAMED_AFTER_CLASS.get(called[0], snake)(name) if len(called) == 1 else snake(name) if called else name
    is_flask = any(base.endswith("SQLAlchemy().Model") for base in bases)
    return snake(name) if is_flask and _has_own_key(subjects, cls) else ""


def _has_own_key(subjects: Subjects, cls: Class) -> bool:
    """The primary key may come from a mixin or an abstract base, but not from another model."""
    members = subjects.context.evaluator.members
    for base in members.lineage(cls):
        if type(base) is Class:
            subjects.context.evaluator.project.whole(base.file)
            if any(
                "primary_key" in (site.call.keywords or ())
                for _, _, site in field_calls(subjects.context.evaluator.project, base)
            ):
                is_model = any(type(each) is Foreign and each.name.endswith(".Model") for each in members.lineage(base))
                return base == cls or not is_model or "__abstract__" in (base.definition.members or ())
    return False


def _relationships(subjects: Subjects, cls: Class) -> Iterator[Association]:
    context = subjects.context
    for name, binding, site in field_calls(subjects.context.evaluator.project, cls):
        if site.call.name in ("relationship", "Relationship"):
            written = subjects.text(site, Argument(0))
            targets = subjects.of_argument(site, 0) or subjects.of(
                context.evaluator.instances(cls.file, binding.declared)
            )
            target = f"alchemy:{written}" if written else targets[0].key if targets else ""
            through = subjects.of(context.argument(site, Argument(None, "secondary")))
            join = through[0].table if through else subjects.text(site, Argument(None, "secondary"))
            for link in (each for each in context.argument(site, Argument(None, "link_model")) if type(each) is Class):
                context.evaluator.project.whole(link.file)
                join = _table(subjects, link, link.definition.name.rpartition(".")[2])
            yield Association(subjects.origin(cls, binding), subjects.key(cls), name, target, join)


def document_models(subjects: Subjects) -> Iterator[Model]:
    context = subjects.context
    for cls in subjects.own_classes() if context.packages & {"beanie", "mongoengine"} else ():
        members, name = context.evaluator.members, cls.definition.name.rpartition(".")[2]
        bases = {base.name for base in members.lineage(cls) if type(base) is Foreign}
        if "beanie.Document" in bases:
            table = next((subjects.member_text(each, "name") for each in members.of(cls, "Settings")), "") or name
        elif bases & {"mongoengine.Document", "mongoengine.DynamicDocument"}:
            table = next(
                map(plain, context.texts.of(fields_of(context, members.of(cls, "meta"), "collection"))), snake(name)
            )
        else:
            continue
        yield Model(subjects.origin(cls), subjects.key(cls), table, connection=Connection(MONGODB))
