"""The native reducer and its reference give the same graph, the same answers and the same refusals."""

import json

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from graphlin.core import snippets, snippets_reference
from graphlin.core.graph.graph import Graph
from graphlin.core.graph.reference import ReferenceGraph
from graphlin.core.graph.refusal import PatchRefused, Reason
from graphlin.model.graph import Edge, Evidence, Kind, Node, Relation
from graphlin.model.patch import Patch, RemoveEdge, RemoveNode, UpsertEdge, UpsertNode
from graphlin.model.patch_json import encode_patch
from graphlin.model.wire import converter
from tests.native import strategies as some
from tests.native.strategies import SEEDED


def verdict(graph, patch_json):
    """None, or the refusal; which must have changed nothing."""
    before = graph.snapshot()
    try:
        graph.apply_json(patch_json)
    except PatchRefused as refusal:
        assert graph.snapshot() == before
        return refusal.reason, refusal.subject
    assert graph.revision == before.revision + 1
    return None


class TwoReducers(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.native, self.reference = Graph(), ReferenceGraph()
        self.saved, self.journal = self.native.snapshot_json(), []

    def offer(self, operations, spaced=False, skew=0):
        patch_json = encode_patch(Patch(self.native.revision + skew, tuple(operations)))
        if spaced:
            patch_json = json.dumps(json.loads(patch_json), indent=1, sort_keys=True).encode()
        refusal = verdict(self.native, patch_json)
        assert refusal == verdict(self.reference, patch_json)
        if refusal is None:
            self.journal.append(patch_json)
        return refusal

    def present(self):
        return st.sampled_from([node.id for node in self.reference.snapshot().nodes] or ["a"])

    @rule(data=st.data())
    def patch_after_copying(self, data):
        before, native, reference = self.native.snapshot(), self.native.copy(), self.reference.copy()
        self.likely_patch(data, spaced=False)
        assert native.snapshot() == reference.snapshot() == before
        assert native.differences(self.native) == reference.differences(self.reference)

    @rule(operations=st.lists(some.operations, max_size=5), spaced=st.booleans())
    def any_patch(self, operations, spaced):
        self.offer(operations, spaced)

    @rule(data=st.data(), spaced=st.booleans())
    def likely_patch(self, data, spaced):
        upserts = st.builds(UpsertNode, some.nodes(parents=self.present()))
        upserts |= st.builds(UpsertEdge, some.edges(self.present()))
        self.offer(data.draw(st.lists(upserts, min_size=1, max_size=4)), spaced)

    @precondition(lambda self: self.native.node_count)
    @rule(data=st.data())
    def remove_a_subtree_in_any_order(self, data):
        doomed = [data.draw(self.present())]
        for id in doomed:
            doomed += (child.id for child in self.native.children(id))
        edges = [edge.id for edge in self.native.snapshot().edges if {edge.source, edge.target} & set(doomed)]
        assert self.offer(data.draw(st.permutations([*map(RemoveNode, doomed), *map(RemoveEdge, edges)]))) is None

    @rule(operations=st.lists(some.operations | some.extreme_operations, max_size=2), skew=st.integers(-1, 1))
    def extreme_patch(self, operations, skew):
        self.offer(operations, skew=skew)

    @rule()
    def snapshot_plus_patches_is_the_live_graph(self):
        for reducer in (Graph, ReferenceGraph):
            rebuilt = reducer.load(self.saved)
            for patch_json in self.journal:
                rebuilt.apply_json(patch_json)
            assert rebuilt.snapshot() == self.native.snapshot()
        self.saved, self.journal = self.native.snapshot_json(), []

    @rule(text=some.texts, limit=st.integers(0, 4), boxes=st.dictionaries(some.node_ids, st.sampled_from("pq")))
    def same_search_and_rollup(self, text, limit, boxes):
        assert self.native.search(text, limit) == self.reference.search(text, limit)
        assert self.native.rollup(boxes, limit) == self.reference.rollup(boxes, limit)

    @invariant()
    def same_graph(self):
        def reads(graph):
            about = (graph.node, graph.children, graph.edges_from, graph.edges_to, graph.descendant_count)
            return (
                (graph.snapshot(), graph.node_count, graph.edge_count, graph.children(None)),
                [read(id) for id in some.NODE_IDS for read in about],
                [graph.edge(id) for id in some.EDGE_IDS],
                [graph.nodes_of_kind(kind) for kind in Kind],
                json.loads(graph.snapshot_json()),
            )

        assert reads(self.native) == reads(self.reference)


TestTwoReducers = TwoReducers.TestCase
TestTwoReducers.settings = settings(SEEDED, max_examples=60, stateful_step_count=30)


def folder(id, parent=None):
    return UpsertNode(Node(id, Kind.FOLDER, id, parent, id, (Evidence(id, 1, 20, "00"),), details={"k": "v"}))


def call(id, source, target):
    return UpsertEdge(Edge(id, source, target, Relation.CALLS, (), member_of=("a",)))


@pytest.mark.parametrize("reducer", [Graph, ReferenceGraph])
@pytest.mark.parametrize(
    ("base", "operation", "refusal"),
    [
        (0, folder("c"), (Reason.WRONG_REVISION, "")),
        (1, folder(""), (Reason.OUT_OF_BOUNDS, "")),
        (1, RemoveEdge("nothing"), (Reason.ABSENT, "nothing")),
        (1, folder("c", "nothing"), (Reason.MISSING_PARENT, "c")),
        (1, RemoveNode("a"), (Reason.IN_USE, "a")),
        (1, RemoveNode("b"), (Reason.IN_USE, "b")),
        (1, call("e2", "a", "nothing"), (Reason.MISSING_ENDPOINT, "e2")),
        (1, folder("a", "b"), (Reason.PARENT_CYCLE, "a")),
    ],
)
def test_each_refusal_names_its_subject_and_undoes_the_rest(reducer, base, operation, refusal):
    graph = reducer()
    graph.apply(Patch(0, (call("e", "b", "b"), folder("b", "a"), folder("a"))))
    assert verdict(graph, encode_patch(Patch(base, (folder("fine"), operation)))) == refusal


def test_deep_nesting_needs_no_stack():
    graph = Graph()
    graph.apply(Patch(0, tuple(folder(str(n), str(n + 1) if n < 20_000 else None) for n in range(20_001))))
    assert graph.descendant_count("20000") == 20_000
    with pytest.raises(PatchRefused, match="parent_cycle"):
        graph.apply(Patch(1, (folder("20000", "0"),)))


@SEEDED
@given(st.lists(some.operations, max_size=3))
def test_the_quick_encoder_agrees_with_the_converter(operations):
    patch = Patch(7, tuple(operations))
    assert json.loads(encode_patch(patch)) == json.loads(converter.dumps(patch))


VALID = encode_patch(Patch(0, (folder("a"), folder("b", "a"), call("e", "a", "b"), RemoveEdge("e"), RemoveNode("b"))))
FRAGMENTS = [
    b"",
    b" ",
    b",",
    b'"',
    b"\\",
    b"\\u0041",
    b"\\ud800",
    b"\n",
    b"\xff",
    b"0",
    b"-",
    b".0",
    b"null",
    b"[" * 3000,
]
FRAGMENTS += [b"9" * 20, b"true", b"[]", b"{}", b"}", b"]", b'"x":1,']
splices = st.tuples(st.integers(0, len(VALID)), st.integers(0, 6), st.sampled_from(FRAGMENTS) | st.binary(max_size=2))


@settings(SEEDED, max_examples=1500)
@given(st.lists(splices, min_size=1, max_size=2))
def test_damaged_json_is_refused_or_read_as_the_reference_reads_it(changes):
    """The native reducer may refuse more, such as a number past 64 bits; it may never accept more."""
    damaged = VALID
    for at, length, fragment in changes:
        damaged = damaged[:at] + fragment + damaged[at + length :]
    native, reference = Graph(), ReferenceGraph()
    refusal = verdict(native, damaged)
    if refusal != (Reason.MALFORMED, ""):
        assert refusal == verdict(reference, damaged)
        assert native.snapshot() == reference.snapshot() == Graph.load(native.snapshot_json()).snapshot()


@pytest.mark.parametrize("reducer", [Graph, ReferenceGraph])
@pytest.mark.parametrize(
    ("old", "new"),
    [
        (b"node.upsert", b"node.merge"),
        (b'"folder"', b'"planet"'),
        (b'"calls"', b'"likes"'),
        (b'"parsed"', b'"guessed"'),
        (b'"current"', b'"fresh"'),
        (b'"accepted"', b"null"),
        (b'"name":"a"', b'"name":5'),
        (b'"parent":null,', b""),
        (b":1,", b":01,"),
        (b'"v"', b'"\n"'),
        (VALID, VALID + b"x"),
        (VALID, b"[0, []]"),
    ],
    ids=lambda text: text[-20:].decode(),
)
def test_what_is_not_a_patch_is_malformed(reducer, old, new):
    assert verdict(reducer(), VALID) is None
    assert verdict(reducer(), VALID.replace(old, new, 1)) == (Reason.MALFORMED, "")


source_texts = st.lists(st.sampled_from([b"\n", b" ", b"\t", b"\r", b"\f", b"\v", b"x"]) | st.binary(max_size=3))


@settings(SEEDED, max_examples=300)
@given(source_texts.map(b"".join), st.integers(0, 8), st.integers(0, 8))
@example(b"", 1, 1)
def test_the_two_hashers_agree(text, start, end):
    digests = snippets.digest_lines(text)
    assert digests == snippets_reference.digest_lines(text)
    assert snippets.snippet_hash(digests, start, end) == snippets_reference.snippet_hash(digests, start, end)


def test_a_hash_follows_the_code_and_not_its_place_or_indentation():
    def hashed(text, start, end):
        return snippets.snippet_hash(snippets.digest_lines(text), start, end)

    original = hashed(b"a()\nb()\n", 1, 2)
    assert hashed(b"# above\n  a()\r\n\n  b()\nc()", 2, 4) == original
    assert original not in (hashed(b"b()\na()\n", 1, 2), hashed(b"a()\nb(1)\n", 1, 2))
