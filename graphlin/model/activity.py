"""What agents did, as metadata. Times are seconds since the epoch; paths are relative to the project."""

from enum import StrEnum

from attrs import frozen

from graphlin.model.ids import AgentId, CallId, SessionId, TurnId


class Category(StrEnum):
    READ = "read"
    EDIT = "edit"
    SEARCH = "search"
    SHELL = "shell"
    OTHER = "other"


class Outcome(StrEnum):
    PENDING = "pending"
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    DENIED = "denied"
    INTERRUPTED = "interrupted"
    UNRESOLVED = "unresolved"


@frozen
class Agent:
    """A session's main agent, or one of its subagents."""

    id: AgentId
    host: str
    session: SessionId
    label: str
    parent: AgentId | None
    started_at: float
    ended_at: float | None
    base_revision: int
    """The graph's revision when the agent was first seen."""


@frozen
class Turn:
    id: TurnId
    agent: AgentId
    started_at: float
    ended_at: float | None
    base_revision: int


@frozen
class Call:
    id: CallId
    host: str
    session: SessionId
    agent: AgentId
    turn: TurnId | None
    tool: str
    category: Category
    paths: tuple[str, ...]
    outcome: Outcome
    started_at: float
    ended_at: float | None
    base_revision: int
    revisions: tuple[int, ...] = ()
    """The revisions that this call authored: it named the changed file and nothing raced it."""


@frozen
class Activity:
    """Records oldest first. As an update it holds only those that changed, to be upserted by id."""

    agents: tuple[Agent, ...] = ()
    turns: tuple[Turn, ...] = ()
    calls: tuple[Call, ...] = ()
    unknown_events: int = 0
    dropped_events: int = 0
    trimmed_calls: int = 0
    """Calls that fell off the old end of the bounded history."""
