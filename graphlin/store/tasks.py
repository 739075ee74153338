"""Stores what holds agents to account: their tasks, the approved check commands, and the history of `graphlin.toml`."""

import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from attrs import evolve, field, frozen

from graphlin.model.errors import UserError
from graphlin.model.task import GovernedTask
from graphlin.store.database import DECODE_ERRORS, stored_json
from graphlin.store.folder import replace_file
from graphlin.store.kept import DocumentStore

T = TypeVar("T")
Hashes = Mapping[str, str | None]
"""The hash of each file by its path, or None where there is no file."""

_FORMAT = 1
_MAX_TOKENS = 16
_MAX_VERSIONS = 100


class TaskStore:
    def __init__(self, kept: DocumentStore) -> None:
        self._kept = kept

    def all(self) -> list[GovernedTask]:
        """List every task, oldest first."""
        tasks = (from_document(document, GovernedTask) for document in self._kept.all("tasks").values())
        return sorted(tasks, key=lambda task: int(task.id[1:]))

    def next_id(self) -> str:
        return f"T{max((int(id[1:]) for id in self._kept.all('tasks')), default=0) + 1}"

    def get(self, id: str) -> GovernedTask:
        document = self._kept.get("tasks", id.upper()) if id.isprintable() else None
        if document is None:
            raise UserError(f"There is no task {id[:40]!r}; list the tasks, or open one")
        return from_document(document, GovernedTask)

    def put(self, task: GovernedTask) -> None:
        self._kept.write([("tasks", task.id, to_document(task))])

    def tokens(self, task: str) -> dict[str, Hashes]:
        """Give the tokens that let a task edit files, oldest first, each with the files' hashes as they were read."""
        document = self._kept.get("tokens", task)
        return from_document(document, dict[str, Hashes]) if document else {}

    def add_token(self, task: str, token: str, hashes: Hashes) -> None:
        latest = [*self.tokens(task).items(), (token, hashes)][-_MAX_TOKENS:]
        self._kept.write([("tokens", task, to_document(dict(latest)))])

    def is_allowed(self, digest: str) -> bool:
        return self._kept.get("commands", digest) is not None

    def allow(self, digest: str, at: float | None) -> None:
        """Record when the user allowed a check's command, known by its hash, to run. None withdraws the approval."""
        self._kept.write([("commands", digest, None if at is None else to_document(at))])


def to_document(value: object) -> dict[str, Any]:
    """Wrap a value as a JSON document for the store, with the version number of its format."""
    return {"format": _FORMAT, "value": json.loads(stored_json(value))}


def from_document(document: Any, shape: type[T]) -> T:
    """Read a value back from a document, refusing one that is damaged or from a later release."""
    try:
        if document["format"] > _FORMAT:
            raise UserError("A later release of Graphlin stored this project's tasks; upgrade graphlin-live")
        # The converter would turn a value of the wrong type into the right one, and name no field in its errors.
        return msgspec.convert(document["value"], shape)
    except DECODE_ERRORS as error:
        raise UserError(f"A stored task is damaged ({error}); restore kept.db from a backup") from None


@frozen
class RulesVersion:
    """One version of the project's rules, `exclude` patterns and packs, with the time when it took effect."""

    since: float
    rules: Mapping[str, Any]
    exclude: tuple[str, ...]
    packs: Mapping[str, str] = field(factory=dict)


class RuleHistory:
    """Remembers the rules over time, so that the gate can judge an agent by those that stood when it began."""

    def __init__(self, state_dir: Path) -> None:
        self._file = state_dir / "rules.json"
        self._versions: list[RulesVersion] = []
        with suppress(OSError, ValueError, UserError):
            self._versions = from_document(json.loads(self._file.read_bytes()), list[RulesVersion])

    def add(self, version: RulesVersion) -> None:
        if not any(evolve(last, since=version.since) == version for last in self._versions[-1:]):
            self._versions = [*self._versions, version][-_MAX_VERSIONS:]
            with suppress(UserError):
                replace_file(self._file, json.dumps(to_document(self._versions)).encode())

    def at(self, moment: float) -> RulesVersion | None:
        earlier = [version for version in self._versions if version.since <= moment]
        return earlier[-1] if earlier else next(iter(self._versions), None)
