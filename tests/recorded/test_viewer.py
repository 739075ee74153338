import pytest
from playwright.sync_api import expect

from tests.recorded.library import anchor, entity, relationship
from tests.viewer.bookshop import BOOKSHOP
from tests.viewer.geometry import flaws
from tests.viewer.live import Live
from tests.viewer.test_panels import AXE

INSERT = anchor("INSERT INTO orders", "orders/storage.py")
PUBLISH = anchor("basic_publish", "orders/checkout.py")
MARKUP = "<img src=x onerror=alert(1)>"
FACTS = {
    "entities": [
        {"kind": "boundary", "name": "Selling", "members": ["orders", "datastore:db"], "confidence": "high"},
        entity("Paid first", INSERT, confidence="speculative"),
    ],
    "relationships": [
        relationship("Paid first", "guards", "table:orders", INSERT, confidence="low"),
        relationship("check_out", "triggers", "send_receipt", PUBLISH),
    ],
    "descriptions": [{"node": "service:mailer", "description": f"Sends receipts. {MARKUP}"}],
    "flows": [
        {
            "name": "Buy a book",
            "steps": [
                {"node": "place_order", "label": "takes the order"},
                {"node": "save_order", "label": "stores it"},
                {"node": "table:orders"},
            ],
        }
    ],
    "perspectives": [{"name": "Mail", "members": ["service:mailer", "queue:events"]}],
}


@pytest.fixture
def live(project, viewer):
    """The facts arrive while the map is open."""
    live = Live(project, viewer, BOOKSHOP)
    live.daemon.post("/api/act/record", {"facts": FACTS})
    live.catch_up()
    return live


def test_boundaries_group_the_map_and_each_claim_shows_its_standing(live, viewer):
    outer = viewer.box("boundary:Selling", basis="agent").locator(".body").bounding_box()
    for member in ("service:orders", "datastore:db"):
        inner = viewer.box(member).locator(".body").bounding_box()
        assert outer["x"] < inner["x"] < inner["x"] + inner["width"] < outer["x"] + outer["width"]
        assert outer["y"] < inner["y"] < inner["y"] + inner["height"] < outer["y"] + outer["height"]
    assert not [flaw for flaw in flaws(viewer) if flaw.startswith(("overlap", "arrow through", "clipped"))]
    expect(viewer.box("invariant:Paid first", tentative="true").locator(".tag")).to_have_text(
        ["speculative", "by an agent"]
    )
    expect(viewer.arrow("invariant:Paid first", "datastore:db", basis="agent")).to_have_text("guards orders · low")
    expect(viewer.arrow("service:orders", "service:mailer", basis="agent")).to_have_text("triggers · medium")

    viewer.box("boundary:Selling").locator(".toggle").dispatch_event("click")
    expect(viewer.arrow("boundary:Selling", "queue:events", basis="parsed")).to_have_text("publishes receipts")
    viewer.expand("boundary:Selling")
    viewer.box("service:mailer").click()
    expect(viewer.inspector.locator(".said")).to_have_text(f"Sends receipts. {MARKUP}")

    live.edit({"orders/storage.py": BOOKSHOP["orders/storage.py"].replace("%s, %s", "%s, %s, now()")})
    expect(viewer.box("invariant:Paid first", stale="true")).to_be_visible()
    viewer.button("Recorded facts, 3 stale").click()
    expect(viewer.page.locator('[data-fact="invariant:Paid first"]')).to_contain_text("orders/storage.py:9 has changed")
    viewer.page.evaluate(AXE.read_text())
    findings = viewer.page.evaluate("axe.run()")["violations"]
    assert not [each["id"] for each in findings if each["impact"] in ("serious", "critical")]


def test_a_perspective_narrows_the_map_and_a_flow_plays_step_by_step(live, viewer):
    page, switcher = viewer.page, viewer.page.get_by_label("Perspective", exact=True)
    switcher.select_option(label="Mail")
    expect(page.locator(".box")).to_have_count(2)
    page.reload()
    expect(switcher).to_have_value("perspective:Mail")
    expect(viewer.arrow("service:mailer", "queue:events")).to_be_visible()

    switcher.select_option(label="Buy a book")
    status = page.get_by_role("region", name="Flow").get_by_role("status")
    expect(viewer.box("table:db/orders", step="current").locator(".tag")).to_have_text("3")
    expect(viewer.button("Play flow")).to_be_visible()
    expect(page.locator(".box")).to_have_count(3)
    expect(page.locator('.label[data-tone="accent"]')).to_have_text(["then", "writes"])
    viewer.button("Previous step").click()
    expect(status).to_have_text("2 of 3 save_order stores it")
    expect(viewer.box("function:orders/storage.py#save_order", step="current")).to_be_visible()
    expect(page.locator(".box[data-step]")).to_have_count(2)

    viewer.button("Close flow").click()
    expect(switcher).to_have_value("perspective:Mail")
    live.daemon.post("/api/act/forget", {"ids": ["Mail"]})
    expect(viewer.box("service:catalogue")).to_be_visible()
