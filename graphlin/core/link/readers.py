"""Which files read what, when they were last linked."""

from collections.abc import Iterator, Set
from typing import NamedTuple

from msgspec import json

from graphlin.core.link.project import Entry, Read

_decoder = json.Decoder(list[Read])


class Reads(NamedTuple):
    subjects: tuple[str, ...] = ()
    """The paths and index keys."""
    packed: tuple[bytes, ...] = ()
    """Every read, in JSON lists. A project has a hundred for each file, and an edit looks at few of them."""

    def joined(self, other: "Reads") -> "Reads":
        return Reads(tuple({*self.subjects, *other.subjects}), self.packed + other.packed) if other.subjects else self


def pack_reads(reader: str, reads: Set[Read]) -> Reads:
    others = [read for read in reads if read[0] != reader]
    return Reads(tuple({subject for subject, _ in others}), (json.encode(others),))


class Readers:
    def __init__(self) -> None:
        self._by_subject: dict[str, set[str]] = {}
        self._by_reader: dict[str, Reads] = {}

    def of(self, subject: str) -> Set[str]:
        return self._by_subject.get(subject, frozenset())

    def entries(self, reader: str, subject: str) -> Iterator[Entry]:
        lists = map(_decoder.decode, self._by_reader[reader].packed)
        return (entry for reads in lists for read, entry in reads if read == subject)

    def record(self, reader: str, reads: Reads) -> None:
        by_subject = self._by_subject
        for subject in self._by_reader.pop(reader, Reads()).subjects:
            by_subject[subject].discard(reader)
            if not by_subject[subject]:
                del by_subject[subject]
        for subject in reads.subjects:
            by_subject.setdefault(subject, set()).add(reader)
        if reads.subjects:
            self._by_reader[reader] = reads
