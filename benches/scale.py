"""Ten times Django against Django: the time and memory of a cold scan, and the latency of an edit.

Usage: python benches/scale.py DJANGO_CHECKOUT
"""

import sys
from pathlib import Path
from statistics import median

from edit_latency import latencies
from rig import GRAPHLIN, rig_of

_RUNS = 5


def measure(checkout: Path, copies: int) -> dict[str, float]:
    with rig_of(checkout, copies) as rig:
        memory = rig.peak_megabytes(GRAPHLIN, "scan")
        cold = []
        for _ in range(_RUNS):
            rig.forget()
            cold.append(rig.seconds(GRAPHLIN, "scan"))
        return {
            "cold scan, s": median(cold),
            "peak memory, MB": memory,
            "nothing changed, s": rig.seconds(GRAPHLIN, "scan"),
            "edit, median ms": median(latencies(rig, 40, hooked=True)) * 1e3,
        }


def main() -> None:
    one, ten = (measure(Path(sys.argv[1]), copies) for copies in (1, 10))
    for name, figure in one.items():
        print(f"{name}: {figure:.2f} and {ten[name]:.2f}, {ten[name] / figure:.1f} times")


if __name__ == "__main__":
    main()
