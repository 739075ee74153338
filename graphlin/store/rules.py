"""The latest versions of a project's rules, each with the time from which it held."""

import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from attrs import frozen

from graphlin.model.errors import UserError
from graphlin.store.folder import replace_file
from graphlin.store.tasks import opened, sealed

_MAX_VERSIONS = 100


@frozen
class Version:
    since: float
    rules: Mapping[str, Any]
    exclude: tuple[str, ...]


class RuleHistory:
    """If its file is lost, the gate goes by the earliest rules that it has seen since."""

    def __init__(self, state_dir: Path) -> None:
        self._file = state_dir / "rules.json"
        self._versions: list[Version] = []
        with suppress(OSError, ValueError, UserError):
            self._versions = opened(json.loads(self._file.read_bytes()), list[Version])

    def add(self, version: Version) -> None:
        if not any((last.rules, last.exclude) == (version.rules, version.exclude) for last in self._versions[-1:]):
            self._versions = [*self._versions, version][-_MAX_VERSIONS:]
            with suppress(UserError):
                replace_file(self._file, json.dumps(sealed(self._versions)).encode())

    def at(self, moment: float) -> Version | None:
        earlier = [version for version in self._versions if version.since <= moment]
        return earlier[-1] if earlier else next(iter(self._versions), None)
