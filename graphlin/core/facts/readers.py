"""Defines a reader: what turns one kind of configuration file into a typed value that is kept with its facts."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import lru_cache
from posixpath import join, normpath
from typing import Any, Generic, TypeVar

import msgspec
from attrs import field, frozen

from graphlin.core.facts.file import FileFacts

T = TypeVar("T")
TEMPLATED = "templated YAML"
"""Why a file such as a Helm chart's is not read, although it is whole."""


class Malformed(Exception):
    """The file cannot be read as what its name says. The message names the cause and quotes none of its text."""

    def __init__(self, cause: str, line: int | None = 1) -> None:
        super().__init__(cause)
        self.line = line
        """The line of the damage, or None for a file that is whole but in a form that is not read."""


@frozen
class ReaderResult(Generic[T]):
    """What a reader found in one file."""

    data: T
    """The value to keep. It holds only what linking needs."""
    provides: tuple[tuple[str, str], ...] = ()
    """Keys and values to add to the project's index, by which other files find this one."""


@frozen(eq=False)
class Reader(Generic[T]):
    """Reads one kind of configuration file, such as `package.json`, into a value of type `shape`."""

    name: str
    pattern: re.Pattern[str]
    """Selects the files to read. It is searched for in the path."""
    read: Callable[[str, str], ReaderResult[T] | None]
    """Takes the path and the file's text. Gives None for a file that turns out not to be of its kind."""
    takes_code: bool = False
    """Whether the pattern is tried on the files of parsed languages too, which are most of a scan's."""
    shape: Any = field(default=Any, kw_only=True)

    def data(self, file: FileFacts) -> T | None:
        """What this reader found in the file. Callers share the value, so it must not be changed."""
        return _converted(self, file) if self.name in file.settings else None

    def each(self, files: Iterable[FileFacts]) -> Iterator[tuple[FileFacts, T]]:
        """Those of the files that this reader has read, each with what it found."""
        return ((file, _converted(self, file)) for file in files if self.name in file.settings)


@lru_cache(4096)
def _converted(reader: Reader[T], file: FileFacts) -> T:
    data: T = msgspec.convert(file.settings[reader.name], reader.shape)
    return data


@frozen
class ConfigTable(Generic[T]):
    """A table in a configuration file, such as its dependencies, whose rows linking reads one at a time.

    The rows go into the project's index, so an edit to one relinks only the files that asked for it.
    """

    name: str
    shape: Any

    def key(self, path: str, row: str) -> str:
        return f"{self.name}\t{path}\t{row}"

    def provides(self, path: str, rows: Mapping[str, T]) -> tuple[tuple[str, str], ...]:
        """The index entries for the rows of the file at this path."""
        return tuple((self.key(path, row), msgspec.json.encode(value).decode()) for row, value in rows.items())

    def decode(self, entry: str) -> T:
        value: T = msgspec.json.decode(entry, type=self.shape)
        return value


def with_small_suffix(path: str) -> str:
    """Spell a path as readers and parsers expect it. Windows lets a file be called `Schema.SQL` or `Program.CS`."""
    stem, dot, suffix = path.rpartition(".")
    return stem + dot + suffix.lower() if suffix.isupper() and dot and "/" not in suffix else path


def within(folder: str, path: str) -> str:
    """Turn a path that is relative to a folder into one from the project's root, which is itself the empty string."""
    joined = normpath(join(folder, path))
    return "" if joined == "." else joined
