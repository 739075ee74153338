"""Times the native reducer against its Python reference, on a made-up first scan followed by edits."""

import time
from collections.abc import Callable

from attrs import frozen

from graphlin.core.graph import workload
from graphlin.core.graph.graph import Graph
from graphlin.core.graph.reference import ReferenceGraph
from graphlin.model.patch import Patch
from graphlin.model.patch_json import encode_patch
from graphlin.workspace.memory import collector_paused

_FILES = 200
_EDITS = 1_000
_ROUNDS = 5

_Reducer = Graph | ReferenceGraph


@frozen
class ReducerSpeeds:
    """The speed of both reducers on the same work, and whether they built the same graph."""

    operations: int
    native_ops_per_s: int
    reference_ops_per_s: int
    ratio: float
    equal: bool


def time_reducers() -> tuple[ReducerSpeeds, ReducerSpeeds]:
    """Time two kinds of work: replaying patches from stored JSON, and applying them from Python objects."""
    scan = [
        op for file in range(_FILES) for op in (*workload.scanned_nodes(file), *workload.scanned_edges(file, _FILES))
    ]
    steps = [scan, *(workload.edit(turn, _FILES) for turn in range(_EDITS))]
    patches = [Patch(revision, tuple(operations)) for revision, operations in enumerate(steps)]
    journal = list(map(encode_patch, patches))

    def replay(graph: _Reducer) -> None:
        for patch_json in journal:
            graph.apply_json(patch_json)

    def live(graph: _Reducer) -> None:
        for patch in patches:
            graph.apply(patch)

    operations = sum(map(len, steps))
    # Collections would slow the reference alone, and by how much else is in memory.
    with collector_paused():
        return _time_both(replay, operations), _time_both(live, operations)


def _time_both(work: Callable[[_Reducer], None], operations: int) -> ReducerSpeeds:
    """Time one kind of work, taking each reducer's best CPU time over interleaved rounds."""
    native_times, reference_times = [], []
    for _ in range(_ROUNDS):
        native, reference = Graph(), ReferenceGraph()
        native_times.append(_seconds(work, native))
        reference_times.append(_seconds(work, reference))
    fast, slow = operations / min(native_times), operations / min(reference_times)
    is_equal = native.snapshot() == reference.snapshot()
    return ReducerSpeeds(operations, round(fast), round(slow), round(fast / slow, 1), is_equal)


def _seconds(work: Callable[[_Reducer], None], graph: _Reducer) -> float:
    started = time.process_time()
    work(graph)
    return time.process_time() - started
