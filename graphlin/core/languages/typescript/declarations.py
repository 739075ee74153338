"""Walks JavaScript's variable declarations and destructuring into facts."""

from collections.abc import Callable
from functools import partial

from msgspec import Struct
from tree_sitter import Node

from graphlin.core.extract.scopes import Scope
from graphlin.core.extract.uses import TableSizes
from graphlin.core.extract.walker import parts
from graphlin.core.facts.expressions import (
    MODULE,
    Argument,
    Attribute,
    Defined,
    Expression,
    Index,
    Items,
    Name,
    Record,
    Spread,
    Text,
    item_at,
)
from graphlin.core.facts.file import FileFacts
from graphlin.core.languages.typescript.defaults import Default, drop_unused
from graphlin.core.languages.typescript.expressions import positions
from graphlin.core.languages.typescript.jsx import ScriptJsxWalker
from graphlin.core.languages.typescript.providers import provider_keys

_NAMEABLE = frozenset({"arrow_function", "function_expression", "generator_function", "class", "object"})
_AROUND = frozenset({"parenthesized_expression", "as_expression", "satisfies_expression", "non_null_expression"})
_WRAPPERS = frozenset({"memo", "forwardRef", "useCallback", "observer", "cache", "freeze", "debounce", "throttle"})
"""A function written inside one of these, or inside `wrap(async …)`, takes the name that the result is bound to."""

Bind = Callable[[Node, Expression | None], None]


class BindingContext(Struct, frozen=True):
    """The name, `this` and type that the surrounding code gives to a function, class or object literal."""

    name: str = ""
    this: Expression | None = None
    parent: int | None = None
    declared: Expression | None = None
    given: Expression | None = None
    """A function's first argument, where that is surely a module."""
    shares_this: bool = False
    """Whether an object literal's methods have this `this`, and not the literal itself."""


class ScriptDeclarationWalker(ScriptJsxWalker):
    """A base class of the TypeScript walker, which records the variables that `const`, `let` and `var` declare."""

    def __init__(self, path: str, source: bytes) -> None:
        super().__init__(path, source)
        self.contexts: dict[int, BindingContext] = {}
        """By the id of the node."""
        self._defaults: list[Default] = []

    def named(self, node: Node | None, name: str) -> Expression | None:
        return self.visit_as(node, BindingContext(name))

    def visit_as(self, node: Node | None, context: BindingContext) -> Expression | None:
        inner = node
        while inner is not None and (kind := inner.type) not in _NAMEABLE:
            if kind == "assignment_expression":
                inner = inner.child_by_field_name("right")
            elif kind == "call_expression" and self._is_wrapper(inner):
                inner = next(iter(parts(inner.child_by_field_name("arguments"))), None)
            else:
                inner = next(iter(parts(inner)), None) if kind in _AROUND else None
        if inner is not None:
            self.contexts.setdefault(inner.id, context)
        return self.visit(node)

    def _is_wrapper(self, call: Node) -> bool:
        callee = call.child(0) or call
        if callee.type != "identifier":
            return self.field_text(callee, "property") in _WRAPPERS
        last = call.children[-1]
        is_handler = last.named_child_count == 1 and self.between(last.start_byte, last.start_byte + 6) == "(async"
        return is_handler or self.text(callee) in _WRAPPERS

    def on_lexical_declaration(self, node: Node) -> None:
        scope = self.scopes.body() if node.type == "variable_declaration" and not self.prefix[1] else None
        is_top_level = self.owner == MODULE and (self.scopes.current is self.scopes.module or bool(self.prefix[1]))
        for child in node.named_children:
            target = child.child_by_field_name("name")
            if target is None:
                continue
            since = self.sizes() if is_top_level else None
            given, declared = child.child_by_field_name("value"), self.declared_type(child)
            if target.type != "identifier":
                value = self.visit(given)
                held = value if declared is None else self.hold(value, child, declared)
                self.unpack(target, held, partial(self._declare_part, scope, since, since and self.sizes()))
            elif given is not None or scope is None or self.text(target) not in scope.variables:
                name = self.text(target)
                value = self.visit_as(given, BindingContext(name, declared=declared))
                is_alias = type(value) is Name and isinstance(self.held(value), Items | Record) and declared is None
                original = self.scopes.local(value.name) if is_alias and type(value) is Name else None
                self.declare(name, value, child, declared, scope=scope)
                if since is not None:
                    self.name_constant(name, child, since)
                if original is not None:
                    self.scopes.share(name, original, scope or self.scopes.current)

    on_variable_declaration = on_using_declaration = on_lexical_declaration

    def _declare_part(
        self,
        scope: Scope | None,
        since: TableSizes | None,
        until: TableSizes | None,
        at: Node,
        value: Expression | None,
    ) -> None:
        self.declare(self.text(at), value, at, scope=scope)
        if since is not None:
            self.name_constant(self.text(at), at, since, until)

    def declared_type(self, node: Node) -> Expression | None:
        """A declaration's type annotation, or None for `x: string = "a"`, where the value says more than the type."""
        annotation = node.child_by_field_name("type")
        if annotation is None or (
            annotation.children[-1].type == "predefined_type" and node.child_by_field_name("value") is not None
        ):
            return None
        return self.visit(annotation)

    def unpack(self, target: Node | None, value: Expression | None, bind: Bind) -> None:
        if target is None:
            return
        kind = target.type
        if kind in ("assignment_pattern", "object_assignment_pattern"):
            left = target.children[0]
            default = self.named(target.child_by_field_name("right"), self.text(left) * (left.child_count == 0))
            self.unpack(left, self._or_default(value, default, target), bind)
        elif kind == "object_pattern":
            self._unpack_object(target, value, bind)
        elif kind == "array_pattern":
            self._unpack_array(target, value, bind)
        elif kind in _AROUND or kind == "rest_pattern":
            self.unpack(next(iter(parts(target)), None), value, bind)
        else:
            bind(target, value)

    def _or_default(self, value: Expression | None, default: Expression | None, at: Node) -> Expression | None:
        if isinstance(value, Name | Defined):  # An item of a literal list.
            return value
        if type(value) is not Attribute or not isinstance(default, Name | Defined):
            return self.otherwise([value], default, value)
        source = value.base
        if type(source) is Argument:
            default = self.default(source, value.name, default, at)
        default = self.otherwise((), default, source)
        return Attribute(Record((), (), (Record((value.name,), (default,)), source)), value.name)

    def default(self, argument: Argument, key: str | None, value: Expression, at: Node) -> Name:
        """Record a parameter's default value, as in `run = fallback`, so that it can be dropped if no call uses it."""
        held = self.hold(value, at)
        self._defaults.append(Default(argument.definition, argument.position, key, held.bindings[0]))
        return held

    def facts(self, root: Node, blank: FileFacts) -> FileFacts:
        facts = super().facts(root, blank)
        drop_unused(self._defaults, self.bindings, self.calls, self.uses)
        facts.directives = self.directives
        facts.provides += tuple((key, self.path) for key in provider_keys(self.calls))
        self.mark_types()
        return facts

    def _unpack_object(self, pattern: Node, value: Expression | None, bind: Bind) -> None:
        if isinstance(value, Record | Attribute | Index):
            value = self.hold(value, pattern)
        for child in parts(pattern):
            if child.type == "rest_pattern":
                self.unpack(child, value, bind)
            elif child.type == "pair_pattern":
                key = self.property_name(child.child(0))
                if key and child.children[0].type != "property_identifier":
                    self.unpack(child.children[-1], value and Index(value, (Text(key),)), bind)
                else:
                    self.unpack(child.children[-1], self.member_of(value, key, child) if key else None, bind)
            else:
                self.unpack(
                    child, self.member_of(value, self.text(child.child(0) if child.child_count else child), child), bind
                )

    def _unpack_array(self, pattern: Node, value: Expression | None, bind: Bind) -> None:
        held = self.held(value)
        is_known = type(held) is Items and held.ordered and not any(type(item) is Spread for item in held.items)
        known = held.items if is_known and type(held) is Items else None
        for position, target in enumerate(positions(pattern)):
            if target is not None and target.type == "rest_pattern":
                rest = Items(known[position:]) if known else Items((Spread(value),), False) if not position else None
                self.unpack(target, rest, bind)
            elif known is not None:
                self.unpack(target, known[position] if position < len(known) else None, bind)
            else:
                self.unpack(target, item_at(value, position), bind)
