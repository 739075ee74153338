"""The small pieces from which the text reports are built."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

from graphlin.core.graph.sentences import place_of
from graphlin.core.queries.results import NodeSummary
from graphlin.model.graph import Basis, Element, Evidence, Kind, Node, author_of

T = TypeVar("T")

_ON_DISK = (Kind.MODULE, Kind.FOLDER)


def report(lines: Iterable[str]) -> str:
    """Join lines for printing, so that no text from a repository can start a new line or steer the terminal."""
    lines = list(lines)
    if not all(map(str.isprintable, lines)):
        # This takes 35 ms to import, and few lines need it.
        from graphlin.core.privacy import terminal_text

        lines = map(terminal_text, lines)
    return "\n".join(lines).strip("\n")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(items: Sequence[T], limit: int, describe: Callable[[T], Iterable[str]]) -> Iterator[str]:
    """Describe each item as indented lines. A `limit` other than 0 cuts the list, and says how many are left."""
    for item in items[: limit or None]:
        yield from (f"  {line}" for line in describe(item))
    if 0 < limit < len(items):
        yield f"  and {len(items) - limit:,} more (--limit 0 lists all)"


def first_few(names: Sequence[str], most: int) -> str:
    return ", ".join(names[:most]) + (", …" if len(names) > most else "")


def columns(*cells: str) -> str:
    return "  ".join(filter(None, cells))


def named(node: Node | NodeSummary) -> str:
    """Give a node's kind and name. A file or folder goes by its path, since its name seldom tells which it is."""
    return f"{node.kind} {(node.kind in _ON_DISK and node.path) or node.name}"


def tags(services: Sequence[str], is_test: bool = False) -> str:
    words = [*services, *(["test"] if is_test else [])]
    return f"[{', '.join(words)}]" if words else ""


def doubts(element: Element | NodeSummary) -> str:
    """Say, in brackets, whether a node or edge is stale, tentative or merely recorded."""
    words: list[str] = [word for word in (element.validity, element.classification) if word in ("stale", "tentative")]
    if author := element.author if isinstance(element, NodeSummary) else author_of(element):
        words.append(f"recorded by {'a person' if author is Basis.PERSON else 'an agent'}")
    return f"({', '.join(words)})" if words else ""


def mentioned(node: NodeSummary) -> str:
    """Describe a node on one line: its name, services, place and doubts."""
    place = place_of(node.path, node.line) if node.path and node.kind not in _ON_DISK else ""
    return columns(named(node), tags(node.services, node.test), "" if place == node.name else place, doubts(node))


def cited(evidence: Sequence[Evidence], most: int = 3) -> str:
    """List the first few places of some evidence, each as `path:line`."""
    places = list(dict.fromkeys(place_of(item.path, item.start_line) for item in evidence))
    return ", ".join(places[:most]) + (f" and {len(places) - most:,} more" if len(places) > most else "")
