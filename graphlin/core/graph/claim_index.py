"""An index of all current claims, both by their source and by the id of the node or edge claimed."""

from collections.abc import Iterable, Iterator, Mapping
from hashlib import blake2b
from typing import NamedTuple, NewType

from isal import isal_zlib as zlib
from msgspec import msgpack

from graphlin.core.graph.merge import merge
from graphlin.model.graph import Claims, Element
from graphlin.model.ids import SourceId

PackedClaims = NewType("PackedClaims", bytes)
"""Claims in the compact form in which they are cached, compared and held. Most are never decoded again."""
NO_CLAIMS = PackedClaims(b"")
_MAX_DECODED_SOURCES = 1000
_SHORT_BYTES = 1000
"""Compressing less than this takes longer than it is worth. No MessagePack map begins as a zlib stream does."""
_ZLIB_HEADER = b"\x78"
_decode = msgpack.Decoder(Claims).decode


def pack_claims(claims: Claims) -> PackedClaims:
    encoded = msgpack.encode(claims) if claims.nodes or claims.edges else b""
    return PackedClaims(zlib.compress(encoded, 1) if len(encoded) > _SHORT_BYTES else encoded)


def unpack_claims(packed: PackedClaims) -> Claims:
    return _decode(zlib.decompress(packed) if packed.startswith(_ZLIB_HEADER) else packed)


class SourceSummary(NamedTuple):
    """What is stored with the graph about one source's claims, so that the next process can tell if they changed."""

    digest: bytes
    ids: list[str]


class ClaimIndex:
    def __init__(self, stored: Mapping[SourceId, SourceSummary]) -> None:
        """Begin from the summaries of an earlier process. Each must be replaced before any claim is asked for."""
        self.packed: dict[SourceId, PackedClaims] = {}
        self.sources: dict[str, tuple[SourceId, ...]] = {}
        """The sources that claim each id. To save memory, ids with a single source share one tuple."""
        self.stored = dict(stored)
        self.unsaved: dict[SourceId, SourceSummary | None] = {}
        """The summaries that have changed since they were last stored."""
        self._decoded: dict[SourceId, dict[str, Element]] = {}
        for source, summary in stored.items():
            self._add(source, summary.ids)

    def copy(self) -> "ClaimIndex":
        other = ClaimIndex({})
        other.packed, other.sources, other._decoded = dict(self.packed), dict(self.sources), dict(self._decoded)
        return other

    def on(self, id: str) -> list[Element]:
        return [self._elements(source)[id] for source in sorted(self.sources.get(id, ()))]

    def merged(self) -> Iterator[tuple[str, Element]]:
        decoded = self._decoded
        for id, sources in self.sources.items():
            yield id, decoded[sources[0]][id] if len(sources) == 1 else merge(self.on(id))

    def replace(self, source: SourceId, packed: PackedClaims) -> list[str]:
        """Replaces all of a source's claims, and returns the ids whose claim was added, changed or dropped."""
        digest, stored = blake2b(packed, digest_size=12).digest(), self.stored.pop(source, None)
        if stored and stored.digest == digest:
            self.packed[source] = packed
            return []
        if not stored and packed == self.packed.get(source, NO_CLAIMS):
            return []
        former: Mapping[str, Element | None] = dict.fromkeys(stored.ids) if stored else self._elements(source)
        self._decoded.pop(source, None)
        if packed:
            self.packed[source] = packed
        else:
            self.packed.pop(source, None)
        elements = self._elements(source)
        self.unsaved[source] = SourceSummary(digest, list(elements)) if elements else None
        if not former:
            self._add(source, elements)
            return list(elements)
        dropped = [id for id in former if id not in elements]
        for id in dropped:
            if rest := tuple(each for each in self.sources.pop(id) if each != source):
                self.sources[id] = rest
        self._add(source, [id for id in elements if id not in former])
        return dropped + [id for id, element in elements.items() if former.get(id) != element]

    def trim(self) -> None:
        """Drop the decoded claims if there are many, so that a daemon's memory levels off."""
        if len(self._decoded) > _MAX_DECODED_SOURCES:
            self._decoded.clear()

    def _add(self, source: SourceId, ids: Iterable[str]) -> None:
        added = dict.fromkeys(ids, (source,))
        shared = {id: (*self.sources[id], source) for id in added.keys() & self.sources.keys()}
        self.sources |= added
        self.sources |= shared

    def _elements(self, source: SourceId) -> dict[str, Element]:
        if source not in self.packed:
            return {}
        if source not in self._decoded:
            elements: dict[str, Element] = {}
            for claim in unpack_claims(self.packed[source]).elements:
                elements[claim.id] = merge((elements[claim.id], claim)) if claim.id in elements else claim
            self._decoded[source] = elements
        return self._decoded[source]
