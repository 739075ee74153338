"""The answers of `scan` and `status`: the map in numbers, and what the daemon is doing."""

from collections.abc import Mapping, Sequence
from typing import Annotated

from attrs import define, field, frozen
from msgspec import Meta

from graphlin.model.coverage import Coverage
from graphlin.model.policy import Policy


@frozen
class MapSummary:
    """The size of the map, what it leaves out, and the privacy switches."""

    revision: int
    nodes: int
    edges: int
    coverage: Coverage
    policy: Policy
    entry_points: Mapping[str, int] = field(factory=dict, kw_only=True)
    """How many routes, pages, jobs and commands there are, by kind."""


@frozen
class ScanProgress:
    """How many files a large scan has got through in its present stage, `reading` or `linking`."""

    stage: str
    done: int
    total: int


@frozen
class DemoCaption:
    """What the viewer says about the present step of `graphlin demo`."""

    caption: Annotated[str, Meta(max_length=300)]
    step: int
    steps: int


@define
class SweepProgress:
    """The running counts of a sweep, which is one run of `graphlin classify`."""

    budget: int
    files: int = 0
    done: int = 0
    tokens: int = 0
    unanswered: int = 0
    """How many candidates were tried and have no verdict."""
    left_out: int = 0
    problem: str | None = None
    stopped: str | None = None
    """Why the sweep ended early: `budget` or `failures`."""


@define
class SweepReport(SweepProgress):
    """The final counts of a run of `graphlin classify`, with how many pieces of code had each result."""

    results: dict[str, int] = field(factory=dict)


@define
class ClassifierStatus:
    """Whether the classifier is off, ready, working or in trouble, and if in trouble, why."""

    state: str
    message: str | None


@define
class RunningClassifierStatus(ClassifierStatus):
    """The status of a classifier that has started, with its running counts."""

    url: str
    model: str
    queued: int = 0
    records: int = 0
    """How often answers were put on the map."""
    requests: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    judged: int = 0
    cached: int = 0
    late: int = 0
    """How many batches were answered only after their file had changed."""
    dropped: int = 0
    """How many files found the queue full."""
    left_out: int = 0
    failures: dict[str, int] = field(factory=dict)
    sweep: SweepProgress | None = None


@frozen
class DaemonStatus(MapSummary):
    """The running daemon's report on itself, at `/api/status`: the map's size, a scan's progress, and any problems."""

    project: str
    root: str
    version: str
    pid: int
    instance: str
    idle: bool
    first_scan: bool
    """Whether the project is being scanned for the first time, so that any graph so far is only a part of it."""
    gone: bool
    """Whether the project's folder has been moved or deleted."""
    progress: ScanProgress | None
    problem: str | None
    watching: bool
    watch_problem: str | None
    stream_overflows: int
    classifier: ClassifierStatus | RunningClassifierStatus
    demo: DemoCaption | None
    config_faults: Sequence[str] = ()
    """The mistakes in the rules and checks of `graphlin.toml`, which do not stop the map."""
    verifying: Sequence[str] = ()
    """The ids of the tasks whose checks are running, or waiting for their turn."""
