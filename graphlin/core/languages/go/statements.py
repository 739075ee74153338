"""Records Go's statements as facts."""

from tree_sitter import Node

from graphlin.core.extract.structs import IMPLEMENTS
from graphlin.core.extract.walker import parts
from graphlin.core.facts.expressions import MODULE, Attribute, Expression, Index, Name, Result, Text, attribute, typed
from graphlin.core.languages.go import names
from graphlin.core.languages.go.expressions import GoExpressionWalker


class GoStatementWalker(GoExpressionWalker):
    on_block = GoExpressionWalker.visit_block

    def named(self, node: Node, name: str) -> Expression | None:
        """Visit an expression that is bound to a name. A function literal takes that name."""
        raise NotImplementedError

    def on_var_spec(self, node: Node) -> None:
        targets = [each for each in node.children_by_field_name("name") if each.is_named]
        declared = self.field(node, "type")
        for target, value in zip(targets, self._values(targets, node.child_by_field_name("value")), strict=True):
            if self.text(target) != "_":
                self.declare(self.text(target), value, node, declared)
            elif declared is not None and self.owner == MODULE:
                self.export(IMPLEMENTS, self.binding(value, node, declared))

    def on_const_declaration(self, node: Node) -> None:
        declared = None
        for spec in parts(node):
            if spec.child_by_field_name("value") is None:  # It repeats the line above.
                self.declare(self.field_text(spec, "name"), None, spec, declared)
            else:
                declared = self.field(spec, "type")
                self.on_var_spec(spec)

    def on_short_var_declaration(self, node: Node) -> None:
        targets = parts(node.child_by_field_name("left"))
        for target, value in zip(targets, self._values(targets, node.child_by_field_name("right")), strict=True):
            self._define(target, value)

    def on_assignment_statement(self, node: Node) -> None:
        targets, operator = parts(node.child_by_field_name("left")), self.field_text(node, "operator")
        for target, value in zip(targets, self._values(targets, node.child_by_field_name("right")), strict=True):
            if operator == "+=" and target.type == "identifier":
                before = self.use(target)
                declared = self.scopes.visible(self.text(target))
                is_typed = declared and type(declared.declared) is Name and declared.declared.name != "string"
                self._assign(target, None if is_typed else self.concatenation([before, value]))
            else:
                self._assign(target, value if operator == "=" else None)

    def on_receive_statement(self, node: Node) -> None:
        self._bind_each(node, [self.field(node, "right"), None])

    def on_range_clause(self, node: Node) -> None:
        ranged = self.field(node, "right")
        self._bind_each(node, [ranged and Index(ranged, (key,)) for key in (Text(names.KEY), None)])

    def on_if_statement(self, node: Node) -> None:
        self.scopes.open()
        self.field(node, "initializer")
        self.field(node, "condition")
        self.branch([node.child_by_field_name("consequence"), node.child_by_field_name("alternative")], True)
        self.scopes.close()

    def on_for_statement(self, node: Node) -> None:
        self.scopes.branch([node], self.visit_block)

    def on_expression_switch_statement(self, node: Node) -> None:
        self.scopes.open()
        self.field(node, "initializer")
        value = self.field(node, "value")
        alias = self.field_text(node, "alias")
        self.scopes.branch(
            [each for each in parts(node) if each.type.endswith("_case")], lambda case: self._case(case, alias, value)
        )
        self.scopes.close()

    on_type_switch_statement = on_select_statement = on_expression_switch_statement

    def _case(self, case: Node, alias: str, value: Expression | None) -> None:
        self.scopes.open()
        if alias:
            kinds = case.children_by_field_name("type")
            self.declare(alias, typed(self.visit(kinds[0])) if len(kinds) == 1 else value, case)
        self.visit_children(case)
        self.scopes.close()

    def _values(self, targets: list[Node], listed: Node | None) -> list[Expression | None]:
        written = parts(listed)
        if len(written) == len(targets):
            return [self.named(each, self.text(target)) for each, target in zip(written, targets, strict=True)]
        first = next(iter([self.visit(each) for each in written]), None)
        callee = self.calls[first.call].callee if type(first) is Result else None
        return [attribute(callee, names.result_name(at)) if at else first for at in range(len(targets))]

    def _bind_each(self, node: Node, values: list[Expression | None]) -> None:
        declares = any(child.type == ":=" for child in node.children)
        for target, value in zip(parts(node.child_by_field_name("left")), values, strict=False):
            (self._define if declares else self._assign)(target, value)

    def _define(self, target: Node, value: Expression | None) -> None:
        name = self.text(target)
        if name in self.scopes.current.variables:
            self._assign(target, value)
        elif name != "_":
            self.declare(name, value, target)

    def _assign(self, target: Node, value: Expression | None) -> None:
        """Record an assignment. An unknown value leaves what was known, since a variable's type never changes."""
        place = self.visit(target)
        if value is None:
            return
        if type(place) is Name and target.type == "identifier":
            self.assign(place.name, value, target)
        elif type(place) is Attribute:
            holder = self.scopes.visible(place.base.name) if type(place.base) is Name else None
            cls = self.own_type(holder.declared) if holder else None
            if cls is None:
                self.store(place.base, place.name, value, target)
            self.give_field(cls, place.name, value, target)
        elif type(place) is Index:
            self.set_item(place.base, self.key(place.keys[0]), value, target)
