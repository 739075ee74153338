"""Formatting helpers that the text reports share, such as escaping a line for the terminal or shortening a list."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

T = TypeVar("T")


def harmless(line: str) -> str:
    """Escape whatever in a line from a repository could start a new line or steer the terminal."""
    if line.isprintable():
        return line
    from graphlin.core.privacy import terminal_text  # Takes 35 ms to import, and few lines need it.

    return terminal_text(line)


def report(lines: Iterable[str]) -> str:
    return "\n".join(map(harmless, lines)).strip("\n")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(
    items: Sequence[T], limit: int, describe: Callable[[T], Iterable[str]], rest: str = "--limit 0 lists all"
) -> Iterator[str]:
    """Describe each item as indented lines. A `limit` other than 0 cuts the list, and says how many are left."""
    for item in items[: limit or None]:
        yield from (f"  {line}" for line in describe(item))
    if 0 < limit < len(items):
        yield f"  and {len(items) - limit:,} more ({rest})"


def first_few(names: Sequence[str], most: int) -> str:
    return ", ".join(names[:most]) + (", …" if len(names) > most else "")


def columns(*cells: str) -> str:
    return "  ".join(filter(None, cells))
