"""The roadmap's Now items."""

from collections.abc import Iterator

from graphlin.mcp.line import Line

ORDER = 70

_MAX_ITEMS, _MAX_LENGTH = 10, 200


def lines(line: Line) -> Iterator[str]:
    if now := line.peek("roadmap")["now"]:
        yield "Now, in ROADMAP.md"
        yield from (f"  {item[:_MAX_LENGTH]}" for item in now[:_MAX_ITEMS])
    if len(now) > _MAX_ITEMS:
        yield f"  and {len(now) - _MAX_ITEMS:,} more"
