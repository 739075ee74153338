"""Short ways to give a project state of every kind, and to see what it has. They run in this process, for speed."""

import json
import shutil
from contextlib import closing, contextmanager

from attrs import asdict, evolve

from graphlin.daemon.launch import reach
from graphlin.model.wire import to_json
from graphlin.workspace.positions import Arrangement, Spot, keep_positions, kept_positions
from graphlin.workspace.workspace import Workspace
from tests.recorded.library import FILES, entity
from tests.support.project import ScratchProject
from tests.support.usecases import act, ask

NOTHING = {"facts": [], "pins": [], "tasks": [], "on": ["display_evidence", "read_source"]}
SHARED = {"facts": ["Net"], "pins": ["module:README.md"], "tasks": [], "on": ["read_source", "send_source"]}
EVERYTHING = SHARED | {"tasks": ["Work"]}
TIGHTENED = NOTHING | {"on": ["read_source"]}


@contextmanager
def opened(project):
    with reach(project.located), closing(Workspace(project.located)) as workspace:
        workspace.refresh()
        yield workspace


def furnish(project):
    """Gives a project that has `FILES` a fact, a pin, a task, one tightened switch and one loosened."""
    with opened(project) as workspace:
        act(workspace, "record", {"facts": {"entities": [entity()]}, "origin": "agent"})
        act(workspace, "task", {"action": "open", "title": "Work"})
        pins = {"": Arrangement({"module:README.md": Spot(1, 2, pinned=True)})}
        workspace.read(lambda view: keep_positions(view.kept, pins, view.policy))
        workspace.set_policy(evolve(workspace.state.policy, display_evidence=False, send_source=True))
    return project


def state_of(project):
    with opened(project) as workspace:
        levels = workspace.read(lambda view: kept_positions(view.kept)).values()
        return {
            "facts": sorted(each["fact"]["name"] for each in workspace.read(lambda v: v.kept.all("facts")).values()),
            "pins": sorted(id for level in levels for id, spot in level.home.items() if spot.pinned),
            "tasks": [task["title"] for task in json.loads(to_json(ask(workspace, "tasks", {})))["tasks"]],
            "on": sorted(name for name, on in asdict(workspace.state.policy).items() if on),
        }


def committed(project):
    project.write(FILES).commit()
    return project


def beside(project, name, **options):
    """The project in a neighbouring folder, with the same data folder."""
    return ScratchProject(project.data_dir.parent, name, **{"git": False} | options)


def moved(project, name):
    shutil.move(project.root, project.data_dir.parent / name)
    return beside(project, name)


def linked(project, name="linked"):
    project.git("worktree", "add", "-q", "--detach", str(project.data_dir.parent / name))
    return beside(project, name)


def listed(project, kind="worktree"):
    return [each for each in project.json("projects", "--json", cwd="/") if each["kind"] == kind]
