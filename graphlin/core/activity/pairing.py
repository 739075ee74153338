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
        latest = self._latest.pop(key, None)
        if latest is None or not _continues(latest, starts, now):
            # Not derived from the input, which an id would let one guess.
            self._count += 1
            latest = _LatestCall(CallId(opaque_id(event.actor.agent, repr(now), str(self._count))), False, None)
        self._latest[key] = _LatestCall(latest.id, latest.started or starts, latest.ended_at if starts else now)
        if event.stamp:
            self._stamps[event.stamp] = latest.id
        for table in (self._latest, self._stamps):
            if len(table) > _REMEMBERED:
                del table[next(iter(table))]
        return latest.id

    def end_turn(self, agent: AgentId) -> None:
        """Forget an agent's unfinished calls, so that they are not paired with an end in a later turn."""
        self._latest = {
            key: latest for key, latest in self._latest.items() if latest.ended_at or not key.startswith(agent)
        }


def _continues(latest: _LatestCall, starts: bool, now: float) -> bool:
    if latest.ended_at is None:
        return True
    return now - latest.ended_at < _DUPLICATE_SECONDS and not (starts and latest.started)
