"""A person lists, confirms and forgets facts."""

import json

import pytest

from graphlin.model.errors import UserError
from tests.recorded.library import EVERY_SORT, FILES, PRICES, SUM, anchor, entity

GROSS = PRICES.replace("line.price", "line.gross")


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        (GROSS, (4, 4)),
        ("import os\n" * 30 + GROSS, (34, 34)),
        (PRICES.replace(SUM, "prices = order.prices()\n    return sum(prices)"), (4, 5)),
        (GROSS.replace("def total(order)", "\n\ndef total(order, tax)"), (6, 6)),
    ],
    ids=["edited", "shifted", "grown", "with a neighbour"],
)
def test_a_confirmed_fact_rests_on_the_lines_that_took_the_place_of_its_own(library, text, lines):
    library.record(entities=[entity()])
    library.edit({"shop/prices.py": text})
    [preview] = library.confirm("Net", dry_run=True)
    assert library.place() == "stale"
    assert library.confirm("Net") == [preview]
    [evidence] = library.node("invariant:Net").evidence
    assert (evidence.start_line, evidence.end_line) == lines and not library.stale()
    library.edit({"shop/prices.py": PRICES.replace(SUM, "return 5")})
    assert library.place() == "stale"


@pytest.mark.parametrize("by", ["confirming", "recording again"])
def test_confirming_on_one_branch_does_not_make_a_fact_stale_on_another(library, by):
    library.record(**EVERY_SORT)
    changed = GROSS.replace("order.is_final", "order.is_closed")
    library.edit({"shop/prices.py": changed})
    assert library.stale().keys() == {"Net", "Net guards total", "refund", "Refund"}
    if by == "confirming":
        library.confirm(*library.stale())
    else:
        library.record(**json.loads(json.dumps(EVERY_SORT).replace("line.price", "line.gross")))
    for text in (changed, PRICES, changed):
        library.edit({"shop/prices.py": text})
        assert not library.stale()
    assert "alternatives" not in str(library.export())


def test_a_description_is_confirmed_on_its_node_s_lines_after_a_move(library):
    library.record(descriptions=[{"node": "total", "description": "Adds up."}])
    library.edit({"shop/prices.py": None, "sums.py": "import os\n" + GROSS.replace("return 0", "return 0.0", 1)})
    [confirmation] = library.confirm("total")
    assert [(each.path, each.start_line, each.end_line) for each in confirmation.evidence] == [("sums.py", 2, 5)]
    assert not library.stale()


def test_a_group_is_confirmed_without_a_member_that_still_counts_where_it_exists(library):
    library.record(entities=[{"kind": "boundary", "name": "Money", "members": ["rate", "total"]}])
    library.edit({"shop/tax.py": None})
    assert library.confirm("Money")[0].absent_members == ["function:shop/tax.py#rate"]
    assert library.facts()["boundary:Money"].about == ["function:shop/prices.py#total"] and not library.stale()
    library.edit(FILES)
    assert len(library.facts()["boundary:Money"].about) == 2


def test_a_fact_with_nothing_left_to_rest_on_cannot_be_confirmed(library):
    tax = entity("Flat", anchor("return 1.2", "shop/tax.py"))
    final = entity("Final", anchor("if order.is_final: return 0"))
    library.record(entities=[entity(), tax, final], descriptions=[{"node": "rate", "description": "The rate."}])
    library.edit(
        {"shop/tax.py": None, "shop/prices.py": GROSS.replace("    if order.is_final:\n        return 0\n", "")}
    )
    for name, cause in [("Flat", "nothing is left"), ("Final", "nothing is left"), ("rate", "no longer on the map")]:
        with pytest.raises(UserError, match=f"cannot be confirmed: .*{cause}.*forget it"):
            library.confirm("Net", name)
    assert len(library.stale()) == 4


@pytest.mark.parametrize("has_daemon", [True, False])
def test_the_commands_list_confirm_and_forget(project, has_daemon):
    many = [entity(f"Rule {number}", anchor("return 1.2", "shop/tax.py")) for number in range(1_000)]
    project.write(FILES).run("import", "-", input=json.dumps({"entities": [entity("Net \x1b[2J"), *many]}))
    if has_daemon:
        project.start()
    project.write({"shop/prices.py": GROSS})
    listed = project.run("facts").stdout
    assert listed.startswith("Stale: 1 fact") and listed.count("invariant:Rule") == 1_000 and "\x1b" not in listed
    assert "and 995 more (--limit 0 lists all)" in project.run("facts", "--limit", 5).stdout
    [stale] = project.json("facts", "--stale", "--format", "json")

    assert "line.gross" in project.run("confirm", "--dry-run", stale["id"]).stdout
    assert project.run("confirm", stale["id"]).stdout.startswith(f"Confirmed {stale['id']}\n  on shop/prices.py:4\n")
    assert "current already" in project.run("confirm", stale["id"]).stdout

    assert "Nothing was forgotten" in project.run("forget", "Rule 1", "Rule x", status=2).stderr
    assert project.run("forget", "Rule 1", "invariant:Rule 2").stdout.startswith("Forgot 2 facts")
    assert len(project.json("facts", "--format", "json")) == 999
    assert not project.json("find", "invariant:Rule 2", "--format", "json")["nodes"]
