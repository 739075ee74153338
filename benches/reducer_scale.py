"""What one small patch costs the native reducer on graphs of a thousand and of a million edges.

Usage: python benches/reducer_scale.py
"""

import time
from itertools import chain
from statistics import median

from graphlin.core.graph import workload
from graphlin.core.graph.graph import Graph
from graphlin.model.patch import Patch
from graphlin.model.patch_json import encode_patch

FILES_PER_PATCH = 1_000
EDITS_PER_ROUND = 200
ROUNDS = 10


def build(files: int) -> Graph:
    graph = Graph()
    batches = [range(start, min(start + FILES_PER_PATCH, files)) for start in range(0, files, FILES_PER_PATCH)]
    for scan in (workload.scanned_nodes, lambda file: workload.scanned_edges(file, files)):
        for batch in batches:
            graph.apply(Patch(graph.revision, tuple(chain.from_iterable(map(scan, batch)))))
    return graph


def microseconds_per_edit(graph: Graph, files: int, round: int) -> float:
    """Each round edits other files, so the large graph's are not in the processor's cache."""
    edits = (workload.edit(round * EDITS_PER_ROUND + turn, files) for turn in range(EDITS_PER_ROUND))
    journal = [encode_patch(Patch(graph.revision + turn, tuple(edit))) for turn, edit in enumerate(edits)]
    started = time.process_time()
    for patch_json in journal:
        graph.apply_json(patch_json)
    return (time.process_time() - started) / EDITS_PER_ROUND * 1e6


def main() -> None:
    sizes = [-(-edges // workload.EDGES_PER_FILE) for edges in (1_000, 1_000_000)]
    graphs = {files: build(files) for files in sizes}
    rounds = [[microseconds_per_edit(graphs[files], files, round) for files in sizes] for round in range(ROUNDS)]
    costs = [median(column) for column in zip(*rounds, strict=True)]
    for graph, cost in zip(graphs.values(), costs, strict=True):
        print(f"{graph.edge_count:>9,} edges: {cost:.1f} µs for a patch of {len(workload.edit(0, 1))} operations")
    print(f"ratio {costs[1] / costs[0]:.2f}")


if __name__ == "__main__":
    main()
