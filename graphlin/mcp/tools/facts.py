"""The tools that record facts and forget them."""

from collections.abc import Iterator
from typing import Any

from graphlin.core.render.facts import fact_line, forgotten_lines, tally
from graphlin.core.render.phrases import columns
from graphlin.mcp.connection import AgentConnection
from graphlin.mcp.schema import TEXT, Arguments, Schema, fields, many, one_of
from graphlin.mcp.tools import tool
from graphlin.model.errors import UserError
from graphlin.model.graph import ENTITY_KINDS, RECORDABLE_RELATIONS
from graphlin.model.recorded import LISTS, Confidence
from graphlin.model.wire import parse_params
from graphlin.workspace.usecases.facts import FORGET, RECORD, RecordParams
from graphlin.workspace.usecases.summary import SUMMARY

_MAX_LISTED = 40

_NUMBER: Schema = {"type": "integer"}
_ANCHORS = many(fields("path", "snippet", path=TEXT, start_line=_NUMBER, end_line=_NUMBER, snippet=TEXT))
_STEP = fields("node", node=TEXT, label=TEXT, anchors=_ANCHORS)


def _facts(*required: str, **own: Schema) -> Schema:
    return many(fields(*required, **own, description=TEXT, confidence=one_of(Confidence)))


_RECORD = fields(
    entities=_facts("kind", "name", kind=one_of(ENTITY_KINDS), name=TEXT, members=many(TEXT), anchors=_ANCHORS),
    relationships=_facts(
        *("source", "relation", "target", "anchors"),
        source=TEXT,
        relation=one_of(RECORDABLE_RELATIONS),
        target=TEXT,
        anchors=_ANCHORS,
    ),
    descriptions=_facts("node", "description", node=TEXT, anchors=_ANCHORS),
    flows=_facts("name", "steps", name=TEXT, steps=many(_STEP)),
    perspectives=many(fields("name", "members", name=TEXT, members=many(TEXT), description=TEXT)),
)


@tool(_RECORD)
def record(connection: AgentConnection, arguments: Arguments) -> Iterator[str]:
    """Teach the map what a parser cannot see. A batch is kept whole or refused whole; the same name replaces.

    Entities and relationships need anchors, whose snippet must be copied exactly from the file. A fact goes stale when
    its anchored lines change. source, target, node and members take a name, an id or a selector, of parsed code or of
    an entity, in this batch too. A boundary's members are grouped on the map; a perspective shows only its members.
    Descriptions and flow steps rest on their node's lines unless given anchors.
    """
    if not any(arguments.values()):
        raise UserError(f"There is nothing to record; fill one of {', '.join(LISTS)}")
    # The first scan may still be running.
    connection.peek(SUMMARY)
    facts = _from_root(arguments, f"{connection.project.root}/")
    batch = connection.act(RECORD, RecordParams(facts, recorded_by=connection.agent))
    yield f"Recorded {tally(batch.facts)}"
    for fact in batch.facts[:_MAX_LISTED]:
        yield "  " + columns(fact_line(fact), "(replaces the earlier one)" if fact.id in batch.replaced else "")
    if len(batch.facts) > _MAX_LISTED:
        yield f"  and {len(batch.facts) - _MAX_LISTED:,} more"
    yield from batch.notes[:_MAX_LISTED]


def _from_root(value: Any, root: str) -> Any:
    """Make each `path` in a batch relative to the root, since agents mostly know files by their whole paths."""
    if isinstance(value, dict):
        return {
            key: item.removeprefix(root) if key == "path" else _from_root(item, root) for key, item in value.items()
        }
    return [_from_root(item, root) for item in value] if isinstance(value, list) else value


@tool(fields("ids", ids=many(TEXT)))
def forget(connection: AgentConnection, arguments: Arguments) -> Iterator[str]:
    """Remove recorded facts by id or name, all or none. An entity's relationships go with it."""
    connection.peek(SUMMARY)
    yield from forgotten_lines(connection.act(FORGET, parse_params(arguments, FORGET.params)))
