"""Walks JavaScript's expressions into facts."""

import re
from collections.abc import Sequence
from functools import cached_property

from tree_sitter import Node

from graphlin.core.extract.walker import parts
from graphlin.core.facts.expressions import (
    MODULE,
    Argument,
    Attribute,
    Defined,
    Either,
    Expression,
    Index,
    Items,
    Name,
    Number,
    Record,
    Spread,
    Super,
    Text,
    This,
    Typed,
    either,
    record_key,
)
from graphlin.core.languages.typescript.annotations import ScriptTypeWalker
from graphlin.core.privacy import redact_name

_DIRECTIVES = frozenset({"use server", "use client"})
_NAME = re.compile(r"(?:[A-Z]{3,7} +(?=/))?\S+")
_CHOICES = frozenset({"||", "??"})


class ScriptExpressionWalker(ScriptTypeWalker):
    """A base class of the TypeScript walker, which turns expressions into facts."""

    directives: tuple[tuple[int, str], ...] = ()
    ignored = frozenset(
        {"false", "null", "undefined", "literal_type", "jsx_text", "jsx_closing_element", "hash_bang_line"}
    )

    on_parenthesized_expression = on_await_expression = on_non_null_expression = ScriptTypeWalker.visit_children
    on_sequence_expression = on_jsx_expression = on_computed_property_name = ScriptTypeWalker.visit_children
    on_number = ScriptTypeWalker.number
    on_true = ScriptTypeWalker.true

    def on_identifier(self, node: Node) -> Expression:
        name = self.text(node)
        if name == "exports" and self.scopes.visible(name) is None:
            return self.own_exports(node)
        if self.in_type:
            self.named_in_types.add(name)
        else:
            self.uses[name] += 1
        return self.note_use(self.scopes.use(name), node)

    on_shorthand_property_identifier = on_identifier

    def on_this(self, node: Node) -> Expression | None:
        return self.this

    def on_super(self, node: Node) -> Expression | None:
        return Super(self.this.definition) if type(self.this) is This else None

    def on_meta_property(self, node: Node) -> Expression | None:
        return Name("<import.meta>", MODULE) if self.text(node) == "import.meta" else None

    @cached_property
    def has_patterns(self) -> bool:
        return any(each in self._characters for each in ("replacement", "require.context", "webpackContext"))

    def on_regex(self, node: Node) -> Expression:
        regex = Typed(Name("<RegExp>", MODULE))
        around = node.parent if self.has_patterns else None
        if around and (
            self.field_text(around, "key") == "find"
            or "ontext" in self.field_text(around.parent or around, "function")[-7:]
        ):
            return Either((regex, Text(self.field_text(node, "pattern"))))  # It picks import names or files.
        return regex

    def on_member_expression(self, node: Node) -> Expression | None:
        base, name = self.visit(node.child(0)), self.text(node.child_by_field_name("property"))
        if name == "exports" and self.is_global(base, "module"):
            return self.own_exports(node)
        if name == "prototype" and base is not None:
            return Typed(base)
        cls = self.held(base.type) if type(base) is Typed else None
        if type(cls) is Defined and (members := self.definitions[cls.definition].members) and name in members:
            return Name(name, self.owner, members[name])  # As it stands now: it may be about to be wrapped.
        if name == "constructor" and type(base) is This:
            return This(base.definition, static=True)
        if type(base) is This and self.scopes.local(f"this.{name}"):
            return self.scopes.use(f"this.{name}")
        return self.member_of(base, name, node)

    def on_subscript_expression(self, node: Node) -> Expression | None:
        base, index = self.visit(node.child(0)), node.child_by_field_name("index")
        key = self.visit(index)
        if base is None:
            return None
        name = self.property_key(key)
        if name is None:
            return Index(base, (key,))
        if is_position(name):
            return Index(base, (Number(int(name[1:])),))
        return Attribute(base, name) if type(key) is Attribute else Index(base, (Text(name),))

    def property_key(self, key: Expression | None) -> str | None:
        """The property that a computed key names. `1` and `"1"` name the same one."""
        if type(key) is Attribute and self.is_global(key.base, "Symbol"):
            return f"[Symbol.{key.name}]"
        name = self.key(key)
        return record_key(int(name)) if name and name.isdecimal() and len(name) < 6 else name

    def property_name(self, node: Node | None) -> str | None:
        if node is None or node.type.endswith("identifier"):
            return self.text(node)
        return self.property_key(self.visit(node))

    def member_name(self, node: Node | None) -> str | None:
        """The name under which a class declares a member, which may be written as a string."""
        key = self.property_name(node)
        return key if node is None or node.type.endswith("identifier") else as_name(key)

    def on_as_expression(self, node: Node) -> Expression | None:
        children = parts(node)
        value = self.visit(children[0])
        if len(children) < 2 or children[1].type == "predefined_type":
            return value
        declared = self.visit(children[1])
        return value if declared is None else self.hold(value, node, declared)

    def on_type_assertion(self, node: Node) -> Expression | None:
        children = parts(node)
        return self.hold(self.visit(children[-1]), node, self.visit_children(children[0]))

    def on_satisfies_expression(self, node: Node) -> Expression | None:
        value, *_ = map(self.visit, parts(node))
        return value

    on_instantiation_expression = on_satisfies_expression

    def on_ternary_expression(self, node: Node) -> Expression | None:
        self.field(node, "condition")
        values: list[Expression | None] = []
        arms = (node.child_by_field_name("consequence"), node.child_by_field_name("alternative"))
        self.scopes.branch(arms, lambda arm: values.append(self.visit(arm)), exhaustive=True)
        return either(*values)

    def on_binary_expression(self, node: Node) -> Expression | None:
        operator = self.field_text(node, "operator")
        operands, left = [node.child_by_field_name("right")], node.child_by_field_name("left")
        # Iteratively, as a long sum nests as deeply as it has terms.
        while left is not None and left.type == "binary_expression" and self.field_text(left, "operator") == operator:
            operands.append(left.child_by_field_name("right"))
            left = left.child_by_field_name("left")
        values = [self.visit(left)]
        if operator in _CHOICES or operator == "&&":
            self.scopes.branch(reversed(operands), lambda operand: values.append(self.visit(operand)))
            return values[-1] if operator == "&&" else self.otherwise(values[:-1], values[-1], values[0])
        values += [self.visit(operand) for operand in reversed(operands)]
        return self.concatenation(values) if operator == "+" else None

    def otherwise(
        self, preferred: Sequence[Expression | None], fallback: Expression | None, tested: Expression | None
    ) -> Expression | None:
        """The expression for a value with a fallback: `a ?? b`. If `tested` is a parameter, each call decides which."""
        if not isinstance(fallback, (Name, Defined, Attribute)):
            return either(*preferred, fallback)
        tested = self.held(tested)
        tested = self.held(tested.base) if isinstance(tested, (Attribute, Index)) else tested
        options = (*filter(None, preferred), fallback)
        if type(tested) is not Argument:
            return Either(options, True) if len(options) > 1 else fallback
        self.definitions[tested.definition].parameters[tested.position].falls_back = True
        return Either(options, True, tested.definition)

    def on_string(self, node: Node) -> Expression:
        text = self.between(node.start_byte + 1, node.end_byte - 1)
        if text in _DIRECTIVES and node.parent and node.parent.type == "expression_statement":
            self.directives += ((self.owner, text),)
        return self.string([text])

    def on_template_string(self, node: Node) -> Expression:
        segments: list[str | Expression | None] = []
        start = node.start_byte + 1
        for child in node.named_children:
            if child.type == "template_substitution":
                segments += [self.between(start, child.start_byte), self.visit_children(child)]
                start = child.end_byte
        return self.string([*segments, self.between(start, node.end_byte - 1)])

    def on_array(self, node: Node) -> Expression:
        return Items(tuple([self.visit(child) for child in positions(node)]))

    def on_spread_element(self, node: Node) -> Expression:
        return Spread(self.visit_children(node))

    def enum(self, node: Node) -> Record:
        members: dict[str | None, Expression | None] = {}
        for child in parts(node.child_by_field_name("body")):
            is_given = child.type == "enum_assignment"
            name = self.property_name(child.child(0) if is_given else child)
            members[name] = self.field(child, "value") if is_given else Text(None)
        return Record(tuple(members), tuple(members.values()))


def positions(node: Node) -> list[Node | None]:
    """The items of an array or an array pattern, with None for a hole."""
    found: list[Node | None] = []
    is_filled = False
    for child in node.children:
        if child.type == ",":
            if not is_filled:
                found.append(None)
            is_filled = False
        elif child.is_named and not child.is_extra:
            found.append(child)
            is_filled = True
    return found


def as_name(key: str | None) -> str | None:
    """Turn a string key into the name of a function or a member, without secrets. Prose gives None."""
    return redact_name(key) if key and _NAME.fullmatch(key) else None


def is_position(key: str) -> bool:
    return key[:1] == "#" and key[1:].isdecimal()
