"""`graphlin diff` and `graphlin check`, on a real repository."""

import pytest

from tests.support.project import ScratchProject
from tests.support.usecases import answer

PRICE = (
    "def total(items):\n    return sum(net(item, 'eur') for item in items)\n\n\ndef net(item, unit):\n    return 1\n"
)
VIEW = "from domain.price import total\n\n\nclass Page:\n    def show(self):\n        return total([])\n"
UPWARD = "from api.view import Page\n" + PRICE
RULES = 'layers = ["path:api/**", "path:domain/**"]\n'


@pytest.fixture
def shop(project):
    project.write({"domain/price.py": PRICE, "api/view.py": VIEW, "graphlin.toml": RULES})
    project.write({"tests/test_view.py": "from api.view import Page\n\ndef test_show():\n    Page().show()\n"})
    project.commit()
    return project


def changes(project, *arguments):
    report = project.json("diff", "--format", "json", *arguments)
    names = {node["id"]: node["name"] for node in report["nodes"]}
    nodes = {(node["change"], node["name"]) for node in report["nodes"]}
    edges = {(edge["change"], f"{names[edge['source']]} → {names[edge['target']]}") for edge in report["edges"]}
    return {item for item in nodes | edges if item[0] != "unchanged"}


def test_an_edit_is_reported_with_what_it_affects(shop):
    shop.write({"domain/price.py": "import requests\n\ndef total(items):\n    return tax()\n\ndef tax():\n    pass\n"})
    assert changes(shop) == {
        *(("added", name) for name in ("requests", "price.py → requests", "tax", "total → tax")),
        *(("removed", name) for name in ("net", "total → net")),
        ("modified", "total"),
    }
    text = shop.run("diff").stdout
    assert "  + domain/price.py now depends on package requests  domain/price.py:1\n" in text
    assert "  - total no longer calls net  was domain/price.py:2\n" in text
    assert "function test_show  [test]" in text.partition("Affected")[2]
    assert shop.git("status", "--porcelain") == " M domain/price.py\n"


def test_reformatting_reordering_and_moving_are_no_change(shop):
    tidy = "def net(\r\n  item,\r\n  unit,\r\n):\r\n  return (\r\n 1\r\n)\r\n"
    tidy += 'def total(items):\r\n  return sum(net(item, "eur")\r\n for item in items)\r\n'
    shop.write({"domain/price.py": None, "domain/cost.py": tidy, "api/view.py": VIEW.replace("price", "cost")})
    assert changes(shop) == set()
    assert shop.run("diff").stdout.startswith("No change to the architecture since HEAD")


@pytest.mark.parametrize(
    ("path", "frame", "was", "reformatted", "edited"),
    [
        ("a.py", "def f():\n    return %s\n", "(a + b) * c", "((a+b) * (c))", "a + b * c"),
        ("a.py", "def f():\n    return %s\n", "g(a), b", "(g(a), b,)", "g(a, b)"),
        ("a.py", "def f():\n    return %s\n", "a,", "(a,)", "(a)"),
        ("a.py", "def f():\n    %s\n", "'Doc. '; g(', ')", '"Doc."\n    g(", ")', "'Doc. '; g(',')"),
        ("a.py", "def f():\n%s\n", "  if a:\n    b\n    c", "\tif a:\n\t\tb\n\t\tc", "  if a:\n    b\n  c"),
        ("a.py", "class f:\n    %s\n    def g(self): pass\n", "a = -(b + c)", "a = (-(b + c))", "a = -b + c"),
        ("a.ts", "function f() {\n%s\n}\n", "g(1, x => !(x && y))", "g(\n1,\n(x) => !(x && y),\n);", "g(1, x => x)"),
        ("a.ts", "function f(a:%s) {}\n", " (A | B)[]", " (\n  | A\n  | B\n)[]", " A | B[]"),
        ("a.ts", "function f() { %s }\n", "g(a && (b && c))", "g(a && b && c)", "g(a) && b && c"),
        ("a.ts", "function f() { %s }\n", "g(/(ab)+/)", "g( /(ab)+/ )", "g(/ab+/)"),
        ("a.js", "function f() { %s {} }\n", "for (;a;)", "for (; a; )", "for (a;;)"),
        ("a.tsx", "function f() { return %s }\n", '<p>{a}{" "}{b}</p>', '(<p>{a}{" "}\n{b}</p>)', "<p>{a}{b}</p>"),
        (
            "a.tsx",
            "function f() { return %s }\n",
            "<p>a <b/> c</p>",
            '<p>\na{" "}\n<b/>{" "}\nc\n</p>',
            "<p>a<b/> c</p>",
        ),
        ("a.js", "function f() %s function g() {}\n", "{ a() }", "{\n  a();\n}\n", "{ b() }\n"),
        ("a.py", "def f():\n    %s\n", "g((1, 2), [*a.b()])", "g((1, 2,), [*a.b(),])", "g(1, 2, [*a.b()])"),
        ("a.py", "def f():\n    assert %s\n", "a, 'why'", "(a), ('why')", "(a, 'why')"),
        ("a.py", "def f() -> %s: pass\n", "list[A | B]", "(list[A | B])", "list[A] | B"),
        ("a.py", "def f():\n    with %s: pass\n", "g(a) as b", "(g(a) as b,)", "g((a,)) as b"),
        ("a.py", "def f():\n    %s\n\ndef g():\n    a = = 1\n", "(a + b) * c", "(a+b)*c", "a + b * c"),
        ("a.rs", "fn f() { %s }\n", "vec![0; 5]", "vec![\n0; 5\n]", "vec![0, 5]"),
        ("a.rs", "fn f() { %s }\n", "vec![a, -b]", "vec![a, -b,]", "vec![a - b]"),
        ("a.rs", "fn f() { %s }\n", 'g("{a}\nb")', 'g(\n"{a}\nb")', 'g("a\nb")'),
        ("a.rs", "fn f() { %s h(); }\n", "{ let g = m.lock(); }", "{\nlet g = m.lock();\n}", "let g = m.lock();"),
        ("a.go", "package a\nfunc f() { %s }\n", 'g("a b")', 'g(\n"a b",\n)', 'g("ab")'),
        ("a.rs", "fn f() { %s }\n", "if a { b; } g(|| c)", "if a { b; }\ng(|| {\nc\n})", "if a { b; g(|| c) }"),
        ("a.rs", "fn f() -> &'static str {%s}\n", ' "a b" ', '\n"a b"\n', ' "ab" '),
        ("A.java", "class A {\nint f() { return %s; }\n}\n", "a - (b - c)", "(a -\n(b - c))", "a - b - c"),
        ("A.cs", "class A {\nvoid f() { G(%s); }\n}\n", "';'", "\n';'\n", "' '"),
    ],
)
def test_layout_is_a_change_only_where_it_changes_the_meaning(project, path, frame, was, reformatted, edited):
    def marked(text):
        report = answer(project.write({path: frame % text}), "diff", graph=True)
        assert all(edge.change == "unchanged" for edge in report.edges) or text == edited
        return {(node.change, node.name) for node in report.nodes if node.change != "unchanged"}

    project.write({path: frame % was}).commit()
    assert marked(reformatted) == set()
    assert {("modified", "f"), ("modified", "A.f")} & marked(edited)


def test_the_viewer_marks_an_edit_to_a_class_itself_and_no_reformatting_since_a_commit(shop):
    daemon = shop.start()
    base = daemon.graph()["revision"]

    def marked(**baseline):
        listed = daemon.post("/api/view/changes", {"baseline": baseline})["listed"]
        return {(item["change"], item["node"]["name"]) for item in listed}

    shop.write({"api/view.py": VIEW.replace("Page:", "Page:\n    size = 10")}).run("scan")
    assert marked(revision=base) == marked(ref="HEAD") == {("modified", "Page")}
    shop.write({"api/view.py": VIEW.replace("[]", "[1]")}).run("scan")
    assert marked(revision=base) == marked(ref="HEAD") == {("modified", "Page.show")}
    shop.write({"api/view.py": VIEW.replace("[]", "\n[],\n")}).run("scan")
    assert marked(ref="HEAD") == set()


def test_a_renamed_folder_with_an_edit_in_it_shows_the_edit_alone(shop):
    shop.git("mv", "domain", "model")
    shop.write({"model/price.py": PRICE.replace("1", "2"), "api/view.py": VIEW.replace("domain", "model")})
    assert changes(shop) == {("modified", "net")}
    assert changes(shop, "--view", "system") == set()


def test_a_syntax_error_is_no_deletion(shop):
    shop.write({"domain/price.py": PRICE.replace("sum(", 'sum("""')})
    assert not [item for item in changes(shop) if item[0] == "removed"]
    assert "domain/price.py do not parse" in shop.run("diff").stdout


def test_markdown_has_a_picture_and_keeps_names_as_text(shop):
    shop.write({"api/<b>@x.py": "import domain.price\n"})
    page = shop.run("diff", "--format", "markdown").stdout
    assert "```mermaid\nflowchart LR\n" in page
    assert "- api/&#60;b&#62;&#64;x.py now depends on domain/price.py" in page
    assert "<b>" not in page


def test_the_base_is_any_ref_and_the_daemon_gives_the_same(shop):
    shop.write({"api/more.py": ""}).commit()
    shop.start()
    assert changes(shop) == set()
    assert changes(shop, "main~1") == {("added", "more.py")}
    assert "Git knows no commit 'nowhere'" in shop.run("diff", "nowhere", status=2).stderr


def test_three_dots_leave_out_what_the_other_branch_did_since(shop):
    shop.git("branch", "work")
    shop.write({"api/theirs.py": ""}).commit()
    shop.git("switch", "-q", "work")
    shop.write({"api/mine.py": "print()\n"}).commit()
    assert ("removed", "theirs.py") in changes(shop, "main")
    assert changes(shop, "main...") == {("added", "mine.py")}


def test_a_diff_that_cannot_read_the_files_says_so(shop):
    shop.write({"domain/price.py": UPWARD}).run("policy", "read_source", "off")
    assert "only the names of files are compared" in shop.run("diff").stdout


def test_before_the_first_commit_all_is_new_and_outside_git_nothing_can_be_compared(project):
    project.write({"a.py": ""})
    assert changes(project) == {("added", "a.py")}
    (project.root / ".git").rename(project.root.parent / "aside")
    assert "no repository" in project.run("diff", status=2).stderr


@pytest.mark.parametrize("options", [(), ("--filter=blob:none",)])
def test_what_a_sparse_checkout_leaves_out_is_no_deletion(shop, tmp_path, options):
    shop.git("config", "uploadpack.allowFilter", "true")
    shop.git("clone", "--sparse", *options, shop.root.as_uri(), str(tmp_path / "part"))
    part = ScratchProject(tmp_path, "part", git=False)
    part.git("sparse-checkout", "set", "domain")
    part.write({"domain/price.py": PRICE + "def tax():\n    pass\n"})
    assert {item for item in changes(part) if item[0] != "modified"} == {("added", "tax")}


def test_a_migration_is_no_orphan(shop):
    shop.write({"migrations/0001_first.py": "def upgrade():\n    pass\n"})
    assert shop.run("check").stdout == "Passed: 0 errors, 0 warnings\n"


def test_check_cites_the_line_in_text_and_sarif(shop):
    assert shop.run("check").stdout == "Passed: 0 errors, 0 warnings\n"
    shop.write({"domain/price.py": UPWARD})
    assert "domain/price.py:1: domain/price.py depends on api/view.py" in shop.run("check", status=1).stdout
    layers, cycle = shop.json("check", "--format", "sarif", status=1)["runs"][0]["results"]
    assert (layers["ruleId"], layers["level"], cycle["ruleId"], cycle["level"]) == (
        "layers",
        "error",
        "cycles",
        "warning",
    )
    place = {"artifactLocation": {"uri": "domain/price.py"}, "region": {"startLine": 1, "endLine": 1}}
    assert layers["locations"] == [{"physicalLocation": place}]
    assert "Rules broken\n  error: domain/price.py depends on api/view.py" in shop.run("diff").stdout


def test_reports_on_a_subfolder_start_at_the_repositorys_root(project):
    files = {"graphlin.toml": RULES, "api/view.py": VIEW, "domain/price.py": UPWARD}
    project.write({f"my apps/é#1/{path}": text for path, text in files.items()})
    sarif = project.json("check", "--project", "my apps/é#1", "--format", "sarif", status=1)
    [place] = sarif["runs"][0]["results"][0]["locations"]
    assert place["physicalLocation"]["artifactLocation"] == {"uri": "my%20apps/%C3%A9%231/domain/price.py"}
    markdown = project.run("diff", "--project", "my apps/é#1", "--format", "markdown").stdout
    assert "This covers my apps/é&#35;1/, and each path below starts there." in markdown


def test_with_a_base_only_new_faults_fail_even_after_a_move(shop):
    shop.write({"domain/price.py": UPWARD, "graphlin.toml": RULES + '[audit]\ncycles = "error"\norphans = "error"'})
    shop.commit()
    shop.write({"domain/price.py": None, "domain/cost.py": UPWARD, "api/view.py": VIEW.replace("price", "cost")})
    assert shop.run("check", "--base", "HEAD").stdout == "Passed: 0 errors, 0 warnings, 2 already in HEAD\n"
    shop.write({"domain/unused.py": "def spare():\n    pass\n"})
    assert "domain/unused.py is an orphan" in shop.run("check", "--base", "HEAD", status=1).stdout


def test_a_faulty_rule_stops_check_and_not_the_map(shop):
    shop.write({"graphlin.toml": '[[forbid]]\nform = "x"\n'})
    assert "use from" in shop.run("check", status=2).stderr
    assert shop.graph()["nodes"]


def test_calling_what_a_higher_layer_handed_down_breaks_no_rule(shop):
    shop.write({"domain/each.py": "def each(visit):\n    visit()\n"})
    shop.write({"api/go.py": "from domain.each import each\n\ndef step():\n    pass\n\neach(step)\n"})
    assert "module api/go.py" in shop.run("show", "step").stdout
    shop.run("check")


def test_lasting_damage_does_not_hide_a_real_deletion(project):
    damaged = "value = = 1\n\ndef kept():\n    pass\n"
    project.write({"a.py": damaged + "\ndef dropped():\n    pass\n"}).commit()
    assert project.graph()["coverage"]["damaged"] == 1
    project.write({"a.py": "\n" + damaged})
    assert changes(project) == {("removed", "dropped")}
    assert {node["name"] for node in project.graph()["nodes"] if node["kind"] == "function"} == {"kept"}
