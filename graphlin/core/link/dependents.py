"""Which files read what when they were last linked, so that an edit relinks only those that it affects."""

from array import array
from collections.abc import Callable, Iterable, Mapping, Set
from functools import cached_property
from zlib import crc32

from isal import isal_zlib as zlib
from msgspec import Raw, Struct, msgpack

from graphlin.core.link.reads import Read

_by_subject = msgpack.Decoder(dict[str, Raw]).decode
_reads = msgpack.Decoder(list[Read]).decode


class PackedReads(Struct, frozen=True, array_like=True, gc=False):
    """Some reads, grouped by their subjects (paths and index keys), with the subjects' checksums for a quick search."""

    checksums: bytes
    body: bytes

    @classmethod
    def of(cls, reads: Iterable[tuple[str, Read]], but: str = "") -> "PackedReads":
        by_subject: dict[str, list[Read]] = {}
        for subject, read in reads:
            if subject != but:
                by_subject.setdefault(subject, []).append(read)
        by_subject = dict(sorted(by_subject.items()))
        return cls(array("I", _checksums(by_subject)).tobytes(), zlib.compress(msgpack.encode(by_subject), 1))

    def subjects(self) -> Mapping[str, Raw]:
        return _by_subject(zlib.decompress(self.body))


class ReadGroup:
    """The many reads behind an answer that files share, such as what a barrel file exports. They are packed once."""

    def __init__(self, reads: Set[tuple[str, Read]]) -> None:
        self.reads = reads

    @cached_property
    def packed(self) -> PackedReads:
        return PackedReads.of(self.reads)


def readers_affected(
    reads_by_file: Iterable[tuple[str, Iterable[PackedReads]]], subjects: Set[str], differs: Callable[[str, Read], bool]
) -> set[str]:
    """Find the files that made a read of one of these subjects whose result now `differs`."""
    wanted = set(_checksums(subjects))
    # Searching the bytes is quicker for a few subjects. A false match costs only a closer look.
    few = [array("I", [each]).tobytes() for each in wanted] if len(wanted) < 8 else None
    verdicts: dict[PackedReads, bool] = {}

    def is_affected(packed: PackedReads) -> bool:
        if (
            wanted.isdisjoint(array("I", packed.checksums))
            if few is None
            else not any(map(packed.checksums.__contains__, few))
        ):
            return False
        if packed not in verdicts:
            made = packed.subjects()
            verdicts[packed] = any(
                differs(each, read) for each in subjects & made.keys() for read in _reads(made[each])
            )
        return verdicts[packed]

    return {path for path, reads in reads_by_file if any(map(is_affected, reads))} if subjects else set()


def _checksums(subjects: Iterable[str]) -> Iterable[int]:
    return map(crc32, map(str.encode, subjects))
