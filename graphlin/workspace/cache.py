"""Keeps parsed files and link results in the repository's cache, so that no worktree or command makes them twice."""

from collections.abc import Collection, Iterable, Mapping
from typing import TYPE_CHECKING

from msgspec import msgpack

from graphlin.core.facts.file import FileFacts
from graphlin.core.facts.parsed import ParsedFile, file_key
from graphlin.model.artifact import Artifact
from graphlin.store.cache import CacheStore
from graphlin.workspace.extractor import EXTRACTOR
from graphlin.worktree.project import Project

if TYPE_CHECKING:
    from graphlin.core.pipeline.linker import Linker
    from graphlin.core.pipeline.linking import LinkedFile

_FILE, _RESULT = b"f", b"r"
_decode_file = msgpack.Decoder(ParsedFile).decode


class ScanCache:
    """The cached work on a repository's files. While `read_source` is off it is deleted, and takes nothing."""

    def __init__(self, project: Project) -> None:
        self._store = CacheStore(project.repository_dir, EXTRACTOR)
        self._worktree = project.key
        self._is_allowed = True

    def allow(self, is_allowed: bool) -> None:
        with self._store.lock:
            self._is_allowed = is_allowed
            if not is_allowed:
                self._store.delete()

    def close(self) -> None:
        self._store.close()

    def files(self, keys: Iterable[bytes]) -> dict[bytes, ParsedFile]:
        """Read the parsed files that have these keys. They lack their text."""
        return {file.key: file for file in map(_decode_file, self._store.starting_with(_FILE + key for key in keys))}

    def outline(self, artifact: Artifact | None) -> FileFacts | None:
        """Read the general facts, such as the hashes of the lines, of one version of a file."""
        found = self.files([file_key(artifact.path, artifact.version)]) if artifact else {}
        return next((file.outline() for file in found.values()), None)

    def results(self, prefixes: Collection[bytes]) -> list["LinkedFile"]:
        """Read the link results whose keys, a task and then its inputs, begin with any of these."""
        from graphlin.core.pipeline.linking import LinkedFile  # Takes 130 ms to import.

        decode = msgpack.Decoder(LinkedFile).decode
        return list(map(decode, self._store.starting_with(_RESULT + prefix for prefix in prefixes)))

    def add_files(self, files: Iterable[ParsedFile]) -> None:
        self._add({_FILE + file.key: msgpack.encode(file.with_text(b"")) for file in files if file.is_storable})

    def add_results(self, results: Iterable["LinkedFile"]) -> None:
        self._add({_result_key(result): msgpack.encode(result) for result in results})

    def save(self, linker: "Linker") -> None:
        """Note which results a linker holds, so that the next process, or a new worktree, can go on from there."""
        # Files that were never read come from no parser, and `resume` needs them too once they are gone.
        self.add_files(file for file in linker.files.parsed.values() if not file.text)
        results = linker.results.values()
        keys = [*map(_result_key, results), *(_FILE + result.file_key for result in results)]
        size = sum(len(result.claims) for result in results) + sum(
            len(file.text) for file in linker.files.parsed.values()
        )
        with self._store.lock:
            if self._is_allowed:
                self._store.put_tree(self._worktree, linker.files.name, keys, size)

    def resume(self, linker: "Linker", now: Mapping[str, ParsedFile]) -> None:
        """Give a new linker the state that was last saved, if the cache still has it. `now` has today's files."""
        name, keys = self._store.tree(self._worktree) or ("", [])
        wanted = [key.removeprefix(_RESULT) for key in keys if key.startswith(_RESULT)]
        results = self.results(wanted)
        files = {
            each.path: now[each.path] for each in results if each.path in now and now[each.path].key == each.file_key
        }
        earlier = self.files(each.file_key for each in results if each.path not in files)
        for each in results:
            if each.file_key in earlier:
                files[each.path] = earlier[each.file_key].seen_through(now.get(each.path))
        if wanted and len(files) == len(wanted):
            linker.resume(name, files, results)

    def _add(self, entries: Mapping[bytes, bytes]) -> None:
        with self._store.lock:
            if self._is_allowed:
                self._store.add(entries)


def _result_key(result: "LinkedFile") -> bytes:
    return _RESULT + result.task + result.inputs
