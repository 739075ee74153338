"""`graphlin init` proposes rules that the code keeps, and never overwrites a file."""

import tomllib
from argparse import Namespace

import pytest

from graphlin.cli.commands import init as command
from graphlin.model.errors import UserError
from graphlin.workspace.usecases import NoParams
from graphlin.workspace.usecases.proposal import PROPOSE, ProposedRules
from graphlin.workspace.usecases.reviews import CHECK, CheckParams
from tests.workspace.conftest import reopen

__all__ = ["reopen"]

ODD = 'src/[odd] "name"'
FILES = {
    f"{ODD}/main.ts": 'import "../views/a";',
    f"{ODD}/cut[1].ts": "function (",
    **{f"src/views/{name}.ts": 'import "../hooks/use"; import "../store/db";' for name in "abcde"},
    "src/hooks/use.ts": 'import "../views/a"; import "../store/db";',
    "src/store/db.ts": 'import type { Row } from "../views/a";',
    "src/store/db.test.ts": 'import "../views/a";',
    "package.json": "{}",
}


def test_the_proposal_passes_and_shows_what_nearly_holds_as_a_comment(project, reopen, monkeypatch, capsys):
    project.write(FILES)
    workspace = reopen()
    workspace.refresh()
    monkeypatch.setattr(command, "ask", lambda *_: PROPOSE.run(workspace, NoParams()))
    command.init.run(project.located, Namespace(print=False))
    assert "Layers: 3." in capsys.readouterr().out
    text = (project.root / "graphlin.toml").read_text()
    assert tomllib.loads(text) == {
        "layers": [f"path:{ODD}", ["path:src/hooks", "path:src/views"], "path:src/store"],
        "allow_unread": [r'/src/\[odd\]\ "name"/cut\[1\].ts'],
        "exempt": [{"from": "path:**/*.test.ts", "to": "path:**", "reason": "Tests may use any layer"}],
        "audit": {},
    }
    assert 'it has 1 exception.\n# [[forbid]]\n# from = "path:src/hooks"\n# to = "path:src/views"' in text
    assert '# tests = ["npm", "test"]' in text
    workspace.refresh()
    assert CHECK.run(workspace, CheckParams()).passed


def test_a_small_program_that_is_tied_to_no_other_gets_layers_of_its_own(project, reopen):
    back = {"back/run.py": "", "back/app/api/a.py": "from ..core import db", "back/app/core/db.py": ""}
    project.write(back | {f"front/{name}.ts": "" for name in "abcdefghijkl"})
    workspace = reopen()
    workspace.refresh()
    layers = tomllib.loads(PROPOSE.run(workspace, NoParams()).text)["layers"]
    assert layers == ["path:back/app/api", "path:back/app/core"]


def test_a_link_that_appears_during_the_scan_is_not_followed(project, monkeypatch):
    def ask(*_):
        (project.root / "graphlin.toml").symlink_to("other.toml")
        return ProposedRules("layers = []", 0, 0, 0)

    monkeypatch.setattr(command, "ask", ask)
    with pytest.raises(UserError, match="exists already"):
        command.init.run(project.located, Namespace(print=False))
    assert not (project.root / "other.toml").exists()
