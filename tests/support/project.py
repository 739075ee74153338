"""A scratch project with its own data folder, driven through the real executables."""

import ctypes
import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
import zlib
from contextlib import closing, suppress
from pathlib import Path

import psutil

from graphlin.worktree.project import Project
from tests.support.daemon import Daemon
from tests.support.fork_server import forked

GRAPHLIN = str(Path(sys.executable).with_name("graphlin"))
HOOK = str(Path(sys.executable).with_name("graphlin-hook"))
PATIENCE_S = 120
_READ_AT_START = ("PYTHON", "LANG", "LC_", "TZ")


class ScratchProject:
    executable = GRAPHLIN

    def __init__(self, folder, name="project", *, git=True):
        folder = Path(folder).resolve()
        self.root = folder / name
        self.data_dir = folder / "data"
        self.root.mkdir(parents=True, exist_ok=True)
        (folder / "home").mkdir(exist_ok=True)
        self.env = {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "HOME": str(folder / "home"),
            "GRAPHLIN_DATA_DIR": str(self.data_dir),
            "GIT_CONFIG_NOSYSTEM": "1",
        }
        self._daemons = []
        if git:
            self.git("init", "-q", "-b", "main")

    @property
    def located(self):
        return Project(self.root, self.data_dir)

    @property
    def state_dir(self):
        return self.located.state_dir

    @property
    def repository_dir(self):
        return self.located.repository_dir

    def write(self, files):
        """Each file's text or bytes, by path. None deletes."""
        for path, content in files.items():
            file = self.root / path
            if content is None:
                file.unlink()
            else:
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(content.encode() if isinstance(content, str) else content)
        return self

    def git(self, *arguments):
        identity = ("-c", "user.name=test", "-c", "user.email=test@example.com")
        command = ["git", *identity, *arguments]
        return subprocess.run(command, cwd=self.root, env=self.env, check=True, capture_output=True, text=True).stdout

    def commit(self, message="Change"):
        self.git("add", "-A")
        self.git("commit", "-q", "-m", message)

    def run(self, *arguments, status=0, env=None, fresh=False, **options):
        """Runs `graphlin`, and requires this exit status unless it is None.

        It runs in a fork of a loaded Graphlin, unless `fresh` is set or the test changes how a process starts.
        """
        options = {"cwd": self.root, "input": "", "timeout": PATIENCE_S} | options
        command, env = [self.executable, *map(str, arguments)], self.env | (env or {})
        starts_otherwise = {"preexec_fn", "stdin"} & options.keys() or any(
            key.startswith(_READ_AT_START) for key in env
        )
        if self.executable == GRAPHLIN and not (fresh or starts_otherwise):
            command = forked(command)
        done = subprocess.run(command, env=env, capture_output=True, text=True, **options)
        assert status in (None, done.returncode), f"exit {done.returncode}: {done.stderr}"
        return done

    def spawn(self, *arguments, **options):
        options = {"cwd": self.root, "stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE} | options
        return subprocess.Popen(
            [self.executable, *arguments], env=self.env, text=True, **{"stderr": subprocess.PIPE} | options
        )

    def json(self, *arguments, **options):
        return json.loads(self.run(*arguments, **options).stdout)

    def graph(self, *arguments):
        return self.json("export", *arguments)

    def clean_graph(self):
        """What a first scan gives, from a data folder of its own."""
        return self.json("export", fresh=True, env={"GRAPHLIN_DATA_DIR": f"{self.data_dir}-{time.monotonic_ns()}"})

    def hook(self, payload, host="claude"):
        """Delivers one payload, as an agent's host would."""
        content = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
        subprocess.run([HOOK, host], input=content, cwd=self.root, env=self.env, check=True)

    def start(self, *arguments, idle=True, **options):
        """Starts or reuses the daemon and, unless `idle` is false, waits for its first scan."""
        self.run("start", "--background", "--no-open", *arguments, **options)
        return self.daemon(idle=idle)

    def daemon(self, *, idle=True):
        """The daemon that is running already."""
        self._daemons.append(daemon := Daemon(self.state_dir))
        if idle:
            daemon.wait_idle()
        return daemon

    def stored_bytes(self):
        """All that is under the data folder, and all that is compressed in it, to search for what must not be there."""
        files = [file for file in self.data_dir.rglob("*") if file.is_file()]
        contents = [file.read_bytes() for file in files]
        values = [value for file in files if ".db" in file.name for value in _blobs_in(file)]
        return b"\n".join((*contents, *values, *(inner for value in values for inner in _decompressed(value))))

    def close(self):
        for daemon in self._daemons:
            daemon.close()
        for record in self.data_dir.glob("projects/*/daemon.json"):
            with suppress(OSError, ValueError, psutil.Error):
                process = psutil.Process(json.loads(record.read_bytes())["pid"])
                if Path(process.cwd()) == record.parent:
                    process.kill()


def content(graph):
    """A graph's JSON without its revision, for comparing graphs that were reached by different ways."""
    return {key: graph[key] for key in ("nodes", "edges", "coverage")}


def node_ids(graph):
    return {node["id"] for node in graph["nodes"]}


def edge_triples(graph):
    return {(edge["source"], edge["relation"], edge["target"]) for edge in graph["edges"]}


def obey_file_modes():
    """A `preexec_fn`: root's child then meets permissions as any user's would."""
    if os.geteuid() == 0:
        drop_from_bounding_set, override_modes, override_search = 24, 1, 2
        for capability in (override_modes, override_search):
            assert ctypes.CDLL(None).prctl(drop_from_bounding_set, capability, 0, 0, 0) == 0


def _blobs_in(database):
    """Read a copy, since closing the database itself would fold its log into it."""
    with tempfile.TemporaryDirectory() as folder, suppress(sqlite3.DatabaseError):
        for suffix in ("", "-wal"):
            with suppress(FileNotFoundError):
                shutil.copy(f"{database}{suffix}", f"{folder}/copy{suffix}")
        with closing(sqlite3.connect(f"{folder}/copy")) as connection:
            for (table,) in connection.execute("SELECT name FROM sqlite_schema WHERE type = 'table'").fetchall():
                rows = connection.execute(f"SELECT * FROM {table}")
                yield from (value for row in rows for value in row if isinstance(value, bytes))


def _decompressed(blob):
    """Each zlib stream that begins anywhere in the bytes, and each within those."""
    for header in re.finditer(rb"\x78[\x01\x5e\x9c\xda]", blob):
        with suppress(zlib.error):
            inner = zlib.decompressobj().decompress(blob[header.start() :])
            yield inner
            yield from _decompressed(inner)
