"""Finds the name that the surrounding code gives an anonymous function: its binding, key, route or test title."""

import re
from collections.abc import Callable
from typing import NamedTuple

from tree_sitter import Node

MAX_TITLE = 80

_VARIABLES = {
    **dict.fromkeys(("variable_declarator", "var_spec", "const_item", "static_item"), "name"),
    **dict.fromkeys(("assignment", "assignment_expression", "assignment_statement", "short_var_declaration"), "left"),
    **dict.fromkeys(("public_field_definition", "property_declaration"), "name"),
    "field_definition": "property",
    "let_declaration": "pattern",
}
_KEYS = {
    **dict.fromkeys(("keyword_argument", "argument", "default_parameter", "typed_default_parameter"), "name"),
    **dict.fromkeys(("pair", "keyed_element"), "key"),
    **dict.fromkeys(("assignment_pattern", "object_assignment_pattern"), "left"),
    "field_initializer": "field",
    "jsx_attribute": "",
}
"""With `_VARIABLES`, the syntax that names a value, and its field for the name. An empty field is the first child."""
_AROUND = frozenset(
    {"parenthesized_expression", "as_expression", "satisfies_expression", "non_null_expression", "cast_expression"}
    | {"jsx_expression", "ternary_expression", "conditional_expression", "binary_expression", "boolean_operator"}
    | {"literal_element", "expression_list", "unary_expression", "reference_expression", "argument"}
)
_LITERALS = frozenset({"dictionary", "literal_value", "composite_literal", "unary_expression", "expression_list"})
_ARGUMENTS = frozenset({"arguments", "argument_list"})
_CALLS = frozenset({"call_expression", "call", "invocation_expression"})
_LAST_WORD = re.compile(r"([\w$]+)(?:(?:::)?<[^()]*>)?\Z")
_VARIABLE = re.compile(r"(?:[\w$]+\.)*#?([\w$]*[^\W_][\w$]*)")
_QUOTED = re.compile(r"""[@$a-z]{0,2}#*(["'`])(.*)\1#*""", re.DOTALL)

MAKES_A_FUNCTION = re.compile(
    r"use(?:\w*Callback|\w*Event|\w*Fn)|memo|memoize|forwardRef|observer|debounce|throttle|once|partial|fn"
    r"|with[A-Z]\w*|wrap\w*|\w*[hH]andler(?:Func)?|OnceFunc"
)
_KEEPS_A_FUNCTION = re.compile(
    r"useMemo|computed|derived|query|mutation|subscription|action|handleSubmit|preventDefault|new|pin"
)
_USES_A_FUNCTION = re.compile(
    r"(?i:(?:flat_?)?map|filter|reduce(?:Right)?|find\w*|some|every|for_?each|(?:to)?sort\w*|from|replace(?:All)?|sub"
    r"|then|catch|finally|min|max|any|all|select|where|(?:order|group|key|uniq)By|mapValues|to[A-Z]\w*|collect"
    r"|set(?:Timeout|Interval)|listen|(?:super)?refine|transform|preprocess|default"
    r"|lazy\w*|dynamic|loadable|defineAsyncComponent)"
)
"""Calls whose result is not the function in a wrapper, so that the result's name says nothing of the function."""
_HANDLER_NAME = re.compile(r"(?:on|handle)[A-Z]")

_VERB = re.compile(r"(?i:(?:map)?(get|post|put|patch|delete|head|options))")
_ANY_VERB = frozenset({"all", "any", "Any", "Map", "route", "Handle", "HandleFunc", "add_url_rule", "path"})
_PATH = re.compile(r"(?:([A-Z]+) +)?(/.*|\*)")
_TESTS = re.compile(
    r"[xf]?(?:describe|it|test)|suite|context|specify|bench|Run|[FPX]?(?:Describe|It|Context|When)|Convey|dynamicTest"
)
_TEST_WITH_OPTIONS = re.compile(r"(?:describe|it|test|suite)\.")
_SET_UP = re.compile(r"[bB]efore(?:Each|All|Suite)|[aA]fter(?:Each|All|Suite)")
_LISTENS = frozenset({"on", "once", "On", "addEventListener", "addListener"})
_SEPARATORS = re.compile(r"(?:\\[nrt]|[\s#|~\\]|\.(?!\w)|(?<!\w)\.)+")


class Label(NamedTuple):
    """The name that an anonymous function has on the map."""

    text: str
    quotes: Node | None = None
    """The string literal that it was made from, if any."""
    is_wrapped_variable: bool = False
    """Whether it is the name of a variable that holds the function in a wrapper."""


def label_of(function: Node, text: Callable[[Node | None], str], *, is_local: bool) -> Label | None:
    """Climb from a function through what wraps it to the nearest name. `is_local` says that it is in a function."""
    wrappers: list[str] = []
    node = function
    while (outer := node.parent) is not None:
        kind = outer.type
        if kind == "export_statement":
            return Label("default")
        if (written := _name_in(outer)) is not None:
            return _bound(outer, written, wrappers, text, is_local)
        if kind in _ARGUMENTS and (call := outer.parent) is not None:
            callee = _callee(call)
            # The callee of a long chain is long, and only its ends matter.
            name = (last := _LAST_WORD.search(text(callee)[-MAX_TITLE:])) and last[1]
            if not name:
                return None
            if label := _passed(node, outer, name, text(callee)[:MAX_TITLE], wrappers, text):
                return label
            if _USES_A_FUNCTION.fullmatch(name) or call.type.endswith(("new_expression", "creation_expression")):
                return None
            wrappers.append(name)
            outer = call
        elif kind not in _AROUND:
            return None
        node = outer
    return None


def _name_in(holder: Node) -> Node | None:
    field = _VARIABLES.get(holder.type) or _KEYS.get(holder.type)
    return None if field is None else holder.child_by_field_name(field) if field else holder.child(0)


def _callee(call: Node) -> Node | None:
    """What a call calls, past any calls in between, as in `it.each(rows)("title", …)`."""
    callee = call.child_by_field_name("function") or call.child_by_field_name("name") or call.named_child(0)
    while callee is not None and callee.type in _CALLS:
        callee = callee.child(0)
    return callee


def _bound(
    holder: Node, written: Node, wrappers: list[str], text: Callable[[Node | None], str], is_local: bool
) -> Label | None:
    """Name a function after the variable or key that it is given to."""
    if not (label := _key(written, text)):
        return None
    makes_function = all(map(MAKES_A_FUNCTION.fullmatch, wrappers)) or bool(_HANDLER_NAME.match(label.text))
    # In a function, most calls that take another only run it: `err := retry(func() …)`.
    if is_local and not (makes_function or _KEEPS_A_FUNCTION.fullmatch(wrappers[-1])):
        return None
    if holder.type in _VARIABLES:
        return label._replace(is_wrapped_variable=text(written) == label.text and bool(wrappers))
    outer = holder.parent
    while outer is not None and outer.type in _LITERALS:
        outer = outer.parent
    owner = outer is not None and outer.type in _VARIABLES and _VARIABLE.fullmatch(text(_name_in(outer)))
    return label._replace(text=f"{owner[1]}.{label.text}") if owner else label


def _key(written: Node, text: Callable[[Node | None], str]) -> Label | None:
    if variable := _VARIABLE.fullmatch(text(written)):
        return Label(variable[1])
    quoted = _QUOTED.fullmatch(text(written))
    # A key that is a sentence may be data, such as a message that holds a password.
    return _titled(quoted[2], written) if quoted and (" " not in quoted[2] or _PATH.fullmatch(quoted[2])) else None


def _passed(
    argument: Node, listed: Node, name: str, callee: str, wrappers: list[str], text: Callable[[Node | None], str]
) -> Label | None:
    """Name a function after the route, test or event for which it is passed to a call of this `name`."""
    if _SET_UP.fullmatch(name):
        return Label(name)
    verb, first = _VERB.fullmatch(name), listed.named_child(0)
    is_test = _TESTS.fullmatch(name) or _TEST_WITH_OPTIONS.match(callee)
    if not (verb or is_test or name in _ANY_VERB or name in _LISTENS) or first is None:
        return None
    if verb and first == argument:  # As in `router.route("/users").get(…)`.
        first = _route_before(listed, text) or first
    if not any("string" in each.type for each in (first, *first.named_children[:1])):
        return None
    if not (quoted := _QUOTED.fullmatch(text(first))):
        return None
    if is_test or name in _LISTENS:
        return _titled(quoted[2] if is_test else f"on {quoted[2]}", first)
    path = _PATH.fullmatch(f"/{quoted[2].lstrip('/')}" if name.startswith(("Map", "path")) else quoted[2])
    after = argument.next_named_sibling
    if not path or (after is not None and not after.is_extra):  # What stands before the handler is middleware.
        return None
    verb = verb or next(filter(None, map(_VERB.fullmatch, wrappers)), None)
    method = verb[1].upper() if verb else path[1] or "ANY"
    return _titled(method + " " + re.sub(r"(?<=/):(\w+)", r"{\1}", path[2]), first)


def _route_before(listed: Node, text: Callable[[Node | None], str]) -> Node | None:
    """The path in the call of `route` with which a chain of calls starts."""
    link = listed.parent
    while link is not None and link.child_count and (link := link.child(0)):
        if link.type in _CALLS and text(link.child(0)).endswith(".route"):
            return next(iter(link.children[-1].named_children), None)
    return None


def _titled(title: str, literal: Node) -> Label | None:
    """Make one part of a dotted name from free text, without its secrets and the marks that ids give a meaning."""
    from graphlin.core.privacy.structure.titles import redact_title  # Takes 10 ms to import.

    title = redact_title(title)
    printable = "".join(each if each.isprintable() else " " for each in title[: 4 * MAX_TITLE])
    words = _SEPARATORS.sub(" ", printable).replace(".", "_").strip(" +")
    return Label(words if len(words) <= MAX_TITLE else f"{words[: MAX_TITLE - 1]}…", literal) if words else None
