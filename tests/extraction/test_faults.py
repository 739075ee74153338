"""A fault in one recogniser costs what it would have drawn, and is named."""

from graphlin.core.graph.claim_index import unpack_claims
from graphlin.core.pipeline import linking
from graphlin.core.pipeline.linker import SYSTEM_GAP, Linker
from graphlin.core.system import assembly
from graphlin.packs import load_rules
from tests.support.linking import parsed_files

FILES = {"compose.yaml": "services:\n  api: {build: .}\n", "app.py": "def main():\n    main()\n"}


def linked_with(monkeypatch, module, name):
    monkeypatch.setattr(module, name, lambda *arguments: [][0])
    made = Linker("project", load_rules())
    return made, made.update(parsed_files(FILES))


def test_a_file_keeps_its_code_edges_when_its_findings_fail(monkeypatch):
    _, linked = linked_with(monkeypatch, linking, "find")
    assert linked.gaps["app.py"].unparsed == "the linker failed (IndexError)"
    assert [edge.relation for edge in unpack_claims(linked.claims["code:app.py"]).edges] == ["calls"]


def test_the_code_graph_outlives_a_failed_system_view_which_is_then_tried_again(monkeypatch):
    made, linked = linked_with(monkeypatch, assembly, "make_plan")
    assert linked.gaps[SYSTEM_GAP].unparsed == "the linker failed (IndexError)"
    assert unpack_claims(linked.claims["code:app.py"]).nodes
    monkeypatch.undo()
    again = made.update({})
    assert again.gaps[SYSTEM_GAP] is None
    assert unpack_claims(again.claims["module:app.py"]).nodes[0].member_of == ("service:api",)
