"""A project's own pack teaches Graphlin a queue library, with no change of code."""

import pytest

from graphlin.model.errors import UserError
from graphlin.packs import load_rules
from tests.extraction.cases import describe
from tests.support.linking import Mapped

COMPOSE = "services:\n  shop: {build: shop}\n  bus: {image: acme/postbox}\n  events: {image: apache/kafka}\n"
TECHNOLOGY = '[[technology]]\nname = "postbox"\nkind = "queue"\nimages = ["postbox"]\n'
BY_ARGUMENT = """
[[messaging.publish]]
on = ["postbox.Bus()"]
calls = ["dispatch"]
technology = "postbox"
topic = { position = 0, keywords = ["to"] }

[[messaging.consume]]
on = ["postbox.Bus()"]
calls = ["on"]
technology = "postbox"
topic = { position = 0 }
"""
BUS = """from postbox import Bus
bus = Bus()
def order():
    bus.dispatch(to="orders")
@bus.on("orders")
def ship(message): ...
"""
BUS_EDGES = ["shop/app.py#order publishes -> topic:bus/orders", "shop/app.py#ship consumes -> topic:bus/orders"]


def edges(pack, files):
    mapped = Mapped({"compose.yaml": COMPOSE, **files}, packs={"postbox.toml": TECHNOLOGY + pack})
    return sorted(describe(mapped, "system edges"))


def test_a_call_publishes_and_a_decorated_function_consumes():
    assert edges(BY_ARGUMENT, {"shop/app.py": BUS}) == BUS_EDGES


def test_the_library_may_be_the_projects_own_files():
    pack = '[[library]]\nname = "postbox"\nfiles = ["shop/postbox.py"]\n' + BY_ARGUMENT
    library = "class Bus:\n    def dispatch(self, to): ...\n    def on(self, topic): ...\n"
    assert edges(pack, {"shop/app.py": BUS, "shop/postbox.py": library}) == BUS_EDGES


def test_a_wrapper_named_after_a_rules_call_is_followed():
    source = """from postbox import Bus
def dispatch_event(topic):
    Bus().dispatch(topic)
def order():
    dispatch_event("orders")
"""
    assert edges(BY_ARGUMENT, {"shop/app.py": source}) == BUS_EDGES[:1]


def test_a_constructor_may_name_the_topic_on_a_known_broker():
    pack = """
[[messaging.topic]]
on = ["postbox"]
calls = ["Topic"]

[[messaging.publish]]
on = ["postbox.Topic()"]
calls = ["put"]
technology = "kafka"

[[messaging.consume]]
on = ["postbox.Topic()"]
calls = ["handler"]
technology = "kafka"
"""
    source = """import postbox
orders = postbox.Topic("orders")
def order():
    orders.put(1)
@orders.handler
def ship(message): ...
"""
    assert edges(pack, {"shop/app.py": source}) == [edge.replace("bus/", "events/") for edge in BUS_EDGES]


@pytest.mark.parametrize("makes_client", [True, False])
def test_an_untyped_receiver_counts_only_where_the_service_makes_a_client(makes_client):
    pack = BY_ARGUMENT.replace("calls", 'on_untyped = ["*.bus"]\ncalls')
    pack += '[[messaging.client]]\non = ["postbox"]\ncalls = ["Bus"]\ntechnology = "postbox"\n'
    source = 'import postbox\ndef order(app):\n    app.bus.dispatch("orders")\n' + "postbox.Bus()\n" * makes_client
    assert edges(pack, {"shop/app.py": source}) == BUS_EDGES[:1] * makes_client


TASKS = """
[[messaging.task_queue]]
on = ["chores"]
calls = ["chore"]
technology = "chores"
default_topic = "orders"
task_methods = ["later"]
brokers = ["postbox"]
"""


def test_a_task_queue_runs_on_the_broker_that_is_deployed():
    source = "import chores\n@chores.chore\ndef ship(): ...\ndef order():\n    ship.later()\n"
    job = ["job:shop/ship calls -> shop/app.py#ship", "shop/app.py#order publishes -> job:shop/ship"]
    assert edges(TASKS, {"shop/app.py": source}) == sorted([*BUS_EDGES, *job])


def test_a_task_queue_needs_a_broker():
    with pytest.raises(UserError, match=r"chores\.toml.*`brokers`"):
        load_rules({"chores.toml": TASKS.replace('["postbox"]', "[]")})
