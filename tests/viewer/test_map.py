from playwright.sync_api import expect

from tests.viewer.geometry import flaws
from tests.viewer.live import FILES, Live


def test_boxes_open_in_place_and_drill_down(live, viewer):
    expect(viewer.arrow("folder:api", "folder:store")).to_have_text("uses ×4")
    expect(viewer.box("folder:tests")).to_have_count(0)
    assert flaws(viewer) == []

    viewer.box("folder:api").hover()
    viewer.box("folder:api").locator(".toggle").click()
    expect(viewer.arrow("module:api/orders.py", "folder:store")).to_have_text("uses ×2")
    viewer.settle()
    assert flaws(viewer) == []

    viewer.box("module:api/orders.py").dblclick()
    crumbs = viewer.page.get_by_role("navigation").get_by_role("button")
    expect(crumbs).to_have_text(["project", "api", "orders.py"])
    expect(viewer.arrow("function:api/orders.py#place", "folder:core")).to_have_text("calls")
    expect(viewer.box("folder:core", outside="true")).to_be_visible()

    crumbs.nth(1).click()
    expect(viewer.box("module:api/users.py")).to_be_visible()
    viewer.page.go_back()
    expect(viewer.box("function:api/orders.py#place")).to_be_visible()


def test_a_tangle_shows_its_strongest_arrows_and_says_so(project, viewer):
    names = "abcdefgh"
    files = {f"{a}/code.py": "".join(f"import {b}.code\n" for b in names if b != a) for a in names}
    Live(project, viewer, files)
    labels = viewer.page.locator(".map .label")
    shown = labels.count()
    assert 7 <= shown < 20
    expect(viewer.page.get_by_text(f"Showing the {shown} strongest of 56 arrows")).to_be_visible()
    assert flaws(viewer) == []

    viewer.box("folder:c").click()
    expect(viewer.page.locator('.label[data-emphasis="lit"]')).to_have_count(14)
    viewer.button("Show all").click()
    expect(labels).to_have_count(56)
    assert not [flaw for flaw in flaws(viewer) if flaw.startswith("arrow through")]


def test_search_filters_keys_and_links(live, viewer):
    page = viewer.page
    page.keyboard.press("/")
    page.keyboard.type("rate")
    page.keyboard.press("Enter")
    selected = page.locator('.box[aria-pressed="true"]')
    expect(selected).to_have_attribute("data-node", "function:core/tax.py#rate")

    page.reload()
    expect(viewer.inspector.get_by_role("heading", name="rate")).to_be_visible()
    page.keyboard.press("Backspace")
    page.keyboard.press("Backspace")
    expect(page.get_by_role("navigation").get_by_role("button")).to_have_count(1)

    page.goto(f"{live.daemon.address}/#open=&select=folder:api")
    viewer.settle()
    page.keyboard.press("Space")
    expect(viewer.box("module:api/users.py")).to_be_visible()
    page.keyboard.press("ArrowDown")
    expect(selected).to_have_attribute("data-kind", "module")
    page.keyboard.press("Enter")
    expect(page.locator('.box[data-kind="function"]')).to_have_count(1)

    page.goto(f"{live.daemon.address}/#node=module:tests/test_orders.py")
    expect(selected).to_have_attribute("data-node", "module:tests/test_orders.py")
    expect(viewer.button("Files")).to_have_attribute("aria-pressed", "true")

    page.goto(f"{live.daemon.address}/#files=1&open=")
    viewer.button("Filters").click()
    expect(viewer.box("folder:tests")).to_be_visible()
    page.get_by_label("Tests", exact=True).uncheck()
    page.get_by_label("Third-party packages").check()
    page.get_by_role("checkbox", name="calls").uncheck()
    expect(viewer.arrow("folder:api", "folder:store")).to_have_text("imports ×2")
    expect(viewer.arrow("folder:store", "package:python/requests")).to_be_visible()
    expect(viewer.box("folder:tests")).to_have_count(0)


def test_an_empty_project_says_what_to_do_and_hostile_names_stay_text(project, viewer):
    live = Live(project, viewer, {}, fragment="")
    expect(viewer.page.get_by_text("Add code and it appears as you save")).to_be_visible()
    expect(viewer.page.get_by_text("graphlin install claude")).to_be_visible()

    name = "<img src=x onerror=alert(1)>.py"
    live.edit({name: 'def f():\n    return "</pre><img src=x>"\n', **FILES})
    expect(viewer.box(f"module:{name}").locator(".name")).to_have_text(name)
    viewer.box(f"module:{name}").click()
    expect(viewer.inspector.get_by_role("heading", level=2)).to_have_text(name)
    assert viewer.page.locator("img").count() == 0


def test_direction_controls_cannot_reorder_a_name(project, viewer):
    name, shown = "bill\u202esj.py", r"bill\u202esj.py"
    Live(project, viewer, {name: "def f():\n    return 1\n"})
    expect(viewer.box(f"module:{name}").locator(".name")).to_have_text(shown)
    assert flaws(viewer) == []
    viewer.box(f"module:{name}").click()
    expect(viewer.inspector.get_by_role("heading", level=2)).to_have_text(shown)
    assert "\u202e" not in viewer.page.locator("#root").text_content()
