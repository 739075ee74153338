"""A task's moves, and the checks that verify it."""

import json
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psutil
import pytest

from graphlin.model.errors import UserError
from graphlin.store.kept import DocumentStore
from graphlin.worktree.command import run_command
from tests.govern.shop import LAYERS, PRICE, config, edit
from tests.support.daemon import wait_for

LEAVES_A_TRACE = "open('../ran', 'w')"
SECRET = "ghp_" + "aB3dE5gH7j" * 3 + "K9mN1p"


@pytest.fixture
def ready(bench):
    bench.open()
    bench.allow()
    bench.verify()
    bench.act("submit", id="T1")
    return bench


def test_a_task_goes_from_intent_to_converged_on_the_command_line(shop):
    shop.write({"graphlin.toml": LAYERS + '[checks]\nrules = ["graphlin", "check"]\n'})
    assert shop.run("task", "open", "Round prices").stdout.startswith("T1  intent  Round prices")
    assert "is not verified (rules: not run)" in shop.run("task", "submit", "T1", status=2).stderr
    assert "needs confirmation" in shop.run("task", "allow", status=2).stderr
    shop.run("task", "allow", "--yes")
    assert shop.run("task", "verify", "T1").stdout.startswith("rules passed")
    assert "whose stage is verifying" in shop.run("task", "approve", "T1", "--yes", status=2).stderr
    shop.run("task", "submit", "T1")
    assert "needs confirmation" in shop.run("task", "approve", "T1", status=2).stderr
    shop.run("task", "approve", "T1", "--yes")
    stages = [step["stage"] for step in shop.json("task", "show", "T1", "--json")["journal"]]
    assert stages == ["intent", "verifying", "ready_for_review", "converged"]
    assert "open a new task" in shop.run("task", "reject", "T1", "Late", status=2).stderr
    assert "T1  converged" in shop.run("task").stdout


def test_only_the_exact_command_that_was_approved_ever_runs(shop, bench):
    bench.open()
    bench.allow()
    [shown] = bench.board()["checks"]
    shop.write({"graphlin.toml": config(LEAVES_A_TRACE)})
    with pytest.raises(UserError, match="Nobody has approved"):
        bench.verify()
    with pytest.raises(UserError, match="not the one that was confirmed"):
        bench.act("allow", check="tests", digest=shown["digest"], confirmed=True)
    bench.allow()
    bench.act("revoke", check="tests")
    with pytest.raises(UserError, match="Nobody has approved"):
        bench.verify()
    assert not (shop.root / "../ran").exists()
    bench.allow()
    assert bench.verify()["task"]["verified"]
    assert (shop.root / "../ran").exists()


@pytest.mark.parametrize(
    "change",
    [
        {"domain/price.py": PRICE + "# a comment\n"},
        {"notes.txt": "two\n"},
        {"notes.txt": None},
        {"data/new.bin": b"\0"},
        {".env": "A=1"},
        "mode",
        "another task",
    ],
    ids=str,
)
def test_any_edit_voids_a_pass(shop, ready, change):
    assert (ready.task()["stage"], ready.task()["checks"]) == ("ready_for_review", {"tests": "passed"})
    if change == "mode":
        (shop.root / "notes.txt").chmod(0o755)
    elif change == "another task":
        ready.patch(ready.open("notes.txt"), edit("notes.txt", "one", "two"))
    else:
        shop.write(change)
    assert (ready.task()["stage"], ready.task()["checks"]) == ("patching", {"tests": "void"})
    with pytest.raises(UserError, match="not verified"):
        ready.act("approve", id="T1", confirmed=True)
    assert ready.verify()["task"]["verified"]


def test_an_edit_off_the_map_voids_a_pass_but_a_commit_or_a_touch_does_not(shop, bench):
    shop.write({"graphlin.toml": 'exclude = ["api/**"]\n' + config()})
    bench.open()
    bench.allow()
    bench.verify()
    shop.write({"notes.txt": "one\n"}).commit()
    assert bench.task()["verified"]
    shop.write({"api/view.py": ""})
    assert not bench.task()["verified"]


def test_removing_a_check_does_not_excuse_a_task_from_it(shop, bench):
    bench.open()
    shop.write({"graphlin.toml": LAYERS})
    with pytest.raises(UserError, match="tests: removed"):
        bench.act("submit", id="T1")


def test_a_failure_shows_its_output_redacted_and_stores_none_of_it(shop, bench):
    shop.write({"graphlin.toml": config("import sys; sys.exit(open('notes.txt').read())"), "notes.txt": f"Oh {SECRET}"})
    bench.act("open", title=f"Use {SECRET}")
    bench.allow()
    outcome = bench.verify()
    assert (outcome["task"]["checks"], outcome["ran"][0]["output"]) == ({"tests": "failed"}, ["Oh REDACTED"])
    assert SECRET.encode() not in shop.stored_bytes()
    assert b"Oh RED" not in shop.stored_bytes()


def test_the_map_goes_on_during_a_check_and_an_edit_then_voids_it(shop, bench):
    waits = f"import os, time\n{LEAVES_A_TRACE}\nwhile not os.path.exists('../go'): time.sleep(0.01)"
    shop.write({"graphlin.toml": config(waits)})
    bench.open()
    bench.allow()
    daemon = shop.start()
    with ThreadPoolExecutor() as pool:
        running = pool.submit(shop.run, "task", "verify", "T1", status=1)
        try:
            wait_for((shop.root / "../ran").exists)
            shop.write({"domain/tax.py": "def rate(): ...\n"})
            wait_for(lambda: "domain/tax.py#rate" in str(daemon.graph()))
        finally:
            shop.write({"../go": ""})
    assert "void: domain/tax.py changed while it ran" in running.result().stdout
    for action in ("approve", "allow"):
        reply = daemon.http.post("/api/agent/task", json={"action": action, "id": "T1", "confirmed": True})
        assert "not for an agent" in reply.text


def test_a_command_leaves_nothing_running_whether_it_ends_or_runs_out_of_time(tmp_path):
    for script, status in (("sleep 600 & echo $!", 0), ("sleep 600 & echo $!; wait", None)):
        ended = run_command(tmp_path, ["sh", "-c", script], 60 if status == 0 else 1)
        assert ended.status == status
        wait_for(
            lambda pid=int(ended.output): pid not in (p.pid for p in psutil.process_iter() if p.status() != "zombie")
        )
    flood = run_command(tmp_path, [sys.executable, "-c", "print('x' * 5_000_000, 'end')"])
    assert flood.output.endswith(b"end\n")
    assert len(flood.output) < 1_000_000


def test_a_rejected_task_carries_its_reason_and_can_be_taken_up_again(ready):
    ready.act("reject", id="T1", note="Too slow")
    assert ready.task()["journal"][-1]["note"] == "Too slow"
    ready.patch(ready.act("read", id="T1", paths=["notes.txt"])["token"], edit("notes.txt", "one", "two"))
    assert ready.task()["stage"] == "patching"


@pytest.mark.parametrize(
    ("field", "value"), [("title", 5), ("title", None), ("checks", "tests"), ("journal", [{"at": "1"}])]
)
def test_a_stored_task_with_a_value_of_the_wrong_type_is_refused_by_its_field(shop, bench, field, value):
    bench.open()
    with closing(DocumentStore(shop.state_dir)) as kept:
        document = kept.get("tasks", "T1")
        document["value"][field] = value
        kept.write([("tasks", "T1", document)])
    with pytest.raises(UserError, match=rf"A stored task is damaged \(Expected .* at `\$\.{field}"):
        bench.board()


def test_the_first_stored_format_opens_after_the_map_is_rebuilt_and_a_later_one_is_refused(shop, bench):
    first = """{"format": 1, "value": {"id": "T7", "title": "Old", "roadmap_item": null, "rules": {}, "checks": [],
      "journal": [{"at": 1, "move": "open", "stage": "intent", "by": {"name": "claude", "session": "s"}, "note": ""}],
      "receipts": [{"id": "r", "at": 2, "by": {"name": "claude"},
        "files": [{"path": "a", "before": null, "after": "1"}]}],
      "runs": [{"check": "tests", "command": "c", "at": 3, "seconds": 1, "status": 1, "worktree": "w"}]}}"""
    bench.open()
    with closing(DocumentStore(shop.state_dir)) as kept:
        kept.write([("tasks", "T7", json.loads(first))])
        for file in shop.state_dir.glob("*.db*"):
            if not file.name.startswith("kept"):
                file.unlink()
        assert (bench.task("T7")["files"], bench.task("T7")["checks"]) == (["a"], {"tests": "failed"})
        assert bench.open().startswith("T8-")
        kept.write([("tasks", "T7", {"format": 2})])
    with pytest.raises(UserError, match="upgrade"):
        bench.board()
