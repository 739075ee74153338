"""Finds the secrets that a call puts into a string: the parameters of SQL or of a format, and a test's named cases."""

import re
from itertools import takewhile
from operator import itemgetter

from tree_sitter import Node

from graphlin.core.privacy.shapes import Span
from graphlin.core.privacy.structure import sql
from graphlin.core.privacy.structure.code import CodeSecrets
from graphlin.core.privacy.structure.judging import Certainty
from graphlin.core.privacy.structure.syntax import ARGUMENTS, is_string

_HOLE = re.compile(rb"%[sdv]|\{\d?\}|\?(?!\w)|\$\d")
_BEFORE_HOLE = re.compile(rb"(?: ?= ?'?| '?|:)(?=%[sv]|\{\d?\}|\?|\$\d)")
_FILLS = re.compile(rb"\)?\s*+\.(?:bind|format|formatted)\(")
_SETS_PARAMETER = re.compile(rb"\.set\w++(\()\s*+(\d{1,3})\s*+,|\.prepare\w*+\(\s*+\"")
"""A call that binds a parameter by its number, or one that starts the next statement."""
_NAMES = re.compile(rb"\w++(?:, ?\w++)++")
_LONGEST = 4_000


def filled(code: CodeSecrets, string: Node, name: Span, certainty: Certainty) -> list[Span]:
    """Hide the argument that stands for the telling `name` in a string. Give the secrets of an insert in it."""
    source, whole = code.source, string
    while (outer := whole.parent) and outer.type in ("concatenated_string", "binary_expression", "argument"):
        if not code.is_new("joined", outer.id) and outer.end_byte - outer.start_byte > _LONGEST:
            return []
        whole = outer
    start, end = whole.start_byte, whole.end_byte
    found: list[Span] = []
    wanted: list[tuple[int, int, Certainty]] = []
    if _NAMES.fullmatch(source, start + 1, min(end - 1, start + _LONGEST)) and is_string(whole):
        wanted.append((source.count(b",", start, name[0]), source.count(b",", start, end) + 1, certainty))
    elif end - start < _LONGEST and (before := _BEFORE_HOLE.match(source, name[1])):
        counts = (len(_HOLE.findall(source, start, stop)) for stop in (before.end(), end))
        wanted.append((next(counts), next(counts), certainty))
    elif code.is_new("sql", whole.id):
        found, wanted = sql.inserted(source, (start, end))
    given = _arguments_after(code, whole) if wanted else []
    for index, count, level in wanted:
        for setter in takewhile(itemgetter(1), _SETS_PARAMETER.finditer(source, end, end + _LONGEST)):
            if int(setter[2]) == index + 1 and (arguments := code.syntax.list_at(setter.start(1))):
                code.value(arguments.named_children[1:2], level)
        if len(given) == count > index:
            code.value([given[index]], level)
        else:
            code.rows(given, index, count, level)
    return found


def _arguments_after(code: CodeSecrets, string: Node) -> list[Node]:
    outer, end = string.parent, string.end_byte
    given: list[Node] = []
    while (call := _FILLS.match(code.source, end)) and (arguments := code.syntax.list_at(call.end() - 1)):
        given += (item.value[0] for item in code.syntax.items(arguments))
        end = arguments.end_byte
    if given or outer is None or outer.type not in (*ARGUMENTS, "binary_operator"):
        return given
    return [item.value[0] for item in code.syntax.items(outer) if item.start >= end]
