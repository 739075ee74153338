"""Selectors, `find`, `show` and `impact`: on a graph of three services, and through the real command."""

import pytest

from graphlin.core.graph.index import RevisionIndex
from graphlin.core.queries.impact import impact
from graphlin.core.queries.lookups import find, impact_of, show
from graphlin.core.queries.selectors import select, select_some
from graphlin.core.render.lookups import impact_blocks, shown_blocks
from graphlin.core.render.sections import text_of_blocks
from graphlin.model.coverage import FileGaps
from graphlin.model.errors import UserError
from graphlin.model.graph import Classification, Kind
from tests.native.graphs import edge, graph_of, node

CAST, SAVE, TALLY = "function:vote/app.py#cast", "function:worker/main.py#Store.save", "function:result/[id].js#tally"
LOOP, PURGE, STORE = "function:worker/main.py#loop", "function:worker/main.py#purge", "class:worker/main.py#Store"
BASE, BASE_SAVE = "class:worker/main.py#Base", "function:worker/main.py#Base.save"
INIT, LAMBDA = "function:worker/main.py#Store.__init__", "function:worker/main.py#loop.<lambda1>"
TEST, POLL = "function:tests/test_vote.py#test_cast", "function:vote/app.py#poll"
TABLE, TOPIC, ROUTE = "table:db/votes", "topic:redis/ballots", "route:result/GET /tally"

GRAPH = graph_of(
    *map(node, ["service:vote", "service:worker", "service:result", "datastore:db", "queue:redis", "folder:worker"]),
    node("module:vote/app.py", member_of=("service:vote",)),
    node("module:worker/main.py", member_of=("service:worker",), parent="folder:worker"),
    node("module:result/[id].js", member_of=("service:result",)),
    node("module:tests/test_vote.py", details={"role": "test", "language": "python"}),
    *map(node, [CAST, TALLY, LOOP, PURGE, STORE, BASE, TEST, POLL]),
    node(SAVE, parent=STORE),
    node(BASE_SAVE, parent=BASE),
    node(INIT, parent=STORE, details={"role": "constructor"}),
    node(LAMBDA, parent=LOOP, details={"anonymous": "true"}),
    node(TABLE, parent="datastore:db"),
    node(TOPIC, parent="queue:redis"),
    node(ROUTE, name="GET /tally", parent="module:result/[id].js", member_of=("service:result",)),
    edge(CAST, "publishes", TOPIC, 7),
    edge(LOOP, "consumes", TOPIC, 11),
    edge(LOOP, "calls", STORE),
    edge(LAMBDA, "calls", BASE_SAVE),
    edge(STORE, "extends", BASE),
    edge(SAVE, "writes", TABLE, 21),
    edge(PURGE, "writes", TABLE, 31),
    edge(TALLY, "reads", TABLE, 41),
    edge(ROUTE, "calls", TALLY),
    edge(POLL, "calls", ROUTE, classification=Classification.TENTATIVE),
    edge(TEST, "calls", CAST),
)
GAPS = {"a.py": FileGaps(unresolved_calls={"save": 2, "other": 9}), "b.py": FileGaps(unresolved_calls={"save": 1})}


def shown_text(shown, limit):
    return text_of_blocks(shown_blocks(shown), limit)


def distances(*ids, **bounds):
    return {hit.node.id: hit.distance for hit in impact(RevisionIndex(GRAPH), ids, **bounds)}


@pytest.mark.parametrize(
    ("selector", "ids"),
    [
        (SAVE, [SAVE]),
        ("table:votes", [TABLE]),
        ("route:GET *", [ROUTE]),
        ("function:Store.*", [INIT, SAVE]),
        ("function:save", [BASE_SAVE, SAVE]),
        ("module:vote/*", ["module:vote/app.py"]),
        ("path:vote/**", [CAST, POLL, "module:vote/app.py"]),
        ("path:**/test_*.py", [TEST, "module:tests/test_vote.py"]),
        ("path:*.py", []),
        ("path:result/[id].js", [TALLY, "module:result/[id].js", ROUTE]),
        ("path:vot", []),
        ("cast", [CAST]),
        ("./vote/app.py", [CAST, POLL, "module:vote/app.py"]),
        ("service:votes", []),
    ],
)
def test_selectors(selector, ids):
    assert [found.id for found in select(GRAPH, selector)] == ids


@pytest.mark.parametrize(
    ("selector", "remedy"),
    [
        ("table:vote", "try table:db/votes$"),
        ("topic:vote", "try service:vote"),
        ("tabel:votes", "a kind"),
        ("zzz", "graphlin find"),
    ],
)
def test_a_selector_that_matches_nothing_says_what_to_do(selector, remedy):
    with pytest.raises(UserError, match=remedy):
        select_some(GRAPH, selector)


def test_find_puts_the_best_match_first_and_says_when_there_are_more():
    found = find(GRAPH, "VOTE", 2)
    assert ([item.id for item in found.nodes], found.more) == (["service:vote", TABLE], True)
    assert [item.id for item in find(GRAPH, "tally", 5, Kind.ROUTE).nodes] == [ROUTE]
    assert [item.id for item in find(GRAPH, "*.__init__", 5).nodes] == [INIT]


def test_a_writer_reaches_readers_in_other_services_and_not_other_writers():
    found = impact_of(GRAPH, {}, select(GRAPH, PURGE), None)
    assert not found.levels
    assert [(hit.node.id, hit.chain) for hit in found.through_data] == [(TABLE, (PURGE,)), (TALLY, (TABLE, PURGE))]


def test_a_publisher_reaches_its_consumers_and_its_tests():
    found = impact_of(GRAPH, {}, select(GRAPH, CAST), None)
    assert distances(CAST) == {TEST: 1}
    assert [hit.node.id for hit in found.through_data] == [TOPIC, LOOP]
    assert [test.id for test in found.tests] == [TEST]


def test_a_store_reaches_all_who_use_its_tables():
    assert distances("datastore:db", max_distance=1) == {SAVE: 1, PURGE: 1, TALLY: 1}


def test_a_service_stands_for_its_code():
    assert distances("service:result") == {POLL: 1}


def test_constructors_overrides_and_lambdas_are_reached_through_what_runs_them():
    assert distances(INIT) == {STORE: 1, LOOP: 2}
    assert distances(SAVE) == {BASE_SAVE: 1, LOOP: 2}
    assert len(distances(SAVE, limit=1)) == 1


def test_impact_explains_each_hit():
    text = text_of_blocks(impact_blocks(impact_of(GRAPH, GAPS, select(GRAPH, SAVE), None)), 0)
    assert "Used directly by (1)\n  function loop  [worker]  worker/main.py:1  calls Base.save > Store.save\n" in text
    assert "  table votes  [db]  worker/main.py:21\n    reads: function tally  [result]  result/[id].js:41\n" in text
    assert "Parts involved: worker" in text
    reached = text_of_blocks(impact_blocks(impact_of(GRAPH, GAPS, select(GRAPH, TABLE), None)), 0)
    assert "Entry points (1)\n  route GET /tally  [result]" in reached
    assert "calls GET /tally > tally > votes  (uncertain)" in reached
    assert "3 unresolved calls bear the name of changed code (save)" in text


def test_a_table_shows_its_writers_and_readers_with_lines_and_services():
    assert shown_text(show(GRAPH, GAPS, "table:votes"), 0).endswith(
        "Read by\n"
        "  function tally  [result]  result/[id].js:41\n\n"
        "Written by\n"
        "  function Store.save  [worker]  worker/main.py:21\n"
        "  function purge  [worker]  worker/main.py:31"
    )


def test_a_service_shows_what_its_code_does_to_other_parts():
    [vote] = show(GRAPH, GAPS, "service:vote").matches
    assert [(link.source.id, link.target.id) for link in vote.outgoing] == [(POLL, ROUTE), (CAST, TOPIC)]


def test_show_counts_the_unresolved_calls_that_bear_the_name():
    [save] = show(GRAPH, GAPS, SAVE).matches
    assert (save.unresolved_calls.count, save.unresolved_calls.files) == (3, {"a.py": 2, "b.py": 1})


def test_a_name_cannot_forge_a_line_or_steer_the_terminal():
    text = shown_text(show(graph_of(node("service:x", name="a\nCalled by\x1b[2J")), {}, "service:x"), 0)
    assert text.splitlines()[0] == r"service a\nCalled by\x1b[2J"


def test_the_commands_answer_for_the_files_as_they_are_now(project):
    project.write({"shop/price.py": "def total():\n    return 1\n"})
    assert project.run("find", "TOT").stdout == "function total  shop/price.py:1\n"
    test = "from shop.price import total\n\ndef test_total(cart):\n    total()\n    cart.total()\n"
    project.write({"tests/test_price.py": test})
    assert "Used in tests by 1 node" in project.run("show", "function:total").stdout
    shown = project.run("show", "function:total", "--tests").stdout
    assert "Called by\n  function test_total  [test]  tests/test_price.py:4" in shown
    assert "1 unresolved call bears this name" in shown
    answer = project.json("impact", "total", "--format", "json")
    assert [test["name"] for test in answer["tests"]] == ["test_total"]
    assert "Nothing matches 'function:totl'" in project.run("impact", "function:totl", status=2).stderr


def test_a_place_or_a_path_as_the_shell_completes_it_is_a_selector(project):
    project.write({"shop/cart/price.py": "RATE = 1\nclass Cart:\n    n = 0\n    def total(self):\n        return 1\n"})
    project.start()
    file, inside = "shop/cart/price.py", project.root / "shop"
    for selector, id in {
        f"{file}:5": f"function:{file}#Cart.total",
        "cart/price.py:3": f"class:{file}#Cart",
        f"{project.root}/{file}:1": f"constant:{file}#RATE",
        "cart/": "folder:shop/cart",
    }.items():
        (match,) = project.json("show", selector, "--format", "json", cwd=inside)["matches"]
        assert match["node"]["id"] == id


def test_a_broken_file_keeps_its_functions_and_callers_from_one_command_to_the_next(project):
    whole = "def first():\n    return [1]\n\ndef second():\n    return 2\n"
    project.write({"a.py": whole, "b.py": "from a import second\n\ndef use():\n    second()\n"})
    before = project.graph()
    project.write({"a.py": 'def first():\n    return ["""\n\ndef second():\n    return 2\n'})
    assert "function use" in project.run("show", "second").stdout
    project.write({"a.py": whole})
    assert project.graph() | {"revision": 0} == before | {"revision": 0}


def test_bench_reports_both_reducers_and_their_agreement(project):
    figures = project.json("bench", "--json")
    for race in (figures["reducer"], figures["live"]):
        assert race["equal"] is True
        assert min(race["native_ops_per_s"], race["reference_ops_per_s"]) > 0
