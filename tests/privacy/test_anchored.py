import re

from hypothesis import given
from hypothesis import strategies as st

from graphlin._native import long_runs, quoted_runs
from graphlin.core.privacy.anchored import Anchored

RESTS = {b"aba": rb"[ab]{0,3}=", b"ba": rb" \w+", b"b.": rb""}


@given(st.lists(st.sampled_from([b"a", b"b", b"aba", b"=", b" ", b".", b"\xff"]), max_size=40).map(b"".join))
def test_finds_what_a_search_for_each_pattern_does(text):
    each = (found.span() for word, rest in RESTS.items() for found in re.finditer(re.escape(word) + rest, text))
    assert [found.span() for found in Anchored(RESTS).finditer(text)] == sorted(each)


@given(st.lists(st.sampled_from([b"a", b"bab", b" ", b"\xff"]), max_size=40).map(b"".join), st.integers(1, 6))
def test_long_runs_are_those_that_a_pattern_finds(text, shortest):
    assert long_runs(text, b"ab", shortest) == [run.start() for run in re.finditer(b"[ab]{%d,}" % shortest, text)]


@given(st.lists(st.sampled_from([b"a", b"1", b" ", b'"', b"'", b"`"]), max_size=40).map(b"".join))
def test_quoted_runs_are_those_that_a_pattern_finds(text):
    expected = re.finditer(rb"""(?<=["'`])a*1[a1]*(?=["'`])""", text)
    assert quoted_runs(text, b"a1", b"1") == [run.span() for run in expected]
