"""A project's own pack teaches Graphlin a database library, with no change of code."""

import pytest

from graphlin.model.errors import UserError
from graphlin.packs import load_rules
from tests.extraction.cases import describe
from tests.support.linking import Mapped

COMPOSE = "services:\n  shop: {build: shop}\n  db: {image: postgres}\n"
WRITES_ORDERS = ["shop/app.py#order writes -> table:db/orders"]
BY_NAME = """
[[database.table]]
on = ["ledger.connect()"]
calls = ["table"]

[[database.write]]
on = ["ledger.connect().table()"]
calls = ["append"]
"""
BUILDER = 'import ledger\ndef order():\n    ledger.connect().table("orders").append(1)\n'
SAVES = '[[database.write]]\non = ["ledger"]\ncalls = ["keep"]\ntable_from = ["first-argument"]\n'


def edges(pack, source, **files):
    mapped = Mapped({"compose.yaml": COMPOSE, "shop/app.py": source, **files}, packs={"ledger.toml": pack})
    return sorted(describe(mapped, "system edges"))


def test_a_call_names_the_table_that_a_later_one_writes():
    assert edges(BY_NAME, BUILDER) == WRITES_ORDERS


def test_the_library_may_be_the_projects_own_files():
    pack = '[[library]]\nname = "ledger"\nfiles = ["shop/ledger.py"]\n' + BY_NAME
    assert edges(pack, BUILDER, **{"shop/ledger.py": "def connect(): ...\n"}) == WRITES_ORDERS


@pytest.mark.parametrize(
    ("rule", "model"),
    [
        ('model_base]]\nbases = ["ledger.Row"]\nnaming = "snake"', "class Orders(ledger.Row): ..."),
        ('model_base]]\nbases = ["ledger.Row"]\ntable_attribute = "name"', 'class Orders(ledger.Row): name = "orders"'),
        ('model]]\non = ["ledger"]\ncalls = ["row"]\nnaming = "snake"', "@ledger.row\nclass Orders: ..."),
        ('model]]\non = ["ledger"]\ncalls = ["row"]', '@ledger.row("orders")\nclass Orders: ...'),
    ],
)
def test_a_base_class_or_a_decorator_makes_a_model(rule, model):
    source = f"import ledger\n{model}\ndef order():\n    ledger.keep(Orders())\n"
    assert edges(f"{SAVES}[[database.{rule}", source) == WRITES_ORDERS


def test_a_driver_and_its_calls_take_sql():
    pack = '[[database.driver]]\nnames = ["ledger"]\ntechnology = "postgres"\n[[database.sql]]\ncalls = ["submit"]\n'
    source = 'import ledger\ndef order():\n    ledger.submit("insert into orders values (1)")\n'
    assert edges(pack, source) == WRITES_ORDERS


@pytest.mark.parametrize("is_model", [True, False])
def test_an_untyped_receiver_counts_only_if_it_is_given_a_model(is_model):
    pack = SAVES + 'on_untyped = ["*.books"]\n[[database.model_base]]\nbases = ["ledger.Row"]\nnaming = "snake"\n'
    source = (
        f"import ledger\nclass Orders({'ledger.Row' * is_model}): ...\ndef order(books):\n    books.keep(Orders())\n"
    )
    assert edges(pack, source) == WRITES_ORDERS * is_model


def test_an_unknown_convention_is_refused_with_the_choices():
    with pytest.raises(UserError, match=r"ledger\.toml.*database\.convention\[1\].*django-classes"):
        load_rules({"ledger.toml": '[[database.convention]]\nname = "ledger"\n'})
