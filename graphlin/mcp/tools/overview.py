"""The `overview` tool, which gives an agent a summary of the system: its parts, their links, and what is unresolved."""

from collections.abc import Iterator
from functools import partial

from graphlin.core.answers.status import DaemonStatus
from graphlin.core.queries.parts import PartSummary
from graphlin.core.render.facts import described_line, fact_line, tally
from graphlin.core.render.phrases import columns, counted, first_few
from graphlin.core.render.queries import cited, doubts, named
from graphlin.core.render.status import summary_lines, trouble_lines
from graphlin.mcp.connection import AgentConnection
from graphlin.mcp.schema import PAGE, Arguments, fields
from graphlin.mcp.tools import tool
from graphlin.model.errors import UserError
from graphlin.model.wire import converter
from graphlin.workspace.usecases import NoParams
from graphlin.workspace.usecases.export import PARTS
from graphlin.workspace.usecases.facts import FACTS
from graphlin.workspace.usecases.summary import SUMMARY
from graphlin.workspace.usecases.tasks import ROADMAP
from graphlin.worktree.project import printable

_MAX_NAMED = 6
_MAX_CURRENT = 15
_FIRST = ("boundary", "invariant", "flow", "failure_point")
_MAX_ITEMS, _MAX_LENGTH = 10, 200


@tool(fields(all_facts={"type": "boolean"}, **PAGE), is_read_only=True)
def overview(connection: AgentConnection, arguments: Arguments) -> Iterator[str]:
    """The system at a glance: its parts, how they connect, recorded facts, and what is stale or unresolved."""
    connection.ask(SUMMARY, NoParams())
    yield f"The map of {printable(str(connection.project.root))}"
    facts = partial(_facts, limit=None if arguments.get("all_facts") else _MAX_CURRENT)
    for section in (_problems, _parts, facts, _roadmap, _gaps):
        if lines := list(section(connection)):
            yield from ("", *lines)


def _problems(connection: AgentConnection) -> Iterator[str]:
    client = connection.daemon()
    return trouble_lines(converter.structure(client.status(), DaemonStatus), client.rule_notes())


def _parts(connection: AgentConnection) -> Iterator[str]:
    system = connection.peek(PARTS)
    yield "Parts" if system.parts else "No service, store or source folder was found."
    for part in system.parts:
        yield from _part(part)
    if system.connections or system.uses:
        yield from ("", "Connections")
    for link in system.connections:
        through = f"({first_few(link.through, 3)})" if link.through else ""
        yield "  " + columns(link.text, through, cited(link.edge.evidence, 1), doubts(link.edge))
    yield from (f"  {folder} uses {first_few(used, _MAX_NAMED)}" for folder, used in system.uses.items())


def _part(part: PartSummary) -> Iterator[str]:
    node = part.node
    built = ", ".join(filter(None, map(node.details.get, ("language", "technology"))))
    place = "" if node.kind == "folder" else f"{node.path}/" if node.path else cited(node.evidence[:1])
    size = counted(part.files, "file") if part.files else ""
    yield "  " + columns(named(node), built and f"({built})", place, size, doubts(node))
    for kind, names in part.entrances.items():
        yield f"    {counted(len(names), kind)}: {first_few(names, _MAX_NAMED)}"


def _facts(connection: AgentConnection, limit: int | None) -> Iterator[str]:
    try:
        facts = connection.peek(FACTS)
    except UserError as error:
        yield f"Recorded facts are unavailable: {error}"
        return
    if stale := [fact for fact in facts if fact.stale]:
        yield f"Stale: {tally(stale)}. Read the code, then `record` each again or `forget` it"
        yield from (f"  {fact_line(fact)}" for fact in stale)
    if current := [fact for fact in facts if not fact.stale]:
        yield from [""] * bool(stale)
        yield f"Recorded by agents or people, not parsed: {tally(current)}"
        current.sort(key=lambda fact: (fact.kind not in _FIRST, fact.kind in ("relationship", "note")))
        yield from (f"  {described_line(fact)}" for fact in current[:limit])
        if limit and len(current) > limit:
            yield f"  and {len(current) - limit:,} more; all_facts=true lists them, and `find invariant:*` one kind"


def _roadmap(connection: AgentConnection) -> Iterator[str]:
    if now := connection.peek(ROADMAP).now:
        yield "Now, in ROADMAP.md"
        yield from (f"  {item[:_MAX_LENGTH]}" for item in now[:_MAX_ITEMS])
    if len(now) > _MAX_ITEMS:
        yield f"  and {len(now) - _MAX_ITEMS:,} more"


def _gaps(connection: AgentConnection) -> Iterator[str]:
    summary = connection.peek(SUMMARY)
    size, *gaps = summary_lines(summary)
    yield f"{gaps.pop()}. An edge may be missing for each; `show` says where."
    yield from (*gaps, size)
    if not summary.policy.read_source:
        yield "The user has turned read_source off, so the map holds files alone."
