"""Reads files, to learn whether each has changed and, if so, its facts."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from hashlib import sha1
from typing import NamedTuple

from attrs import evolve

from graphlin.core.declarations import Declared
from graphlin.core.facts.file import FileFacts
from graphlin.core.facts.parsed import ParsedFile, file_key, parsed_file, text_of
from graphlin.core.languages import script_language
from graphlin.core.pipeline.extraction import (
    MAX_FILE_BYTES,
    NOT_SOURCE,
    Interest,
    interest,
    is_other_format,
    parse,
    unread,
)
from graphlin.core.privacy.structure.rules import SecretRules
from graphlin.model.artifact import Artifact, ReadOutcome
from graphlin.model.policy import Policy
from graphlin.store.database import pack
from graphlin.workspace.cache import ScanCache
from graphlin.workspace.redaction import redacted_text, secret_rules
from graphlin.worktree.files import FileReader, Missing, NeverRead, Unavailable

_FILES_PER_REPORT = 16
_REPOSITORY, _UNREAD = "repository", "unread: "
"""How the version of a file begins if it is not a hash of the content."""
_DECLARED = " @"
_Job = tuple[str, str, bytes, Declared | None]
"""The arguments of `parse`."""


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


def glance(
    files: FileReader, path: str, known: Artifact | None, policy: Policy, declared: Declared | None
) -> FileObservation | None:
    """Check a file for changes cheaply, by its name, timestamps and hash. Give None if it has to be parsed."""
    wanted = interest(path, declared)
    if wanted is Interest.NONE:
        return FileObservation(path, None)
    if known is None and policy.read_source and wanted is Interest.CONTENT:
        return None
    try:
        stamp = files.stamp(path)
        holds = known and known.outcome is not ReadOutcome.UNAVAILABLE and declared_of(known) is declared
        if known and holds and stamp is not None and stamp == known.stamp:
            return FileObservation(path, known.outcome, known.version, stamp)
        if wanted is Interest.NAME:
            return _unread(path, known, None, stamp, declared)
        if wanted is Interest.SCRIPT and not (policy.read_source and script_language(text_of(files.head(path)))):
            return FileObservation(path, None)
        if not policy.read_source:
            return _unread(path, known, "read_source is off", None, declared)
        if known and _version(files.read(path, MAX_FILE_BYTES), declared) == known.version and holds:
            return FileObservation(path, known.outcome, known.version, stamp)
        return None
    except (Missing, Unavailable, NeverRead) as obstacle:
        is_unknown_script = wanted is Interest.SCRIPT and known is None
        return obstructed(path, known, Missing() if is_unknown_script else obstacle, declared)


def study(
    files: FileReader,
    known: Mapping[str, Artifact | None],
    policy: Policy,
    cache: ScanCache,
    declarations: Callable[[str], Declared | None],
    report: Callable[[int, int], None] = lambda done, total: None,
) -> list[FileObservation]:
    """Read these files, and take their facts from the cache or else parse them. `report` is told of the parsing."""
    found: list[FileObservation] = []
    read: dict[bytes, tuple[_Job, str | None]] = {}
    for path, artifact in known.items():
        declared = declarations(path)
        try:
            stamp, content = files.read_stamped(path, MAX_FILE_BYTES)
            version = _version(content, declared)
            read[file_key(path, version)] = (path, version, content, declared), stamp
        except (Missing, Unavailable, NeverRead) as obstacle:
            found.append(obstructed(path, artifact, obstacle, declared))

    def observe(facts: ParsedFile, copy: bytes | None = None) -> None:
        (path, version, content, _), stamp = read.pop(facts.key)
        outcome = ReadOutcome.PARTIAL if facts.is_damaged else ReadOutcome.PRESENT
        found.append(FileObservation(path, outcome, version, stamp, facts.with_content(content), copy))

    for cached in () if policy.persist_evidence else cache.files(read).values():
        observe(cached)
    if jobs := [job for job, _ in read.values()]:
        from graphlin.workspace.pool import parallel_map  # Takes 20 ms to import.

        for done, parsed in enumerate(parallel_map(partial(_parse, policy.persist_evidence, secret_rules()), jobs)):
            if done % _FILES_PER_REPORT == 0:
                report(done, len(jobs))
            observe(*parsed)
        cache.add_files(seen.facts for seen in found[-len(jobs) :] if seen.facts)
    return found


def _parse(keeps_copy: bool, secrets: SecretRules, job: _Job) -> tuple[ParsedFile, bytes | None]:
    facts = parse(*job, secrets)
    copy = pack(redacted_text(job[0], job[2], secrets)) if keeps_copy and not facts.outline().skipped else None
    return facts.with_text(b"") if facts.is_storable else facts, copy


def observe_again(
    files: FileReader, artifacts: Iterable[Artifact], policy: Policy, cache: ScanCache
) -> Iterator[FileObservation]:
    """Get the facts of files that are known already. Each is read again, since its literals are stored nowhere else."""
    to_read: dict[str, Declared | None] = {}
    for each in artifacts:
        declared = declared_of(each)
        if each.path.endswith("/"):
            yield inner_repository(each.path, None)
        elif each.version.startswith(_UNREAD):
            yield _unread(
                each.path,
                None,
                each.version.partition(_DECLARED)[0].removeprefix(_UNREAD) or None,
                each.stamp,
                declared,
            )
        elif not (each.version and policy.read_source) and (seen := glance(files, each.path, None, policy, declared)):
            yield seen
        else:
            to_read[each.path] = declared
    yield from study(files, dict.fromkeys(to_read), evolve(policy, persist_evidence=False), cache, to_read.get)


def obstructed(
    path: str, known: Artifact | None, obstacle: Exception, declared: Declared | None = None
) -> FileObservation:
    if isinstance(obstacle, Missing):
        return FileObservation(path, None)
    if isinstance(obstacle, NeverRead):
        return _unread(
            path, known, NOT_SOURCE if is_other_format(path, obstacle.start) else str(obstacle), None, declared
        )
    if known is None:
        return FileObservation(
            path,
            ReadOutcome.UNAVAILABLE,
            facts=parsed_file(unread(path, "unreadable", declared), with_declared("unreadable", declared)),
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


def _unread(
    path: str, known: Artifact | None, reason: str | None, stamp: str | None, declared: Declared | None
) -> FileObservation:
    version = with_declared(_UNREAD + (reason or ""), declared)
    same = known is not None and known.version == version
    return FileObservation(
        path,
        ReadOutcome.PRESENT,
        version,
        stamp,
        None if same else parsed_file(unread(path, reason, declared), version),
    )


def with_declared(version: str, declared: Declared | None) -> str:
    """Add to a file's version what the project declares of the file, on which its facts depend too."""
    return f"{version}{_DECLARED}{declared}" if declared else version


def declared_of(artifact: Artifact | None) -> Declared | None:
    """What the project declared of a file when it was last read."""
    return Declared(artifact.version.partition(_DECLARED)[2]) if artifact and _DECLARED in artifact.version else None


def _version(content: bytes, declared: Declared | None) -> str:
    """Hash a file as git does, so that a commit's listing tells which files differ without their being fetched."""
    return with_declared(sha1(b"blob %d\0" % len(content) + content, usedforsecurity=False).hexdigest(), declared)
