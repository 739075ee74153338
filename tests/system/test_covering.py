"""Which test files to run after a change."""

from graphlin.core.graph.index import RevisionIndex
from graphlin.core.queries.covering import covering_tests
from tests.support.linking import Mapped


def covering(files, id):
    index = RevisionIndex(Mapped(files).graph)
    found = covering_tests(index, [index.node(id)])
    return [(each.module.path, each.distance, [test.name for test in each.functions]) for each in found]


def test_files_come_nearest_first_and_an_inherited_set_up_counts():
    files = {
        "shop.py": "def price(): ...\ndef total(): price()\ndef other(): ...",
        "tests/base.py": "import shop\nclass Base:\n  def setUp(self): shop.total()",
        "tests/test_cart.py": "from .base import Base\nclass Cart(Base):\n  def test_add(self): ...",
        "tests/test_price.py": "import shop\ndef test_price(): shop.price()\ndef test_other(): shop.other()",
        "tests/test_other.py": "import shop\ndef test_other(): shop.other()",
    }
    assert covering(files, "function:shop.py#price") == [
        ("tests/test_price.py", 1, ["test_price"]),
        ("tests/test_cart.py", 2, ["Cart.test_add"]),
    ]
