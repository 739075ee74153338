"""`graphlin gate`, given the events that a host would send."""

import json

import pytest

from graphlin.core.govern.gate import GateState
from tests.govern.shop import LAYERS, PRICE, UPWARD
from tests.support.daemon import wait_for

BREACH = {"domain/price.py": UPWARD + PRICE}


def prompt(shop, turn="1", session="s"):
    daemon = shop.daemon()
    known = len(daemon.post("/api/ask/summary") and daemon.get("/api/activity")["turns"])
    shop.hook({"hook_event_name": "UserPromptSubmit", "session_id": session, "prompt_id": turn, "cwd": str(shop.root)})
    wait_for(lambda: len(daemon.get("/api/activity")["turns"]) > known)


def stop(shop, *, again=False, session="s", **options):
    """What sent the agent back, if anything."""
    event = {"hook_event_name": "Stop", "session_id": session, "stop_hook_active": again}
    done = shop.run("gate", "claude", input=json.dumps(event), **options)
    assert not done.stderr
    return done.stdout and json.loads(done.stdout)["reason"]


def test_only_what_is_new_in_the_turn_counts_and_the_same_fault_is_told_once(shop):
    shop.write({"domain/old.py": UPWARD}).start()
    prompt(shop)
    assert not stop(shop)
    prompt(shop, "2")
    shop.write(BREACH)
    reason = stop(shop, cwd=shop.root / "api")
    assert "- domain/price.py:1: domain/price.py depends on api/view.py" in reason
    assert "old.py" not in reason
    assert not stop(shop, again=True)
    prompt(shop, "3")
    assert not stop(shop)


def test_a_fault_made_after_another_hook_sent_the_agent_back_is_told_once():
    state = GateState(0)
    stops = [((), False), (["a"], True), (["a"], True), (["a"], True), (["a"], False)]
    refused = [state.refuses(faults, is_repeat=is_repeat, now=1) for faults, is_repeat in stops]
    assert refused == [False, True, False, False, True]


def test_an_agent_that_keeps_making_new_faults_is_let_go_after_three_refusals(shop):
    shop.start()
    prompt(shop)
    assert [bool(stop(shop.write({f"domain/m{n}.py": UPWARD}), again=n > 0)) for n in range(4)] == [True] * 3 + [False]


@pytest.mark.parametrize(
    ("rules", "cause"),
    [(None, "(layers)"), ('exclude = ["domain/**"]\n' + LAYERS, "now excludes domain/**"), ("[", "not valid TOML")],
)
def test_changing_the_rules_during_the_work_is_no_way_past_them(shop, rules, cause):
    shop.start()
    prompt(shop)
    shop.write(BREACH | {"graphlin.toml": rules}).commit()
    assert cause in stop(shop)


def test_a_file_that_the_agent_made_unreadable_or_skipped_holds_it(shop):
    shop.write({"domain/old.py": "def broken(:\n", "domain/tax.py": PRICE}).commit()
    shop.start()
    prompt(shop)
    shop.write({"domain/price.py": "# @generated\n" + UPWARD, "domain/tax.py": "import (\n"}).commit()
    reason = stop(shop)
    assert "domain/price.py is newly skipped (generated)" in reason
    assert "domain/tax.py could not be read (a syntax error)" in reason
    assert "old.py" not in reason


def test_the_rules_of_the_outset_outlast_a_restart_and_the_next_turn_takes_the_new_ones(shop):
    shop.start()
    prompt(shop)
    shop.run("stop")
    shop.write(BREACH | {"graphlin.toml": ""}).commit()
    shop.start()
    assert "(layers)" in stop(shop)
    assert not stop(shop, again=True)
    prompt(shop, "2")
    assert not stop(shop.write({"domain/more.py": UPWARD}))


def test_a_session_that_the_daemon_never_heard_of_is_judged_against_head(shop):
    shop.write(BREACH | {"graphlin.toml": ""}).start()
    assert "(layers)" in stop(shop)


def test_an_open_task_holds_the_agent_until_it_is_verified_and_again_after_an_edit(shop, bench):
    bench.open()
    bench.allow()
    daemon = shop.start()
    assert "Task T1 (Work) is not verified (tests: not run)" in stop(shop)
    daemon.post("/api/agent/task", {"action": "verify", "id": "T1"})
    assert not stop(shop)
    assert "tests: void" in stop(shop.write({"notes.txt": "two"}))
    assert "needs a table for `checks`" in stop(shop.write({"graphlin.toml": LAYERS + "checks = 1"}))
    shop.write({"graphlin.toml": LAYERS})
    daemon.post("/api/act/task", {"action": "reject", "id": "T1"})
    daemon.post("/api/act/task", {"action": "open", "title": "Theirs", "by": {"name": "codex", "session": "other"}})
    assert not stop(shop)


def test_with_no_daemon_or_no_sense_it_says_nothing_and_starts_nothing(shop):
    assert not stop(shop.write(BREACH))
    assert not shop.data_dir.exists()
    shop.start()
    for junk in ("", "[]", "{", '{"hook_event_name": "SubagentStop"}'):
        assert shop.run("gate", "claude", input=junk).stdout == ""


@pytest.mark.parametrize("host", ["claude", "codex", "gemini", "hermes"])
def test_the_gate_is_installed_once_and_taken_out_whole(project, host):
    def written():
        files = [*project.root.glob(".claude/*"), *(project.root / "../home").rglob("*")]
        return {file: file.read_text() for file in files if file.is_file()}

    project.run("install", host)
    plain = written()
    project.run("install", host, "--gate")
    assert written() != plain
    assert "nothing changed" in project.run("install", host, "--gate").stdout
    project.run("install", host)
    assert written() == plain
    project.run("install", host, "--gate")
    project.run("uninstall", host)
    assert not written()


def test_a_host_that_cannot_refuse_a_stop_gets_no_gate(project):
    assert "leave out --gate" in project.run("install", "kiro", "--gate", status=2).stderr
