"""The life of a classified claim, and the commands that make them."""

from graphlin.cli.demo.story import ScriptedAnswer
from graphlin.jev.evaluation import load_cases
from tests.jev.fake import WRITES, Raw, refusing
from tests.jev.samples import EDGE, classified, orders
from tests.jev.test_faults import edit
from tests.support.daemon import wait_for
from tests.viewer.scripted import ScriptedAgent

CURRENT = {EDGE: ("current", "accepted")}


def test_a_read_is_classified_and_the_claim_lasts_as_long_as_its_file(project, jev):
    project.write({"orders.py": orders(), "unread.py": orders("carts")}).run("policy", "send_source", "on", "--yes")
    daemon = project.start()
    assert not jev.received
    ScriptedAgent(project).read("orders.py")
    wait_for(lambda: classified(daemon.graph()) == CURRENT)
    project.run("stop")
    assert classified(project.write({"new.py": ""}).graph()) == CURRENT

    project.write({"orders.py": "# A remark.\n" + orders()})
    assert classified(project.graph()) == {EDGE: ("stale", "accepted")}
    daemon = project.start()
    [edge] = [each for each in daemon.graph()["edges"] if each["relation"] == "writes"]
    assert (edge["validity"], edge["evidence"][0]["start_line"], len(jev.received)) == ("current", 8, 2)

    edit(project, daemon, {"orders.py": "def save(order): ...\n"})
    assert not classified(daemon.graph())


def test_a_claim_gives_way_once_the_missing_module_is_written(project, jev, daemon):
    edit(project, daemon, {"app/a.py": "from .ledger import post\n\ndef save(order):\n    post(order)\n"})
    assert [target for _, _, target in classified(daemon.graph())] == ["datastore:ledger"]
    edit(project, daemon, {"app/ledger.py": "def post(order): ...\n"})
    assert not classified(daemon.graph())
    edit(project, daemon, {"orders.py": orders()})
    assert classified(daemon.graph()) == CURRENT
    edit(project, daemon, {"shelfdb.py": "import queue\n\ndef connect(name):\n    return queue.Queue()\n"})
    assert not classified(daemon.graph())


def test_the_classifier_may_confirm_a_parsed_edge_and_never_overrides_one(project, jev, daemon):
    def calls():
        return {
            e["target"][-1]: (e["classification"], e["validity"], e["evidence"][0]["basis"])
            for e in daemon.graph()["edges"]
            if e["relation"] == "calls"
        }

    text = "def a(): ...\ndef b(): ...\nHANDLERS = {'a': a, 'b': b}\n\ndef run(key):\n    HANDLERS[key]()\n"
    doubted = ("tentative", "current", "parsed")
    jev.script = lambda entity: ScriptedAnswer("project_code", "local", "a", {"calls": 0.97})
    edit(project, daemon, {"a.py": text})
    project.run("classify")
    assert calls() == {"a": ("accepted", "current", "parsed"), "b": doubted}
    jev.script = lambda entity: ScriptedAnswer("mock", "local", "a", {"calls": 0.0})
    edit(project, daemon, {"a.py": text.replace("key", "name")})
    assert calls() == {"a": doubted, "b": doubted}


def test_classify_keeps_to_its_path_and_budget_and_different_answers_give_a_different_map(project, jev):
    project.write({f"app/m{n}.py": orders(f"t{n}") for n in range(5)} | {"orders.py": orders()})
    project.run("policy", "send_source", "on", "--yes")
    project.start()
    assert "No file" in project.run("classify", "nowhere", status=2).stderr
    report = project.json("classify", "app", "--budget", "5000", "--json", status=1)
    assert report["stopped"] == "budget" and 0 < report["tokens"] <= 5000 and 0 < report["done"] < 5
    assert project.json("classify", "app", "--json")["results"] == {"accepted": 5}
    assert len(jev.received) == 10

    project.run("stop")
    jev.script = lambda entity: ScriptedAnswer("queue", "messaging", None, {"publishes": 0.7})
    project.run("classify", "orders.py")
    assert classified(project.graph())[EDGE[0], "publishes", "queue:shelfdb"] == ("current", "tentative")
    jev.script = lambda entity: WRITES
    project.run("classify", "orders.py", env={"TYPESAFE_DEFAULT_MODEL": "another"})
    assert classified(project.graph())[EDGE] == ("current", "accepted")
    assert not project.json("status", "--json")["running"]


def knowing(entity):
    """The right answer to each of the labelled cases."""
    for case in load_cases():
        edges = [edge.split() for edge in case.edges if edge.startswith(f"{entity['caller']} ")]
        for _, _, target in edges:
            kind, _, name = target.partition(":")
            if (kind == "queue") == (entity["library"] == "postbox"):
                role = {"external": "service", "function": "project_code"}.get(kind, kind)
                support = {relation: 0.95 for _, relation, other in edges if other == target}
                return ScriptedAnswer(role, case.domains[entity["name"]][-1], name.rpartition("#")[2], support)
    return ScriptedAnswer()


def test_eval_counts_an_omitted_question_as_lost_coverage(project, jev):
    project.write({"orders.py": orders("private-table")}).run("policy", "send_source", "on", "--yes")
    jev.script, jev.tamper = knowing, refusing("walrus")
    broad, routed = map(project.json("eval", "--json").get, ("broad", "routed"))
    for score in (broad, routed):
        assert score["covered"] == score["expected"] == sum(len(case.edges) for case in load_cases())
        assert (score["unexpected"], score["leaked"], score["wrong_routes"], score["failed"]) == (0, 0, 0, 0)
        assert score["cold_ms"] is not None and score["warm_ms"] is not None
    assert broad["questions_omitted"] == 0 < routed["questions_omitted"]
    assert routed["bytes_sent"] < broad["bytes_sent"]
    assert routed["bytes_sent"] + broad["bytes_sent"] == sum(len(each.raw) for each in jev.received)
    assert not any(b"private-table" in each.raw for each in jev.received)

    jev.script = lambda entity: ScriptedAnswer((line := knowing(entity)).role, "local", line.target, line.support)
    jev.tamper = lambda received, reply: None
    broad, routed = map(project.json("eval", "--json").get, ("broad", "routed"))
    assert broad["covered"] == broad["expected"] and routed["wrong_routes"] > 0
    assert routed["expected"] - routed["covered"] == routed["lost_to_routing"] > 0

    jev.script = lambda entity: WRITES
    printed = project.run("eval").stdout
    assert "broad, mock: drew preview writes datastore:shelfdb" in printed
    assert ["1", "1"] in [line.split()[-2:] for line in printed.splitlines() if line.startswith("Secrets")]
    jev.tamper = lambda received, reply: Raw(401)
    assert "refused the key" in project.run("eval", status=2).stderr
