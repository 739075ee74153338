"""Finds the classes that an annotation or a library's base class makes models, as the packs' rules describe."""

from collections.abc import Iterator

from msgspec.structs import replace

from graphlin.core.link.values import Class, Foreign, Values
from graphlin.core.system.data.calls import call_origin, decorated_definition, find_calls, is_true
from graphlin.core.system.data.clients import Connection
from graphlin.core.system.data.findings import Model, ModelAlias, ModelParent, NameSource, TableInheritance, named_model
from graphlin.core.system.data.naming import TableName
from graphlin.core.system.data.rules import ModelAnnotation, ModelBase
from graphlin.core.system.data.table_resolver import TableResolver
from graphlin.core.system.definitions import short_name
from graphlin.core.system.file_context import fields_of
from graphlin.core.system.packs.rules import matches
from graphlin.core.system.strings import is_known, plain


def annotated_models(tables: TableResolver) -> Iterator[Model | ModelParent]:
    """Find the file's classes that an annotation such as `@Entity` marks."""
    context = tables.context
    for rule, site in ((mark.rule, mark.site) for mark in find_calls(context, ModelAnnotation)):
        origin = call_origin(context, site, may_decorate=True)
        if not origin.owner.startswith("class:"):
            continue
        cls, given = Class(context.file, decorated_definition(site)), tables.text(site, rule.name)
        if rule.shares_table:
            yield from (
                ModelParent(origin.owner, tables.key(each), TableInheritance.SHARED) for each in tables.ancestors(cls)
            )
            continue
        name = tables.table_name(rule, site, given or short_name(cls))
        model = named_model(origin, tables.key(cls), name, Connection(rule.technology))
        source = model.name_source if given or name.is_written else NameSource.CLASS
        if "#{" not in name.name:  # Spring works such a name out at run time.
            yield replace(model, name_source=source, is_declared=rule.declares or name.is_written)


def subclass_models(tables: TableResolver, rule: ModelBase) -> Iterator[Model | ModelAlias | ModelParent]:
    """Find the file's classes that are models because they extend a base class that the rule names."""
    is_imported = not rule.packages or not tables.context.packages.isdisjoint(rule.packages)
    for cls in tables.own_classes():
        is_likely = is_imported or rule.table_attribute.partition(".")[0] in (cls.definition.members or ())
        if not (is_likely and cls.definition.bases and _is_model(tables, rule, cls)):
            continue
        key, bases = tables.key(cls), [each for each in tables.ancestors(cls) if _is_model(tables, rule, each)]
        # Where bases may be abstract, any other shares its table. Elsewhere a base must ask to.
        roots = [each for each in bases if rule.abstract_attribute or _is_set(tables, each, rule.shared_attribute)]
        if rule.registry:
            yield ModelAlias(cls.file.path, f"{rule.registry}:{short_name(cls)}", key)
        if roots:
            yield ModelAlias(cls.file.path, key, tables.key(roots[-1]))
            continue
        yield from (ModelParent(key, tables.key(each), TableInheritance.SEPARATE) for each in bases)
        given = (_attribute(tables, each, rule.table_attribute) for each in (cls, *tables.ancestors(cls)))
        values = tables.context.evaluator.calls.produced(next(filter(None, given), ()))
        written = rule.table or next(filter(is_known, map(plain, tables.context.texts.of(values))), "")
        name = TableName(written or short_name(cls), rule.naming, is_written=bool(written))
        yield named_model(tables.origin(cls), key, name, Connection(rule.technology))


def _is_model(tables: TableResolver, rule: ModelBase, cls: Class) -> bool:
    lineage = tables.members.lineage(cls)[1 : 2 if rule.table else None]
    is_derived = any(type(base) is Foreign and matches(base.name, rule.bases) for base in lineage)
    return is_derived and not _is_set(tables, cls, rule.abstract_attribute)


def _is_set(tables: TableResolver, cls: Class, dotted: str) -> bool:
    return bool(dotted) and is_true(_attribute(tables, cls, dotted))


def _attribute(tables: TableResolver, cls: Class, dotted: str) -> Values:
    """The values that a class itself gives under a name such as `Settings.name`."""
    first, *rest = dotted.split(".")
    values = tables.members.own(cls, first, cls) or ()
    for name in rest:
        values = fields_of(tables.context, values, name) or tables.members.of_all(values, name)
    return values
