"""The registry, the four read outcomes, and commits that check generations."""

import os
import tempfile
import tomllib
from contextlib import closing
from pathlib import Path

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import graphlin
from graphlin.core.pipeline import extraction
from graphlin.model.artifact import ReadOutcome
from graphlin.model.graph import Basis, Claims, Evidence, Kind, Node
from graphlin.store.folder import try_lock
from graphlin.workspace import observation, survey, writer
from graphlin.workspace import workspace as workspace_module
from graphlin.workspace.sources import ClaimSource, SourceUpdate
from graphlin.workspace.workspace import Refreshed, Workspace
from graphlin.worktree import files
from tests.support.project import ScratchProject, content
from tests.support.usecases import act, ask

APP = {"app/a.py": "from app.b import g\n\ndef f():\n    g()\n", "app/b.py": "def g():\n    pass\n"}
G = "function:app/b.py#g"


def graph_of(workspace):
    return msgspec.json.decode(ask(workspace, "graph", {}))


def validities(workspace):
    return {node["id"]: node["validity"] for node in graph_of(workspace)["nodes"]}


def forbid(monkeypatch, owner, name):
    monkeypatch.setattr(owner, name, lambda *arguments: pytest.fail(f"{name} was called"))


def test_a_refresh_names_what_changed(project, reopen):
    project.write(APP)
    workspace = reopen()
    assert workspace.refresh() == Refreshed(("app/a.py", "app/b.py"), 1)
    project.write({"app/b.py": APP["app/b.py"] + "# Only a comment\n", "notes.txt": "x"})
    assert workspace.refresh(["app/a.py", "app/b.py", "notes.txt"]).paths == ("app/b.py",)
    assert workspace.refresh() == Refreshed()


def test_with_nothing_changed_nothing_is_parsed_linked_or_loaded(project, reopen, monkeypatch):
    project.write(APP)
    reopen().refresh()
    forbid(monkeypatch, observation, "parse")
    forbid(monkeypatch, writer.Writer, "commit")
    forbid(monkeypatch, writer.GraphCache, "live")
    monkeypatch.setattr(files, "_SETTLED_NS", 0)
    os.utime(project.root / "app/a.py")
    assert reopen().refresh() == Refreshed()
    forbid(monkeypatch, observation, "_version")
    workspace = reopen()
    assert workspace.refresh() == Refreshed()
    assert ask(workspace, "summary", {}).nodes == 5


def test_an_edit_that_keeps_size_and_time_is_seen(project, reopen, monkeypatch):
    monkeypatch.setattr(files, "_SETTLED_NS", 0)
    project.write(APP)
    (workspace := reopen()).refresh()
    before = (project.root / "app/b.py").stat()
    project.write({"app/b.py": APP["app/b.py"].replace("g()", "h()")})
    os.utime(project.root / "app/b.py", ns=(before.st_atime_ns, before.st_mtime_ns))
    workspace.refresh()
    assert "function:app/b.py#h" in validities(workspace)


def test_an_unavailable_file_keeps_its_claims_stale(project, reopen, monkeypatch):
    project.write(APP)
    (workspace := reopen()).refresh()
    whole = content(graph_of(workspace))
    with monkeypatch.context() as patch:
        patch.setattr(files.FileReader, "read_stamped", refuse_b(files.FileReader.read_stamped))
        workspace.refresh()
        assert validities(workspace)[G] == "stale"
        assert workspace.state.coverage.unavailable == 1
        assert workspace.refresh() == Refreshed()
        (workspace := reopen()).warm()
        assert validities(workspace)[G] == "stale"
    workspace.refresh()
    assert content(graph_of(workspace)) == whole


def refuse_b(read):
    def refusing(self, path, limit):
        if path == "app/b.py":
            raise files.Unavailable("Input/output error")
        return read(self, path, limit)

    return refusing


def test_a_late_batch_cannot_revive_superseded_evidence(project, reopen):
    project.write(APP)
    (workspace := reopen()).refresh()
    project.write({"app/b.py": "def earlier(): pass\n"})
    late = workspace.prepare(["app/b.py"])
    project.write({"app/b.py": "def later(): pass\n"})
    workspace.refresh(["app/b.py"])
    assert workspace.commit(late) is None
    assert {id for id in validities(workspace) if "b.py#" in id} == {"function:app/b.py#later"}


def test_a_batch_read_under_a_looser_policy_is_dropped(project, reopen):
    project.write(APP)
    workspace = reopen()
    batch = workspace.prepare(None)
    act(workspace, "policy", {"switch": "read_source", "on": False})
    assert workspace.commit(batch) is None
    assert workspace.state.revision == 0


def test_other_sources_set_claims_against_generations_and_project_them_again(project, reopen, monkeypatch):
    note = Node("service:shop", Kind.SERVICE, "shop", None, None, (Evidence("app/b.py", basis=Basis.AGENT),))
    project.write(APP)
    (workspace := reopen()).refresh()
    seen = {"app/b.py": workspace.state.generation("app/b.py")}
    project.write({"app/b.py": None})
    workspace.refresh()
    project.write(APP)
    workspace.refresh()
    assert not workspace.set_claims({"note": Claims((note,))}, seen)
    assert workspace.set_claims({"note": Claims((note,))}, {"app/b.py": workspace.state.generation("app/b.py")})
    assert validities(workspace)["service:shop"] == "current"

    class NoteSource(ClaimSource):
        def update(self, reading, changed):
            return SourceUpdate({"note": Claims((note,) if "app/b.py" in reading.artifacts else ())})

    monkeypatch.setattr(workspace_module, "SOURCES", (*workspace_module.SOURCES, NoteSource))
    (workspace := reopen()).warm()
    assert "service:shop" in validities(workspace)
    project.write({"app/b.py": None})
    workspace.refresh()
    assert "service:shop" not in validities(workspace)


def test_a_question_sees_one_whole_revision(project, reopen):
    project.write(APP)
    (workspace := reopen()).refresh()

    def look(reading):
        first = reading.graph.revision
        if first == 1:
            project.write({"app/c.py": ""})
            workspace.refresh()
        return first, reading.graph.revision, reading.revision

    assert workspace.read(look) == (2, 2, 2)


def test_a_new_release_parses_again_and_keeps_history(project, reopen, monkeypatch):
    project.write(APP)
    reopen().refresh()
    monkeypatch.setattr(writer, "EXTRACTOR", "another")
    assert reopen().refresh() == Refreshed(("app/a.py", "app/b.py"), None)
    monkeypatch.setattr(writer, "EXTRACTOR", "a third")
    project.write(dict.fromkeys(APP))
    (workspace := reopen()).refresh()
    assert (workspace.state.revision, validities(workspace)) == (2, {})


def test_the_version_that_keys_the_cache_is_the_release():
    declared = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())
    assert graphlin.__version__ == declared["project"]["version"]


def test_a_parser_failure_costs_one_file(project, reopen, monkeypatch):
    extract = extraction.extract
    monkeypatch.setattr(extraction, "extract", lambda path, *rest: extract(path, *rest) if "b.py" in path else [][0])
    project.write(APP)
    (workspace := reopen()).refresh()
    assert G in validities(workspace)
    assert workspace.state.coverage.unparsed == {"the parser failed (IndexError)": 1}


PATHS = ["a.py", "pkg/b.py", "pkg/__init__.py", "pkg/sub/c.py", "pkg/.gitignore", "graphlin.toml"]
TEXTS = ["", "def f(): pass\n", "from pkg.b import f\ndef g(): f()\n", "from pkg.sub.c import *\nf()\n", "def f(:\n"]
SETTINGS = {"pkg/.gitignore": "sub/", "graphlin.toml": 'exclude = ["b.py"]'}
STEPS = st.tuples(
    st.sampled_from(PATHS), st.none() | st.sampled_from(TEXTS), st.sampled_from(["file", "all", "restart"])
)


@settings(max_examples=40, deadline=None, derandomize=True, database=None)
@given(st.lists(STEPS, max_size=10))
def test_any_edits_and_restarts_end_in_a_clean_scans_graph(steps):
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        patch.setattr(survey, "CONFIRM_MISSING_S", 0)
        project = ScratchProject(folder, git=False)
        workspace = opened(project.located)
        for path, text, look in steps:
            if text is None:
                (project.root / path).unlink(missing_ok=True)
            else:
                project.write({path: SETTINGS.get(path, text)})
            if look == "restart":
                workspace.close()
                workspace = Workspace(project.located)
            workspace.refresh([path] if look == "file" else None)
        damaged = [path for path, known in workspace.state.artifacts.items() if known.outcome is ReadOutcome.PARTIAL]
        project.write(dict.fromkeys(damaged, TEXTS[1]))
        workspace.refresh(damaged)
        with closing(workspace), closing(opened(project.located._replace(data_dir=Path(folder, "clean")))) as clean:
            clean.refresh()
            assert content(graph_of(workspace)) == content(graph_of(clean))


def opened(located):
    try_lock(located.state_dir).close()
    return Workspace(located)
