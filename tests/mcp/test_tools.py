import json
import re
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.daemon import wait_for
from tests.support.mcp_client import mcp_session
from tests.support.project import ScratchProject
from tests.viewer.bookshop import BOOKSHOP, CHECKOUT_WITH_PAYMENTS, PAYMENTS

CROWD = "def hub():\n    pass\n" + "".join(f"\n\ndef caller_{n:03}():\n    hub()\n" for n in range(300))
INSERT = {"path": "orders/storage.py", "start_line": 9, "end_line": 9, "snippet": "INSERT INTO orders"}
BROWSER = f"#!{sys.executable}\nimport sys\nopen(sys.argv[0] + '.opened', 'w').write(sys.argv[1])\n"


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    shop = ScratchProject(tmp_path_factory.mktemp("shop")).write(BOOKSHOP | {"orders/crowd.py": CROWD})
    shop.commit()
    yield shop
    shop.close()


@pytest.fixture(scope="module")
def agent(shop):
    browser = shop.root.with_name("browser")
    browser.write_text(BROWSER)
    browser.chmod(0o700)
    with mcp_session(shop, env={"BROWSER": str(browser)}) as session:
        yield session


def test_the_schemas_are_small(agent):
    tools = agent.tools()
    names = "changes control find forget impact overview patch record show task trace"
    assert [tool.name for tool in tools] == names.split()
    listed = json.dumps([tool.model_dump(by_alias=True, exclude_none=True) for tool in tools], separators=(",", ":"))
    # GPT-2 gets 4.08 characters of this JSON into a token. The rest leaves room for other tokenizers.
    assert len(listed) / 3.5 < 2_500


def test_the_questions_cite_their_lines_and_state_their_gaps(agent):
    overview = agent.call("overview")
    assert "orders writes db  (orders)  orders/storage.py:8" in overview
    assert "1 route: POST /orders" in overview and "Unresolved: " in overview
    assert agent.call("find", text="save_ord") == "function save_order  [orders]  orders/storage.py:6"
    assert agent.call("find", text="zebra").startswith("Nothing on the map matches")
    shown = agent.call("show", selector="save_order")
    assert "function check_out  [orders]  orders/checkout.py:11" in shown and "0 unresolved calls" in shown
    assert "route POST /orders" in agent.call("impact", selector="table:orders")
    assert "route POST /orders" not in agent.call("impact", selector="table:orders", depth=1)
    assert "writes table orders (orders/storage.py:8)" in agent.call("trace", selector="route:POST /orders")
    assert "INSERT INTO orders" in agent.call("trace", selector="check_out", to="datastore:db", source=True)
    diagram = agent.call("trace", selector="save_order", format="mermaid")
    assert diagram.startswith("sequenceDiagram") and "p0->>p1: writes table orders" in diagram


def test_the_overview_names_mistakes_in_the_configuration(shop, agent):
    shop.write({"graphlin.toml": 'layers = ["path:odrers/**"]\nchecks = 1'})
    overview = agent.call("overview")
    assert "Problem: graphlin.toml needs a table for `checks`" in overview
    assert "Note on the rules: layers: 'path:odrers/**' matches nothing" in overview
    shop.write({"graphlin.toml": None})


def test_changes_sees_an_edit_made_a_moment_ago(shop, agent):
    assert agent.call("changes").startswith("No change")
    shop.write({"orders/payments.py": PAYMENTS, "orders/checkout.py": CHECKOUT_WITH_PAYMENTS})
    assert "orders now calls api.stripe.com" in agent.call("changes", view="system")
    shop.write({"orders/payments.py": None, "orders/checkout.py": BOOKSHOP["orders/checkout.py"]})


def test_pages_hold_every_line_once_and_the_first_tells_of_the_gaps(agent):
    first = agent.call("show", selector="hub")
    count = int(re.search(r"Page 1 of (\d+)\. Call again with page=2", first)[1])
    assert "more (from page 2)" in first
    assert "0 unresolved calls" in first
    pages = [first, *(agent.call("show", selector="hub", page=number) for number in range(2, count + 1))]
    assert max(map(len, pages)) < 6_000
    assert re.findall(r"caller_(\d+)", "".join(pages)) == [f"{n:03}" for n in range(300)]
    assert f"has {count} pages" in agent.refusal("show", selector="hub", page=count + 1)


@pytest.mark.parametrize(
    ("tool", "arguments", "remedy"),
    [
        ("search", {}, "choose from changes, control, find"),
        ("show", {"id": "x"}, "the keys are selector"),
        ("show", {"selector": "save_ord"}, "try function:orders/storage.py#save_order"),
        ("find", {"text": "a", "kind": "method"}, "choose from service"),
        ("impact", {"selector": "hub", "depth": 0}, "depth: 0 is less than the minimum of 1"),
        ("changes", {"base": "no-such-ref"}, "no-such-ref"),
        ("control", {"action": "policy"}, "'start', 'stop', 'status', 'doctor', 'open'"),
        ("overview", {"worktree": ".."}, "is not a git worktree of"),
        ("record", {}, "fill one of entities"),
        ("record", {"entities": [{"kind": "service", "name": "x"}]}, "entities[0].kind: 'service' is not one of"),
        ("record", {"entities": [{"kind": "actor", "name": "x"}]}, "entities[0]: it has no anchor"),
        ("record", {"entities": [{"kind": "actor", "name": "x", "provenance": "person"}]}, "'provenance'"),
        ("forget", {"ids": ["service:orders"]}, "parsed code is not one"),
    ],
)
def test_bad_arguments_get_a_remedy(agent, tool, arguments, remedy):
    assert remedy in agent.refusal(tool, **arguments)


def test_a_fact_is_recorded_goes_stale_and_is_forgotten(shop, agent):
    anchor = INSERT | {"path": str(shop.root / INSERT["path"])}
    effect = {"kind": "Side effect", "name": "Order row", "description": None, "anchors": [anchor]}
    link = {"source": "save_order", "relation": "triggers", "target": "Order row", "anchors": [INSERT]}
    assert "side_effect:Order row  orders/storage.py:9" in agent.call(
        "record", entities=json.dumps([effect]), relationships=[link]
    )
    assert "recorded_by: test-agent" in agent.call("show", selector="Order row")
    assert "(recorded by an agent)" in agent.call("find", text="order row")
    assert re.search(r"Order row .*\(recorded by an agent\)", agent.call("show", selector="save_order"))

    shop.write({"orders/storage.py": BOOKSHOP["orders/storage.py"].replace("INSERT INTO", "REPLACE INTO")})
    overview = agent.call("overview")
    assert "Stale: 2 facts" in overview and "orders/storage.py:9 has changed" in overview
    shop.write({"orders/storage.py": BOOKSHOP["orders/storage.py"]})
    assert agent.call("forget", ids=["Order row"]).startswith("Forgot 2 facts")
    assert "Order row" not in agent.call("overview")


def test_a_short_list_of_facts_leads_to_the_rest(agent):
    agent.call("record", entities=[{"kind": "actor", "name": f"Role {n}", "anchors": [INSERT]} for n in range(20)])
    assert "more; all_facts=true lists them" in agent.call("overview")
    assert agent.call("overview", all_facts=True).count("actor:Role") == 20
    assert agent.call("forget", ids=[f"Role {n}" for n in range(20)]).count("actor Role") == 20


def test_two_agents_recording_at_once_lose_nothing(shop, agent):
    def teach(session, prefix):
        for number in range(15):
            session.call("record", entities=[{"kind": "capability", "name": f"{prefix} {number}", "anchors": [INSERT]}])

    with mcp_session(shop, name="other") as other, ThreadPoolExecutor(2) as pool:
        list(pool.map(teach, (agent, other), ("mine", "theirs")))
    kept = shop.json("export", "--facts")["entities"]
    assert sorted(fact["recorded_by"] for fact in kept) == ["other"] * 15 + ["test-agent"] * 15
    assert sum(node["kind"] == "capability" for node in shop.graph()["nodes"]) == 30
    agent.call("forget", ids=[fact["name"] for fact in kept])


def test_task_and_patch_answer(shop, agent):
    id = re.search(r"T\d+", agent.call("task", action="open", title="Add a note", paths=["note.txt"]))[0]
    token = re.search(r"[Tt]oken\W+(\S+)", agent.call("task", action="read", id=id, paths=["note.txt"]))[1]
    agent.call("patch", token=token, edits=[{"path": "note.txt", "new": "hello\n"}])
    assert (shop.root / "note.txt").read_text() == "hello\n"


def test_a_subagent_in_another_worktree_gets_that_worktree_s_map(shop, agent):
    other = shop.root.with_name("other")
    shop.git("worktree", "add", "-q", str(other))
    (other / "extra.py").write_text("def only_here():\n    pass\n")
    assert "extra.py:1" in agent.call("find", text="only_here", worktree=str(other / "orders"))
    assert agent.call("find", text="only_here", worktree=str(shop.root)).startswith("Nothing")


def test_control_opens_the_map_but_never_returns_its_link(shop, agent):
    replies = [agent.call("control", action=action) for action in ("start", "status", "doctor", "open")]
    opened = shop.root.with_name("browser.opened")
    link = wait_for(lambda: opened.exists() and opened.read_text())
    assert replies[1].startswith("Watching") and "graphlin install" in replies[2] and "is open" in replies[3]
    secrets = link.partition("#token=")[2], (shop.state_dir / "token").read_text()
    assert all(secret and secret not in "".join(replies) for secret in secrets)

    assert agent.call("control", action="stop").startswith("Stopped")
    assert agent.call("control", action="status").startswith("Not watching")
    assert "save_order" in agent.call("find", text="save_order")
