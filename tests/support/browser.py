"""The viewer in real Chromium. A test fails if the page logs an error or asks for anything off loopback."""

import json
import shutil
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

PATIENCE_MS = 30_000
SCREEN = {"width": 1440, "height": 900}

expect.set_options(timeout=PATIENCE_MS)


@contextmanager
def launched():
    executable = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    assert executable, "Chromium is not on PATH; install it"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=executable)
        yield browser
        browser.close()


class Viewer:
    """One browser tab. Boxes are named by node id, such as `module:app/main.py`; the locators are for `expect`."""

    def __init__(self, browser, **options):
        self.context = browser.new_context(**{"viewport": SCREEN, "reduced_motion": "reduce"} | options)
        self.context.set_default_timeout(PATIENCE_MS)
        self.page = self.context.new_page()
        self.problems = []
        self.tolerated = []
        """Parts of console errors that the test provokes."""
        self.page.on("console", lambda message: message.type == "error" and self.problems.append(message.text))
        self.page.on("pageerror", lambda error: self.problems.append(f"{error}\n{error.stack}"))
        self.context.on("request", self._check_request)
        self.inspector = self.page.get_by_role("complementary", name="Inspector")

    def _check_request(self, request):
        url = urlsplit(request.url)
        if url.scheme not in ("file", "data", "blob") and url.hostname != "127.0.0.1":
            self.problems.append(f"request off loopback: {request.url}")

    def open(self, link):
        self.page.goto(link)
        return self.settle()

    def settle(self, revision=None):
        """Waits until the picture is the one asked for and, if one is given, shows this revision."""
        at = "" if revision is None else f'[data-revision="{revision}"]'
        self.page.wait_for_selector(f'.map[data-settled="true"]{at}', state="attached")
        return self

    def box(self, node, **data):
        """Keywords narrow it by data attribute: `change="added"`, `stale="true"`, `basis="agent"`."""
        return self.page.locator(".box" + _attributes(node=node, **data))

    def reading(self, node):
        """The box while it, or a file in it, is the last that a working agent read."""
        return self.box(node, activity="reading")

    def editing(self, node):
        return self.box(node, activity="editing")

    def touched(self, node, how):
        """The box once the latest turn has `read` or `edited` it. This outlasts the turn."""
        return self.box(node, touched=how)

    def arrow(self, source, target, **data):
        """The label of the arrow between two boxes. Inside a service, a box's id is `service:NAME|NODE`."""
        return self.page.locator(".label" + _attributes(id=f"{source} → {target}", **data))

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def calls(self):
        """The entries of the activity list, newest first, with `data-category` and `data-outcome`."""
        if not self.page.get_by_role("complementary", name="Activity").count():
            self.button("Activity").click()
        return self.page.locator(".calls > li")

    def expand(self, node):
        self.box(node).locator(".toggle").dispatch_event("click")
        expect(self.box(node)).to_have_attribute("aria-expanded", "true")
        return self.settle()

    def close(self):
        self.context.close()
        problems = [problem for problem in self.problems if not any(part in problem for part in self.tolerated)]
        assert not problems, problems


def _attributes(**data):
    return "".join(f"[data-{name}={json.dumps(value, ensure_ascii=False)}]" for name, value in data.items())


@pytest.fixture(scope="module")
def chromium():
    """Not for the whole session: Playwright keeps an asyncio loop running in the thread, and only one can."""
    with launched() as browser:
        yield browser


@pytest.fixture
def viewer(chromium):
    tab = Viewer(chromium)
    yield tab
    tab.close()
