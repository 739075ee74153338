"""Checks that outlast their caller's patience: joining a run, and stopping one that nobody wants."""

import json
import signal
import subprocess
from contextlib import closing, suppress

import psutil
import pytest
import trio
from trio.testing import MockClock

from graphlin.core.render.tasks import outcome_lines
from graphlin.daemon.verifier import ABANDONED_AFTER_S, Verifier
from graphlin.model.errors import UserError
from graphlin.model.policy import Policy
from graphlin.workspace.tasks.params import TaskParams
from graphlin.workspace.workspace import Workspace
from tests.support.daemon import is_alive, wait_for

SLOW = "echo $$ >> ../runs; until test -e ../go; do sleep 0.02; done; echo Wrong; exit 1"


@pytest.fixture
def slow(shop, bench):
    shop.write({"graphlin.toml": f"[checks]\ntests = {json.dumps(['sh', '-c', SLOW])}", "../runs": ""})
    bench.open()
    bench.open()
    bench.allow()
    yield shop
    shop.write({"../go": ""})


def runs(project):
    """For each run of the check so far, whether its process is alive."""

    def lives(pid):
        with suppress(psutil.NoSuchProcess):
            return is_alive(psutil.Process(int(pid)))
        return False

    return list(map(lives, (project.root / "../runs").read_text().split()))


def with_verifier(scenario):
    async def run(project, workspace, clock):
        verifier = Verifier(workspace, lambda: None)
        async with trio.open_nursery() as nursery:
            nursery.start_soon(verifier.run)
            try:
                await scenario(project, workspace, verifier, clock)
            finally:
                await verifier.stop()
            nursery.cancel_scope.cancel()

    def test(slow):
        with closing(Workspace(slow.located)) as workspace:
            trio.run(run, slow, workspace, clock := MockClock(rate=1), clock=clock)

    return test


def ask(id="T1"):
    return TaskParams("verify", id=id, wait_s=0)


async def until(condition):
    await trio.to_thread.run_sync(wait_for, condition)


@with_verifier
async def test_calling_again_joins_the_run_and_gets_its_result_once(project, workspace, verifier, clock):
    assert "The checks of T1 (tests) are still running" in next(outcome_lines(await verifier.verify(ask())))
    assert (await verifier.verify(ask("t1"))).pending
    project.write({"../go": ""})
    await until(lambda: not verifier.tasks)
    assert ((await verifier.verify(ask())).ran[0].output, runs(project)) == (["Wrong"], [False])

    assert (await verifier.verify(ask())).pending
    await until(lambda: not verifier.tasks)
    project.write({"notes.txt": "The result is not for these files"})
    assert (await verifier.verify(ask())).pending
    await until(lambda: not verifier.tasks)
    workspace.set_policy(Policy(display_evidence=False))
    [failed] = (await verifier.verify(ask())).ran
    assert (failed.status, failed.output, len(runs(project))) == (1, (), 3)


@with_verifier
async def test_a_run_that_nobody_asks_about_gives_way_and_any_can_be_cancelled(project, workspace, verifier, clock):
    await verifier.verify(ask())
    await until(lambda: runs(project) == [True])
    assert (await verifier.verify(ask("T2"))).pending.behind == "T1"
    clock.jump(ABANDONED_AFTER_S + 1)
    assert runs(project) == [True]
    await verifier.verify(ask("T2"))
    await until(lambda: runs(project) == [False, True])
    assert (await verifier.cancel(TaskParams("cancel", id="T2"))).task.checks == {"tests": "not run"}
    assert (runs(project), verifier.tasks) == ([False, False], [])
    with pytest.raises(UserError, match="No check of T2 is running"):
        await verifier.cancel(TaskParams("cancel", id="T2"))

    await verifier.verify(ask())
    await until(lambda: runs(project)[2:] == [True])
    workspace.set_policy(Policy(read_source=False))
    await until(lambda: not any(runs(project)))


def test_a_check_ends_when_its_call_is_cancelled_or_its_caller_or_its_daemon_goes(slow):
    def send(**message):
        print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)

    def ends_after(count, end):
        wait_for(lambda: runs(slow)[count:] == [True])
        end()
        wait_for(lambda: not any(runs(slow)), 20)

    call = {"method": "tools/call", "params": {"name": "task", "arguments": {"action": "verify", "id": "T1"}}}
    with slow.spawn("mcp", stdin=subprocess.PIPE) as server:
        hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
        send(id=1, method="initialize", params=hello)
        server.stdout.readline()
        send(method="notifications/initialized")
        send(id=2, **call)
        ends_after(0, lambda: send(method="notifications/cancelled", params={"requestId": 2}))
        send(id=3, **call)
        ends_after(1, server.kill)
    with slow.spawn("task", "verify", "T2") as command:
        ends_after(2, lambda: command.send_signal(signal.SIGINT))
    daemon = slow.daemon()
    daemon.post("/api/act/task", {"action": "verify", "id": "T1", "wait_s": 0})
    assert daemon.status()["verifying"] == ["T1"]
    ends_after(3, lambda: daemon.post("/api/stop"))
