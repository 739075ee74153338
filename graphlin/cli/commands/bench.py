"""The `bench` command, which times how fast the Rust code applies graph patches, against the same in plain Python."""

from argparse import Namespace

from graphlin.cli.commands import command, flag
from graphlin.cli.output import emit, emit_json
from graphlin.workspace.benchmark import time_reducers
from graphlin.worktree.project import Project


@command(flag("--json", "print the figures as JSON"))
def bench(project: Project, args: Namespace) -> int:
    """Time the native reducer against its plain Python reference"""
    replay, live = time_reducers()
    if args.json:
        emit_json({"reducer": replay, "live": live})
    else:
        emit(f"{'operations a second':<22}{'native':>12}{'reference':>12}{'ratio':>8}")
        for title, speeds in (("journal replay", replay), ("live patches", live)):
            rates = f"{speeds.native_ops_per_s:>12,}{speeds.reference_ops_per_s:>12,}{speeds.ratio:>8.1f}"
            emit(f"{title:<22}{rates}  {'same graph' if speeds.equal else 'THE GRAPHS DIFFER'}")
        emit("\nReplay starts from stored JSON. Live patches start from Python objects, so native pays to encode them.")
    return 0 if replay.equal and live.equal else 1
