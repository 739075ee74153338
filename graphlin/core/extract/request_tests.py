"""Notes where a function tests a request's method or path, as in `if (req.method === "POST")`, in any language."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cache
from operator import attrgetter

from tree_sitter import Node

from graphlin.core.extract.path_tests import PathTests
from graphlin.core.facts.expressions import Attribute, Expression, Name
from graphlin.core.facts.file import HTTP_METHODS, Call, Definition, PathMatch, RequestTest, Trait

_HINT = re.compile(r"ethod\b(?=(?:\??\.\w+\(\))?\s*(?:[=!]=|in\b|not in\b|\)|\{|:\n|\|\||\?\?|as\b))")
_METHOD = r"(?<![\w.])(?:[\w.]*\b(?:_?req|_?request|r|event|ctx|c)\??\.)?(?:http)?[mM]ethod\b(?:\??\.\w+\(\))?"
_LIST = r"[\[({][^\])}]*[\])}]"
_METHOD_TEST = re.compile(
    rf"{_METHOD}\s*(?P<operator>[=!]==?|not in|in)\s*(?P<operand>{_LIST}|[\w.\"'`]+)"
    rf"|(?P<not>!?)(?P<list>{_LIST})\.includes\(\s*{_METHOD}[^()]*\)"
)
_VERB = re.compile(rf"(?:[\"'`.:]|Method)({'|'.join(HTTP_METHODS)})\b", re.IGNORECASE)
_NOT_ALLOWED = re.compile(r"\b405\b|_405_|not[ _]?allowed|(unsupported|invalid)[ _]?(request )?method", re.IGNORECASE)
_REFUSAL = re.compile(rf"{_NOT_ALLOWED.pattern}|\b40[034]\b|BadRequest|Forbidden|NotFound|Http404", re.IGNORECASE)
_SUBJECTS = {
    "if_statement": "condition",
    "elif_clause": "condition",
    "expression_case": "value",
    "switch_statement": "value",
    "expression_switch_statement": "value",
    "match_statement": "subject",
    "match_expression": "value",
}
_WRITES_RESPONSE = re.compile(r"_?(send|write|respond|reply|json|end_?headers|error|log)", re.IGNORECASE)
_LONGEST_CONDITION = 500
_SHORT_BRANCH = 4
"""A branch of at most so many lines only hands the request on."""


def add_request_tests(
    root: Node, source: str, paths: PathTests, definitions: Sequence[Definition], calls: Sequence[Call]
) -> None:
    """Give each function its tests. `source` has one character for each byte."""
    starts = sorted([*(found.start() for found in _HINT.finditer(source)), *paths.starts])
    by_line: dict[int, list[int]] = {}
    for at, call in enumerate(calls if starts else ()):
        by_line.setdefault(call.start_line, []).append(at)
    is_closed = cache(lambda block: bool(_NOT_ALLOWED.search(_text(block))))
    for statement, subject in dict(filter(None, (_statement_at(root, start) for start in starts))).items():
        line = statement.start_point[0] + 1
        earlier = reversed(range(bisect_right(definitions, line, key=attrgetter("start_line"))))
        around = (definitions[at] for at in earlier if line <= definitions[at].end_line)
        if (function := next(around, None)) and not function.traits & Trait.CLASS:
            for test, body in _tests(statement, subject, paths):
                test.is_closed &= is_closed(statement.parent or statement) or _ends_function(statement, function)
                if test.end_line - test.start_line < _SHORT_BRANCH and not test.refuses_others:
                    # The line of a block's closing brace may hold the next branch's condition.
                    last = test.end_line - (body.end_point[0] > body.start_point[0] and _text(body).endswith("}"))
                    inside = (at for row in range(test.start_line, last + 1) for at in by_line.get(row, ()))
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


def _ends_function(statement: Node, function: Definition) -> bool:
    """Whether a chain of `if`s has no `else` and nothing after it, so that other methods get no answer."""
    if statement.type != "if_statement" or statement.child_by_field_name("alternative"):
        return False
    while (outer := statement.parent) and outer.type in ("else_clause", "if_statement"):
        statement = outer
    is_outermost = bool(outer and outer.parent and outer.parent.start_point[0] + 1 == function.start_line)
    return is_outermost and statement.next_named_sibling is None


def _tests(statement: Node, condition: Node, paths: PathTests) -> Iterator[tuple[RequestTest, Node]]:
    """The tests that one statement makes, each with its branch."""
    subject = _text(condition)
    if statement.type.endswith(("switch_statement", "match_statement", "match_expression")):
        yield from _cases(statement, subject, paths)
        return
    body = statement.child_by_field_name("consequence") or statement
    wanted = unwanted = 0
    for found in _METHOD_TEST.finditer(subject):
        methods = _methods(found["operand"] or found["list"])
        is_negated = (found["operator"] or found["not"]).startswith(("!", "not"))
        wanted, unwanted = (wanted, unwanted | methods) if is_negated else (wanted | methods, unwanted)
    if accepted := list(paths.in_condition(subject, condition.start_byte)):
        yield from (_test(statement, body, wanted, *each) for each in accepted)
    elif wanted:
        yield _test(statement, body, wanted)
    elif unwanted:
        rest = re.findall(r"\w+|\|\|", _METHOD_TEST.sub("", subject))
        is_plain = set(rest) <= {"and"} or not re.search(r"&&|\band\b", subject)
        if is_plain:
            line = statement.start_point[0] + 1
            yield RequestTest(None, unwanted, line, line, bool(_REFUSAL.search(_text(body)))), body


def _cases(statement: Node, subject: str, paths: PathTests) -> Iterator[tuple[RequestTest, Node]]:
    """The tests of a `switch` or `match` on the method, the path or both."""
    is_path = paths.is_path(subject)
    if not (is_path or re.fullmatch(rf"\(?\s*{_METHOD}[^()]*\)?", subject)):
        return
    cases = (statement.child_by_field_name("body") or statement).named_children
    for case in (each for each in cases if _is_case(each) and each.named_child_count):
        label = _text(case.named_children[0])
        methods = _methods(label)
        if is_path:
            yield from (_test(statement, case, methods, path) for path in paths.in_list(label))
        elif methods:
            yield _test(statement, case, methods)


def _is_case(node: Node) -> bool:
    return "case" in node.type or node.type == "match_arm"


def _test(
    statement: Node, body: Node, methods: int, path: Expression | None = None, match: PathMatch = PathMatch.WHOLE
) -> tuple[RequestTest, Node]:
    is_closed = not _NOT_ALLOWED.search(_text(body))  # The caller looks for the refusal in the code around it.
    start, end = (body if _is_case(body) else statement).start_point[0] + 1, body.end_point[0] + 1
    return RequestTest(path, methods, start, end, is_closed=is_closed, match=match), body


def _methods(text: str) -> int:
    return sum({1 << HTTP_METHODS.index(each.upper()) for each in _VERB.findall(text)})


def _hands_on(call: Call, function: Definition) -> bool:
    """Whether a call is given the request that a function has, and does more than write the response."""
    names = {each.name for each in function.parameters}
    given = sum(type(each) is Name and each.name in names for each in call.arguments)
    given += not names and type(call.callee) is Attribute  # The object itself holds the request.
    return given > bool(_WRITES_RESPONSE.match(call.name))


def _text(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")
