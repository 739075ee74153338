"""A daemon's first picture, and its memory over many edits and diffs.

Usage: python benches/daemon_life.py CHECKOUT [--edits N]
"""

import json
import time
from argparse import ArgumentParser
from pathlib import Path

from edit_latency import edits
from rig import GRAPHLIN, await_event, await_idle, event_stream, rig_of

_EDITS_PER_DIFF = 23
_EDITS_PER_REPORT = 100


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("--edits", type=int, default=600)
    args = parser.parse_args()
    with rig_of(args.checkout) as rig:
        began = time.perf_counter()
        with rig.daemon() as client:
            while not (parts := json.loads(client.request("/api/graph?view=system"))["nodes"]):
                time.sleep(0.05)
            print(f"first picture, with {len(parts)} parts: {time.perf_counter() - began:.1f} s")
            await_idle(client)
            print(f"whole map: {time.perf_counter() - began:.1f} s, {rig.daemon_megabytes('VmRSS'):.0f} MB")
            with event_stream(client) as stream:
                for done, (file, _) in enumerate(edits(rig, args.edits), 1):
                    rig.hook("Edit", file)
                    await_event(stream, "patch", "reset")
                    if done % _EDITS_PER_DIFF == 0:
                        rig.seconds(GRAPHLIN, "diff")
                    if done % _EDITS_PER_REPORT == 0:
                        memory = f"{rig.daemon_megabytes('VmRSS'):.0f} MB, at most {rig.daemon_megabytes():.0f} MB"
                        print(f"after {done} edits and {done // _EDITS_PER_DIFF} diffs: {memory}", flush=True)


if __name__ == "__main__":
    main()
