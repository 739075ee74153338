"""How hints become refreshes, on a clock that only the test moves."""

import pytest
import trio
from trio.testing import MockClock

from graphlin.daemon.refresher import Refresher
from graphlin.model.errors import UserError
from graphlin.workspace.workspace import MANY_PATHS, Refreshed


class SlowProject:
    """Each look at everything takes a second."""

    def __init__(self, clock):
        self.clock, self.looks, self.failure = clock, [], None

    def refresh(self, paths, report):
        self.looks.append(paths and sorted(paths))
        if self.failure:
            raise self.failure
        trio.from_thread.run_sync(self.clock.jump, 0 if paths else 1)
        return Refreshed()


def with_refresher(scenario):
    async def run(clock):
        workspace, finished = SlowProject(clock), []
        refresher = Refresher(workspace, lambda: None, lambda began_at, refreshed: finished.append(refreshed))

        async def until_finished(count):
            while len(finished) < count:
                await trio.lowlevel.checkpoint()

        async with trio.open_nursery() as nursery:
            nursery.start_soon(refresher.run)
            await until_finished(1)
            await scenario(refresher, workspace, until_finished)
            nursery.cancel_scope.cancel()

    def test():
        trio.run(run, clock := MockClock(), clock=clock)

    return test


@with_refresher
async def test_named_paths_overtake_a_routine_look(refresher, workspace, until_finished):
    refresher.hint_everything()
    refresher.hint(["b.py"])
    refresher.hint(["a.py", "b.py"])
    await until_finished(2)
    assert (workspace.looks, refresher.is_idle) == ([None, ["a.py", "b.py"]], False)
    workspace.clock.jump(10)
    await until_finished(3)
    assert (workspace.looks[2:], refresher.is_idle) == ([None], True)


@with_refresher
async def test_many_paths_become_one_look_at_once(refresher, workspace, until_finished):
    refresher.hint([f"{number}.py" for number in range(MANY_PATHS + 1)])
    await until_finished(2)
    assert workspace.looks == [None, None]


@with_refresher
async def test_a_failure_reaches_who_waits_and_is_tried_again(refresher, workspace, until_finished):
    workspace.failure = UserError("The disk is full; make room")
    with pytest.raises(UserError, match="disk is full"):
        await refresher.settle()
    workspace.failure = None
    assert refresher.problem == "The disk is full; make room"
    workspace.clock.jump(1)
    await until_finished(2)
    assert refresher.problem is None
