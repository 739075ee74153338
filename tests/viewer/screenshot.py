"""Makes the README's picture: a real daemon, real hook calls and Chromium, on the sample bookshop.

Usage: python -m tests.viewer.screenshot [docs/map.png]
"""

import sys
import time
from contextlib import closing
from tempfile import TemporaryDirectory

from playwright.sync_api import expect

from tests.support.browser import Viewer, launched
from tests.support.project import ScratchProject
from tests.viewer.bookshop import BOOKSHOP, CHECKOUT_WITH_PAYMENTS, PAYMENTS
from tests.viewer.geometry import flaws
from tests.viewer.live import Live
from tests.viewer.scripted import ScriptedAgent


def use(live, agent, tool, path=None, text=None, seconds=0.5):
    """One call, which takes long enough to have a length on the timeline."""
    call = agent.begin(tool, path)
    time.sleep(seconds)
    if text:
        live.project.write({path: text})
    agent.end(call)
    live.catch_up()


def add_payments(live):
    agent = ScriptedAgent(live.project).prompt()
    use(live, agent, "Read", "orders/api.py")
    helper = agent.subagent("Explore")
    use(live, helper, "Read", "storefront/src/api.ts")
    use(live, agent, "Write", "orders/payments.py", PAYMENTS, seconds=1)
    use(live, helper, "Read", "catalogue/main.go")
    use(live, agent, "Edit", "orders/checkout.py", CHECKOUT_WITH_PAYMENTS, seconds=1)
    agent.begin("Bash", command="pytest")


def main(target="docs/map.png"):
    with (
        TemporaryDirectory() as folder,
        closing(ScratchProject(folder, "bookshop")) as project,
        launched() as browser,
        closing(Viewer(browser, device_scale_factor=1.5)) as viewer,
    ):
        add_payments(Live(project, viewer, BOOKSHOP))
        viewer.button("Tidy").click()
        viewer.arrow("service:orders", "external:api.stripe.com").click()
        expect(viewer.inspector.locator(".cited").first).to_be_visible()
        viewer.button("Fit").click()
        viewer.page.mouse.move(0, 0)
        assert flaws(viewer.settle()) == []
        viewer.page.screenshot(path=target)


if __name__ == "__main__":
    main(*sys.argv[1:])
