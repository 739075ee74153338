"""All files' models together: from what a call is about to the physical table."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from attrs import evolve

from graphlin.core.link.nodes import folders_of
from graphlin.core.system.data.findings import Access, Alias, Association, Model, Naming
from graphlin.model.graph import Relation

MAX_ALIASES = 8


class Catalogue:
    def __init__(self, findings: Sequence[object]) -> None:
        self._models: defaultdict[str, list[Model]] = defaultdict(list)
        self._found: dict[tuple[str, str], Model | None] = {}
        self._aliases: defaultdict[str, list[Alias]] = defaultdict(list)
        self._associations: defaultdict[tuple[str, str], list[Association]] = defaultdict(list)
        for each in findings:
            if type(each) is Model:
                self._models[each.key].append(each)
            elif type(each) is Alias:
                self._aliases[each.key].append(each)
        for each in findings:
            if type(each) is Association and (owner := self.model(each.key, each.origin.path)):
                self._associations[owner.key, each.field].append(each)

    def declared(self) -> Iterator[Model]:
        """Each model under the name that holds, and the join tables."""
        for models in self._models.values():
            yield from (each for each in models if self.model(each.key, each.origin.path) is each)
        for associations in self._associations.values():
            yield from filter(None, map(self._join, associations))

    def model(self, key: str, path: str) -> Model | None:
        if (key, path) not in self._found:
            self._found[key, path] = self._nearest(key, path)
        return self._found[key, path]

    def _nearest(self, key: str, path: str) -> Model | None:
        """Several services may each have a model of one name, so the nearest to the path is meant."""
        for _ in range(MAX_ALIASES):
            aliases, is_class = self._aliases.get(key), key.startswith("class:")
            if not aliases:
                models = self._models.get(key, ())
                return max(
                    models, key=lambda each: (is_class or _nearness(each.origin.path, path), each.naming), default=None
                )
            if is_class and len({each.target for each in aliases}) > 1:  # Such as a manager that models share.
                break
            key = max(aliases, key=lambda each: _nearness(each.path, path)).target
        return None

    def reached(self, access: Access) -> Iterator[tuple[Relation, Model]]:
        subject, path = access.subject, access.origin.path
        model = self.model(subject.key, path)
        if model is None:
            if subject.table and not subject.fields:
                yield access.relation, Model(access.origin, "", subject.table, connection=access.connection)
            return
        owner, association = model, None
        for field in subject.fields:
            options = self._associations.get((model.key, field))
            if options:
                owner, association = model, max(options, key=lambda each: _nearness(each.origin.path, path))
                if (model := self.model(association.target, association.origin.path)) is None:
                    return
        if association is None and subject.fields:
            return
        join = association and self._join(association)
        if join and (access.linking or access.relation is Relation.READS):
            yield access.relation, join
        if not (join and access.linking):
            yield access.relation, owner if access.linking and association and association.is_owned else model

    def _join(self, association: Association) -> Model | None:
        path, pattern = association.origin.path, association.join_table
        owner, target = self.model(association.key, path), self.model(association.target, path)
        if not pattern or owner is None or (target is None and "{target}" in pattern):
            return None
        table = pattern.replace("{owner}", owner.table).replace("{target}", target.table if target else "")
        return evolve(owner, origin=association.origin, table=table, naming=Naming.CONVENTION)


def _nearness(one: str, other: str) -> int:
    return len({*folders_of(one)} & {*folders_of(other)})
