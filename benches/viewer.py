"""The first picture and each expansion in Chromium, on copies of Django that make 100,000 nodes, against one Django.

Times are taken in the page: from navigation or the click, to the frame after the map says that it is settled.

Usage: python benches/viewer.py DJANGO_CHECKOUT
"""

import json
import shutil
import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median

import psutil
from playwright.sync_api import Browser, CDPSession, sync_playwright
from rig import Rig, await_idle, rig_of, spread

from graphlin.daemon.client import LOOPBACK

_COPIES = 9
_VISITS = 5
_EXPANSIONS_PER_VISIT = 4

_WATCH = """
window.nextPicture = () => new Promise((resolve) => {
  const observer = new MutationObserver(() => {
    if (!document.querySelector('.map[data-settled="true"] .box')) return;
    observer.disconnect();
    requestAnimationFrame(() => setTimeout(() => resolve(performance.now())));
  });
  observer.observe(document, { subtree: true, attributeFilter: ["data-settled"] });
});
window.firstPicture = nextPicture();
"""

_EXPAND_LARGEST = """async (rank) => {
  const files = (box) => parseInt(box.querySelector(".subtitle").textContent.replaceAll(",", ""));
  const folders = [...document.querySelectorAll('.box.closed[data-kind="folder"]')].sort((a, b) => files(b) - files(a));
  const [began, drawn] = [performance.now(), nextPicture()];
  folders[rank].querySelector(".toggle").dispatchEvent(new MouseEvent("click", { bubbles: true }));
  return await drawn - began;
}"""


class Stopwatch:
    """Gathers each step's time in the page, and the CPU time of the daemon and of the page's main thread."""

    def __init__(self, daemon: psutil.Process) -> None:
        self._daemon = daemon
        self.elapsed: defaultdict[str, list[float]] = defaultdict(list)
        self.cpu: defaultdict[str, list[float]] = defaultdict(list)

    @contextmanager
    def step(self, name: str, tools: CDPSession) -> Iterator[list[float]]:
        def cpu() -> float:
            page = {metric["name"]: metric["value"] for metric in tools.send("Performance.getMetrics")["metrics"]}
            return float(page["TaskDuration"]) + sum(self._daemon.cpu_times()[:2])

        before = cpu()
        yield self.elapsed[name]
        self.cpu[name].append(cpu() - before)


def measure(rig: Rig, browser: Browser) -> Stopwatch:
    """Each visit has an empty cache and no kept positions, so that every level is laid out afresh."""
    with rig.daemon() as client:
        await_idle(client)
        print(f"{json.loads(client.request('/api/status'))['nodes']:,} nodes")
        watch = Stopwatch(psutil.Process(client.pid))
        for visit in range(_VISITS):
            token = json.loads(client.request("/api/link", {}))["token"]
            with browser.new_context(viewport={"width": 1440, "height": 900}) as context:
                context.add_init_script(_WATCH)
                page = context.new_page()
                tools = context.new_cdp_session(page)
                tools.send("Performance.enable", {"timeDomain": "threadTicks"})
                with watch.step("first picture", tools) as times:
                    page.goto(f"http://{LOOPBACK}:{client.port}/#token={token}")
                    times.append(page.evaluate("firstPicture") / 1e3)
                for _ in range(_EXPANSIONS_PER_VISIT):
                    page.wait_for_timeout(600)
                    with watch.step("expansion", tools) as times:
                        times.append(page.evaluate(_EXPAND_LARGEST, visit % 2) / 1e3)
            levels = json.loads(client.request("/api/positions"))
            client.request("/api/positions", {"levels": {id: {"home": {}} for id in levels}})
    for name, times in watch.elapsed.items():
        print(f"  {name}: {spread(times)}; CPU {spread(watch.cpu[name])}")
    return watch


def main() -> None:
    watches = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for copies in (1, _COPIES):
            with rig_of(Path(sys.argv[1]), copies) as rig:
                watches.append(measure(rig, browser))
    small, large = (watch.elapsed for watch in watches)
    for name in small:
        print(f"{name}, large over small: {median(large[name]) / median(small[name]):.1f} times")


if __name__ == "__main__":
    main()
