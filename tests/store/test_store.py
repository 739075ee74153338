"""History and its bound, damage, and formats."""

import sqlite3
from contextlib import closing

import pytest

from graphlin.model.activity import Activity, Agent
from graphlin.model.errors import UserError
from graphlin.store import journal
from graphlin.store.activity import ActivityStore
from graphlin.store.folder import try_lock
from graphlin.store.kept import DocumentStore
from graphlin.store.store import GraphStore
from graphlin.workspace.workspace import Workspace
from tests.support.usecases import act, ask


@pytest.fixture(autouse=True)
def locked(project):
    with try_lock(project.state_dir):
        yield


def names(workspace, revision=None):
    return [node.name for node in workspace.read(lambda view: view.graph_at(revision).snapshot().nodes)]


def test_history_is_pruned_to_its_bound_and_kept_documents_never(project, monkeypatch):
    monkeypatch.setattr(journal, "MAX_HISTORY_BYTES", 8_000)
    monkeypatch.setattr(journal, "_MIN_OPERATIONS_PER_SNAPSHOT", 10)
    with closing(Workspace(project.located)) as workspace:
        workspace.read(lambda view: view.kept.write([("facts", "first", {"name": "checkout"})]))
        for number in range(1, 101):
            project.write({"a.py": f"def f{number}(): pass\n"})
            workspace.refresh(["a.py"])
            assert workspace.read(lambda view: view.store.journal.size()) <= 8_000
    with closing(Workspace(project.located)) as workspace:
        oldest = ask(workspace, "history", {}).oldest
        assert 1 < oldest < 90
        for revision in range(oldest, 101):
            assert names(workspace, revision) == [f"f{revision}", "a.py"]
        with pytest.raises(UserError, match=f"from {oldest} to 100"):
            names(workspace, oldest - 1)
        assert workspace.read(lambda view: view.kept.all("facts")) == {"first": {"name": "checkout"}}


def test_stored_copies_are_bounded(project, monkeypatch):
    monkeypatch.setattr("graphlin.store.store.MAX_TEXT_BYTES", 1_000)
    with closing(GraphStore(project.state_dir)) as store:
        for number in range(50):
            store.texts.add({f"{number}.py": bytes(100)})
            assert 0 < store.texts.size() <= 1_000
        assert list(store.texts.of("0.py")) == []


def overwrite(file):
    file.write_bytes(b"not a database" * 100)


def truncate(file):
    file.write_bytes(file.read_bytes()[:5000])


def executing(statement):
    def damage(file):
        with closing(sqlite3.connect(file)) as connection, connection:
            connection.execute(statement)

    return damage


@pytest.mark.parametrize(
    "damage",
    [
        overwrite,
        truncate,
        executing("UPDATE patches SET body = x'00'"),
        executing("UPDATE sources SET ids = x'00'"),
        executing("UPDATE gaps SET body = '['"),
        executing("DROP TABLE artifacts"),
    ],
)
def test_a_damaged_store_is_set_aside_and_rebuilt(project, damage, caplog):
    project.write({"a.py": "def f(): pass\n", "b.py": ""})
    with closing(Workspace(project.located)) as workspace:
        workspace.refresh()
        act(workspace, "policy", {"switch": "display_evidence", "on": False})
    damage(project.state_dir / "graph.db")
    damaged = (project.state_dir / "graph.db").read_bytes()
    project.write({"b.py": "def g(): pass\n"})
    with closing(Workspace(project.located)) as workspace:
        workspace.refresh()
        assert names(workspace) == ["f", "g", "a.py", "b.py"]
        assert not workspace.state.policy.display_evidence
    [aside] = project.state_dir.glob("graph.db.damaged-*")
    assert aside.read_bytes() == damaged
    assert aside.name in caplog.text


FORMAT_1 = {
    "kept.db": """
        CREATE TABLE documents (collection TEXT, key TEXT, body TEXT NOT NULL, PRIMARY KEY (collection, key));
        INSERT INTO documents VALUES ('pins', 'module:a.py', '[10, 20]');
    """,
    "activity.db": """
        CREATE TABLE records (number INTEGER PRIMARY KEY, kind TEXT, id TEXT, body BLOB NOT NULL, UNIQUE (kind, id));
        INSERT INTO records VALUES (1, 'counts', '', '{"unknown_events": 3}'), (2, 'calls', 'c', '{"id": "c",
            "host": "claude", "session": "s", "agent": "a", "turn": null, "tool": "Edit", "category": "edit",
            "paths": ["a.py"], "outcome": "succeeded", "started_at": 1.0, "ended_at": 2.0, "base_revision": 0}');
    """,
}


def test_what_format_1_stored_still_opens(project):
    for name, script in FORMAT_1.items():
        with closing(sqlite3.connect(project.state_dir / name)) as connection:
            connection.executescript(script + "PRAGMA user_version = 1")
    with closing(DocumentStore(project.state_dir)) as kept, closing(ActivityStore(project.state_dir)) as activity:
        assert kept.all("pins") == {"module:a.py": [10, 20]}
        assert (activity.saved.unknown_events, activity.saved.calls[0].paths) == (3, ("a.py",))


def test_a_newer_store_is_refused_by_name_and_left_alone(project):
    GraphStore(project.state_dir).close()
    executing("PRAGMA user_version = 99")(file := project.state_dir / "graph.db")
    before = file.read_bytes()
    with pytest.raises(UserError, match=r"graph\.db has format 99, from a newer Graphlin"):
        Workspace(project.located)
    assert file.read_bytes() == before


def test_kept_documents_are_written_whole_and_never_replaced_when_damaged(project):
    with closing(DocumentStore(project.state_dir)) as kept:
        kept.write([("pins", "a", [1, 2]), ("pins", "b", [3, 4])])
        with pytest.raises(ValueError, match="JSON"):
            kept.write([("pins", "a", None), ("pins", "c", float("nan"))])
        kept.write([("pins", "b", None)])
        assert (kept.all("pins"), kept.get("pins", "a"), kept.get("pins", "b")) == ({"a": [1, 2]}, [1, 2], None)
    overwrite(file := project.state_dir / "kept.db")
    with pytest.raises(UserError, match=r"kept\.db is damaged"):
        DocumentStore(project.state_dir).all("pins")
    assert file.read_bytes().startswith(b"not a database")


def test_activity_follows_the_log_and_survives_damage(project):
    first, second, third = (Agent(name, "claude", "s", name, None, 1.0, None, 0) for name in "zyx")
    with closing(ActivityStore(project.state_dir)) as store:
        store.save(Activity(agents=(first, second)))
        store.save(last := Activity(agents=(second, third), dropped_events=4))
    with closing(ActivityStore(project.state_dir)) as store:
        assert store.saved == last
    overwrite(project.state_dir / "activity.db")
    with closing(ActivityStore(project.state_dir)) as store:
        assert store.saved == Activity()
    assert list(project.state_dir.glob("activity.db.damaged-*"))
