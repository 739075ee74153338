"""The viewer lists the repository's worktrees, switches among them, and says when its own folder has gone."""

import shutil

from playwright.sync_api import expect

from graphlin.store.folder import try_lock
from tests.support.daemon import wait_for
from tests.support.worktrees import add_worktree
from tests.viewer.live import FILES, Live
from tests.viewer.scripted import ScriptedAgent


def listed(viewer):
    return viewer.page.get_by_role("list", name="Worktrees").get_by_role("button")


def test_worktrees_and_their_agents_are_listed_live_and_open_in_the_same_tab(live, viewer):
    page, project = viewer.page, live.project
    switcher = page.get_by_title("Worktrees")
    project.commit()
    page.keyboard.press("?")
    page.get_by_label("Theme").select_option("dark")
    expect(switcher).to_have_count(0)

    busy = add_worktree(project, "busy", "<b>fix</b>")
    add_worktree(project, "quiet").write({"quiet/only.py": ""})
    agent = ScriptedAgent(busy).prompt().read("core/tax.py")
    expect(switcher).to_have_text("main1 agent elsewhere")
    switcher.click()
    expect(listed(viewer)).to_contain_text(["main", "<b>fix</b>claude working", "quiet"])
    busy.git("switch", "-q", "--detach")
    expect(listed(viewer).nth(1)).to_contain_text("busy (detached)")

    listed(viewer).nth(1).click()
    expect(page).to_have_title("busy · Graphlin")
    expect(viewer.reading("folder:core")).to_be_visible()
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")
    agent.stop()

    switcher.click()
    listed(viewer).nth(2).click()
    expect(viewer.box("folder:quiet")).to_be_visible()
    switcher.click()
    expect(listed(viewer).nth(1)).to_contain_text("claude waiting")
    page.go_back()
    expect(page).to_have_title("busy · Graphlin")
    expect(viewer.button("Live")).to_be_visible()
    assert len(viewer.context.pages) == 1


def test_the_page_of_a_removed_worktree_says_so_and_offers_the_others(project, viewer):
    project.write(FILES).commit()
    other = add_worktree(project, "other")
    daemon = Live(other, viewer).daemon
    viewer.tolerated += ["410"]
    shutil.rmtree(other.root)
    for show in (lambda: None, viewer.page.reload):
        show()
        expect(viewer.button("Folder gone")).to_be_visible()
        expect(viewer.page.get_by_role("alert")).to_contain_text(f"{other.root} was moved or deleted")
        expect(listed(viewer)).to_have_count(1)
    wait_for(lambda: try_lock(other.state_dir)).close()
    assert daemon.http.get("/api/graph").status_code == 410

    listed(viewer).click()
    expect(viewer.page).to_have_title("project · Graphlin")
    expect(viewer.box("folder:api")).to_be_visible()
    wait_for(lambda: not daemon.is_alive())


def test_the_page_of_a_moved_project_keeps_saying_so_after_the_daemon_ends(live, viewer):
    viewer.tolerated += ["net::ERR_", "410"]
    live.project.root.rename(live.project.root.with_name("renamed"))
    with viewer.page.expect_event("requestfailed", lambda request: request.url.endswith("/api/status")):
        wait_for(lambda: not live.daemon.is_alive())
    expect(viewer.button("Folder gone")).to_be_visible()
    expect(viewer.box("folder:api")).to_be_visible()
    expect(listed(viewer)).to_have_count(0)
