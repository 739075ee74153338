"""Notes where a function tests a request's method or path, as in `if (req.method === "POST")`, in any language."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cache
from operator import attrgetter

from tree_sitter import Node

from graphlin.core.facts.expressions import Name, Text
from graphlin.core.facts.file import HTTP_METHODS, Call, Definition, RequestTest, Trait

_AFTER = r"(?=(?:\??\.\w+\(\))?\s*(?:[=!]=|in\b|not in\b|\)|\{|:\n|\|\||\?\?|as\b))"
_HINTS = [re.compile(word + _AFTER) for word in (r"ethod\b", r"athname\b", r"URL\.Path\b", r"req\.url\b")]
"""Separate searches that start with plain text are much faster than one with alternatives."""
_METHOD = r"(?<![\w.])(?:[\w.]*\b(?:_?req|_?request|r|event|ctx|c)\??\.)?(?:http)?[mM]ethod\b(?:\??\.\w+\(\))?"
_PATH = r"(?<![\w.])(?:[\w.]*(?:pathname|URL\.Path)|req\.url)\b"
_LIST = r"[\[({][^\])}]*[\])}]"
_METHOD_TEST = re.compile(
    rf"{_METHOD}\s*(?P<operator>[=!]==?|not in|in)\s*(?P<operand>{_LIST}|[\w.\"'`]+)"
    rf"|(?P<not>!?)(?P<list>{_LIST})\.includes\(\s*{_METHOD}[^()]*\)"
)
_PATH_TEST = re.compile(rf"{_PATH}\s*===?\s*[\"'`](/[\w./-]*)[\"'`]")
_QUOTED_PATH = re.compile(r"[\"'`](/[\w./-]*)[\"'`]")
_VERB = re.compile(rf"(?:[\"'`.]|Method)({'|'.join(HTTP_METHODS)})\b", re.IGNORECASE)
_NOT_ALLOWED = re.compile(r"\b405\b|_405_|not[ _]?allowed|(unsupported|invalid)[ _]?(request )?method", re.IGNORECASE)
_REFUSAL = re.compile(rf"{_NOT_ALLOWED.pattern}|\b40[034]\b|BadRequest|Forbidden|NotFound|Http404", re.IGNORECASE)
_SUBJECTS = {
    "if_statement": "condition",
    "elif_clause": "condition",
    "expression_case": "value",
    "switch_statement": "value",
    "expression_switch_statement": "value",
    "match_statement": "subject",
}
_LONGEST_CONDITION = 500
_SHORT_BRANCH = 4
"""A branch of at most so many lines only hands the request on."""


def add_request_tests(root: Node, source: str, definitions: Sequence[Definition], calls: Sequence[Call]) -> None:
    """Give each function its tests. `source` has one character for each byte."""
    starts = sorted(found.start() for hint in _HINTS for found in hint.finditer(source))
    by_line: dict[int, list[int]] = {}
    for at, call in enumerate(calls if starts else ()):
        by_line.setdefault(call.start_line, []).append(at)
    is_closed = cache(lambda block: bool(_NOT_ALLOWED.search(_text(block))))
    for statement, subject in dict(filter(None, (_statement_at(root, start) for start in starts))).items():
        line = statement.start_point[0] + 1
        earlier = reversed(range(bisect_right(definitions, line, key=attrgetter("start_line"))))
        around = (definitions[at] for at in earlier if line <= definitions[at].end_line)
        if (function := next(around, None)) and not function.traits & Trait.CLASS:
            for test in _tests(statement, _text(subject)):
                test.is_closed &= is_closed(statement.parent or statement)
                if test.end_line - test.start_line < _SHORT_BRANCH and not test.refuses_others:
                    inside = (at for row in range(test.start_line, test.end_line + 1) for at in by_line.get(row, ()))
                    test.call = tuple(at for at in inside if _hands_on(calls[at], function))
                function.request_tests += (test,)


def _statement_at(root: Node, start: int) -> tuple[Node, Node] | None:
    """The `if` or `switch` whose condition holds the name at a position, with that condition."""
    node = root.descendant_for_byte_range(start, start + 1)
    if node is None or not node.type.endswith("identifier"):
        return None
    while node is not None and node.type not in _SUBJECTS and node.end_byte - node.start_byte < _LONGEST_CONDITION:
        node = node.parent
    subject = node.child_by_field_name(_SUBJECTS[node.type]) if node and node.type in _SUBJECTS else None
    return (node, subject) if node and subject and subject.start_byte <= start < subject.end_byte else None


def _tests(statement: Node, subject: str) -> Iterator[RequestTest]:
    if statement.type.endswith(("switch_statement", "match_statement")):
        is_method = re.fullmatch(rf"\(?\s*{_METHOD}[^()]*\)?", subject)
        cases = (statement.child_by_field_name("body") or statement).named_children
        for case in (each for each in cases if "case" in each.type and each.named_child_count):
            label = _text(case.named_children[0])
            if is_method and (methods := _methods(label)):
                yield _test(statement, case, None, methods)
            elif re.search(_PATH, subject):
                yield from (_test(statement, case, path, 0) for path in _QUOTED_PATH.findall(label))
        return
    body = statement.child_by_field_name("consequence") or statement
    wanted = unwanted = 0
    for found in _METHOD_TEST.finditer(subject):
        methods = _methods(found["operand"] or found["list"])
        is_negated = (found["operator"] or found["not"]).startswith(("!", "not"))
        wanted, unwanted = (wanted, unwanted | methods) if is_negated else (wanted | methods, unwanted)
    if paths := _PATH_TEST.findall(subject):
        yield from (_test(statement, body, path, wanted) for path in paths)
    elif wanted:
        yield _test(statement, body, None, wanted)
    elif unwanted:
        rest = re.findall(r"\w+|\|\|", _METHOD_TEST.sub("", subject))
        is_plain = set(rest) <= {"and"} or not re.search(r"&&|\band\b", subject)
        if is_plain:
            line = statement.start_point[0] + 1
            yield RequestTest(None, unwanted, line, line, bool(_REFUSAL.search(_text(body))))


def _test(statement: Node, body: Node, path: str | None, methods: int) -> RequestTest:
    is_closed = not _NOT_ALLOWED.search(_text(body))  # The caller looks for the refusal in the code around it.
    start = (body if "case" in body.type else statement).start_point[0] + 1
    return RequestTest(Text(path) if path else None, methods, start, body.end_point[0] + 1, False, is_closed)


def _methods(text: str) -> int:
    return sum({1 << HTTP_METHODS.index(each.upper()) for each in _VERB.findall(text)})


def _hands_on(call: Call, function: Definition) -> bool:
    """Whether a call is given one of the function's parameters, such as the request."""
    names = {each.name for each in function.parameters}
    return any(type(each) is Name and each.name in names for each in call.arguments)


def _text(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")
