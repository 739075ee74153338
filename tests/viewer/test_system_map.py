import re

from playwright.sync_api import expect

from tests.viewer.bookshop import BOOKSHOP, CHECKOUT_WITH_PAYMENTS, PAYMENTS
from tests.viewer.geometry import flaws, moved, rects
from tests.viewer.live import Live
from tests.viewer.scripted import ScriptedAgent

OPTIONAL_SERVICE = "  admin:\n    image: adminer\n    profiles: [debug]\n    depends_on: [db]\n"


def test_a_system_opens_on_its_parts_and_takes_in_a_new_one_without_stirring(project, viewer):
    live = Live(project, viewer, BOOKSHOP | {"compose.yaml": BOOKSHOP["compose.yaml"] + OPTIONAL_SERVICE}, fragment="")
    written = viewer.arrow("service:orders", "datastore:db", basis="parsed")
    expect(written).to_have_text("writes orders")
    expect(viewer.arrow("service:mailer", "queue:events")).to_have_text("consumes receipts")
    assert flaws(viewer) == []

    def line(source):
        return viewer.page.locator(f'.line[data-source="{source}"][data-target="datastore:db"]')

    expect(viewer.box("service:admin")).to_have_count(0)
    viewer.page.get_by_role("button", name="Filters").click()
    viewer.page.get_by_label("Development tools").check()
    viewer.page.keyboard.press("Escape")
    expect(viewer.box("service:admin", tentative="true")).to_contain_text("development, tentative")
    expect(line("service:admin").locator(".stroke")).not_to_have_css("stroke-dasharray", "none")
    expect(line("service:orders").locator(".stroke")).to_have_css("stroke-dasharray", "none")
    heads = (line(each).locator(".head") for each in ("service:admin", "service:orders"))
    assert len({head.evaluate("head => getComputedStyle(head).fill") for head in heads}) == 2

    before = rects(viewer)
    live.edit({"orders/payments.py": PAYMENTS, "orders/checkout.py": CHECKOUT_WITH_PAYMENTS})
    expect(viewer.arrow("service:orders", "external:api.stripe.com")).to_be_visible()
    assert moved(before, rects(viewer)) == []

    kinds = ("client:storefront", "service:orders", "datastore:db", "queue:events", "external:api.stripe.com")
    outlines = [
        viewer.box(node).locator(".body, .trim").evaluate_all("all => all.map(p => p.getAttribute('d')).join()")
        for node in kinds
    ]
    assert len({re.sub(r"[^A-Za-z]", "", outline) for outline in outlines}) == len(kinds)

    ScriptedAgent(project).prompt().read("catalogue/main.go")
    expect(viewer.reading("service:catalogue")).to_be_visible()
    viewer.expand("service:orders").expand("datastore:db")
    expect(viewer.arrow("service:orders|module:orders/storage.py", "table:db/orders")).to_have_text("writes")
    assert not [flaw for flaw in flaws(viewer) if flaw.startswith(("overlap", "arrow through", "clipped"))]
