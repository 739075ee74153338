"""Stores where the viewer has placed its boxes, in one document for each level: the boxes inside one parent."""

import re
from collections.abc import Collection
from typing import Annotated

from attrs import evolve, frozen
from msgspec import Meta

from graphlin.model.ids import NodeId
from graphlin.model.policy import Policy
from graphlin.model.wire import converter
from graphlin.store.kept import DocumentStore

_COLLECTION = "positions/1"
_ON_DISK = ("folder:", "module:")

NODE_IN_BOX = re.compile(r"(?<![^| ])(?:folder|module|class|function):[^|]*[^|+]")
"""Finds the id of code within that of a box or a level, such as `service:api|folder:src` or `around folder:src`."""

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
    moved: tuple[str, ...] | None = None
    """The boxes that the user has dragged or tidied, if only their pins are to change."""


def kept_positions(kept: DocumentStore) -> dict[str, Arrangement]:
    return converter.structure(kept.all(_COLLECTION), dict[str, Arrangement])


def pinned_nodes(kept: DocumentStore) -> set[NodeId]:
    """The code that pinned boxes stand for, and that their levels do."""
    levels = kept.all(_COLLECTION).items()
    pins = (f"{level}|{box}" for level, each in levels for box, spot in each["home"].items() if spot.get("pinned"))
    return {id for pin in pins for id in NODE_IN_BOX.findall(pin)}


def keep_positions(
    kept: DocumentStore, levels: dict[str, Arrangement], policy: Policy, moved: Collection[str] | None = None
) -> None:
    """Store boxes' positions. With `read_source` off, only those of files, folders and pinned boxes are stored."""
    with kept.transaction():
        merged = {level: _with_pins(each, kept.get(_COLLECTION, level), moved) for level, each in levels.items()}
        stored = {level: each if policy.read_source else _without_source(each) for level, each in merged.items()}
        kept.write((_COLLECTION, level, converter.unstructure(arrangement)) for level, arrangement in stored.items())


def _with_pins(new: Arrangement, stored: object, moved: Collection[str] | None) -> Arrangement:
    """Keep the stored pins that the sender has not moved. It may not know of those that another worktree set."""
    home = converter.structure(stored, Arrangement).home if stored else {}
    pins = {id: spot for id, spot in home.items() if spot.pinned and id not in (new.home if moved is None else moved)}
    kept = {id: evolve(spot, away=id not in new.home or new.home[id].away) for id, spot in pins.items()}
    is_unchanged = all(spot.away or spot == new.home[id] for id, spot in kept.items())
    return Arrangement(new.home | kept, new.opened if is_unchanged else None)


def _without_source(arrangement: Arrangement) -> Arrangement | None:
    home = {id: spot for id, spot in arrangement.home.items() if spot.pinned or id.startswith(_ON_DISK)}
    return Arrangement(home) if home else None
