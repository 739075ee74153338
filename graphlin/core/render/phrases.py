"""Pieces of the text reports. They take answers as parsed JSON, so that printing one imports no model."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeVar

from graphlin.core.graph.sentences import place_of

T = TypeVar("T")
Json = Mapping[str, Any]


def report(lines: Iterable[str]) -> str:
    """Nothing that a repository put in a line can start another, or steer the terminal."""
    lines = list(lines)
    if not all(map(str.isprintable, lines)):
        # Importing this takes a quarter of the time that `show` has.
        from graphlin.core.privacy import terminal_text

        lines = map(terminal_text, lines)
    return "\n".join(lines).strip("\n")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(items: Sequence[T], limit: int, describe: Callable[[T], Iterable[str]]) -> Iterator[str]:
    """Indented, and cut to the limit unless that is 0."""
    for item in items[: limit or None]:
        yield from (f"  {line}" for line in describe(item))
    if 0 < limit < len(items):
        yield f"  and {len(items) - limit:,} more (--limit 0 lists all)"


def columns(*cells: str) -> str:
    return "  ".join(filter(None, cells))


def named(node: Json) -> str:
    """A module goes by its path, since its name alone seldom tells which it is."""
    is_file = node["kind"] in ("module", "folder")
    return f"{node['kind']} {(is_file and node['path']) or node['name']}"


def tags(node: Json) -> str:
    words = [*node.get("services", ()), *(["test"] if node.get("test") else [])]
    return f"[{', '.join(words)}]" if words else ""


def doubts(element: Json) -> str:
    words = [word for word in (element["validity"], element["classification"]) if word in ("stale", "tentative")]
    if author := element.get("author") or author_in(element.get("evidence", ())):
        words.append(f"recorded by {'a person' if author == 'person' else 'an agent'}")
    return f"({', '.join(words)})" if words else ""


def author_in(evidence: Sequence[Json]) -> str | None:
    bases = {item["basis"] for item in evidence}
    return max(bases) if bases and bases <= {"person", "agent"} else None


def mentioned(node: Json) -> str:
    place = place_of(node["path"], node["line"]) if node["path"] and node["kind"] not in ("module", "folder") else ""
    return columns(named(node), tags(node), "" if place == node["name"] else place, doubts(node))


def cited(evidence: Sequence[Json], most: int = 3) -> str:
    places = list(dict.fromkeys(place_of(item["path"], item["start_line"]) for item in evidence))
    return ", ".join(places[:most]) + (f" and {len(places) - most:,} more" if len(places) > most else "")
