"""The files that an install writes, and the entries that it adds to them."""

from collections.abc import Mapping
from enum import Enum, auto
from typing import Any

from attrs import frozen

from graphlin.core.hosts.launch import NAME, KeyPath


class FileFormat(Enum):
    JSON = auto()
    JSON_WITH_COMMENTS = auto()
    TOML = auto()
    YAML = auto()


@frozen
class HookEntries:
    """Graphlin's hooks, to go in the `hooks` table of a settings file."""

    by_event: Mapping[str, list[Any]]

    def __str__(self) -> str:
        return f"hooks on {', '.join(self.by_event)}"


@frozen
class ServerEntry:
    """The entry that registers Graphlin's MCP server in a settings file, under the keys in `table`."""

    table: KeyPath
    definition: Mapping[str, Any]

    def __str__(self) -> str:
        return f"the MCP server `{NAME}`"


@frozen
class FormerServerEntry(ServerEntry):
    """A place from which an install takes Graphlin's MCP server, since it now registers that elsewhere."""

    def __str__(self) -> str:
        return f"no longer the MCP server `{NAME}`"


@frozen
class NameEntry:
    """The entry that adds `graphlin` to a list in a settings file, such as that of the enabled plugins."""

    path: KeyPath

    def __str__(self) -> str:
        return f"`{NAME}` in {'.'.join(map(str, self.path))}"


SettingsEntry = HookEntries | ServerEntry | NameEntry


@frozen
class SettingsFile:
    """A file of the user's, with the entries that Graphlin adds to it."""

    path: str
    format: FileFormat
    entries: tuple[SettingsEntry, ...]


@frozen
class OwnFile:
    """A file that an install writes whole. Content that is not text is written as the suffix says, such as JSON."""

    path: str
    content: object
    is_for_server: bool = False
    """Whether it belongs to the MCP server, so that an install without the server leaves it out."""

    def __str__(self) -> str:
        return f"the MCP server `{NAME}`" if self.is_for_server else "Graphlin's own file"


InstallTarget = SettingsFile | OwnFile
