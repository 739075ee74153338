"""What coding agents did, as metadata only. Times are seconds since the epoch; paths are relative to the project."""

from enum import StrEnum

from attrs import frozen

from graphlin.model.ids import AgentId, CallId, SessionId, TurnId


class Category(StrEnum):
    READ = "read"
    EDIT = "edit"
    SEARCH = "search"
    SHELL = "shell"
    OTHER = "other"


class CallOutcome(StrEnum):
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
    """An agent's work from one prompt until it stops."""

    id: TurnId
    agent: AgentId
    started_at: float
    ended_at: float | None
    base_revision: int


@frozen
class ToolCall:
    """One use of a tool by an agent, such as reading a file or running a command."""

    id: CallId
    host: str
    session: SessionId
    agent: AgentId
    turn: TurnId | None
    tool: str
    category: Category
    paths: tuple[str, ...]
    outcome: CallOutcome
    started_at: float
    ended_at: float | None
    base_revision: int
    revisions: tuple[int, ...] = ()
    """The graph revisions that this call caused: it named the changed file, and no other call did at the time."""


@frozen
class Activity:
    """The log of agents, turns and tool calls, oldest first. An update holds only the records that changed."""

    agents: tuple[Agent, ...] = ()
    turns: tuple[Turn, ...] = ()
    calls: tuple[ToolCall, ...] = ()
    unknown_events: int = 0
    dropped_events: int = 0
    trimmed_calls: int = 0
    """How many old calls were dropped to keep the log within its limit."""
