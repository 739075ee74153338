"""Agents in several git worktrees: each event reaches the daemon of its worktree, which starts if a map is open."""

import json
import shutil
from pathlib import Path

import pytest

from tests.support.daemon import plain_client, wait_for
from tests.support.payloads import tool_event
from tests.support.project import ScratchProject, node_ids
from tests.support.worktrees import add_worktree, calls_of, started_daemon
from tests.viewer.scripted import ScriptedAgent

FILES = {"app.py": "def main():\n    return 1\n"}


@pytest.fixture
def main(project):
    project.write(FILES).commit()
    return project


def read(path, cwd, call="1"):
    return tool_event("PostToolUse", "Read", {"file_path": str(path)}, call, cwd=str(cwd))


def daemons_started(project):
    return len(list(project.data_dir.glob("projects/*/token")))


@pytest.mark.parametrize("path", ["beside", "project/.claude/worktrees/inside"])
def test_an_agent_in_a_new_worktree_appears_with_all_its_events_in_order(main, path):
    opened = main.start()
    other = add_worktree(main, path)
    agent = ScriptedAgent(other).send("SessionStart").prompt()
    reads = 0
    # The agent goes on while the daemon starts, so its events arrive by both ways.
    while reads < 3 or not (other.state_dir / "daemon.json").exists():
        agent.read(f"{(reads := reads + 1)}.py")
        wait_for(lambda: (other.state_dir / "hook.sock").exists() or reads < 200)
    agent.write("extra.py", "def only_here():\n    pass\n").stop().send("SessionEnd")

    daemon = started_daemon(other)
    wait_for(lambda: [agent for agent in daemon.get("/api/activity")["agents"] if agent["ended_at"]])
    expected = [("read", [f"{number + 1}.py"], "succeeded") for number in range(reads)]
    assert calls_of(daemon) == [*expected, ("edit", ["extra.py"], "succeeded")]
    [turn] = daemon.get("/api/activity")["turns"]
    assert turn["ended_at"]
    assert "function:app.py#main" in node_ids(daemon.graph(revision=turn["base_revision"]))
    wait_for(lambda: "function:extra.py#only_here" in node_ids(daemon.graph()))
    assert opened.get("/api/activity")["agents"] == []


def test_the_open_map_may_be_a_linked_worktrees(main):
    first, second = add_worktree(main, "first"), add_worktree(main, "second", "feature/two")
    opened = first.start()
    ScriptedAgent(main).prompt()
    ScriptedAgent(second, "other").send("SessionStart")

    def listed():
        return [(w["name"], w["branch"], w["current"], w["agents"]) for w in opened.get("/api/worktrees")]

    expected = [
        ("project", "main", False, [{"label": "claude", "working": True}]),
        ("first", "first", True, []),
        ("second", "feature/two", False, [{"label": "claude", "working": False}]),
    ]
    wait_for(lambda: listed() == expected)


def test_an_event_goes_where_its_payload_says_wherever_the_hook_ran(main):
    other = add_worktree(main, "project/.claude/worktrees/ünï 😀", "other")
    here, there = main.start(), other.start()
    outside = ScratchProject(main.root.parent, "outside", git=False)
    main.hook(read("a.py", other.root, "1"))
    outside.hook(read("b.py", other.root, "2"))
    other.hook(read("c.py", main.root, "3"))
    other.hook(read(other.root / "d.py", outside.root, "4"))
    wait_for(lambda: sorted(paths for _, paths, _ in calls_of(there)) == [["a.py"], ["b.py"], ["d.py"]])
    assert calls_of(here) == [("read", ["c.py"], "succeeded")]


def test_a_call_goes_to_each_worktree_that_holds_its_files_and_the_turn_ends_in_all(main):
    other = add_worktree(main, "project/.claude/worktrees/x")
    here = main.start()
    patch = "*** Begin Patch\n*** Update File: app.py\n*** Add File: .claude/worktrees/x/new.py\n*** End Patch"
    main.hook(tool_event("PreToolUse", "apply_patch", {"command": patch}, cwd=str(main.root)), "codex")
    there = started_daemon(other)
    wait_for(lambda: calls_of(there) == [("edit", ["new.py"], "pending")])
    main.hook({"hook_event_name": "Stop", "session_id": "session-1", "cwd": str(main.root)}, "codex")
    wait_for(lambda: calls_of(there) == [("edit", ["new.py"], "unresolved")])
    assert calls_of(here) == [("edit", ["app.py"], "unresolved")]


def test_a_command_that_moves_to_another_worktree_ends_where_it_began(main):
    other = add_worktree(main, "other")
    here, _ = main.start(), other.start()
    main.hook(tool_event("PreToolUse", "Bash", {"command": "cd ../other"}, cwd=str(main.root)))
    other.hook(tool_event("PostToolUse", "Bash", {"command": "cd ../other"}, cwd=str(other.root)))
    wait_for(lambda: calls_of(here) == [("shell", [], "succeeded")])


def test_no_payload_starts_a_daemon_outside_the_repositorys_worktrees(main):
    replaced, copied = add_worktree(main, "replaced"), add_worktree(main, "copied")
    shutil.rmtree(replaced.root)
    replaced = ScratchProject(main.root.parent, "replaced")
    copy = Path(shutil.copytree(copied.root, main.root.parent / "copy"))
    nested = ScratchProject(main.root.parent, "project/vendor")
    daemon = main.start()
    folders = (replaced.root, copy, nested.root, main.root.parent)
    for number, folder in enumerate(folders):
        main.hook(read(folder / "a.py", folder, str(number)))
    replaced.hook(read("a.py", replaced.root, "own"))
    wait_for(lambda: len(calls_of(daemon)) == len(folders))
    assert [worktree["name"] for worktree in daemon.get("/api/worktrees")] == ["project", "copied"]
    assert daemon.http.post("/api/worktrees/open", json={"key": replaced.located.key}).status_code == 400
    assert daemons_started(main) == 1


def test_a_daemon_that_nobody_looks_at_starts_no_other(main):
    other = add_worktree(main, "other")
    daemon = main.start("--idle-exit", "600")
    ScriptedAgent(other).prompt()
    main.hook(read("app.py", main.root))
    wait_for(lambda: calls_of(daemon) and not daemon.get("/api/sibling/report")["relaying_to"])
    assert daemons_started(main) == 1


def test_a_started_daemon_exits_when_idle_though_a_browser_lists_it_and_agents_work_elsewhere(main):
    other = add_worktree(main, "other")
    opened = main.start("--idle-exit", "5", idle=False)
    stream = opened.events()
    ScriptedAgent(other).prompt().stop()
    stream.until("worktrees", lambda listed: listed[1]["running"])
    started = other.daemon(idle=False)
    wait_for(lambda: ScriptedAgent(main, "busy").stop() and not started.is_alive())
    stream.until("worktrees", lambda listed: not listed[1]["running"])
    stream.close()
    wait_for(lambda: not opened.is_alive())


def test_a_daemon_that_cannot_start_is_reported_and_its_events_are_counted(main):
    other = add_worktree(main, "other").write({"graphlin.toml": "exclude = ["})
    opened = main.start()
    ScriptedAgent(other).prompt()
    wait_for(lambda: opened.get("/api/activity")["dropped_events"] == 1)
    assert "graphlin.toml" in opened.get("/api/worktrees")[1]["problem"]


def test_the_worktree_routes_check_their_caller(main):
    other, daemon = add_worktree(main, "other"), main.start()
    with plain_client(daemon.address) as browser:
        assert browser.get("/api/worktrees").status_code == 401
        assert browser.post("/api/worktrees/open", json={"key": other.located.key}).status_code == 401
        browser.post("/api/auth", json={"token": daemon.post("/api/link")["token"]})
        assert browser.get("/api/worktrees").status_code == 200
        assert browser.post("/api/sibling/events", json={"events": []}).status_code == 403
        assert daemon.http.post("/api/sibling/events", json={"events": [{"event": 1}]}).status_code == 400
        link = browser.post("/api/worktrees/open", json={"key": other.located.key}).json()["link"]
        address, _, token = link.partition("/#token=")
        # The first daemon's cookie goes to this port too, and is worth nothing there.
        assert browser.get(f"{address}/api/status").status_code == 401
        browser.post(f"{address}/api/auth", json={"token": token})
        assert browser.get(f"{address}/api/status").json()["root"] == str(other.root)
        assert browser.get(f"{address}/api/status", headers={"Origin": daemon.address}).status_code == 403
        assert browser.get("/api/status").status_code == 200


def test_the_gate_judges_the_worktree_that_the_stop_names(main):
    main.write({"graphlin.toml": '[[forbid]]\nfrom = "path:app.py"\nto = "path:db.py"\n', "db.py": ""}).commit()
    other = add_worktree(main, "other")
    main.start()
    # The edit comes before the daemon's first scan, and is the turn's work all the same.
    ScriptedAgent(other).prompt().write("app.py", "import db\n")
    daemon = started_daemon(other)
    wait_for(lambda: calls_of(daemon))

    def gate(hook_runs_in, cwd, session="first"):
        stop = {"hook_event_name": "Stop", "session_id": session, "cwd": str(cwd.root)}
        return hook_runs_in.run("gate", "claude", input=json.dumps(stop)).stdout

    # It stops in the main checkout, and is held to its edit in the other worktree all the same.
    assert json.loads(gate(main, cwd=main))["reason"].startswith(f"In {other.root}: ")
    main.run("stop")
    assert gate(other, cwd=main, session="second") == ""
    assert json.loads(gate(main, cwd=other))["decision"] == "block"
