"""What everyday actions cost, as a share of a cold scan, and how much memory they take.

The checkout must be a TypeScript project. Each action is timed on several modules picked at random, or on each
`package.json` or `tsconfig.json` of the largest packages.

Usage: python benches/reuse.py CHECKOUT [--runs N] [--file PATH]
"""

import json
import random
import re
import time
from argparse import ArgumentParser
from collections.abc import Callable, Iterator
from itertools import count, cycle
from pathlib import Path
from statistics import median

from rig import GRAPHLIN, Rig, await_idle, rig_of

from graphlin.daemon.client import Client
from graphlin.daemon.launch import stop_daemon

_REAL_MODULE_BYTES = 2_000
_RULE = '[[forbid]]\nfrom = "path:**"\nto = "package:left-pad"\n'
_numbers = count()

Action = Callable[[], tuple[str, ...]]
"""Makes a change, and gives the command that has to take it in."""


def modules(rig: Rig) -> list[Path]:
    found = (file for file in rig.root.rglob("*.ts*") if file.suffix in (".ts", ".tsx"))
    large = sorted(file for file in found if file.stat().st_size > _REAL_MODULE_BYTES)
    return random.Random(0).sample(large, len(large))


def by_size(rig: Rig, name: str, holding: str) -> list[Path]:
    """The files of this name that hold some text, with the one that governs the most modules first."""
    found = [file for file in rig.root.rglob(name) if holding in file.read_text()]
    return sorted(found, key=lambda file: -sum(1 for _ in file.parent.rglob("*.ts*")))


def add_function(file: Path) -> str:
    """Put a function at the top of a module, which moves all its evidence."""
    name = f"added_{next(_numbers)}"
    file.write_text(f"export function {name}() {{}}\n\n{file.read_text()}")
    return name


def add_entry(file: Path, table: str, entry: str) -> None:
    opening = re.compile(rf'("{table}":\s*\{{)')
    file.write_text(opening.sub(lambda found: f"{found[1]}\n{entry},", file.read_text(), 1))


def actions(rig: Rig, files: Iterator[Path]) -> dict[str, Action]:
    manifests = cycle(by_size(rig, "package.json", '"devDependencies"'))
    configs = cycle(by_size(rig, "tsconfig.json", '"paths"'))

    def diff() -> tuple[str, ...]:
        rig.seconds("git", "checkout", ".")
        rig.seconds(GRAPHLIN, "scan")
        add_function(next(files))
        return GRAPHLIN, "diff"

    def dependency() -> tuple[str, ...]:
        add_entry(next(manifests), "devDependencies", f'"unused-{next(_numbers)}": "1.0.0"')
        return GRAPHLIN, "scan"

    def alias() -> tuple[str, ...]:
        add_entry(next(configs), "paths", f'"~unused{next(_numbers)}/*": ["./unused/*"]')
        return GRAPHLIN, "scan"

    def restart() -> tuple[str, ...]:
        stop_daemon(rig.project)
        return "sh", "-c", '"$0" start --background --no-open && "$0" find "$1"', GRAPHLIN, add_function(next(files))

    return {
        "find after one edit, with no daemon": lambda: (GRAPHLIN, "find", add_function(next(files))),
        "diff of one changed file, with no daemon": diff,
        "one more devDependency, with no daemon": dependency,
        "an unused paths alias, with no daemon": alias,
        "a restart, until it answers about a fresh edit": restart,
    }


def patch_seconds(rig: Rig, client: Client, file: Path) -> float:
    path = file.relative_to(rig.root).as_posix()
    token = json.loads(client.request("/api/act/task", {"action": "open", "title": "Bench", "paths": [path]}))["token"]
    text = file.read_text()
    line = next(line for line in text.splitlines(keepends=True) if text.count(line) == 1)
    edit = {"path": path, "old": line, "new": f"// One more line.\n{line}"}
    began = time.perf_counter()
    client.request("/api/act/task", {"action": "patch", "token": token, "edits": [edit]})
    return time.perf_counter() - began


def new_worktree(rig: Rig) -> tuple[str, ...]:
    folder = str(rig.root.with_name(f"worktree{next(_numbers)}"))
    rig.seconds("git", "worktree", "add", "--detach", folder)
    return GRAPHLIN, "--project", folder, "scan"


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--file", help="edit this module each time")
    args = parser.parse_args()
    with rig_of(args.checkout) as rig:
        memory, colds = rig.peak_megabytes(GRAPHLIN, "scan"), []
        for _ in range(min(args.runs, 3)):
            rig.forget()
            colds.append(rig.seconds(GRAPHLIN, "scan"))
        print(f"cold scan: {(cold := median(colds)):.1f} s, {memory:.0f} MB")

        def report(name: str, times: list[float], megabytes: float) -> None:
            shares = f"{median(times) / cold:.3f} of the cold scan (worst {max(times) / cold:.3f})"
            print(f"{name}: {median(times):.2f} s, {shares}, {megabytes:.0f} MB", flush=True)

        def measure(name: str, action: Action) -> None:
            times = [rig.seconds(*action()) for _ in range(args.runs)]
            report(name, times, max(rig.peak_megabytes(*action()), rig.daemon_megabytes()))

        files = cycle([rig.root / args.file] if args.file else modules(rig))
        try:
            for name, action in actions(rig, files).items():
                measure(name, action)
        finally:
            stop_daemon(rig.project)
        (rig.root / "graphlin.toml").write_text(_RULE)
        with rig.daemon() as client:
            await_idle(client)
            times = [patch_seconds(rig, client, next(files)) for _ in range(args.runs)]
            report("a one-line governed patch", times, rig.daemon_megabytes())
        measure("a new worktree", lambda: new_worktree(rig))


if __name__ == "__main__":
    main()
