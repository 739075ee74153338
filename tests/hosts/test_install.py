"""Install adds only Graphlin's entries, and uninstall gives back every byte."""

import json
import os
import re
import subprocess
import tomllib
from itertools import cycle
from pathlib import Path

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from graphlin.core.hosts import HOSTS
from graphlin.core.hosts.descriptor import InstallScope
from graphlin.install.doctor import diagnose
from graphlin.install.documents import JsonSyntax, YamlSyntax
from graphlin.install.editor import SettingsEditor
from graphlin.install.plan import plan_install, plan_uninstall
from graphlin.model.errors import UserError
from tests.support.daemon import wait_for
from tests.support.project import ScratchProject

THEIR_HOOKS = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "graphlin-hook claude; notify"}]}]}}
THEIR_SERVERS = {"mcpServers": {"other": {"command": "other", "env": {"TOKEN": "their-private-value"}}}}
JSON_FILES = {
    "indented": json.dumps({"model": "é", **THEIR_HOOKS, **THEIR_SERVERS}, indent=4, ensure_ascii=False) + "\n",
    "one line": json.dumps(THEIR_HOOKS | THEIR_SERVERS, separators=(",", ":")),
    "windows": "\ufeff" + json.dumps(THEIR_SERVERS, indent="\t").replace("\n", "\r\n"),
    "empty tables": '{"hooks": {"Stop": []}, "mcpServers": {\n}, "projects": null}',
    "empty object": "{}",
    "empty": "",
}
COMMENTED = '// mine\n{\n  "a": "//", /* b */\n  "hooks": {\n    // none yet\n  } // last\n}\n'
TOML_FILES = [
    "",
    'model = "a"  # mine',
    '# mine\r\n[mcp_servers.other]\r\ncommand = "other"\r\n\r\n# the end\r\n',
    "[mcp_servers]\n",
    'model = "a"\n\n\n',
    '# mine\r\nmodel = "a"\n',
    'mcp_servers.other.command = "other"\nmodel = "a"\n',
    '[[skills.config]]\npath = "a"\n[mcp_servers.other]\n\n# mine\n[tui]\n[[skills.config]]\npath = "b"\n',
    'mine = """\n[mcp_servers.graphlin]\n"""\n',
]
YAML_FILES = [
    "",
    "# only a comment\n",
    "---\n",
    "model: a  # mine",
    "plugins:\n    enabled:\n    - other  # mine\n    # later\n"
    "mcp_servers:\n    other:\n        note: |\n            text\n\nz: 1\n",
    "plugins: {enabled: [other]}\r\nmcp_servers: {}\r\n",
    "plugins:\n  enabled: []\nmcp_servers:\nz: 1\n",
    "# mine\r\nplugins:\n  enabled:\n  - other\nz: 1\n",
    "plugins: ~\nmcp_servers:  # none\n",
]
JSON_PLACES = [
    ("claude", "project/.claude/settings.local.json"),
    ("claude", "home/.claude.json"),
    ("codex", "home/.codex/hooks.json"),
    ("gemini", "home/.gemini/settings.json"),
    ("kiro", "project/.kiro/settings/mcp.json"),
]


@pytest.fixture
def machine(project, monkeypatch):
    """The folder that holds the home and the project, with this process moved into that home."""
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "HERMES_HOME", "XDG_CONFIG_HOME"):
        monkeypatch.delenv(name, raising=False)
    for name, value in project.env.items():
        monkeypatch.setenv(name, value)
    return project.root.parent


def save(file, text):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(text.encode())
    return file


def tree(machine):
    paths = [*(machine / "home").rglob("*"), *(machine / "project").rglob("*")]
    return {path: (path.stat().st_mode, path.is_file() and path.read_bytes()) for path in paths}


def install(project, host, scope=None):
    plan = plan_install(project.located, HOSTS[host], scope, with_server=True)
    plan.apply()
    return plan.changes


def uninstall(project, host):
    plan_uninstall(project.located, HOSTS[host], None).apply()


@pytest.mark.parametrize(("host", "scope"), [(name, scope) for name in HOSTS for scope in HOSTS[name].scopes])
def test_on_a_fresh_machine_git_sees_nothing_and_uninstall_leaves_nothing(project, machine, host, scope):
    before = tree(machine)
    assert install(project, host, scope)
    assert project.git("status", "--porcelain") == ""
    assert not install(project, host, scope)
    uninstall(project, host)
    assert tree(machine) == before


@pytest.mark.parametrize(
    ("host", "path", "text"),
    [
        *((host, path, text) for host, path in JSON_PLACES for text in JSON_FILES.values()),
        ("gemini", "home/.gemini/settings.json", COMMENTED),
        *(("codex", "home/.codex/config.toml", text) for text in TOML_FILES),
        *(("hermes", "home/.hermes/config.yaml", text) for text in YAML_FILES),
    ],
)
def test_existing_settings_are_kept_and_come_back_byte_for_byte(project, machine, host, path, text):
    file = save(machine / path, text)
    before = tree(machine)
    install(project, host)
    installed = file.read_bytes().decode()
    assert "bin/graphlin" in installed
    assert all(word in installed for word in ("mine", "other", "notify") if word in text)
    assert text.count("\n") != text.count("\r\n") or "\n" not in text or "\n" not in installed.replace("\r\n", "")
    assert b"their-private-value" not in project.stored_bytes()
    assert not install(project, host)
    uninstall(project, host)
    assert tree(machine) == before


def test_what_the_user_and_the_host_add_later_stays(project, machine):
    for host in ("claude", "codex", "hermes"):
        install(project, host)
    local = project.root / ".claude/settings.local.json"
    grown = json.loads(local.read_text()) | {"permissions": {"allow": []}}
    grown["hooks"]["Stop"][0]["hooks"].append(THEIR_HOOKS["hooks"]["Stop"][0]["hooks"][0])
    local.write_text(json.dumps(grown))
    toml = machine / "home/.codex/config.toml"
    toml.write_text(toml.read_text() + '\n[mcp_servers.graphlin.tools.find]\nx = 1\n\n# mine\n[tui]\ntheme = "a"\n')
    config = machine / "home/.hermes/config.yaml"
    config.write_text(yaml.safe_dump(yaml.safe_load(config.read_text()) | {"model": "a"}))

    for host in ("claude", "codex", "hermes"):
        uninstall(project, host)
    assert json.loads(local.read_text()) == THEIR_HOOKS | {"permissions": {"allow": []}}
    assert toml.read_text().strip() == '# mine\n[tui]\ntheme = "a"'
    assert config.read_text() == "model: a\n"


def test_entries_of_an_installation_that_moved_are_reported_and_replaced(project, machine):
    install(project, "codex")
    hooks, toml = machine / "home/.codex/hooks.json", machine / "home/.codex/config.toml"
    fresh = hooks.read_text()
    folder = os.path.dirname(tomllib.loads(toml.read_text())["mcp_servers"]["graphlin"]["command"])
    hooks.write_text(fresh.replace(folder, "/gone"))
    toml.write_text(toml.read_text().replace(folder, "/gone") + 'MINE = "kept"\n')
    assert "/gone/graphlin-hook, which is missing" in project.run("doctor", status=1).stdout

    install(project, "codex")
    server = tomllib.loads(toml.read_text())["mcp_servers"]["graphlin"]
    assert (server["command"], server["env"]["MINE"]) == (f"{folder}/graphlin", "kept")
    assert json.loads(hooks.read_text()) == json.loads(fresh)


@pytest.mark.parametrize(
    ("host", "path", "entry"),
    [
        ("codex", ".codex/config.toml", '[mcp_servers.graphlin]\ncommand = "/bin/graphlin"\nargs = ["mcp"]\n'),
        ("gemini", ".gemini/settings.json", '{"mcpServers": {"graphlin": {"command": "/graphlin", "args": ["mcp"]}}}'),
        ("hermes", ".hermes/config.yaml", "mcp_servers:\n  graphlin: {command: /bin/graphlin, args: [mcp]}\n"),
    ],
)
def test_an_older_server_entry_is_noticed_and_given_the_variables_by_name(
    project, machine, monkeypatch, host, path, entry
):
    def remedies():
        return [found.remedy for found in diagnose(project.located) if found.check == "version"]

    monkeypatch.setenv("TYPESAFE_API_KEY", "their-private-value")
    plan_install(project.located, HOSTS[host], None, with_server=False, with_gate=True).apply()
    assert not remedies()
    save(machine / "home" / path, entry)
    assert remedies() == [f"run `graphlin install {host} --scope user{' --gate' * (host != 'gemini')}`"]
    written = {change.path.name: change.after for change in install(project, host)}
    assert not remedies()
    assert "TYPESAFE_API_KEY" in str(written)
    assert "their-private-value" not in str(written)
    assert "mcpServers" not in written.get("settings.json", "")  # Gemini would save the values there.


def test_the_users_own_variables_and_timeout_stay(project, machine):
    theirs = "{command: /bin/graphlin, args: [mcp], timeout: 5, env: {DISPLAY: ':7'}}"
    config = save(machine / "home/.hermes/config.yaml", f"mcp_servers:\n  graphlin: {theirs}\n")
    install(project, "hermes")
    server = yaml.safe_load(config.read_text())["mcp_servers"]["graphlin"]
    assert (server["timeout"], server["env"]["DISPLAY"], server["env"]["BROWSER"]) == (5, ":7", "${BROWSER}")
    theirs = {"mcpServers": {"graphlin": {"command": "/bin/graphlin", "args": ["mcp"], "trust": True}}}
    settings = save(machine / "home/.gemini/settings.json", json.dumps(theirs))
    install(project, "gemini")
    assert json.loads(settings.read_text())["mcpServers"] == {"graphlin": {"trust": True}}


def test_doctor_notices_that_gemini_has_disabled_the_hook(project, machine):
    install(project, "gemini")
    saved = json.loads((file := machine / "home/.gemini/settings.json").read_text())
    save(
        file, json.dumps(saved | {"hooksConfig": {"disabled": [saved["hooks"]["AfterTool"][0]["hooks"][0]["command"]]}})
    )
    assert [found.level for found in diagnose(project.located) if found.check == "trust"] == ["problem"]


def test_hermes_is_connected_in_its_active_profile(project, machine):
    save(machine / "home/.hermes/active_profile", "coder\n")
    assert all(
        change.path.is_relative_to(machine / "home/.hermes/profiles/coder") for change in install(project, "hermes")
    )


def test_a_server_that_the_user_named_graphlin_is_theirs(project, machine):
    file = save(machine / "home/.claude.json", text := '{"mcpServers": {"graphlin": {"command": "uvx"}}}')
    install(project, "claude", InstallScope.USER)
    uninstall(project, "claude")
    assert file.read_text() == text


@pytest.mark.parametrize(
    ("host", "path", "content"),
    [
        ("claude", "home/.claude.json", b'{"key": "their-private-value",}'),
        ("claude", "project/.claude/settings.local.json", b'{"hooks": []}'),
        ("claude", "project/.claude/settings.local.json", b"[]"),
        ("gemini", "home/.gemini/settings.json", "{}".encode("utf-16")),
        ("codex", "home/.codex/config.toml", b'key = "their-private-value'),
        ("codex", "home/.codex/config.toml", b'mcp_servers = {other = {command = "a"}}'),
        ("hermes", "home/.hermes/config.yaml", b"key: [their-private-value\nb: }"),
        ("hermes", "home/.hermes/config.yaml", b"a: &a {b: 1}\nmcp_servers: *a\n"),
    ],
)
def test_a_file_that_cannot_be_edited_is_refused_and_nothing_changes(project, machine, host, path, content):
    save(machine / path, "").write_bytes(content)
    before = tree(machine)
    with pytest.raises(UserError, match=Path(path).name) as refusal:
        install(project, host)
    assert "their-private-value" not in str(refusal.value)
    assert tree(machine) == before


def test_a_tracked_file_is_refused_even_behind_a_link(project, machine):
    project.write({".claude/settings.local.json": "{}", "dotfiles/gemini.json": "{}"}).commit()
    (machine / "home/.gemini").mkdir()
    (machine / "home/.gemini/settings.json").symlink_to(project.root / "dotfiles/gemini.json")
    for host in ("claude", "gemini"):
        with pytest.raises(UserError, match="git tracks"):
            install(project, host)
    assert project.git("status", "--porcelain") == ""


def test_the_users_link_is_followed_but_a_repositorys_is_not(project, machine):
    real = save(machine / "elsewhere/settings.json", "{}")
    (project.root / ".gemini").symlink_to(real.parent)
    with pytest.raises(UserError, match="leads out of the project"):
        install(project, "gemini", InstallScope.PROJECT)
    (machine / "home/.gemini").mkdir()
    (link := machine / "home/.gemini/settings.json").symlink_to(real)
    install(project, "gemini")
    assert link.is_symlink()
    assert "graphlin-hook" in real.read_text()


def test_uninstalling_in_one_worktree_leaves_anothers_file_out_of_commits(project, machine):
    project.write({"a.py": ""}).commit()
    other = ScratchProject(machine, "other", git=False)
    project.git("worktree", "add", "-q", str(other.root))
    for worktree in (project, other):
        install(worktree, "kiro")
    uninstall(project, "kiro")
    assert (other.root / ".kiro/hooks/graphlin.json").exists()
    assert other.git("status", "--porcelain") == ""


def test_the_commands_say_what_they_change(project, machine):
    before = tree(machine)
    assert "Would create" in project.run("install", "claude", "--dry-run").stdout
    assert tree(machine) == before
    shown = project.run("install", "claude").stdout
    assert all(words in shown for words in ("settings.local.json", "+ hooks on SessionStart", "+ the MCP server"))
    assert "WorktreeCreate" not in (project.root / ".claude/settings.local.json").read_text()
    assert "- hooks on SessionStart" in project.run("uninstall", "claude").stdout
    assert tree(machine) == before


def test_doctor_names_each_missing_thing_with_its_remedy(project, machine):
    save(machine / "home/.gemini/settings.json", "{")
    report = project.json("doctor", "--json", status=1)
    problems = {found["check"]: found["remedy"] for found in report["findings"] if found["level"] == "problem"}
    assert problems.keys() == {"daemon", "hook", "settings"}
    assert "graphlin install" in problems["hook"]


def test_kiros_installed_command_delivers_a_documented_payload(project, machine):
    install(project, "kiro")
    daemon = project.start()
    hooks = json.loads((project.root / ".kiro/hooks/graphlin.json").read_text())["hooks"]
    [command] = [hook["action"]["command"] for hook in hooks if hook["trigger"] == "PreToolUse"]
    payload = {"hook_event_name": "preToolUse", "tool_name": "fs_write", "tool_input": {"path": "a.py"}}
    subprocess.run(command, shell=True, input=json.dumps(payload).encode(), cwd=project.root, env={}, check=True)
    [call] = wait_for(lambda: daemon.get("/api/activity")["calls"])
    assert (call["host"], call["category"], call["paths"]) == ("kiro", "edit", ["a.py"])
    project.run("doctor")


VALUES = st.recursive(
    st.none() | st.integers() | st.text("a ,:#/*\"'[}\né", max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from("xyz"), inner),
    max_leaves=4,
)
TABLES = st.fixed_dictionaries(
    {}, optional={"a": VALUES, "list": st.none() | st.lists(VALUES, max_size=2), "z": VALUES}
)
DOCUMENTS = st.fixed_dictionaries({}, optional={"a": VALUES, "table": st.none() | TABLES, "z": VALUES})
WRITERS = [
    (JsonSyntax(), json.dumps),
    (JsonSyntax(allows_comments=True), lambda data: json.dumps(data, indent=3)),
    (YamlSyntax(), yaml.safe_dump),
    (YamlSyntax(), lambda data: yaml.safe_dump(data, default_flow_style=None, indent=4)),
]


@settings(deadline=None)
@given(DOCUMENTS, st.sampled_from(WRITERS), st.lists(st.sampled_from(["\n", "\r\n"]), min_size=1, max_size=3))
def test_adding_then_removing_gives_back_any_document(data, writer, line_ends):
    (syntax, write), ends = writer, cycle(line_ends)
    editor = SettingsEditor(syntax, text := re.sub("\n", lambda _: next(ends), write(data)), {})
    editor.add(("table", "list", -1), {"ours": ["é"]})
    items = syntax.load(editor.text)["table"]["list"]
    assert items[-1] == {"ours": ["é"]}
    editor.remove(("table", "list", len(items) - 1))
    assert editor.text == text
