"""Walks JavaScript's functions and object literals into facts."""

import re
from functools import partial

from tree_sitter import Node

from graphlin.core.extract.walker import parts
from graphlin.core.facts.expressions import (
    Attribute,
    Defined,
    Expression,
    Imported,
    Index,
    Items,
    Name,
    Number,
    Record,
    Result,
    Spread,
    Text,
    This,
    Typed,
    attribute,
    element,
    typed,
)
from graphlin.core.facts.file import CallKind, Parameter, Trait
from graphlin.core.languages.typescript.annotations import type_of
from graphlin.core.languages.typescript.calls import METHODS, ScriptCallWalker
from graphlin.core.languages.typescript.declarations import BindingContext
from graphlin.core.languages.typescript.expressions import as_name, is_position
from graphlin.core.languages.typescript.jsx import HOLDS_ELEMENT, placed_record
from graphlin.core.languages.typescript.names import TYPE, parameter_key

NO_CONTEXT = BindingContext()
_COMPONENT_TYPES = frozenset({"FC", "FunctionComponent"})
_TAKES_A_LOADER = ("pair", "arguments")
"""Where `() => import("./Page")` stands for the default export, as in a route or a call of `lazy`."""
_SHARE_THIS = ("methods", "computed", "watch")
_COMPONENT_SIGN = re.compile(r"methods: *\{|computed: *\{")
_MAKES_A_FIELD = frozenset({"accessibility_modifier", "readonly", "override_modifier"})


class ScriptFunctionWalker(ScriptCallWalker):
    """A base class of the TypeScript walker, which records functions and object literals as facts."""

    def __init__(self, path: str, source: bytes) -> None:
        super().__init__(path, source)
        self._yields: list[Expression | None] = []

    def add_definition(self, node: Node, name: str, traits: int, parent: int | None = None) -> int:
        owner, prefix = self.prefix
        return self.define(
            node, prefix + name if name and parent is None and owner == self.owner else name, traits, parent=parent
        )

    def on_function_declaration(self, node: Node) -> None:
        name = self.field_text(node, "name")
        self.declare(name, Defined(self.function(node, BindingContext(name))), node)

    on_generator_function_declaration = on_function_declaration

    def on_function_signature(self, node: Node) -> None:
        if self.is_overload(node):
            self.note_overload(node)
        else:
            self.on_function_declaration(node)

    def note_overload(self, node: Node) -> None:
        """Give the types in an overload's signature to the declaration that follows it."""
        self.signature(node)
        self.use_table.move(node, self.owner, len(self.definitions))

    def is_overload(self, node: Node) -> bool:
        """Whether a signature is followed by another declaration of the same name, which then stands for both."""
        statement = node
        while statement.parent is not None and statement.parent.type in ("export_statement", "ambient_declaration"):
            statement = statement.parent
        after = statement.next_named_sibling
        while after is not None and after.type in ("comment", "decorator"):
            after = after.next_named_sibling
        while after is not None and after.type in ("export_statement", "ambient_declaration"):
            after = next(reversed(parts(after)), None)
        is_function = after is not None and ("function" in after.type or "method" in after.type)
        return after is not None and is_function and self.field_text(after, "name") == self.field_text(node, "name")

    def on_arrow_function(self, node: Node) -> Expression:
        return Defined(self.function(node, self.contexts.pop(node.id, NO_CONTEXT)))

    def on_function_expression(self, node: Node) -> Expression:
        context, own_name = self.contexts.pop(node.id, NO_CONTEXT), self.field_text(node, "name")
        if not own_name:
            return Defined(self.function(node, context))
        self.scopes.open()
        self.declare(own_name, Defined(len(self.definitions)), node)
        is_member = context.parent is not None or context.name.endswith(f".{own_name}")
        index = self.function(
            node, context if is_member else BindingContext(own_name, context.this, None, context.declared)
        )
        self.scopes.close()
        return Defined(index)

    on_generator_function = on_function_expression

    def function(self, node: Node, context: BindingContext, traits: int = 0) -> int:
        index = self.add_definition(node, context.name, traits, context.parent)
        definition = self.definitions[index]
        outer = self.this, self.type_parameters, self._yields, self.loops
        self._yields, self.loops = [], 0
        if node.type != "arrow_function":
            self.this = context.this or This(index)
        self.enter(index)
        self.add_type_parameters(node, index)
        lone = node.child_by_field_name("parameter")
        for parameter in [lone] if lone else parts(node.child_by_field_name("parameters")):
            self._parameter(parameter, context.declared, None if definition.parameters else context.given)
        definition.declared = self.field(node, "return_type")
        body = node.child_by_field_name("body")
        if body is not None and body.type == "statement_block":
            for statement in body.named_children:
                self.visit(statement)
        else:
            self.add_return(value := self.visit(body))
            if type(value) is Imported and self.is_dynamic(value) and (node.parent or node).type in _TAKES_A_LOADER:
                self.member_of(value, "default", node)  # This notes a use of it.
        self.leave()
        if self._yields:
            definition.returns = (Items(tuple(self._yields), ordered=False),)
        self.this, self.type_parameters, self._yields, self.loops = outer
        return index

    def _parameter(self, node: Node, function_type: Expression | None, module: Expression | None) -> None:
        pattern, given, declared, decorators = node, None, None, []
        if node.type == "assignment_pattern":
            pattern, given = node.children[0], node.child_by_field_name("right")
        elif node.type.endswith("_parameter"):
            pattern, given = node.child_by_field_name("pattern") or node, node.child_by_field_name("value")
            declared, decorators = self.field(node, "type"), node.children_by_field_name("decorator")
        if pattern.type == "this":
            self.this = typed(declared) or self.this
            return
        function = self.definitions[self.owner]
        if declared is None and function_type is not None:
            declared = _parameter_type(function_type, len(function.parameters))
        is_rest = pattern.type == "rest_pattern"
        pattern = pattern.children[-1] if is_rest else pattern
        name = self.text(pattern) if pattern.type == "identifier" else ""
        is_optional = given is not None or node.type == "optional_parameter"
        parameter = Parameter(name, declared, self.named(given, name), is_rest, is_optional, self.decorate(decorators))
        argument = self.add_parameter(parameter, node)
        if isinstance(parameter.default, Name | Defined | Text | Number):
            is_code = isinstance(parameter.default, Name | Defined)
            held = self.default(argument, None, parameter.default, node)
            parameter.default = self.otherwise((), held, argument) if is_code else held
        if not name or module:
            self.unpack(pattern, module or argument, lambda at, value: self.declare(self.text(at), value, at))
        elif function.traits & Trait.CONSTRUCTOR and any(child.type in _MAKES_A_FIELD for child in node.children):
            self.add_member(function.parent, name, self.binding(argument, node, declared, parameter.decorators))

    def decorate(self, decorators: list[Node], definition: int | None = None) -> tuple[int, ...]:
        if not decorators:
            return ()
        calls, first = [], len(self.calls)
        for decorator in decorators:
            written = next(reversed(parts(decorator)), None)
            if written is not None and written.type == "call_expression":
                made = self.on_call_expression(written, CallKind.DECORATOR)
            else:
                subject = [] if definition is None else [Defined(definition)]
                made = self.call(decorator, self.visit(written), subject, kind=CallKind.DECORATOR)
            if type(made) is Result:
                calls.append(made.call)
        self.credit_calls(first, self.owner if definition is None else definition)
        return tuple(calls)

    def on_return_statement(self, node: Node) -> None:
        self.add_return(self.visit_children(node))

    def on_yield_expression(self, node: Node) -> None:
        value = self.visit_children(node)
        self._yields.append(Spread(value) if any(child.type == "*" for child in node.children) else value)

    def on_object(self, node: Node) -> Expression:
        context = self.contexts.pop(node.id, NO_CONTEXT)
        prefix = f"{context.name}." if context.name not in ("", "default") else ""
        is_prototype = context.parent is not None and not context.name
        has_this = is_prototype or context.shares_this
        component = self.hold(None, node) if not has_this and self._is_component(node) else None
        needs_this = not (has_this or component) and self.has_function(node, METHODS)
        itself = self.hold(None, node) if needs_this else None
        this = context.this if has_this else component or itself
        members: dict[str | None, Expression | None] = {}
        unnamed: list[Expression | None] = []
        bases: list[Expression] = []
        for child in node.named_children:
            kind = child.type
            if kind == "shorthand_property_identifier":
                members[self.text(child)] = self.visit(child)
            elif kind == "spread_element" and (base := self.visit_children(child)) is not None:
                if members:  # What is spread wins over what stands before it.
                    bases.append(Record(tuple(members), tuple(members.values())))
                    members = {}
                bases.append(base)
            elif kind in ("pair", "method_definition"):
                written = child.child_by_field_name("key" if kind == "pair" else "name")
                key = self.property_name(written)
                name = key if written is None or written.type == "property_identifier" else as_name(key)
                declared = type_of(attribute(typed(context.declared), name)) if name and context.declared else None
                inner = BindingContext(
                    prefix + shown(name) if name else "",
                    this,
                    context.parent,
                    declared,
                    shares_this=component is not None and key in _SHARE_THIS,
                )
                if key == HOLDS_ELEMENT and kind == "pair":
                    value = self.keeping_elements(partial(self.visit_as, child.child_by_field_name("value"), inner))
                elif kind == "pair":
                    value = self.visit_as(child.child_by_field_name("value"), inner)
                else:
                    words = {each.type for each in child.children}
                    traits = Trait.GETTER * ("get" in words) | Trait.SETTER * ("set" in words)
                    value = Defined(self.function(child, inner, traits))
                    if "set" in words:
                        continue
                    if "get" in words:
                        value = self.call(child, value, kind=CallKind.IMPLICIT)
                if not is_prototype:
                    self.note_inline(value, child)
                if key is None:
                    unnamed.append(value)
                elif key == "__proto__" and value is not None:
                    bases.insert(0, value)
                else:
                    members[key] = value
        keys, values = (*members, *[None] * len(unnamed)), (*members.values(), *unnamed)
        record = placed_record(node, keys, values, bases)
        if component is not None:
            itself = self.hold(None, node)
            self.bindings[component.bindings[0]].value = self._component(itself, members, node)
        if itself is None:
            return record
        self.bindings[itself.bindings[0]].value = record
        return itself

    def _is_component(self, literal: Node) -> bool:
        """Whether an object literal holds a component's options, as in Vue's `{ methods: {…}, computed: {…} }`."""
        if not _COMPONENT_SIGN.search(self.text(literal)):
            return False
        pairs = (each for each in literal.named_children if each.type == "pair" and each.children[-1].type == "object")
        return any(self.field_text(each, "key") in ("methods", "computed") for each in pairs)

    def _component(self, options: Name, members: dict[str | None, Expression | None], at: Node) -> Record:
        """The `this` of a component: it has its own methods and its mixins', and its computed values as getters."""
        computed = self.held(members.get("computed"))
        written = zip(computed.keys, computed.values, strict=True) if type(computed) is Record else ()
        getters = {
            key: self.run_on_access(it, key, at) for key, it in written if type(it) is Defined and key and as_name(key)
        }
        mixed_in = attribute(element(members.get("mixins")), "methods")
        methods = members.get("methods") and Attribute(options, "methods")
        return Record(tuple(getters), tuple(getters.values()), tuple(filter(None, (options, mixed_in, methods))))


def shown(key: str) -> str:
    """A property's key as it is displayed, without the prefix that tells the number `1` from the string `"1"`."""
    return key[1:] if is_position(key) else key


def _parameter_type(function_type: Expression, position: int) -> Expression | None:
    """The type of one parameter, taken from the type declared for the whole function."""
    match function_type:
        case Index(Name(name=name) | Attribute(name=name), (props,)) if name.removeprefix(TYPE) in _COMPONENT_TYPES:
            return None if position else props
    return type_of(Attribute(Typed(function_type), parameter_key(position)))
