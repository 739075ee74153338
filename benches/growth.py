"""Whether the work on one file grows in step with its size: each shape at 1,000 repeats, against 10,000.

Usage: python benches/growth.py [REPEATS] [PART_OF_A_NAME]
"""

import gc
import sys
import time

from growth_shapes import SHAPES

from graphlin.core.pipeline.extraction import parse
from graphlin.core.pipeline.linker import Linker
from graphlin.packs import load_rules
from graphlin.workspace.memory import tune_for_worker


def measure(files: dict[str, str]) -> tuple[float, set[str]]:
    """Parse and link some files in this process, and give the processor time and the limits that were reached."""
    gc.collect()
    began = time.process_time()
    parsed = {path: parse(path, "", text.encode()) for path, text in files.items()}
    gaps = Linker("project", load_rules()).update(parsed).gaps.values()
    seconds = time.process_time() - began
    return seconds, {each for found in filter(None, gaps) for each in (*found.limits, found.unparsed) if each}


def main(repeats: str = "1000", wanted: str = "") -> None:
    tune_for_worker()
    for name, shape in SHAPES.items():
        if wanted in name:
            measure(shape(2))  # Imports the language.
            (one, _), (ten, limits) = (measure(shape(int(repeats) * times)) for times in (1, 10))
            print(f"{name}: {one:.2f} s and {ten:.2f} s, {ten / one:.1f} times", *sorted(limits), sep="; ", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
