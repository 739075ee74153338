"""Reports that are made of lists, which can be cut to a length or to fit an agent's first page."""

from collections.abc import Iterator, Sequence

from attrs import frozen

from graphlin.core.render.phrases import listed, report

PAGE_BREAK = "\f"
"""A line that ends a page of an MCP reply."""
_LIMITS = (0, 40, 25, 15, 10, 7, 5, 3, 2, 1)


@frozen
class Listed:
    """A heading and its entries, each of one or more lines."""

    heading: str
    entries: Sequence[Sequence[str]]
    most: int = 0
    """A limit of its own for the first page, for a list that matters less than the others."""
    later_heading: str = ""
    """The heading for a later page, if its own would not say whose list it is."""


Block = str | Listed


def text_of_blocks(blocks: Sequence[Block], limit: int) -> str:
    """Write a report with each list cut to `limit` entries; 0 leaves them whole."""
    return report(line for block in blocks for line in _lines(block, limit))


def first_page_and_rest(blocks: Sequence[Block], size: int) -> list[str]:
    """Write a report with its lists cut so that all of them start within `size` characters, and then what was cut."""
    for limit in _LIMITS:
        first = report(line for block in blocks for line in _lines(block, _own_limit(block, limit), "from page 2"))
        if len(first) <= size:
            break
    rest = [
        Listed(f"{block.later_heading or block.heading}, continued", block.entries[most:], block.most)
        for block in blocks
        if isinstance(block, Listed) and 0 < (most := _own_limit(block, limit)) < len(block.entries)
    ]
    rest.sort(key=lambda block: bool(block.most))
    return first.split("\n") + ([PAGE_BREAK, "", *text_of_blocks(rest, 0).split("\n")] if rest else [])


def _own_limit(block: Block, limit: int) -> int:
    return min(filter(None, (limit, block.most)), default=0) if isinstance(block, Listed) else 0


def _lines(block: Block, limit: int, rest: str = "--limit 0 lists all") -> Iterator[str]:
    if isinstance(block, str):
        yield block
    elif block.entries:
        yield from ("", block.heading) if block.heading else ()
        yield from listed(block.entries, limit, lambda lines: lines, rest)
