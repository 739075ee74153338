"""Applies an agent's search-and-replace edits to a file's bytes, keeping its encoding and line ends."""

import re
from collections import defaultdict, deque
from collections.abc import Sequence

from attrs import frozen

from graphlin.core.text import encoding_of
from graphlin.model.errors import UserError

_BOM = "\ufeff"
_LINE_END = re.compile(r"(\r\n|\r|\n)")


@frozen
class Edit:
    """One change to a file: replace `old` with `new`, create the file from `new` alone, or delete it."""

    path: str
    old: str = ""
    new: str | None = None
    delete: bool = False


def edited(content: bytes | None, edits: Sequence[Edit]) -> bytes | None:
    """Applies the edits in order, and returns the new content. None, given or returned, means that there is no file."""
    for edit in edits:
        try:
            content = _apply(content, edit)
        except UnicodeError:
            raise UserError(f"{edit.path} or its edit is not valid text; edit it another way") from None
    return content


def _apply(content: bytes | None, edit: Edit) -> bytes | None:
    if edit.delete and (edit.old or edit.new):
        raise UserError(f"An edit of {edit.path} has `delete` and text too; give one or the other")
    if content is None and (edit.old or edit.delete):
        raise UserError(f"{edit.path} does not exist; to create it, give `new` alone")
    if edit.delete:
        return None
    if edit.new is None:
        raise UserError(f'An edit of {edit.path} has no `new`; give "" to remove the old text')
    if content is None:
        return edit.new.encode()
    encoding = encoding_of(content)
    text = content.decode(encoding)
    if "\0" in text or text.encode(encoding) != content:
        raise UnicodeError
    if not encoding.startswith("utf") and (strange := sorted(c for c in set(edit.new) - set(text) if not c.isascii())):
        cause = f"{edit.path} is not UTF-8 and its code page is not certain, so {strange[0]!r} cannot be written"
        raise UserError(f"{cause}; use an escape, or convert the file")
    mark = _BOM if text.startswith(_BOM) else ""
    old, new = (_LINE_END.sub("\n", side.removeprefix(mark)) for side in (edit.old, edit.new))
    return (mark + _replaced(text.removeprefix(mark), old, new, edit.path)).encode(encoding)


def _replaced(text: str, old: str, new: str, path: str) -> str:
    if text and not old:
        raise UserError(f"{path} exists; give the text to replace as `old`")
    plain = _LINE_END.sub("\n", text)
    at = plain.find(old)
    if at < 0:
        raise UserError(f"A hunk does not match {path}; read the file again, and copy `old` exactly")
    if plain.find(old, at + 1) >= 0:
        raise UserError(f"A hunk matches {path} more than once; give more lines in `old`")
    ends = _LINE_END.findall(text)
    first = plain.count("\n", 0, at)
    start = at + ends[:first].count("\r\n")
    stop = start + len(old) + ends[first : first + old.count("\n")].count("\r\n")
    usual = ends[min(first, len(ends) - 1)] if ends else "\n"
    return text[:start] + _with_line_ends(new, text[start:stop], usual) + text[stop:]


def _with_line_ends(new: str, replaced: str, usual: str) -> str:
    """Gives the new text the file's line ends. In a file of mixed ends, an unchanged line keeps its own."""
    pieces = _LINE_END.split(replaced)
    ends: defaultdict[str, deque[str]] = defaultdict(deque)
    for line, end in zip(pieces[::2], pieces[1::2], strict=False):
        ends[line].append(end)
    *lines, rest = new.split("\n")
    return "".join(line + (ends[line].popleft() if ends[line] else usual) for line in lines) + rest
