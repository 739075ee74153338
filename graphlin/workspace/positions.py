"""Stores where the viewer has placed its boxes, in one document for each level: the boxes inside one parent."""

from typing import Annotated

from attrs import frozen
from msgspec import Meta

from graphlin.model.policy import Policy
from graphlin.model.wire import converter
from graphlin.store.kept import DocumentStore

_COLLECTION = "positions/1"
_ON_DISK = ("folder:", "module:")

_Coordinate = Annotated[float, Meta(ge=-1e7, le=1e7)]


@frozen
class Spot:
    """Where one box lies within its parent. `away` marks the remembered place of a box that the last layout lacked."""

    x: _Coordinate
    y: _Coordinate
    pinned: bool = False
    away: bool = False


@frozen
class OpenedArrangement:
    """The viewer's saved positions of sibling boxes while some are expanded. `signature` says which are."""

    signature: str
    spots: dict[str, Spot]


@frozen
class Arrangement:
    """The viewer's saved positions of sibling boxes: `home` with all collapsed, and `opened` as last expanded."""

    home: dict[str, Spot]
    opened: OpenedArrangement | None = None


@frozen
class Rearrangement:
    """The new positions of boxes that the viewer sends to be stored, grouped by their parent."""

    levels: dict[str, Arrangement]


def kept_positions(kept: DocumentStore) -> dict[str, Arrangement]:
    return converter.structure(kept.all(_COLLECTION), dict[str, Arrangement])


def keep_positions(kept: DocumentStore, levels: dict[str, Arrangement], policy: Policy) -> None:
    """Store boxes' positions. With `read_source` off, only those of files, folders and pinned boxes are stored."""
    stored = {level: each if policy.read_source else _without_source(each) for level, each in levels.items()}
    kept.write((_COLLECTION, level, converter.unstructure(arrangement)) for level, arrangement in stored.items())


def _without_source(arrangement: Arrangement) -> Arrangement | None:
    home = {id: spot for id, spot in arrangement.home.items() if spot.pinned or id.startswith(_ON_DISK)}
    return Arrangement(home) if home else None
