"""Finds the tables of Django's models, the views that use them, and the stores that its settings name."""

import re
from collections.abc import Iterator

from graphlin.core.facts.expressions import MODULE, Defined
from graphlin.core.link import containers
from graphlin.core.link.values import Class, Foreign, Instance, Literal, Module, Site, Values
from graphlin.core.system.data.calls import as_written, call_origin, line_origin
from graphlin.core.system.data.clients import Connection, OpenedClient
from graphlin.core.system.data.drivers import SqlDrivers
from graphlin.core.system.data.findings import Association, Model, ModelAlias, TableAccess, TableRef
from graphlin.core.system.data.rules import ConventionKeys
from graphlin.core.system.data.table_resolver import TableResolver, short_name
from graphlin.core.system.file_context import FileContext, Origin, fields_of
from graphlin.core.system.packs.rules import ArgumentPlace, keyword, matches
from graphlin.core.system.strings import plain
from graphlin.core.system.technologies import SQL
from graphlin.model.graph import Relation

_USER_MODEL = "django:<user>"
_GIVEN_BY_FRAMEWORK = re.compile(
    r"\?\.(serializer|form|instance|(\w+\.)?(object|instance|get_object\(\)|get_serializer\(\)|get_form\(\)))\.\w+"
)
"""Calls on what Django gives a view, a form or a serializer: a row of its model, or a way to save one."""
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
        if any(matches(base, rule.bases) for base in bases):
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
    meta = next(_metas(tables, cls), None)
    options = tables.project.members(meta.file, meta.definition) if meta else {}
    if "abstract" in options:
        return
    key, name = tables.key(cls), short_name(cls).lower()
    label = (meta and tables.member_text(meta, "app_label")) or _app_label(tables, path)
    yield ModelAlias(path, f"django:{label}.{name}", key)
    if "proxy" in options:
        yield from (ModelAlias(path, key, tables.key(base)) for base in members.bases(cls)[:1] if type(base) is Class)
        return
    table = tables.member_text(meta, "db_table") if meta and "db_table" in options else ""
    yield Model(tables.origin(cls), key, table or f"{label}_{name}")
    has_permissions = any(base.endswith((".AbstractUser", ".PermissionsMixin")) for base in tables.foreign_bases(cls))
    extends_model = any(type(base) is Class and not _is_abstract(tables, base) for base in members.bases(cls))
    for field in ("groups", "user_permissions") if has_permissions and not extends_model else ():
        yield Association(tables.origin(cls), key, field, "", f"{{owner}}_{field}")
    for holder in members.lineage(cls):
        if type(holder) is Class and (holder == cls or _is_abstract(tables, holder)):
            for field, binding, site in tables.field_calls(holder):
                if site.call.name in rule.calls:
                    yield from _relation(tables, cls, label, field, site, tables.origin(holder, binding))
                elif holder == cls:
                    for made in (each.cls for each in members.of(cls, field) if type(each) is Instance):
                        if any(base.endswith("Manager") for base in tables.foreign_bases(made)):
                            yield ModelAlias(path, tables.key(made), key)


def _metas(tables: TableResolver, cls: Class) -> Iterator[Class]:
    return (each for each in tables.members.own(cls, "Meta", cls) or () if type(each) is Class)


def _is_abstract(tables: TableResolver, cls: Class) -> bool:
    return any("abstract" in tables.project.members(meta.file, meta.definition) for meta in _metas(tables, cls))


def _relation(
    tables: TableResolver, cls: Class, label: str, field: str, site: Site, origin: Origin
) -> Iterator[Association]:
    """Give the two relations that a field such as `ForeignKey` makes: its own, and the reverse that Django adds."""
    key, kind, name = tables.key(cls), site.call.name, short_name(cls).lower()
    given = tables.context.argument(site, ArgumentPlace(0, ("to",)))
    written = tables.text(site, ArgumentPlace(0, ("to",))).lower()
    if any(type(each) is Foreign and each.name.endswith("AUTH_USER_MODEL") for each in given):
        target = _USER_MODEL
    elif written:
        target = key if written == "self" else f"django:{written if '.' in written else f'{label}.{written}'}"
    else:
        target = next((each.key for each in tables.of(given)), "")
    is_joined = kind == "ManyToManyField" and "through" not in (site.call.keywords or ())
    join = (tables.text(site, keyword("db_table")) or f"{{owner}}_{field}") if is_joined else ""
    yield Association(origin, key, field, target, join, is_owned=kind != "ManyToManyField")
    reverse = tables.text(site, keyword("related_name")) or (name if kind == "OneToOneField" else f"{name}_set")
    yield Association(origin, target, reverse, key, join.replace("{owner}", "{target}"))


def _app_label(tables: TableResolver, path: str) -> str:
    """The label of a file's Django app, which starts its tables' names: the app's folder, or what `apps.py` says."""
    home = re.sub(r"(^|/)models(/.*|\.py)$|(^|/)[^/]*$", "", path, count=1)
    if (apps := tables.project.file(f"{home}/apps.py".lstrip("/"))) is not None:
        for value in (binding.value for binding in tables.project.whole(apps).bindings):
            if type(value) is Defined and (label := tables.member_text(Class(apps, value.definition), "label")):
                return label
    return (home.rpartition("/")[2] or tables.project.name).lower()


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
    for origin, values in _default_of(context, "DATABASES"):
        dialects = map(plain, context.texts.of(fields_of(context, values, "ENGINE")))
        engines = map(context.rules.derived(SqlDrivers).technology, dialects)
        addresses = context.texts.of(fields_of(context, values, "HOST") or values)
        yield OpenedClient(origin, Connection(next(filter(None, engines), SQL), addresses))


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
