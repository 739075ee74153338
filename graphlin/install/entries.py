"""Puts Graphlin's entries into a settings file, and takes them out again."""

from graphlin.core.hosts.launch import NAME, KeyPath, is_own_server, own_hooks
from graphlin.core.hosts.targets import HookEntries, NameEntry, ServerEntry, SettingsEntry
from graphlin.install.editor import SettingsEditor, value_at


def add_entry(editor: SettingsEditor, entry: SettingsEntry) -> None:
    """Add an entry, or bring up to date the one that an earlier install wrote."""
    match entry:
        case HookEntries():
            _add_hooks(editor, entry)
        case ServerEntry():
            _add_server(editor, entry)
        case NameEntry() if not _places(editor, entry):
            editor.add((*entry.path, -1), NAME)


def remove_entry(editor: SettingsEditor, entry: SettingsEntry) -> None:
    for path in reversed(_places(editor, entry)):
        editor.remove(path)


def _places(editor: SettingsEditor, entry: SettingsEntry) -> list[KeyPath]:
    """Find where the file holds an entry of this kind that is Graphlin's."""
    match entry:
        case HookEntries():
            return list(own_hooks(editor.data.get("hooks"), ("hooks",)))
        case ServerEntry(table):
            return [(*table, NAME)] if is_own_server(value_at(editor.data, (*table, NAME))) else []
        case NameEntry(path):
            names = value_at(editor.data, path)
            return [(*path, names.index(NAME))] if isinstance(names, list) and NAME in names else []


def _add_hooks(editor: SettingsEditor, hooks: HookEntries) -> None:
    wanted = [(event, group) for event, groups in hooks.by_event.items() for group in groups]
    for path in reversed(_places(editor, hooks)):
        if (path[1], value_at(editor.data, path[:3])) not in wanted:
            editor.remove(path)
    for event, group in wanted:
        present = value_at(editor.data, ("hooks", event))
        if not isinstance(present, list) or group not in present:
            editor.add(("hooks", event, -1), group)


def _add_server(editor: SettingsEditor, server: ServerEntry) -> None:
    """Add the MCP server, keeping the settings that the user gave it, or a server of the user's with the same name."""
    path = (*server.table, NAME)
    present = value_at(editor.data, path)
    if present is None:
        editor.add(path, dict(server.definition))
    elif is_own_server(present):
        before = present["env"] if isinstance(present.get("env"), dict) else {}
        env = {key: value for key, value in before.items() if key != "GRAPHLIN_DATA_DIR"}
        wanted = present | dict(server.definition) | {"env": env | server.definition.get("env", {})}
        if wanted != present | {"env": before}:
            editor.remove(path)
            editor.add(path, {key: value for key, value in wanted.items() if value != {}})
