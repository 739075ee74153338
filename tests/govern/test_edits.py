"""An edit changes the text that it names, and no other byte."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphlin.core.govern.edits import Edit, edited
from graphlin.model.errors import UserError

TEXT = "# café\nrate = 1\nlast"


def replaced(content, old, new):
    return edited(content, [Edit("a.py", old, new)])


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("mark", "encoding"),
    [("", "utf-8"), ("", "cp1252"), *(("\ufeff", name) for name in ("utf-8", "utf-16-le", "utf-16-be", "utf-32-le"))],
)
def test_the_encoding_mark_and_line_ends_are_kept(mark, encoding, end):
    def saved(text):
        return (mark + text.replace("\n", end)).encode(encoding)

    assert replaced(saved(TEXT), "# café\nrate = 1\n", "# é\nrate = 2\nmore\n") == saved("# é\nrate = 2\nmore\nlast")
    assert replaced(saved(TEXT), "last", "x\r\ny") == saved("# café\nrate = 1\nx\ny")
    assert replaced(saved(TEXT), f"{mark}# café{end}", "") == saved("rate = 1\nlast")


@pytest.mark.parametrize(("comment", "encoding"), [("税率", "shift_jis"), ("ставка", "cp1251"), ("税率", "gbk")])
def test_a_code_page_that_can_only_be_guessed_takes_ascii_and_refuses_the_rest(comment, encoding):
    content = f"# {comment}\nrate = 1\n".encode(encoding)
    assert replaced(content, "= 1", "= 2") == content.replace(b"= 1", b"= 2")
    with pytest.raises(UserError, match="code page is not certain"):
        replaced(content, "= 1", "= 2  # —")


def test_mixed_line_ends_stay_line_by_line():
    assert replaced(b"a\r\nb\nc\r\nd\n", "a\nb\nc\n", "a\nnew\nb\nc\n") == b"a\r\nnew\r\nb\nc\r\nd\n"


@given(*[st.text("ab é\r\n")] * 2, st.text("xy\n"), st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "latin-1"]))
def test_bytes_on_either_side_are_untouched(head, tail, new, encoding):
    content = f"{head}<old>{tail}".encode(encoding)
    result = replaced(content, "<old>", f"<{new}>").decode(encoding)
    assert result.startswith(f"{head}<")
    assert result.endswith(f">{tail}")
    assert result[len(head) + 1 : len(result) - len(tail) - 1].replace("\r\n", "\n").replace("\r", "\n") == new


@pytest.mark.parametrize(
    ("content", "edit", "cause"),
    [
        (b"a\n", Edit("f", "b", "c"), "does not match"),
        (b"aaa\n", Edit("f", "aa", "c"), "more than once"),
        (b"a\n", Edit("f", "", "c"), "exists"),
        (b"a\n", Edit("f", "a"), "has no `new`"),
        (b"a\n", Edit("f", "a", delete=True), "one or the other"),
        (None, Edit("f", "a", "b"), "does not exist"),
        (b"\x89PNG\0a", Edit("f", "a", "b"), "not valid text"),
        ("a\n".encode("utf-16-le"), Edit("f", "a", "b"), "not valid text"),
        ("a\n".encode("utf-16") + b"x", Edit("f", "a", "b"), "not valid text"),
        (b"a\n", Edit("f", "a", "\ud800"), "not valid text"),
    ],
)
def test_a_doubtful_edit_is_refused(content, edit, cause):
    with pytest.raises(UserError, match=cause):
        edited(content, [edit])


def test_edits_follow_each_other_from_an_empty_file():
    assert edited(b"", [Edit("f", new="a\n"), Edit("f", "a", "b")]) == b"b\n"
