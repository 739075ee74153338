"""A progress bar for a scan that is long enough to need one."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress as Bar

    from graphlin.workspace.survey import Progress, Reporter

_FEW_FILES = 50


@contextmanager
def progress_bar() -> Iterator["Reporter"]:
    """Shown on a terminal only."""
    bars: list[Bar] = []

    def report(progress: "Progress") -> None:
        if not bars and progress.total > _FEW_FILES and sys.stderr.isatty():
            bars.append(stack.enter_context(_new_bar()))
        for bar in bars:
            label = f"{progress.stage.capitalize()} {progress.total:,} files"
            # Linking reports no steps, so its bar only pulses.
            bar.tasks[0].total = progress.total if progress.done < progress.total else None
            bar.update(bar.task_ids[0], description=label, completed=progress.done)

    with ExitStack() as stack:
        yield report


def _new_bar() -> "Bar":
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn

    bar = Progress(
        "{task.description}", BarColumn(), TaskProgressColumn(), console=Console(stderr=True), transient=True
    )
    bar.add_task("")
    return bar
