"""Limits are reported when they are reached, and large files are followed whole."""

from random import Random
from types import SimpleNamespace

import pytest
from tree_sitter import Parser

from graphlin.core.extract import parsing
from graphlin.core.limits import Limit, noting_limits
from graphlin.core.link import evaluator
from graphlin.core.pipeline.linker import SYSTEM_GAP
from graphlin.core.system.drawing import Drawing
from graphlin.model.coverage import FileGaps
from tests.extraction.cases import describe
from tests.support.linking import Mapped


def test_a_limit_is_noted_only_when_it_is_exceeded():
    limit = Limit(2, "things")
    with noting_limits() as notes:
        assert (limit.cut("ab"), limit.allows(2), notes) == (("a", "b"), True, set())
        assert (limit.cut("abc", "a.py"), notes) == (("a", "b"), {("a.py", "over 2 things")})


def test_a_limit_in_drawing_the_system_goes_to_the_file_at_fault_until_that_is_mended(monkeypatch):
    def route(drawing, origin, runner, method, path, *rest):
        for at_fault in (origin.path, ""):
            Limit(3, "letters").cut(path, at_fault)
        return draw(drawing, origin, runner, method, path, *rest)

    draw = Drawing.route
    monkeypatch.setattr(Drawing, "route", route)
    app = "from flask import Flask\nfrom paths import PATH\napp = Flask('a')\n@app.get(PATH)\ndef f(): pass\n"
    mapped = Mapped({"app.py": app, "paths.py": "PATH = '/long'\n"})
    mapped.edit({"other.py": ""})
    assert {path: gaps.limits for path, gaps in mapped.gaps.items() if gaps.limits} == {
        "app.py": ("over 3 letters",),
        SYSTEM_GAP: ("over 3 letters",),
    }
    mapped.edit({"paths.py": "PATH = '/a'\n"})
    assert not any(gaps.limits for gaps in mapped.gaps.values())


def each(line, count):
    return "".join(line.replace("#", str(number)) + "\n" for number in range(count))


def limits_of(mapped):
    return {limit for gaps in mapped.gaps.values() for limit in gaps.limits}


PYTHON_TARGETS = each("def f#(): ...", 250)
DISPATCHES = {
    "table": ("a.py", PYTHON_TARGETS + "T = {" + each("'k#': ('Name', f#),", 250) + "}\ndef run(k): T[k][1]()"),
    "items": ("a.py", PYTHON_TARGETS + "T = {}\n" + each("T['k#'] = f#", 250) + "def run(k): T[k]()"),
    "appends": ("a.py", PYTHON_TARGETS + "T = []\n" + each("T.append(f#)", 250) + "def run(k): T[k]()"),
    "returns": ("a.py", PYTHON_TARGETS + "def p(k):\n" + each(" if k == #: return f#", 250) + "def run(k): p(k)()"),
    "branches": ("a.py", PYTHON_TARGETS + "def run(k):\n" + each(" if k == #: g = f#", 250) + " g()"),
    "object": ("a.ts", each("function f#() {}", 250) + "const t = {" + each("f#,", 250) + "}; const run = k => t[k]()"),
    "fields": (
        "a.go",
        "package a\ntype T struct{ f func() }\nfunc run(t T) { t.f() }\n" + each("func f#() { _ = T{f: f#} }", 250),
    ),
}


@pytest.mark.parametrize("form", DISPATCHES)
def test_every_target_of_a_large_dispatch_is_called(form):
    path, text = DISPATCHES[form]
    mapped = Mapped({path: text})
    assert set(describe(mapped, "calls")) >= {f"{path}#run -> {path}#f{number} ?" for number in range(250)}
    assert not limits_of(mapped)


def test_a_dispatch_past_the_limit_says_so_after_an_edit_as_after_a_scan():
    files = {"a.py": "from b import T\nT[key]()\n", "b.py": each("def f#(): ...", 1001) + "T = []"}
    mapped = Mapped(files)
    files["b.py"] = files["b.py"].replace("[]", "[" + each("f#,", 1001) + "]")
    mapped.edit(files)
    assert mapped.gaps["a.py"].limits == ("over 1,000 possible values of one expression",)
    assert not mapped.gaps["a.py"].is_unfinished
    assert mapped.content == Mapped(files).content


CHAINS = {
    "a.py": "class B:\n def go(s) -> 'B': ...\n def end(s): ...\ndef run(): make().end()\ndef make(): return B()CHAIN",
    "a.ts": "class B { go(): B {} end() {} }\nfunction run() { make().end() }\nconst make = () => new B()CHAIN",
    "a.go": "package a\ntype B struct{}\nfunc (B) Go() B\nfunc (B) end() {}\nfunc run() { B{}CHAIN.end() }",
    "A.java": "class B { B go() {} void end() {} void run() { new B()CHAIN.end(); } }",
    "A.cs": "class B { B go() {} void end() {} void run() { new B()CHAIN.end(); } }",
    "lib.rs": "struct B;\nimpl B { fn go(self) -> B { B } fn end(self) {} fn run(self) { selfCHAIN.end() } }",
}


@pytest.mark.parametrize("path", CHAINS)
def test_a_chain_of_a_thousand_calls_is_followed_to_its_end(path):
    mapped = Mapped({path: CHAINS[path].replace("CHAIN", (".Go()" if path == "a.go" else ".go()") * 1000)})
    assert any(line.endswith(f"run -> {path}#B.end") for line in describe(mapped, "calls"))
    assert mapped.gaps[path] == FileGaps()


def test_a_librarys_value_is_still_known_at_the_end_of_a_long_chain():
    files = {
        "api.ts": "import { Hono } from 'hono'\nexport default new Hono()" + each(".get('/r#', c => 1)", 300),
        "main.ts": "import { Hono } from 'hono'\nimport api from './api'\nnew Hono().route('/api', api)",
    }
    routes = [line.partition("/")[2] for line in describe(Mapped(files), "system nodes") if line.startswith("route:")]
    assert routes == sorted(f"GET /api/r{number}" for number in range(300))


def test_a_query_that_is_narrowed_in_many_branches_reaches_no_limit():
    model = "from django.db import models\nclass Book(models.Model): ...\n"
    steps = each("    if k == #: q = q.filter(a=#)", 30)
    mapped = Mapped({"shop/models.py": f"{model}def drop(k):\n    q = Book.objects.all()\n{steps}    q.delete()"})
    assert any("drop writes" in line and "shop_book" in line for line in describe(mapped, "system edges"))
    assert not limits_of(mapped)


def test_a_query_that_is_reassigned_many_times_is_traced_once(monkeypatch):
    monkeypatch.setattr(evaluator, "LEAST_WORK", 0)
    model, steps = "from django.db import models\nclass Book(models.Model): ...\n", each("    q = q.filter(a=#)", 140)
    mapped = Mapped({"shop/models.py": f"{model}def drop():\n    q = Book.objects.all()\n{steps}    q.delete()"})
    assert any("drop writes" in line and "shop_book" in line for line in describe(mapped, "system edges"))
    assert not limits_of(mapped)


def test_a_statement_that_grows_in_many_branches_gives_each_table():
    steps = each("    if k == #: s += ' JOIN t# ON 1 = 1'", 20)
    text = f"import sqlite3\ndef read(k):\n    s = 'SELECT * FROM base'\n{steps}    sqlite3.connect('a').execute(s)"
    mapped = Mapped({"a.py": text})
    tables = {line.rpartition("/")[2] for line in describe(mapped, "system nodes") if line.startswith("table:")}
    assert (tables, limits_of(mapped)) == ({"base", *each("t#", 20).split()}, set())


def test_functions_that_all_call_each_other_reach_no_limit():
    body = each("    if k == #: return f#(k)", 9)
    mapped = Mapped({"a.py": "".join(f"def f{number}(k):\n{body}" for number in range(9)) + "f0(1).run()"})
    mapped.edit(
        {"a.ts": "function f(n) { if (n) return n.a.flatMap(c => f(c)); return [n].map(c => f(c))[0] }\nf(1).run()"}
    )
    assert not limits_of(mapped)


def test_a_url_is_followed_through_many_wrappers():
    wrappers = "".join(f"def w{number + 1}(path): return w{number}(path + '/')\n" for number in range(7))
    text = f"import requests\ndef w0(url): requests.get(url)\n{wrappers}def run(): w7('https://api.shop.io/a')"
    assert "a.py#run calls -> external:api.shop.io" in describe(
        Mapped({"a.py": text, "compose.yaml": "services: {api: {build: .}}"}), "system edges"
    )


MANY = {
    "a.go": (
        "package a\n"
        + each("type I# interface { Close(); M#() }\ntype T# int\nfunc (T#) Close() {}\nfunc (T#) M#() {}", 200),
        "extends",
        "a.go#T{0} -> a.go#I{0}",
    ),
    "b.go": (
        "package a\ntype C interface { Close() }\n"
        + each("type I# interface { C; Get(x *T#) }\ntype T# int\nfunc (T#) Get(x *T#) {}", 200)
        + each("type B# int\nfunc (B#) Get(x *T#) {}", 200)
        + each("func (T#) Close() {}", 200),
        "extends",
        "b.go#I{0} -> b.go#C|b.go#T{0} -> b.go#C|b.go#T{0} -> b.go#I{0}",
    ),
    "B.java": (
        each("class T# {}", 200) + "class A {" + each("void f(T#[] t) {} void g#(T#[] t) { f(t); }", 200) + "}",
        "calls",
        "B.java#A.g{0} -> B.java#A.f(T{0}[])",
    ),
    "B.cs": (
        each("class T# {}", 200)
        + "class A {"
        + each('void F(string s, List<T#> t) {} void G#(List<T#> t) { F("a", t); }', 200)
        + "}",
        "calls",
        "B.cs#A.G{0} -> B.cs#A.F(string,List<T{0}>)",
    ),
    "A.java": (
        each("class T# {}", 200) + "class A {" + each("void f(T# t) {} void g#(T# t) { f(t); }", 200) + "}",
        "calls",
        "A.java#A.g{0} -> A.java#A.f(T{0})",
    ),
    "A.cs": (
        each("class T# {}", 200)
        + "static class A {"
        + each("static void F(this T# t) {} static void G#(T# t) { t.F(); }", 200)
        + "}",
        "calls",
        "A.cs#A.G{0} -> A.cs#A.F(T{0})",
    ),
}


@pytest.mark.parametrize("path", MANY)
def test_many_alike_are_told_apart_with_work_in_proportion_to_their_number(path, monkeypatch):
    monkeypatch.setattr(evaluator, "LEAST_WORK", 0)
    monkeypatch.setattr(evaluator, "WORK_A_FACT", 60)
    text, aspect, line = MANY[path]
    mapped = Mapped({path: text})
    assert describe(mapped, aspect) == sorted(each for at in range(200) for each in line.format(at).split("|"))
    assert not limits_of(mapped)


def test_interfaces_that_are_all_alike_are_cut_short_and_reported():
    mapped = Mapped({"a.go": "package a\n" + each("type I# interface { M() }\ntype T# int\nfunc (T#) M() {}", 40)})
    assert len(describe(mapped, "extends")) == 40 * 16
    assert mapped.gaps["a.go"].limits == ("over 16 interfaces with the same methods",)


ROUTERS = {
    "src/main.rs": (
        'use axum::{Router, routing::get};\nfn h() {}\nfn main() { axum::serve(l, Router::new().nest("/api", api())); }'
        "\nfn api() -> Router { let mut app = Router::new();\nSTEPS app }",
        'app = app.route("/r#", get(h));',
    ),
    "a.ts": (
        "import { Hono } from 'hono'\nlet app = new Hono()\nSTEPS new Hono().route('/api', app)",
        "app = app.get('/r#', c => 1)",
    ),
}


@pytest.mark.parametrize("form", ["{}", "if (on) {{ {} }}"])
@pytest.mark.parametrize("path", ROUTERS)
def test_a_router_that_is_reassigned_for_each_route_gives_them_all(path, form):
    text, step = ROUTERS[path]
    manifest = "[package]\nname = 'a'\n[dependencies]\naxum = '0.7'"
    mapped = Mapped({"Cargo.toml": manifest, path: text.replace("STEPS", each(form.format(step), 150))})
    routes = [line.partition("/")[2] for line in describe(mapped, "system nodes") if line.startswith("route:")]
    assert (routes, limits_of(mapped)) == (sorted(f"GET /api/r{number}" for number in range(150)), set())


def test_a_file_whose_work_runs_out_keeps_what_was_found_and_is_named(monkeypatch):
    monkeypatch.setattr(evaluator, "LEAST_WORK", 0)
    monkeypatch.setattr(evaluator, "WORK_A_FACT", 10)
    alike = each("type I# interface { Close() }\ntype T# int\nfunc (T#) Close() {}", 100)
    mapped = Mapped({"a.go": f'package a\nimport "example.org/lib"\n{alike}func f() {{ f() }}'})
    assert mapped.gaps["a.go"].is_unfinished
    assert 0 < len(describe(mapped, "extends")) < 100 * 100
    assert describe(mapped, "imports") == ["a.go -> package:go/example.org/lib"]
    assert describe(mapped, "calls") == ["a.go#f -> a.go#f"]


def test_text_that_is_hardly_code_is_not_parsed_again_and_again(monkeypatch):
    parses = []

    def counting(grammar):
        return SimpleNamespace(parse=lambda read: parses.append(read) or Parser(grammar).parse(read))

    monkeypatch.setattr(parsing, "Parser", counting)
    garbage = " ".join(Random(0).choices([*"(){}[]<>=;:,.\n", "class", "name"], k=2000))
    assert Mapped({"a.cs": garbage}).gaps["a.cs"].damaged_lines
    assert len(parses) < 10


def test_a_file_on_which_the_grammar_backtracks_without_end_is_unfinished_and_keeps_its_start():
    mapped = Mapped({"a.cs": "class A {}\n" + "< a " * 4000})
    assert mapped.gaps["a.cs"].is_unfinished
    assert describe(mapped, "definitions") == ["class:a.cs#A 1-1"]


def test_a_long_run_of_comments_is_within_the_budget():
    assert Mapped({"a.py": "x = 1\n" + "# print('code that is no longer wanted')\n" * 500}).gaps["a.py"] == FileGaps()


def test_a_translation_or_a_video_named_ts_is_no_module_and_no_gap(project):
    packet = b"G" + bytes(187)
    project.write({"de.ts": '<?xml version="1.0"?>\n<!DOCTYPE TS>\n<TS version="2.1"></TS>', "app.ts": "<TS>a;\n"})
    (project.root / "short.ts").write_bytes(packet * 10)
    (project.root / "long.ts").write_bytes(packet * 20_000)
    graph = project.graph()
    assert [node["id"] for node in graph["nodes"] if node["kind"] == "module"] == ["module:app.ts"]
    assert (graph["coverage"]["unparsed"], graph["coverage"]["damaged"]) == ({}, 0)


def test_commands_name_the_file_that_reached_a_limit(project):
    project.write({"a.py": "def f(): ...\nfor name in [" + each("'n#',", 1001) + "]: name.strip()\n"})
    limit = "over 1,000 possible values of one expression"
    lines = project.run("scan", "--gaps").stdout.splitlines()
    assert {f"a.py: limit reached ({limit})", f"Limits reached: 1 file ({limit})"} <= set(lines)
    assert "A limit was reached in 1 file (a.py)" in project.run("impact", "function:f").stdout
