"""Gives ids to tool calls where the host sends none, by pairing a call's end with the start that had its input."""

from attrs import frozen

from graphlin.core.activity.events import CallSeen, opaque_id
from graphlin.model.activity import CallOutcome
from graphlin.model.ids import AgentId, CallId

_REMEMBERED = 4096
_DUPLICATE_SECONDS = 1.0  # Two installations of the hook deliver the same event well within this time.


@frozen
class _LatestCall:
    id: CallId
    tool: str
    paths: tuple[str, ...]
    started: bool
    ended_at: float | None


class CallPairing:
    """Remembers recent calls, so that a call's start, its end and any repeated delivery get the same id."""

    def __init__(self) -> None:
        self._latest: dict[str, _LatestCall] = {}
        self._stamps: dict[str, CallId] = {}
        self._count = 0

    def call_id(self, event: CallSeen, now: float) -> CallId:
        if event.has_id:
            return CallId(opaque_id(event.actor.session, event.key))
        if event.stamp in self._stamps:
            return self._stamps[event.stamp]
        key, starts = event.actor.agent + event.key, event.outcome is CallOutcome.PENDING
        if not event.has_input and not starts:
            key = self._oldest_unfinished(event) or key + "".join(event.paths)
        latest = self._latest.pop(key, None)
        if latest and _continues(latest, starts, now):
            id, started = latest.id, latest.started or starts
            ended_at = latest.ended_at if starts else now
        else:
            # Not derived from the input, which an id would let one guess.
            self._count += 1
            id, started = CallId(opaque_id(event.actor.agent, repr(now), str(self._count))), starts
            ended_at = None if starts else now
        self._latest[key] = _LatestCall(id, event.tool, event.paths, started, ended_at)
        if event.stamp:
            self._stamps[event.stamp] = id
        for table in (self._latest, self._stamps):
            if len(table) > _REMEMBERED:
                del table[next(iter(table))]
        return id

    def _oldest_unfinished(self, event: CallSeen) -> str | None:
        """Find the call that an end with no input belongs to. If both name files, they must be the same."""
        for key, latest in self._latest.items():
            is_alike = latest.tool == event.tool and (latest.paths == event.paths or not (latest.paths and event.paths))
            if is_alike and latest.ended_at is None and key.startswith(event.actor.agent):
                return key
        return None

    def end_turn(self, agent: AgentId) -> None:
        """Forget an agent's unfinished calls, so that they are not paired with an end in a later turn."""
        self._latest = {
            key: latest for key, latest in self._latest.items() if latest.ended_at or not key.startswith(agent)
        }


def _continues(latest: _LatestCall, starts: bool, now: float) -> bool:
    if latest.ended_at is None:
        return True
    return now - latest.ended_at < _DUPLICATE_SECONDS and not (starts and latest.started)
