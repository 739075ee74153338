"""Rules, exemptions and the audit, and the sentences for a change to the system."""

import tomllib

import pytest
from attrs import evolve
from hypothesis import given
from hypothesis import strategies as st

from graphlin.core.compare.diff import diff
from graphlin.core.govern.audit import import_tangles, shortest_cycle
from graphlin.core.govern.review import reach, system_changes, system_section
from graphlin.core.govern.rules import parse_rules, rules_document
from graphlin.core.govern.violations import judge
from graphlin.model.errors import UserError
from graphlin.model.graph import DISPATCHED, TYPE_ONLY, Classification
from tests.native.graphs import edge, graph_of, node
from tests.native.strategies import SEEDED

CAST, LOOP, SHARED = "function:vote.py#cast", "function:worker.py#loop", "function:shared.py#run"
TABLE, TOPIC = "table:db/votes", "topic:redis/ballots"
SYSTEM = [
    *map(node, ["service:vote", "service:worker", "datastore:db", "queue:redis", CAST, LOOP, SHARED]),
    node("module:vote.py", member_of=("service:vote",)),
    node("module:worker.py", member_of=("service:worker",)),
    node("module:shared.py", member_of=("service:vote", "service:worker")),
    node(TABLE, parent="datastore:db"),
    node(TOPIC, parent="queue:redis"),
    edge(LOOP, "consumes", TOPIC),
    edge(LOOP, "writes", TABLE),
    edge(CAST, "calls", SHARED),
]
NO_DB = '[[forbid]]\nfrom = "service:vote"\nto = "datastore:db"\n'


def verdict(toml, *edges):
    return judge(graph_of(*SYSTEM, *edges), parse_rules(tomllib.loads(toml + '\n[audit]\norphans = "off"')))


def test_skipping_the_queue_is_told_in_words_and_breaks_the_rule():
    before, after = graph_of(*SYSTEM, edge(CAST, "publishes", TOPIC)), graph_of(*SYSTEM, edge(CAST, "writes", TABLE, 9))
    changes = diff(before.snapshot(), after.snapshot())
    assert [entry.text for entry in system_section(before, after, system_changes(before, after, changes)).entries] == [
        "vote no longer publishes to redis",
        "vote now writes db",
        "vote no longer publishes to topic ballots",
        "vote now writes table votes",
    ]
    assert "worker" in reach(before, after, changes).services
    [violation] = verdict(NO_DB, edge(CAST, "writes", TABLE, 9)).violations
    assert (violation.message, violation.evidence[0].start_line) == ("in vote, cast writes table votes", 9)


@pytest.mark.parametrize(
    ("toml", "added", "passed"),
    [
        (NO_DB, edge(CAST, "reads", TABLE), False),
        (NO_DB, edge("service:vote", "depends_on", "datastore:db"), False),
        (NO_DB + 'relation = "writes"', edge(CAST, "reads", TABLE), True),
        (NO_DB, edge(SHARED, "writes", TABLE), False),
        (NO_DB, edge(SHARED, "writes", TABLE, member_of=("service:worker",)), True),
        (NO_DB + '[[exempt]]\nfrom = "function:cast"\nto = "table:*"', edge(CAST, "reads", TABLE), True),
        ('[[forbid]]\nfrom = "service:*"\nto = "service:*"', edge(LOOP, "calls", SHARED), True),
        ('[[forbid]]\nfrom = "service:*"\nto = "service:*"', edge(CAST, "calls", LOOP), False),
        ('[[forbid]]\nfrom = "path:**"\nto = "path:worker.py"', edge(LOOP, "calls", LOOP), True),
        ('[[forbid]]\nfrom = "path:**"\nto = "path:worker.py"', edge(CAST, "calls", LOOP), False),
        ('layers = [["path:vote.py", "path:worker.py"], "path:shared.py"]', edge(LOOP, "calls", CAST), True),
        ('layers = ["path:vote.py", "path:worker.py", "path:shared.py"]', edge(SHARED, "calls", CAST), False),
        ('layers = ["path:**", "path:shared.py"]', edge(SHARED, "calls", LOOP), False),
    ],
)
def test_what_breaks_a_rule(toml, added, passed):
    assert verdict(toml, added).passed is passed


ROUTE, LIMIT = "route:vote/GET /", "constant:vote.py#LIMIT"
LAYERS = 'layers = ["path:vote.py", "path:worker.py"]\n'
NO_VOTE = '[[forbid]]\nfrom = "path:worker.py"\nto = "path:vote.py"\n'
REQUEST, USE = edge(LOOP, "calls", ROUTE), edge(LOOP, "depends_on", LIMIT)
IMPORT = edge("module:worker.py", "depends_on", "module:vote.py")
TYPES, BACK = evolve(IMPORT, details=TYPE_ONLY), edge("module:vote.py", "depends_on", "module:worker.py")


@pytest.mark.parametrize(
    ("toml", "edges", "found"),
    [
        (LAYERS, [TYPES, BACK, REQUEST, edge(LOOP, "calls", CAST)], []),
        (LAYERS + 'ignore_edges = "network"', [TYPES, BACK, REQUEST], ["layers error", "cycles warning"]),
        (LAYERS + 'ignore_edges = ["types"]', [TYPES, BACK, REQUEST], ["layers error"]),
        ('layers = ["service:vote", "service:worker"]', [TYPES, REQUEST], ["layers error"]),
        (NO_VOTE, [TYPES, REQUEST], ["forbid-1 error", "forbid-1 error"]),
        (NO_VOTE + 'ignore_edges = ["types", "network"]', [TYPES, REQUEST], []),
        (LAYERS + NO_VOTE, [edge(LOOP, "calls", CAST, details=DISPATCHED)], []),
        (LAYERS, [IMPORT, USE, edge(LOOP, "depends_on", CAST)], ["layers error"]),
        (NO_VOTE, [BACK, evolve(edge(LOOP, "extends", CAST), evidence=BACK.evidence)], []),
        (LAYERS, [USE], ["layers warning"]),
        ('[[forbid]]\nfrom = "path:worker.py"\nto = "constant:LIMIT"', [IMPORT, USE], ["forbid-1 error"]),
    ],
)
def test_which_sorts_of_edge_a_rule_counts(toml, edges, found):
    nodes = (
        node(LIMIT, parent="module:vote.py", path="vote.py"),
        node(ROUTE, parent="module:vote.py", member_of=("service:vote",)),
    )
    assert [f"{item.rule} {item.severity}" for item in verdict(toml, *nodes, *edges).violations] == found
    rules = parse_rules(tomllib.loads(toml))
    assert parse_rules(rules_document(rules)) == rules


def test_a_tentative_edge_only_warns():
    found = verdict(NO_DB, edge(CAST, "writes", TABLE, classification=Classification.TENTATIVE))
    assert (found.passed, [item.severity for item in found.violations]) == (True, ["warning"])


def test_rules_that_do_nothing_are_reported():
    toml = '[[forbid]]\nfrom = "service:voet"\nto = "datastore:db"\n[[exempt]]\nfrom = "cast"\nto = "loop"'
    assert verdict(toml).notes == ["forbid-1: 'service:voet' matches nothing", "exempt-1 exempts nothing"]


@pytest.mark.parametrize(
    ("toml", "message"),
    [
        (NO_DB + 'reasons = "x"', "unknown key 'reasons' in [[forbid]] number 1; use reason"),
        (NO_DB + 'relation = "write"', "use writes"),
        (NO_DB + 'layers = ["path:a"]', "unknown key 'layers'"),
        ('[[forbid]]\nfrom = "x"', "needs a value for `to`"),
        ('[forbid]\nfrom = "x"', "double brackets"),
        ('layers = "path:a"', "needs a list"),
        ('ignore_edges = ["type"]', "use types"),
        ("layers = [1]", "each of `layers`"),
        ("[audit]\ncycles = true", "unknown severity"),
        ('[audit]\ncycle = "off"', "use cycles"),
    ],
)
def test_a_faulty_rule_is_named_with_its_remedy(toml, message):
    with pytest.raises(UserError) as refusal:
        parse_rules(tomllib.loads(toml))
    assert message in str(refusal.value)


@SEEDED
@given(st.sets(st.tuples(st.integers(0, 5), st.integers(0, 5))))
def test_an_import_is_tangled_exactly_when_it_lies_on_a_cycle(pairs):
    reaches = set(pairs)
    for _ in range(3):
        reaches |= {(a, d) for a, b in reaches for c, d in reaches if b == c}
    edges = {(a, b): edge(f"module:{a}", "depends_on", f"module:{b}") for a, b in pairs}
    tangles = import_tangles(edges.values())
    assert {item.id for tangle in tangles for item in tangle} == {edges[a, b].id for a, b in pairs if (b, a) in reaches}
    for tangle in tangles:
        cycle = shortest_cycle(tangle, tangle[-1])
        assert [item.target for item in cycle] == [item.source for item in (*cycle[1:], tangle[-1])]
