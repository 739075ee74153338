"""Each generated package works from where its host installs it."""

import json
import shutil

import pytest

from tests.support.agents import Claude, Codex, Gemini, Hermes
from tests.support.daemon import wait_for


@pytest.fixture
def packages(project):
    project.write({"lib/app.py": "def main():\n    return 1\n"}).commit()
    project.run("package", folder := project.root.with_name("the packages"))
    return folder


def install_in_claude(claude, packages):
    for folder in (packages, packages / "plugin"):
        assert "Validation passed" in claude.command("plugin", "validate", "--strict", folder)
    claude.command("plugin", "marketplace", "add", packages)
    claude.command("plugin", "install", "graphlin@graphlin")
    claude.server = "plugin_graphlin_graphlin"


def install_in_codex(codex, packages):
    codex.command("plugin", "marketplace", "add", packages)
    codex.command("plugin", "add", "graphlin@graphlin")
    codex.trust_hooks()


def install_in_gemini(gemini, packages):
    gemini.command("extensions", "install", packages / "gemini", "--consent")


def install_in_hermes(hermes, packages):
    shutil.copytree(packages / "hermes", hermes.home / ".hermes/plugins")
    hermes.project.run("install", "hermes")


@pytest.mark.parametrize(
    ("kind", "install"),
    [(Claude, install_in_claude), (Codex, install_in_codex), (Gemini, install_in_gemini), (Hermes, install_in_hermes)],
)
def test_a_package_gives_the_hook_the_skills_and_the_mcp_server(project, packages, kind, install):
    install(host := kind(project), packages)
    browser = project.root.with_name("browser")
    browser.write_text('#!/bin/sh\nenv > "$0.env"\n')
    browser.chmod(0o755)
    host.env |= (variables := {"BROWSER": str(browser), "DISPLAY": ":7", "TYPESAFE_API_KEY": "made-up"})
    daemon = project.start()
    with host.session() as agent:
        if kind is Hermes:  # Its payloads do not tell where its tools have moved to.
            agent.shell("cd lib")
        agent.read("app.py" if kind is Hermes else "lib/app.py")
        skills = agent.use("skill_view", name="graphlin:explain-flow") if kind is Hermes else json.dumps(agent.request)
        assert ("ordered flow" if kind is Hermes else "explain-flow") in skills
        assert "lib/app.py:1" in agent.mcp("find", text="main")
        assert variables.items() <= agent.server_environment().items()
        if kind is not Codex:  # Headless, it refuses a tool that is not read-only.
            assert "map is open" in agent.mcp("control", action="open")
            seen = wait_for(lambda: browser.with_suffix(".env").exists() and browser.with_suffix(".env").read_text())
            assert "TYPESAFE_BASE_URL" not in seen
        assert agent.say() is None
    [call] = [call for call in daemon.get("/api/activity")["calls"] if call["category"] == "read"]
    assert (call["host"], call["paths"], call["outcome"]) == (host.name, ["lib/app.py"], "succeeded")
    project.run("doctor")


def test_codex_loads_the_portable_package(project, packages):
    marketplace = packages / ".claude-plugin/marketplace.json"
    marketplace.write_text(marketplace.read_text().replace("./plugin", "./portable"))
    codex = Codex(project)
    codex.env["PATH"] = project.env["PATH"]
    codex.command("plugin", "marketplace", "add", packages)
    codex.command("plugin", "add", "graphlin@graphlin")
    with codex.session() as agent:
        assert "explain-flow" in json.dumps(agent.request)
        assert "Give `worktree`" in agent.mcp("find", text="main")
        assert "lib/app.py:1" in agent.mcp("find", text="main", worktree=str(project.root))
        assert agent.say() is None


def test_shareable_packages_name_no_path_of_this_machine(project):
    project.run("package", "out", "--shareable")
    text = "".join(file.read_text() for file in (project.root / "out").rglob("*.json"))
    assert '"graphlin-hook claude' in text
    assert "bin/graphlin" not in text
    assert str(project.data_dir) not in text


def test_a_folder_with_other_files_is_refused(project):
    project.write({"out/plugin/.mcp.json": "mine"})
    assert "holds other files" in project.run("package", "out", status=2).stderr
