"""Declarations, destructuring and assignment, as facts."""

from collections.abc import Callable

from attrs import frozen
from tree_sitter import Node

from graphlin.core.extract.expressions import (
    MODULE,
    Argument,
    Attribute,
    Defined,
    Expression,
    Index,
    Items,
    Name,
    Record,
    Result,
    Spread,
    This,
    Typed,
    either,
    item_at,
    record_key,
)
from graphlin.core.extract.facts import FileFacts
from graphlin.core.extract.walker import parts
from graphlin.core.languages.typescript.defaults import Default, drop_unused
from graphlin.core.languages.typescript.expressions import ExpressionWalker, is_position, positions
from graphlin.core.languages.typescript.names import ASSIGNED, MIXED_IN

_NAMEABLE = frozenset({"arrow_function", "function_expression", "generator_function", "class", "object"})
_AROUND = frozenset({"parenthesized_expression", "as_expression", "satisfies_expression", "non_null_expression"})
_WRAPPERS = frozenset({"memo", "forwardRef", "useCallback", "observer", "cache", "freeze", "debounce", "throttle"})
"""A function written inside one of these, or inside `wrap(async …)`, takes the name that the result is bound to."""

Bind = Callable[[Node, Expression | None], None]


@frozen
class Role:
    """What its surroundings say of a function, class or object that is about to be visited."""

    name: str = ""
    this: Expression | None = None
    parent: int | None = None
    declared: Expression | None = None


class AssignmentWalker(ExpressionWalker):
    def __init__(self, path: str, masked: bytes) -> None:
        super().__init__(path, masked)
        self.roles: dict[int, Role] = {}
        """By the id of the node."""
        self._defaults: list[Default] = []
        self._assigned: set[tuple[object, ...]] = set()

    def named(self, node: Node | None, name: str) -> Expression | None:
        return self.visit_as(node, Role(name))

    def visit_as(self, node: Node | None, role: Role) -> Expression | None:
        inner = node
        while inner is not None and (kind := inner.type) not in _NAMEABLE:
            if kind == "assignment_expression":
                inner = inner.child_by_field_name("right")
            elif kind == "call_expression" and self._is_wrapper(inner):
                inner = next(iter(parts(inner.child_by_field_name("arguments"))), None)
            else:
                inner = next(iter(parts(inner)), None) if kind in _AROUND else None
        if inner is not None:
            self.roles.setdefault(inner.id, role)
        return self.visit(node)

    def _is_wrapper(self, call: Node) -> bool:
        callee, last = call.children[0], call.children[-1]
        if callee.type != "identifier":
            return self.field_text(callee, "property") in _WRAPPERS
        is_handler = last.named_child_count == 1 and self.between(last.start_byte, last.start_byte + 6) == "(async"
        return is_handler or self.text(callee) in _WRAPPERS

    # Declarations

    def on_lexical_declaration(self, node: Node) -> None:
        scope = self.scopes.body() if node.type == "variable_declaration" and not self.prefix[1] else None
        for child in node.named_children:
            target = child.child_by_field_name("name")
            if target is None:
                continue
            given, declared = child.child_by_field_name("value"), self.declared_type(child)
            if target.type != "identifier":
                value = self.visit(given)
                held = value if declared is None else self.hold(value, child, declared)
                self.unpack(target, held, lambda at, each: self.declare(self.text(at), each, at, scope=scope))
            elif given is not None or scope is None or self.text(target) not in scope.variables:
                name = self.text(target)
                self.declare(name, self.visit_as(given, Role(name, declared=declared)), child, declared, scope=scope)

    on_variable_declaration = on_using_declaration = on_lexical_declaration

    def declared_type(self, node: Node) -> Expression | None:
        """Leaves out `string` and the like where there is a value, which says more."""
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
            return either(value, default)
        source = value.base
        if type(source) is Argument:
            default = self.default(source, value.name, default, at)
        return Attribute(Record((), (), (Record((value.name,), (default,)), source)), value.name)

    def default(self, argument: Argument, key: str | None, value: Expression, at: Node) -> Name:
        """A default that may be a function."""
        held = self.hold(value, at)
        self._defaults.append(Default(argument.definition, argument.position, key, held.bindings[0]))
        return held

    def facts(self, root: Node, blank: FileFacts) -> FileFacts:
        facts = super().facts(root, blank)
        drop_unused(self._defaults, self.bindings, self.calls, self.uses)
        return facts

    def _unpack_object(self, pattern: Node, value: Expression | None, bind: Bind) -> None:
        if isinstance(value, Record | Attribute | Index):
            value = self.hold(value, pattern)
        for child in parts(pattern):
            if child.type == "rest_pattern":
                self.unpack(child, value, bind)
            elif child.type == "pair_pattern":
                key = self.property_name(child.child(0))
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

    # Assignment

    def on_assignment_expression(self, node: Node) -> Expression | None:
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        if left is None or right is None:
            return None

        def visit_right(role: Role) -> Expression | None:
            value = self.visit_as(right, role)
            is_shared = type(value) is Record and node.parent is not None and node.parent.type != "expression_statement"
            return self.hold(value, node) if is_shared else value

        if left.type in ("member_expression", "subscript_expression"):
            return self._assign_property(left, visit_right)
        value = visit_right(Role(self.text(left) if left.type == "identifier" else ""))
        if right.type not in ("null", "undefined"):  # Other functions still see what it held before.
            self.unpack(left, value, self.assign_to)
        return value

    def on_augmented_assignment_expression(self, node: Node) -> Expression | None:
        left, operator = node.children[0], self.field_text(node, "operator")
        if operator in ("||=", "??=", "&&="):
            values: list[Expression | None] = []
            self.scopes.branch([node], lambda arm: values.append(self.on_assignment_expression(arm)))
            return values[0]
        total = self.concatenation([self.visit(left), self.field(node, "right")])
        if operator == "+=" and left.type == "identifier":
            self.assign(self.text(left), total, left)
        return None

    def assign_to(self, target: Node, value: Expression | None) -> None:
        if target.type in ("member_expression", "subscript_expression"):
            self._assign_property(target, lambda role: value)
        elif (name := self.text(target)) == "exports" and self.scopes.visible(name) is None:
            return
        elif self.owner == MODULE and self.scopes.visible(name) is None:
            self.declare(name, value, target, scope=self.scopes.module)
        else:
            self.assign(name, value, target)

    def _assign_property(self, target: Node, visit: Callable[[Role], Expression | None]) -> Expression | None:
        base, index = self.visit(target.child(0)), target.child_by_field_name("index")
        key = self.property_key(self.visit(index)) if index else self.field_text(target, "property")
        if key == "exports" and self.is_global(base, "module"):
            value: Expression | None = self.hold(visit(Role("default")), target)
            self.export(ASSIGNED, value, target)
            return value
        if key == "prototype" and (cls := self.definition_of(base)) is not None:
            value = visit(Role("", This(cls), cls))
            self.set_prototype(cls, value, target)
            return value
        cls = self.definition_of(base.type) if type(base) is Typed else None
        if cls is not None:
            value = visit(Role(key or "", This(cls), cls))
        elif type(base) is Name and key:
            value = visit(Role(f"{base.name}.{key}".lstrip("."), self.scopes.use_later(base.name)))
        else:
            value = visit(Role(key or "", base))
        self.set_property(This(cls) if cls is not None else base, key, value, target)
        return value

    def set_property(self, base: Expression | None, key: str | None, value: Expression | None, at: Node) -> None:
        if key is not None and self.is_own_exports(base):
            self.export(key, value, at)
        elif key is not None and type(base) is This:
            if value is not None:
                self.add_member(base.definition, key, self.binding(value, at))
        elif not self._update_literal(base, key, value, at) and key is not None:
            self.store(base, key, value, at)

    def _update_literal(self, base: Expression | None, key: str | None, value: Expression | None, at: Node) -> bool:
        """Give the variable a new literal, if this hides an earlier value from the code below or has no known key.

        A new property is only stored, so that the object stays the one that its aliases and exports hold.
        """
        path, root = [key], base
        while isinstance(root, Attribute | Index):
            path.append(root.name if isinstance(root, Attribute) else self.key(root.keys[0]))
            root = root.base
        if type(root) is not Name or not root.name:
            return False
        held = self.held(root)
        if type(held) is Items and root is base and (key is None or is_position(key)):
            if held.ordered and key == record_key(len(held.items)):
                self.add_item(base, value, at)
            else:
                self.set_item(base, key, value, at)
            return True
        if type(held) is not Record:
            return False
        is_new = (root.bindings, *path) not in self._assigned and not _has_path(held, path[::-1])
        self._assigned.add((root.bindings, *path))
        if key is not None and (is_new or self.scopes.local(root.name) is None):
            return False
        if self.scopes.local(root.name) is None:
            self.assign(root.name, Record((None,), (value,)) if root is base else None, at)
            return True
        for name in path:
            value = Record((name,), (value,), (base,) if base else ())
            base = base.base if isinstance(base, Attribute | Index) else None
        self.assign(root.name, value, at)
        return True

    # Prototypes

    def definition_of(self, expression: Expression | None) -> int | None:
        held = self.held(expression)
        return held.definition if type(held) is Defined else None

    def set_prototype(self, cls: int, prototype: Expression | None, at: Node) -> None:
        if type(prototype) is Result and (call := self.calls[prototype.call]).callee is not None:
            prototype = call.arguments[0] if call.name == "create" and call.arguments else Typed(call.callee)
        if type(prototype) is Typed:
            self.definitions[cls].bases += (prototype.type,)
        else:
            self.mix_in(cls, prototype, at)

    def mix_in(self, cls: int, source: Expression | None, at: Node) -> None:
        members, held = self.definitions[cls].members or {}, self.held(source)
        for key in held.keys if type(held) is Record and self.owner == self.definitions[cls].parent else ():
            members.pop(key or "", None)
        if source is not None:
            self.add_member(cls, MIXED_IN, self.binding(source, at))


def _has_path(literal: Expression | None, path: list[str | None]) -> bool:
    if not path:
        return True
    if type(literal) is not Record:
        return False
    pairs = zip(literal.keys, literal.values, strict=True)
    return bool(literal.bases) or any(key == path[0] and _has_path(value, path[1:]) for key, value in pairs)
