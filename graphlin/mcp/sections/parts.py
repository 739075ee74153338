"""The parts of the system, and what connects them."""

from collections.abc import Iterator

from graphlin.core.render.phrases import Json, cited, columns, counted, doubts, named
from graphlin.mcp.line import Line

ORDER = 10

_MAX_NAMED = 6


def lines(line: Line) -> Iterator[str]:
    system = line.peek("parts")
    yield "Parts" if system["parts"] else "No service, store or source folder was found."
    for part in system["parts"]:
        yield from _part(part)
    if system["connections"] or system["uses"]:
        yield from ("", "Connections")
    for link in system["connections"]:
        through = f"({_some(link['through'], 3)})" if link["through"] else ""
        yield "  " + columns(link["text"], through, cited(link["edge"]["evidence"], 1), doubts(link["edge"]))
    yield from (f"  {folder} uses {_some(used, _MAX_NAMED)}" for folder, used in system["uses"].items())


def _part(part: Json) -> Iterator[str]:
    node = part["node"]
    built = ", ".join(filter(None, map(node["details"].get, ("language", "technology"))))
    place = "" if node["kind"] == "folder" else f"{node['path']}/" if node["path"] else cited(node["evidence"][:1])
    size = counted(part["files"], "file") if part["files"] else ""
    yield "  " + columns(named(node), built and f"({built})", place, size, doubts(node))
    for kind, names in part["entrances"].items():
        yield f"    {counted(len(names), kind)}: {_some(names, _MAX_NAMED)}"


def _some(names: list[str], most: int) -> str:
    return ", ".join(names[:most]) + (", …" if len(names) > most else "")
