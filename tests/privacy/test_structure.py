"""A file's structure gives its passwords away, and all else in it stays readable."""

import re
from pathlib import Path
from textwrap import indent

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graphlin.core.pipeline.redaction import redacted
from graphlin.core.privacy import redact
from graphlin.packs import load_secret_rules


def _cases():
    for section in (Path(__file__).parent / "passwords.txt").read_text("utf-8").split("\n## ")[1:]:
        heading, *lines = section.strip().split("\n")
        path, _, wrapper = heading.partition(" ")
        yield heading, path, [(wrapper or "…").replace("…", line).replace("⏎", "\n") + "\n" for line in lines]


CASES = {heading: (path, texts) for heading, path, texts in _cases()}


def shown(path, text):
    return redacted(path, text.encode(), load_secret_rules()).decode()


def wrong(path, texts):
    for text in texts:
        for plain in ("marigold", "Summer2031"):
            written = text.replace("§", plain).replace("¤", "Summer2031").replace("~", "")
            if (result := shown(path, written)) != re.sub("[§¤]|~.*?~", "REDACTED", text):
                yield result
                break


@pytest.mark.parametrize("heading", CASES)
def test_the_password_goes_and_nothing_else_does(heading):
    assert list(wrong(*CASES[heading])) == []


TEXTS = [(path, text.replace("§", "pä1")) for path, texts in CASES.values() for text in texts]


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.sampled_from(TEXTS), st.integers(0, 150), st.integers(0, 9), st.text("\"'(){}[],=:\n\\é", max_size=2))
def test_a_damaged_file_keeps_its_lines_and_shows_no_password_that_patterns_hide(case, at, cut, added):
    path, text = case
    text = text[:at] + added + text[at + cut :]
    result = shown(path, text)
    assert result.count("\n") == text.count("\n")
    assert result.count('"pä1"') <= redact(text).count('"pä1"')


def test_past_the_budget_for_a_file_more_is_hidden_and_not_less():
    assert "marigold" not in shown("a.py", "a.password\n" * 2_000 + 'os.getenv("DB_PASSWORD", default="marigold")')


def test_a_password_that_is_hidden_in_one_place_is_hidden_in_the_next():
    assert "Summer2031" not in shown("a.py", 'user.set_password("Summer2031")\nform = {"word": "Summer2031"}')


@pytest.mark.parametrize(
    ("path", "piece"),
    [
        ("a.py", 'f(password, "a", '),
        ("a.py", '"password=%s" + '),
        ("a.js", 'x = ["password", "-u", "a"];'),
        ("a.yaml", "[password, "),
        ("a.xml", "<password a='b'>"),
        ("a.sql", "insert into a (password) values (('"),
        ("a.sh", "mongo -u "),
    ],
)
def test_a_huge_file_is_got_through(path, piece):
    assert "marigold" not in shown(path, piece * 500 + '\npassword = "marigold"\n')


@pytest.mark.parametrize("password", ["password", "postgres", "123456", "jwt_secret", "$uperStr0ng", "Blue Whale 42"])
@pytest.mark.parametrize("code", ['os.getenv("DB_PASSWORD", default="§")', 'jwt.encode(a, "§")', 'ok = a.pw == "§"'])
def test_a_password_that_looks_like_something_else_goes(code, password):
    assert shown("a.py", code.replace("§", password)) == code.replace("§", "REDACTED")


def test_a_large_yaml_file_of_which_only_parts_are_read_loses_the_same():
    filler = "about:\n" + "  # Nothing to see.\n" * 500
    for text in CASES["pod.yaml"][1]:
        nested = "spec:\n" + indent(text.replace("§", "marigold"), "  ")
        assert shown("a.yaml", filler + nested + filler) == filler + shown("a.yaml", nested) + filler
