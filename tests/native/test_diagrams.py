"""Mermaid and DOT: nested, a shape for each kind, and names that stay text."""

import re

import pytest

from graphlin.core.render.diagrams import to_dot, to_mermaid
from graphlin.model.graph import SYSTEM_KINDS, Kind, Validity
from tests.native.graphs import edge, node

NODES = [
    node("module:app.py"),
    node("function:app.py#save_all"),
    node("datastore:db", details={"technology": "postgres"}),
]
EDGES = [
    edge("function:app.py#save_all", "writes", "datastore:db"),
    edge("module:app.py", "calls", "function:app.py#save_all", validity=Validity.STALE),
]
HOSTILE = 'a"]\n click n0 "x" <img src=x> `**b**` %%{init}%% $$x$$ fa:fa-car #35; &amp; \\N _i_ direction TB'


def test_mermaid():
    assert to_mermaid(NODES, EDGES).splitlines() == [
        "flowchart LR",
        '  subgraph n0["app.py"]',
        '    n1("save_all")',
        "  end",
        '  n2[("db<br>postgres")]',
        "  n1 -->|writes| n2",
        "  n0 -.->|calls| n1",
    ]


def test_dot():
    assert to_dot(NODES, EDGES).splitlines()[5:] == [
        "  subgraph cluster_n0 {",
        '    label="app.py";',
        '    n0 [label="app.py", shape=note];',
        '    n1 [label="save_all", shape=ellipse];',
        "  }",
        r'  n2 [label="db\npostgres", shape=cylinder];',
        '  n1 -> n2 [label="writes"];',
        '  n0 -> n1 [label="calls", style=dashed];',
        "}",
    ]


@pytest.mark.parametrize("render", [to_mermaid, to_dot])
def test_every_kind_is_drawn_and_the_parts_of_a_system_differ(render):
    drawings = {kind: render([node(f"{kind}:x")], []) for kind in Kind}
    assert len({drawings[kind] for kind in SYSTEM_KINDS}) == len(SYSTEM_KINDS)


def test_mermaid_writes_all_markup_as_entities():
    [label] = re.fullmatch(r'flowchart LR\n  n0\("(.*)"\)', to_mermaid([node("service:x", name=HOSTILE)], [])).groups()
    assert not re.search(r'["<>`*%$:#&\\_\]]|direction ', re.sub(r"#\d+;", "", label))
    assert re.sub(r"#(\d+);", lambda entity: chr(int(entity[1])), label) == HOSTILE.replace("\n", "\\n")


def test_dot_keeps_a_name_within_its_quotes():
    line = to_dot([node("service:x", name=HOSTILE)], []).splitlines()[5]
    [label] = re.fullmatch(r'  n0 \[label="((?:[^"\\]|\\["\\])*)", shape=component\];', line).groups()
    assert re.sub(r"\\(.)", r"\1", label).replace("&amp;", "&") == HOSTILE.replace("\n", "\\n")


def test_deep_nesting_needs_no_stack():
    nodes = [node(f"folder:{depth}", parent=f"folder:{depth - 1}") for depth in range(5_000)]
    assert to_mermaid(nodes, []).count("subgraph") == 4_999


@pytest.mark.parametrize("render", [to_mermaid, to_dot])
@pytest.mark.parametrize(("validity", "drawn"), [(Validity.CURRENT, False), (Validity.STALE, True)])
def test_a_sure_typed_arrow_between_parts_absorbs_depends_on(render, validity, drawn):
    ends = ("service:api", "datastore:db")
    edges = [edge(ends[0], "depends_on", ends[1]), edge(ends[0], "writes", ends[1], validity=validity)]
    picture = render(list(map(node, ends)), edges)
    assert ("writes" in picture, "depends_on" in picture) == (True, drawn)
