"""Works out which of the project's models an object mapper's value is a row of, as for `Order.objects.get(…)`."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, NamedTuple, Protocol

from graphlin.core.facts.expressions import MODULE, Attribute, Name, Text
from graphlin.core.facts.file import FileFacts, Trait
from graphlin.core.facts.manifests import module_key
from graphlin.core.link import containers
from graphlin.core.link.values import Class, Foreign, Instance, Module, Site, Value, Values, trail

if TYPE_CHECKING:
    from graphlin.core.link.evaluator import Evaluator


class RowNames(Protocol):
    """What the packs say of object mappers' names. `docs/packs/databases.md` explains each."""

    packages: tuple[str, ...]
    managers: tuple[str, ...]
    one_of_argument: tuple[str, ...]
    many_of_argument: tuple[str, ...]
    one: tuple[str, ...]
    many: tuple[str, ...]
    reverse_keyword: str
    reverse_suffix: str


class _Rows(NamedTuple):
    """One row of a model, or a query or list of them."""

    model: Class
    is_one: bool


class RowTypes:
    """The part of the evaluator that follows a model through a mapper's calls.

    A row stays a foreign value, whose name tells the recognisers how it was read. It only gains the model's members.
    """

    def __init__(self, evaluator: Evaluator, names: RowNames) -> None:
        self._evaluator = evaluator
        self._names = names
        self.packages = names.packages
        self._known: dict[Value, _Rows | None] = {}

    def instance(self, value: Foreign) -> Instance | None:
        """The project's object that a library's value is, if it is a row."""
        rows = self._of(value) if value.name.startswith(self.packages) else None
        return Instance(rows.model) if rows and rows.is_one else None

    def members(self, value: Foreign, name: str) -> Values:
        """The methods, and the values of properties, that a row has under a name."""
        found = self._declared(row, name) if (row := self.instance(value)) else ()
        return tuple(each for each in found if not (type(each) is Foreign and _holder(each.site)))

    def _declared(self, row: Instance, name: str) -> Values:
        members = self._evaluator.members
        return members.declared(members.lineage(row.cls), name, row) or ()

    def _of(self, value: Value) -> _Rows | None:
        if value not in self._known:
            for step in reversed([each for each in trail(value) if each not in self._known]):
                self._known[step] = None  # For a relation that leads back to itself.
                self._known[step] = self._after(step)
        return self._known[value]

    def _first(self, values: Values) -> _Rows | None:
        return next(filter(None, map(self._of, values)), None)

    def _after(self, step: Value) -> _Rows | None:
        """What one step of a chain gives, where the steps before it are known."""
        names = self._names
        if type(step) is Instance:
            model = _holder(step.site)  # What a model's body constructs is its manager.
            return _Rows(model or step.cls, model is None)
        if type(step) is not Foreign or step.via is None:
            return None
        before, name = self._known.get(step.via), step.name.rpartition(".")[2]
        if name.endswith("[]"):
            return before and _Rows(before.model, True)
        if step.site is not None:
            return self._result(step.site, before)
        if type(step.via) is Class:
            return _Rows(step.via, False) if name in names.managers else None
        if before is None or not before.is_one:
            return before if name in names.one or name in names.many or name in names.one_of_argument else None
        return self._first(self._declared(Instance(before.model), name)) or self._referring(before.model, name)

    def _result(self, site: Site, before: _Rows | None) -> _Rows | None:
        names, name = self._names, site.call.name
        is_one = name in names.one_of_argument
        if (is_one or name in names.many_of_argument) and (model := self._model_given(site, not before)):
            return _Rows(model, is_one)
        if before:
            return _Rows(before.model, name in names.one)
        return _Rows(model, False) if name in names.managers and (model := _holder(site)) else None

    def _model_given(self, site: Site, may_be_query: bool) -> Class | None:
        """The model in a call's first argument: the class, a query of it or, in a field, its name."""
        evaluator, holder = self._evaluator, _holder(site)
        given = evaluator.calls.argument(site, 0, "to")
        if holder and isinstance(text := containers.constant(given), str):
            with containers.unnamed_reads(evaluator, name := text.rpartition(".")[2]):
                given = (holder,) if text == "self" else evaluator.members.of(Module(site.file), name)
        rows = self._first(tuple(each for each in given if type(each) is Foreign)) if may_be_query else None
        return next((each for each in given if type(each) is Class), rows.model if rows and not rows.is_one else None)

    def _referring(self, model: Class, name: str) -> _Rows | None:
        """The rows that refer to a row under a name, as `order.line_set` does, if their model is near its own."""
        names, project = self._names, self._evaluator.project
        if not (name.endswith(("s", names.reverse_suffix)) and names.reverse_keyword):
            return None
        apps = (project.file(f"{home}/models.py".lstrip("/")) for home in project.lookup(module_key("models")))
        for file in filter(None, (model.file, *apps)):
            referrers = project.once((_Rows, file, names), partial(self._relations, file))
            if (index := referrers.get((model.definition.name, name))) is not None:
                return _Rows(Class(file, index), False)
        return None

    def _relations(self, file: FileFacts) -> dict[tuple[str, str], int]:
        """Map each model that a file's fields refer to, with the name of the way back, to the field's own class."""
        names, found = self._names, {}
        relations = {*names.one_of_argument, *names.many_of_argument}
        for call in self._evaluator.project.whole(file).calls:
            if call.name in relations and call.arguments and (holder := _holder(Site(file, call))):
                target, back = call.arguments[0], (call.keywords or {}).get(names.reverse_keyword)
                written = target.name if isinstance(target, Name | Attribute) else getattr(target, "value", "")
                way = back.value if type(back) is Text else holder.definition.name.lower() + names.reverse_suffix
                found[str(written).rpartition(".")[2], way or ""] = holder.index
        return found


def _holder(site: Site | None) -> Class | None:
    """The class in whose body a call is written."""
    if site is None or site.call.owner == MODULE or not site.file.definitions[site.call.owner].traits & Trait.CLASS:
        return None
    return Class(site.file, site.call.owner)
