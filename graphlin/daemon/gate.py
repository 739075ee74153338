"""The daemon's side of `graphlin gate`: remembers the graph and the rules from when each agent began its work."""

import os
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from posixpath import dirname

from graphlin.core.config import CONFIG_FILE, Config
from graphlin.core.govern.gate import GateState, first_turn
from graphlin.core.govern.rules import parse_rules, rules_document
from graphlin.core.privacy import redact
from graphlin.daemon.hooks import HookReceiver
from graphlin.model.activity import Category
from graphlin.model.errors import UserError
from graphlin.model.policy import Policy
from graphlin.store.tasks import RuleHistory, RulesVersion
from graphlin.workspace.tasks.gate import StartingPoint
from graphlin.worktree.packs import read_packs
from graphlin.worktree.project import Project

_MAX_SESSIONS = 500


class Gate:
    """Keeps what the gate needs to judge agents: earlier versions of the rules, and its refusals in each session."""

    def __init__(self, project: Project) -> None:
        self._root = project.root
        self._history = RuleHistory(project.state_dir)
        self._seen: tuple[Config, Mapping[str, str]] | None = None
        self._started_at = time.time()
        self._watches: dict[str, GateState] = {}

    def refreshed(self, config: Config, policy: Policy) -> None:
        with suppress(UserError):
            packs = read_packs(self._root, config, policy)
            if (config, packs) != self._seen:
                self._seen = config, packs
                rules, exclude = rules_document(parse_rules(config.rules)), tuple(map(redact, config.hidden))
                # Deleting a pack leaves its time on the folder.
                since = self._last_change([CONFIG_FILE, *packs, *map(dirname, packs)])
                self._history.add(RulesVersion(since, rules, exclude, packs))

    def _last_change(self, paths: Iterable[str]) -> float:
        with suppress(OSError):
            return min(time.time(), max(os.stat(self._root / path).st_ctime for path in paths))
        return time.time()

    def watch(self, session: str) -> GateState:
        self._watches[session] = self._watches.pop(session, GateState(self._started_at))
        if len(self._watches) > _MAX_SESSIONS:
            del self._watches[next(iter(self._watches))]
        return self._watches[session]

    def has_edited(self, hooks: HookReceiver, session: str) -> bool:
        """Whether a session has edited a file of this worktree since the gate last let it stop."""
        edits = (call for call in hooks.log.snapshot().calls if call.category is Category.EDIT and call.paths)
        return any(call.session == session and call.started_at >= self.watch(session).released_at for call in edits)

    def starting_point(self, hooks: HookReceiver, session: str) -> StartingPoint:
        turn = first_turn(hooks.log.snapshot(), session, self.watch(session).released_at)
        # The first scan may have found such a turn's edits already.
        if turn is None or hooks.was_held(turn):
            return StartingPoint(None, None)
        return StartingPoint(turn.base_revision or None, self._history.at(turn.started_at), turn.started_at)
