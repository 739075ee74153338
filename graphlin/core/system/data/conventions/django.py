"""Finds the tables of Django's models, the views that use them, and the stores that its settings name."""

import re
from collections.abc import Iterator

from graphlin.core.facts.expressions import MODULE, Defined
from graphlin.core.link import containers
from graphlin.core.link.nodes import folders_of
from graphlin.core.link.values import Class, Foreign, Instance, Literal, Module, Site, Values
from graphlin.core.system.data.calls import as_written, call_origin, is_true, line_origin
from graphlin.core.system.data.clients import Connection, OpenedClient
from graphlin.core.system.data.drivers import SqlDrivers
from graphlin.core.system.data.findings import (
    Association,
    Model,
    ModelAlias,
    ModelParent,
    TableAccess,
    TableInheritance,
    TableRef,
    named_model,
)
from graphlin.core.system.data.naming import TableName, TableNaming, written_name
from graphlin.core.system.data.rules import ConventionKeys
from graphlin.core.system.data.sql import parse_table
from graphlin.core.system.data.table_resolver import TableResolver
from graphlin.core.system.definitions import short_name
from graphlin.core.system.file_context import FileContext, Origin, fields_of
from graphlin.core.system.packs.rules import ArgumentPlace, keyword, matches
from graphlin.core.system.strings import plain
from graphlin.core.system.technologies import SQL
from graphlin.model.graph import Relation

_APP_FILES = ("apps.py", "migrations/__init__.py")
_USER_MODEL = "django:<user>"
_JOIN_TABLE = TableName("{owner}_{field}", TableNaming.DJANGO)
_GIVEN_BY_FRAMEWORK = re.compile(
    r"\?\.(serializer|form|instance|(\w+\.)?(object|instance|get_object\(\)|get_serializer\(\)|get_form\(\)))\.\w+"
)
"""Calls on what Django gives a view, a form or a serializer: a row of its model, or a way to save one."""
_PLAIN_BASE = re.compile(r"(builtins\.)?object|(abc|typing|enum|django|rest_framework|django_filters)\..*")
"""Matches the libraries' classes that make no model, unless a rule says that they do."""
_GENERIC_VIEW = re.compile(r"(django|rest_framework)\..*(View|ViewSet|ModelMixin)")
_WRITING_VIEW = re.compile(r"\.ModelViewSet|Create|Update|Destroy|Delete")
_READING_VIEW = re.compile(r"ModelViewSet|List|Retrieve|Detail|Update|Destroy|Delete")


def classes(tables: TableResolver, rule: ConventionKeys) -> Iterator[object]:
    """Find the file's Django models, the views, forms and serializers that use them, and `AUTH_USER_MODEL`."""
    context = tables.context
    file, members = context.file, context.evaluator.members
    is_likely = "models" in file.path or not context.packages.isdisjoint(rule.packages)
    for cls in tables.own_classes() if is_likely else ():
        bases = tables.foreign_bases(cls)
        if _is_model(tables, rule, cls):
            yield from _model(tables, rule, cls)
        elif views := " ".join(filter(_GENERIC_VIEW.fullmatch, bases)):
            yield from _view(tables, cls, views)
        elif any(base.startswith(("django.", "rest_framework.")) for base in bases):
            metas = members.declared(members.lineage(cls), "Meta", cls) or ()
            for model in tables.of(members.of_all(metas, "model")):  # A form or a serializer.
                yield ModelAlias(file.path, tables.key(cls), model.key)
                yield from _overrides(context, cls, model)
    if "AUTH_USER_MODEL" in file.exports and (label := tables.member_text(Module(file), "AUTH_USER_MODEL")):
        yield ModelAlias(file.path, _USER_MODEL, f"django:{label.lower()}")


def _model(tables: TableResolver, rule: ConventionKeys, cls: Class) -> Iterator[object]:
    """Give the findings for one Django model: its table, its other names, its relations and its managers."""
    members, path = tables.members, cls.file.path
    if _is_abstract(tables, cls):
        return
    key, name = tables.key(cls), short_name(cls).lower()
    label = _option(tables, cls, "app_label") or _app_label(tables, path)
    yield ModelAlias(path, f"django:{label.lower()}.{name}", key)
    parents = [
        base for base in tables.ancestors(cls) if _is_model(tables, rule, base) and not _is_abstract(tables, base)
    ]
    if any(is_true(members.of(meta, "proxy")) for meta in _metas(tables, cls)):
        yield from (ModelAlias(path, key, tables.key(base)) for base in parents[:1])
        for library_model in () if parents else tables.of(members.bases(cls)):
            yield from (Model(tables.origin(cls), key, table) for table in (library_model.table,) if table)
        return
    written = _option(tables, cls, "db_table")
    table = TableName(parse_table(written) if written else f"{label}_{name}", TableNaming.DJANGO, bool(written))
    yield named_model(tables.origin(cls), key, table)
    yield from (ModelParent(key, tables.key(base), TableInheritance.JOINED) for base in parents)
    has_permissions = any(base.endswith((".AbstractUser", ".PermissionsMixin")) for base in tables.foreign_bases(cls))
    for field in ("groups", "user_permissions") if has_permissions and not parents else ():
        yield Association(tables.origin(cls), key, field, "", _JOIN_TABLE)
    inherited = {each for base in parents for each in members.lineage(base)}
    for holder in (each for each in (cls, *tables.ancestors(cls)) if each not in inherited):
        for field, binding, site in tables.field_calls(holder):
            if site.call.name in rule.calls:
                yield from _relation(tables, cls, label, field, site, tables.origin(holder, binding))
            elif holder == cls:
                for made in (each.cls for each in members.of(cls, field) if type(each) is Instance):
                    if any(base.endswith("Manager") for base in tables.foreign_bases(made)):
                        yield ModelAlias(path, tables.key(made), key)


def _is_model(tables: TableResolver, rule: ConventionKeys, cls: Class) -> bool:
    """Whether a class extends a known base of models, or extends another library's class and has a model's fields."""
    bases = tables.foreign_bases(cls)
    if any(matches(base, rule.bases) for base in bases):
        return True
    if all(map(_PLAIN_BASE.fullmatch, bases)):
        return False
    sites = (site for holder in (cls, *tables.ancestors(cls)) for _, _, site in tables.field_calls(holder))
    fields = (site for site in sites if site.call.name.endswith("Field") or site.call.name in rule.calls)
    callees = (callee for site in fields for callee in tables.context.evaluator.calls.callees(site))
    return any(type(each) is Foreign and matches(each.name, rule.fields) for each in callees)


def _metas(tables: TableResolver, cls: Class) -> list[Class]:
    return [each for each in tables.members.own(cls, "Meta", cls) or () if type(each) is Class]


def _is_abstract(tables: TableResolver, cls: Class) -> bool:
    """Whether a model's `Meta` says so, or a plain class that it extends. Django clears it in a model's `Meta`."""
    for meta in _metas(tables, cls):
        for holder in (meta, *tables.ancestors(meta)):
            outer = Class(holder.file, holder.definition.parent)
            if holder != meta and short_name(holder) == "Meta" and outer.index != MODULE and outer.definition.bases:
                return False
            if (given := tables.members.own(holder, "abstract", holder)) is not None:
                return is_true(given)
    return False


def _option(tables: TableResolver, cls: Class, name: str) -> str:
    """The text of an option in a model's `Meta` or, if it has none, in that of its nearest abstract base."""
    holders = (cls, *(base for base in tables.ancestors(cls) if _is_abstract(tables, base)))
    given = next((tables.members.of(meta, name) for holder in holders for meta in _metas(tables, holder)), ())
    return next(map(plain, tables.context.texts.of(given)), "")


def _relation(
    tables: TableResolver, cls: Class, label: str, field: str, site: Site, origin: Origin
) -> Iterator[Association]:
    """Give the two relations that a field such as `ForeignKey` makes: its own, and the reverse that Django adds."""
    key, kind, name = tables.key(cls), site.call.name, short_name(cls).lower()

    def model_key(place: ArgumentPlace) -> str:
        given, written = tables.context.argument(site, place), tables.text(site, place).lower()
        if any(type(each) is Foreign and each.name.endswith("AUTH_USER_MODEL") for each in given):
            return _USER_MODEL
        if written:
            return key if written == "self" else f"django:{written if '.' in written else f'{label.lower()}.{written}'}"
        return next((each.key for each in tables.of(given)), "")

    target, is_many = model_key(ArgumentPlace(0, ("to",))), kind == "ManyToManyField"
    join = written_name(parse_table(tables.text(site, keyword("db_table")))) or _JOIN_TABLE
    is_joined = is_many and "through" not in (site.call.keywords or ())
    through = model_key(keyword("through"))
    yield Association(origin, key, field, target, join if is_joined else None, not is_many, through)
    reverse = tables.text(site, keyword("related_name")) or _option(tables, cls, "default_related_name")
    reverse = reverse.replace("%(class)s", name).replace("%(app_label)s", label.lower())
    default = name if kind == "OneToOneField" else f"{name}_set"
    yield Association(origin, target, reverse or default, key, inverse_of=field)


def _app_label(tables: TableResolver, path: str) -> str:
    """The label of a file's Django app, which starts its tables' names: the app's folder, or what `apps.py` says."""
    project = tables.project
    home = re.sub(r"(^|/)models(/.*|\.py)$|(^|/)[^/]*$", "", path, count=1)
    # A module that lies deeper in an app belongs to that app.
    homes = (each for each in (home, *folders_of(home)) for mark in _APP_FILES if project.file(f"{each}/{mark}"))
    home = next(homes, home)
    if (apps := project.file(f"{home}/apps.py".lstrip("/"))) is not None:
        for value in (binding.value for binding in project.whole(apps).bindings):
            if type(value) is Defined and (label := tables.member_text(Class(apps, value.definition), "label")):
                return label
    return home.rpartition("/")[2] or project.name


def _view(tables: TableResolver, cls: Class, bases: str) -> Iterator[TableAccess]:
    """Find the reads and writes of a model that a generic view, such as `ListView`, makes through Django's code."""
    members = tables.members
    names = ("model", "queryset", "serializer_class", "form_class")
    declared = (members.declared(members.lineage(cls), name, cls) for name in names)
    models: list[TableRef] = next(filter(None, (tables.of(values or ()) for values in declared)), [])
    for relation, pattern in ((Relation.READS, _READING_VIEW), (Relation.WRITES, _WRITING_VIEW)):
        yield from (TableAccess(tables.origin(cls), relation, model) for model in models if pattern.search(bases))
    yield from (access for model in models for access in _overrides(tables.context, cls, model))


def _overrides(context: FileContext, cls: Class, model: TableRef) -> Iterator[TableAccess]:
    """Find where the methods of a view, form or serializer read or write its model, as `form.save()` does."""
    for site in context.named(("save", "delete", "get_object", "get_queryset")):
        call = site.call
        if call.owner != MODULE and cls.file.definitions[call.owner].parent == cls.index:
            if call.name.startswith("get_"):
                yield TableAccess(call_origin(context, site), Relation.READS, model)
            elif _GIVEN_BY_FRAMEWORK.fullmatch(as_written(cls.file, call.callee).name):
                yield TableAccess(call_origin(context, site), Relation.WRITES, model)


def database_settings(tables: TableResolver, rule: ConventionKeys) -> Iterator[OpenedClient]:
    """Find the connection to the default database, in the `DATABASES` of a Django settings file."""
    context = tables.context
    # The entry may be any of several records, each with an engine and an address of its own.
    for origin, values in ((origin, (each,)) for origin, found in _default_of(context, "DATABASES") for each in found):
        dialects = map(plain, context.texts.of(fields_of(context, values, "ENGINE")))
        addresses = context.texts.of(fields_of(context, values, "HOST") or values)
        for engine in context.rules.derived(SqlDrivers).engines(dialects) or [SQL]:
            yield OpenedClient(origin, Connection(engine, addresses), serves_mapper=True)


def cache_settings(context: FileContext, technology: str) -> Iterator[OpenedClient]:
    """The default cache in a settings file's `CACHES`, if its back end is of this technology."""
    for origin, values in _default_of(context, "CACHES"):
        if any(technology in plain(each).lower() for each in context.texts.of(fields_of(context, values, "BACKEND"))):
            yield OpenedClient(origin, Connection(technology, context.texts.of(fields_of(context, values, "LOCATION"))))


def _default_of(context: FileContext, setting: str) -> Iterator[tuple[Origin, Values]]:
    """Find the `"default"` entry of a Django setting such as `DATABASES`, with the line that assigns the setting."""
    file = context.file
    for index in file.exports.get(setting, ()):
        for record in context.evaluator.binding(file, index, None):
            if type(record) is Literal and (default := containers.field(context.evaluator, record, "default")):
                yield line_origin(context, file.bindings[index].line), default
