"""A cold scan against `codegraph init`, peak memory, and a scan with nothing changed.

Usage: python benches/scan.py CHECKOUT [--codegraph EXECUTABLE]
"""

from argparse import ArgumentParser
from pathlib import Path
from statistics import median

from rig import GRAPHLIN, rig_of


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("--codegraph", help="from the npm package @colbymchenry/codegraph")
    parser.add_argument("--runs", type=int, default=5)
    args = parser.parse_args()
    cold, unchanged, peer = [], [], []
    with rig_of(args.checkout) as rig:
        memory = rig.peak_megabytes(GRAPHLIN, "scan")
        for _ in range(args.runs):
            rig.forget()
            cold.append(rig.seconds(GRAPHLIN, "scan"))
            unchanged.append(rig.seconds(GRAPHLIN, "scan"))
            if args.codegraph:
                peer.append(rig.seconds(args.codegraph, "init", "-y"))
    print(f"cold scan: {median(cold):.2f} s, peak {memory:.0f} MB over all processes")
    print(f"nothing changed: {median(unchanged):.2f} s, {median(unchanged) / median(cold):.2f} of the cold time")
    if peer:
        print(f"codegraph init: {median(peer):.2f} s, {median(peer) / median(cold):.2f} times as long")


if __name__ == "__main__":
    main()
