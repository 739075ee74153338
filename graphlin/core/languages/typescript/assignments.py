"""Walks JavaScript's assignments to variables, properties and prototypes into facts."""

from collections.abc import Callable, Iterable

from attrs import frozen
from tree_sitter import Node

from graphlin.core.facts.expressions import (
    MODULE,
    SETTER,
    Attribute,
    Defined,
    Expression,
    Index,
    Items,
    Name,
    Record,
    Result,
    Text,
    This,
    Typed,
    record_key,
)
from graphlin.core.languages.typescript.declarations import BindingContext, ScriptDeclarationWalker
from graphlin.core.languages.typescript.expressions import as_name, is_position
from graphlin.core.languages.typescript.names import ASSIGNED, MIXED_IN
from graphlin.core.limits import Limit

EFFECTS = Limit(100, "properties set by one function")


@frozen
class Effect:
    """An assignment that a function always makes, such as `target[key] = value`, kept to replay at its calls."""

    target: Name
    key: Expression | None
    """None where the variable itself is assigned."""
    value: Name


class ScriptAssignmentWalker(ScriptDeclarationWalker):
    """A base class of the TypeScript walker, which records what assignments such as `a.b = c` store."""

    def __init__(self, path: str, source: bytes) -> None:
        super().__init__(path, source)
        self.effects: dict[int, list[Effect]] = {}
        """By function."""
        self._assigned: set[tuple[object, ...]] = set()

    def on_assignment_expression(self, node: Node) -> Expression | None:
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        if left is None or right is None:
            return None

        def visit_right(context: BindingContext) -> Expression | None:
            value = self.visit_as(right, context)
            is_shared = type(value) is Record and node.parent is not None and node.parent.type != "expression_statement"
            return self.hold(value, node) if is_shared else value

        if left.type in ("member_expression", "subscript_expression"):
            return self._assign_property(left, visit_right)
        value = visit_right(BindingContext(self.text(left) if left.type == "identifier" else ""))
        if right.type not in ("null", "undefined"):  # Other functions still see what it held before.
            self.unpack(left, value, self.assign_to)
        if left.type == "identifier" and self.scopes.local(self.text(left)) is None:
            self._note_effect(Name(self.text(left), self.owner), None, value, left)
        return value

    def on_augmented_assignment_expression(self, node: Node) -> Expression | None:
        left, operator = node.children[0], self.field_text(node, "operator")
        if operator in ("||=", "??=", "&&="):
            if operator != "&&=" and left.type == "identifier" and self.scopes.local(self.text(left)):
                before, given = self.visit(left), self.named(node.child_by_field_name("right"), self.text(left))
                self.assign(self.text(left), self.otherwise([before], given, before), left)
                return self.visit(left)
            values: list[Expression | None] = []
            self.scopes.branch([node], lambda arm: values.append(self.on_assignment_expression(arm)))
            return values[0]
        total = self.concatenation([self.update(left), self.field(node, "right")])
        if operator == "+=" and left.type == "identifier":
            self.assign(self.text(left), total, left)
        return None

    def update(self, target: Node | None) -> Expression | None:
        """Visit what is both read and assigned, as in `a.count += 1`."""
        value = self.visit(target)
        if target is not None and type(value) is Attribute:
            self.note_use(Attribute(value.base, SETTER + value.name), target)
        return value

    def assign_to(self, target: Node, value: Expression | None) -> None:
        if target.type in ("member_expression", "subscript_expression"):
            self._assign_property(target, lambda context: value)
        elif (name := self.text(target)) == "exports" and self.scopes.visible(name) is None:
            return
        elif self.owner == MODULE and self.scopes.visible(name) is None:
            self.declare(name, value, target, scope=self.scopes.module)
        else:
            self.scopes.unshare(name)
            self.assign(name, value, target)

    def _assign_property(self, target: Node, visit: Callable[[BindingContext], Expression | None]) -> Expression | None:
        base, index, since = self.visit(target.child(0)), target.child_by_field_name("index"), self.sizes()
        computed = self.visit(index)
        key = self.property_key(computed) if index else self.field_text(target, "property")
        if key == "exports" and self.is_global(base, "module"):
            value: Expression | None = self.hold(visit(BindingContext("default")), target)
            self.export(ASSIGNED, value, target)
            return value
        if base is not None and key and not index:
            self.note_use(Attribute(base, SETTER + key), target)
        if key == "prototype" and (cls := self.definition_of(base)) is not None:
            value = visit(BindingContext("", This(cls), cls))
            self.set_prototype(cls, value, target)
            return value
        cls = self.definition_of(base.type) if type(base) is Typed else None
        name = as_name(key) if index else key
        if cls is not None:
            value = visit(BindingContext(name or "", This(cls), cls))
        elif type(base) is Name and name:
            value = visit(BindingContext(f"{base.name}.{name}".lstrip("."), self.scopes.use_later(base.name)))
        else:
            value = visit(BindingContext(name or "", base))
        if cls is None and self.owner != MODULE and type(base) is not This:  # As in `reader.onload = () => …`.
            self.note_inline(value, target)
        if cls is not None and key is not None:
            self._forget_members(cls, [key])
        elif index is None or computed is not None:
            self._note_effect(base, computed or Text(key), value, target)
        if key and not index and self.is_own_exports(base):
            self.export(key, value, target.parent or target, since)
            return value
        self.set_property(This(cls) if cls is not None else base, key, value, target, is_string=index is not None)
        return value

    def _note_effect(
        self, target: Expression | None, key: Expression | None, value: Expression | None, at: Node
    ) -> None:
        if self.owner != MODULE and type(target) is Name and type(value) is Name and _is_in_function_body(at):
            effects = self.effects.setdefault(self.owner, [])
            if EFFECTS.allows(len(effects) + 1):
                effects.append(Effect(target, key, value))

    def set_property(
        self, base: Expression | None, key: str | None, value: Expression | None, at: Node, *, is_string: bool = False
    ) -> None:
        """Record `base.key = value`. A key that may have been a string becomes a name only as an export or a member."""
        if key is not None and (self.is_own_exports(base) or type(base) is This):
            if (name := as_name(key) if is_string else key) is None:
                return
            if type(base) is This:
                self._set_field(base.definition, name, value, at)
            else:
                self.export(name, value, at)
        elif not self._update_literal(base, key, value, at) and key is not None:
            (self.store_item if is_string else self.store)(base, key, value, at)

    def _set_field(self, cls: int, key: str, value: Expression | None, at: Node) -> None:
        """Record `this.key = value` as a class member, and let a later assignment replace a function stored there."""
        name, definition = f"this.{key}", self.definitions[cls]
        is_sure = type(value) is Name and self.owner != MODULE and _is_in_function_body(at)
        if (variable := self.scopes.local(name)) is not None:
            if is_sure and definition.members and key in definition.members:
                definition.members[key] = tuple(it for it in definition.members[key] if it not in variable.reaching)
            self.assign(name, value, at)
        elif is_sure and self.definition_of(value) is not None:
            self.declare(name, value, at)
        elif value is not None:
            self.binding(value, at)
        if value is not None:
            self.add_member(cls, key, len(self.bindings) - 1)

    def _update_literal(self, base: Expression | None, key: str | None, value: Expression | None, at: Node) -> bool:
        """Apply `base[key] = value` to the object or array literal that a variable holds, and say if that was done.

        A new property is only stored, so that the object stays the one that its aliases and exports hold.
        """
        path, root = [key], base
        while isinstance(root, Attribute | Index):
            path.append(root.name if isinstance(root, Attribute) else self.key(root.keys[0]))
            root = root.base
        if type(root) is not Name or not root.name:
            return False
        held = self.held(root)
        if type(held) is Items and all(name is None or is_position(name) for name in path):
            if root is base and held.ordered and key == record_key(len(held.items)):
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

    def _forget_members(self, cls: int, names: Iterable[str | None]) -> None:
        """Drop a class's methods that are overwritten for certain, as by `C.prototype.name = other`."""
        definition = self.definitions[cls]
        if definition.members and self.owner == definition.parent and self.scopes.current is self.scopes.body():
            for name in names:
                definition.members.pop(name or "", None)

    def mix_in(self, cls: int, source: Expression | None, at: Node) -> None:
        if type(held := self.held(source)) is Record:
            self._forget_members(cls, held.keys)
        if source is not None:
            self.add_member(cls, MIXED_IN, self.binding(source, at))


def _has_path(literal: Expression | None, path: list[str | None]) -> bool:
    if not path:
        return True
    if type(literal) is not Record:
        return False
    pairs = zip(literal.keys, literal.values, strict=True)
    return bool(literal.bases) or any(key == path[0] and _has_path(value, path[1:]) for key, value in pairs)


def _is_in_function_body(target: Node) -> bool:
    """Whether the assignment is a statement of the body itself, and so lies in no branch."""
    node: Node | None = target
    for kind in ("assignment_expression", "expression_statement", "statement_block"):
        node = node.parent if node else None
        if node is None or node.type != kind:
            return False
    return (
        node is not None
        and node.parent is not None
        and any(word in node.parent.type for word in ("function", "method"))
    )
