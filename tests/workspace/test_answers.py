"""An answer is never falsely empty and never a flood: text matches, hints, gaps, ranking and quoted lines."""

from contextlib import closing

import pytest

from graphlin.core.render.lookups import impact_blocks, shown_blocks
from graphlin.core.render.sections import PAGE_BREAK, first_page_and_rest, text_of_blocks
from graphlin.workspace.workspace import Workspace
from tests.support.project import ScratchProject
from tests.support.usecases import answer, ask

SECRET = "ghp_" + "aB3dE5gH7jK9mN1pQ3sT5vW7yZ9bC1dF3hJ5"
FILES = {
    "inn/rooms.py": f"""\
import threading
from acme import hooks

class Shelf:
    def __len__(self):
        return 0
class Room:
    def nightly_rate(self):
        return 80
    def tidy(self):
        return 1
    def on_arrival(self):
        return 2
    def handle(self, event):
        return getattr(self, f"on_{{event}}")()
class Porter(threading.Thread):
    def run(self):
        pass

@hooks.at_dawn
def wake():
    pass

def forgotten():
    pass

def audit(log):
    log.write("nightly_rate", token="{SECRET}")
""",
    "inn/post.py": "class Desk:\n    def handle_mail(self):\n        pass\ndef desk():\n    return Desk()\n",
    "inn/serve.py": "import mailer\nfrom inn.post import desk\nclerk = desk()\nmailer.listen(handlers=[clerk])\n",
    **{f"inn/kitchens/{name}.py": "def cook():\n    pass\n" for name in ("soup", "pie", "stew")},
    "boiler/boiler.go": "package boiler\ntype Boiler struct{}\nfunc NewBoiler() *Boiler { return &Boiler{} }\n"
    "func (b *Boiler) Stoke() {}\nfunc (b *Boiler) Vent() {}\nfunc (b *Boiler) Drain() {}\n",
    "kit/index.ts": 'export * from "./bell";\n',
    "kit/bell.ts": "export function ring() {}\n",
    "inn/garden.py": "class Hedge:\n    def tidy(self):\n        pass\n\ndef prune():\n    Hedge().tidy()\n",
    "inn/price.html": "<p>\r\n{{ room.nightly_rate }}</p>\r\n".encode("utf-16"),
    "inn/legacy.rb": "room.nightly_rate\n",
    "bin.d/start": "#!/bin/sh\n",
    "db.yml": "password: porter\n",
    "inn/staff.py": "def porter():\n    pass\n",
    "inn/web.py": "from flask import Flask\napp = Flask(__name__)\n@app.get('/')\ndef home():\n    pass\n",
    "inn/keys.py": "class Key: ...\nclass Board:\n    key: Key\ndef cut():\n    Key()\n",
    "notes.md": "See nightly_rate.\n",
    ".env": "HANDLER=nightly_rate\n",
    "inn/trace.py": "def traced(work):\n    return work()\n",
    "inn/book.py": "from inn.trace import traced\n"
    "def hold():\n    pass\ndef book():\n    traced(lambda: hold())\nbook()\n",
    "inn/bill.py": "import inn.book\nfrom inn.trace import traced\ndef bill():\n    traced(lambda: 1)\n",
    "inn/card_refund.py": "def notify_guest():\n    pass\ndef refund_card():\n    pass\n",
    "tests/test_card.py": "from inn.card_refund import refund_card\ndef test_card_refund():\n    refund_card()\n",
    "inn/crowd.py": "def hub():\n    pass\n" + "".join(f"def caller_{n:03}():\n    hub()\n" for n in range(200)),
    "tests/test_crowd.py": "from inn.crowd import caller_199\ndef test_last():\n    caller_199()\n",
}


@pytest.fixture(scope="module")
def inn(tmp_path_factory):
    project = ScratchProject(tmp_path_factory.mktemp("inn")).write(FILES)
    project.state_dir.mkdir(parents=True)
    with closing(Workspace(project.located)) as workspace:
        workspace.refresh()
        yield lambda name, **params: ask(workspace, name, params)


def test_a_name_in_a_template_or_an_unparsed_file_is_listed_and_draws_no_edge(inn):
    impact = inn("impact", selector="Room.nightly_rate")
    assert not impact.levels
    assert [(each.path, each.line, each.remark) for each in impact.possible_uses.text_matches] == [
        ("inn/rooms.py", 28, ""),
        ("inn/legacy.rb", 1, "not parsed"),
        ("inn/price.html", 2, "not parsed"),
        ("notes.md", 1, "comment or document"),
    ]
    text = text_of_blocks(impact_blocks(impact), 0)
    assert "but it may be in use" in text
    assert "inn/price.html:2  (not parsed)  {{ room.nightly_rate }}</p>" in text
    assert "2 files that could not be parsed (1 start, 1 .rb)" in text
    assert SECRET not in text


def test_a_namesake_that_the_map_explains_is_no_match(inn):
    assert inn("impact", selector="Room.tidy").possible_uses.text_match_count == 0


def test_a_string_that_may_build_the_name_is_a_match(inn):
    [match] = inn("show", selector="on_arrival").possible_uses.text_matches
    assert (match.line, match.remark) == (15, "may build the name")


@pytest.mark.parametrize(
    ("selector", "hints"),
    [
        ("Shelf.__len__", ["Python may call it by its name."]),
        ("Porter.run", ["Its class extends Thread, which is not on the map and may call it by its name."]),
        ("wake", ["It bears @at_dawn, by which a library may run it."]),
        (
            "handle_mail",
            [
                "Its class or an object of it is passed to listen (inn/serve.py:4), "
                "which is not on the map and may call it by its name."
            ],
        ),
        (
            "function:inn/kitchens/pie.py#cook",
            ["2 other files in its folder define this name too, so a loader may call it in each by name."],
        ),
        ("ring", ["kit/index.ts passes on all of its file's names, perhaps to users outside this project."]),
        ("Boiler.Stoke", []),
        ("forgotten", []),
    ],
)
def test_an_empty_answer_says_how_a_library_may_run_the_code(inn, selector, hints):
    assert inn("impact", selector=selector).possible_uses.hints == hints


def test_dead_code_is_said_to_be_named_nowhere_else(inn):
    text = text_of_blocks(impact_blocks(inn("impact", selector="forgotten")), 0)
    assert "finds no other use of the name" in text
    assert "may be in use" not in text
    assert "Not searched: 1 credential, linked or very large file." in text


def test_a_secret_that_equals_the_name_is_not_given_away_by_its_place(inn):
    text = text_of_blocks(impact_blocks(inn("impact", selector="porter")), 0)
    assert "db.yml" not in text
    assert "also stands in a value that is redacted" in text


def test_an_entry_point_with_no_users_names_the_gaps_too(inn):
    assert "could not be parsed" in inn("impact", selector="route:GET /").possible_uses.gaps[0]


def test_callers_come_before_code_that_only_names_the_node(inn):
    text = text_of_blocks(impact_blocks(inn("impact", selector="class:Key")), 0)
    assert text.index("function cut") < text.index("class Board")


@pytest.mark.parametrize(("depth", "is_cut"), [(1, True), (3, False)])
def test_impact_says_when_the_depth_may_have_cut_it(inn, depth, is_cut):
    blocks = impact_blocks(inn("impact", selector="hold", depth=depth), depth=depth)
    assert ("stopped at depth" in text_of_blocks(blocks, 0)) is is_cut


def test_a_continued_list_says_whose_it_is(inn):
    lines = first_page_and_rest(shown_blocks(inn("show", selector="function:h??")), 2_000)
    assert "function:inn/crowd.py#hub: Called by, continued" in lines


def test_impact_goes_through_neither_a_shared_helper_nor_the_importers_of_a_module(inn):
    hits = inn("impact", selector="hold").hits
    assert [hit.node.id for hit in hits] == ["function:inn/book.py#book", "module:inn/book.py"]


def test_the_first_page_starts_every_section_and_the_rest_follows(inn):
    lines = first_page_and_rest(impact_blocks(inn("impact", selector="hub")), 2_000)
    first = "\n".join(lines[: lines.index(PAGE_BREAK)])
    assert len(first) <= 2_000
    assert "Used directly by (200)" in first
    assert "tests/test_crowd.py  1 test" in first
    assert sum("function caller_" in line for line in lines) == 200


def test_find_takes_words_in_any_order_and_puts_tests_last(inn):
    found = [each.name for each in inn("find", text="Card refund").nodes]
    assert (found[:2], found[-1]) == (["refund_card", "card_refund.py"], "test_card_refund")
    assert [each.name for each in inn("find", text="book").nodes] == ["book", "book.py", "hold"]


def test_find_falls_back_on_lines_of_text_in_which_a_secret_matches_nothing(inn):
    [match] = inn("find", text="Token log.write").text_matches
    assert (match.path, match.within) == ("inn/rooms.py", "audit")
    assert not inn("find", text=SECRET[:12]).text_matches
    assert not inn("find", text="HANDLER=").text_matches


def test_show_folds_a_nameless_function_into_its_holder_and_quotes_redacted_lines(inn):
    text = text_of_blocks(shown_blocks(inn("show", selector="hold", source=True)), 0)
    assert "  2 | def hold():\n  3 |     pass\n" in text
    assert "Called by\n  function book  [project]  inn/book.py:5\n      | traced(lambda: hold())" in text
    [_, line] = inn("show", selector="audit", source=True).matches[0].source
    assert "log.write" in line.text
    assert SECRET not in line.text


def test_with_display_evidence_off_an_answer_gives_places_and_no_lines(project):
    project.write(FILES).run("policy", "display_evidence", "off")
    shown = answer(project, "show", selector="nightly_rate", source=True)
    assert not shown.matches[0].source
    assert {each.text for each in shown.possible_uses.text_matches} == {None}
    traced = answer(project, "trace", selector="prune", to="Hedge.tidy", source=True)
    assert [step.source for step in traced.steps] == [None, None]
