"""Stores where the viewer has placed its boxes, in one document for each level of the map."""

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
    """Where one box lies within its parent. It is `away` if it was absent when its level was last laid out."""

    x: _Coordinate
    y: _Coordinate
    pinned: bool = False
    away: bool = False


@frozen
class OpenedArrangement:
    """Where the boxes of a level lie while those that `signature` names are open."""

    signature: str
    spots: dict[str, Spot]


@frozen
class Arrangement:
    """Where the boxes of one level lie: at `home` while all are closed, and when some were last opened."""

    home: dict[str, Spot]
    opened: OpenedArrangement | None = None


@frozen
class Rearrangement:
    """The new positions that the viewer sends, by level."""

    levels: dict[str, Arrangement]


def kept_positions(kept: DocumentStore) -> dict[str, Arrangement]:
    return converter.structure(kept.all(_COLLECTION), dict[str, Arrangement])


def keep_positions(kept: DocumentStore, levels: dict[str, Arrangement], policy: Policy) -> None:
    """Store positions. With `read_source` off, only files, folders and pins are kept: other ids come from source."""
    stored = {level: each if policy.read_source else _without_source(each) for level, each in levels.items()}
    kept.write((_COLLECTION, level, converter.unstructure(arrangement)) for level, arrangement in stored.items())


def _without_source(arrangement: Arrangement) -> Arrangement | None:
    home = {id: spot for id, spot in arrangement.home.items() if spot.pinned or id.startswith(_ON_DISK)}
    return Arrangement(home) if home else None
