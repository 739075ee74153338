from playwright.sync_api import expect

from tests.viewer.geometry import flaws, moved, rects
from tests.viewer.live import FILES, Live

EVERYTHING_OPEN = "&".join(f"open={id}" for id in ("folder:api", "folder:core", "folder:store", "module:store/rows.py"))


def gap_between(a, b):
    return max(max(a[at] - b[at] - b[size], b[at] - a[at] - a[size]) for at, size in (("x", "width"), ("y", "height")))


def test_a_new_function_file_or_import_moves_no_box(project, viewer):
    live = Live(project, viewer, fragment=EVERYTHING_OPEN)
    edits = {
        "function:store/rows.py#drop": {"store/rows.py": FILES["store/rows.py"] + "\n\ndef drop(id):\n    load(id)\n"},
        "module:core/refunds.py": {"core/refunds.py": "from core.tax import rate\n"},
        "module:api/users.py": {"api/users.py": "from core.tax import rate\n" + FILES["api/users.py"]},
        "folder:jobs": {"jobs/nightly.py": "import api.users\n"},
    }
    for node, files in edits.items():
        before = rects(viewer)
        live.edit(files)
        expect(viewer.box(node)).to_be_attached()
        after = rects(viewer)
        assert moved(before, after) == [], node
        assert [flaw for flaw in flaws(viewer) if not flaw.startswith("off screen")] == []
    assert gap_between(after["module:core/refunds.py"], after["module:core/tax.py"]) < 100


def test_closing_a_box_puts_the_others_back(live, viewer):
    before = rects(viewer)
    viewer.expand("folder:api")
    assert moved(before, rects(viewer))
    viewer.box("folder:api").locator(".toggle").click()
    expect(viewer.box("module:api/users.py")).to_have_count(0)
    viewer.button("Fit").click()
    viewer.settle()
    assert moved(before, rects(viewer)) == []


def test_a_dragged_box_stays_through_reloads_and_restarts_until_tidied(live, viewer):
    page, laid_out = viewer.page, rects(viewer)
    start = laid_out["folder:store"]
    page.mouse.move(start["x"] + 30, start["y"] + 30)
    page.mouse.down()
    page.mouse.move(start["x"] + 30, start["y"] + 180, steps=4)
    page.mouse.up()
    assert moved(laid_out, rects(viewer)) == ["folder:store"]
    expect(viewer.box("folder:store", pinned="true")).to_be_visible()
    expect(viewer.inspector).to_have_count(0)
    live.wait_until_kept(lambda levels: levels.get("system", {}).get("home", {}).get("folder:store", {}).get("pinned"))
    viewer.button("Fit").click()
    dragged = rects(viewer.settle())

    with live.stopped():
        expect(page.get_by_role("alert")).to_contain_text("Disconnected")
    page.reload()
    assert moved(dragged, rects(viewer.settle())) == []

    viewer.button("Tidy").click()
    expect(viewer.box("folder:store", pinned="true")).to_have_count(0)
    assert moved(laid_out, rects(viewer.settle())) == []


def test_boxes_glide_unless_motion_is_reduced(live, viewer):
    expect(viewer.box("folder:api")).to_have_css("transition-duration", "0s")
    viewer.page.emulate_media(reduced_motion="no-preference")
    viewer.page.evaluate(
        "addEventListener('transitionrun', (e) => e.propertyName === 'transform' && (document.title = 'glided'))"
    )
    viewer.expand("folder:api")
    expect(viewer.page).to_have_title("glided")
