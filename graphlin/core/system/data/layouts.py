"""Gives each drawn table its columns, and draws its foreign keys."""

from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from typing import NamedTuple

from graphlin.core.system.data.findings import ForeignKey, Model, ModelColumns
from graphlin.core.system.data.migrations import MigratedTable, is_script
from graphlin.core.system.data.model_index import ModelIndex
from graphlin.core.system.data.naming import folded_name, schema_of
from graphlin.core.system.drawing import Drawing
from graphlin.core.system.file_context import Origin
from graphlin.core.system.parts import Part
from graphlin.model.graph import Relation
from graphlin.model.ids import NodeId

_SCRIPT, _MODEL, _IN_CODE = range(3)
_Declaration = tuple[Origin, str]
"""Identifies one declaration of a table, by its place and the table's name."""


class DrawnTable(NamedTuple):
    """A table on the map, with one of the declarations or uses that put it there."""

    id: NodeId
    store: Part
    database: str
    model: Model
    doubtful: bool


def draw_layouts(
    drawn: Sequence[DrawnTable],
    migrated: Sequence[MigratedTable],
    findings: Sequence[object],
    index: ModelIndex,
    default_schemas: Set[str],
    drawing: Drawing,
) -> None:
    """Describe each table by its schema files or, failing those, by its models or else by migrations in code."""
    columns: defaultdict[_Declaration, list[str]] = defaultdict(list)
    keys: defaultdict[_Declaration, list[tuple[Origin, str]]] = defaultdict(list)
    for table in migrated:
        declaration = table.named_by.origin, table.named_by.after
        columns[declaration] += table.columns.values()
        keys[declaration] += ((origin, key.references) for origin, key in table.keys)
    for each in dict.fromkeys(each for each in findings if type(each) is ModelColumns):
        if model := index.model(each.key, each.path):
            stored = (name for name, held in each.columns if not (held and index.model(held, each.path)))
            columns[model.origin, model.table] += stored
    for owner, origin, name in _model_keys(findings, index):
        keys[owner.origin, owner.table].append((origin, name))
    by_id: defaultdict[NodeId, dict[_Declaration, DrawnTable]] = defaultdict(dict)
    by_name: defaultdict[tuple[Part, str], list[DrawnTable]] = defaultdict(list)
    for one in drawn:
        if (declaration := (one.model.origin, one.model.table)) not in by_id[one.id]:
            by_name[one.store, folded_name(one.model.table)].append(by_id[one.id].setdefault(declaration, one))
    for id, declarations in by_id.items():
        ranks = {each: _rank(one.model) for each, one in declarations.items()}
        best = min((rank for each, rank in ranks.items() if columns.get(each)), default=_IN_CODE)
        names = [name for each, rank in ranks.items() if rank == best for name in columns.get(each, ())]
        drawing.describe(id, drawing.details(columns=names))
        for source in (declarations[each] for each, rank in ranks.items() if rank <= max(best, _MODEL)):
            for origin, name in keys.get((source.model.origin, source.model.table), ()):
                target = _referred(source, name, by_name[source.store, folded_name(name)], default_schemas)
                if target and target.id != id:
                    doubtful = source.doubtful or target.doubtful
                    drawing.edge(origin.path, id, Relation.DEPENDS_ON, target.id, origin.evidence, doubtful)


def _rank(model: Model) -> int:
    """Rank a declaration by how surely it lists a table's columns. Migrations in code are followed only in part."""
    return _MODEL if model.key else _SCRIPT if is_script(model.origin.path) else _IN_CODE


def _model_keys(findings: Sequence[object], index: ModelIndex) -> Iterator[tuple[Model, Origin, str]]:
    yield from ((owner, origin, target.table) for owner, origin, target in index.foreign_keys())
    for each in dict.fromkeys(each for each in findings if type(each) is ForeignKey):
        owner, target = (index.model(key, each.origin.path) for key in (each.key, each.target.key))
        if owner and (name := target.table if target else each.target.table):
            yield owner, each.origin, name


def _referred(source: DrawnTable, name: str, named: Sequence[DrawnTable], defaults: Set[str]) -> DrawnTable | None:
    """Choose the table that a foreign key means, among those of that name in its store."""

    def schema(table: str) -> str:
        return "" if (written := schema_of(table).lower()) in defaults else written

    near = [each for each in named if not (each.database and source.database) or each.database == source.database]
    if schema_of(name):
        near = [each for each in near if schema(each.model.table) == schema(name)]
    own = schema(source.model.table)
    return min(
        near,
        key=lambda each: (schema(each.model.table) != own, bool(schema(each.model.table)), each.doubtful),
        default=None,
    )
