from playwright.sync_api import expect

from tests.govern.shop import FILES, config, edit
from tests.viewer.live import Live
from tests.viewer.test_panels import AXE

CHECK = "import sys; sys.exit('two' not in open('notes.txt').read() and 'The note is <b>wrong</b>')"


def test_the_board_follows_tasks_live_and_takes_a_persons_word_on_them(project, viewer):
    live, page = Live(project, viewer, FILES), viewer.page
    expect(viewer.button("Tasks")).to_have_count(0)
    project.write({"graphlin.toml": config(CHECK)})

    def agent(action, **fields):
        return live.daemon.http.post("/api/agent/task", json={"action": action, **fields}).json()

    tokens = [
        agent("open", title=title, paths=["domain/price.py"])["token"] for title in ("Round <i>up</i>", "Add tax")
    ]
    for token, name in zip(tokens, ("max", "min"), strict=True):
        agent("patch", token=token, edits=[edit("domain/price.py", "sum", name)])
    viewer.button("Tasks").click()
    first, second = (page.get_by_role("article", name=id) for id in ("T1", "T2"))
    expect(first.get_by_role("heading")).to_have_text("T1 Round <i>up</i>")
    expect(second.locator(".clash")).to_contain_text("domain/price.py (by T1)")
    first.get_by_text("2 steps, 1 receipt").click()
    expect(first.locator(".receipt")).to_contain_text("domain/price.py")

    viewer.tolerated.append("400")
    first.get_by_role("button", name="Verify").click()
    expect(page.get_by_role("alert")).to_contain_text("Nobody has approved")
    viewer.button("Dismiss").click()
    viewer.button("Allow this command").click()
    expect(viewer.button("Revoke")).to_be_visible()
    first.get_by_role("button", name="Verify").click()
    expect(first.locator("pre")).to_have_text("The note is <b>wrong</b>")
    expect(first).to_contain_text("tests failed")
    page.evaluate(AXE.read_text())
    assert not [v["id"] for v in page.evaluate("axe.run()")["violations"] if v["impact"] in ("serious", "critical")]

    live.daemon.post("/api/act/policy", {"switch": "display_evidence", "on": False})
    expect(first.locator("pre")).to_have_count(0)
    live.daemon.post("/api/act/policy", {"switch": "display_evidence", "on": True, "confirmed": True})
    first.get_by_role("button", name="Verify").click()
    expect(first.locator("pre")).to_have_count(1)

    project.write({"notes.txt": "two"})
    agent("verify", id="T1")
    agent("submit", id="T1")
    expect(viewer.button("Tasks")).to_have_text("1 to review")
    expect(first.locator("pre")).to_have_count(0)
    project.write({"notes.txt": "two, and more"})
    expect(first).to_contain_text("tests void")
    expect(viewer.button("Approve")).to_have_count(0)
    for name in ("Verify", "Submit", "Approve"):
        first.get_by_role("button", name=name).click()
    expect(first).to_have_attribute("data-stage", "converged")

    second.get_by_role("button", name="Reject").click()
    page.keyboard.type("Not this quarter")
    page.keyboard.press("Enter")
    expect(second).to_contain_text("Rejected: Not this quarter")
    first.get_by_role("button", name="domain/price.py").click()
    expect(viewer.box("module:domain/price.py")).to_be_visible()
