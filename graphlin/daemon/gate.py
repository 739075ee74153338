"""The daemon's side of `graphlin gate`: it knows how things stood when each session's work began."""

import os
import time
from contextlib import suppress

from graphlin.core.config import CONFIG_FILE, Config
from graphlin.core.govern.gate import Watch, first_turn
from graphlin.core.govern.rules import parse_rules, rules_document
from graphlin.core.privacy import redact
from graphlin.model.activity import Activity
from graphlin.model.errors import UserError
from graphlin.store.rules import RuleHistory, Version
from graphlin.workspace.tasks.gate import Outset
from graphlin.worktree.project import Project

_MAX_SESSIONS = 500


class Gate:
    def __init__(self, project: Project) -> None:
        self._file = project.root / CONFIG_FILE
        self._history = RuleHistory(project.state_dir)
        self._config: Config | None = None
        self._started_at = time.time()
        self._first_revision: int | None = None
        self._watches: dict[str, Watch] = {}

    def refreshed(self, config: Config, revision: int) -> None:
        if self._first_revision is None:
            self._first_revision = revision
        if config != self._config:
            self._config = config
            since = time.time()
            with suppress(OSError):
                since = min(since, os.stat(self._file).st_ctime)
            with suppress(UserError):
                rules = rules_document(parse_rules(config.rules))
                self._history.add(Version(since, rules, tuple(map(redact, config.exclude))))

    def watch(self, session: str) -> Watch:
        self._watches[session] = self._watches.pop(session, Watch(self._started_at))
        if len(self._watches) > _MAX_SESSIONS:
            del self._watches[next(iter(self._watches))]
        return self._watches[session]

    def outset(self, activity: Activity, session: str) -> Outset:
        turn = first_turn(activity, session, self.watch(session).released_at)
        if turn is None:
            return Outset(None, None)
        # Until the first scan was over, the stored revision told of some earlier day.
        floor = self._first_revision if turn.started_at > self._started_at else None
        return Outset(max(turn.base_revision, floor or 0) or None, self._history.at(turn.started_at))
