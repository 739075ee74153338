"""How soon a daemon answers during a cold scan; then what commands cost with it up, and what it costs when idle.

Usage: python benches/responsiveness.py DJANGO_CHECKOUT
"""

import json
import sys
import time
from collections import defaultdict
from pathlib import Path

import psutil
from rig import GRAPHLIN, Rig, await_event, event_stream, rig_of, spread

from graphlin.daemon.client import Client

_IDLE_S = 240


def during_the_scan(rig: Rig, client: Client) -> None:
    seconds = defaultdict(list)
    with event_stream(client) as stream:
        while not json.loads(client.request("/api/status"))["idle"]:
            for route in ("/api/status", "/api/activity", "/api/graph"):
                began = time.perf_counter()
                client.request(route)
                seconds[route].append(time.perf_counter() - began)
            began = time.perf_counter()
            rig.hook("Read", rig.root / "django/shortcuts.py")
            await_event(stream, "activity")
            seconds["hook to SSE"].append(time.perf_counter() - began)
            time.sleep(0.02)
    for name, measured in seconds.items():
        print(f"during a cold scan, {name}: {spread(measured)}")


def main() -> None:
    with rig_of(Path(sys.argv[1])) as rig, rig.daemon() as client:
        during_the_scan(rig, client)
        print(f"starting Python: {spread([rig.seconds(sys.executable, '-c', '') for _ in range(10)])}")
        for command in (["status"], ["show", "function:django/shortcuts.py#render"]):
            print(f"graphlin {command[0]}: {spread([rig.seconds(GRAPHLIN, *command) for _ in range(10)])}")
        daemon = psutil.Process(client.pid)
        before = sum(daemon.cpu_times()[:4])
        time.sleep(_IDLE_S)
        share = (sum(daemon.cpu_times()[:4]) - before) / _IDLE_S
        print(f"idle: {share:.2%} of a core, {daemon.memory_info().rss / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
