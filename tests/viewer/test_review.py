from playwright.sync_api import expect

from tests.viewer.bookshop import BOOKSHOP
from tests.viewer.live import Live

RULE = '[[forbid]]\nfrom = "service:mailer"\nto = "datastore:db"\nreason = "Mail goes by the queue"\n'
PEEK = 'import psycopg\n\n\ndef peek():\n    psycopg.connect("postgresql://db/shop").execute("SELECT * FROM orders")\n'


def test_an_edit_that_breaks_a_rule_is_a_red_arrow_and_a_change_against_a_commit(project, viewer):
    project.write(BOOKSHOP).commit()
    project.git("tag", "before")
    live, page = Live(project, viewer, {}), viewer.page
    live.edit({"mailer/receipts.py": PEEK + BOOKSHOP["mailer/receipts.py"]})
    project.commit()
    project.write({"graphlin.toml": RULE})

    label = viewer.arrow("service:mailer", "datastore:db", tone="danger")
    red = label.locator("> text").evaluate("(text) => getComputedStyle(text).fill")
    expect(label.locator(".tag rect")).to_have_css("fill", red)
    expect(label.locator(".tag text")).not_to_have_css("fill", red)
    label.locator("> rect").click()
    expect(viewer.inspector.locator("section", has_text="Broken rules")).to_contain_text("Mail goes by the queue")
    viewer.button("1 violation").click()
    expect(page.get_by_role("complementary", name="Rules").locator(".cited")).to_contain_text("SELECT")
    rules, pill = page.get_by_role("complementary", name="Rules"), page.locator(".pill")
    project.write({"graphlin.toml": RULE.replace("mailer", "mailr")})
    expect(viewer.button("1 rule note")).to_be_visible()
    expect(rules.locator("p")).to_have_text("forbid-1: 'service:mailr' matches nothing")

    project.write({"graphlin.toml": RULE, "mailer/draft.py": "def f(:\n"})
    expect(rules).to_contain_text("mailer/draft.py could not be read (a syntax error)")
    expect(viewer.box("service:mailer")).to_contain_text("cannot be checked")
    project.write({"mailer/draft.py": None})

    viewer.tolerated.append("400")
    project.write({"graphlin.toml": "layer = []"})
    expect(pill).to_have_text("Not live")
    expect(page.get_by_role("alert")).to_contain_text("The map is not live. graphlin.toml has an unknown key 'layer'")
    expect(rules).to_contain_text("The rules are not being checked")
    project.write({"graphlin.toml": '[checks]\ntests = "pytest"'})
    expect(pill).to_have_text("Live")
    expect(page.get_by_role("alert")).to_contain_text("Cannot show the tasks. graphlin.toml needs a list of words")
    expect(rules.locator("p")).to_have_text("No rule of graphlin.toml is broken.")
    assert "needs a list of words" in live.daemon.status()["config_faults"][0]
    project.write({"graphlin.toml": '[[forbid]]\nform = "service:mailer"\n'})
    expect(viewer.button("Rules unreadable")).to_be_visible()
    expect(page.get_by_role("alert")).to_have_count(0)

    viewer.button("Changes").click()
    page.get_by_label("Changes since").select_option(label="git ref")
    expect(page.get_by_text("No change to the architecture")).to_be_visible()
    page.get_by_label("Git ref", exact=True).fill("before")
    page.keyboard.press("Enter")
    expect(viewer.arrow("service:mailer", "datastore:db", change="added")).to_be_visible()
    expect(page.locator(".box[data-change]")).to_have_count(1)

    viewer.tolerated.append("500")
    page.route("**/api/view/scene", lambda route: route.fulfill(status=500, json={"error": "No room"}))
    viewer.button("Hide changes").click()
    expect(page.get_by_role("alert")).to_have_text("Cannot draw the map. No room.")
    expect(pill).to_have_text("Not live")
    page.unroute("**/api/view/scene")
    expect(page.locator(".box[data-change]")).to_have_count(0)
    expect(pill).to_have_text("Live")


def test_turning_read_source_off_takes_names_out_of_the_kept_positions(project, viewer):
    live = Live(project, viewer, fragment="open=folder:core&open=module:core/tax.py")
    live.wait_until_kept(lambda levels: "#rate" in str(levels))
    project.run("policy", "read_source", "off")
    expect(viewer.box("function:core/tax.py#rate")).to_have_count(0)
    levels = live.daemon.get("/api/positions")
    assert "#rate" not in str(levels)
    assert "module:core/tax.py" in levels["folder:core"]["home"]
