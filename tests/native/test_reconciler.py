"""The graph is the merge of every source's claims, plus what damaged files have left behind."""

import pytest
from attrs import evolve
from hypothesis import given, settings
from hypothesis import strategies as st

from graphlin.core.graph.graph import Graph
from graphlin.core.graph.reconciler import Reconciler
from graphlin.core.graph.schema import MAX_ITEMS, MAX_TEXT_LENGTH
from graphlin.model.artifact import ReadOutcome
from graphlin.model.graph import CALLBACK, TYPE_ONLY, Basis, Claims, Classification, Edge, Node, Validity
from graphlin.model.patch import Patch
from tests.native.graphs import cite, edge, node
from tests.native.strategies import SEEDED

PRESENT, PARTIAL, UNAVAILABLE = ReadOutcome.PRESENT, ReadOutcome.PARTIAL, ReadOutcome.UNAVAILABLE

A, F, B, G = map(node, ["module:a.py", "function:a.py#f", "module:b.py", "function:b.py#g"])
G_CALLS_F = edge(G.id, "calls", F.id)


def as_claims(elements):
    return Claims(*(tuple(item for item in elements if isinstance(item, shape)) for shape in (Node, Edge)))


class Books:
    def __init__(self, **sources):
        self.graph = Graph()
        self.reconciler = Reconciler(self.graph)
        self.sources = {}
        self.update(**sources)

    def update(self, outcomes=None, *, apply=True, **sources):
        self.sources |= sources
        operations = self.reconciler.update({name: as_claims(items) for name, items in sources.items()}, outcomes or {})
        if operations and apply:
            self.graph.apply(Patch(self.graph.revision, operations))
        return operations

    def restart(self, outcomes=None, **sources):
        self.graph = Graph.load(self.graph.snapshot_json())
        self.reconciler = Reconciler(self.graph)
        return self.update(outcomes, **self.sources | sources)

    @property
    def elements(self):
        snapshot = self.graph.snapshot()
        return {item.id: item for item in (*snapshot.nodes, *snapshot.edges)}

    @property
    def stale(self):
        return {id for id, item in self.elements.items() if item.validity is Validity.STALE}


@pytest.fixture
def books():
    return Books(a=[A, F], b=[B, G, G_CALLS_F])


def test_only_what_changed_makes_an_operation(books):
    assert books.update(a=[A, F]) == books.restart() == ()
    assert [operation.node.id for operation in books.update(a=[A, evolve(F, evidence=cite("a.py", 9))])] == [F.id]


@pytest.mark.parametrize("details", [TYPE_ONLY, CALLBACK])
def test_an_edge_is_only_for_types_or_a_callback_if_every_claim_says_so(books, details):
    narrow = evolve(G_CALLS_F, details=details)
    books.update(other=[narrow])
    assert books.elements[narrow.id].details == {}
    books.update(b=[B, G, narrow])
    assert books.elements[narrow.id].details == details


def test_an_edge_and_a_child_wait_for_their_node_and_return_with_it(books):
    whole = books.elements
    books.update(a=[F])
    assert books.elements.keys() == {B.id, G.id}
    books.update(other=[A])
    assert books.elements == whole


def test_a_loaded_graph_counts_for_nothing(books):
    books.sources.pop("a")
    books.restart()
    assert books.elements.keys() == {B.id, G.id}


def test_operations_that_were_not_applied_come_again(books):
    assert books.update(a=[], apply=False)
    books.update()
    assert books.elements.keys() == {B.id, G.id}


def test_an_agent_adds_to_the_parsers_words_and_never_replaces_them():
    doubted = evolve(F, classification=Classification.TENTATIVE, details={"role": "constructor"})
    said = evolve(F, name="other", evidence=cite("a.py", 1, Basis.AGENT), details={"role": "x", "description": "y"})
    books = Books(agent=[said], parser=[A, doubted])
    details = {"role": "constructor", "description": "y"}
    assert books.elements[F.id] == evolve(doubted, evidence=F.evidence + said.evidence, details=details)
    books.update(parser=[A])
    assert books.elements[F.id] == said


def test_an_edge_holds_for_every_service_if_any_claim_says_so():
    one, two, every = (evolve(G_CALLS_F, member_of=members) for members in (("service:x",), ("service:y",), ()))
    books = Books(code=[A, F, B, G], one=[one], two=[two])
    assert books.elements[one.id].member_of == ("service:x", "service:y")
    books.update(every=[every])
    assert books.elements[one.id].member_of == ()


@pytest.mark.parametrize("restart", [False, True])
@pytest.mark.parametrize("end", [PRESENT, None])
def test_what_damage_costs_stays_stale_until_the_file_is_mended_or_gone(books, restart, end):
    update = books.restart if restart else books.update
    update({"a.py": PARTIAL}, a=[A], b=[B, G])
    assert books.stale == {F.id, G_CALLS_F.id}
    assert books.elements[G_CALLS_F.id].details == {"stale_cause": "a.py"}
    update({"a.py": PARTIAL, "b.py": PRESENT}, b=[B, evolve(G, evidence=cite("b.py", 5))])
    assert books.stale == {F.id, G_CALLS_F.id}
    update({"a.py": end}, a=[A] if end else [])
    assert books.elements.keys() == {B.id, G.id, *([A.id] if end else [])}


def test_mending_restores_the_graph(books):
    whole = books.elements
    books.update({"a.py": PARTIAL, "b.py": PRESENT}, a=[A], b=[B, G])
    assert books.stale == {F.id, G_CALLS_F.id}
    books.update({"a.py": PRESENT}, a=[A, F], b=[B, G, G_CALLS_F])
    assert books.elements == whole


def test_an_edge_lost_to_a_broken_file_between_its_ends_stays(books):
    books.update({"barrel.py": PARTIAL}, b=[B, G])
    assert books.stale == {G_CALLS_F.id}
    books.update({"barrel.py": PRESENT})
    assert G_CALLS_F.id not in books.elements


def test_damage_elsewhere_keeps_nothing_that_a_whole_file_drops(books):
    books.update({"c.py": PARTIAL})
    books.update({"b.py": PRESENT}, b=[B, G])
    assert books.elements.keys() == {A.id, F.id, B.id, G.id}


def test_a_forgotten_fact_leaves_even_a_damaged_file(books):
    fact = node("service:billing", evidence=cite("a.py", 1, Basis.AGENT))
    books.update({"a.py": PARTIAL}, agent=[fact])
    books.update(agent=[])
    assert fact.id not in books.elements


def test_an_unreadable_files_claims_stay_stale(books):
    whole = books.elements
    books.update({"b.py": UNAVAILABLE})
    assert books.stale == {B.id, G.id, G_CALLS_F.id}
    assert books.restart({"b.py": UNAVAILABLE}) == ()
    books.update({"b.py": PRESENT})
    assert books.elements == whole


def test_claims_that_the_reducer_would_refuse_cost_only_themselves():
    ring = [node("folder:x", parent="folder:y"), node("folder:y", parent="folder:x")]
    endless = node("function:a.py#" + "f" * MAX_TEXT_LENGTH)
    books = Books(a=[A, *ring, endless, evolve(F, evidence=F.evidence * (MAX_ITEMS + 1))])
    assert books.elements.keys() == {A.id, F.id}


PATHS = ["a", "b", "c"]
ids = st.sampled_from([f"folder:{number}" for number in range(4)])
proofs = st.builds(cite, st.sampled_from(PATHS), st.integers(1, 2), st.sampled_from([Basis.PARSED, Basis.AGENT]))
claimed = st.builds(node, ids, parent=st.none() | st.none() | ids, evidence=proofs) | st.builds(
    edge, ids, st.just("calls"), ids, evidence=proofs
)
steps = st.tuples(
    st.dictionaries(st.sampled_from("pqr"), st.lists(claimed, max_size=5), max_size=2),
    st.dictionaries(st.sampled_from(PATHS), st.sampled_from([*ReadOutcome, None]), max_size=2),
    st.sampled_from(["apply", "apply", "fail", "restart"]),
)


@settings(SEEDED, max_examples=300)
@given(st.lists(steps, max_size=8))
def test_once_files_are_whole_any_history_ends_where_a_clean_start_does(history):
    books, reads = Books(), {}
    for sources, outcomes, event in history:
        reads |= outcomes
        if event == "restart":
            books.restart(reads, **sources)
        else:
            books.update(outcomes, apply=event == "apply", **sources)
    books.update(dict.fromkeys(PATHS, PRESENT))
    assert books.elements == Books(**dict(reversed(books.sources.items()))).elements
