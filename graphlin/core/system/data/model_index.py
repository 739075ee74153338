"""Indexes the ORM models of all files, so that a use of a model can be traced to its table."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from graphlin.core.link.nodes import folders_of
from graphlin.core.system.data.findings import Association, Model, ModelAlias, NameSource, TableAccess
from graphlin.model.graph import Relation

MAX_ALIASES = 8


class ModelIndex:
    """Looks up the project's ORM models by any of their names, and follows their relations to other tables."""

    def __init__(self, findings: Sequence[object]) -> None:
        self._models: defaultdict[str, list[Model]] = defaultdict(list)
        self._found: dict[tuple[str, str], Model | None] = {}
        self._aliases: defaultdict[str, list[ModelAlias]] = defaultdict(list)
        self._associations: defaultdict[tuple[str, str], list[Association]] = defaultdict(list)
        for each in findings:
            if type(each) is Model:
                self._models[each.key].append(each)
            elif type(each) is ModelAlias:
                self._aliases[each.key].append(each)
        for each in findings:
            if type(each) is Association and (owner := self.model(each.key, each.origin.path)):
                self._associations[owner.key, each.field].append(each)

    def declared(self) -> Iterator[Model]:
        """Every table that a model declares, under its final name, and every join table."""
        for models in self._models.values():
            yield from (each for each in models if self.model(each.key, each.origin.path) is each)
        for associations in self._associations.values():
            yield from filter(None, map(self._join, associations))

    def model(self, key: str, path: str) -> Model | None:
        if (key, path) not in self._found:
            self._found[key, path] = self._nearest(key, path)
        return self._found[key, path]

    def _nearest(self, key: str, path: str) -> Model | None:
        """Find the model that a name means in the file at `path`. If several have that name, the nearest wins."""
        for _ in range(MAX_ALIASES):
            aliases, is_class = self._aliases.get(key), key.startswith("class:")
            if not aliases:
                ranked = sorted(self._models.get(key, ()), key=lambda each: each.name_source, reverse=True)
                return max(ranked, key=lambda each: is_class or _nearness(each.origin.path, path), default=None)
            if is_class and len({each.target for each in aliases}) > 1:  # Such as a manager that models share.
                break
            key = max(aliases, key=lambda each: _nearness(each.path, path)).target
        return None

    def reached(self, access: TableAccess) -> Iterator[tuple[Relation, Model]]:
        """List the tables that one query touches, following relations such as `user.posts` and adding join tables."""
        ref, path = access.ref, access.origin.path
        model = self.model(ref.key, path)
        if model is None:
            if ref.table and not ref.fields:
                yield access.relation, Model(access.origin, "", ref.table, connection=access.connection)
            return
        owner, association = model, None
        for field in ref.fields:
            options = self._associations.get((model.key, field))
            if options:
                owner, association = model, max(options, key=lambda each: _nearness(each.origin.path, path))
                if (model := self.model(association.target, association.origin.path)) is None:
                    return
        if association is None and ref.fields:
            return
        join = association and self._join(association)
        if join and (access.links_rows or access.relation is Relation.READS):
            yield access.relation, join
        if not (join and access.links_rows):
            yield access.relation, owner if access.links_rows and association and association.is_owned else model

    def _join(self, association: Association) -> Model | None:
        """The join table of a relation, as a model of its own, if it has one."""
        path, pattern = association.origin.path, association.join_table
        owner, target = self.model(association.key, path), self.model(association.target, path)
        if not pattern or owner is None or (target is None and "{target}" in pattern):
            return None
        table = pattern.replace("{owner}", owner.table).replace("{target}", target.table if target else "")
        return replace(owner, origin=association.origin, table=table, name_source=NameSource.CONVENTION)


def _nearness(one: str, other: str) -> int:
    return len({*folders_of(one)} & {*folders_of(other)})
