"""The first picture and each expansion in Chromium, on copies of Django that make 100,000 nodes, against one Django.

Times are taken in the page: from navigation or the click, to the frame after the map says that it is settled.

Usage: python benches/viewer.py DJANGO_CHECKOUT
"""

import json
import shutil
import sys
from pathlib import Path
from statistics import median

from playwright.sync_api import Browser, sync_playwright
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


def measure(rig: Rig, browser: Browser) -> tuple[int, list[float], list[float]]:
    """Each visit has an empty cache and no kept positions, so that every level is laid out afresh."""
    first_pictures, expansions = [], []
    with rig.daemon() as client:
        await_idle(client)
        for visit in range(_VISITS):
            token = json.loads(client.request("/api/link", {}))["token"]
            with browser.new_context(viewport={"width": 1440, "height": 900}) as context:
                context.add_init_script(_WATCH)
                page = context.new_page()
                page.goto(f"http://{LOOPBACK}:{client.port}/#token={token}")
                first_pictures.append(page.evaluate("firstPicture") / 1e3)
                for _ in range(_EXPANSIONS_PER_VISIT):
                    page.wait_for_timeout(600)
                    expansions.append(page.evaluate(_EXPAND_LARGEST, visit % 2) / 1e3)
            levels = json.loads(client.request("/api/positions"))
            client.request("/api/positions", {"levels": {id: {"home": {}} for id in levels}})
        return json.loads(client.request("/api/status"))["nodes"], first_pictures, expansions


def main() -> None:
    medians = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for copies in (1, _COPIES):
            with rig_of(Path(sys.argv[1]), copies) as rig:
                nodes, first_pictures, expansions = measure(rig, browser)
            print(f"{nodes:,} nodes: first picture {spread(first_pictures)}; expansion {spread(expansions)}")
            medians.append((median(first_pictures), median(expansions)))
    first, expansion = (large / small for small, large in zip(*medians, strict=True))
    print(f"large over small: first picture {first:.1f} times, expansion {expansion:.1f} times")


if __name__ == "__main__":
    main()
