"""Finds the strings in a statement that are given to a telling name, are compared with it, or stand in for it.

The search starts at the name and moves outwards through the tree, so it costs nothing where there is no such name.
"""

import re
from bisect import bisect_right

from tree_sitter import Node

from graphlin.core.privacy.structure import syntax as kinds
from graphlin.core.privacy.structure.code import (
    COMPARES,
    LIKELY,
    LOGIN,
    LOOKS_UP,
    NONE,
    OR_NAME,
    SETS,
    SURE,
    CodeSecrets,
    occurrences,
    verbs_of,
)
from graphlin.core.privacy.structure.judging import (
    FIELDS,
    Certainty,
    is_echo,
    is_value_key,
    secret_parts,
)
from graphlin.core.privacy.structure.rules import word_set
from graphlin.core.privacy.structure.syntax import is_string

_DECLARES = word_set("default string str of new value parametrize define or else")
_TAKES_VALUE = COMPARES | SETS | word_set("default or else catch value")
_ASSIGNS = frozenset(("=", ":=", "||=", "??=", "in", "of", "=>"))
_JOINS = frozenset(("==", "!=", "===", "!==", "is", "in", "not in", "or", "||", "??"))
_METHOD = re.compile(rb"\s*+(?:[?!]?\.|::)\s*+(\w++)(?:(?:::)?<[^()]{0,80}>)?(\()?")
_GIVEN = re.compile(rb""" [=!]?==? ["']([^"'\n]++)["']""")
_CASE = re.compile(rb"""case ["']([^"'\n]++)["']|"([^"\n]++)" =>""")
_PARTS_OF_A_VALUE = word_set("value Value Text text not to be eql should current Password return_value")
_MAX_CLIMB, _MAX_TOKENS = 12, 200


def around(code: CodeSecrets, node: Node, certainty: Certainty) -> None:
    """Hide what is given to the name at this node, is compared with it, or stands in for it."""
    key = code.source[slice(*code.syntax.content(node))] if is_string(node) else b""
    place: tuple[int, int] | None = None
    for _ in range(_MAX_CLIMB):
        parent = node.parent
        if (
            parent is None
            or (kind := parent.type) in kinds.BLOCKS
            or kind in ("ERROR", "object_pattern")
            or kind in kinds.PARAMETERS
        ):
            return
        if method := _METHOD.match(code.source, node.end_byte):
            if not (outer := _method(code, node, method, certainty)):
                return
            node, key = outer, b""
            continue
        if kind in kinds.LISTS:
            items = code.syntax.items(parent)
            index = bisect_right(items, node.start_byte, key=lambda item: item.start) - 1
            if index < 0 or not _in_list(code, parent, index, node, key, certainty):
                return
            place, key = (index, len(items)) if kind in kinds.SEQUENCES else None, b""
        elif parent.child_count > 1 and not _in_statement(code, parent, node, place, bool(key), certainty):
            return
        node = parent


def _method(code: CodeSecrets, node: Node, method: re.Match[bytes], certainty: Certainty) -> Node | None:
    """Handle `password.equals("…")` and the like, and give the node from which to go on outwards."""
    end = method.end()
    if method[2] and (arguments := code.syntax.list_at(end - 1)):
        verbs, end = verbs_of(method[1]), arguments.end_byte
        takes_value = verbs & _TAKES_VALUE
        items = code.syntax.items(arguments)
        is_entry = len(items) == 2 and verbs & (SETS | LOOKS_UP)
        for item in items[1:] if is_entry else items[:1] if not verbs & LOOKS_UP or b"or" in verbs else ():
            code.value(item.value, certainty if takes_value or method[1] in (b"of", b"from", b"new") else LIKELY)
    elif method[1] not in _PARTS_OF_A_VALUE:
        return None
    outer = code.syntax.at(node.start_byte, end)
    return outer if outer.end_byte == end else code.syntax.at(end - 1, end).parent


def _in_statement(
    code: CodeSecrets, parent: Node, node: Node, place: tuple[int, int] | None, is_key: bool, certainty: Certainty
) -> bool:
    """Handle an assignment, a comparison or a fallback. Say whether the search should go on outwards."""
    children, kind = parent.children, parent.type
    types = [child.type for child in children]
    if kind.startswith(("switch_", "match_e", "match_s", "expression_switch")) and not is_key:
        for case in _CASE.finditer(code.source, parent.start_byte, min(parent.end_byte, parent.start_byte + 2000)):
            code.spans += secret_parts(code.source, case.span(case.lastindex or 0), certainty)
        return False
    if "operator" in kind or kind in ("binary_expression", "is_pattern_expression"):
        if _JOINS.isdisjoint(types):
            return False
        others = [child for child in children if child.is_named and child != node]
        # `"password" in form` and `"a" in form["password"]` compare no password.
        is_search = is_key and {"in", "not in"} & {*types} and (is_string(node) or node != children[0])
        code.value(others, NONE if is_search else certainty)
        return not {"or", "||", "??"}.isdisjoint(types)
    if re.search("function|lambda|closure|ternary|conditional", kind):
        return kind == "lambda_expression" and node == children[-1]  # As in a mock's `Setup(c => c.Password)`.
    operator = next((at for at, each in enumerate(types) if each in _ASSIGNS), None)
    if operator is None and ":" in types and parent.child_by_field_name("type") is None and types[-1] != "block":
        operator = types.index(":")
    if operator is None:
        return not kind.endswith(("statement", "declaration", "clause"))
    if node.start_byte > children[operator].start_byte:
        if kind == "let_condition":
            code.value([children[operator - 1]], certainty)
        elif node.type.endswith(("call", "call_expression", "invocation", "invocation_expression", "_list")):
            _reassigned(code, children[operator - 1], parent.end_byte, certainty)
        return is_key and not kind.endswith(("statement", "declarator", "spec"))
    values = [child for child in children[operator + 1 :] if child.is_named and not child.is_extra][:1]
    if "," in types[:operator]:
        names = [child for child in children[:operator] if child.type == node.type]
        place = names.index(node), len(names)
    if place and place[1] > 1:
        code.rows(values, *place, certainty)
        is_state = place == (0, 2) and b", set" in code.source[node.start_byte : node.end_byte]
        code.value(values if is_state else [], certainty)
    elif not (values and is_string(values[0]) and is_echo(code.syntax.text(node), code.syntax.text(values[0]))):
        code.value(values, certainty)
    return False


def _reassigned(code: CodeSecrets, target: Node, end: int, certainty: Certainty) -> None:
    """Hide what a variable that has just been given a secret is next given, or is compared with."""
    name = code.syntax.text(target).partition(b",")[0]
    for start, _ in occurrences(name, _GIVEN, code.source[end : end + 200]) if name.isalnum() else ():
        if given := _GIVEN.match(code.source, end + start + len(name)):
            code.spans += secret_parts(code.source, given.span(1), certainty)


def _in_list(code: CodeSecrets, parent: Node, index: int, node: Node, key: bytes, certainty: Certainty) -> bool:
    """Handle the items beside a name in a call, a list or a record. Say whether to go on outwards."""
    items = code.syntax.items(parent)
    own, is_call = items[index], parent.type in kinds.ARGUMENTS
    if parent.type == "token_tree" and node.end_byte < own.end and len(own.value) < _MAX_TOKENS:
        rest = [each for each in own.value if each.start_byte >= node.end_byte]
        if own.key or any(each.type in ("==", "!=", "=>") for each in rest):
            code.value(rest, certainty)
            return False
    if key and code.is_new("record", parent.id, certainty):
        code.value([each for item in items if is_value_key(item.key) for each in item.value], certainty)
    verbs = verbs_of(code.syntax.callee(parent.start_byte)) if is_call else frozenset()
    if own.key:
        if key and is_call and not items[0].key and not verbs & LOOKS_UP:
            code.value(items[0].value, certainty if b"field" in verbs else LIKELY)
        return is_call and bool(key)
    compared = items[code.source[items[0].start : items[0].end] == b"t" :][:2]
    if verbs & COMPARES and own in compared and (call := parent.parent):
        others = [each for item in compared if item != own for each in item.value]
        code.value(others or call.children[:1], certainty)
    elif key:
        _after_key(code, parent, index, key, verbs, certainty)
    elif verbs & SETS and index == 0 and len(items) > 1:
        code.value(items[1].value, SURE if certainty is LOGIN else certainty)
    elif verbs & {b"or", b"else"}:
        code.value([each for item in items[index + 1 :] for each in item.value], certainty)
    elif b"var" in verbs and len(items) > 3:
        code.value(items[-2].value, certainty)  # Go's flag.StringVar(&password, name, default, usage)
    is_read = len(items) == 1 or (bool(key) and all(item.key for item in items[index + 1 :]))
    is_read = is_read or code.source[parent.end_byte : parent.end_byte + 8].lower() == b".default"
    return parent.type in kinds.SEQUENCES or (is_call and is_read)


def _after_key(
    code: CodeSecrets, parent: Node, index: int, key: bytes, verbs: frozenset[bytes], certainty: Certainty
) -> None:
    items = code.syntax.items(parent)
    following = [item for item in items[index + 1 : index + 4] if not item.key]
    if following and len(code.syntax.literal(following[0]) or b"") == 1:
        following = following[1:]  # An option's short form.
    if key.startswith(b"-") and len(following) > 1 and b" " in (code.syntax.literal(following[0]) or b""):
        following = following[1:]  # An option's description.
    is_pair = len(items) == 2 and (outer := parent.parent) is not None and outer.type in kinds.LISTS
    is_setting = not re.fullmatch(rb"[a-z_0-9]+|[a-z]+[A-Z]\w+", key) and parent.type in kinds.ARGUMENTS
    takes_value = is_pair or is_setting or parent.type in kinds.RECORDS
    if following and not verbs & {b"t", b"select", b"describe", b"remove", b"delete"}:
        level = SURE if verbs & (LOOKS_UP | SETS | _DECLARES) else OR_NAME if takes_value else LIKELY
        code.value(following[0].value, min(certainty, level))
    if len(items) > 1 and all((code.syntax.literal(item) or b"").lower() in FIELDS for item in items[:2]):
        # These are the names of columns, and the rows follow.
        table = parent.parent
        for _ in range(2):
            table = table if table is None or table.type in kinds.LISTS else table.parent
        if (
            table
            and table.type in kinds.LISTS
            and parent.type not in kinds.ARGUMENTS
            and code.is_new("table", table.id)
        ):
            rows = [each for row in code.syntax.items(table) if row.start > parent.start_byte for each in row.value]
            code.rows(rows, index, len(items), min(certainty, OR_NAME))
