"""The types with which a module describes one host: how to read its hooks, and how to install Graphlin in it."""

from collections.abc import Callable, Collection, Mapping
from enum import StrEnum
from typing import Any, Protocol

from attrs import frozen

from graphlin.core.activity.events import Event, UnknownEvent
from graphlin.core.activity.payload import HookPayload, JsonFields
from graphlin.core.hosts.launch import Launch
from graphlin.core.hosts.targets import FileFormat, InstallTarget

HookTable = Mapping[str, Callable[[HookPayload], list[Event]]]
"""The host's events that Graphlin listens to, each with the function that reads its payload."""


class InstallScope(StrEnum):
    """Whether an install serves one project or all of the user's."""

    PROJECT = "project"
    USER = "user"


@frozen
class HookObstacle:
    """Something in a host's settings that keeps an installed hook from running."""

    cause: str
    remedy: str


@frozen
class Skill:
    """A ready-made prompt that Graphlin's plugins offer to an agent. `text` is its whole SKILL.md."""

    name: str
    description: str
    instructions: str
    text: str


class Machine(Protocol):
    """What a descriptor may ask about the user's machine. Paths are absolute, and `root` is the project's."""

    root: str

    def main_checkout(self) -> str:
        """The root of the repository's first worktree."""

    def home(self, variable: str, usual: str = "") -> str:
        """The folder that an environment variable names, or else `usual` below the user's home."""

    def setting(self, file: str, format: FileFormat, *keys: str) -> Any:
        """One value of a settings file, or None if it is absent or the file is damaged."""

    def text(self, file: str) -> str:
        """The text of a file, which is empty if it is absent or cannot be read."""

    def exists(self, path: str) -> bool: ...

    def real_path(self, path: str) -> str: ...

    def template(self, name: str) -> str:
        """The text of a file in `graphlin/install/templates`."""

    def skills(self) -> list[Skill]: ...


@frozen
class StopGate:
    """How to stop a host's agent from finishing while it breaks the rules: the event to hook, and the reply."""

    event: str
    is_repeat: Callable[[JsonFields], object] = lambda stop: stop["stop_hook_active"].value
    refusal: Callable[[str], object] = lambda reason: {"decision": "block", "reason": reason}
    places: Callable[[JsonFields], list[JsonFields]] = lambda stop: []
    """Gives the paths at which the event says that the agent has worked, besides its `cwd`."""


@frozen
class PluginPackage:
    """Describes how `graphlin package` writes Graphlin as a plugin in one host's format."""

    folder: str
    """Where it goes below the output folder. The skills are added there."""
    files: Callable[[Launch, Machine], Mapping[str, object]]
    """Gives the content of each file, as for an `OwnFile`, by its path from `folder`."""
    usage: str
    """Tells the user how to install it. `{0}` stands for the output folder."""


@frozen(kw_only=True)
class Host:
    """Describes one coding agent: how to read its hook events and install Graphlin in it. See docs/hosts.md."""

    name: str
    title: str
    hooks: HookTable
    ignored: Collection[str] = ()
    """The host's other events that are known to hold no activity. Any not listed is counted as unknown."""
    hook_name: Callable[[str], str] = str
    """Turns the name of an event in a payload into its key in `hooks`."""
    scopes: tuple[InstallScope, ...]
    targets: Callable[[InstallScope, Launch, Machine], list[InstallTarget]]
    next_step: str
    gate: StopGate | None = None
    package: PluginPackage | None = None
    has_hook_elsewhere: Callable[[Machine], bool] = lambda machine: False
    obstacles: Callable[[Machine], list[HookObstacle]] = lambda machine: []

    def events(self, payload: HookPayload) -> list[Event]:
        if read := self.hooks.get(self.hook_name(payload.event_name)):
            return read(payload)
        return [] if payload.event_name in self.ignored else [UnknownEvent()]

    def read_stop(self, fields: JsonFields) -> dict[str, object] | None:
        """Turn a hook's report that an agent wants to finish into a request to ask the daemon if it may, or None."""
        if self.gate is None or fields.text("hook_event_name") != self.gate.event:
            return None
        session = str(fields["session_id"].value or "")
        return {"host": self.name, "session": session, "is_repeat": bool(self.gate.is_repeat(fields))}
