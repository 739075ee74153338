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


def test_a_person_confirms_a_stale_fact_on_today_s_lines_and_forgets_another(live, viewer):
    live.edit({"orders/storage.py": "\n" + BOOKSHOP["orders/storage.py"].replace("%s, %s", "%s, %s, now()")})
    viewer.button("Recorded facts, 3 stale").click()
    fact = viewer.page.locator('[data-fact="invariant:Paid first"]')
    fact.get_by_role("button", name="Confirm…").click()
    expect(fact.locator(".source-line.cited")).to_contain_text("now()")
    fact.get_by_role("button", name="It still holds").click()
    expect(viewer.button("Recorded facts, 2 stale")).to_be_visible()
    expect(viewer.box("invariant:Paid first", stale="true")).to_have_count(0)

    fact.get_by_role("button", name="Forget…").click()
    fact.get_by_role("button", name="Forget", exact=True).click()
    expect(viewer.box("invariant:Paid first")).to_have_count(0)
    expect(viewer.button("Recorded facts, 1 stale")).to_be_visible()


def test_the_list_has_every_fact(live, viewer):
    live.daemon.post("/api/act/record", {"facts": {"entities": [entity(f"Rule {n}", INSERT) for n in range(2_010)]}})
    viewer.button("Recorded facts").click()
    viewer.button("Show more (11 facts left)").click()
    expect(viewer.page.locator(".fact")).to_have_count(2_017)
    viewer.page.get_by_label("Filter the facts").fill("rule 1999")
    expect(viewer.page.locator(".fact .row-name")).to_have_text(["Rule 1999"])


@pytest.mark.parametrize(
    ("old", "new", "pinned", "moved"),
    [
        ("store", "rows", "folder:store", "folder:rows"),
        ("core/tax.py", "core/vat.py", "module:core/tax.py", "module:core/vat.py"),
    ],
)
def test_a_pinned_box_stays_where_it_is_when_its_code_is_renamed(project, viewer, old, new, pinned, moved):
    live, mouse = Live(project, viewer, fragment="open=folder:core"), viewer.page.mouse
    start = viewer.box(pinned).bounding_box()
    mouse.move(start["x"] + 30, start["y"] + 20)
    mouse.down()
    mouse.move(start["x"] + 330, start["y"] + 60, steps=4)
    mouse.up()
    live.wait_until_kept(lambda levels: any(each["home"].get(pinned, {}).get("pinned") for each in levels.values()))
    place = viewer.box(pinned).get_attribute("style")
    (project.root / old).rename(project.root / new)
    live.catch_up()
    expect(viewer.box(moved, pinned="true")).to_have_attribute("style", place)
    viewer.page.reload()
    expect(viewer.box(moved, pinned="true")).to_be_visible()
