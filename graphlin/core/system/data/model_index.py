"""Indexes the ORM models of all files, so that a use of a model can be traced to its table."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from msgspec.structs import replace

from graphlin.core.link.nodes import folders_of
from graphlin.core.system.data.findings import (
    Association,
    Model,
    ModelAlias,
    ModelParent,
    NameSource,
    TableAccess,
    TableInheritance,
)
from graphlin.core.system.data.naming import (
    NamingStrategy,
    TableName,
    TableNaming,
    in_schema,
    schema_of,
    without_schema,
)
from graphlin.core.system.file_context import Origin
from graphlin.model.graph import Relation

Strategies = Callable[[str, TableNaming], NamingStrategy]
"""Gives the strategy by which one library names the tables of a file's models."""


class ModelIndex:
    """Looks up the project's ORM models by any of their names, and follows their relations to other tables."""

    def __init__(self, findings: Sequence[object], strategies: Strategies) -> None:
        self._strategies = strategies
        self._models: defaultdict[str, list[Model]] = defaultdict(list)
        self._found: dict[tuple[str, str], Model | None] = {}
        self._aliases: defaultdict[str, list[ModelAlias]] = defaultdict(list)
        self._parents: defaultdict[str, list[ModelParent]] = defaultdict(list)
        self._associations: defaultdict[tuple[str, str], list[Association]] = defaultdict(list)
        for each in findings:
            if type(each) is Model:
                self._models[each.key].append(self._named(each, each.made_from) if each.made_from else each)
            elif type(each) is ModelAlias:
                self._aliases[each.key].append(each)
            elif type(each) is ModelParent:
                self._parents[each.key].append(each)
        for key, models in self._models.items():  # One annotation may give a class its schema, and another its name.
            if key.startswith("class:") and (schema := max(schema_of(each.table) for each in models)):
                models[:] = (replace(each, table=in_schema(schema, each.table)) for each in models)
        self._share_tables()
        self._subclasses: defaultdict[str, list[str]] = defaultdict(list)
        """For each base that has no table, the models that extend it."""
        for each in (each for group in self._parents.values() for each in group):
            if each.inheritance is TableInheritance.ABSTRACT:
                self._subclasses[each.parent].append(each.key)
        for each in findings:
            if type(each) is Association and (owner := self.model(each.key, each.origin.path)):
                self._associations[owner.key, each.field].append(each)

    def _named(self, model: Model, name: TableName) -> Model:
        """Give a model the table that a name leads to under its service's strategy."""
        strategy = self._strategies(model.origin.path, name.naming)
        table = name.under(strategy)
        is_disputed = any(name.under(each).lower() != table.lower() for each in strategy.rivals)
        return replace(model, table=table, doubtful=is_disputed or (strategy.is_custom and not name.is_written))

    def _share_tables(self) -> None:
        """Make each model that is kept in its base's table another name for that base."""
        split = {each.parent: each.inheritance for each in self._parents.pop("", ())}
        for key, parents in self._parents.items():
            bases = [each.parent for each in parents if each.inheritance is TableInheritance.SHARED]
            has_own = any(each.name_source >= NameSource.DECLARED for each in self._models.get(key, ()))
            if (base := next(filter(self._models.get, bases), None)) is None:
                continue
            chosen = next((split[each] for each in bases if each in split), None)
            if chosen is None and not has_own:
                self._aliases[key].append(ModelAlias("", key, base))
            elif chosen in (None, TableInheritance.JOINED):
                parents.append(ModelParent(key, base, TableInheritance.JOINED))
            else:
                parents += (
                    ModelParent(key, each, TableInheritance.ABSTRACT)
                    for each in bases
                    if split.get(each) is TableInheritance.ABSTRACT
                )

    def declared(self) -> Iterator[Model]:
        """Every table that a model declares, under its final name, and every join table."""
        parents = (each for group in self._parents.values() for each in group)
        mere_bases = {each.parent for each in parents if each.inheritance is TableInheritance.SEPARATE}
        for model in (each for models in self._models.values() for each in models if each.is_declared):
            is_mere_base = model.key in mere_bases and model.name_source < NameSource.DECLARED
            if (
                not is_mere_base
                and model.key not in self._subclasses
                and self.model(model.key, model.origin.path) is model
            ):
                yield model
        for associations in self._associations.values():
            yield from filter(None, (self._join(each) for each in associations if each.join_table))

    def foreign_keys(self) -> Iterator[tuple[Model, Origin, Model]]:
        """List the foreign keys that relations imply, each between the model that has it and the one it refers to."""
        for each in (each for associations in self._associations.values() for each in associations):
            owner, target = (self.model(key, each.origin.path) for key in (each.key, each.target))
            if each.join_table and (join := self._join(each)):
                yield from ((join, each.origin, end) for end in (owner, target) if end)
            elif each.is_owned and owner and target:
                yield owner, each.origin, target

    def model(self, key: str, path: str) -> Model | None:
        if (key, path) not in self._found:
            self._found[key, path] = self._nearest(key, path)
        return self._found[key, path]

    def _nearest(self, key: str, path: str) -> Model | None:
        """Find the model that a name means in the file at `path`. If several have that name, the nearest wins."""
        seen = set()
        while key not in seen:
            seen.add(key)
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
                table = rewritten(self._strategies, path, ref.table, ref.naming)
                yield access.relation, Model(access.origin, "", table, connection=access.connection)
            return
        owner, association = model, None
        for field in ref.fields:
            if found := self._association(model, field, path):
                owner, association = model, found
                if (model := self.model(found.target, found.origin.path)) is None:
                    break
        if association is None and ref.fields:
            return
        join = association and self._join(association)
        is_only_join = join and (access.links_rows or "through" in ref.fields)
        if join and (is_only_join or access.relation is Relation.READS):
            yield access.relation, join
        if access.links_rows and association and association.is_owned and not join:
            yield access.relation, owner
        elif model and not is_only_join:
            below = (self.model(key, path) for key in self._subclasses.get(model.key, ()))
            for each in filter(None, (*self._with_bases(model), *below)):
                if each.key not in self._subclasses:
                    yield access.relation, each

    def _with_bases(self, model: Model) -> list[Model]:
        """A model, and the bases whose tables hold the rest of its rows."""
        found = [model]
        for child in found:
            joined = (each for each in self._parents.get(child.key, ()) if each.inheritance is TableInheritance.JOINED)
            bases = (self.model(each.parent, child.origin.path) for each in joined)
            found += [each for each in bases if each and each not in found]
        return found

    def _association(self, model: Model, field: str, path: str) -> Association | None:
        options = (
            each for holder in self._with_bases(model) for each in self._associations.get((holder.key, field), ())
        )
        return max(options, key=lambda each: _nearness(each.origin.path, path), default=None)

    def _join(self, association: Association) -> Model | None:
        """The join table of a relation, as a model of its own, if it has one."""
        path = association.origin.path
        if association.inverse_of and (other := self.model(association.target, path)):
            association = self._association(other, association.inverse_of, path) or association
            path = association.origin.path
        if association.through:
            return self.model(association.through, path)
        name, owner, target = (
            association.join_table,
            self.model(association.key, path),
            self.model(association.target, path),
        )
        if name is None or owner is None or not owner.table:
            return None
        strategy = self._strategies(path, name.naming)
        pattern = name.name.replace("{field}", "{target}" if strategy.joins_by_target else association.field)
        if not (target and target.table) and "{target}" in pattern:
            return None
        for blank, model in (("{owner}", owner), ("{target}", target or owner)):
            pattern = pattern.replace(blank, without_schema(model.table).removeprefix(strategy.prefix))
        return self._named(replace(owner, origin=association.origin), replace(name, name=pattern))


def rewritten(strategies: Strategies, path: str, table: str, naming: TableNaming | None) -> str:
    """A name that a query or a migration gives, after its library's strategy, if it has one, has rewritten it."""
    return TableName(table, naming).under(strategies(path, naming)) if naming else table


def _nearness(one: str, other: str) -> int:
    return len({*folders_of(one)} & {*folders_of(other)})
