"""How many of the boxes on screen move when a function, a file or an import is added to Django.

Each visit opens the folders down to a module picked at random, and that module. Then come nine edits in and beside it.

Usage: python benches/stillness.py DJANGO_CHECKOUT
"""

import json
import random
import shutil
import sys
from collections.abc import Iterator
from math import dist
from pathlib import Path
from urllib.parse import urlencode

from playwright.sync_api import Page, sync_playwright
from rig import await_idle, rig_of

from graphlin.daemon.client import LOOPBACK

_VISITS = 60
_ROUNDS = 3
_CORNERS = """() => Object.fromEntries([...document.querySelectorAll(".box")].map((box) => {
  const { x, y } = box.querySelector(".body").getBoundingClientRect();
  return [box.dataset.id, [x, y]];
}))"""


def edits(module: Path, name: str) -> Iterator[tuple[str, Path, str]]:
    for number in range(_ROUNDS):
        yield "function", module, f"\n\ndef added_{number}():\n    pass\n"
        yield "file", module.with_name(f"{module.stem}_{number}.py"), f"import {name}\n"
        yield "import", module, f"\nimport {name}_{number}\n"


def corners(page: Page, revision: int) -> dict[str, list[float]]:
    page.wait_for_selector(f'.map[data-settled="true"][data-revision="{revision}"]', state="attached")
    return dict(page.evaluate(_CORNERS))


def main() -> None:
    moves: dict[str, list[tuple[int, int]]] = {}
    with sync_playwright() as playwright, rig_of(Path(sys.argv[1])) as rig, rig.daemon() as client:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        await_idle(client)
        revision = json.loads(client.request("/api/status"))["revision"]
        modules = sorted(file for file in rig.root.rglob("*.py") if b"\ndef " in file.read_bytes())
        for module in random.Random(0).sample(modules, _VISITS):
            path = module.relative_to(rig.root)
            opened = [("open", f"folder:{folder}") for folder in path.parents[:-1]] + [("open", f"module:{path}")]
            token = json.loads(client.request("/api/link", {}))["token"]
            with browser.new_page(viewport={"width": 1440, "height": 900}, reduced_motion="reduce") as page:
                page.goto(f"http://{LOOPBACK}:{client.port}/#{urlencode([('token', token), *opened])}")
                after = corners(page, revision)
                for kind, file, text in edits(module, ".".join(path.with_suffix("").parts)):
                    with file.open("a") as stream:
                        stream.write(text)
                    revision += 1
                    before, after = after, corners(page, revision)
                    moved = [id for id in before if id in after and dist(before[id], after[id]) > 1]
                    moves.setdefault(kind, []).append((len(moved), len(before)))
    for kind, counts in moves.items():
        shares = [moved / shown for moved, shown in counts]
        print(f"adding one {kind}, {len(shares)} times: {sum(map(bool, shares))} moved a box, worst {max(shares):.1%}")


if __name__ == "__main__":
    main()
