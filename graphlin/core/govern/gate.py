"""The logic of the gate, the opt-in hook that sends an agent back to work if it stops with rules broken."""

from collections.abc import Collection, Sequence

from attrs import define, field

from graphlin.model.activity import Activity, CallOutcome, Turn
from graphlin.model.task import Author

MAX_REFUSALS = 3


@define
class GateState:
    """What the gate remembers of one session: when it last let the agent stop, and which faults it has reported."""

    released_at: float
    told: set[str] = field(factory=set)
    refusals: int = 0
    is_released: bool = False

    def refuses(self, faults: Collection[str], *, is_repeat: bool, now: float) -> bool:
        """Decides whether to send an agent back to work. Once sent back, it is refused again only for a new fault."""
        if self.is_released and not is_repeat:  # Another hook may have sent it back after this one let it go.
            self.told, self.refusals = set(), 0
        has_news = bool(set(faults) - self.told if is_repeat else faults)
        self.is_released = not has_news or self.refusals >= MAX_REFUSALS
        if self.is_released:
            self.released_at = now
        else:
            self.told.update(faults)
            self.refusals += 1
        return not self.is_released


def first_turn(activity: Activity, session: str, since: float) -> Turn | None:
    """Finds the turn at which the work that the gate must judge began: the first since it last let the agent stop."""
    agents = {agent.id: agent for agent in activity.agents if agent.session == session}
    turns = [turn for turn in activity.turns if turn.agent in agents]

    def is_unjudged(turn: Turn) -> bool:
        is_subagent = agents[turn.agent].parent is not None
        return turn.started_at > since or (is_subagent and (turn.ended_at is None or turn.ended_at > since))

    return min(filter(is_unjudged, turns), key=lambda turn: turn.started_at, default=turns[-1] if turns else None)


def caller(activity: Activity, client: str) -> Author:
    """Works out which session is making an MCP call, from the pending tool calls that the hook has reported."""
    waiting = {
        (call.host, call.session)
        for call in activity.calls
        if call.outcome is CallOutcome.PENDING and "graphlin" in call.tool and call.tool.endswith(("task", "patch"))
    }
    return Author(*waiting.pop()) if len(waiting) == 1 else Author(client or "agent")


def refusal_text(faults: Sequence[str]) -> str:
    lines = (f"- {fault}" for fault in faults)
    return "\n".join(("Graphlin's gate found unfinished work. Mend it, or tell the user why you cannot:", *lines))
