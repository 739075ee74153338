"""The latest versions of a project's rules, each with the time from which it held."""

import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from attrs import evolve, field, frozen

from graphlin.model.errors import UserError
from graphlin.store.folder import replace_file
from graphlin.store.tasks import from_document, to_document

_MAX_VERSIONS = 100


@frozen
class RulesVersion:
    """The rules of `graphlin.toml`, its `exclude` patterns and the packs that it names, from one moment on."""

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
