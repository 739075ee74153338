"""What the first release stored opens whole."""

import json
import shutil
import subprocess
import sys
import time
from contextlib import closing

from tests.projects import released
from tests.projects.helpers import NOTHING, beside, linked, listed, moved, state_of
from tests.support.daemon import wait_for
from tests.support.project import node_ids

# Holds a folder as a daemon does, and says what the folder held when it was asked to stop.
OLD_DAEMON = """
import fcntl, http.server, json, os
lock = open("lock", "a")
fcntl.flock(lock, fcntl.LOCK_EX)

class Handler(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        print(self.path, "policy.json" in os.listdir(), "worktree.json" in os.listdir(), flush=True)
        os._exit(0)

server = http.server.HTTPServer(("127.0.0.1", 0), Handler)
open("token", "w").close()
with open("daemon.json", "w") as file:
    json.dump({"pid": os.getpid(), "port": server.server_port}, file)
server.serve_forever()
"""


def test_facts_tasks_receipts_pins_switches_activity_and_history_open_whole(tmp_path):
    main, before = released.restore("main", released.worktrees(tmp_path)[0]), released.answers("main")
    with closing(main):
        daemon = main.start()
        assert main.json("export", "--facts") == before["facts"]
        assert main.json("task", "show", "T1", "--json").items() >= before["task"].items()
        assert [check["allowed"] for check in main.json("task", "--json")["checks"]] == [True]
        assert daemon.get("/api/positions") == before["positions"]
        assert daemon.status()["policy"] == json.loads((released.FOLDER / "main/policy.json").read_bytes())
        [call] = daemon.get("/api/activity")["calls"]
        assert call.items() >= before["calls"][0].items()
        assert {n: sorted(node_ids(daemon.graph(revision=n))) for n in before["history"]} == before["history"]
        assert {node["validity"] for node in daemon.graph()["nodes"]} == {"current"}


def test_two_worktrees_are_merged_whichever_is_opened_and_no_fact_is_lost(tmp_path):
    main, other = released.with_state(tmp_path)
    new = linked(main, "new")
    note = new.run("scan").stderr
    assert [state_of(each) for each in (new, main, other)] == [
        released.MERGED | {"tasks": tasks} for tasks in ([], ["Raise the tax"], ["Allow refunds"])
    ]
    [earlier] = main.repository_dir.glob("earlier-facts-*.json")
    assert str(earlier) in note and "persist_evidence off" in note
    assert json.loads(earlier.read_bytes())["entities"] == released.answers("main")["facts"]["entities"][:1]
    assert released.answers("linked")["facts"]["entities"][1] in main.json("export", "--facts")["entities"]


def test_a_running_daemon_of_that_release_is_stopped_before_its_folder_changes(tmp_path):
    main, other = released.with_state(tmp_path)
    with subprocess.Popen([sys.executable, "-c", OLD_DAEMON], cwd=other.state_dir, stdout=subprocess.PIPE) as old:
        try:
            wait_for(lambda: other.located.daemon_file.exists() and other.located.daemon_file.stat().st_size)
            assert len(listed(main)) == 2
            assert "Stopped the daemon" in main.run("scan").stderr
        finally:
            old.kill()
        assert old.stdout.read() == b"/api/stop True False\n"
    assert state_of(main) == released.MERGED | {"tasks": ["Raise the tax"]}


def test_folders_with_no_path_are_listed_by_their_files_and_pruned_only_by_id(tmp_path):
    main, other = released.with_state(tmp_path)
    text = main.run("projects", cwd="/").stdout
    assert "2 facts, 1 task  unknown  a folder with settings.py" in text
    main.run("projects", "prune", "--yes", cwd="/")
    main.run("projects", "prune", other.state_dir.name, "--yes", cwd="/")
    assert [(each["id"], each["path"]) for each in listed(main)] == [(main.state_dir.name, None)]


def test_a_project_that_moved_before_the_upgrade_can_adopt_its_state(tmp_path):
    main = released.restore("main", released.worktrees(tmp_path)[0])
    renamed = moved(main, "renamed")
    assert state_of(renamed) == NOTHING
    renamed.run("projects", "adopt", main.state_dir.name, "--yes")
    assert (state_of(renamed)["facts"], state_of(renamed)["tasks"]) == (["Net", "Taxed"], ["Raise the tax"])


def test_a_project_made_at_the_path_since_that_release_last_ran_gets_nothing(tmp_path):
    main, _ = released.with_state(tmp_path)
    shutil.rmtree(main.root)
    time.sleep(0.02)  # File times advance in ticks.
    assert state_of(beside(main, "main", git=True)) == NOTHING
    assert f"graphlin projects adopt {main.state_dir.name}" in main.run("status").stderr


def test_no_cached_secret_lingers_in_any_projects_folder_even_a_damaged_one(tmp_path):
    main, other = released.with_state(tmp_path)
    assert released.SECRET.encode() in main.stored_bytes()
    (main.state_dir / "graph.db").write_text(released.SECRET * 100)
    (other.state_dir / "graph.db.damaged-1").write_text(released.SECRET)
    state_of(beside(main, "unrelated"))
    assert released.SECRET.encode() not in main.stored_bytes()
