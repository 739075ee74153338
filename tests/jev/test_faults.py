"""Whatever the classifier does, the map stays live and right, and the status says what happened."""

import signal
import time
from itertools import pairwise

from graphlin.daemon.classifier.backlog import MAX_FILES
from tests.jev.fake import KEY, FakeJev, Raw
from tests.jev.samples import EDGE, classified, orders
from tests.support.daemon import wait_for
from tests.support.project import content, node_ids

ECHO = b'{"detail": [{"msg": "echoed-body-marker"}]}'


def edit(project, daemon, files):
    project.write(files)
    daemon.post("/api/ask/summary")
    return daemon.wait_idle()["classifier"]


def answering(stage, id, **fields):
    def tamper(received, reply):
        if received.stage == stage:
            reply["answers"][id] = reply["answers"][id] | fields if fields else None

    return tamper


def replying(*raw):
    return lambda received, reply: Raw(*raw)


def test_each_bad_reply_is_shown_changes_nothing_and_is_not_retried(project, jev, daemon):
    elsewhere = FakeJev()
    faults = [
        ("invalid", 1, answering("A", "sensitive_span_0")),
        ("invalid", 1, answering("A", "sensitive_span_0", noul=-1)),
        ("invalid", 2, answering("B", "missing_context_0")),
        ("invalid", 2, answering("B", "writes_0", noul=1.7)),
        ("invalid", 2, answering("B", "role_0", choice="service:invented")),
        ("invalid", 1, replying(200, b"<html>echoed-body-marker")),
        ("invalid", 1, replying(200, b'{"answers": {}, "pad": "' + b"x" * 300_000 + b'"}')),
        ("unauthorized", 1, replying(401, KEY.encode())),
        ("refused", 1, replying(422, ECHO)),
        ("refused", 1, replying(307, ECHO, [("Location", f"{elsewhere.address}/v1/systemone")])),
        ("unavailable", 1, replying(500, ECHO)),
        ("rate_limited", 1, replying(429, ECHO, [("retry-after", "nonsense")])),
        ("overloaded", 1, replying(529, ECHO)),
    ]
    assert edit(project, daemon, {"orders.py": orders()})["state"] == "ready"
    for number, (state, requests, jev.tamper) in enumerate(faults):
        jev.received.clear()
        status = edit(project, daemon, {"orders.py": orders(f"t{number}") + f"def added{number}(): ...\n"})
        assert (status["state"], len(jev.received)) == (state, requests), number
        assert status["message"] and "marker" not in status["message"]
        assert f"function:orders.py#added{number}" in node_ids(graph := daemon.graph())
        assert classified(graph) == {EDGE: ("stale", "accepted")}
    elsewhere.close()
    assert not elsewhere.received
    assert "Classifier: overloaded" in project.run("status").stdout

    jev.tamper = lambda received, reply: None
    assert edit(project, daemon, {"orders.py": orders("last")})["state"] == "ready"
    assert classified(daemon.graph()) == {EDGE: ("current", "accepted")}

    jev.close()
    assert edit(project, daemon, {"orders.py": orders("outage")})["state"] == "unavailable"
    assert classified(daemon.graph()) == {EDGE: ("stale", "accepted")}
    assert not any(word.encode() in project.stored_bytes() for word in (KEY, "echoed-body-marker"))


def test_a_rate_limit_holds_back_other_files_for_as_long_as_it_asks(project, jev, daemon):
    times = []

    def limit(received, reply):
        times.append(time.monotonic())
        return Raw(429, b"", [("retry-after-ms", "1500"), ("retry-after", "50")])

    jev.tamper = limit
    for name in ("a.py", "b.py"):
        edit(project, daemon, {name: orders(name)})
    [(first, second)] = pairwise(times)
    assert second - first >= 1.5


def test_a_hang_fills_the_queue_and_holds_up_no_edit(project, jev, daemon):
    jev.hold("A")
    project.write({"orders.py": orders()})
    wait_for(lambda: jev.received)
    project.write({f"more/m{n}.py": "" for n in range(MAX_FILES + 9)})
    daemon.post("/api/ask/summary")
    assert "module:more/m0.py" in node_ids(daemon.graph())
    # The watcher may hand the files over in parts, and a change to the project's rules hands them over at once.
    for excluded in ('"more/**"', ""):
        project.write({"graphlin.toml": f"exclude = [{excluded}]\n"})
        daemon.post("/api/ask/summary")
    status = daemon.wait_idle()["classifier"]
    assert status["dropped"] >= 9 and status["state"] in ("timeout", "queue_full")
    assert status["failures"].keys() == {"timeout", "queue_full"}
    assert len(jev.received) == 1
    assert content(daemon.graph()) == content(project.clean_graph())


def test_consent_withdrawn_between_the_stages_stops_the_second(project, jev, daemon):
    jev.hold("A")
    project.write({"orders.py": orders()})
    wait_for(lambda: jev.received)
    daemon.post("/api/act/policy", {"switch": "send_source", "on": False})
    jev.released.set()
    assert edit(project, daemon, {"new.py": orders("carts")})["state"] == "off"
    assert [each.stage for each in jev.received] == ["A"]
    assert content(daemon.graph()) == content(project.clean_graph())


def test_an_interrupted_command_cancels_its_work(project, jev):
    project.write({"orders.py": orders()}).run("policy", "send_source", "on", "--yes")
    daemon = project.start()
    jev.hold("A")
    with project.spawn("classify") as command:
        wait_for(lambda: jev.received)
        command.send_signal(signal.SIGINT)
    assert command.returncode == 130
    assert daemon.wait_idle()["classifier"]["state"] == "cancelled"
    jev.released.set()
    assert len(jev.received) == 1 and not classified(daemon.graph())
    project.run("classify")
    assert classified(daemon.graph()) == {EDGE: ("current", "accepted")}


def test_without_a_key_the_status_and_the_command_say_so(project, jev):
    del project.env["TYPESAFE_API_KEY"]
    project.write({"orders.py": orders()}).run("policy", "send_source", "on", "--yes")
    assert project.start().status()["classifier"]["state"] == "unconfigured"
    assert "TYPESAFE_API_KEY" in project.run("classify", status=2).stderr
    assert not jev.received
