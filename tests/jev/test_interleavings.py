"""Edits, refreshes and answers in any order, on a real workspace under Trio's mock clock."""

import json
from contextlib import closing
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
import trio
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st
from trio.testing import MockClock

from graphlin.cli.demo.answers import scripted_reply
from graphlin.cli.demo.story import ScriptedAnswer
from graphlin.core.classify.candidates import Occasion
from graphlin.core.classify.questions import read_reply
from graphlin.daemon.classifier.backlog import Backlog
from graphlin.daemon.classifier.classifier import Classifier
from graphlin.jev.client import DEADLINE_S, consult
from graphlin.jev.endpoint import JevEndpoint
from graphlin.model.graph import Basis, Validity
from graphlin.model.policy import Policy
from graphlin.store.folder import try_lock
from graphlin.workspace.sources.jev import ClassifiedSource
from graphlin.workspace.workspace import Workspace
from graphlin.worktree.project import Project
from tests.jev.test_thresholds import SAVE

VERSIONS = {
    "orders.py": [f"from db import shelf\n\ndef save(order):\n    shelf.{verb}(order)\n" for verb in ("put", "fetch")],
    "db.py": [f"import shelfdb\n\nshelf = shelfdb.connect({name!r})\n" for name in ("real", "fake")],
}


def relation_for(text):
    """Each state of the two files has an answer of its own, so an answer about another state shows."""
    return "depends_on" if "fake" in text else "writes" if ".put" in text else "reads"


class SlowJev:
    endpoint = JevEndpoint("http://127.0.0.1/unused", "model", True)

    def __init__(self, delays):
        self._delays = cycle(delays)

    async def ask(self, request):
        await trio.sleep(next(self._delays))
        line = ScriptedAnswer(
            "datastore", "database", None, {relation_for(request.body.decode().partition("entities")[0]): 0.95}
        )
        return read_reply(json.dumps(scripted_reply(json.loads(request.body), lambda _: line)).encode(), request)


class Rig:
    def __init__(self, workspace, delays):
        self.workspace, self.root, self.waits = workspace, workspace.project.root, cycle(delays)
        self.linked = {}
        self.classifier = Classifier(
            workspace,
            workspace.source(ClassifiedSource).with_results(workspace, lambda results: results),
            SlowJev(delays),
            lambda: None,
            self.off_loop,
        )

    def on_disk(self):
        return {path: (self.root / path).read_text() for path in VERSIONS if (self.root / path).exists()}

    def claims(self):
        edges = self.workspace.read(lambda view: view.graph.edges_from("function:orders.py#save"))
        return [edge for edge in edges if edge.evidence[0].basis is Basis.CLASSIFIED]

    def current(self):
        """While db.py is missing, `db` passes for a library, and a claim about that rests on orders.py alone."""
        on_both = (edge for edge in self.claims() if edge.target == "datastore:shelfdb")
        return [edge.relation for edge in on_both if edge.validity is Validity.CURRENT]

    def assert_true_of(self, files):
        expected = [relation_for("".join(files.values()))] if len(files) == len(VERSIONS) else None
        assert self.current() in ([], expected)

    async def off_loop(self, work):
        """A thread may start late and be heard late. Whatever it puts on the map must be true of the disk then."""
        await trio.sleep(next(self.waits) / 4)
        before = self.current()
        result = work()
        if self.current() != before:
            self.assert_true_of(self.on_disk())
        self.assert_true_of(self.linked)
        await trio.sleep(next(self.waits) / 4)
        return result

    def refresh(self):
        changed, self.linked = self.workspace.refresh(list(VERSIONS)).paths, self.on_disk()
        self.classifier.touch(changed, Occasion.CHANGED)
        self.assert_true_of(self.linked)
        assert "orders.py" in self.linked or not self.claims()

    def is_answered(self):
        return self.current() == [relation_for("".join(self.linked.values()))]

    def write(self, path, version):
        if version is None:
            (self.root / path).unlink(missing_ok=True)
        else:
            (self.root / path).write_text(VERSIONS[path][version])

    async def play(self, steps):
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self.classifier.run)
            for path in VERSIONS:
                self.write(path, 0)
            self.refresh()
            for wait, change, refreshes in steps:
                await trio.sleep(wait)
                if change:
                    self.write(*change)
                if refreshes:
                    self.refresh()
            self.refresh()
            await trio.sleep(100)
            self.classifier.touch(["orders.py"], Occasion.READ)
            await trio.sleep(100)
            assert self.classifier.status(None).state == "ready"
            assert len(self.linked) < len(VERSIONS) or (self.is_answered() and len(self.claims()) == 1)
            nursery.cancel_scope.cancel()


seconds = st.sampled_from([0, 0.1, 0.4, 0.5, 1, 2])
changes = st.none() | st.tuples(st.sampled_from(list(VERSIONS)), st.sampled_from([0, 1, None]))


@pytest.mark.filterwarnings("ignore:The recursion limit")
@settings(max_examples=60, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.lists(st.tuples(seconds, changes, st.booleans()), max_size=10), st.lists(seconds, min_size=1, max_size=5))
@example([(3.5, ("orders.py", 1), False), (9, None, True)], [1])
@example([(3.5, ("db.py", 1), False), (9, None, True)], [1])
@example([(3.5, ("orders.py", None), True)], [1])
@example([(0, ("db.py", None), True), (2, ("db.py", 1), True)], [1])
def test_a_late_answer_never_reaches_the_map(steps, delays):
    with TemporaryDirectory() as folder:
        project = Project(Path(folder, "project"), Path(folder, "data"))
        project.root.mkdir()
        with try_lock(project.state_dir), closing(Workspace(project)) as workspace:
            workspace.set_policy(Policy(send_source=True))
            workspace.refresh()
            trio.run(lambda: Rig(workspace, delays).play(steps), clock=MockClock(autojump_threshold=0))


def test_both_stages_share_one_deadline():
    async def main():
        result = await consult(SlowJev([0.6 * DEADLINE_S]).ask, [SAVE], Occasion.CHANGED, "model")
        assert (result.failure.trouble, result.verdicts, trio.current_time()) == ("timeout", {}, DEADLINE_S)

    trio.run(main, clock=MockClock(autojump_threshold=0))


def test_the_queue_gives_the_highest_priority_first():
    async def main():
        backlog = Backlog()
        for path, priority in (("low", 0.2), ("high", 0.9), ("middle", 0.5)):
            backlog.add(path, Occasion.CHANGED)
            backlog.entries[path].priority = priority
        assert [(await backlog.take()).path for _ in range(3)] == ["high", "middle", "low"]

    trio.run(main, clock=MockClock(autojump_threshold=0))
