from pathlib import Path

from playwright.sync_api import expect

from tests.viewer.live import FILES, Live
from tests.viewer.scripted import ScriptedAgent

AXE = Path(__file__).parents[2] / "web/node_modules/axe-core/axe.min.js"


def test_the_inspector_leads_from_an_arrow_to_its_lines_and_from_a_box_to_its_impact(live, viewer):
    inspector = viewer.inspector
    viewer.arrow("folder:api", "folder:core").click()
    expect(inspector.locator(".chips .chip")).to_have_text(["arrow", "parsed", "accepted", "current"])
    expect(inspector.locator(".cited").first).to_have_text("return total(order)")
    expect(inspector.locator(".cited .token-keyword").first).to_have_text("return")
    link = inspector.get_by_role("link", name="Open api/orders.py:7 in VS Code")
    expect(link).to_have_attribute("href", f"vscode://file{live.project.root}/api/orders.py:7")

    inspector.get_by_role("button", name="total", exact=True).click()
    expect(inspector.get_by_role("heading", level=2)).to_have_text("total")
    expect(inspector.locator("section", has_text="Used by")).to_contain_text("place")
    viewer.button("Show what depends on this").click()
    expect(inspector.locator("section", has_text="Impact")).to_contain_text("test_place")
    expect(viewer.box("folder:api")).to_contain_text("affected")


def test_code_lost_to_a_syntax_error_looks_stale(project, viewer):
    live = Live(project, viewer, fragment="in=folder:store&in=module:store/rows.py")
    live.edit({"store/rows.py": FILES["store/rows.py"].replace("def load(id):", "de load(id:")})
    lost = viewer.box("function:store/rows.py#load", stale="true")
    expect(lost).to_contain_text("stale")
    expect(lost.locator(".body")).not_to_have_css("stroke-dasharray", "none")
    lost.click()
    expect(viewer.inspector).to_contain_text("the files cannot confirm it now")


def test_status_shows_gaps_and_sets_the_switches(project, viewer):
    files = FILES | {"core/broken.py": "from .nowhere import thing\n\ndef f(:\n"}
    live, page = Live(project, viewer, files), viewer.page
    ScriptedAgent(project).send("NoSuchEvent")
    viewer.button("Live").click()
    status = page.get_by_role("complementary", name="Status")
    for name in ("Unresolved imports", "Files with syntax errors", "Unknown events"):
        expect(status.locator("dl > div", has_text=name).locator("dd")).to_have_text("1")
    expect(status.locator(".gaps")).to_contain_text("core/broken.py")

    status.get_by_label("Show source lines").click()
    expect(status.get_by_label("Show source lines")).not_to_be_checked()
    viewer.arrow("folder:api", "folder:core").click()
    expect(viewer.inspector).to_contain_text("Source lines are hidden")

    viewer.button("Live").click()
    status.get_by_label("Show source lines").click()
    assert live.daemon.status()["policy"]["display_evidence"] is False
    viewer.button("Turn on").click()
    expect(status.get_by_label("Show source lines")).to_be_checked()

    viewer.arrow("folder:api", "folder:core").click()
    expect(viewer.inspector.locator(".cited").first).to_be_visible()
    project.run("policy", "display_evidence", "off")
    expect(viewer.inspector.locator("pre")).to_have_count(0)


def test_a_scan_shows_its_progress(project, viewer):
    body = "".join(f"def f{n}():\n    return f{n + 1}()\n" for n in range(12))
    Live(project, viewer)
    watch = "(pill) => new MutationObserver(() => pill.querySelector('progress') && (document.title = 'scanned'))"
    viewer.page.locator(".pill").evaluate(f"{watch}.observe(pill, {{ childList: true }})")
    project.write({f"../elsewhere/m{n}.py": body for n in range(600)})
    (project.root / "../elsewhere").rename(project.root / "arrived")
    expect(viewer.page).to_have_title("scanned")


def test_axe_finds_nothing_serious_in_either_theme(live, viewer):
    page = viewer.page
    page.evaluate(AXE.read_text())
    ScriptedAgent(live.project).prompt().write("core/tax.py", "def rate():\n    return 2\n")
    live.catch_up()
    viewer.button("Changes").click()

    def findings():
        found = page.evaluate("axe.run()")["violations"]
        return [(v["id"], v["nodes"][0]["html"]) for v in found if v["impact"] in ("serious", "critical")]

    backgrounds = set()
    for theme in ("light", "dark"):
        page.keyboard.press("?")
        page.get_by_label("Theme").select_option(theme)
        backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
        viewer.arrow("folder:api", "folder:core").click()
        expect(viewer.inspector.locator(".cited").first).to_be_visible()
        assert findings() == []
        viewer.button("Live").click()
        viewer.button("Pause").click()
        page.get_by_role("combobox", name="Search").fill("r")
        expect(page.get_by_role("listbox").get_by_role("option").first).to_be_visible()
        assert findings() == []
        viewer.button("Return to live").click()
    assert len(backgrounds) == 2
