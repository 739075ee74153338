"""Every file's facts, and a view of them that records what one file's linking has read."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from functools import wraps
from typing import Any, Protocol, TypeVar, TypeVarTuple

from graphlin.core.facts.file import AttributeStore, Call, Definition, FileFacts, Parameter, decode_facts, provided_by
from graphlin.core.facts.readers import ConfigTable, Reader
from graphlin.core.link.nodes import cite
from graphlin.core.link.reads import (
    BodyOf,
    ExportOf,
    FlowsOf,
    MemberOf,
    Presence,
    Read,
    SettingsOf,
    StoresTo,
    WholeFile,
)
from graphlin.model.graph import Evidence

T = TypeVar("T")
Holder = TypeVar("Holder", bound="_HasProject")
Arguments = TypeVarTuple("Arguments")

_PRESENCE, _WHOLE = Presence(), WholeFile()


class ProjectFacts(Mapping[str, FileFacts]):
    """Holds every file's facts, and an index for finding files by what they declare, such as a type's name."""

    def __init__(self, name: str) -> None:
        self.name = name
        """The name of the project's own folder."""
        self.index: dict[str, Counter[str]] = {}
        self.shared: dict[object, tuple[Any, set[tuple[str, Read]]]] = {}
        """The answers of `ProjectView.once`, each with what it read. Any change of facts empties it."""
        self._encoded: dict[str, bytes] = {}
        self._decoded: dict[str, FileFacts] = {}

    def __getitem__(self, path: str) -> FileFacts:
        if path not in self._decoded:
            self._decoded[path] = decode_facts(self._encoded[path])
        return self._decoded[path]

    def __contains__(self, path: object) -> bool:
        return path in self._encoded

    def __iter__(self) -> Iterator[str]:
        return iter(self._encoded)

    def __len__(self) -> int:
        return len(self._encoded)

    def __getstate__(self) -> object:
        # A worker process gets the encoded facts alone, and decodes those that it needs.
        return vars(self) | {"shared": {}, "_decoded": {}}

    def replace(self, path: str, encoded: bytes | None) -> list[str]:
        """Set or remove a file's encoded facts, and give the look-up keys whose results changed."""
        self.shared.clear()
        self._decoded.pop(path, None)
        old, changed = self._encoded.pop(path, None), []
        if encoded:
            self._encoded[path] = encoded
            for key, value in provided_by(encoded):
                values = self.index.get(key) or self.index.setdefault(key, Counter())
                values[value] += 1
                if values[value] == 1:
                    changed.append(key)
        for key, value in provided_by(old) if old else ():
            values = self.index[key]
            values[value] -= 1
            if not values[value]:
                del values[value]
                if not values:
                    del self.index[key]
                changed.append(key)
        return changed


class ProjectView:
    """Gives linking its only access to the project's facts, and records each read so an edit relinks few files.

    An index that a method gives may be followed freely. `tests/extraction/test_reads.py` fails on any other access.
    """

    def __init__(self, files: ProjectFacts, own_path: str = "") -> None:
        self.name = files.name
        self._own_path = own_path
        self.reads: set[tuple[str, Read]] = set()
        """Each with its path, or its key of the index."""
        self._facts = files
        self._index = files.index

    def file(self, path: str) -> FileFacts | None:
        """The facts of the file at a path. Only general ones, such as its language or namespace, count as read."""
        self.reads.add((path, _PRESENCE))
        return self._facts.get(path)

    def configuration(self, path: str, reader: Reader[T]) -> T | None:
        """What a reader found in the file at this path."""
        file = self.file(path)
        if file is None:
            return None
        self.reads.add((path, SettingsOf(reader.name)))
        return reader.data(file)

    def row(self, path: str, table: ConfigTable[T], name: str) -> T | None:
        """One row of a table in the configuration file at this path, or None if it has no such row."""
        found = self.lookup(table.key(path, name))
        return table.decode(found[0]) if found else None

    def setting(self, file: FileFacts, name: str) -> Any:
        """What a walker noted about a whole source file under a name, such as its build condition, or None."""
        self.reads.add((file.path, SettingsOf(name)))
        return file.settings.get(name)

    def lookup(self, key: str) -> list[str]:
        """Search the project-wide index: for a key such as a type's name, the entries that files listed under it."""
        self.reads.add((key, _PRESENCE))
        return sorted(self._index.get(key, ()))

    def export(self, file: FileFacts, name: str) -> tuple[int, ...] | None:
        """The bindings that a file exports under a name, or None if it has no such name."""
        self.reads.add((file.path, ExportOf(name)))
        return file.exports.get(name)

    def stores(self, file: FileFacts, name: str) -> tuple[AttributeStore, ...]:
        """A file's assignments to attributes of this name."""
        if file.path != self._own_path:  # The most frequent read, and mostly of the file being linked.
            self.reads.add((file.path, StoresTo(name)))
        return file.stores.get(name, ())

    def member(self, file: FileFacts, definition: Definition, name: str) -> tuple[int, ...] | None:
        """The bindings of a member that a class itself declares, or None if it declares none of that name."""
        self.reads.add((file.path, MemberOf(definition.key, name)))
        return definition.members.get(name) if definition.members else None

    def members(self, file: FileFacts, definition: Definition) -> Mapping[str, tuple[int, ...]]:
        """The bindings of every member that a class itself declares."""
        self.reads.add((file.path, MemberOf(definition.key, None)))
        return definition.members or {}

    def body(self, file: FileFacts, definition: Definition) -> list[Call]:
        """The calls that a definition's own body makes."""
        self.reads.add((file.path, BodyOf(definition.key)))
        return [file.calls[index] for index in definition.calls]

    def flows(self, file: FileFacts, definition: Definition) -> tuple[Parameter, ...]:
        """A function's parameters, each with the calls in the function that its value reaches."""
        self.reads.add((file.path, FlowsOf(definition.key)))
        return definition.parameters

    def whole(self, file: FileFacts) -> FileFacts:
        """Give unrestricted access to a file's facts, at the price that any edit to it relinks the current file."""
        self.reads.add((file.path, _WHOLE))
        return file

    def once(self, key: object, work_out: Callable[[], T]) -> T:
        """Cache `work_out()` under a key for all files being linked, and count its reads as made by each that asks."""
        known = self._facts.shared.get(key)
        if known is None:
            inner: set[tuple[str, Read]] = set()
            outer, self.reads = self.reads, inner
            try:
                known = self._facts.shared[key] = work_out(), inner
            finally:
                self.reads = outer
                outer |= inner
        else:
            self.reads |= known[1]
        answer: T = known[0]
        return answer

    def cite(self, file: FileFacts, start: int, end: int) -> Evidence:
        """Evidence for some lines of a file."""
        return cite(self.whole(file), start, end)


class _HasProject(Protocol):
    project: ProjectView


def shared(method: Callable[[Holder, *Arguments], T]) -> Callable[[Holder, *Arguments], T]:
    """Mark a method whose answer follows from its arguments and the facts alone, such as where an import leads.

    It is then worked out once for all files. So it must not use the evaluator or a memo of its own, nor call itself
    with the same arguments.
    """

    @wraps(method)
    def answer(holder: Holder, *arguments: *Arguments) -> T:
        return holder.project.once((method, arguments), lambda: method(holder, *arguments))

    return answer
