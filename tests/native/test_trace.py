"""`trace`: which steps it follows, what it shows first, and what it says when the trail ends."""

import re
from types import SimpleNamespace

import pytest

from graphlin.core.render.sequences import to_sequence
from graphlin.core.render.traces import trace_text
from graphlin.model.coverage import FileGaps
from graphlin.model.errors import UserError
from graphlin.model.graph import TYPE_ONLY, Classification, Validity
from graphlin.workspace.usecases.trace import TRACE, TraceParams
from tests.native.graphs import edge, graph_of, node
from tests.native.test_diagrams import HOSTILE
from tests.support.linking import Mapped

SHOP = {
    "compose.yaml": """
services:
  web: {build: shop, command: flask --app views run}
  worker: {build: shop, command: celery -A tasks worker}
  cache: {image: redis}
  db: {image: postgres}
""",
    "shop/views.py": """from flask import Flask
from store import run, tidy
from tasks import ship
app = Flask(__name__)

def check_permission():
    run().execute("SELECT * FROM users")

@app.post("/orders")
def order(courier):
    check_permission()
    tidy()
    sorted([], key=lambda item: save())
    ship.delay()
    courier.refund()

def save():
    run().execute("INSERT INTO orders VALUES (1)")
    save()
""",
    "shop/tasks.py": """import requests
from celery import Celery
from store import run
app = Celery(broker="redis://cache")

@app.task
def ship():
    requests.post("https://api.parcels.io/labels")

@app.task
def report():
    run().execute("SELECT * FROM orders")
""",
    "shop/store.py": """import psycopg2

def run():
    return psycopg2.connect("postgres://db/shop").cursor()

def tidy(): ...

class Till:
    def refund(self):
        run().execute("INSERT INTO refunds VALUES (1)")
""",
}


@pytest.fixture(scope="module")
def shop():
    return Mapped(SHOP)


def trace(graph, selector, to=None, gaps=None, brief=True):
    view = SimpleNamespace(
        graph=graph, state=SimpleNamespace(gaps=gaps or {}), masked_text=lambda path: SHOP[path].encode()
    )
    return TRACE.handler(view, TraceParams(selector, to, brief=brief))


def names(traced):
    return [step.node.name for step in traced.steps]


def fn(name, file="a.py"):
    return f"function:{file}#{name}"


def code(*elements):
    """A graph of these elements, with the functions, tables and files that its edges need."""
    given = {each.id for each in elements}
    ends = {end for each in elements if hasattr(each, "source") for end in (each.source, each.target)}
    files = {f"module:{id.partition(':')[2].partition('#')[0]}" for id in ends | given if "#" in id}
    return graph_of(*elements, *map(node, (ends | files) - given))


def test_a_request_is_followed_through_its_queue_and_only_to_its_own_task(shop):
    _, summary, ways, gaps = trace_text(trace(shop.graph, "route:POST /orders", gaps=shop.gaps)).split("\n\n")
    assert summary.splitlines() == [
        "Reaches, in web",
        "  publishes to topic [cache]: celery",
        "  writes table [db]: orders",
        "  starts job [worker]: ship",
        "Then, in worker",
        "  calls external: api.parcels.io",
        "Guards and cross-cutting code, in web",
        "  reads table [db]: users",
    ]
    assert ways.splitlines()[1:] == [
        "  route POST /orders (shop/views.py:9) → order (views.py:9)",
        "    check_permission (views.py:11, cross-cutting) → reads table users (views.py:7)",
        "    save (views.py:13)",
        "      writes table orders (views.py:18)",
        "      save (views.py:19, continued elsewhere)",
        "    publishes to topic celery (views.py:14) → delivers to job ship [worker] (shop/tasks.py:6)"
        " → ship (tasks.py:6) → calls external api.parcels.io (tasks.py:8)",
    ]
    assert gaps.startswith("More may lie behind 1 unresolved call")


def test_paths_end_at_a_service_a_store_or_a_file(shop):
    assert names(trace(shop.graph, "function:order", "service:worker")) == ["order", "celery", "ship"]
    assert names(trace(shop.graph, "service:web", "datastore:db")) == ["POST /orders", "order", "save", "orders"]
    assert names(trace(shop.graph, "function:order", "shop/tasks.py"))[-1] == "ship"


def test_with_no_path_it_says_where_the_trail_ends_and_what_else_joins_the_two(shop):
    ended = trace_text(trace(shop.graph, "function:order", "table:refunds", shop.gaps))
    assert "No path" in ended and "order (shop/views.py:15) may call Till.refund (shop/store.py:9)" in ended
    apart = trace(shop.graph, "function:order", "function:report", shop.gaps)
    assert ([each.name for each in apart.shared_data], apart.unresolved, apart.reverse) == (["orders"], [], [])
    assert [step.node.name for step in trace(shop.graph, "table:orders", "function:save").reverse] == ["save", "orders"]


def test_a_table_is_no_start(shop):
    with pytest.raises(UserError, match="runs no code; `show`"):
        trace(shop.graph, "table:orders")


def test_what_does_not_run_is_not_followed():
    graph = code(
        *map(node, ["service:one", "service:two"]),
        node("module:a.py", member_of=("service:one",)),
        node("module:shared.py", member_of=("service:one", "service:two")),
        node("module:test_a.py", details={"role": "test"}),
        edge(fn("start"), "depends_on", fn("typed"), details=TYPE_ONLY),
        edge(fn("start"), "calls", fn("handed"), details={"callback": "true"}),
        edge(fn("start"), "calls", fn("fake", "test_a.py")),
        edge(fn("start"), "depends_on", fn("passed", "shared.py")),
        *(edge(id, "writes", "table:/no") for id in (fn("typed"), fn("handed"), fn("fake", "test_a.py"))),
        edge(fn("passed", "shared.py"), "writes", "table:/no", member_of=("service:two",)),
        edge(fn("passed", "shared.py"), "writes", "table:/yes", member_of=("service:one",)),
    )
    assert names(trace(graph, "start")) == ["start", "passed", "yes"]


def test_a_task_that_is_named_runs_in_its_worker_and_not_in_the_caller():
    job = "job:worker/task"
    graph = code(
        *map(node, ["service:web", "service:worker"]),
        node("module:a.py", member_of=("service:web", "service:worker")),
        node("module:web.py", member_of=("service:web",)),
        node(job, member_of=("service:worker",)),
        edge(job, "calls", fn("task")),
        edge(fn("task"), "writes", "table:/done"),
        *(edge(fn(name, "web.py"), "depends_on", fn("task")) for name in ("enqueue", "name")),
        edge(fn("enqueue", "web.py"), "publishes", job),
    )
    for start, is_certain in (("enqueue", True), ("name", False)):
        writes = [each for each in trace(graph, start).reached if each.relation == "writes"]
        assert [(each.services, each.certain) for each in writes] == [(("worker",), is_certain)]


def classes(base, *subclasses, methods, **details):
    for name in (base, *subclasses):
        yield node(f"class:a.py#{name}", details=details if name == base else {})
        yield from (node(fn(f"{name}.{method}"), parent=f"class:a.py#{name}") for method in methods)
    yield from (edge(f"class:a.py#{name}", "extends", f"class:a.py#{base}") for name in subclasses)


def test_implementations_that_do_the_same_are_shown_once():
    graph = code(
        *classes("Store", "Lite", "MockStore", "Pg", methods=["put"], role="interface"),
        edge(fn("start"), "calls", fn("Store.put")),
        *(edge(fn(f"{name}.put"), "writes", "table:/notes") for name in ("Lite", "MockStore", "Pg")),
    )
    brief = trace(graph, "start")
    assert names(brief) == ["start", "Store.put", "Lite.put", "notes"]
    assert [each.name for each in brief.steps[2].alternatives] == ["Pg.put"]
    assert names(trace(graph, "start", brief=False))[4:] == ["Pg.put", "notes"]


def test_an_inherited_method_does_not_lead_into_a_sibling_class():
    graph = code(
        *classes("Base", "Mail", "Sms", methods=["send", "deliver"]),
        edge(fn("Mail.send"), "calls", fn("Base.send")),
        edge(fn("Base.send"), "calls", fn("Base.deliver")),
        edge(fn("Mail.deliver"), "calls", "external:smtp"),
        *(edge(fn(f"Sms.{method}"), "calls", "external:sms.io") for method in ("send", "deliver")),
    )
    assert names(trace(graph, "Mail.send")) == ["Mail.send", "Base.send", "Base.deliver", "Mail.deliver", "smtp"]


def test_constructing_runs_the_constructor_and_no_other_method():
    cart = "class:a.py#Cart"
    graph = code(
        node(fn("Cart.__init__"), parent=cart, details={"role": "constructor"}),
        node(fn("Cart.clear"), parent=cart),
        edge(fn("start"), "calls", cart),
        edge(fn("Cart.__init__"), "reads", "table:/carts"),
        edge(fn("Cart.clear"), "writes", "table:/carts"),
    )
    assert [step.relation for step in trace(graph, "start").steps] == [None, "calls", "reads"]


def test_a_class_that_handles_several_routes_writes_nothing_on_a_get():
    view, routes = "class:a.py#Notes", ["route:/GET /notes", "route:/POST /notes"]
    graph = code(
        *(edge(route, "calls", view) for route in routes),
        *(edge(view, relation, "table:/notes") for relation in ("reads", "writes")),
    )
    relations = [[each.relation for each in trace(graph, route).reached] for route in routes]
    assert relations == [["reads"], ["writes", "reads"]]


def test_a_sure_way_is_preferred_and_doubts_are_marked():
    graph = code(
        edge(fn("start"), "writes", "table:/a", classification=Classification.TENTATIVE),
        edge(fn("start"), "calls", fn("inner"), 2),
        edge(fn("inner"), "writes", "table:/a"),
        edge(fn("inner"), "writes", "table:/b", validity=Validity.STALE),
    )
    traced = trace(graph, "start", gaps={"a.py": FileGaps(damaged_lines=(9,)), "b.py": FileGaps(damaged_lines=(1,))})
    assert [step.doubts for step in traced.steps] == [(), ("tentative",), (), (), ("stale",)]
    assert "writes table: a, b?" in trace_text(traced) and traced.unread_files == ["a.py"]


def test_a_large_trace_fits_one_reply_with_the_writes_first_and_says_what_is_left_out():
    graph = code(
        *(edge(fn("start"), "calls", fn(f"load_{n}"), n + 1) for n in range(200)),
        *(edge(fn(f"load_{n}"), "reads", f"table:/table_{n}") for n in range(200)),
        edge(fn("start"), "writes", "table:/result", 300),
    )
    traced = trace(graph, "start")
    text = trace_text(traced, is_whole=False)
    assert 4_000 < len(text) < 5_000 and "writes table result (a.py:300)" in text
    assert f"The ways to {traced.omitted} of the 201 things reached are left out" in text


def test_a_chain_deeper_than_the_stack_is_traced():
    graph = code(*(edge(fn(n), "calls", fn(n + 1)) for n in range(1_100)), edge(fn(1_100), "writes", "table:/end"))
    assert trace(graph, fn(0)).steps[-1].depth == 1_101


def test_the_sequence_diagram_joins_services_and_stores(shop):
    assert to_sequence(trace(shop.graph, "function:order", "external:api.parcels.io")).split("\n  ") == [
        "sequenceDiagram",
        "participant p0 as web<br>shop/views.py",
        "participant p1 as cache",
        "participant p2 as worker",
        "participant p3 as worker<br>shop/tasks.py",
        "participant p4 as api.parcels.io",
        "Note over p0: order<br>views.py#58;10",
        "p0-)p1: publishes to topic celery<br>views.py#58;14",
        "p1-)p2: delivers to job ship<br>tasks.py#58;6",
        "p2->>p3: ship<br>tasks.py#58;6",
        "p3->>p4: calls external api.parcels.io<br>tasks.py#58;8",
    ]


def test_names_in_the_sequence_diagram_stay_text():
    graph = code(node("external:x", name=f"wrap:{HOSTILE}; end"), edge(fn("start"), "calls", "external:x"))
    _, _, participant, _, message = to_sequence(trace(graph, "start")).splitlines()
    for text in (participant.partition(" as ")[2], message.partition(": ")[2]):
        assert not re.search(r'["<>`*%$:;#&\\]', re.sub(r"#\d+;|<br>", "", text))


def test_a_store_that_is_only_known_to_be_opened_is_named_as_a_gap():
    mapped = Mapped(
        {
            "go.mod": "module notes",
            "main.go": 'package main\nimport bolt "go.etcd.io/bbolt"\n'
            'func main() { bolt.Open("a.db", 0600, nil) }\nfunc save() {}',
        }
    )
    assert "also uses boltdb, whose reads and writes" in trace_text(trace(mapped.graph, "save"))
    assert not trace(mapped.graph, "function:main").opened_stores
