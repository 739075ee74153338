"""Random Python programs over a few names, so that uses meet their bindings."""

from textwrap import indent

from hypothesis import strategies as st

NAMES = st.sampled_from(["a", "b", "self", "cls", "T", "Box", "größe", "DB_URL"])
ATOMS = st.sampled_from(
    [
        *("0", "1", "70000", "1.5", "True", "None", "[]", "{}", "super()", "super(Box, self)", "TypeVar('T', bound=a)"),
        *("'URL'", "''", "b'/x'", r"r'\\'", r"'a\tb'", "'/x/' 'y'", "'two words'", "'SELECT a FROM b WHERE c = '"),
        *("'redis://user:hunter2hunter2@cache/0?k=v'", "'/{}/{name}'", "'%s/%s'", "f'/x/{a}/{b.c()}?q={T}'"),
    ]
)


def filled(forms, **parts):
    """One of the forms, with a fresh value for each field."""
    return st.builds(str.format, st.sampled_from(forms), **parts)


_COMPOUND = [
    *("({x}).{n}", "{n}.{m}({x})", "{n}({x}, {m}={y})", "{n}(*({x}), **({y}))", "{n}[{x}]", "{n}[({x}), ({y})]"),
    *("{n}[1:({x})]", "[{x}, {y}]", "({x}, *{n}.{m}())", "{{({x}): {y}, **{n}}}", "({x}) + ({y}) + {n}"),
    *("({x}) % ({y})", "({x}).format({y}, name={n})", "({x}) or ({y}) and {n}", "(({x}) if {n} else ({y}))"),
    *("(lambda {n}, *, k=({x}): {y})", "[{x} for {n} in ({y}) if {m}]", "{{{n}: {x} for {n}, {m} in ({y})}}"),
    *("({n} := {x})", "(await ({x}))", "(yield {x})", "(yield from {x})", "(not ({x}))", "{n}.append({x})"),
    *("{n}.update({x})", "{n}(\n{x},  # DB_HOST\n).{m}()", "{n}({x}, \\\n{y})"),
]
VALUES = st.recursive(NAMES | ATOMS, lambda inner: filled(_COMPOUND, x=inner, y=inner, n=NAMES, m=NAMES), max_leaves=4)
TYPES = filled(
    ["{n}", "{n}[{m}]", "{n}.{m} | None | T", "'{n} | Box.a'", "{n}['T', {m}] | a", "Final"], n=NAMES, m=NAMES
)
TARGETS = filled(
    ["{n}", "{n}", "{n}.{m}", "{n}[0]", "{n}['K'][{m}]", "{n}.a['URL']", "{n}, {m}", "[{n}, *{m}, a]", "({n})"],
    n=NAMES,
    m=NAMES,
)
TESTS = VALUES | filled(
    ["isinstance({n}, Box)", "not isinstance({n}, (Box, {m}.T))", "{m} and isinstance({n}, a | int)"], n=NAMES, m=NAMES
)
_SIMPLE = [
    *("{t} = {x}", "{t} = {n} = {x}", "{n}: {k} = {x}", "self.{n}: {k}", "{n} += {x}", "a({x})", "return {x}"),
    *("raise {x}", "assert {c}, {x}", "del {n}", "global {n}", "nonlocal {n}", "type {n} = {k}", "'''DB_NAME'''"),
    *("import {n}.b", "import a.b as {n}", "from ..a import (\n{n}, b as T)", "from . import *", "type({n}).a = {x}"),
]
_BLOCKS = [
    *("if {c}:\n{p}", "if {c}:\n{p}\nelif {x}:\n{q}\nelse:\n{p}", "for {t} in {x}:\n{p}\nelse:\n{q}"),
    *("while {c}:\n{p}", "try:\n{p}\nexcept Box as {n}:\n{q}\nelse:\n{p}\nfinally:\n{q}"),
    *(
        "async with a({x}) as {n}, b:\n{p}",
        "match {n}:\n case [a, *b] | Box(T, k=a) if {x}:\n{p}\n case {{1: _, **b}}:\n{q}",
    ),
    *("def {n}(self, x: {k}, /, a={x}, *b, **k) -> {k}:\n{p}\n    # A comment.", "def __init__(self, a, b):\n{p}\n{q}"),
    *("@{d}\nasync def {n}[T: {k}, *U](cls, *, b: {k} = 1):\n{p}", "class Box({n}, Generic[T], k={x}):\n{p}\n{q}"),
]
_DECORATORS = st.sampled_from(["property", "classmethod", "staticmethod", "a.setter", "contextmanager", "a.b(1)"])
_PARTS = {"x": VALUES, "t": TARGETS, "n": NAMES, "k": TYPES, "c": TESTS, "d": _DECORATORS}


def _suites(statements):
    return st.lists(statements, min_size=1, max_size=4).map("\n".join)


def _blocks(statements):
    body = _suites(statements).map(lambda suite: indent(suite, "    "))
    return filled(_BLOCKS, p=body, q=body, **_PARTS)


PROGRAMS = _suites(st.recursive(filled(_SIMPLE, **_PARTS), _blocks, max_leaves=25))
