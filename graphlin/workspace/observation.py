"""Reads one file, to learn whether it has changed and, if so, its facts."""

from hashlib import blake2b
from typing import NamedTuple

from graphlin.core.facts.file import FileFacts, encode_facts
from graphlin.core.pipeline.extraction import MAX_FILE_BYTES, Interest, extract, extracted, interest, unread
from graphlin.core.privacy import mark_masked, mask
from graphlin.core.text import decode_text
from graphlin.model.artifact import Artifact, ReadOutcome
from graphlin.model.policy import Policy
from graphlin.store.database import pack
from graphlin.worktree.files import FileReader, Missing, NeverRead, Unavailable


class FileObservation(NamedTuple):
    """What one reading of a file found. It holds plain values, since a worker process sends it back."""

    path: str
    outcome: ReadOutcome | None
    """None for a file that is missing, or no longer belongs to the project."""
    version: str = ""
    stamp: str | None = None
    facts: bytes | None = None
    """Encoded. None leaves the earlier facts."""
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


def study(files: FileReader, path: str, known: Artifact | None, policy: Policy) -> FileObservation:
    try:
        # The stamp comes first: a write that races the read then costs a second look, and is not missed.
        stamp = files.stamp(path)
        content = files.read(path, MAX_FILE_BYTES)
    except (Missing, Unavailable, NeverRead) as obstacle:
        return obstructed(path, known, obstacle)
    try:
        facts = extract(path, content)
    except Exception as error:
        # One odd file must not cost the whole map. Coverage shows it.
        facts = extracted(unread(path, f"the parser failed ({type(error).__name__})"))
    outcome = ReadOutcome.PARTIAL if facts.is_damaged else ReadOutcome.PRESENT
    text = pack(redacted_text(content)) if policy.persist_evidence and not facts.is_skipped else None
    return FileObservation(path, outcome, _version(content), stamp, facts.encoded, text)


def obstructed(path: str, known: Artifact | None, obstacle: Exception) -> FileObservation:
    if isinstance(obstacle, Missing):
        return FileObservation(path, None)
    if isinstance(obstacle, NeverRead):
        return _unread(path, known, str(obstacle), None)
    if known is None:
        return FileObservation(path, ReadOutcome.UNAVAILABLE, facts=encode_facts(unread(path, "unreadable")))
    return FileObservation(path, ReadOutcome.UNAVAILABLE, known.version)


def inner_repository(path: str, known: Artifact | None) -> FileObservation:
    """Report a submodule or nested worktree as skipped by the scan, since it has a map of its own."""
    facts = None if known and known.version else encode_facts(FileFacts(path, skipped="a repository of its own"))
    return FileObservation(path, ReadOutcome.PRESENT, "repository", None, facts)


def redacted_text(content: bytes) -> bytes:
    """Give a file's text with secrets masked, which is the text that evidence's line numbers and hashes refer to."""
    return mark_masked(mask(decode_text(content).encode()))


def _unread(path: str, known: Artifact | None, reason: str | None, stamp: str | None) -> FileObservation:
    version = f"unread: {reason}"
    same = known is not None and known.version == version
    return FileObservation(
        path, ReadOutcome.PRESENT, version, stamp, None if same else encode_facts(unread(path, reason))
    )


def _version(content: bytes) -> str:
    return blake2b(content, digest_size=16).hexdigest()
