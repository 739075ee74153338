"""The commands, as a user or a script runs them."""

import json
import os
import pty
import signal
import subprocess
import sys

import pytest

from tests.support.daemon import wait_for
from tests.support.project import ScratchProject, content, edge_triples, node_ids

APP = {"app/a.py": "from app.b import g\n\ndef f():\n    g()\n", "app/b.py": "def g():\n    pass\n"}
CALL = ("function:app/a.py#f", "calls", "function:app/b.py#g")


def test_scan_and_export(project):
    project.write(APP | {"tool.rb": "puts 1", "app/broken.py": "def (\n"})
    lines = project.run("scan", "--gaps", cwd=project.root / "app").stdout.splitlines()
    assert "app/broken.py:1: syntax error" in lines
    assert "Not parsed: 1 file (no parser for its language)" in lines
    project.write({"app/a.py": None})
    assert CALL not in edge_triples(project.json("--project", project.root, "export", cwd="/"))
    earlier = project.graph("--revision", 1)
    assert (earlier["format"], earlier["revision"], CALL in edge_triples(earlier)) == (1, 1, True)
    assert project.run("export", "--format", "mermaid").stdout.startswith("flowchart")
    assert project.run("export", "--format", "dot", "--view", "system").stdout.startswith("digraph")
    assert not project.git("status", "--porcelain", "--ignored").count("graph")


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["scna"], "did you mean `graphlin scan`"),
        (["show", os.fsdecode(b"caf\xe9")], "Nothing matches"),
        (["import", "absent.json"], "absent.json: No such file"),
        (["start", "--idle-exit", "-1"], "a number of seconds"),
        (["."], "--project"),
        (["find", "a", "--kind", "tabel"], "no kind 'tabel'; choose from service,"),
        (["export", "--format", "png"], "graphlin export --help"),
        (["export", "--revision", "7"], "Revision 7 is not in the history"),
        (["scan", "--project", "absent"], "absent is not a folder"),
        (["policy", "send_source", "on"], "--yes"),
        (["start", "--port", "http"], "from 1 to 65535"),
    ],
)
def test_bad_input_gives_one_line_and_status_2(project, arguments, named):
    done = project.run(*arguments, status=2)
    assert (done.stdout, len(done.stderr.splitlines())) == ("", 1)
    assert named in done.stderr


def test_help_lists_the_commands(project):
    words = project.run("--help").stdout.split()
    assert project.run("help", "scan").stdout.startswith("usage: graphlin scan")
    assert {"start", "stop", "status", "open", "scan", "export", "policy"} <= set(words)


def test_status_imports_nothing_heavy(project):
    done = project.run("status", "--json", env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert json.loads(done.stdout)["running"] is False
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "graphlin.daemon.client" in imported
    assert not imported & {"attrs", "msgspec", "trio", "rich", "sqlite3", "tree_sitter"}
    assert not project.data_dir.exists()


@pytest.mark.parametrize(("answer", "status", "setting"), [(b"y\n", 0, True), (b"\n", 1, False)])
def test_loosening_asks_on_a_terminal(project, answer, status, setting):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, answer)
    done = project.run("policy", "persist_evidence", "on", stdin=terminal, input=None, status=status)
    os.close(keyboard), os.close(terminal)
    assert "store copies" in done.stderr
    assert project.json("policy", "--json")["persist_evidence"] is setting


def test_a_long_scan_shows_progress_on_a_terminal_and_runs_no_code_of_the_project(project):
    trap = "open('sprung', 'w')\n"
    project.write({f"m{number}.py": "" for number in range(130)} | dict.fromkeys(["pickle.py", "graphlin.py"], trap))
    screen, terminal = pty.openpty()
    scan = project.spawn("scan", stderr=terminal)
    os.close(terminal)
    shown = b""
    with pytest.raises(OSError, match="Input/output"):
        while True:
            shown += os.read(screen, 4096)
    os.close(screen)
    assert b"Linking 132 files" in shown
    assert "132 files" in scan.communicate()[0]
    project.start()
    assert not list(project.root.parent.rglob("sprung"))


def test_a_file_name_cannot_drive_the_terminal(project):
    project.write({"\x1b[2Jx.rb": "", os.fsdecode(b"caf\xe9.py"): "def f(): pass"})
    output = project.run("scan", "--gaps").stdout
    assert "\x1b" not in output
    assert "caf\\xe9.py: not parsed (its name is not UTF-8)" in output


def test_nor_can_it_through_json(project):
    project.write({"\x9b2J\u202e.py": ""})
    screen, terminal = pty.openpty()
    project.spawn("export", stdout=terminal).communicate()
    shown = os.read(screen, 4096)
    os.close(screen), os.close(terminal)
    assert shown.isascii() and node_ids(json.loads(shown)) == {"module:\x9b2J\u202e.py"}


def test_bare_graphlin_opens_a_browser_and_stops_on_ctrl_c(project, tmp_path):
    browser = tmp_path / "browser"
    browser.write_text(f'#!/bin/sh\necho "$1" > {tmp_path}/opened\n')
    browser.chmod(0o755)
    project.write(APP).env["BROWSER"] = str(browser)
    running = project.spawn(preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    link = wait_for(lambda: (tmp_path / "opened").exists() and (tmp_path / "opened").read_text())
    status = project.json("status", "--json")
    assert link.startswith(status["address"] + "/#token=")
    assert (status["running"], status["pid"], os.stat(status["token_file"]).st_mode & 0o777) == (
        True,
        running.pid,
        0o600,
    )
    assert project.run("open", "--print").stdout.startswith(status["address"] + "/#token=")
    assert CALL in edge_triples(project.graph())
    running.send_signal(signal.SIGINT)
    said = running.communicate(timeout=30)[1]
    assert ("Traceback" in said, running.returncode) == (False, 0), said
    assert project.json("status", "--json")["running"] is False


def test_simultaneous_commands_give_one_writer_and_no_error(project):
    project.write(APP)
    start = ("start", "--background", "--no-open")
    commands = [("scan",), start, ("policy", "display_evidence", "off"), start, ("scan",), start]
    commands.append(("policy", "persist_evidence", "on", "--yes"))
    running = [project.spawn(*command) for command in commands]
    ends = [(*process.communicate(timeout=120), process.returncode) for process in running]
    assert [status for _, _, status in ends] == [0] * len(commands), ends
    status = project.daemon().status()
    assert len({said for _, said, _ in ends if "Watching" in said}) == 1
    assert (status["revision"], status["policy"]["display_evidence"], status["policy"]["persist_evidence"]) == (
        1,
        False,
        True,
    )


def test_stop_ends_a_frozen_daemon(project):
    daemon = project.start()
    daemon.process.suspend()
    assert project.run("stop").stderr == "Stopped.\n"
    wait_for(lambda: not daemon.is_alive())
    assert "No daemon" in project.run("stop").stderr


def test_a_daemon_that_cannot_start_says_why(project):
    project.write({"graphlin.toml": "exclude = 1"})
    done = project.run("start", "--background", "--no-open", status=2)
    assert done.stderr.startswith("graphlin: graphlin.toml needs a list of patterns")


def test_repositories_inside_the_project_are_counted_and_left_out(project, tmp_path):
    for name in ("project/lib", "project/clone"):
        ScratchProject(tmp_path, name).write({"inner.py": ""}).commit()
    project.git("submodule", "add", "./lib", "lib")
    graph = project.write({"a.py": ""}).graph()
    assert (node_ids(graph), graph["coverage"]["skipped"]) == ({"module:a.py"}, {"a repository of its own": 2})


def test_a_folder_outside_git_is_a_project(tmp_path):
    project = ScratchProject(tmp_path, "with a space", git=False).write(APP)
    done = subprocess.run(
        [sys.executable, "-m", "graphlin", "export"], cwd=project.root, env=project.env, capture_output=True
    )
    assert CALL in edge_triples(json.loads(done.stdout))


def test_an_unclosed_bracket_loses_nothing_across_scans(project):
    whole = "from b import g\n\ndef one():\n    g()\n\ndef two():\n    g()\n\ndef three():\n    two()\n"
    before = project.write({"a.py": whole, "b.py": "def g(): pass\n"}).graph()
    project.write({"a.py": whole.replace("def two():\n    g()", "def two(:\n    x = [g(")}).run("scan")
    broken = project.write({"c.py": ""}).graph()
    assert node_ids(broken) >= node_ids(before) and edge_triples(broken) >= edge_triples(before)
    validity = {each["id"]: each["validity"] for each in broken["nodes"] + broken["edges"]}
    assert (validity["function:a.py#one"], "stale" in validity.values()) == ("current", True)
    assert content(project.write({"a.py": whole, "c.py": None}).graph()) == content(before)


def test_scan_counts_entry_points_and_export_shows_development_tools_on_request(project):
    app = "from flask import Flask\napp = Flask(__name__)\n@app.get('/a')\ndef a(): pass\n"
    project.write({"app.py": app, "compose.yaml": "services:\n  web: {build: .}\n  mail: {image: mailpit}\n"})
    assert "Entry points: 1 route\n" in project.run("scan").stdout
    project.write({"other.py": ""})
    assert project.json("scan", "--json")["entry_points"] == {"route": 1}
    for flags, names in (((), ["web"]), (("--development",), ["mail", "web"])):
        assert [node["name"] for node in project.json("export", "--view", "system", *flags)["nodes"]] == names
    listed = project.run("show", "service:web").stdout
    assert listed.index("route GET /a") < listed.index("module app.py")
