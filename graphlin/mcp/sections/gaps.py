"""The map's size, and what it does not show."""

from collections.abc import Iterator

from graphlin.core.render.status import outline_lines
from graphlin.mcp.line import Line

ORDER = 90


def lines(line: Line) -> Iterator[str]:
    summary = line.peek("summary")
    size, *gaps = outline_lines(summary)
    yield f"{gaps.pop()}. An edge may be missing for each; `show` says where."
    yield from (*gaps, size)
    if not summary["policy"]["read_source"]:
        yield "The user has turned read_source off, so the map holds files alone."
