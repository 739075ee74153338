"""Where boxes lie. Kept beside the graph, one document for each level of the map."""

from typing import Annotated

import msgspec
from attrs import frozen
from msgspec import Meta

from graphlin.store.kept import Kept

_COLLECTION = "positions/1"

_Coordinate = Annotated[float, Meta(ge=-1e7, le=1e7)]


@frozen
class Spot:
    x: _Coordinate
    y: _Coordinate
    pinned: bool = False
    away: bool = False


@frozen
class Opened:
    signature: str
    spots: dict[str, Spot]


@frozen
class Arrangement:
    home: dict[str, Spot]
    opened: Opened | None = None


@frozen
class Rearrangement:
    levels: dict[str, Arrangement]


def kept_positions(kept: Kept) -> dict[str, Arrangement]:
    return msgspec.convert(kept.all(_COLLECTION), dict[str, Arrangement])


def keep_positions(kept: Kept, change: Rearrangement) -> None:
    kept.write((_COLLECTION, level, msgspec.to_builtins(arrangement)) for level, arrangement in change.levels.items())
