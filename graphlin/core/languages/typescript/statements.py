"""Walks JavaScript's control flow into facts."""

import re

from tree_sitter import Node

from graphlin.core.extract.scopes import Narrowing
from graphlin.core.extract.walker import end_line_of, parts
from graphlin.core.facts.expressions import JOB_CASE, MODULE, Element, Expression, Name, either
from graphlin.core.facts.file import CallKind
from graphlin.core.languages.typescript.classes import ScriptClassWalker
from graphlin.core.languages.typescript.names import ITERATE

_ABSENT = re.compile(r"\((?:!(\w+)|(?:typeof )?(\w+) *(?:===? *(?:null|.?undefined.?)|!==? *.function.))\)")
"""A condition under which a variable is given its fallback."""
_JOB_NAME = re.compile(r"\(\w*([jJ]ob|[tT]ask)(\.name|Name)( as \w+)?\)")


class TypeScriptWalker(ScriptClassWalker):
    """Turns a TypeScript or JavaScript syntax tree into facts. It handles statements; its base classes, the rest."""

    def __init__(self, path: str, source: bytes) -> None:
        super().__init__(path, source)
        self._thrown: list[tuple[int, Expression | None]] = []
        """Within the innermost `try`, each with its function."""

    on_statement_block = ScriptClassWalker.visit_block

    def on_if_statement(self, node: Node) -> None:
        """Walk an `else if` ladder as one choice among its arms, since recursion would go as deep as it is long."""
        arms: list[Node | None] = []
        step: Node | None = node
        while step is not None and step.type == "if_statement":
            arms.append(step)
            step = next(reversed(parts(step.child_by_field_name("alternative"))), None)
        self.field(node, "condition")
        absent = _ABSENT.fullmatch(self.field_text(node, "condition"))
        tested = self.scopes.use(absent[1] or absent[2]) if absent and len(arms) == 1 and step is None else None

        def visit_arm(arm: Node | None) -> None:
            if arm is None or arm.type != "if_statement":
                self.visit(arm)
                return
            if arm != node:
                self.field(arm, "condition")
            narrowings = self._narrow(arm.child_by_field_name("condition"))
            self.field(arm, "consequence")
            self.scopes.widen(narrowings)

        self.scopes.branch([*arms, step], visit_arm, exhaustive=True)
        if tested is not None and len(tested.bindings) == 1 and (variable := self.scopes.local(tested.name)):
            for binding in (self.bindings[index] for index in variable.reaching if index not in tested.bindings):
                binding.value = self.otherwise([tested], binding.value, Name("", self.owner, tested.bindings))

    def _narrow(self, condition: Node | None) -> list[Narrowing]:
        """Treat `x` as a `C` in the code where `x instanceof C` holds."""
        while condition is not None and (
            condition.type == "parenthesized_expression" or self.field_text(condition, "operator") == "&&"
        ):
            condition = next(iter(parts(condition)), None)
        if condition is not None and self.field_text(condition, "operator") == "instanceof":
            subject, cls = condition.children[0], condition.children[-1]
            if subject.type == cls.type == "identifier" and (variable := self.scopes.local(self.text(subject))):
                return [self.scopes.narrow(variable, self.binding(None, subject, self.visit(cls)))]
        return []

    def on_for_in_statement(self, node: Node) -> None:
        source, value = self.field(node, "right"), None
        if source is not None and self.field_text(node, "operator") == "of":
            at = node.child_by_field_name("right") or node
            value = either(Element(source), self.call(at, Name(ITERATE, MODULE), [source], kind=CallKind.IMPLICIT))
        self.scopes.open()
        declares = node.child_by_field_name("kind") is not None
        self.unpack(node.child_by_field_name("left"), value, self._declare_here if declares else self.assign_to)
        self._loop(node)
        self.scopes.close()

    def on_for_statement(self, node: Node) -> None:
        self.scopes.open()
        self.field(node, "initializer")
        for counter in parts(node.child_by_field_name("initializer")):
            named = counter.child_by_field_name("name") or counter.child_by_field_name("left")
            given = counter.child_by_field_name("value") or counter.child_by_field_name("right")
            if named is not None and given is not None and given.type == "number":
                self.assign(self.text(named), None, named)
        self.on_while_statement(node)
        self.branch([node.child_by_field_name("increment")])
        self.scopes.close()

    def on_while_statement(self, node: Node) -> None:
        self.note_loop(node, self.field_text(node, "condition"))
        self.loops += 1
        self.field(node, "condition")
        self._loop(node)
        self.loops -= 1

    on_do_statement = on_while_statement

    def _loop(self, node: Node) -> None:
        self.loops += 1
        self.branch([node.child_by_field_name("body")])
        self.loops -= 1

    def on_update_expression(self, node: Node) -> None:
        counter = node.child_by_field_name("argument")
        if counter is not None and counter.type == "identifier":
            self.assign(self.text(counter), None, counter)
        else:
            self.update(counter)

    def on_switch_statement(self, node: Node) -> None:
        self.visit_children(node)
        if _JOB_NAME.fullmatch(self.field_text(node, "value")):
            for case in parts(node.child_by_field_name("body")):
                label = case.child_by_field_name("value")
                is_constant = label is not None and label.type in ("string", "identifier", "member_expression")
                self.call(case, None, [self.visit(label) if is_constant else None], kind=CallKind.IMPLICIT)
                self.calls[-1].name, self.calls[-1].end_line = JOB_CASE, end_line_of(case)

    def on_switch_body(self, node: Node) -> None:
        cases = parts(node)
        self.scopes.open()
        self.branch(cases, exhaustive=any(case.type == "switch_default" for case in cases))
        self.scopes.close()

    def on_throw_statement(self, node: Node) -> None:
        self._thrown.append((self.owner, self.visit_children(node)))

    def on_try_statement(self, node: Node) -> None:
        outer, self._thrown = self._thrown, []
        self.field(node, "body")
        thrown, self._thrown = [value for owner, value in self._thrown if owner == self.owner], outer
        handler = node.child_by_field_name("handler")
        if handler is not None:
            self.scopes.open()
            self.unpack(handler.child_by_field_name("parameter"), either(*thrown), self._declare_here)
            self.branch([handler.child_by_field_name("body")])
            self.scopes.close()
        self.field(node, "finalizer")

    def _declare_here(self, target: Node, value: Expression | None) -> None:
        self.declare(self.text(target), value, target)
