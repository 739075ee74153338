from playwright.sync_api import expect

from tests.viewer.scripted import ScriptedAgent


def test_scrubbing_playing_and_returning_to_live(live, viewer):
    page, first = viewer.page, live.daemon.status()["revision"]
    live.edit({"jobs/nightly.py": "import core.tax\n"})
    latest = live.edit({"mail/send.py": "import core.tax\n"})
    ScriptedAgent(live.project).prompt().read("core/tax.py")
    expect(page.locator(".marker")).to_be_visible()

    page.get_by_role("slider", name="Revision").fill(str(first))
    viewer.settle(first)
    expect(viewer.box("folder:jobs")).to_have_count(0)
    expect(page.get_by_role("status")).to_contain_text(f"Not live. Revision {first}")
    expect(page.locator(".pill")).to_have_text("Replay")
    expect(page.locator(".marker")).to_have_count(0)

    viewer.button("Play").click()
    expect(page.locator(".pill")).to_have_text("Live")
    viewer.settle(latest)

    viewer.button("Pause").click()
    live.project.write({"late/news.py": "import core.tax\n"})
    expect(page.get_by_role("status")).to_contain_text("behind")
    expect(viewer.box("folder:late")).to_have_count(0)
    viewer.button("Return to live").click()
    expect(viewer.box("folder:late")).to_be_visible()


def test_the_page_comes_back_with_the_daemon(live, viewer):
    with live.stopped():
        expect(viewer.page.locator(".pill")).to_have_text("Disconnected")
        expect(viewer.page.get_by_role("alert")).to_contain_text("not live")
        live.project.write({"jobs/nightly.py": "import core.tax\n"})
    expect(viewer.box("folder:jobs")).to_be_visible()
    expect(viewer.page.locator(".pill")).to_have_text("Live")
    ScriptedAgent(live.project).prompt().read("jobs/nightly.py")
    expect(viewer.reading("folder:jobs")).to_be_visible()

    viewer.tolerated += ["401"]
    viewer.context.clear_cookies()
    viewer.page.reload()
    expect(viewer.page.get_by_role("alert")).to_contain_text("graphlin open")
    viewer.open(live.daemon.link())
    expect(viewer.page.locator(".pill")).to_have_text("Live")
