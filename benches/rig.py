"""What the benchmarks of whole scans and live daemons share. They work on a copy, with a data folder of their own."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection, HTTPResponse
from pathlib import Path
from statistics import median, quantiles

import psutil

from graphlin.daemon.client import LOOPBACK, Client
from graphlin.daemon.launch import ensure_daemon, stop_daemon
from graphlin.worktree.project import Project

GRAPHLIN = str(Path(sys.executable).with_name("graphlin"))
HOOK = str(Path(sys.executable).with_name("graphlin-hook"))
_DJANGO_IMPORT = re.compile(rb"\b(from|import) django\b")


class Rig:
    def __init__(self, folder: Path) -> None:
        self.project = Project(folder / "project", folder / "data")
        self.root = self.project.root
        self.env = os.environ | {"GRAPHLIN_DATA_DIR": str(folder / "data"), "HOME": str(folder), "DO_NOT_TRACK": "1"}
        self.env.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed wheel is compiled.

    def seconds(self, *command: str) -> float:
        began = time.perf_counter()
        subprocess.run(command, cwd=self.root, env=self.env, check=True, input=b"", capture_output=True)
        return time.perf_counter() - began

    def peak_megabytes(self, *command: str) -> float:
        """Resident memory, summed over the command and its descendants every 10 ms. A shared page counts in each."""
        peak = 0
        quiet = subprocess.DEVNULL
        with psutil.Popen(command, cwd=self.root, env=self.env, stdin=quiet, stdout=quiet, stderr=quiet) as process:
            while process.poll() is None:
                with suppress(psutil.Error):
                    peak = max(peak, sum(each.memory_info().rss for each in (process, *process.children(True))))
                time.sleep(0.01)
        return peak / 1e6

    def daemon_megabytes(self, measure: str = "VmHWM") -> float:
        """The most resident memory that the running daemon has had, or with `VmRSS` what it has now. Linux only."""
        with suppress(FileNotFoundError):
            status = Path(f"/proc/{json.loads(self.project.daemon_file.read_bytes())['pid']}/status").read_text()
            return int(status.partition(f"{measure}:")[2].split()[0]) / 1e3
        return 0

    def forget(self) -> None:
        for folder in (self.project.data_dir, self.root / ".codegraph"):
            shutil.rmtree(folder, ignore_errors=True)

    @contextmanager
    def daemon(self) -> Iterator[Client]:
        try:
            yield ensure_daemon(self.project)
        finally:
            stop_daemon(self.project)

    def hook(self, tool: str, path: Path) -> None:
        call = {"tool_name": tool, "tool_input": {"file_path": str(path)}, "tool_use_id": str(time.time_ns())}
        payload = json.dumps({"session_id": "bench", "hook_event_name": "PostToolUse", **call}).encode()
        subprocess.run([HOOK, "claude"], input=payload, cwd=self.root, env=self.env, check=True)


@contextmanager
def rig_of(checkout: Path, copies: int = 1) -> Iterator[Rig]:
    """A git repository with a copy of the checkout's files. Further copies, of Django alone, import only themselves."""
    with tempfile.TemporaryDirectory() as folder:
        rig = Rig(Path(folder).resolve())
        shutil.copytree(checkout, rig.root, symlinks=True, ignore=shutil.ignore_patterns(".git", ".codegraph"))
        for number in range(1, copies):
            for file in Path(shutil.copytree(checkout / "django", rig.root / f"django{number}")).rglob("*.py"):
                file.write_bytes(_DJANGO_IMPORT.sub(rb"\1 django%d" % number, file.read_bytes()))
        rig.seconds("git", "init")
        rig.seconds("git", "add", "-A")
        rig.seconds("git", "-c", "user.name=bench", "-c", "user.email=bench@example.com", "commit", "-m", "All")
        # A file written in the last two seconds is read again at each look, which no settled project pays for.
        time.sleep(2)
        yield rig


@contextmanager
def event_stream(client: Client) -> Iterator[HTTPResponse]:
    with closing(HTTPConnection(LOOPBACK, client.port, timeout=120)) as connection:
        connection.request("GET", "/api/events", headers={"Authorization": f"Bearer {client.token_file.read_text()}"})
        yield connection.getresponse()


def await_event(stream: HTTPResponse, *names: str) -> None:
    wanted = [f"event: {name}\n".encode() for name in names]
    deadline = time.monotonic() + 120
    while (line := stream.readline()) not in wanted:
        assert line, "the daemon has gone"
        assert time.monotonic() < deadline, "no such event came"
    while stream.readline().strip():
        pass


def await_idle(client: Client) -> None:
    while not json.loads(client.request("/api/status"))["idle"]:
        time.sleep(0.05)


def spread(seconds: Sequence[float]) -> str:
    p95 = quantiles(seconds, n=20, method="inclusive")[-1]
    return f"median {median(seconds) * 1e3:.0f} ms, p95 {p95 * 1e3:.0f} ms, worst {max(seconds) * 1e3:.0f} ms"
