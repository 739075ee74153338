"""Gets a command its answer from the map, with a progress bar if many files have to be scanned first."""

import sys
from contextlib import ExitStack
from typing import TYPE_CHECKING

from graphlin.daemon import access
from graphlin.daemon.client import StartedRefresh
from graphlin.workspace.usecases import A, P, Question
from graphlin.worktree.project import Project

if TYPE_CHECKING:
    from rich.progress import Progress as Bar

    from graphlin.core.answers.status import ScanProgress  # Takes 12 ms to import, which a daemon saves.

_FEW_FILES = 50


def ask(project: Project, question: Question[P, A], params: P, refresh: StartedRefresh | None = None) -> A:
    bars: list[Bar] = []

    def report(progress: "ScanProgress") -> None:
        if not bars and progress.total > _FEW_FILES and sys.stderr.isatty():
            bars.append(stack.enter_context(_new_bar()))
        for bar in bars:
            label = f"{progress.stage.capitalize()} {progress.total:,} files"
            # Linking reports no steps, so its bar only pulses.
            bar.tasks[0].total = progress.total if progress.done < progress.total else None
            bar.update(bar.task_ids[0], description=label, completed=progress.done)

    with ExitStack() as stack:
        return access.ask(project, question, params, report, refresh)


def _new_bar() -> "Bar":
    # Rich takes 50 ms to import.
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn

    columns = "{task.description}", BarColumn(), TaskProgressColumn()
    bar = Progress(*columns, console=Console(stderr=True), transient=True)
    bar.add_task("")
    return bar
