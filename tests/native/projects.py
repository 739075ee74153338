"""Random Python projects over so few names that most calls reach something, often in a cycle."""

from textwrap import indent

from hypothesis import strategies as st

_PATHS = ["app.py", "pkg/__init__.py", "pkg/a.py", "pkg/b.py", "pkg/deep/a.py", "src/lib/a.pyi", "tests/test_a.py"]
_EXTRAS = {"pyproject.toml": "", "src/lib/b.py": "# @generated\n", "pkg/main.py": "", "__init__.py": ""}
_IMPORTS = [
    *("from pkg.a import {n}", "from pkg.b import *", "from pkg import {n}", "from . import a, b", "from .a import *"),
    *("from ..b import {n} as {m}", "from .... import {n}", "import pkg.deep.a", "import pkg.a as {n}", "import a"),
    *("from lib.a import {n}", "from lib import b", "from project.app import {n}", "from redis import *"),
    *("from google.cloud import {n}", "from app import *", "from pydantic import BaseSettings as {n}"),
]
_PRELUDE = "import copy, functools\nfrom typing import Generic, Optional, TypeVar, Union, cast\nT = TypeVar('T')\n"
_VALUES = [
    *("{x}.{n}", "{x}()", "{x}({y})", "{n}({x}, {y})", "{n}({m}={x})", "{n}(*{x}, {y})", "self.{n}({x})", "{n}({x})"),
    *("[{x}, {y}]", "[*{x}, {y}][1]", "{{'f': {x}, 0: {y}}}", "{{**{x}, 'g': {y}}}", "{x}[0]", "{x}['f']", "{x}[{y}]"),
    *("({x} or {y})", "(lambda {n}: {x})", "super().{n}({x})", "{x}.get('f')", "{x}.values()", "{x}.pop()"),
    *("list({x})", "next({x})", "type({x})", "getattr({x}, 'f')", "cast({k}, {x})", "copy.copy({x})", "{x}.__class__"),
    *("functools.partial({x}, {y})", "[{x} for {n} in {y}]", "map(lambda {n}: {n}.{m}(), {x})", "pkg.deep.a.{n}"),
]
_TYPES = [
    "{n}",
    "T",
    "{n}[{m}]",
    "list[{n}]",
    "dict[str, {n}]",
    "tuple[{n}, {m}]",
    "type[T]",
    "Optional[{n}]",
    "type[{n}]",
]
_STATEMENTS = [
    *("{x}()", "{x}.{n}()", "{n} = {x}", "{n}: {k} = {x}", "self.{n} = {x}", "{n}.{m} = {x}", "return {x}", "{n}({m})"),
    *("for {n} in {x}: {n}()", "with {x} as {n}: {n}.{m}()", "{n}, {m} = {x}", "yield {x}"),
]
_HEADERS = [
    *("def {n}(f, g={x}):", "def {n}(a: {k}, *f, g) -> {k}:", "@{m}\ndef {n}(g):", "def {n}(self, f: {k}):"),
    *("def __init__(self, f, g=None):", "def __call__(self, f):", "@property\ndef {n}(self):"),
    "@classmethod\ndef {n}(self, f):",
]
_NAMES = ["f", "g", "a", "A", "B"]


def _project(random):
    def fill(forms, depth=2):
        n, m = random.choices(_NAMES, k=2)
        x, y = (fill(_VALUES, depth - 1) if depth and random.random() < 0.5 else random.choice(_NAMES) for _ in "xy")
        return random.choice(forms).format(n=n, m=m, x=x, y=y, k=random.choice(_TYPES).format(n=m, m=n))

    def suite(*kinds):
        return "\n".join(random.choice(kinds)() for _ in range(random.randint(1, 5)))

    def block(header, *kinds):
        return f"{header}\n{indent(suite(*kinds), '    ')}"

    def statement():
        return fill(_STATEMENTS)

    def function():
        return block(fill(_HEADERS), *[statement] * 12, function)

    def cls():
        bases = fill(["", "({n})", "({n}, {m})", "({n}[{m}])", "(Generic[T])", "(a.{n}, {m})"])
        return block(f"class {random.choice('AB')}{bases}:", function, function, statement)

    def module():
        return "\n".join((_PRELUDE, suite(lambda: fill(_IMPORTS)), suite(function, cls), suite(statement, cls), ""))

    files = {path: module() for path in random.sample(_PATHS, 4)}
    return files | {path: text for path, text in _EXTRAS.items() if random.random() < 0.5}


PROJECTS = st.randoms(use_true_random=True).map(_project)
