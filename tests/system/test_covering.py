"""Which test files to run after a change."""

from graphlin.core.compare.diff import diff
from graphlin.core.govern.review import reach
from graphlin.core.govern.rules import EdgePattern, Rules
from graphlin.core.govern.violations import judge
from graphlin.core.graph.index import RevisionIndex
from graphlin.core.queries.covering import covering_tests
from graphlin.model.graph import Relation
from tests.support.linking import Mapped


def covering(files, id):
    """Each test file with its distance and its tests. The path of a guess ends in a question mark."""
    mapped = Mapped(files)
    index = RevisionIndex(mapped.graph)
    found = covering_tests(index, [index.node(id)], mapped.gaps)
    return [(it.module.path + "?" * it.is_guess, it.distance, [test.name for test in it.functions]) for it in found]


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


WEB = {
    "app.py": """from flask import Flask
def show(): ...
def about(): ...
def create_app():
    app = Flask(__name__)
    app.add_url_rule("/cart", view_func=show)
    app.add_url_rule("/about", view_func=about)
    return app""",
    "conftest.py": "import pytest, app\n@pytest.fixture\ndef client(): return app.create_app().test_client()",
    "tests/test_cart.py": "def test_cart(client): client.get('/cart')",
    "tests/test_about.py": "def test_about(client): client.get('/about')",
}


def test_a_handler_is_run_by_requests_and_not_by_making_the_application():
    assert covering(WEB, "function:app.py#show") == [("tests/test_cart.py", 2, ["test_cart"])]
    assert len(covering(WEB, "function:app.py#create_app")) == 2


def test_a_tests_request_breaks_no_rule():
    rules = Rules(forbid=(EdgePattern("forbid 1", ("path:tests/**",), ("route:*",), frozenset(Relation), ""),))
    assert judge(Mapped(WEB).graph, rules).violations == []


def test_a_librarys_hook_and_a_call_on_an_unknown_object_are_guesses():
    files = {
        "forms.py": "import lib\nclass Form(lib.Form):\n  def clean_name(self): ...\ndef use(x): x.clean_name()",
        "tests/test_made.py": "import forms\ndef test_made(): forms.Form()",
        "tests/test_named.py": "import forms\ndef test_named(x): forms.use(x)",
        "tests/test_sure.py": "import forms\ndef test_sure(): forms.Form().clean_name()",
    }
    assert covering(files, "function:forms.py#Form.clean_name") == [
        ("tests/test_sure.py", 1, ["test_sure"]),
        ("tests/test_made.py?", 2, ["test_made"]),
        ("tests/test_named.py?", 2, ["test_named"]),
    ]
    edited = files | {"forms.py": files["forms.py"].replace("...", "return 1")}
    before, after = Mapped(files).graph, Mapped(edited).graph
    reached = reach(before, after, diff(before.snapshot(), after.snapshot()))
    assert [test.name for test in reached.tests] == ["test_sure"]


def test_a_file_named_for_another_implementation_is_left_out():
    kinds = ["Mail", "Slack", "Pager", "Phone", "Matrix", "Signal"]
    files = {"base.py": "class Sender:\n  def send(self): ...\ndef alert(sender: Sender): sender.send()"}
    files["kinds.py"] = "import base" + "".join(f"\nclass {it}(base.Sender):\n  def send(self): ..." for it in kinds)
    for name in ("slack", "mail", "alerts"):
        files[f"tests/test_{name}.py"] = "import base\ndef test_it(x): base.alert(x)"
    found = covering(files, "function:kinds.py#Slack.send")
    assert [path for path, _, _ in found] == ["tests/test_slack.py", "tests/test_alerts.py"]


def test_before_each_serves_its_group_and_test_main_its_package():
    script = """import { open } from "./db";
describe("saved", () => { beforeEach(() => { open(); }); it("is read", () => {}); });
it("is apart", () => {});
it("opens it", () => { [1].map(() => open()); });"""
    files = {"db.ts": "export function open() {}", "db.test.ts": script}
    assert covering(files, "function:db.ts#open") == [("db.test.ts", 2, ["opens it", "saved.is read"])]
    files = {
        "db.go": "package db\nfunc Open() {}",
        "main_test.go": "package db\nfunc TestMain(m any) { Open() }",
        "read_test.go": "package db\nfunc TestRead(t any) {}",
    }
    assert covering(files, "function:db.go#Open") == [("read_test.go", 1, ["TestRead"])]
