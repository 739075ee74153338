"""Describes a store that a service may have, and tells a second store from another engine for the first."""

from collections.abc import Sequence

from attrs import define, field

from graphlin.core.system.data.clients import OpenedClient
from graphlin.core.system.strings import SettingRef, is_known, plain
from graphlin.core.system.system_context import ReachedPart
from graphlin.model.ids import NodeId


@define(eq=False)
class StoreCandidate:
    """What one service's code shows of one store that it may have."""

    store: ReachedPart
    clients: list[OpenedClient] = field(factory=list)
    declared: set[str] = field(factory=set)
    tables: set[str] = field(factory=set)
    """Those that are declared there or used there."""

    @property
    def is_deployed(self) -> bool:
        return self.store.part.deployed and not self.store.part.doubtful

    @property
    def serves_mapper(self) -> bool:
        return any(each.serves_mapper for each in self.clients)

    @property
    def paths(self) -> set[str]:
        return {each.origin.path for each in self.clients}

    @property
    def openers(self) -> set[NodeId]:
        """The functions that open it. One that opens two engines chooses between them."""
        return {each.origin.owner for each in self.clients if each.origin.owner.startswith("function:")}

    @property
    def is_configured(self) -> bool:
        """Whether an address of it is a setting or a constant, and so is not one that a user enters."""
        strings = (string for each in self.clients for string in each.connection.addresses)
        return any(is_known(plain(each)) or any(type(part) is SettingRef for part in each) for each in strings)


def has_own_role(candidate: StoreCandidate, everything: Sequence[StoreCandidate]) -> bool:
    """Whether a store is one beside the others, and no alternative to them: it is given, or has tables of its own."""
    if candidate.is_deployed and candidate.store.evidence:
        return True
    others = [each for each in everything if each is not candidate]
    shared = candidate.tables & set[str]().union(*(each.tables for each in others))
    is_beside = any(
        (candidate.serves_mapper and candidate.paths & each.paths) or candidate.openers & each.openers
        for each in others
    )
    # An engine that a mapper supports may also hold tables that other code makes for itself.
    is_also_apart = candidate.serves_mapper and not candidate.declared <= shared
    return 2 * len(shared) < len(candidate.tables) and (is_also_apart or not is_beside)
