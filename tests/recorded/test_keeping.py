import json

import pytest

from graphlin.core.render.diagrams import to_mermaid
from graphlin.model.errors import UserError
from graphlin.model.policy import Policy
from graphlin.store.folder import STORE_FILE
from graphlin.store.kept import DocumentStore
from graphlin.workspace.recorded.storage import RecordedFacts
from graphlin.workspace.usecases import NoParams
from graphlin.workspace.usecases.facts import FACTS
from tests.recorded.library import EVERY_SORT, FILES, PRICES, anchor, entity, relationship
from tests.support.project import ScratchProject, content
from tests.support.usecases import act, ask

FORMAT_1 = {
    "format": 1,
    "list": "entities",
    "fact": {
        "kind": "invariant",
        "name": "Net",
        "confidence": "high",
        "provenance": "agent",
        "recorded_by": "an-agent",
        "recorded_at": "2026-01-02T03:04:05Z",
        "anchors": [
            {
                "path": "shop/prices.py",
                "start_line": 4,
                "end_line": 4,
                "hash": "431a44b7ffc2a494",
                "trace": "64546b8a97ac08f5.1.1.0.0.431a44b7ffc2a494",
            }
        ],
    },
}
"""As the first release stored it. Never change this: add a case for a new format."""


def test_facts_survive_a_restart_a_lost_store_and_another_branch(library):
    project = library.project
    project.commit()
    library.record(**EVERY_SORT)
    recorded = library.snapshot()

    def is_as_recorded():
        now = library.snapshot()
        return (now.nodes, now.edges) == (recorded.nodes, recorded.edges) and not library.stale()

    project.git("switch", "-q", "-c", "bare")
    project.git("rm", "-q", "-r", "shop")
    project.commit()
    library.restart()
    assert len(library.stale()) == 6
    project.git("switch", "-q", "main")
    library.workspace.refresh()
    assert is_as_recorded()

    library.workspace.close()
    for file in project.state_dir.glob(f"{STORE_FILE}*"):
        file.unlink()
    library.restart()
    assert is_as_recorded()


def test_the_first_stored_format_opens(library):
    kept = DocumentStore(library.project.state_dir, library.project.repository_dir)
    kept.write([("facts", "invariant:Net", FORMAT_1), ("facts in the graph", "state", {"loose": {}})])
    library.edit({"shop/prices.py": "\n" + PRICES})
    assert library.place() == "shop/prices.py:5"
    library.edit({"shop/prices.py": "import os\n\n" + PRICES.replace("line.price", "line.gross")})
    library.confirm("Net")
    assert library.place() == "shop/prices.py:6"

    kept.write([("facts", "invariant:Net", FORMAT_1 | {"format": 2})])
    library.restart()
    library.edit({"shop/new.py": "def fresh():\n    pass\n"})
    assert library.node("function:shop/new.py#fresh")
    with pytest.raises(UserError, match="upgrade"):
        library.record(entities=[entity()])
    assert kept.get("facts", "invariant:Net")["format"] == 2
    kept.close()


def test_facts_kept_just_before_a_crash_reach_the_map(library, monkeypatch):
    library.record(entities=[entity("First", anchor("Prices are net", "README.md"))])
    with monkeypatch.context() as patched:
        patched.setattr(RecordedFacts, "catch_up", lambda self, workspace: None)
        library.record(entities=[entity()])
    library.restart()
    assert library.place() == "shop/prices.py:4"


def test_a_claim_never_passes_for_the_parser_s(library):
    parsed = library.node("function:shop/prices.py#total")
    library.edit({"graphlin.toml": '[[forbid]]\nfrom = "path:shop/prices.py"\nto = "path:shop/tax.py"\n'})
    library.record(
        relationships=[relationship("total", "calls", "rate"), relationship("refund", "calls", "total")],
        descriptions=[{"node": "total", "description": "Adds up.", "provenance": "person"}],
    )
    snapshot = library.snapshot()
    bases = {(e.source, e.target): [item.basis for item in e.evidence] for e in snapshot.edges}
    assert bases[parsed.id, "function:shop/tax.py#rate"] == ["agent"]
    assert bases["function:shop/prices.py#refund", parsed.id] == ["parsed", "agent"]
    assert bases[f"note:{parsed.id}", parsed.id] == ["agent"] and library.node(parsed.id) == parsed
    assert to_mermaid(snapshot.nodes, snapshot.edges).count("|calls, recorded|") == 1
    assert ask(library.workspace, "check", {}).passed
    with pytest.raises(UserError, match="only the parser gives a service"):
        library.record(entities=[entity(kind="service")])

    act(library.workspace, "forget", {"ids": ["refund calls total", "total calls rate"]})
    assert sorted(edge.relation for edge in library.snapshot().edges) == ["calls", "describes"]


def test_forgetting_is_all_or_none_and_takes_an_entity_s_links(library):
    library.record(**EVERY_SORT)
    with pytest.raises(UserError, match="Nothing was forgotten"):
        act(library.workspace, "forget", {"ids": ["Net", "Gross"]})
    assert library.node("invariant:Net")
    assert [fact.title for fact in act(library.workspace, "forget", {"ids": ["Net"]})] == ["Net", "Net guards total"]
    assert "invariant:Net" not in library.export()["entities"][0]["members"]
    assert not library.stale() and not library.node("invariant:Net")


def test_neither_a_secret_nor_a_snippet_is_stored(library):
    secret = "ghp_" + "a1B2c3D4e5" * 3 + "F6g7H8"
    line = f'TOKEN = "{secret}"  # rotated quarterly'
    library.edit({"shop/keys.py": line + "\n"})
    flow = {"name": f"Flow {secret}", "steps": [{"node": "total", "label": secret}]}
    leaky = entity(f"Key {secret}", anchor(line, "shop/keys.py"), description=f"It is {secret}.")
    receipt = library.record(entities=[leaky], flows=[flow])
    with pytest.raises(UserError) as refusal:
        library.record(descriptions=[{"node": secret, "description": "x"}])
    assert library.place("invariant:Key REDACTED") == "shop/keys.py:1"
    everything = library.project.stored_bytes() + repr((receipt, refusal.value, library.export())).encode()
    assert secret.encode() not in everything and b"rotated quarterly" not in everything


def test_read_source_off_hides_the_facts_and_keeps_them(library):
    library.record(**EVERY_SORT)
    before = library.snapshot()
    library.workspace.set_policy(Policy(read_source=False))
    library.workspace.refresh()
    assert {node.kind for node in library.snapshot().nodes} == {"folder", "module"}
    assert FACTS.run(library.workspace, NoParams()) == []
    for attempt in (library.export, lambda: library.record(entities=[entity()])):
        with pytest.raises(UserError, match="read_source is off"):
            attempt()
    library.workspace.set_policy(Policy())
    library.workspace.refresh()
    assert library.snapshot().nodes == before.nodes


def test_an_export_carries_the_facts_to_a_teammate(library, tmp_path):
    library.record(**EVERY_SORT)
    library.record(entities=[entity("Flat tax", anchor("return 1.2", "shop/tax.py"))])
    changed = {"shop/tax.py": "def rate():\n    return 1.1\n"}
    library.edit(changed)
    file = tmp_path / "facts.json"
    file.write_text(json.dumps(library.export()), encoding="utf-16")

    teammate = ScratchProject(tmp_path / "teammate").write(FILES | changed)
    said = teammate.run("import", file).stdout
    assert said.startswith("Imported 7 facts") and "invariant:Flat tax  shop/tax.py:2  stale" in said
    exported = teammate.run("export", "--facts").stdout
    assert json.loads(exported) == library.export() and exported.count("\n") > 50
    assert content(teammate.graph()) == content(json.loads(bytes(ask(library.workspace, "graph", {}))))
    teammate.write(FILES)
    assert "stale" not in teammate.run("import", "-", input=exported).stdout


def test_an_import_does_not_undo_a_later_fact(library):
    library.record(entities=[entity(description="new")])
    old = entity(description="old", recorded_at="2020-01-01T00:00:00Z")
    receipt = library.record("import", entities=[old, entity("By hand", provenance="person")])
    assert "recorded here later" in receipt.notes[0] and library.node("invariant:Net").details["description"] == "new"
    assert library.node("invariant:By hand").evidence[0].basis == "person"


@pytest.mark.parametrize(
    ("facts", "cause"),
    [
        ({"format": 2}, "upgrade"),
        ({"nodes": []}, "export --facts"),
        ({"entities": [entity(provenance="parsed")]}, "provenance"),
        ({"entities": [entity(descripton="x")]}, "no key 'descripton'"),
        ({"entities": [entity("Net", {"path": "shop/tax.py"})]}, "no anchor"),
        ({"entities": [entity("Net", {"path": "shop/tax.py", "hash": "0" * 16})]}, "no snippet"),
        ({"entities": [entity(), entity()]}, "give it once"),
        ({"entities": [entity(" ")]}, "name is empty"),
        ({"entities": [entity(members=["total"])]}, "only a boundary"),
        ({"relationships": [relationship("total", "calls", "total")]}, "same node"),
        ({"relationships": [relationship("total", "calls", "r*")]}, "names 2 nodes"),
        ({"flows": [{"name": "Empty", "steps": []}]}, "steps"),
    ],
)
def test_a_bad_import_names_its_cause(library, facts, cause):
    with pytest.raises(UserError, match=cause):
        library.record("import", **facts)


def test_a_file_that_holds_no_facts_is_refused(project):
    project.write({"notes.json": "{oops", "list.json": "[]"})
    for arguments, cause in [("notes.json", "not JSON"), ("list.json", "no facts"), ("cartographer", "no such file")]:
        assert cause in project.run("import", arguments, status=2).stderr
