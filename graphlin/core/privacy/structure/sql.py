"""Finds the secrets in SQL, in a file of its own or in a string: what is inserted, compared or set as a password."""

import re
from collections.abc import Iterator

from graphlin.core.privacy.shapes import Span
from graphlin.core.privacy.structure.judging import Certainty, certainty_of, certainty_of_key, secret_parts

_STRING = rb"\\?'((?:[^'\\\n]|''|\\[^'])*+)\\?'"
_TOKEN = re.compile(_STRING + rb"""|[(),;]|(?<=[(, ])\\?"([^"\\\n(),]*+)\\?"(?=\s*+[,)])|(\?|%s|\$[0-9]++)|\w++""")
_INSERT = re.compile(
    rb"""(?i)(?:into|insert)\s++([\w.`"\[\]\\]++)\s*+(?:\(([^()]{1,4000}+)\))?[\s"'+\\]*+(?:\\n[\s"'+]*+)?(values|select)\b"""
)
_CREATE = re.compile(rb"""(?i)create table (?:if not exists )?([\w.`"\[\]]++)\s*+\(((?:[^();]|\([^();]*+\))++)""")
_GIVEN = re.compile(
    rb"""(?i)[`"\]]?\s*+(?:(?:for\s++\S++\s*+)?(?:=|<>|!=|like\b|(?:\w++(?:\(\d++\))?\s++){1,4}?default\b))?\s*+"""
    rb"(?:\w*+\(\s*+(?:'(?:sha|md)\w++',\s*+)?){0,3}[NE]?" + _STRING
)
_IDENTIFIED = re.compile(rb"""(?i)identified\s++(?:with\s++\S++\s++)?by\s++(?:password\s++)?\\?["']?([^\s"';\\]++)""")
_MAX_COLUMN_NAME = 60


def given_in_sql(source: bytes, end: int, certainty: Certainty) -> Iterator[Span]:
    """Find the string that follows a telling name, as in `password = crypt('…')` and `PASSWORD '…'`."""
    if found := _GIVEN.match(source, end):
        yield from secret_parts(source, found.span(1), certainty)


def identified_by(source: bytes, start: int) -> Iterator[Span]:
    if found := _IDENTIFIED.match(source, start):
        yield from secret_parts(source, found.span(1), Certainty.SURE)


def inserted(source: bytes, span: Span) -> tuple[list[Span], list[tuple[int, int, Certainty]]]:
    """Find the secrets among the rows that are inserted in this part of a text.

    For each secret that is a parameter, give its number, the count of parameters and the certainty too.
    """
    spans: list[Span] = []
    parameters: list[tuple[int, int, Certainty]] = []
    tables = {_plain(found[1]): found[2] for found in _CREATE.finditer(source, *span)}
    inserts = list(_INSERT.finditer(source, *span))
    for insert, end in zip(inserts, [*(each.start() for each in inserts[1:]), span[1]], strict=False):
        names = re.sub(rb"\([^()]*\)", b"", insert[2] or tables.get(_plain(insert[1]), b"")).split(b",")
        columns = [_certainty_of_column(name) for name in names]
        wanted, count, column, previous = [], 0, 0, b""
        top = int(insert[3].lower() == b"values")
        depth = 0
        for token in _TOKEN.finditer(source, insert.end(), end):
            text, certainty = token[0], columns[column] if column < len(columns) else Certainty.NONE
            if text == b";" or (depth <= 0 and text.lower() in (b"on", b"from", b"returning", b"where")):
                break
            depth += (text == b"(") - (text == b")")
            column = 0 if depth < top else column + (text == b"," and depth == top)
            if token[3]:
                wanted += [(count, certainty)] if certainty else []
                count += 1
            elif token.lastindex:
                # A table of settings names the secret in the column before it.
                certainty = max(certainty, certainty_of_key(previous) if len(columns) < 5 else Certainty.NONE)
                is_salt = source.endswith(b"salt(", 0, token.start())
                spans += () if is_salt else secret_parts(source, token.span(token.lastindex), certainty)
                previous = token[token.lastindex]
            previous = b"" if depth < top else previous
        parameters += ((index, count, certainty) for index, certainty in wanted)
    return spans, parameters


def _certainty_of_column(definition: bytes) -> Certainty:
    name = re.search(rb"\w+", definition)
    certainty = certainty_of(name[0][:_MAX_COLUMN_NAME]) if name else None
    return certainty or Certainty.NONE


def _plain(table: bytes) -> bytes:
    return table.translate(None, b'`"[]\\').lower().rpartition(b".")[2]
