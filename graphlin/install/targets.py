"""What Graphlin wants in a host's files, and how that is put in and taken out."""

import os
from collections.abc import Callable, Iterator, Mapping
from enum import StrEnum
from pathlib import Path
from typing import Any

from attrs import field, frozen

from graphlin.install.documents import Syntax
from graphlin.install.editor import Editor, value_at
from graphlin.install.files import setting
from graphlin.install.launch import NAME, Launch, is_own_hook, is_own_server
from graphlin.install.syntax import KeyPath


class Scope(StrEnum):
    PROJECT = "project"
    USER = "user"


@frozen
class Hooks:
    by_event: Mapping[str, list[Any]]

    def found(self, data: Any) -> list[KeyPath]:
        return list(_own_hooks(data.get("hooks"), ("hooks",)))

    def add(self, editor: Editor) -> None:
        wanted = [(event, group) for event, groups in self.by_event.items() for group in groups]
        for path in reversed(self.found(editor.data)):
            if (path[1], value_at(editor.data, path[:3])) not in wanted:
                editor.remove(path)
        for event, group in wanted:
            present = value_at(editor.data, ("hooks", event))
            if not isinstance(present, list) or group not in present:
                editor.add(("hooks", event, -1), group)

    def __str__(self) -> str:
        return f"hooks on {', '.join(self.by_event)}"


def hooks_in(file: Path, syntax: Syntax) -> dict[KeyPath, Any]:
    """Graphlin's hooks in a settings file, by their place in it."""
    data = {"hooks": setting(file, syntax, "hooks")}
    return {path: value_at(data, path) for path in _own_hooks(data, ())}


@frozen
class Server:
    table: KeyPath
    definition: Mapping[str, Any]

    def found(self, data: Any) -> list[KeyPath]:
        path = (*self.table, NAME)
        return [path] if is_own_server(value_at(data, path)) else []

    def add(self, editor: Editor) -> None:
        """Settings that the user added to the entry stay. A server that the user wrote under this name does too."""
        path = (*self.table, NAME)
        present = value_at(editor.data, path)
        if present is None:
            editor.add(path, dict(self.definition))
        elif is_own_server(present):
            before = present["env"] if isinstance(present.get("env"), dict) else {}
            env = {key: value for key, value in before.items() if key != "GRAPHLIN_DATA_DIR"}
            wanted = present | dict(self.definition) | {"env": env | self.definition.get("env", {})}
            if wanted != present | {"env": before}:
                editor.remove(path)
                editor.add(path, {key: value for key, value in wanted.items() if value != {}})

    def __str__(self) -> str:
        return f"the MCP server `{NAME}`"


@frozen
class Listed:
    """Graphlin's name in a list."""

    path: KeyPath

    def found(self, data: Any) -> list[KeyPath]:
        names = value_at(data, self.path)
        return [(*self.path, names.index(NAME))] if isinstance(names, list) and NAME in names else []

    def add(self, editor: Editor) -> None:
        if not self.found(editor.data):
            editor.add((*self.path, -1), NAME)

    def __str__(self) -> str:
        return f"`{NAME}` in {'.'.join(map(str, self.path))}"


Entry = Hooks | Server | Listed


@frozen
class Settings:
    """A file that Graphlin shares with the user."""

    path: Path
    syntax: Syntax
    entries: tuple[Entry, ...]


@frozen
class OwnFile:
    """A file that is wholly Graphlin's."""

    path: Path
    text: str


Target = Settings | OwnFile


@frozen
class Obstacle:
    """Something in a host's settings that keeps an installed hook from running."""

    cause: str
    remedy: str


@frozen
class Host:
    name: str
    title: str
    scopes: tuple[Scope, ...]
    """The default comes first."""
    targets: Callable[[Scope, Path, Launch], list[Target]]
    """For a scope and the project's root."""
    next_step: str
    has_hook_elsewhere: Callable[[Path], bool] = field(default=lambda root: False)
    """From a plugin, or from a file that is not among the targets."""
    obstacles: Callable[[Path], list[Obstacle]] = field(default=lambda root: [])


def home_folder(variable: str, usual: str) -> Path:
    """A host's own folder, which a variable may move."""
    return Path(os.environ.get(variable) or Path.home() / usual).expanduser().absolute()


def _own_hooks(value: Any, path: KeyPath) -> Iterator[KeyPath]:
    if is_own_hook(value):
        yield path
    elif isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _own_hooks(inner, (*path, key))
