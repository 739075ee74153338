"""Helps a host's module to read hook payloads: their JSON, their agent, and the paths that their tools name."""

import json
import posixpath
import re
from collections.abc import Mapping

from attrs import evolve, frozen

from graphlin.core.activity.events import (
    Actor,
    AgentEnded,
    AgentStarted,
    CallSeen,
    Event,
    TurnEnded,
    TurnStarted,
    opaque_id,
)
from graphlin.core.activity.shell import classify_command
from graphlin.model.activity import CallOutcome, Category
from graphlin.model.ids import AgentId, SessionId

MAX_PATHS = 500
_LONGEST_PATH = 4096
_NAME = re.compile(r"[\w@:./ -]{1,120}")
_UNUSABLE_IN_PATH = re.compile(r"[\x00\ud800-\udfff]|^~|://")
_PATCHED_FILE = re.compile(r"^\*\*\* ?(?:(?:Add|Update|Delete|Move) File|Move to): *([^\r\n]+)", re.MULTILINE)


@frozen
class JsonFields:
    """Reads a hook's JSON without checks at each step: a field that is absent or of the wrong type is empty."""

    value: object

    @classmethod
    def parse(cls, payload: bytes) -> "JsonFields":
        return cls(json.loads(payload.decode("utf-8-sig", errors="replace")))

    def __getitem__(self, key: str) -> "JsonFields":
        return JsonFields(self.value.get(key) if isinstance(self.value, dict) else None)

    def text(self, key: str) -> str:
        found = self[key].value
        return found if isinstance(found, str) else ""

    def each(self, key: str) -> "list[JsonFields]":
        found = self[key].value
        return [JsonFields(item) for item in found] if isinstance(found, list) else []

    def members(self) -> "dict[str, JsonFields]":
        return {key: self[key] for key in self.value} if isinstance(self.value, dict) else {}


@frozen
class ToolUse:
    """What a tool call does, such as read or edit, and to which paths, as the agent wrote them."""

    category: Category
    paths: tuple[str, ...] = ()


ToolTable = Mapping[str, tuple[Category, str]]
"""For each tool, its category and the argument that holds its path or its command."""


def tool_use(tools: ToolTable, tool: str, arguments: JsonFields, directory: str = "") -> ToolUse:
    """Look up what a tool call does in a host's table of tools. `directory` is where a shell command starts."""
    category, argument = tools.get(tool, (Category.OTHER, ""))
    if category is Category.OTHER:
        return ToolUse(category)
    if category is Category.SHELL:
        category, paths = classify_command(arguments.text(argument))
        return ToolUse(category, tuple(posixpath.join(directory, path) for path in paths))
    return ToolUse(category, (arguments.text(argument),))


def patch_use(patch: str) -> ToolUse:
    """List the files that an agent's patch edits, given its text in the `*** Begin Patch` format."""
    named = (path.strip() for line in _PATCHED_FILE.findall(patch) for path in line.split(" -> "))
    return ToolUse(Category.EDIT, tuple(named))


@frozen
class HookPayload:
    """One message from a hook, with the folder that its relative paths count from."""

    host: str
    fields: JsonFields
    cwd: str

    @classmethod
    def parse(cls, host: str, folder: str, payload: bytes) -> "HookPayload":
        """Read the payload of a hook that ran in `folder`. The agent works there unless the payload names a `cwd`."""
        fields = JsonFields.parse(payload)
        named = fields.text("cwd")
        return cls(host, fields, posixpath.join(folder, named) if is_usable_path(named) else folder)

    @property
    def event_name(self) -> str:
        return self.fields.text("hook_event_name")

    def actor(self) -> Actor:
        """Identify who sent this: the session's main agent, or the subagent that `agent_id` names."""
        main = self.session_actor(self.fields.text("session_id"))
        if not (subagent := self.fields.text("agent_id")):
            return main
        label = _name(self.fields.text("agent_type"), "subagent")
        return evolve(main, agent=AgentId(opaque_id(main.session, subagent)), label=label, parent=main)

    def session_actor(self, session: str) -> Actor:
        scoped = opaque_id(self.host, session)
        return Actor(self.host, SessionId(scoped), AgentId(opaque_id(scoped, "")), self.host)

    def agent_started(self) -> list[Event]:
        return [AgentStarted(self.actor())]

    def agent_ended(self) -> list[Event]:
        return [AgentEnded(self.actor())]

    def turn_started(self, turn: str = "") -> list[Event]:
        return [TurnStarted(self.actor(), _turn_key(turn))]

    def turn_ended(self, *, interrupted: bool = False) -> list[Event]:
        return [TurnEnded(self.actor(), CallOutcome.INTERRUPTED if interrupted else CallOutcome.UNRESOLVED)]

    def call(self, call: JsonFields, use: ToolUse, outcome: CallOutcome, call_id: str = "", turn: str = "") -> CallSeen:
        """Build the event for a tool call, whose `tool_name` and `tool_input` are in `call`."""
        if not (tool := call.text("tool_name")):
            raise ValueError("a tool event without a tool")
        key = opaque_id(call_id or tool + json.dumps(call["tool_input"].value, sort_keys=True))
        paths = tuple(posixpath.join(self.cwd, path) for path in use.paths[:MAX_PATHS] if is_usable_path(path))
        name = _name(tool, "tool")
        return CallSeen(self.actor(), _turn_key(turn), key, bool(call_id), name, use.category, paths, outcome)


def is_usable_path(path: str) -> bool:
    return 0 < len(path) <= _LONGEST_PATH and not _UNUSABLE_IN_PATH.search(path)


def _turn_key(turn: str) -> str | None:
    return opaque_id(turn) if turn else None


def _name(text: str, fallback: str) -> str:
    return redacted(text) if _NAME.fullmatch(text) else fallback


def redacted(text: str) -> str:
    from graphlin.core.privacy import redact  # Takes 35 ms to import, and the gate has no text to redact.

    return redact(text)
