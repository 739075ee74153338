"""Which files read what, when they were last linked."""

from collections.abc import Iterable, Iterator, Set

from msgspec import Raw, json

from graphlin.core.link.project import Entry, Read

Reads = tuple[bytes, ...]
"""JSON objects that list the entries read of each subject. A file has a hundred, and an edit looks at few of them."""

_by_subject = json.Decoder(dict[str, Raw]).decode
_entries = json.Decoder(list[Entry]).decode


def pack_reads(reader: str, reads: Iterable[Read]) -> Reads:
    by_subject: dict[str, list[Entry]] = {}
    for subject, entry in reads:
        if subject != reader:
            by_subject.setdefault(subject, []).append(entry)
    return (json.encode(by_subject),)


class Dependents:
    def __init__(self) -> None:
        self._by_subject: dict[str, set[str]] = {}
        self._by_reader: dict[str, Reads] = {}
        self._recorded: dict[str, Reads] = {}

    def of(self, subject: str) -> Set[str]:
        self.index()
        return self._by_subject.get(subject, frozenset())

    def entries(self, reader: str, subject: str) -> Iterator[Entry]:
        for part in map(_by_subject, self._by_reader[reader]):
            yield from _entries(part[subject]) if subject in part else ()

    def record(self, reader: str, reads: Reads) -> None:
        self._recorded[reader] = reads

    def index(self) -> None:
        """Takes in what was recorded. It waits to be needed, since a one-shot command links only once."""
        while self._recorded:
            reader, reads = self._recorded.popitem()
            before, after = _subjects(self._by_reader.pop(reader, ())), _subjects(reads)
            for subject in before - after:
                self._by_subject[subject].remove(reader)
                if not self._by_subject[subject]:
                    del self._by_subject[subject]
            for subject in after - before:
                self._by_subject.setdefault(subject, set()).add(reader)
            if after:
                self._by_reader[reader] = reads


def _subjects(reads: Reads) -> set[str]:
    return set().union(*map(_by_subject, reads))
