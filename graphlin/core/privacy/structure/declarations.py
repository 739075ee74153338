"""Finds the secrets that reach a parameter, a field or a function with a telling name from elsewhere in its file."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from graphlin.core.privacy.structure import syntax as kinds
from graphlin.core.privacy.structure.code import CodeSecrets, occurrences
from graphlin.core.privacy.structure.judging import Certainty, secret_parts

_OPENS = re.compile(rb"(?:<[^()\n]{0,80}>)?[({]")
_RECEIVER = re.compile(rb"&?(?:mut )?(?:self|cls|this)\b")
_CONSTRUCTORS = (b"__init__", b"constructor")
_DEFAULT = re.compile(rb"""(?i)(?:default|example)\w{0,12}+[ =:(]{1,4}+["']([^"'\n]++)["']|["'](\$\{[^"'\n]++)["']""")
_MAX_DEPTH = 4


def declared(code: CodeSecrets, name: Node, certainty: Certainty) -> None:
    """If this name is being declared, hide its default, what it returns, and what calls pass for it by position."""
    node = name
    for _ in range(_MAX_DEPTH):
        if (parent := node.parent) is None or parent.type in kinds.LISTS or node == parent.child_by_field_name("value"):
            return
        is_field = parent.type in kinds.FIELD_LISTS or (parent.type in kinds.BLOCKS and _is_class_body(parent))
        if parent.type in kinds.PARAMETERS or is_field:
            if node.child_by_field_name("parameters"):
                break
            code.value(node.children_by_field_name("accessors"), certainty)
            _defaults(code, node, name, certainty)
            _passed(code, parent, name, certainty)
            return
        if parent.type in kinds.BLOCKS or node == parent.child_by_field_name("right"):
            break
        node = parent
    function = name.parent
    parameters = function and function.child_by_field_name("parameters")
    if function and parameters and function.child_by_field_name("name") == name and not _slots(code, parameters):
        _defaults(code, function, name, certainty)
        code.value(list(filter(None, [function.child_by_field_name("body")])), certainty)


def _is_class_body(block: Node) -> bool:
    return block.parent is not None and block.parent.type.startswith(("class", "struct", "record"))


def _marks(declaration: Node) -> Iterator[Node]:
    """The decorators, annotations and attributes of a declaration, its type, and a Go field's tag."""
    yield from (child for child in declaration.children if child.type in kinds.MARKS or child.type in kinds.STRINGS)
    typed = kinds.unwrapped(declaration).child_by_field_name("type")  # As in Python's `Annotated[str, Field(…)]`.
    yield from filter(None, [typed])
    before = declaration.prev_named_sibling
    while before is not None and (before.type in kinds.MARKS or before.is_extra):
        yield before
        before = before.prev_named_sibling


def _defaults(code: CodeSecrets, declaration: Node, name: Node, certainty: Certainty) -> None:
    for mark in _marks(declaration):
        for found in _DEFAULT.finditer(code.source, mark.start_byte, mark.end_byte):
            if b"serde" not in code.source[mark.start_byte : found.start()]:  # Its default names a function.
                code.spans += secret_parts(code.source, found.span(found.lastindex or 0), certainty)


def _passed(code: CodeSecrets, listed: Node, name: Node, certainty: Certainty) -> None:
    """Hide what is passed by position for one of the parameters or fields that are `listed`."""
    owner = listed.parent
    if owner is None or listed.named_child_count > 40:
        return
    slots = _slots(code, listed)
    index = next((at for at, slot in enumerate(slots) if slot.start_byte <= name.start_byte < slot.end_byte), None)
    if index is None or slots[index].type in ("object_pattern", "ERROR"):
        return
    code.rows(_tables(owner, listed), index, len(slots), certainty)
    called = _name_of(code, owner)
    for _, end in occurrences(called, _OPENS, code.source) if code.is_new("passed", called, index) and called else ():
        if arguments := code.syntax.list_at(end - 1):
            items = [item for item in code.syntax.items(arguments) if not item.key]
            if items and kinds.unwrapped(items[0].value[0]).type == "literal_value":
                code.rows(arguments.named_children, index, len(slots), certainty)
            elif index < len(items):
                code.value(items[index].value, certainty)


def _slots(code: CodeSecrets, listed: Node) -> list[Node]:
    """The parameters or fields that a call fills in order. Go's `user, password string` is two."""
    return [
        slot
        for each in listed.named_children
        if not (each.is_extra or each.type in kinds.MARKS or each.type.endswith("separator"))
        if not (_RECEIVER.match(code.source, each.start_byte) or kinds.is_string(kinds.unwrapped(each)))
        for slot in (*each.children_by_field_name("name")[:-1], each)
    ]


def _tables(owner: Node, listed: Node) -> list[Node]:
    """The nodes that may hold rows of arguments: a test's cases, an enum's constants, a table of unnamed structs."""
    outer = owner.parent
    if outer is None:
        return []
    if listed.type in kinds.FIELD_LISTS:
        return list(filter(None, [outer.next_named_sibling])) if outer.type.endswith("_type") else []
    if outer.type in kinds.ARGUMENTS and (call := outer.prev_named_sibling):  # it.each([…])("…", (a, b) => …)
        return [child for child in call.children if child.type in kinds.ARGUMENTS and b"each" in (call.text or b"")]
    if outer.type == "enum_body_declarations" and outer.parent:
        return [child for child in outer.parent.children if child.type == "enum_constant"]
    is_cases = re.compile(rb"Source|Data|Case|case").search
    marks = (each for mark in _marks(owner) for each in (mark.children if mark.type == "modifiers" else [mark]))
    return [mark for mark in marks if is_cases((mark.text or b"").partition(b"(")[0])]


def _name_of(code: CodeSecrets, owner: Node) -> bytes:
    """The name by which a function or a class is called."""
    node: Node | None = owner
    for _ in range(_MAX_DEPTH):
        if node is None or node.type in kinds.ARGUMENTS:
            break
        name = node.child_by_field_name("name") or node.child_by_field_name("key") or node.child_by_field_name("left")
        if name and (text := code.syntax.text(name)) not in _CONSTRUCTORS:
            holder = node.parent and node.parent.parent and node.parent.parent.child_by_field_name("type")
            return code.syntax.text(holder) + b"::new" if text == b"new" and holder else text
        node = node.parent
    return b""
