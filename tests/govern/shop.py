"""A small project with a rule and a check, and a bench that works on it in this process."""

import json
import sys
from contextlib import closing

from graphlin.model.wire import to_json
from graphlin.workspace.tasks.context import TaskContext
from graphlin.workspace.tasks.params import TaskParams
from graphlin.workspace.tasks.verifying import outcome_of, run_checks
from graphlin.workspace.workspace import Workspace
from tests.support.usecases import act, ask

PRICE = "def total(items):\n    return sum(items)\n"
UPWARD = "from api.view import show\n"
LAYERS = 'layers = ["path:api/**", "path:domain/**"]\n'
FILES = {
    "domain/price.py": PRICE,
    "api/view.py": "from domain.price import total\n\n\ndef show():\n    return total([])\n",
    "notes.txt": "one\n",
}


def config(code="import domain.price"):
    return f"{LAYERS}\n[checks]\ntests = {json.dumps([sys.executable, '-B', '-c', code])}\n"


class Bench:
    def __init__(self, project):
        self.project = project

    def verify(self, id="T1"):
        def run(workspace):
            finished = run_checks(workspace.read(TaskContext), TaskParams("verify", id=id), lambda: False)
            return outcome_of(workspace.read(TaskContext), id, finished)

        return self._work(run)

    def act(self, action, **fields):
        return self._work(lambda workspace: act(workspace, "task", {"action": action, **fields}))

    def open(self, *paths):
        """A new task's token."""
        return self.act("open", title="Work", paths=paths)["token"]

    def patch(self, token, *edits):
        return self.act("patch", token=token, edits=edits)

    def allow(self):
        for check in self.board()["checks"]:
            self.act("allow", check=check["name"], digest=check["digest"], confirmed=True)

    def board(self):
        return self._work(lambda workspace: ask(workspace, "tasks", {}))

    def task(self, id="T1"):
        return next(task for task in self.board()["tasks"] if task["id"] == id)

    def files(self):
        """Every file's bytes, and None for each folder."""
        root = self.project.root
        paths = (path for path in root.rglob("*") if ".git" not in path.parts)
        return {str(path.relative_to(root)): path.read_bytes() if path.is_file() else None for path in paths}

    def _work(self, work):
        self.project.state_dir.mkdir(parents=True, exist_ok=True)
        with closing(Workspace(self.project.located)) as workspace:
            return json.loads(to_json(work(workspace)))


def edit(path, old, new):
    return {"path": path, "old": old, "new": new}
