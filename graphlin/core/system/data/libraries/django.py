"""Django's conventions: table names by app, join tables, generic views, and the settings that name its stores."""

import re
from collections.abc import Iterator

from graphlin.core.facts.expressions import MODULE, Defined
from graphlin.core.link import containers
from graphlin.core.link.nodes import code_id
from graphlin.core.link.values import Class, Foreign, Instance, Literal, Module, Site, Values
from graphlin.core.system.data.calls import as_written, call_origin, fields_of
from graphlin.core.system.data.clients import Connection, OpenedClient
from graphlin.core.system.data.drivers import driver_technology
from graphlin.core.system.data.findings import Access, Alias, Association, Model, Subject
from graphlin.core.system.data.rules import READS, WRITES
from graphlin.core.system.data.subjects import Subjects, field_calls
from graphlin.core.system.file_context import FileContext, Origin
from graphlin.core.system.rules import Argument
from graphlin.core.system.strings import plain
from graphlin.core.system.technologies import SQL

USER_MODEL = "django:<user>"
_MODEL = re.compile(r"django\..*\.(Model|AbstractUser|AbstractBaseUser)|(mptt|model_utils|django_extensions)\..*Model")
_HAS_PERMISSIONS = re.compile(r"\.(AbstractUser|PermissionsMixin)$")
_HANDED = re.compile(
    r"\?\.(serializer|form|instance|(\w+\.)?(object|instance|get_object\(\)|get_serializer\(\)|get_form\(\)))\.\w+"
)
"""What the framework hands to a view, a form or a serializer: a row of its model, or a way to save one."""
_RELATIONS = frozenset({"ForeignKey", "OneToOneField", "ManyToManyField"})
_GENERIC_VIEW = re.compile(r"(django|rest_framework)\..*(View|ViewSet|ModelMixin)")
_WRITING_VIEW = re.compile(r"\.ModelViewSet|Create|Update|Destroy|Delete")
_READING_VIEW = re.compile(r"ModelViewSet|List|Retrieve|Detail|Update|Destroy|Delete")


def django_classes(subjects: Subjects) -> Iterator[object]:
    context = subjects.context
    file, members = context.file, context.evaluator.members
    is_likely = "models" in file.path or not context.packages.isdisjoint(("django", "rest_framework"))
    for cls in subjects.own_classes() if is_likely else ():
        bases = [base.name for base in members.lineage(cls) if type(base) is Foreign]
        if any(map(_MODEL.fullmatch, bases)):
            yield from _model(subjects, cls, any(map(_HAS_PERMISSIONS.search, bases)))
        elif views := " ".join(filter(_GENERIC_VIEW.fullmatch, bases)):
            yield from _view(subjects, cls, views)
        elif any(base.startswith(("django.", "rest_framework.")) for base in bases):
            metas = members.declared(members.lineage(cls), "Meta", cls) or ()
            for model in subjects.of(members.of_all(metas, "model")):  # A form or a serializer.
                yield Alias(file.path, subjects.key(cls), model.key)
                yield from _hooks(context, cls, model)
    if "AUTH_USER_MODEL" in file.exports and (label := subjects.member_text(Module(file), "AUTH_USER_MODEL")):
        yield Alias(file.path, USER_MODEL, f"django:{label.lower()}")


def _model(subjects: Subjects, cls: Class, has_permissions: bool) -> Iterator[object]:
    members, path = subjects.context.evaluator.members, cls.file.path
    meta = next((each for each in members.own(cls, "Meta", cls) or () if type(each) is Class), None)
    options = (meta.definition.members if meta else None) or {}
    if "abstract" in options:
        return
    key, name = subjects.key(cls), cls.definition.name.rpartition(".")[2].lower()
    label = (meta and subjects.member_text(meta, "app_label")) or _app_label(subjects, path)
    yield Alias(path, f"django:{label}.{name}", key)
    if "proxy" in options:
        yield from (Alias(path, key, subjects.key(base)) for base in members.bases(cls)[:1] if type(base) is Class)
        return
    table = subjects.member_text(meta, "db_table") if meta and "db_table" in options else ""
    yield Model(subjects.origin(cls), key, table or f"{label}_{name}")
    is_heir = any(type(base) is Class and not _is_abstract(subjects, base) for base in members.bases(cls))
    for field in ("groups", "user_permissions") if has_permissions and not is_heir else ():
        yield Association(subjects.origin(cls), key, field, "", f"{{owner}}_{field}")
    for holder in members.lineage(cls):
        if type(holder) is Class and (holder == cls or _is_abstract(subjects, holder)):
            for field, binding, site in field_calls(subjects.context.evaluator.project, holder):
                if site.call.name in _RELATIONS:
                    yield from _relation(subjects, cls, label, field, site, subjects.origin(holder, binding))
                elif holder == cls:
                    made = (each for each in members.of(cls, field) if type(each) is Instance)
                    yield from (
                        Alias(path, subjects.key(each.cls), key) for each in made if _is_manager(subjects, each.cls)
                    )


def _is_abstract(subjects: Subjects, cls: Class) -> bool:
    evaluator = subjects.context.evaluator
    evaluator.project.whole(cls.file)
    metas = evaluator.members.own(cls, "Meta", cls) or ()
    return any(type(meta) is Class and "abstract" in (meta.definition.members or ()) for meta in metas)


def _is_manager(subjects: Subjects, cls: Class) -> bool:
    lineage = subjects.context.evaluator.members.lineage(cls)
    return any(type(base) is Foreign and base.name.endswith("Manager") for base in lineage)


def _relation(
    subjects: Subjects, cls: Class, label: str, field: str, site: Site, origin: Origin
) -> Iterator[Association]:
    key, kind, name = subjects.key(cls), site.call.name, cls.definition.name.rpartition(".")[2].lower()
    given = subjects.context.argument(site, Argument(0, "to"))
    written = subjects.text(site, Argument(0, "to")).lower()
    if any(type(each) is Foreign and each.name.endswith("AUTH_USER_MODEL") for each in given):
        target = USER_MODEL
    elif written:
        target = key if written == "self" else f"django:{written if '.' in written else f'{label}.{written}'}"
    else:
        target = next((each.key for each in subjects.of(given)), "")
    is_joined = kind == "ManyToManyField" and "through" not in (site.call.keywords or ())
    join = (subjects.text(site, Argument(None, "db_table")) or f"{{owner}}_{field}") if is_joined else ""
    yield Association(origin, key, field, target, join, is_owned=kind != "ManyToManyField")
    reverse = subjects.text(site, Argument(None, "related_name")) or (
        name if kind == "OneToOneField" else f"{name}_set"
    )
    yield Association(origin, target, reverse, key, join.replace("{owner}", "{target}"))


def _app_label(subjects: Subjects, path: str) -> str:
    """The app is the folder above `models`, unless its `apps.py` gives another label."""
    evaluator = subjects.context.evaluator
    home = re.sub(r"(^|/)models(/.*|\.py)$|(^|/)[^/]*$", "", path, count=1)
    if (apps := evaluator.project.file(f"{home}/apps.py".lstrip("/"))) is not None:
        evaluator.project.whole(apps)
        for value in (binding.value for binding in apps.bindings):
            if type(value) is Defined and (label := subjects.member_text(Class(apps, value.definition), "label")):
                return label
    return (home.rpartition("/")[2] or evaluator.project.name).lower()


def _view(subjects: Subjects, cls: Class, bases: str) -> Iterator[Access]:
    """A generic view reads or writes its model with no code of its own."""
    members = subjects.context.evaluator.members
    declared = (
        members.declared(members.lineage(cls), name, cls)
        for name in ("model", "queryset", "serializer_class", "form_class")
    )
    models: list[Subject] = next(filter(None, (subjects.of(values or ()) for values in declared)), [])
    for relation, pattern in ((READS, _READING_VIEW), (WRITES, _WRITING_VIEW)):
        yield from (Access(subjects.origin(cls), relation, model) for model in models if pattern.search(bases))
    yield from (access for model in models for access in _hooks(subjects.context, cls, model))


def _hooks(context: FileContext, cls: Class, model: Subject) -> Iterator[Access]:
    """The methods that the class overrides act on its model, through values that have no declared type."""
    for site in context.named(("save", "delete", "get_object", "get_queryset")):
        call = site.call
        if call.owner != MODULE and cls.file.definitions[call.owner].parent == cls.index:
            if call.name.startswith("get_"):
                yield Access(call_origin(context, site), READS, model)
            elif _HANDED.fullmatch(as_written(cls.file, call.callee).name):
                yield Access(call_origin(context, site), WRITES, model)


def database_settings(subjects: Subjects) -> Iterator[OpenedClient]:
    context = subjects.context
    for origin, values in _default_of(context, "DATABASES"):
        engines = [driver_technology(plain(each)) for each in context.texts.of(fields_of(context, values, "ENGINE"))]
        addresses = context.texts.of(fields_of(context, values, "HOST") or values)
        yield OpenedClient(origin, Connection(next(filter(None, engines), SQL), addresses))


def cache_settings(context: FileContext, technology: str) -> Iterator[OpenedClient]:
    for origin, values in _default_of(context, "CACHES"):
        if any(technology in plain(each).lower() for each in context.texts.of(fields_of(context, values, "BACKEND"))):
            yield OpenedClient(origin, Connection(technology, context.texts.of(fields_of(context, values, "LOCATION"))))


def _default_of(context: FileContext, setting: str) -> Iterator[tuple[Origin, Values]]:
    file = context.file
    for index in file.exports.get(setting, ()):
        line = file.bindings[index].line
        for record in context.evaluator.binding(file, index, None):
            if type(record) is Literal and (default := containers.field(context.evaluator, record, "default")):
                yield Origin(file.path, code_id(file), (context.cite(file, line, line),)), default
