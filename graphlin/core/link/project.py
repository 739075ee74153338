"""Every file's facts, and a view of them that records what one file's linking has read."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import wraps
from posixpath import dirname
from typing import Any, Protocol, TypeVar, TypeVarTuple
from zlib import crc32

from graphlin.core.facts.file import LIKELY_KINDS, AttributeStore, Call, Definition, FileFacts, FileKind, Parameter
from graphlin.core.facts.parsed import ParsedFile
from graphlin.core.facts.readers import ConfigTable, Reader
from graphlin.core.limits import note_again, noting_limits
from graphlin.core.link.dependents import ReadGroup
from graphlin.core.link.nodes import cite, exported_constants, folders_of
from graphlin.core.link.reads import (
    BodyOf,
    ConstantOf,
    ExportOf,
    FlowsOf,
    MemberOf,
    Presence,
    Read,
    SettingsOf,
    StoresTo,
    WholeFile,
)
from graphlin.model.graph import Evidence, Kind

T = TypeVar("T")
Holder = TypeVar("Holder", bound="_HasProject")
Arguments = TypeVarTuple("Arguments")

PROJECT_NAME = "\0name"
"""The subject of a read of the project folder's name, which differs between worktrees."""
_USE, _BELOW = "\0use ", "\0below "
_PRESENCE, _WHOLE = Presence(), WholeFile()
_MAX_DECODED_FILES = 1000
_MIN_GROUPED_READS = 64


def use_key(path: str) -> str:
    """The subject of a read that asked whether the product uses a file that is named like a test."""
    return f"{_USE}{path}"


def export_key(name: str) -> str:
    """The subject of a read that asked several files for a name. It changes when any file gains or loses that name."""
    return f"\0export {crc32(name.encode())}"  # The name may be a string from the code, and reads are stored.


def folder_key(folder: str) -> str:
    """The subject of a read that listed the files below a folder. It changes when any comes or goes."""
    return f"{_BELOW}{crc32(folder.encode())}"  # The folder may be a string from the code, and reads are stored.


class Headings(dict[str, FileFacts]):
    """Each file's general facts, such as its language and settings, without the tables that are slow to decode."""

    name = ""
    """The name of the project's own folder."""


class ProjectFacts(Mapping[str, FileFacts]):
    """Holds every file's facts, and an index for finding files by what they declare, such as a type's name."""

    def __init__(self, name: str) -> None:
        self.parsed: dict[str, ParsedFile] = {}
        self.headings = Headings()
        self.name = self.headings.name = name
        self.index: dict[str, dict[str, int]] = {}
        """For each key, how many files list each value. The inner dictionaries are replaced, never changed."""
        self.shared: dict[object, Any] = {}
        """What was worked out from the facts alone, as by `ProjectView.once`. Any change of facts empties it."""
        self.used: frozenset[str] = frozenset()
        """The files that are named like tests or examples, but that the product uses."""
        self._decoded: dict[str, FileFacts] = {}

    def __getitem__(self, path: str) -> FileFacts:
        if path not in self._decoded:
            self._decoded[path] = self.parsed[path].facts()
        return self._decoded[path]

    def __contains__(self, path: object) -> bool:
        return path in self.parsed

    def __iter__(self) -> Iterator[str]:
        return iter(self.parsed)

    def __len__(self) -> int:
        return len(self.parsed)

    def __getstate__(self) -> object:
        # A worker process gets the encoded facts alone, and decodes those that it needs.
        return vars(self) | {"shared": {}, "_decoded": {}}

    def copy(self) -> "ProjectFacts":
        other = ProjectFacts(self.name)
        other.used = self.used
        for name in ("parsed", "headings", "index", "_decoded"):
            getattr(other, name).update(getattr(self, name))
        return other

    def update(self, changes: Mapping[str, ParsedFile | None]) -> set[str]:
        """Set or remove some files, and give the keys of the index whose entries changed."""
        self.shared.clear()
        edited: dict[str, dict[str, int]] = {}

        def count(file: FileFacts, step: int) -> None:
            for key, value in file.provides:
                if (values := edited.get(key)) is None:
                    values = edited[key] = dict(self.index.get(key, ()))
                values[value] = values.get(value, 0) + step
                if not values[value]:
                    del values[value]

        moved = {dirname(path) for path, parsed in changes.items() if (path in self.parsed) != (parsed is not None)}
        for path, parsed in changes.items():
            self._decoded.pop(path, None)
            if self.parsed.pop(path, None):
                count(self.headings.pop(path), -1)
            if parsed:
                self.parsed[path], self.headings[path] = parsed, parsed.heading()
                count(self.headings[path], 1)
        changed = {key for key, values in edited.items() if values.keys() != self.index.pop(key, {}).keys()}
        self.index.update((key, values) for key, values in edited.items() if values)
        return changed.union(folder_key(each) for folder in moved for each in (*folders_of(f"{folder}/"), ""))

    def below(self, key: str) -> list[str]:
        """The paths of the files below the folder with this `folder_key`, in order."""
        if (listed := self.shared.get(_BELOW)) is None:
            folders: dict[str, list[str]] = {}
            for path in sorted(self.parsed):
                for folder in (*folders_of(path), ""):
                    folders.setdefault(folder, []).append(path)
            listed = self.shared[_BELOW] = {folder_key(folder): paths for folder, paths in folders.items()}
        paths: list[str] = listed.get(key, [])
        return paths

    def state_of(self, subject: str) -> object:
        """What a read of this subject depends on at most: a file's version, or the entries under an index key."""
        if parsed := self.parsed.get(subject):
            return parsed.key
        if subject.startswith(_USE):
            return subject.removeprefix(_USE) in self.used
        if subject.startswith(_BELOW):
            return self.below(subject)
        return self.name if subject == PROJECT_NAME else sorted(self.index.get(subject, ()))

    def providers(self, keys: Iterable[str]) -> set[str]:
        """The configuration files that list an entry under any of these keys of the index."""
        if (providers := self.shared.get(ProjectFacts.providers)) is None:
            providers = self.shared[ProjectFacts.providers] = {}
            for file in self.headings.values():
                for key, _ in file.provides if file.settings else ():
                    providers.setdefault(key, []).append(file.path)
        return {path for key in providers.keys() & keys for path in providers[key]}

    def trim(self) -> None:
        """Drop the decoded facts if there are many, so that a daemon's memory levels off."""
        if len(self._decoded) > _MAX_DECODED_FILES:
            self.shared.clear()
            self._decoded.clear()


class ProjectView:
    """Gives linking its only access to the project's facts, and records each read so an edit relinks few files.

    An index that a method gives may be followed freely. `tests/extraction/test_reads.py` fails on any other access.
    """

    def __init__(self, files: ProjectFacts, own_path: str = "") -> None:
        self._own_path = own_path
        self.reads: set[tuple[str, Read]] = set()
        """Each with its path, or its key of the index."""
        self.groups: set[ReadGroup] = set()
        """Further reads, in large sets that many files share."""
        self._facts = files
        self._index = files.index

    @property
    def name(self) -> str:
        """The name of the project's own folder."""
        self.reads.add((PROJECT_NAME, _PRESENCE))
        return self._facts.name

    def subjects(self) -> set[str]:
        """Every path and key that has been read."""
        return {subject for reads in (self.reads, *(group.reads for group in self.groups)) for subject, _ in reads}

    def file(self, path: str) -> FileFacts | None:
        """The facts of the file at a path. Only general ones, such as its language or namespace, count as read."""
        self.reads.add((path, _PRESENCE))
        return self._facts.get(path)

    def paths_below(self, folder: str) -> list[str]:
        """The paths of the files in a folder, and in the folders within it."""
        self.reads.add((key := folder_key(folder), _PRESENCE))
        return self._facts.below(key)

    def is_product(self, file: FileFacts) -> bool:
        """Whether a file is neither a test nor an example, or the product uses it despite its name."""
        if file.kind in LIKELY_KINDS:
            self.reads.add((use_key(file.path), _PRESENCE))
        return file.kind is FileKind.PRODUCT or file.path in self._facts.used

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

    def constants(self, file: FileFacts, name: str) -> list[tuple[Kind, str]]:
        """The constants that a file exports under a name. If there are none, ask `export`, which records the read."""
        if found := exported_constants(file, name):
            self.reads.add((file.path, ConstantOf(name)))
        return found

    def exporting(self, files: Iterable[FileFacts], name: str) -> list[FileFacts]:
        """Those of many files that export a name. Recording one read for them all keeps a barrel file cheap."""
        self.reads.add((export_key(name), _PRESENCE))
        return [file for file in files if name in file.exports]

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
            outer = self.reads, self.groups
            self.reads, self.groups = set(), set()
            reads, groups = self.reads, self.groups
            try:
                with noting_limits() as notes:
                    found = work_out()
                if len(reads) >= _MIN_GROUPED_READS:
                    reads, groups = set(), groups | {ReadGroup(reads)}
                known = self._facts.shared[key] = found, reads, groups, notes
            finally:
                self.reads, self.groups = outer
                self.reads |= reads
                self.groups |= groups
        else:
            self.reads |= known[1]
            if known[2]:
                self.groups |= known[2]
        if known[3]:
            note_again(known[3])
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
