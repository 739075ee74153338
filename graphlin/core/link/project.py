"""Every file's facts, and a view of them that records what one file's linking has read."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from graphlin.core.facts.file import FileFacts

Entry = tuple[str, ...]
"""A part of a file's facts. `changes` knows each form."""
Read = tuple[str, Entry]
"""A path, or a key of the index, and what was read of it."""

EXISTS: Entry = ("exists",)
INDEX: Entry = ("index",)
WHOLE: Entry = ("whole",)


class ProjectFacts:
    def __init__(self, name: str) -> None:
        self.name = name
        """The name of the project's own folder."""
        self.facts: dict[str, FileFacts] = {}
        self.index: dict[str, Counter[str]] = {}

    def replace(self, path: str, facts: FileFacts | None) -> Iterator[str]:
        """Yields the keys of the index whose values changed."""
        old = self.facts.pop(path, None)
        if facts is not None:
            self.facts[path] = facts
            for key, value in facts.provides:
                values = self.index.get(key)
                if values is None:
                    values = self.index[key] = Counter()
                values[value] += 1
                if values[value] == 1:
                    yield key
        for key, value in old.provides if old else ():
            values = self.index[key]
            values[value] -= 1
            if not values[value]:
                del values[value]
                if not values:
                    del self.index[key]
                yield key


class ProjectView:
    def __init__(self, files: ProjectFacts) -> None:
        self.name = files.name
        self.reads: set[Read] = set()
        self._facts: Mapping[str, FileFacts] = files.facts
        self._index = files.index

    def file(self, path: str) -> FileFacts | None:
        """The caller may rely on its language, namespace, settings and wildcard imports, and on why it is skipped."""
        self.reads.add((path, EXISTS))
        return self._facts.get(path)

    def settings(self, path: str, reader: str) -> Any:
        file = self.file(path)
        return None if file is None else file.settings.get(reader)

    def lookup(self, key: str) -> list[str]:
        """What files provide under this key, sorted."""
        self.reads.add((key, INDEX))
        return sorted(self._index.get(key, ()))

    def read(self, file: FileFacts, *entry: str) -> None:
        self.reads.add((file.path, entry))

    def read_whole(self, file: FileFacts) -> None:
        self.reads.add((file.path, WHOLE))
