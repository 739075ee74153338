"""The events that hooks report, in the same words for every host. They hold metadata only."""

from collections.abc import Iterable
from hashlib import blake2b

from attrs import frozen

from graphlin.model.activity import CallOutcome, Category
from graphlin.model.ids import AgentId, SessionId


def opaque_id(*parts: str) -> str:
    return blake2b("\0".join(parts).encode(errors="replace"), digest_size=8).hexdigest()


@frozen
class Actor:
    """The agent that an event is about. Its ids are hashes, scoped by host and session."""

    host: str
    session: SessionId
    agent: AgentId
    label: str
    parent: "Actor | None" = None


@frozen
class AgentStarted:
    actor: Actor


@frozen
class AgentEnded:
    actor: Actor


@frozen
class TurnStarted:
    actor: Actor
    turn: str | None


@frozen
class TurnEnded:
    actor: Actor
    outcome: CallOutcome = CallOutcome.UNRESOLVED
    """The outcome given to the calls that are still pending."""


@frozen
class CallSeen:
    """A report of a tool call: of its start if the outcome is pending, and otherwise of its end."""

    actor: Actor
    turn: str | None
    key: str
    """The host's id of the call or, where `has_id` is false, a digest of the tool and its input."""
    has_id: bool
    tool: str
    category: Category
    paths: tuple[str, ...]
    """Absolute at first, and relative to the worktree once the event is routed to one."""
    outcome: CallOutcome
    inferred: bool = False
    """Whether the outcome was guessed from a reply's text, in which case one that the host states replaces it."""
    stamp: str | None = None
    """The host's time of the event. It tells a repeated call from a repeated delivery."""
    has_input: bool = True
    """Whether the host sent the tool's input. An end without it belongs to the oldest unfinished call of its tool."""


@frozen
class UnknownEvent:
    """A payload that could not be understood."""


Event = AgentStarted | AgentEnded | TurnStarted | TurnEnded | CallSeen | UnknownEvent


def hints(events: Iterable[Event]) -> tuple[tuple[str, ...], bool]:
    """List the files that the events edited, and say whether to scan for others, as after a shell command."""
    paths: list[str] = []
    rescan = False
    for event in events:
        if isinstance(event, TurnEnded | AgentEnded):
            rescan = True
        elif isinstance(event, CallSeen) and event.outcome is not CallOutcome.PENDING:
            rescan |= event.category is Category.SHELL
            paths += event.paths if event.category is Category.EDIT else ()
    return tuple(dict.fromkeys(paths)), rescan
