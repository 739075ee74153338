"""What the hook adds to a tool call, against starting a program that does nothing; and its worst cases.

Usage: python benches/hook.py
"""

import contextlib
import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from graphlin.worktree.project import Project

HOOK = [str(Path(sys.executable).with_name("graphlin-hook")), "claude"]
NOTHING = [shutil.which("true") or "/bin/true"]
PAYLOAD = json.dumps({"hook_event_name": "PostToolUse", "tool_response": "x" * 2048}).encode()
RUNS = 400


def milliseconds(command: list[str], project: Project, payload: bytes) -> float:
    environment = {"GRAPHLIN_DATA_DIR": str(project.data_dir)}
    started = time.perf_counter()
    subprocess.run(command, input=payload, cwd=project.root, env=environment, check=True)
    return (time.perf_counter() - started) * 1000


def delivered(listener: socket.socket, project: Project) -> float:
    cost = milliseconds(HOOK, project, PAYLOAD)
    with listener.accept()[0] as connection, connection.makefile("rb") as message:
        assert message.read().endswith(PAYLOAD)
    return cost


def measure(project: Project) -> None:
    huge = b"x" * 50_000_000
    worst = {"no daemon, 50 MB": max(milliseconds(HOOK, project, huge) for _ in range(5))}
    with socket.socket(socket.AF_UNIX) as listener:
        with contextlib.chdir(project.state_dir):
            listener.bind("hook.sock")
        listener.listen()
        pairs = [(milliseconds(NOTHING, project, PAYLOAD), delivered(listener, project)) for _ in range(RUNS)]
        worst["frozen daemon, 2 KB"] = max(milliseconds(HOOK, project, PAYLOAD) for _ in range(5))
        worst["frozen daemon, 50 MB"] = max(milliseconds(HOOK, project, huge) for _ in range(5))
    nothing, hook = (median(costs) for costs in zip(*pairs, strict=True))
    print(f"median of {RUNS} interleaved runs: true {nothing:.2f} ms, hook {hook:.2f} ms, ratio {hook / nothing:.2f}")
    for case, cost in worst.items():
        print(f"slowest of 5, {case}: {cost:.0f} ms")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(os.path.realpath(scratch))
        project = Project(folder / "project", folder / "data")
        (project.root / ".git").mkdir(parents=True)
        project.state_dir.mkdir(parents=True)
        measure(project)


if __name__ == "__main__":
    main()
