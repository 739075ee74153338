import re

from playwright.sync_api import expect

from tests.viewer.live import FILES
from tests.viewer.scripted import ScriptedAgent

TAX = "def rate():\n    return 1.2\n\n\ndef exempt():\n    return 0\n"


def test_each_agent_has_a_marker_a_colour_and_a_trail(live, viewer):
    agent = ScriptedAgent(live.project).prompt().read("api/users.py")
    expect(viewer.reading("folder:api")).to_be_visible()
    viewer.expand("folder:api")
    expect(viewer.reading("module:api/users.py")).to_be_visible()

    helper = agent.subagent("Explore").read("store/rows.py")
    agent.write("core/tax.py", TAX)
    expect(viewer.editing("folder:core")).to_be_visible()
    markers = viewer.page.locator(".marker")
    expect(markers).to_have_text([re.compile("editing tax.py"), "Explore · reading rows.py"])
    colours = markers.locator(".ring").evaluate_all("rings => rings.map(ring => getComputedStyle(ring).stroke)")
    assert len(set(colours)) == 2

    helper.stop()
    agent.stop()
    expect(markers).to_have_count(0)
    expect(viewer.touched("module:api/users.py", "read")).to_be_visible()
    expect(viewer.touched("folder:core", "edited")).to_be_visible()
    expect(viewer.calls()).to_have_count(3)

    agent.prompt()
    expect(viewer.page.locator(".box[data-touched]")).to_have_count(0)


def test_follow_opens_the_way_to_the_agent(live, viewer):
    viewer.button("Follow").click()
    agent = ScriptedAgent(live.project).prompt().read("core/tax.py")
    expect(viewer.reading("module:core/tax.py")).to_be_in_viewport()
    agent.write("jobs/nightly.py", "import core.tax\n")
    expect(viewer.editing("module:jobs/nightly.py")).to_be_in_viewport()


def test_two_agents_editing_one_file_raise_a_warning_only_if_they_work_side_by_side(live, viewer):
    first = ScriptedAgent(live.project).prompt().write("core/tax.py", TAX).stop()
    ScriptedAgent(live.project, "second").prompt().write("core/tax.py", TAX + "\n")
    expect(viewer.calls()).to_have_count(2)
    expect(viewer.page.get_by_role("alert")).to_have_count(0)

    first.prompt().write("core/tax.py", TAX)
    expect(viewer.page.get_by_role("alert")).to_contain_text("have each edited core/tax.py")
    expect(viewer.box("folder:core", clash="true")).to_contain_text("two editors")


def test_the_timeline_has_a_lane_for_each_agent_and_ties_calls_to_revisions(live, viewer):
    agent = ScriptedAgent(live.project).prompt().write("core/tax.py", TAX)
    revision = live.catch_up()
    agent.fail(agent.begin("Bash", command="pytest"))
    agent.subagent("Explore").begin("Read", "api/users.py")

    timeline = viewer.page.get_by_role("region", name="Timeline")
    expect(timeline.locator(".lane-name")).to_have_text([re.compile("claude", re.I), "Explore", "Revisions"])
    expect(timeline.locator(".turn").first).to_be_visible()
    expect(timeline.get_by_role("button", name=re.compile(r"Bash · failed · \d"))).to_be_visible()
    expect(timeline.get_by_role("button", name="Read api/users.py · pending")).to_be_visible()
    expect(timeline.get_by_role("button", name=re.compile(f"Revision {revision} .*, by "))).to_be_visible()

    timeline.get_by_role("button", name=re.compile(f"Write core.tax.py · succeeded · .* revision {revision}")).click()
    expect(viewer.box("module:core/tax.py", change="modified")).to_contain_text("+1")


def test_changes_since_the_turn_the_session_or_a_revision(live, viewer):
    page, start = viewer.page, live.daemon.status()["revision"]
    agent = ScriptedAgent(live.project).prompt().write("jobs/nightly.py", "import core.tax\n")
    live.catch_up()
    agent.stop().prompt().write("core/prices.py", "# Only moved.\n\n" + FILES["core/prices.py"])
    live.catch_up()
    viewer.button("Changes").click()
    expect(page.get_by_text("No change to the architecture")).to_be_visible()

    live.edit({"api/users.py": None, "core/tax.py": "def rate():\n    return 1.25\n"})
    viewer.expand("folder:api")
    expect(viewer.box("module:api/users.py", change="removed")).to_be_visible()
    expect(viewer.arrow("module:api/users.py", "folder:store", change="removed")).to_be_visible()
    expect(viewer.box("folder:core", change="modified")).to_contain_text("~1")
    expect(viewer.box("folder:jobs")).not_to_have_attribute("data-change", "added")

    page.get_by_label("Changes since").select_option("session")
    expect(viewer.arrow("folder:jobs", "folder:core", change="added")).to_be_visible()
    page.get_by_label("Changes since").select_option(label="revision")
    page.get_by_label("Baseline revision").fill(str(start))
    expect(viewer.box("folder:jobs", change="added")).to_be_visible()
    viewer.button("List").click()
    expect(page.get_by_role("complementary", name="Changes")).to_contain_text("profile")
