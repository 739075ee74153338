"""The system at a glance: its parts, how they connect, recorded facts, and what is stale or unresolved."""

from collections.abc import Iterator

from graphlin.core.render.phrases import Json
from graphlin.mcp import sections
from graphlin.mcp.line import Line
from graphlin.mcp.schema import PAGE, fields
from graphlin.workspace.plugins import load_plugins
from graphlin.worktree.project import printable

READ_ONLY = True
SCHEMA = fields(**PAGE)


def call(line: Line, arguments: Json) -> Iterator[str]:
    line.ask("summary", {})
    yield f"The map of {printable(str(line.project.root))}"
    for section in sorted(load_plugins(sections), key=lambda section: section.ORDER):
        if lines := list(section.lines(line)):
            yield from ("", *lines)
