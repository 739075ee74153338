"""The native walk of a Python file gives the facts that the walker in Python does, or declines."""

from pathlib import Path

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import graphlin
from graphlin._native import walk_python
from graphlin.core.extract.facts import FileFacts, decode_facts, encode_facts
from graphlin.core.extract.files import extract, walk
from graphlin.core.languages.python.frontend import FRONTEND
from graphlin.core.privacy import mask
from tests.extraction.cases import load_cases
from tests.native.programs import PROGRAMS


def natively(source):
    tables = FRONTEND.native_walk(source, mask(source))
    return tables and decode_facts(encode_facts(FileFacts("a.py"), tables))


def assert_alike(text):
    source = text.encode()
    expected = walk(FRONTEND, FileFacts("a.py"), source, mask(source))
    assert msgspec.to_builtins(natively(source)) == msgspec.to_builtins(expected), text


@settings(max_examples=300)
@given(PROGRAMS)
def test_random_programs(program):
    assert_alike(program)


def test_the_extraction_cases():
    texts = [text for case in load_cases() for path, text in case.files.items() if path.endswith((".py", ".pyi"))]
    whole = [text for text in texts if natively(text.encode())]
    assert len(whole) > 0.95 * len(texts)
    for text in whole:
        assert_alike(text)


def test_graphlins_own_source():
    for file in Path(graphlin.__file__).parent.rglob("*.py"):
        assert_alike(file.read_text(encoding="utf-8"))


def test_definitions_of_one_name():
    parameters = ", ".join(f"parameter_{number}" for number in range(12))
    assert_alike(f"def f({parameters}): pass\n" * 2 + "def f(a): pass\n")


@pytest.mark.parametrize(
    "source",
    [
        "def f(:\n",
        "x = " + "[" * 500_000,
        "x = " + "-" * 19_000 + "1",
        "x = " + "(" * 9_000 + "a," + ")[0]" * 9_000,
        "x = a" + ".b" * 9_000,
        "x: '" + "a." * 500_000 + "b'",
        "x = 1" + "+1" * 500_000,
        "".join(f"{' ' * depth}if a:\n" for depth in range(1_900)) + " " * 1_900 + "pass",
        f"def {'f' * 400}(): pass",
    ],
    ids=["broken", "brackets", "signs", "subscripts", "attributes", "annotation", "sum", "blocks", "name"],
)
def test_declines_what_is_broken_or_out_of_all_proportion(source):
    assert natively(source.encode()) is None


@pytest.mark.parametrize(
    "source",
    [
        "def f(a): g(" + '"{0}{0}".format(' * 30 + "a" + ")" * 31,
        "".join(f"{' ' * depth}def f[T: (T, T, T, T)](x: T):\n" for depth in range(20)) + " " * 20 + "pass",
        "".join(f"{' ' * depth}def f[T: 'T{'.a' * 99}'](x: T):\n" for depth in range(40)) + " " * 40 + "pass",
    ],
    ids=["format", "bounds", "long bounds"],
)
def test_nesting_does_not_multiply_the_facts(source):
    assert len(extract("a.py", source.encode()).encoded) < 10 * len(source)
    assert_alike(source)


def test_a_large_value_given_over_and_over_is_a_named_gap():
    source = "x = [0, [" + ("[" + "a, " * 100 + "], ") * 80 + "]]\n" + "x[0] = a\n" * 3_000
    assert decode_facts(extract("a.py", source.encode()).encoded).unparsed == "its values repeat too often"


@given(PROGRAMS, st.data())
def test_a_mangled_program_is_walked_or_declined(program, data):
    source = program.encode()
    at = data.draw(st.integers(0, len(source)))
    facts = natively(source[:at] + data.draw(st.binary(max_size=3)) + source[at + 2 :])
    assert facts is None or all(1 <= call.start_line <= call.end_line for call in facts.calls)


def test_an_interrupt_in_the_filter_is_not_swallowed():
    def interrupted(text):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        walk_python(b"a = 'b'", b"a = 'b'", interrupted, bytes, frozenset())
