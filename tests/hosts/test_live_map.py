"""The main job: a real agent edits a real repository, and the browser follows."""

import json
from contextlib import closing

from playwright.sync_api import expect

from tests.support.agents import Claude
from tests.support.browser import Viewer, launched

FILES = {
    "shop/app.py": "from shop import orders\n\n\ndef main():\n    return orders.place()\n",
    "shop/orders.py": "def place():\n    return 1\n",
    "shop/legacy.py": "def unused():\n    pass\n",
}
APP, ORDERS, CACHE, LEGACY = (f"module:shop/{name}.py" for name in ("app", "orders", "cache", "legacy"))


def test_the_map_follows_each_step_of_claude_code(project):
    project.write(FILES).commit()
    project.run("install", "claude", "--no-mcp")
    daemon = project.start()

    with launched() as browser, closing(Viewer(browser)) as viewer, Claude(project).session() as agent:
        viewer.open(daemon.link())
        expect(viewer.arrow(APP, ORDERS)).to_be_attached()
        expect(viewer.box(LEGACY)).to_be_visible()

        agent.read("shop/orders.py")
        expect(viewer.reading(ORDERS)).to_be_visible()

        agent.write("shop/cache.py", "def get():\n    return 1\n")
        expect(viewer.editing(CACHE)).to_be_visible()
        expect(viewer.arrow(ORDERS, CACHE)).to_have_count(0)

        agent.edit("shop/orders.py", "def place():", "from shop import cache\n\n\ndef place():\n    cache.get()")
        expect(viewer.editing(ORDERS)).to_be_visible()
        expect(viewer.arrow(ORDERS, CACHE)).to_be_attached()

        agent.shell("rm shop/legacy.py")
        expect(viewer.box(LEGACY)).to_have_count(0)

        assert agent.say() is None
        expect(viewer.editing(ORDERS)).to_have_count(0)
        expect(viewer.touched(ORDERS, "edited")).to_be_visible()
        expect(viewer.calls()).to_have_count(4)

    calls = daemon.get("/api/activity")["calls"]
    assert [(call["category"], call["outcome"], len(call["revisions"])) for call in calls] == [
        ("read", "succeeded", 0),
        ("edit", "succeeded", 1),
        ("edit", "succeeded", 1),
        ("shell", "succeeded", 0),
    ]
    assert "graphlin" not in json.dumps(agent.model.requests).lower()
