"""Floods, kills, full disks and stalled clients. `--soak` runs the full counts."""

import json
import os
import random
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from http.client import HTTPException
from threading import Event, Thread

import psutil

from graphlin.core.graph.graph import Graph
from tests.support.daemon import is_alive, wait_for
from tests.support.payloads import edited, hook_socket, tool_event
from tests.support.project import content, node_ids, obey_file_modes

AGENTS = 16


def flood(send, session, first, count):
    """Calls whose start and end may swap places, with each end sent twice. Three events a call."""
    shuffler = random.Random(session)
    for number in range(first, first + count):
        arguments = {"file_path": f"m{number % 5}.py"}
        tool = "Edit" if number % 10 == 0 else "Read"
        events = [
            tool_event(name, tool, arguments, str(number), session) for name in ("PreToolUse", *["PostToolUse"] * 2)
        ]
        for event in shuffler.sample(events, 3):
            send(event)


def test_16_agents_flood_the_hook_socket(project, soak):
    daemon = project.write({f"m{number}.py": "" for number in range(5)}).start()
    calls_a_round = -(-soak(4_000, 100_000) // (AGENTS * 3 * 4))
    memory = []

    def accounted():
        activity = daemon.get("/api/activity")
        ended = sum(call["outcome"] == "succeeded" for call in activity["calls"])
        return ended + activity["trimmed_calls"], len(activity["agents"]), activity["dropped_events"]

    with hook_socket(project) as send, ThreadPoolExecutor(AGENTS) as agents:
        for lap in range(4):
            first = lap * calls_a_round
            sending = [agents.submit(flood, send, f"agent-{n}", first, calls_a_round) for n in range(AGENTS)]
            project.write({"m0.py": f"def lap{lap}(): pass\n"})
            for each in sending:
                each.result()
            wait_for(lambda sent=AGENTS * (first + calls_a_round): accounted() == (sent, AGENTS, 0))
            memory.append(daemon.process.memory_info().rss)
        with suppress(ConnectionError):
            send(bytes(17 << 20))
    wait_for(lambda: accounted()[2] == 1)
    assert memory[3] - memory[1] < 15 << 20
    daemon.wait_idle()
    assert content(daemon.graph()) == content(project.clean_graph())


def test_after_kill_9_a_restart_has_every_revision_that_was_sent(project, soak):
    chance, stop, sent = random.Random(9), Event(), {}

    def keep_editing():
        for number in range(10**9):
            if stop.wait(0.003):
                return
            project.write({f"m{number % 7}.py": f"from m0 import *\ndef f{number}(): f{number - number % 7}()\n"})
            with suppress(OSError), hook_socket(project) as send:
                send(edited(f"m{number % 7}.py", str(number)))

    def listen(stream):
        with suppress(OSError, HTTPException):
            sent.update((event.id, event.data) for event in stream if event.name == "patch")

    editor = Thread(target=keep_editing)
    editor.start()
    try:
        for kill in range(soak(4, 100)):
            daemon = project.start(idle=False)
            assert daemon.status()["revision"] >= max(sent, default=0)
            listener = Thread(target=listen, args=[daemon.events()])
            listener.start()
            if kill % 2:
                daemon.events().until("patch")
            time.sleep(chance.uniform(0, 0.3))
            daemon.kill()
            listener.join()
    finally:
        stop.set()
        editor.join()
    daemon = project.write({"m1.py": None, "meanwhile.py": ""}).start()
    for revision in chance.sample(sorted(sent), min(len(sent), 30)):
        before, after = (stored(daemon, each) for each in (revision - 1, revision))
        before.apply_json(json.dumps({"base_revision": revision - 1, "operations": sent[revision]}).encode())
        assert before.snapshot() == after.snapshot()
    assert content(daemon.graph()) == content(project.clean_graph())
    assert not list(project.state_dir.glob("*.damaged-*"))


def test_a_killed_scan_leaves_no_worker_and_no_lock(project):
    project.write({f"m{number}.js": "function f() { f() }\n" * 200 for number in range(250)})
    scan = project.spawn("scan")
    parent = psutil.Process(scan.pid)

    def pythons():
        with suppress(psutil.Error):
            return [child for child in parent.children() if child.name() != "git" and child.cpu_times().user > 0.05]

    workers = wait_for(pythons) if len(os.sched_getaffinity(0)) > 1 else []
    scan.kill()
    scan.communicate()
    assert project.json("scan", "--json")["coverage"]["files"] == 250
    wait_for(lambda: not any(map(is_alive, workers)))


def stored(daemon, revision):
    graph = daemon.graph(revision=revision)
    return Graph.load(json.dumps({key: graph[key] for key in ("revision", "nodes", "edges")}).encode())


def test_a_full_disk_is_shown_and_outlived(project):
    daemon = project.write({"a.py": ""}).start()
    stream = daemon.events()
    _, most = daemon.process.rlimit(psutil.RLIMIT_FSIZE)
    daemon.process.rlimit(psutil.RLIMIT_FSIZE, (0, most))
    project.write({"a.py": "def f(): pass\n"}).hook(edited("a.py"))
    assert "Cannot write to" in stream.until("status", lambda status: status["problem"]).data["problem"]
    assert "Cannot write to" in project.run("scan", status=2).stderr
    assert (daemon.graph()["revision"], node_ids(daemon.graph())) == (1, {"module:a.py"})
    daemon.process.rlimit(psutil.RLIMIT_FSIZE, (most, most))
    assert stream.until("patch").id == 2
    wait_for(lambda: daemon.status()["problem"] is None)
    daemon.kill()
    daemon = project.start()
    assert len(daemon.get("/api/activity")["calls"]) == 1
    assert content(daemon.graph()) == content(project.clean_graph())


def test_a_read_only_data_folder_is_refused_and_left_whole(project):
    project.write({"a.py": ""}).run("scan")
    paths = [project.data_dir, *project.data_dir.rglob("*")]
    for path in paths:
        path.chmod(path.stat().st_mode & 0o500)
    for command in (["scan"], ["start", "--background"], ["policy", "read_source", "off"]):
        [line] = project.run(*command, status=2, preexec_fn=obey_file_modes).stderr.splitlines()
        assert "Cannot write to" in line and "GRAPHLIN_DATA_DIR" in line
    for path in paths:
        path.chmod(path.stat().st_mode | 0o200)
    assert project.write({"b.py": ""}).graph()["revision"] == 2


def test_a_browser_that_stops_reading_blocks_neither_hooks_nor_shutdown(project):
    daemon = project.start()
    with socket.socket() as stalled, hook_socket(project) as send:
        stalled.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
        stalled.connect(("127.0.0.1", daemon.port))
        request = f"GET /api/events HTTP/1.1\r\nHost: 127.0.0.1:{daemon.port}\r\n"
        stalled.sendall(f"{request}Authorization: {daemon.headers['Authorization']}\r\n\r\n".encode())
        assert stalled.recv(12) == b"HTTP/1.1 200"
        for lap in range(200):
            name = f"f{lap}_" + "x" * 150
            project.write({"a.py": "".join(f"def {name}{number}(): pass\n" for number in range(800))})
            if daemon.post("/api/ask/summary") and daemon.status()["stream_overflows"]:
                break
        assert daemon.status()["stream_overflows"] == 1
        stream = daemon.events()
        send(edited("a.py"))
        stream.until("activity")
        daemon.process.terminate()
        wait_for(lambda: not daemon.is_alive(), 10)
