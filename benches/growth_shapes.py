"""Generated projects that repeat one construct, for `growth.py`. In a repeated line, `#` stands for its number."""

from collections.abc import Callable
from random import Random

Shape = Callable[[int], dict[str, str]]


def repeated(*pieces: str) -> Shape:
    """Make a shape of files that each begin at a piece such as `@app.py`. A piece with a `#` is repeated.

    In it, `~` stands for the number before, so that one repeat can refer to the last.
    """

    def files(count: int) -> dict[str, str]:
        made: dict[str, str] = {}
        for piece in pieces:
            if piece.startswith("@") and " " not in piece:
                made[path := piece[1:]] = ""
            else:
                numbers = range(1, count + 1) if "#" in piece else (0,)
                made[path] += "".join(piece.replace("#", str(n)).replace("~", str(n - 1)) + "\n" for n in numbers)
        return made

    return files


def garbage(path: str) -> Shape:
    tokens = [*"(){}[]<>=;:,.'\"/*&|\n\n", "class", "if", "for", "return", "name", "other", "42", "=>"]
    return lambda count: {path: " ".join(Random(0).choices(tokens, k=count * 20))}


_QT_MESSAGE = '<message>\n<location filename="a.cpp" line="#"/>\n<source>Open file #</source>\n</message>'
_EXPRESS = "import express from 'express';\nconst app = express();\napp.listen(80);"
_HONO = "import { Hono } from 'hono';\nlet app = new Hono();"
_AXUM = "use axum::{Router, routing::get};\nfn h() {}\nfn main() { let mut app = Router::new();"
_GO = ("@go.mod", "module example.com/m", "@a.go", "package m")
_CRATE = ("@Cargo.toml", "[package]\nname = 'm'\n[dependencies]\naxum = '0.7'\ndiesel = '2'", "@src/lib.rs")

SHAPES: dict[str, Shape] = {
    "a constant filled in steps": repeated("@a.js", "const T = {};", "function f#() { return T; } T.k# = f#;"),
    "Go interfaces that share Close": repeated(
        *_GO,
        "type I# interface { Close() error; M#() }\ntype T# struct{}",
        "func (T#) Close() error { return nil }\nfunc (T#) M#() {}",
    ),
    "Go interfaces that differ in a signature": repeated(
        *(*_GO, "type C interface { Close() error }", "type I# interface { C; Get(x *T#) error }\ntype T# struct{}"),
        "func (*T#) Close() error { return nil }\nfunc (*T#) Get(x *T#) error { return nil }",
    ),
    "Go interfaces that are all alike": repeated(
        *_GO, "type I# interface { Close() }\ntype T# struct{}\nfunc (T#) Close() {}"
    ),
    "Go methods": repeated(*_GO, "type T struct{}", "func (t T) M#() { t.M~() }"),
    "Go fields": repeated(*_GO, "type T struct {", "F# func()", "}\nfunc f() { t := T{", "F#: f,", "}", "t.F#()", "}"),
    "Go appends": repeated(*_GO, "func f() { a := []func(){}", "a = append(a, func() { g(#) })", "a[0]() }"),
    "Go imports": repeated(*_GO, 'import "example.org/p#"', "func f#() { p#.F(); q#.F() }"),
    "Java overloads": repeated("@A.java", "class T# {}", "class A {", "void f(T# t) {}\nvoid g#(T# t) { f(t); }", "}"),
    "Java overloads of arrays": repeated(
        "@A.java", "class T# {}", "class A {", "void f(T#[] t) {}\nvoid g#(T#[] t) { f(t); }", "}"
    ),
    "Java overloads that no call fits exactly": repeated(
        "@A.java",
        "class T# {}\nclass S# extends T# {}",
        "class A {",
        "void f(T#[] t) {}\nvoid g#(S#[] t) { f(t); }",
        "}",
    ),
    "Java methods and fields": repeated("@A.java", "class A {", "A a#;\nvoid m#() { a# = this; a#.m~(); }", "}"),
    "Java imports": repeated("@A.java", "import org.lib.T#;", "class A {", "void m#(T# t) { t.f(); }", "}"),
    "Java enum constants": repeated("@A.java", "enum A {", "V#(#),", "; A(int n) {}", "void m#() { V#.m~(); }", "}"),
    "Java subclasses": repeated("@A.java", "class C0 { void f() {} }", "class C# extends C~ { void g() { f(); } }"),
    "C# overloads": repeated("@A.cs", "class T# {}", "class A {", "void F(T# t) {}\nvoid G#(T# t) { F(t); }", "}"),
    "C# overloads of generics": repeated(
        "@A.cs", "class T# {}", "class A {", 'void F(string s, List<T#> t) {}\nvoid G#(List<T#> t) { F("a", t); }', "}"
    ),
    "C# constructors": repeated("@A.cs", "class T# {}", "class A {", "A(T# t) {}\nvoid G#(T# t) { new A(t); }", "}"),
    "C# extension methods": repeated(
        "@A.cs", "class T# {}", "static class A {", "static void F(this T# t) {}\nstatic void G#(T# t) { t.F(); }", "}"
    ),
    "C# partial classes": repeated("@A.cs", "partial class A { void M#() { M~(); } }"),
    "C# properties": repeated("@A.cs", "class A {", "A P# { get { return P~; } }\nvoid M#() { P#.M~(); }", "}"),
    "Rust impls of one trait": repeated(
        *_CRATE,
        "trait R { fn run(&self); }",
        "struct S#;\nimpl R for S# { fn run(&self) {} }\nfn f#(s: S#) { s.run() }",
    ),
    "Rust impls for one type": repeated(
        *_CRATE,
        "struct S;",
        "struct T#;\nimpl From<T#> for S { fn from(t: T#) -> S { S } }\nfn f#(t: T#) { S::from(t); }",
    ),
    "Rust impl blocks": repeated(*_CRATE, "struct S;", "impl S { fn m#(&self) { self.m~() } }"),
    "Rust enum variants": repeated(
        *_CRATE, "enum E {", "V#(u8),", "}\nfn f(e: E) { match e {", "E::V#(n) => g(n),", "} }"
    ),
    "Rust modules": repeated(*_CRATE, "mod m# { pub fn f#() { super::f~() } }\npub use m#::f#;"),
    "Python classes": repeated("@a.py", "class C#:\n    def m(self): C~().m()"),
    "Python subclasses": repeated(
        "@a.py", "class C0:\n    def f(self): ...", "class C#(C~):\n    def g(self): self.f()"
    ),
    "Python assignments to one name": repeated("@a.py", "def f#(): ...\nif c: x = f#\nx()"),
    "Python assignments to one field": repeated("@a.py", "class A:", "    def m#(self): self.x = A(); self.x.m~()"),
    "Python assignments to one attribute": repeated("@a.py", "class C#: ...\nC#.run = print\nC#.run()"),
    "Python dictionary": repeated("@a.py", "def f#(): ...", "d = {", "'k#': f#,", "}", "d['k#']()", "d[k]()"),
    "Python dictionary items": repeated("@a.py", "d = {}", "def f#(): ...\nd['k#'] = f#", "d['k#']()"),
    "Python returns": repeated("@a.py", "def f#(): ...", "def pick(n):", "    if n == #: return f#", "pick(1)()"),
    "Python parameters": repeated("@a.py", "def f(", "p#,", "):", "    p#()", "f(", "f, 0 * #,", ")"),
    "Python imports": repeated("@a.py", "def f#(): ...", "@b.py", "from a import f#\nf#()"),
    "Django models": repeated(
        "@shop/models.py",
        "from django.db import models",
        "class M#(models.Model):\n    to = models.ForeignKey('M~')\ndef f#(): M#.objects.filter(to=1)",
    ),
    "SQL statements": repeated(
        "@a.py", "import sqlite3\ndb = sqlite3.connect('a')", "def f#(): db.execute('SELECT a FROM t# WHERE b = 1')"
    ),
    "SQL schema": repeated("@schema.sql", "CREATE TABLE t# (id int, up int REFERENCES t~ (id));"),
    "C# with endless `<`": repeated("@a.cs", "< a# < b < c"),
    "Topics": repeated("@a.py", "import redis\nr = redis.Redis()", "def f#(): r.publish('topic#', 1)"),
    "Flask routes": repeated("@a.py", "import flask\napp = flask.Flask('a')", "@app.get('/r#') \ndef f#(): ..."),
    "Express routes with fetches": repeated(
        *("@package.json", '{"name": "shop", "dependencies": {"express": "5"}}', "@server.js", _EXPRESS),
        *("app.get('/api/r#/:id', (req, res) => res.send(#));", "@client.js"),
        "export const f# = (id) => fetch(`/api/r#/${id}`);",
    ),
    "Routes through a wrapper": repeated(
        "@a.js", _EXPRESS, "function add(p, f) { app.get(p, f); }", "add('/r#', () => 1);"
    ),
    "Routes from a table": repeated(
        "@a.js", _EXPRESS, "const rows = [", "['/r#', () => 1],", "];\nfor (const [p, f] of rows) app.get(p, f);"
    ),
    "Routes from tests of the path": repeated(
        *("@a.js", "import http from 'http';\nhttp.createServer((req, res) => {"),
        *("if (url.pathname === '/r#') return res.end(req);", "});"),
    ),
    "A chain of Hono routes": repeated(
        "@a.ts", "import { Hono } from 'hono';\nnew Hono()", ".get('/r#', (c) => c.text(''))"
    ),
    "A reassigned Hono router": repeated("@a.ts", _HONO, "app = app.get('/r#', (c) => 1);"),
    "A Hono router reassigned in branches": repeated("@a.ts", _HONO, "if (on) app = app.get('/r#', (c) => 1);"),
    "A reassigned axum router": repeated(*_CRATE, _AXUM, 'app = app.route("/r#", get(h));', "}"),
    "An axum router reassigned in branches": repeated(*_CRATE, _AXUM, 'if on { app = app.route("/r#", get(h)); }', "}"),
    "A reassigned Django query": repeated(
        "@shop/models.py",
        "from django.db import models\nclass M(models.Model): ...\ndef f():\n    q = M.objects.all()",
        *("    q = q.filter(a=#)", "    q.delete()"),
    ),
    "A reassigned Knex query": repeated(
        "@a.js", "import knex from 'knex';\nlet q = knex({})('books');", "q = q.where('a', #);", "q.del();"
    ),
    "A reassigned Diesel query": repeated(
        *_CRATE, "use diesel::prelude::*;\nfn f() { let mut q = diesel::delete(books::table);", "q = q.filter(#);", "}"
    ),
    "TypeScript re-exports": repeated(
        *("@a.ts", "export function f#() {}", "@b.ts", "export { f# } from './a';"),
        *("@c.ts", "import { f# } from './b';\nf#();"),
    ),
    "TypeScript overloads": repeated("@a.ts", "function f(a: T#): void;", "function f(a) {}", "f(#);"),
    "TypeScript object": repeated("@a.ts", "const o = {", "m#() { this.m~() },", "};", "o.m#();"),
    "TypeScript enum and union": repeated("@a.ts", "enum E {", "V# = 'v#',", "}", "f(E.V#);", "type U =", "| 'v#'"),
    "TypeScript interface": repeated("@a.ts", "interface I { m#(): void }", "function f#(i: I) { i.m#() }"),
    "JavaScript prototype": repeated("@a.js", "function A() {}", "A.prototype.m# = function () { this.m~() };"),
    "JavaScript exports": repeated("@a.js", "exports.f# = () => exports.f~();"),
    "Qt translations in a .ts file": repeated(
        "@de.ts", '<?xml version="1.0"?>\n<TS version="2.1">', _QT_MESSAGE, "</TS>"
    ),
    **{
        f"Garbage in a .{each} file": garbage(f"a.{each}")
        for each in ("py", "js", "ts", "tsx", "go", "java", "cs", "rs")
    },
}
