"""The answer of `/api/worktrees`: the repository's worktrees, and the agents in each."""

from attrs import frozen


@frozen
class PresentAgent:
    """An agent whose session is open. It is `working` during a turn, and otherwise waits for a prompt."""

    label: str
    working: bool


@frozen
class ListedWorktree:
    """One worktree of the repository. The `current` one is that of the daemon that answers."""

    key: str
    name: str
    root: str
    branch: str | None
    current: bool
    running: bool
    agents: tuple[PresentAgent, ...]
    problem: str | None
    """Why its daemon could not be started."""
