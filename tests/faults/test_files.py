"""What happens to a project's files in a long day. Afterwards the graph equals a clean scan's."""

import os
import shutil
import subprocess
import sys
from contextlib import suppress

import httpx
import pytest

from tests.support.daemon import wait_for
from tests.support.payloads import edited
from tests.support.project import ScratchProject, content, node_ids, obey_file_modes

APP = {"app/a.py": "from app.b import g\n\ndef f():\n    g()\n", "app/b.py": "def g():\n    pass\n"}
SOONER_THAN_A_ROUTINE_LOOK_S = 25


def converges(project, daemon):
    clean = content(project.clean_graph())
    wait_for(lambda: daemon.wait_idle() and content(daemon.graph()) == clean, SOONER_THAN_A_ROUTINE_LOOK_S)


def test_a_checkout_that_changes_2000_files(project):
    def tree(name, folders):
        call = "from p{0}.m0 import {1}0\ndef {1}{2}(): {1}0()\n"
        return {f"p{p}/m{m}.py": call.format(p, name, m) for p in folders for m in range(50)}

    project.write(tree("old", range(40))).commit()
    project.git("switch", "-q", "-c", "other")
    shutil.rmtree(project.root / "p0")
    project.write(tree("new", range(1, 41))).commit()
    daemon = project.start()
    project.git("switch", "-q", "main")
    converges(project, daemon)
    assert "function:p0/m1.py#old1" in node_ids(daemon.graph())


def test_saving_by_rename_then_renaming_the_folder(project):
    daemon = project.write(APP).start()
    stream, file = daemon.events(), project.root / "app/b.py"
    project.write({"app/.b.py.tmp": APP["app/b.py"] + "def one(): pass\n"})
    os.replace(project.root / "app/.b.py.tmp", file)
    patches = [stream.until("patch").data]
    os.rename(file, project.root / "app/b.py~")
    project.write({"app/b.py": APP["app/b.py"] + "def one(): pass\ndef two(): pass\n", "app/b.py~": None})
    patches.append(stream.until("patch").data)
    assert {operation["op"] for patch in patches for operation in patch} == {"node.upsert"}
    os.rename(project.root / "app", project.root / "moved")
    converges(project, daemon)
    project.write({"moved/c.py": ""})
    wait_for(lambda: "module:moved/c.py" in node_ids(daemon.graph()), SOONER_THAN_A_ROUTINE_LOOK_S)


@pytest.mark.parametrize("is_replaced", [False, True])
def test_a_daemon_whose_folder_has_gone_ends_and_leaves_the_stored_graph_alone(project, is_replaced):
    daemon = project.write(APP).start()
    before, away = daemon.graph(), project.root.with_name("away")
    project.root.rename(away)
    if is_replaced:
        project.write({"unrelated.py": ""})
    with suppress(httpx.TransportError):
        assert daemon.http.post("/api/ask/summary").status_code in (400, 410)
    wait_for(lambda: not daemon.is_alive(), SOONER_THAN_A_ROUTINE_LOOK_S)
    shutil.rmtree(project.root, ignore_errors=True)
    away.rename(project.root)
    assert project.graph() == before


def test_a_daemon_ends_when_the_data_folder_goes(project):
    daemon = project.write(APP).start()
    shutil.rmtree(project.data_dir)
    wait_for(lambda: not daemon.is_alive())


NO_WATCHES_LEFT = """
from graphlin.cli.main import main
from graphlin.worktree import watcher

def refuse(*arguments):
    raise OSError("OS file watch limit reached. about ['app'] (Error { kind: MaxFilesWatch })")

watcher.RustNotify = refuse
main()
"""


def test_with_no_watches_left_the_files_are_polled(project):
    command = [sys.executable, "-P", "-c", NO_WATCHES_LEFT, "start", "--no-open"]
    with subprocess.Popen(command, cwd=project.write(APP).root, env=project.env, stdout=subprocess.PIPE) as process:
        try:
            process.stdout.readline()
            daemon = project.daemon()
            assert "watch limit reached" in project.run("status").stdout
            project.write({"app/c.py": "", "app/b.py": None})
            converges(project, daemon)
        finally:
            process.kill()


def test_unreadable_files_and_folders_stay_on_the_map_stale(project):
    before = project.write(APP | {"c.py": "def h(): pass\n"}).graph()
    for path in ("app", "c.py"):
        (project.root / path).chmod(0)
    locked = project.json("export", preexec_fn=obey_file_modes)
    for path in ("app", "c.py"):
        (project.root / path).chmod(0o755)
    assert (node_ids(locked), locked["coverage"]["unavailable"]) == (node_ids(before), 3)
    assert {node["validity"] for node in locked["nodes"] if node["kind"] == "function"} == {"stale"}
    assert content(project.graph()) == content(before)


def test_input_past_a_limit_is_refused_by_name_and_costs_only_itself(project):
    bomb = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 30))
    project.write(APP | {"huge.js": "f(1);" * 4_000_000, "deep.py": "x = " + "f(" * 10_000 + ")" * 10_000 + "\n"})
    project.write({"deep.ts": "{" * 10_000 + "}" * 10_000, "compose.yaml": bomb + "services: {web: {command: *a29}}\n"})
    project.write({"tsconfig.json": "[" * 10_000 + "]" * 10_000})
    (project.root / "loop.py").symlink_to("loop.py")
    (project.root / "app/again").symlink_to("..")
    os.mkfifo(project.root / "pipe.py")
    scanned = project.json("scan", "--json", "--gaps", timeout=60)
    reasons = {path: gaps["unparsed"] for path, gaps in scanned["gaps"].items()}
    assert (reasons["huge.js"], reasons["loop.py"]) == ("too large", "symbolic link")
    assert "deep" in reasons["deep.py"]
    assert "function:app/b.py#g" in node_ids(project.graph())


def test_a_socket_path_over_the_systems_length(tmp_path):
    project = ScratchProject(tmp_path / ("long " * 30))
    try:
        daemon = project.start()
        project.hook(edited(project.root / "a.py"))
        assert wait_for(lambda: daemon.get("/api/activity")["calls"])[0]["paths"] == ["a.py"]
    finally:
        project.close()
