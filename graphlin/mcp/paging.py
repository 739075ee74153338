"""Cuts long replies into pages. Each page says what the later ones hold, so that none hides a caveat."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from graphlin.core.render.phrases import counted
from graphlin.model.errors import UserError

PAGE_CHARACTERS = 5_000
_MAX_LINE = 1_200
_MAX_HEADINGS = 8


def page_of(lines: Iterable[str], number: int) -> list[str]:
    pages = list(_pages(line if len(line) <= _MAX_LINE else f"{line[:_MAX_LINE]}…" for line in lines))
    if number > len(pages):
        raise UserError(f"This reply has {counted(len(pages), 'page')}; ask for one of those")
    if len(pages) == 1:
        return pages[0]
    footer = f"Page {number} of {len(pages)}."
    if number < len(pages):
        footer += f" Call again with page={number + 1} for more."
    return [*pages[number - 1], "", footer, *_later_headings(pages, number)]


def _pages(lines: Iterable[str]) -> Iterator[list[str]]:
    page: list[str] = []
    size = 0
    for line in lines:
        if size + len(line) > PAGE_CHARACTERS:
            yield page
            page, size = [], 0
        page.append(line)
        size += len(line) + 1
    yield page


def _later_headings(pages: Sequence[Sequence[str]], number: int) -> list[str]:
    """List the headings on later pages. The last is always given, since that is where gaps are stated."""
    numbered = ((at, line) for at, page in enumerate(pages, 1) for line in page)
    headings = [f"  page {at}: {line}" for (_, above), (at, line) in pairwise(numbered) if at > number and not above]
    return headings if len(headings) <= _MAX_HEADINGS else [*headings[: _MAX_HEADINGS - 1], headings[-1]]
