"""Walks Python's expressions into facts."""

import re

from tree_sitter import Node

from graphlin.core.extract.walker import Walker, parts
from graphlin.core.facts.expressions import (
    MODULE,
    Attribute,
    Either,
    Expression,
    Index,
    Items,
    Name,
    Record,
    Spread,
    Super,
    Template,
    Text,
    This,
    TypeArgument,
    attribute,
    either,
)
from graphlin.core.facts.file import CallKind

_DOTTED = re.compile(r"[A-Za-z_][\w.]*")
_VALUES_IN_A_TYPE = re.compile(r"(?:Literal\[|Annotated\[(?:[^][,]|\[[^][]*+\])*+,)[^][]*+\Z")
"""Matches the text before a string that is in an annotation, yet names no type."""
_PERCENT_FIELD = re.compile(r"%(?:\(\w+\))?[sdr]")
_PATH_WORD = re.compile(r"(?i)(?<![a-z])(path|dir|root|parents?|here|base)(?![a-z])")
_CLASS_NAME = re.compile("[A-Z][a-z]")
_URL_FORMAT = re.compile(r"(?i)(?<![a-z])(ur[il]|endpoint)(?![a-z])")
_BRACE_FIELD = re.compile(r"\{(\w*)(?:![rs])?(?::[^{}]*)?\}")


class PythonExpressionWalker(Walker):
    """The base class of the Python walker. It turns expressions, such as calls and literals, into facts."""

    call_type = "call"
    hoisting = True
    ignored = frozenset({"false", "none", "float", "ellipsis", "pass_statement", "line_continuation"})

    def __init__(self, path: str, source: bytes) -> None:
        super().__init__(path, source)
        self.receivers: dict[int, This] = {}
        """By the binding of each method's first parameter."""
        self.method_of: This | None = None
        self.type_parameters: dict[str, TypeArgument] = {}

    on_parenthesized_expression = on_await = Walker.visit_children
    on_integer = Walker.number
    on_true = Walker.true

    def on_identifier(self, node: Node) -> Expression:
        name = self.scopes.use(self.text(node))
        if name.name in self.type_parameters and (not name.bindings or self.owner == MODULE):
            return self.type_parameters[name.name]
        if self.method_of is not None and name.name in ("self", "cls"):
            variable = self.scopes.visible(name.name)
            if variable is not None and len(variable.reaching) == 1:
                return self.receivers.get(variable.reaching[0], name)
        return self.note_use(name, node)

    # The grammar often reads `*a.b` as `(*a).b`, so these three move the star back outside.

    def on_attribute(self, node: Node) -> Expression | None:
        base, name = self.visit(node.child(0)), self.text(node.child_by_field_name("attribute"))
        if type(base) is Spread:
            return Spread(self.note_use(attribute(base.base, name), node))
        return self.note_use(attribute(base, name), node)

    def on_call(self, node: Node) -> Expression | None:
        callee = self.visit(function := node.child(0))
        if type(callee) is Spread:
            return Spread(self._called(node, function, callee.base))
        return self._called(node, function, callee)

    def on_subscript(self, node: Node) -> Expression | None:
        base = self.visit(node.child(0))
        return Spread(self._subscripted(node, base.base)) if type(base) is Spread else self._subscripted(node, base)

    def _called(self, node: Node, function: Node | None, callee: Expression | None) -> Expression | None:
        listed = node.child_by_field_name("arguments")
        was_in_type, self.in_type = self.in_type, False
        arguments, keywords = self.arguments(listed)
        self.in_type = was_in_type
        if type(callee) is Name and callee.name == "super" and self.method_of is not None:
            names_another = arguments and not self._is_own_class(arguments[0])
            return None if names_another else Super(self.method_of.definition)
        name = None
        if function is not None and function.type == "attribute":
            if type(callee) is Attribute and callee.name == "format" and type(callee.base) is Text:
                return _formatted(callee.base, arguments, keywords)
            if type(callee) is Attribute and type(callee.base) is Name and len(arguments) == 1:
                self._mutate(callee.base, callee.name, arguments[0], node)
            name = function.child_by_field_name("attribute")
        return self.call(node, callee, arguments, keywords, name=name)

    def arguments(self, listed: Node | None) -> tuple[list[Expression | None], dict[str, Expression | None]]:
        arguments: list[Expression | None] = []
        keywords: dict[str, Expression | None] = {}
        if listed is None or listed.type != "argument_list":
            return [self.visit(listed)], keywords
        for child in listed.named_children:
            kind = child.type
            if kind == "keyword_argument":
                keywords[self.text(child.child(0))] = self.field(child, "value")
            elif kind == "dictionary_splat":
                keywords["**"] = self.visit_children(child)
            elif not child.is_extra:
                arguments.append(self.visit(child))
        return arguments, keywords

    def _subscripted(self, node: Node, base: Expression | None) -> Expression | None:
        children = node.children_by_field_name("subscript")
        keys = tuple(self.visit(child) for child in children)
        if base is None:
            return None
        return Items((Spread(base),), ordered=False) if children and children[0].type == "slice" else Index(base, keys)

    def on_type(self, node: Node) -> Expression | None:
        return self.visit_type(node.named_child(0))

    def on_generic_type(self, node: Node) -> Expression | None:
        base = self.visit(node.child(0))
        return base and Index(base, tuple(self.visit(child) for child in parts(node.named_children[-1])))

    def on_member_type(self, node: Node) -> Expression | None:
        return self.note_use(attribute(self.visit(node.child(0)), self.text(node.named_children[-1])), node)

    def on_union_type(self, node: Node) -> Expression | None:
        return any_of(*map(self.visit, parts(node)))

    on_boolean_operator = on_union_type

    def on_binary_operator(self, node: Node) -> Expression | None:
        operator = self.field_text(node, "operator")
        operands = []
        left: Node | None = node
        # Iteratively, as a long sum nests as deeply as it has terms.
        while left is not None and left.type == "binary_operator" and self.field_text(left, "operator") == operator:
            operands.append(left.child_by_field_name("right"))
            left = left.child_by_field_name("left")
        values = [self.visit(operand) for operand in (left, *reversed(operands))]
        if operator == "+":
            return self.sum(values)
        if operator == "/" and (Text in map(type, values) or _PATH_WORD.search(self.text(left))):
            return self.call(node, attribute(values[0], "__truediv__"), values[1:], kind=CallKind.IMPLICIT)
        if operator == "%" and type(values[0]) is Text and values[0].value is not None:
            pieces = _PERCENT_FIELD.split(values[0].value)
            holes = values[1].items if type(values[1]) is Items else (values[1],)
            return Template(tuple(pieces), holes if len(holes) == len(pieces) - 1 else (None,) * (len(pieces) - 1))
        if operator == "%" and isinstance(values[0], Name | Attribute) and _URL_FORMAT.search(values[0].name):
            return values[0]  # Its placeholders do not hide where it leads.
        are_classes = all(map(_is_class, values))
        is_union = operator in ("|", "&") and (self.in_type or are_classes)  # As in `IsOwner | IsAdmin`.
        return any_of(*values) if is_union else None

    def sum(self, values: list[Expression | None]) -> Expression | None:
        if any(type(value) is Items for value in values):
            return Items(tuple(Spread(value) for value in values), ordered=False)
        return self.concatenation(values)

    def on_string(self, node: Node) -> Expression | None:
        if self.in_type:
            is_value = _VALUES_IN_A_TYPE.search(self.between(max(0, node.start_byte - 2000), node.start_byte))
            return None if is_value else self._forward_reference(node)
        return self.string(self._segments(node))

    def on_concatenated_string(self, node: Node) -> Expression:
        return self.string([segment for child in parts(node) for segment in self._segments(child)])

    def on_list(self, node: Node) -> Expression:
        return Items(tuple([self.visit(child) for child in parts(node)]))

    on_tuple = on_set = on_expression_list = on_list
    on_pattern_list = on_list_pattern = on_tuple_pattern = on_list  # The grammar may take a value for a target.

    def on_list_splat(self, node: Node) -> Expression:
        return Spread(self.visit_children(node))

    on_splat_type = on_list_splat_pattern = on_list_splat

    def on_dictionary(self, node: Node) -> Expression:
        keys, values, bases = [], [], []
        for child in parts(node):
            if child.type == "pair":
                keys.append(self.key(self.field(child, "key")))
                values.append(self.field(child, "value"))
            elif (base := self.visit_children(child)) is not None:
                bases.append(base)
        return Record(tuple(keys), tuple(values), tuple(bases))

    def _mutate(self, container: Name, method: str, given: Expression | None, at: Node) -> None:
        if method == "append":
            self.add_item(container, given, at)
        elif method == "update" and given is not None and type(self.value_of(container.name)) is Record:
            self.assign(container.name, Record((), (), (container, given)), at)

    def _segments(self, node: Node) -> list[str | Expression | None]:
        *inner, end = node.named_children[1:]
        segments: list[str | Expression | None] = [
            self.text(child) if child.type == "string_content" else self.field(child, "expression") for child in inner
        ]
        backslashes = self.text(end).rstrip("\"'")  # The grammar counts a raw string's last ones with its quote.
        return [*segments, backslashes] if backslashes else segments

    def _forward_reference(self, node: Node) -> Expression | None:
        options: list[Expression] = []
        for option in self.text(node).strip("\"'").split("|"):
            if _DOTTED.fullmatch(option := option.strip()) and option != "None":
                options.append(self.dotted_name(option, node))
            elif "Literal[" not in option:  # As in "list[User]". Only known names are kept, since names are stored.
                for name in _DOTTED.findall(option):
                    if self.scopes.visible(name.partition(".")[0]):
                        self.dotted_name(name, node)
        return Either(tuple(options)) if options else None

    def dotted_name(self, written: str, at: Node) -> Expression:
        first, *rest = written.split(".")
        value: Expression = self.type_parameters.get(first) or self.scopes.use_later(first)
        for name in rest:
            value = Attribute(value, name)
        return self.note_use(value, at)

    def _is_own_class(self, named: Expression | None) -> bool:
        own = self.definitions[self.method_of.definition].name if self.method_of else ""
        return type(named) is Name and named.name == own.rpartition(".")[2]


def any_of(*values: Expression | None) -> Expression | None:
    """The expression for any one of these values, flattened so that it does not matter how they were grouped."""
    return either(*(option for value in values for option in (value.options if type(value) is Either else (value,))))


def _formatted(text: Text, arguments: list[Expression | None], keywords: dict[str, Expression | None]) -> Expression:
    if text.value is None:
        return text
    split = _BRACE_FIELD.split(text.value)
    by_name = {str(position): argument for position, argument in enumerate(arguments)} | keywords
    holes: list[Expression | None] = []
    for at, name in enumerate(split[1::2]):
        value = by_name.get(name or str(at))
        # Facts are stored as trees, so repeating more than a name could double them at each level of nesting.
        holes.append(value if type(value) is Name or value not in holes else None)
    return Template(tuple(split[::2]), tuple(holes))


def _is_class(value: Expression | None) -> bool:
    """Whether a value is named like a class, or is one of several that are."""
    if type(value) is Either:
        return all(map(_is_class, value.options))
    return isinstance(value, Name | Attribute) and bool(_CLASS_NAME.match(value.name))
