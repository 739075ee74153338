"""Builds the history of agents, turns and tool calls from hooks' events, which may be repeated, late or lost."""

from collections.abc import Collection, Iterable

from attrs import evolve

from graphlin.core.activity import events
from graphlin.core.activity.events import Actor, CallSeen, Event, opaque_id
from graphlin.core.activity.pairing import CallPairing
from graphlin.core.activity.records import BoundedRecords
from graphlin.model.activity import Activity, Agent, CallOutcome, Category, ToolCall, Turn
from graphlin.model.ids import AgentId, CallId, TurnId

MAX_AGENTS = 500
MAX_TURNS = 2000
MAX_CALL_BYTES = 1_500_000
SILENCE_SECONDS = 30 * 60
"""How long an agent may be silent before it counts as ended, since one that is killed reports no end."""

_MAX_UNREAD_CALLS = 1000
_NOTHING = Activity()
_WROTE_NOTHING = (CallOutcome.FAILED, CallOutcome.DENIED)


class ActivityLog:
    """The bounded history of agents, turns and calls. A method that changes it returns the changed records, or None."""

    def __init__(self, stored: Activity = _NOTHING) -> None:
        self._agents = BoundedRecords(stored.agents, MAX_AGENTS)
        self._turns = BoundedRecords(stored.turns, MAX_TURNS)
        self._calls = BoundedRecords(stored.calls, MAX_CALL_BYTES, _stored_size)
        self._calls.trimmed += stored.trimmed_calls
        self._counts = self._reported = evolve(stored, agents=(), turns=(), calls=())
        self._pairing = CallPairing()
        self._now, self._revision = 0.0, 0  # Those of the events being applied.
        self._heard: dict[AgentId, float] = {call.agent: call.ended_at or call.started_at for call in stored.calls}
        self._unread: dict[CallId, tuple[int, ...]] = {}
        """Calls whose writes no refresh is known to have read, with the revisions that are theirs if they succeed."""

    def snapshot(self) -> Activity:
        return self._activity(tuple(self._agents), tuple(self._turns), tuple(self._calls))

    def apply(self, batch: Iterable[Event], now: float, revision: int) -> Activity | None:
        self._now, self._revision = now, revision
        for event in batch:
            self._fold(event)
            if not isinstance(event, events.UnknownEvent) and self._agents.get(event.actor.agent):
                self._heard[event.actor.agent] = now
        return self._changes()

    def refreshed(self, began_at: float, changed: Collection[str], revision: int | None) -> Activity | None:
        """Credit a new revision to the tool calls that wrote its changed files. Call it after each scan for edits."""
        recent = [call for call_id in self._unread if (call := self._calls.get(call_id))]
        if revision is not None:
            for call in recent:
                if len(call.paths) == 1 and call.paths[0] in changed:
                    # The file changed again, so the change before this one was somebody else's.
                    self._unread[call.id] = ()
            for call in _authors(recent, changed):
                self._unread[call.id] += (revision,)
                self._put_call(call)
        self._unread = {
            call.id: self._unread[call.id]
            for call in recent
            if call.id in self._unread and (call.ended_at is None or call.ended_at > began_at)
        }
        return self._changes()

    def rebase(self, since: float, revision: int) -> Activity | None:
        """Make `revision` the base of all that began since a time. What a first scan finds is nobody's work."""
        for records in (self._agents, self._turns, self._calls):
            records.rebase(since, revision)
        return self._changes()

    def began_here(self, event: Event) -> bool:
        """Say whether this log has the start of the session, turn or call that an event ends."""
        match event:
            case events.AgentEnded(actor):
                return any(agent.id == actor.agent for agent in self._agents.open())
            case events.TurnEnded(actor):
                return self._current_turn(actor.agent) is not None
            case CallSeen(has_id=True):
                return self._calls.get(self._pairing.call_id(event, self._now)) is not None
        return False

    def present(self) -> list[tuple[Agent, bool]]:
        """List the agents that have not ended, each with whether it is at work."""
        working = {turn.agent for turn in self._turns.open()}
        return [(agent, agent.id in working or agent.parent is not None) for agent in self._agents.open()]

    def expire(self, now: float) -> Activity | None:
        """End the agents that have been silent for too long."""
        for agent in self._agents.open():
            heard = self._heard.get(agent.id, agent.started_at)
            if now - heard > SILENCE_SECONDS:
                self._end_turn(agent.id, CallOutcome.UNRESOLVED, heard)
                self._agents.put(evolve(agent, ended_at=heard))
        self._heard = {agent: heard for agent, heard in self._heard.items() if self._agents.get(agent)}
        return self._changes()

    def drop(self, count: int = 1) -> Activity | None:
        """Count hook messages that were lost before they could be read."""
        self._counts = evolve(self._counts, dropped_events=self._counts.dropped_events + count)
        return self._changes()

    def _fold(self, event: Event) -> None:
        match event:
            case events.UnknownEvent():
                self._counts = evolve(self._counts, unknown_events=self._counts.unknown_events + 1)
            case events.AgentStarted(actor):
                self._agent(actor, wakes=True)
            case events.AgentEnded(actor):
                self._end_agent(actor.agent)
            case events.TurnStarted(actor, key):
                self._start_turn(actor, key)
            case events.TurnEnded(actor, outcome):
                self._end_turn(actor.agent, outcome, self._now)
            case CallSeen():
                self._call(event)

    def _agent(self, actor: Actor, *, wakes: bool) -> Agent:
        agent = self._agents.get(actor.agent)
        parent = self._agent(actor.parent, wakes=False) if actor.parent else None
        if agent is None:
            agent = Agent(actor.agent, actor.host, actor.session, actor.label, None, self._now, None, self._revision)
        if parent and parent.id != agent.id and agent.parent is None and parent.parent != agent.id:
            agent = evolve(agent, parent=parent.id, session=parent.session, label=actor.label)
        return self._agents.put(evolve(agent, ended_at=None) if wakes else agent)

    def _end_agent(self, agent_id: AgentId) -> None:
        """End an agent and, if it is a session's main agent, all of its subagents."""
        if (ended := self._agents.get(agent_id)) is None:
            return
        self._end_turn(agent_id, CallOutcome.UNRESOLVED, self._now)
        for agent in self._agents.open():
            if agent.id == agent_id or (ended.parent is None and agent.session == ended.session):
                self._end_turn(agent.id, CallOutcome.UNRESOLVED, self._now)
                self._agents.put(evolve(agent, ended_at=self._now))

    def _start_turn(self, actor: Actor, key: str | None) -> None:
        if key is None:
            current = self._current_turn(actor.agent)
            if current and not any(call.turn == current.id for call in self._calls):
                return
            key = repr(self._now)
        self._turn(actor, key)

    def _turn(self, actor: Actor, key: str | None) -> Turn:
        """Find the agent's turn with this key (with no key, its current one), or else start a new turn."""
        turn_id = TurnId(opaque_id(actor.agent, key or repr(self._now)))
        if turn := self._turns.get(turn_id) if key else self._current_turn(actor.agent):
            return turn
        self._agent(actor, wakes=True)
        if self._current_turn(actor.agent):
            self._end_turn(actor.agent, CallOutcome.UNRESOLVED, self._now)
        return self._turns.put(Turn(turn_id, actor.agent, self._now, None, self._revision))

    def _current_turn(self, agent: AgentId) -> Turn | None:
        return next((turn for turn in reversed(self._turns.open()) if turn.agent == agent), None)

    def _end_turn(self, agent: AgentId, outcome: CallOutcome, now: float) -> None:
        self._pairing.end_turn(agent)
        for turn in self._turns.open():
            if turn.agent == agent:
                self._turns.put(evolve(turn, ended_at=now))
        for call in self._calls.open():
            if call.agent == agent:
                self._put_call(evolve(call, outcome=outcome, ended_at=now))

    def _call(self, event: CallSeen) -> None:
        starts = event.outcome is CallOutcome.PENDING
        call_id = self._pairing.call_id(event, self._now)
        call = self._calls.get(call_id) or self._new_call(call_id, event)
        if starts:
            # A command may change directory, and only its start says where it began.
            call = evolve(call, paths=event.paths)
        elif _replaces(event, call.outcome):
            paths = call.paths if event.has_input else call.paths or event.paths
            call = evolve(call, outcome=event.outcome, ended_at=self._now, paths=paths)
        else:
            return
        if _may_write(call) and (not starts or call.ended_at is None):
            self._unread.setdefault(call.id, ())
            if len(self._unread) > _MAX_UNREAD_CALLS:
                del self._unread[next(iter(self._unread))]
        self._put_call(call)

    def _new_call(self, call_id: CallId, event: CallSeen) -> ToolCall:
        starts = event.outcome is CallOutcome.PENDING
        turn = self._turn(event.actor, event.turn)
        if starts:
            # Another hook may refuse a stop, and then the turn goes on.
            self._turns.put(evolve(turn, ended_at=None))
        agent = self._agent(event.actor, wakes=starts)
        return ToolCall(
            id=call_id,
            host=agent.host,
            session=agent.session,
            agent=agent.id,
            turn=turn.id,
            tool=event.tool,
            category=event.category,
            paths=event.paths,
            outcome=CallOutcome.PENDING,
            started_at=self._now,
            ended_at=None,
            base_revision=self._revision,
        )

    def _put_call(self, call: ToolCall) -> None:
        if call.outcome is CallOutcome.SUCCEEDED and (authored := self._unread.get(call.id)):
            call = evolve(call, revisions=call.revisions + authored)
            self._unread[call.id] = ()
        self._calls.put(call)

    def _changes(self) -> Activity | None:
        records = self._agents.take_changed(), self._turns.take_changed(), self._calls.take_changed()
        counted, self._reported = self._counts != self._reported, self._counts
        return self._activity(*records) if counted or any(records) else None

    def _activity(self, agents: tuple[Agent, ...], turns: tuple[Turn, ...], calls: tuple[ToolCall, ...]) -> Activity:
        return evolve(self._counts, agents=agents, turns=turns, calls=calls, trimmed_calls=self._calls.trimmed)


def _replaces(event: CallSeen, known: CallOutcome) -> bool:
    """Say whether an event's outcome overrides the one known for its call."""
    if known is CallOutcome.PENDING:
        return True
    if event.outcome in (known, CallOutcome.UNRESOLVED):
        return False
    return known is CallOutcome.UNRESOLVED or not event.inferred


def _stored_size(call: ToolCall) -> int:
    return 300 + len(call.tool) + sum(len(path.encode()) + 3 for path in call.paths)


def _may_write(call: ToolCall) -> bool:
    if call.category is Category.SHELL:
        return call.outcome is not CallOutcome.DENIED
    return call.category is Category.EDIT and call.outcome not in _WROTE_NOTHING


def _authors(recent: Iterable[ToolCall], changed: Collection[str]) -> list[ToolCall]:
    """Pick the tool calls to credit with changed files. None is credited if a shell or another agent also wrote."""
    writers = [call for call in recent if _may_write(call)]
    if any(call.category is Category.SHELL for call in writers):
        return []
    named = [call for call in writers if any(path in changed for path in call.paths)]
    covered = {path for call in named for path in call.paths}.issuperset(changed)
    return named if covered and len({call.agent for call in named}) == 1 else []
