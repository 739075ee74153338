"""The real hosts, connected as a user would connect them, against a scripted model."""

import json

import pytest

from tests.support.agents import Claude, Codex, Gemini, Hermes
from tests.support.daemon import wait_for
from tests.support.project import ScratchProject, node_ids
from tests.support.worktrees import add_worktree, started_daemon

FILES = {"app.py": "def main():\n    return 1\n", "lib/old.py": "def unused():\n    pass\n"}
PRIVATE = "planted-in-a-prompt-or-command"


def seen(daemon):
    calls = daemon.get("/api/activity")["calls"]
    return [(call["host"], call["category"], call["paths"], call["outcome"]) for call in calls]


def doctor(project):
    findings = project.json("doctor", "--json", status=None)["findings"]
    return {finding["check"] for finding in findings if finding["level"] == "problem"}


@pytest.mark.parametrize("kind", [Claude, Codex, Gemini, Hermes])
def test_reads_and_edits_show_with_their_outcomes(project, kind):
    project.write(FILES).commit()
    host = kind(project)
    project.run("install", host.name, "--no-mcp")
    daemon = project.start()
    if kind is Codex:
        assert doctor(project) == {"trust"}
        host.trust_hooks()
    assert doctor(project) == {"events"}

    with host.session(prompt=f"Work, {PRIVATE}") as agent:
        assert "return 1" in agent.read("app.py")
        agent.read("missing.py")
        agent.write("cache.py", "def get():\n    pass\n")
        agent.edit("cache.py", "def get():", "def fetch():")
        assert PRIVATE in agent.shell(f"rm lib/old.py; echo {PRIVATE}; exit 3")
        assert agent.say() is None

    assert seen(daemon) == [
        (host.name, "read", ["app.py"], "succeeded"),
        (host.name, "read", ["missing.py"], "failed"),
        (host.name, "edit", ["cache.py"], "succeeded"),
        (host.name, "edit", ["cache.py"], "succeeded"),
        (host.name, "shell", [], "unresolved" if kind is Codex else "failed"),
    ]
    wait_for(lambda: "module:lib/old.py" not in node_ids(daemon.graph()))
    assert "function:cache.py#fetch" in node_ids(daemon.graph())
    activity = daemon.get("/api/activity")
    assert activity["unknown_events"] == 0
    assert activity["turns"][0]["ended_at"]
    assert "graphlin" not in json.dumps(agent.model.requests).lower()
    assert PRIVATE.encode() not in project.stored_bytes() + json.dumps(activity).encode()
    assert doctor(project) == set()
    assert project.git("status", "--porcelain").split() == ["D", "lib/old.py", "??", "cache.py"]


def test_the_hook_changes_nothing_that_claude_sends_to_its_model(project):
    claude = Claude(project.write(FILES))
    project.commit()
    project.start()

    def conversation():
        with claude.session() as agent:
            agent.read("app.py")
            agent.shell("exit 3")
            assert agent.say() is None
        return [[request[part] for part in ("system", "tools", "messages")] for request in agent.model.requests]

    without = conversation()
    project.run("install", "claude", "--no-mcp")
    assert conversation() == without
    assert len(seen(project.daemon())) == 2


def test_a_call_that_claude_refuses_shows_as_denied(project):
    project.write(
        FILES | {".claude/settings.json": json.dumps({"permissions": {"deny": ["Edit(app.py)", "Bash(rm:*)"]}})}
    )
    project.run("install", "claude", "--no-mcp")
    daemon = project.start()
    with Claude(project).session() as agent:
        agent.write("app.py", "")
        agent.shell("rm app.py")
        assert agent.say() is None
    assert seen(daemon) == [("claude", "edit", ["app.py"], "denied"), ("claude", "shell", [], "denied")]


@pytest.mark.parametrize("kind", [Claude, Codex])
def test_in_another_worktree_the_hook_and_the_mcp_server_reach_that_worktrees_daemon(project, kind):
    project.write(FILES).commit()
    host = kind(project)
    project.run("install", host.name)
    if kind is Codex:
        host.trust_hooks()
    # Inside the main checkout, where Claude Code puts its own.
    other = add_worktree(project, "project/.claude/worktrees/other")
    other.write({"extra.py": "def only_here():\n    pass\n"})
    main_daemon = project.start()
    with host.session(cwd=other.root) as agent:
        agent.read("app.py")
        other_daemon = started_daemon(other)
        assert "extra.py:1" in agent.mcp("find", text="only_here")
        assert agent.say() is None
    assert seen(other_daemon) == [(host.name, "read", ["app.py"], "succeeded"), (host.name, "other", [], "succeeded")]
    assert main_daemon.get("/api/activity")["agents"] == []
    assert doctor(other) == set()


def test_claude_code_appears_in_a_worktree_that_it_makes_itself(project):
    project.write(FILES).commit()
    claude = Claude(project)
    project.run("install", "claude", "--no-mcp")
    opened = project.start()
    with claude.session("--worktree", "task") as agent:
        agent.write("cache.py", "def get():\n    pass\n")
        daemon = started_daemon(ScratchProject(project.root.parent, "project/.claude/worktrees/task", git=False))
        listed = [(each["branch"], each["agents"]) for each in opened.get("/api/worktrees")]
        assert listed == [("main", []), ("worktree-task", [{"label": "claude", "working": True}])]
        assert agent.say() is None
    assert seen(daemon) == [("claude", "edit", ["cache.py"], "succeeded")]
    wait_for(lambda: "function:cache.py#get" in node_ids(daemon.graph()))
