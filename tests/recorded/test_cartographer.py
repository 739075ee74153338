import json

from tests.recorded.library import FILES, SUM


def evidence(snippet, path="shop/prices.py", confidence="proven"):
    anchors = [{"filePath": path, "lineStart": 30, "lineEnd": 31, "snippet": snippet}]
    return {"id": "ev:1", "anchors": anchors, "confidence": confidence, "provenance": "deterministic"}


def entity(kind, name, *found, **rest):
    times = {"createdAt": "2026-01-02T03:04:05.678Z", "updatedAt": "2026-01-02T03:04:05.678Z"}
    return {"id": f"{kind}:{name}", "kind": kind, "name": name, "evidence": list(found), **times, **rest}


def relationship(source, kind, target):
    ends = {"source": source, "target": target}
    return {"id": f"{source}>{kind}>{target}", "kind": kind, **ends, "evidence": [evidence("return total(order)")]}


def steps(*ids):
    return [{"entityId": id, "label": "next"} for id in ids]


MODEL = {
    "id": "model:shop",
    "rootPath": "/elsewhere/shop",
    "entities": [
        entity("boundary", "Money", evidence("def total(order): ...")),
        entity("capability", "Sum: a > b", evidence("long gone"), evidence(SUM), parentBoundary="boundary:Money"),
        entity("side-effect", "Refund", evidence("def refund(order):", "/elsewhere/shop/shop/prices.py", "low")),
        entity("invariant", "Rounded", evidence("return round(1.2)", "shop/tax.py")),
        entity("dependency", "Vault", evidence("KEY=abc", ".env")),
    ],
    "relationships": [
        relationship("side-effect:Refund", "invokes", "capability:Sum: a > b"),
        relationship("side-effect:Refund", "consumes", "invariant:Rounded"),
        relationship("side-effect:Refund", "reads", "entity:Deleted"),
    ],
    "slices": [
        {"id": "slice:Pay", "name": "Pay", "steps": steps("side-effect:Refund", "capability:Sum: a > b")},
        {"id": "slice:PR", "name": "PR", "kind": "changeset", "steps": steps("side-effect:Refund")},
    ],
    "perspectives": [
        {"id": "perspective:default", "name": "default", "entityIds": [], "sliceIds": [], "isDefault": True},
        {"id": "perspective:Cash", "name": "Cash", "entityIds": ["boundary:Money"], "sliceIds": ["slice:Pay"]},
    ],
}


def test_a_model_is_imported_with_every_anchor_checked_again(project):
    project.write(FILES | {".cartographer/model.json": json.dumps(MODEL)})
    said = project.run("import", "cartographer").stdout
    for left_out in ("dependency:Vault", "entity:Deleted", "slice:PR"):
        assert any(line.startswith("Left out") and left_out in line for line in said.split("\n"))

    graph = project.graph()
    nodes = {node["id"]: node for node in graph["nodes"] if node["evidence"][0]["basis"] == "agent"}
    assert {id: (node["validity"], node["evidence"][0]["start_line"]) for id, node in nodes.items()} == {
        "boundary:Money": ("current", 1),
        "capability:Sum: a > b": ("current", 4),
        "side_effect:Refund": ("current", 7),
        "invariant:Rounded": ("stale", 30),
        "flow:Pay": ("current", 7),
        "perspective:Cash": ("current", None),
    }
    assert nodes["side_effect:Refund"]["classification"] == "tentative"
    assert {(edge["source"], edge["relation"], edge["target"]) for edge in graph["edges"]} >= {
        ("boundary:Money", "contains", "capability:Sum: a > b"),
        ("side_effect:Refund", "calls", "capability:Sum: a > b"),
        ("side_effect:Refund", "uses", "invariant:Rounded"),
        ("perspective:Cash", "contains", "flow:Pay"),
    }

    project.write({"shop/tax.py": "def rate():\n    return round(1.2)\n"})
    assert "stale" not in project.run("show", "invariant:Rounded").stdout
