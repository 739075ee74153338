"""Reads files, to learn whether each has changed and, if so, its facts."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from hashlib import sha1
from typing import NamedTuple

from attrs import evolve

from graphlin.core.facts.file import FileFacts
from graphlin.core.facts.parsed import ParsedFile, file_key, parsed_file, text_of
from graphlin.core.pipeline.extraction import MAX_FILE_BYTES, Interest, interest, parse, unread
from graphlin.core.privacy import mark_masked, mask
from graphlin.model.artifact import Artifact, ReadOutcome
from graphlin.model.policy import Policy
from graphlin.store.database import pack
from graphlin.workspace.cache import ScanCache
from graphlin.worktree.files import FileReader, Missing, NeverRead, Unavailable

_FILES_PER_REPORT = 16
_REPOSITORY, _UNREAD = "repository", "unread: "
"""How the version of a file begins if it is not a hash of the content."""


class FileObservation(NamedTuple):
    """What one reading of a file found."""

    path: str
    outcome: ReadOutcome | None
    """None for a file that is missing, or no longer belongs to the project."""
    version: str = ""
    stamp: str | None = None
    facts: ParsedFile | None = None
    """None leaves the earlier facts."""
    text: bytes | None = None
    """The redacted text, packed, while `persist_evidence` is on."""

    def alters(self, known: Artifact | None) -> bool:
        """Whether this reading shows that the file has changed since its stored record, in more than timestamps."""
        if known is None:
            return self.outcome is not None
        return self.facts is not None or self.outcome is not known.outcome


def glance(files: FileReader, path: str, known: Artifact | None, policy: Policy) -> FileObservation | None:
    """Check a file for changes cheaply, by its name, timestamps and hash. Give None if it has to be parsed."""
    if known is None and policy.read_source and interest(path) is Interest.CONTENT:
        return None
    try:
        stamp = files.stamp(path)
        readable = known is not None and known.outcome is not ReadOutcome.UNAVAILABLE
        if known and readable and stamp is not None and stamp == known.stamp:
            return FileObservation(path, known.outcome, known.version, stamp)
        if interest(path) is not Interest.CONTENT:
            return _unread(path, known, None, stamp)
        if not policy.read_source:
            return _unread(path, known, "read_source is off", None)
        if known and _version(files.read(path, MAX_FILE_BYTES)) == known.version and readable:
            return FileObservation(path, known.outcome, known.version, stamp)
        return None
    except (Missing, Unavailable, NeverRead) as obstacle:
        return obstructed(path, known, obstacle)


def study(
    files: FileReader,
    known: Mapping[str, Artifact | None],
    policy: Policy,
    cache: ScanCache,
    report: Callable[[int, int], None] = lambda done, total: None,
) -> list[FileObservation]:
    """Read these files, and take their facts from the cache or else parse them. `report` is told of the parsing."""
    found: list[FileObservation] = []
    read: dict[bytes, tuple[str, str, str | None, bytes]] = {}
    for path, artifact in known.items():
        try:
            stamp, content = files.read_stamped(path, MAX_FILE_BYTES)
            version = _version(content)
            read[file_key(path, version)] = path, version, stamp, content
        except (Missing, Unavailable, NeverRead) as obstacle:
            found.append(obstructed(path, artifact, obstacle))

    def observe(facts: ParsedFile, copy: bytes | None = None) -> None:
        path, version, stamp, content = read.pop(facts.key)
        outcome = ReadOutcome.PARTIAL if facts.is_damaged else ReadOutcome.PRESENT
        found.append(FileObservation(path, outcome, version, stamp, facts.with_content(content), copy))

    for cached in () if policy.persist_evidence else cache.files(read).values():
        observe(cached)
    if jobs := [(path, version, content) for path, version, _, content in read.values()]:
        from graphlin.workspace.pool import parallel_map  # Takes 20 ms to import.

        for done, parsed in enumerate(parallel_map(partial(_parse, policy.persist_evidence), jobs)):
            if done % _FILES_PER_REPORT == 0:
                report(done, len(jobs))
            observe(*parsed)
        cache.add_files(seen.facts for seen in found[-len(jobs) :] if seen.facts)
    return found


def _parse(keeps_copy: bool, job: tuple[str, str, bytes]) -> tuple[ParsedFile, bytes | None]:
    facts = parse(*job)
    copy = pack(redacted_text(job[2])) if keeps_copy and not facts.outline().skipped else None
    return facts.with_text(b"") if facts.is_storable else facts, copy


def observe_again(
    files: FileReader, artifacts: Iterable[Artifact], policy: Policy, cache: ScanCache
) -> Iterator[FileObservation]:
    """Get the facts of files that are known already. Each is read again, since its literals are stored nowhere else."""
    to_read: dict[str, None] = {}
    for each in artifacts:
        if each.path.endswith("/"):
            yield inner_repository(each.path, None)
        elif each.version.startswith(_UNREAD):
            yield _unread(each.path, None, each.version.removeprefix(_UNREAD) or None, each.stamp)
        elif not (each.version and policy.read_source) and (seen := glance(files, each.path, None, policy)):
            yield seen
        else:
            to_read[each.path] = None
    yield from study(files, to_read, evolve(policy, persist_evidence=False), cache)


def obstructed(path: str, known: Artifact | None, obstacle: Exception) -> FileObservation:
    if isinstance(obstacle, Missing):
        return FileObservation(path, None)
    if isinstance(obstacle, NeverRead):
        return _unread(path, known, str(obstacle), None)
    if known is None:
        return FileObservation(
            path, ReadOutcome.UNAVAILABLE, facts=parsed_file(unread(path, "unreadable"), "unreadable")
        )
    return FileObservation(path, ReadOutcome.UNAVAILABLE, known.version)


def inner_repository(path: str, known: Artifact | None) -> FileObservation:
    """Report a submodule or nested worktree as skipped by the scan, since it has a map of its own."""
    facts = (
        None
        if known and known.version
        else parsed_file(FileFacts(path, skipped="a repository of its own"), _REPOSITORY)
    )
    return FileObservation(path, ReadOutcome.PRESENT, _REPOSITORY, None, facts)


def redacted_text(content: bytes) -> bytes:
    """Give a file's text with secrets masked, which is the text that evidence's line numbers and hashes refer to."""
    return mark_masked(mask(text_of(content)))


def _unread(path: str, known: Artifact | None, reason: str | None, stamp: str | None) -> FileObservation:
    version = _UNREAD + (reason or "")
    same = known is not None and known.version == version
    return FileObservation(
        path, ReadOutcome.PRESENT, version, stamp, None if same else parsed_file(unread(path, reason), version)
    )


def _version(content: bytes) -> str:
    """Hash a file as git does, so that a commit's listing tells which files differ without their being fetched."""
    return sha1(b"blob %d\0" % len(content) + content, usedforsecurity=False).hexdigest()
