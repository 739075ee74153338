"""Edits, hooks and restarts, as a listening client sees them."""

import json
import time

import pytest

from graphlin.core.graph.graph import Graph
from graphlin.daemon import client
from graphlin.daemon.access import ask
from graphlin.daemon.launch import stop_daemon
from graphlin.model.errors import UserError
from graphlin.workspace.usecases import NoParams
from graphlin.workspace.usecases.summary import SUMMARY
from tests.support.daemon import plain_client, wait_for
from tests.support.payloads import edited, tool_event
from tests.support.project import content, node_ids


def test_a_hook_brings_activity_and_the_patch_that_it_authored(project):
    daemon = project.write({"a.py": "def f(): pass\n"}).start()
    stream, replica = daemon.events(), Graph.load(json.dumps(bare(daemon.graph())).encode())
    project.hook(edited(project.root / "a.py", event="PreToolUse"))
    [call] = stream.until("activity").data["calls"]
    assert (call["host"], call["category"], call["paths"], call["outcome"]) == ("claude", "edit", ["a.py"], "pending")
    project.write({"a.py": "def g(): pass\n"}).hook(edited(project.root / "a.py"))
    patch = stream.until("patch")
    replica.apply_json(json.dumps({"base_revision": patch.id - 1, "operations": patch.data}).encode())
    assert json.loads(replica.snapshot_json()) == bare(daemon.graph())
    assert node_ids(daemon.graph(revision=1)) == {"module:a.py", "function:a.py#f"}
    wait_for(lambda: daemon.get("/api/activity")["calls"][0]["revisions"] == [2])
    project.hook(b"junk")
    wait_for(lambda: daemon.get("/api/activity")["unknown_events"] == 1)


def bare(graph):
    return {key: graph[key] for key in ("revision", "nodes", "edges")}


def test_the_watcher_follows_new_folders_ignore_rules_and_bad_configuration(project):
    daemon = project.write({"a.py": ""}).start()
    project.write({"new/deep/b.py": ""})
    wait_for(lambda: "module:new/deep/b.py" in node_ids(daemon.graph()))
    daemon.wait_idle()
    project.write({"new/deep/b.py": "def f(): pass\n"})
    wait_for(lambda: "function:new/deep/b.py#f" in node_ids(daemon.graph()), 20)
    project.write({".gitignore": "new/"})
    wait_for(lambda: node_ids(daemon.graph()) == {"module:a.py"}, 20)
    daemon.wait_idle()
    project.git("add", "--force", "new/deep/b.py")
    wait_for(lambda: "function:new/deep/b.py#f" in node_ids(daemon.graph()), 20)
    daemon.wait_idle()
    project.write({"new/deep/b.py": "def g(): pass\n"})
    wait_for(lambda: "function:new/deep/b.py#g" in node_ids(daemon.graph()), 20)
    stream = daemon.events()
    project.write({"graphlin.toml": "exclude = ["})
    assert "not valid TOML" in stream.until("status", lambda status: status["problem"]).data["problem"]
    assert "not valid TOML" in project.run("scan", status=2).stderr
    project.write({"graphlin.toml": 'exclude = ["a.py"]', ".gitignore": ""})
    wait_for(lambda: "module:a.py" not in node_ids(daemon.graph()), 20)
    assert daemon.wait_idle()["problem"] is None
    assert content(daemon.graph()) == content(project.clean_graph())


def test_a_browser_carries_on_after_a_restart(project):
    daemon = project.write({"a.py": ""}).start()
    with plain_client(daemon.address) as browser:
        browser.post("/api/auth", json={"token": daemon.link().partition("#token=")[2]})
        project.hook(edited(project.root / "a.py"))
        [call] = wait_for(lambda: daemon.get("/api/activity")["calls"])
        last_seen = daemon.events().greeting.id
        project.run("stop")
        project.write({"b.py": ""}).run("scan")
        again = project.write({"a.py": None}).start(idle=False)
        assert node_ids(browser.get("/api/graph").json()) == {"module:b.py"}
        assert browser.get("/api/activity").json()["calls"] == [call]
    stream = again.events(last_seen)
    assert [stream.until("patch").id, stream.until("patch").id] == [2, 3]


def test_tightening_reaches_an_open_browser(project):
    daemon = project.write({"a.py": "def f(): pass\n"}).start()
    stream = daemon.events()
    project.run("policy", "read_source", "off")
    assert "function:a.py#f" not in node_ids(daemon.graph())
    assert daemon.http.get("/api/graph?revision=1").status_code == 400
    stream.until("reset")
    stream.until("status", lambda status: not status["policy"]["read_source"])
    wait_for(lambda: node_ids(daemon.graph()) == {"module:a.py"})


def test_a_daemon_of_another_release_is_not_used(project, monkeypatch):
    project.start(idle=False)
    monkeypatch.setattr(client, "__version__", "99.0")
    with pytest.raises(UserError, match="graphlin stop"):
        ask(project.located, SUMMARY, NoParams())
    assert stop_daemon(project.located)


def test_a_daemon_started_on_demand_exits_once_nobody_listens(project):
    daemon = project.start("--idle-exit", "1.5", idle=False)
    stream = daemon.events()
    time.sleep(3)
    assert daemon.is_alive()
    stream.close()
    wait_for(lambda: not daemon.is_alive())


SECRETS = {
    "env": "Zq8" + "xT41vLw09KpR7mNe",
    "token": "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8",
    "default": "sk-" + "proj-9fKq2LmZ7xW4vB1nC8dR5tY3uH6jG0aS",
    "url": "Tr0ub" + "4dor-horse",
    "comment": "AKIA" + "Q7ZL2M4XW9PB3RTK",
    "prompt": "the-launch-" + "codes-are-0000",
    "command": "c0mmand" + "Pa55word",
    "output": "0utput" + "Pa55word",
}
SOURCE = """
import requests
API_TOKEN = "{token}"
def connect(api_key="{default}"):
    # {comment}
    requests.get("https://admin:{url}@api.example.com/v1?key={token}")
    return undefined("{token}")
"""


def test_planted_secrets_reach_no_file_reply_or_log(project):
    project.write({".env": f"DB_PASSWORD={SECRETS['env']}\n", "a.py": SOURCE.format(**SECRETS)})
    daemon = project.start()
    daemon.post("/api/act/policy", {"switch": "persist_evidence", "on": True, "confirmed": True})
    stream = daemon.events(0)
    project.hook({"session_id": "session-1", "hook_event_name": "UserPromptSubmit", "prompt": SECRETS["prompt"]})
    project.hook(tool_event("PostToolUse", "Read", {"file_path": ".env"}, "1", tool_response=SECRETS["env"]))
    shell = {"command": f"mysql -p{SECRETS['command']} && cat a.py"}
    project.hook(tool_event("PostToolUseFailure", "Bash", shell, "2", error=SECRETS["output"]))
    project.hook(f'{{"cut short": "{SECRETS["output"]}'.encode())
    replies = []
    for event in stream:
        replies.append(event)
        if event.name == "activity" and event.data["unknown_events"]:
            break
    graph = daemon.post("/api/ask/graph")
    cited = [evidence for each in graph["nodes"] + graph["edges"] for evidence in each["evidence"] if evidence["hash"]]
    lines = [daemon.get("/api/ask/evidence", **evidence, context=50) for evidence in cited]
    assert "def connect(api_key=" in str(lines)
    replies += [graph, lines, *(daemon.get(f"/api/{path}") for path in ("activity", "status", "ask/coverage"))]
    project.run("stop")
    unpacked = project.stored_bytes()
    assert b"def connect(api_key=" in unpacked
    everything = str(replies).encode() + unpacked
    assert [name for name, secret in SECRETS.items() if secret.encode() in everything] == []
    assert {file.stat().st_mode & 0o077 for file in project.data_dir.rglob("*")} == {0}
