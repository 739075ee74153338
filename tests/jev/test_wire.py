"""What leaves the machine, and when."""

import json
import os
import socket
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress
from pathlib import Path

import pytest
from typesafe_sdk._schemas.models import SystemOneRequest, SystemOneResponse

from graphlin.cli.demo.answers import scripted_reply
from graphlin.core.classify.questions import RELATIONS
from graphlin.jev.endpoint import configured_endpoint
from graphlin.model.errors import UserError
from tests.jev.fake import KEY, refusing
from tests.jev.samples import EDGE, classified, orders
from tests.support.daemon import wait_for
from tests.support.project import content

TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
SECRETIVE = f"""\
import shelfdb

shelf = shelfdb.connect("shelf://app:url-secret-77@db/main", password="named-secret-88")


def save(order):
    shelf.put(order, "{TOKEN}")


def purge():
    shelfdb.wipe_vault("let me in, walrus")
"""


def allow(project):
    return project.run("policy", "send_source", "on", "--yes")


def test_a_key_alone_sends_nothing_and_loads_no_classifier(project, jev):
    project.write({"orders.py": orders()})
    log = project.root.parent / "imports.log"
    project.env["PYTHONPROFILEIMPORTTIME"] = "1"
    with log.open("w") as file, project.spawn("start", "--no-open", stderr=file) as process:
        process.stdout.readline()
        del project.env["PYTHONPROFILEIMPORTTIME"]
        daemon = project.daemon()
        project.write({"orders.py": orders("carts")}).run("scan")
        assert daemon.wait_idle()["classifier"]["state"] == "off"
        for command in ("classify", "eval"):
            assert "send_source on" in project.run(command, status=2).stderr
        assert not jev.received
        project.run("stop")
    imported = log.read_text()
    assert "graphlin.daemon.consent" in imported
    assert not [
        name for name in (".classif", "graphlin.jev", "httpx") if name in imported.replace("routes.classif", "")
    ]


def test_consent_says_what_goes_where_by_the_daemons_own_environment(project, jev):
    project.write({"orders.py": orders()}).start()
    said = project.run("policy", "send_source", "on", "--yes", env={"TYPESAFE_BASE_URL": "http://127.0.0.1:1"}).stderr
    assert jev.address in said and "Snippets" in said
    assert project.daemon().status()["classifier"]["state"] == "ready"
    assert not jev.received


def test_both_requests_are_as_the_dry_run_said_and_fit_the_official_schema(project, jev):
    project.write({"orders.py": orders(), "other.py": "def f(): ...\n"})
    project.write({"compose.yaml": "services:\n  app:\n    build: .\n  db:\n    image: postgres\n"})
    preview = project.run("classify", "--dry-run").stdout
    assert not jev.received
    allow(project)
    project.run("classify")
    first, second = jev.received
    assert [first.raw.decode(), second.raw.decode()] == preview.splitlines()
    for each in jev.received:
        assert (each.path, each.headers["Authorization"]) == ("/v1/systemone", f"Bearer {KEY}")
        SystemOneRequest.model_validate(each.body, extra="forbid")
        SystemOneResponse.model_validate(scripted_reply(each.body, jev.script))
        assert b"orders.py" not in each.raw and b"function:" not in each.raw
        for question in each.body["questions"].values():
            assert question["instructions"]
            assert question["type"] == "noul" or ("unknown" in question["criteria"] and len(question["criteria"]) < 256)
    spans = {f"sensitive_span_{at}" for at in range(3)}
    assert first.body["questions"].keys() == {"activity", "sensitive_names_0", "relevant_0", "domain_0", *spans}
    assert second.body["questions"].keys() == {
        f"{name}_0" for name in ("role", "target", "missing_context", *RELATIONS)
    }
    assert second.body["state"]["evidence"] == first.body["state"]["evidence"]
    assert classified(project.graph()) == {EDGE: ("current", "accepted")}


def test_secrets_stay_here_and_what_stage_a_refuses_goes_no_further(project, jev, daemon):
    jev.tamper = refusing("walrus")
    daemon.post("/api/act/policy", {"switch": "persist_evidence", "on": True, "confirmed": True})
    project.write({"orders.py": SECRETIVE, ".env": "A=env-secret-99\n", ".aws/helper.py": orders("hidden-table")})
    project.run("classify")
    sent = b"".join(each.raw for each in jev.received)
    assert b"REDACTED" in sent and b"walrus" in sent
    for secret in (TOKEN, "url-secret-77", "named-secret-88", "env-secret-99", "hidden-table", KEY):
        assert secret.encode() not in sent + project.stored_bytes()
    decisions = daemon.get("/api/classifier/decisions")
    assert sorted(each["result"] for each in decisions["decisions"]) == ["accepted", "withheld"]
    stored = b"".join(file.read_bytes() for file in project.state_dir.glob("classified.db*"))
    for onward in (b"".join(each.raw for each in jev.stage("B")), stored, json.dumps(decisions).encode()):
        assert b"save" in onward
        assert not any(word in onward for word in (b"walrus", b"purge", b"wipe_vault"))
    assert classified(daemon.graph()).keys() == {EDGE}
    assert b"walrus" not in project.stored_bytes() and KEY not in json.dumps(daemon.status())
    [module] = [node for node in daemon.graph()["nodes"] if node["id"] == "module:orders.py"]
    shown = "\n".join(daemon.get("/api/ask/evidence", **module["evidence"][0])["lines"])
    assert "def save" in shown and "walrus" not in shown
    with closing(sqlite3.connect(project.state_dir / "graph.db")) as store:
        assert not store.execute("SELECT 1 FROM texts WHERE path = 'orders.py'").fetchall()

    jev.received.clear()
    project.write({"orders.py": "# Moved down.\n" + SECRETIVE.replace("(order,", "(order, 1,")}).run("classify")
    for store in ("db", "cache"):
        project.write({"compose.yaml": f"services:\n  {store}:\n    image: redis\n"})
        daemon.post("/api/classifier/sweep", {"budget": 100_000})
    assert len(jev.received) > 4 and not any(b"walrus" in each.raw for each in jev.received)


def test_withdrawing_consent_leaves_the_parsers_map_and_nothing_else(project, jev):
    project.write({"orders.py": orders()})
    allow(project)
    daemon = project.start()
    project.run("classify")
    for on in (False, True):
        daemon.post("/api/act/policy", {"switch": "read_source", "on": on, "confirmed": True})
        assert not list(project.state_dir.glob("classified.db*"))
    project.run("scan")
    project.daemon()
    assert len(jev.received) == 2
    project.run("classify")
    assert classified(daemon.graph()) and len(jev.received) == 4
    project.run("stop")
    project.run("policy", "send_source", "off")
    assert not list(project.state_dir.glob("classified.db*"))
    assert content(project.graph()) == content(project.clean_graph())


@pytest.mark.parametrize(
    "url", ["http://example.com", "https://user:word@example.com", "ftp://127.0.0.1", "https://[", "x"]
)
def test_an_unsafe_or_broken_address_is_refused_without_being_repeated(url, monkeypatch):
    monkeypatch.setenv("TYPESAFE_BASE_URL", url)
    with pytest.raises(UserError, match="TYPESAFE_BASE_URL") as refusal:
        configured_endpoint()
    assert "example" not in str(refusal.value)


def test_the_client_works_against_the_jevcompat_mock(project):
    """Its answers come from hashes, so it shows the shape of the exchange and nothing of accuracy."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]

    def is_listening():
        with suppress(ConnectionError), socket.create_connection(("127.0.0.1", port)):
            return True

    command = [
        Path(sys.executable).with_name("jevcompat"),
        "mock",
        "--host",
        "127.0.0.1",
        "--port",
        str(port),
        "--key",
        KEY,
    ]
    env = {"TYPESAFE_BASE_URL": f"http://127.0.0.1:{port}", "TYPESAFE_API_KEY": KEY}
    with subprocess.Popen(command, env={"PATH": os.environ["PATH"]}, stdout=subprocess.DEVNULL) as mock:
        try:
            wait_for(is_listening)
            project.env |= env
            allow(project)
            assert project.json("eval", "--json")["broad"]["failed"] == 0
            # Such answers seldom pass stage A, so stage B is put to the mock directly.
            done = subprocess.run([sys.executable, "-c", ASK_STAGE_B], env=project.env, input=orders(), text=True)
            assert done.returncode == 0
        finally:
            mock.terminate()


ASK_STAGE_B = """
import sys, trio
from graphlin.core.classify.questions import architecture_request, pairs_of
from graphlin.jev.endpoint import wording
from graphlin.core.classify.scoring import Case, candidates_of
from graphlin.jev.client import JevClient
from graphlin.jev.endpoint import configured_endpoint
from graphlin.packs import load_rules

client = JevClient(configured_endpoint())
pairs = pairs_of(candidates_of(Case("", {"a.py": sys.stdin.read()}, {}), load_rules()))
reply = trio.run(client.ask, architecture_request(wording(), pairs, client.endpoint.model))
assert (reply.unanswered, len(reply.nouls), len(reply.picks)) == (0, 7, 1)
"""
