import pytest

from graphlin.store.folder import try_lock
from graphlin.workspace import survey
from graphlin.workspace.workspace import Workspace


@pytest.fixture
def reopen(project, monkeypatch):
    """Each call closes the last workspace and opens another, as a new process would."""
    monkeypatch.setattr(survey, "CONFIRM_MISSING_S", 0)
    opened = []

    def reopen(*arguments):
        if opened:
            opened.pop().close()
        opened.append(Workspace(project.located, *arguments))
        return opened[0]

    with try_lock(project.state_dir):
        yield reopen
        for workspace in opened:
            workspace.close()
