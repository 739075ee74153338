"""Remove recorded facts by id or name, all or none. An entity's relationships go with it."""

from collections.abc import Iterator

from graphlin.core.render.facts import tally
from graphlin.core.render.phrases import listed
from graphlin.mcp.connection import AgentConnection
from graphlin.mcp.schema import TEXT, Arguments, fields, many
from graphlin.model.wire import parse_params
from graphlin.workspace.usecases.facts import FORGET
from graphlin.workspace.usecases.summary import SUMMARY

SCHEMA = fields("ids", ids=many(TEXT))


def call(connection: AgentConnection, arguments: Arguments) -> Iterator[str]:
    connection.peek(SUMMARY)
    forgotten = connection.act(FORGET, parse_params(arguments, FORGET.params))
    yield f"Forgot {tally(forgotten)}"
    yield from listed(forgotten, 0, lambda fact: [f"{fact.kind} {fact.title}"])
