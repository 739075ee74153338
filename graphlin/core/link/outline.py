"""What kind of thing each of a file's calls reaches. It tells the recognisers which few calls to look into."""

from collections.abc import Mapping

from msgspec import Struct

from graphlin.core.link.edges import FileLinks
from graphlin.core.link.values import Class, Foreign, Function, Values


class Outline(Struct):
    """A call is given by its place among the file's."""

    foreign: dict[str, list[tuple[int, str]]] = {}
    """Calls with the name of each foreign callee, by its last name."""
    functions: list[int] = []
    """Calls whose first callee is a function of the project's."""
    classes: list[int] = []
    packages: frozenset[str] = frozenset()
    """The third parties that the file imports."""


def outline_of(callees: Mapping[int, Values], links: FileLinks) -> Outline:
    outline = Outline(packages=frozenset(package.name for package in links.claims.nodes))
    for index, values in callees.items():
        if values and type(values[0]) is Function:
            outline.functions.append(index)
        elif values and type(values[0]) is Class:
            outline.classes.append(index)
        for callee in values:
            if type(callee) is Foreign:
                outline.foreign.setdefault(callee.name.rpartition(".")[2], []).append((index, callee.name))
    return outline
