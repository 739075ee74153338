"""From an edit to the patch at an SSE client: counted from the hook, and with no hook against codegraph's watcher.

Each edit puts a function at the top of a Python or TypeScript module picked at random, which moves all its evidence.

Usage: python benches/edit_latency.py CHECKOUT [--codegraph EXECUTABLE]
"""

import json
import random
import sqlite3
import subprocess
import time
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import closing, suppress
from itertools import islice
from pathlib import Path
from statistics import median

import psutil
from rig import Rig, await_event, await_idle, event_stream, rig_of, spread

from graphlin.core.facts.parsed import text_of
from graphlin.core.pipeline.extraction import extract

_PAUSE_S = 0.2
_REAL_MODULE_BYTES = 2_000
_NEW_FUNCTION = {".py": "def {}():\n    pass\n\n\n", ".ts": "function {}() {{}}\n\n", ".tsx": "function {}() {{}}\n\n"}


def _is_parsed(rig: Rig, file: Path) -> bool:
    facts = extract(file.relative_to(rig.root).as_posix(), text_of(file.read_bytes()))
    return not (facts.skipped or facts.unparsed)


def edits(rig: Rig, count: int) -> Iterator[tuple[Path, str]]:
    """Make each edit, and give the file and the new function's name."""
    sources = (file for file in rig.root.rglob("*") if file.suffix in _NEW_FUNCTION)
    modules = sorted(file for file in sources if file.stat().st_size > _REAL_MODULE_BYTES)
    shuffled = (file for file in random.Random(0).sample(modules, len(modules)) if _is_parsed(rig, file))
    for file in islice(shuffled, count):
        time.sleep(_PAUSE_S)
        name = f"added_{time.time_ns()}"
        file.write_bytes(_NEW_FUNCTION[file.suffix].format(name).encode() + file.read_bytes())
        yield file, name


def latencies(rig: Rig, count: int, *, hooked: bool) -> list[float]:
    found = []
    with rig.daemon() as client:
        await_idle(client)
        with event_stream(client) as stream:
            for file, _ in edits(rig, count):
                began = time.perf_counter()
                if hooked:
                    rig.hook("Edit", file)
                await_event(stream, "patch", "reset")
                found.append(time.perf_counter() - began)
    return found


def codegraph_latencies(rig: Rig, executable: str, count: int) -> list[float]:
    """Until the function is in its database. Its watcher runs in its MCP server."""
    rig.seconds(executable, "init", "-y")
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "bench", "version": "0"}}
    command, env = [executable, "serve", "--mcp", "--path", str(rig.root)], rig.env | {"CODEGRAPH_NO_DAEMON": "1"}
    found = []
    quiet = subprocess.DEVNULL
    with psutil.Popen(command, cwd=rig.root, env=env, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet) as server:
        try:
            server.stdin.write(
                json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}).encode()
            )
            server.stdin.write(b'\n{"jsonrpc": "2.0", "method": "notifications/initialized"}\n')
            server.stdin.flush()
            time.sleep(8)
            with closing(sqlite3.connect(rig.root / ".codegraph/codegraph.db")) as database:
                for _, name in edits(rig, count):
                    began = time.perf_counter()
                    while not database.execute("SELECT 1 FROM nodes WHERE name = ?", [name]).fetchall():
                        assert time.perf_counter() - began < 30, "codegraph did not see the edit"
                        time.sleep(0.005)
                    found.append(time.perf_counter() - began)
                    time.sleep(1)
        finally:
            for process in (*server.children(recursive=True), server):
                with suppress(psutil.Error):
                    process.kill()
    return found


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("--codegraph", help="from the npm package @colbymchenry/codegraph")
    args = parser.parse_args()
    with rig_of(args.checkout) as rig:
        print(f"from the hook: {spread(latencies(rig, 60, hooked=True))}")
        watched = latencies(rig, 20, hooked=False)
        print(f"with no hook: {spread(watched)}")
        if args.codegraph:
            peer = codegraph_latencies(rig, args.codegraph, 10)
            print(f"codegraph's watcher: {spread(peer)}; {median(peer) / median(watched):.1f} times as long")


if __name__ == "__main__":
    main()
