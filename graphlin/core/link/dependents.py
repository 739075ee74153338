"""Which files read what when they were last linked, so that an edit relinks only those that it affects."""

from collections.abc import Iterable, Set

from msgspec import Raw, msgpack

from graphlin.core.link.reads import Read

_encode = msgpack.Encoder().encode
_by_subject = msgpack.Decoder(dict[str, Raw]).decode
_reads = msgpack.Decoder(list[Read]).decode
NO_READS = _encode({})


def pack_reads(reader: str, reads: Iterable[tuple[str, Read]]) -> bytes:
    """Encode compactly what one file's linking read of other files, grouped so that an edit decodes only a few."""
    by_subject: dict[str, list[Read]] = {}
    for subject, read in reads:
        if subject != reader:
            by_subject.setdefault(subject, []).append(read)
    return _encode(by_subject)


class Dependents:
    """Maps each file path or look-up key to the files whose linking read it, to find what an edit affects."""

    def __init__(self) -> None:
        self._by_subject: dict[str, set[str]] = {}
        self._by_reader: dict[str, bytes] = {}
        self._recorded: dict[str, bytes] = {}

    def of(self, subject: str) -> Set[str]:
        self.index()
        return self._by_subject.get(subject, frozenset())

    def reads(self, reader: str, subject: str) -> list[Read]:
        return _reads(_by_subject(self._by_reader[reader])[subject])

    def record(self, reader: str, packed: bytes) -> None:
        self._recorded[reader] = packed

    def index(self) -> None:
        """Build the map from what was read to who read it. It is put off, since a one-shot command never needs it."""
        while self._recorded:
            reader, packed = self._recorded.popitem()
            before, after = _by_subject(self._by_reader.pop(reader, NO_READS)).keys(), _by_subject(packed).keys()
            for subject in before - after:
                self._by_subject[subject].remove(reader)
                if not self._by_subject[subject]:
                    del self._by_subject[subject]
            for subject in after - before:
                self._by_subject.setdefault(subject, set()).add(reader)
            if after:
                self._by_reader[reader] = packed
