import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphlin.core.recorded.anchors import LineHashes, follow, make_anchor
from graphlin.core.snippets import digest_lines
from graphlin.model.errors import UserError
from tests.recorded.library import PRICES, SUM, anchor, entity, relationship


def test_a_false_anchor_refuses_the_whole_batch_with_every_reason(library, tmp_path):
    (tmp_path / "outside.py").write_text("outside = 1\n")
    (library.project.root / "link.py").symlink_to(tmp_path / "outside.py")
    library.edit({".env": "MODE=live\n", ".gitignore": "local.py\n", "local.py": "local = 1\n"})
    false = [
        (anchor("return order.total"), "the snippet is not in the file"),
        (anchor("def tot"), "the snippet is not in the file"),
        (anchor(SUM, "shop/tax.py"), "the snippet is not in the file"),
        (anchor("0"), "too short"),
        (anchor("return 0"), "stands at lines 3, 9"),
        (anchor(SUM, "shop/gone.py"), "no such file"),
        (anchor("local = 1", "local.py"), "ignored"),
        (anchor("outside = 1", "link.py"), "a link"),
        (anchor("outside = 1", "../outside.py"), "not inside the project"),
        (anchor("outside = 1", str(tmp_path / "outside.py")), "not inside the project"),
        (anchor("MODE=live", ".env"), "credential"),
        ({"path": "shop/tax.py", "start_line": 1, "end_line": 1, "hash": "0" * 16}, "no snippet"),
    ]
    with pytest.raises(UserError) as refusal:
        library.record(entities=[entity("Sound"), entity("False", *(each for each, _ in false))])
    for number, (line, (_, reason)) in enumerate(zip(str(refusal.value).split("\n"), false, strict=True)):
        assert f"entities[1].anchors[{number}]" in line and reason in line
    assert library.export()["entities"] == [] and not library.node("invariant:Sound")


@pytest.mark.parametrize(
    ("quoted", "lines"),
    [
        (anchor(line=4), (4, 4)),
        (anchor("def total(order):", line=1, end=6), (1, 4)),
        (anchor(line=9), (4, 4)),
        (anchor(line=4, end=400), (4, 4)),
        (anchor("return 0", line=9), (9, 9)),
        (anchor("if not order.lines: return 0", "./shop/prices.py"), (2, 3)),
        (anchor("def refund(order):\r\n  # ...\r\n  return total(order)"), (7, 10)),
    ],
)
def test_an_anchor_takes_the_lines_that_really_hold_its_snippet(library, quoted, lines):
    library.record(entities=[entity("Net", quoted)])
    [evidence] = library.node("invariant:Net").evidence
    assert (evidence.start_line, evidence.end_line, evidence.basis) == (*lines, "agent")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encodings_and_line_ends_make_no_difference(library, encoding):
    library.edit({"shop/tax.py": "def rate():\r\n    return 'café'\r\n".encode(encoding)})
    library.record(entities=[entity("Net", anchor("return 'café'", "shop/tax.py"))])
    library.edit({"shop/tax.py": "\ndef rate():\n    return 'café'\n"})
    assert library.place() == "shop/tax.py:3"


def test_a_moved_anchor_follows_and_a_changed_one_is_stale_until_it_returns(library):
    library.record(entities=[entity()])
    library.edit({"shop/prices.py": "import os\n\n" + PRICES.replace("    ", "\t")})
    assert library.place() == "shop/prices.py:6"
    library.edit({"shop/prices.py": PRICES.replace("line.price", "line.gross")})
    assert library.place() == "stale"
    assert library.stale() == {"Net": "what stood at shop/prices.py:4 has changed or gone"}
    library.edit({"shop/prices.py": PRICES})
    assert library.place() == "shop/prices.py:4" and not library.stale()


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_it_follows_code_into_another_file_whichever_is_saved_first(library, order):
    library.record(entities=[entity()])
    edits = [{"shop/prices.py": None}, {"billing/sums.py": "import os\n" + PRICES}]
    for index in order:
        library.edit(edits[index])
    assert library.place() == "billing/sums.py:5"
    library.restart()
    library.workspace.warm()
    assert library.place() == "billing/sums.py:5"
    library.edit({"billing/sums.py": "import os\n"})
    assert library.place() == "stale"


def test_a_look_alike_is_never_taken_for_the_anchor(library):
    library.edit({"shop/legacy.py": f"def old(order):\n    {SUM}\n"})
    library.record(entities=[entity(), entity("Final", anchor("return 0", line=9))])
    library.edit({"shop/prices.py": "\n" * 6 + PRICES})
    assert library.place("invariant:Final") == "shop/prices.py:15"
    changed = PRICES.replace("is_final:\n        return 0", "is_final:\n        return 1").replace(SUM, "return 5")
    library.edit({"shop/prices.py": changed, "shop/legacy.py": f"\ndef old(order):\n    {SUM}\n"})
    assert library.place() == library.place("invariant:Final") == "stale"


def test_a_file_that_no_scan_reads_is_followed_too(library):
    library.record(entities=[entity("Net", anchor("Prices are net", "README.md"))])
    library.edit({"README.md": "# Shop\n\nPrices are net.\n"})
    assert library.place() == "README.md:3"
    library.project.write({"README.md": "Prices are gross.\n"})
    library.restart()
    assert library.place() == "stale"


def test_a_fact_whose_end_is_gone_is_stale_and_returns_with_it(library):
    flow = {"name": "Pay", "steps": [{"node": "total"}, {"node": "rate"}]}
    said = {"node": "rate", "description": "The tax rate."}
    library.record(relationships=[relationship("total", "calls", "rate")], flows=[flow], descriptions=[said])
    before = library.snapshot()
    library.edit({"shop/tax.py": "def levy():\n    return 1.2\n"})
    gone = "no longer on the map: function:shop/tax.py#rate"
    assert library.stale() == {"total calls rate": gone, "Pay": gone, "rate": gone}
    assert not library.node("function:shop/tax.py#rate")
    library.edit({"shop/tax.py": "def rate():\n    return 1.2\n"})
    assert not library.stale() and library.snapshot().edges == before.edges


LINES = st.lists(st.sampled_from([b"a", b"b", b"c", b""]), max_size=12)


@given(LINES, LINES, st.sampled_from([b"a", b"b"]), st.integers(0, 5))
def test_among_copies_an_anchor_keeps_to_its_own(above, below, line, shift):
    def sheet(*lines):
        return LineHashes(digest_lines(b"\n".join(lines)))

    number = len(above) + 1
    fixed = make_anchor("f", sheet(*above, line, *below), (number, number), {})
    moved = sheet(*[b"new"] * shift, *above, line, *below)
    assert follow(fixed, moved, dict).start_line == number + shift
    edited = sheet(*above, b"edited", *below)
    assert follow(fixed, edited, lambda: {"f": edited}) is None


def test_a_group_rests_on_members_that_come_later_in_its_batch(library):
    groups = [{"kind": "boundary", "name": name, "members": [inner]} for name, inner in (("A", "B"), ("B", "Net"))]
    library.record(entities=[*groups, entity()])
    assert [(item.path, item.start_line) for item in library.node("boundary:A").evidence] == [("shop/prices.py", None)]
