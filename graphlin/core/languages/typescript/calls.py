"""Walks JavaScript's calls into facts, following the built-in methods that change a list or an object."""

import re
from collections.abc import Sequence
from functools import cached_property

from tree_sitter import Node

from graphlin.core.extract.walker import parts
from graphlin.core.facts.expressions import (
    MODULE,
    Argument,
    Attribute,
    Either,
    Expression,
    Index,
    Items,
    Name,
    Number,
    Record,
    Spread,
    Text,
    This,
    Typed,
)
from graphlin.core.facts.file import CallKind
from graphlin.core.languages.typescript.annotations import type_of
from graphlin.core.languages.typescript.assignments import ScriptAssignmentWalker
from graphlin.core.languages.typescript.declarations import BindingContext
from graphlin.core.languages.typescript.expressions import as_name
from graphlin.core.languages.typescript.names import DYNAMIC, EXPECTED, MAP, REQUIRE

METHODS = frozenset({"method_definition", "function_expression", "generator_function"})
"""The functions with a `this` of their own."""
FUNCTIONS = METHODS | {"arrow_function"}
_FUNCTION_SIGN = re.compile(r"\(|=>")
_CREATED_REQUIRE = re.compile(r"\b(?:const|let|var) +([\w$]+) *= *(?:\w+\.)?createRequire\(")
_RECEIVERS = frozenset({"this", "null", "undefined"})
_DEFINING = frozenset({"defineProperty", "defineProperties", "set"})
_REORDERING = frozenset({"shift", "unshift", "splice", "reverse", "sort", "pop"})


class ScriptCallWalker(ScriptAssignmentWalker):
    """A base class of the TypeScript walker, which records calls and `new` expressions as facts."""

    loops = 0
    """How many loops lie around the code being walked."""

    @cached_property
    def _requires(self) -> set[str]:
        """The names of the functions that load a CommonJS module."""
        return {"require", *(_CREATED_REQUIRE.findall(self._characters) if "createRequire" in self._characters else ())}

    def on_call_expression(self, node: Node, kind: int = CallKind.PLAIN) -> Expression | None:
        function, listed = node.child(0) or node, node.child_by_field_name("arguments")
        # The grammar reads `await f<T>()` as a call of `await f`.
        while (form := function.type) == "await_expression" and function.named_child_count:
            function = function.named_children[-1]
        if form == "import" or (form == "identifier" and self.text(function) in self._requires):
            loaded = self.load(node, DYNAMIC if form == "import" else REQUIRE)
            if loaded is not None:
                return loaded
        callee = Name(form, MODULE) if form == "import" else self.visit(function)
        if type(callee) is Index and type(key := callee.keys[0]) is Text and (method := as_name(key.value)):
            callee = Attribute(callee.base, method)  # A string that is called names a method.
        is_tagged = listed is not None and listed.type != "arguments"
        written = [listed] if listed is not None and is_tagged else parts(listed)
        name = function.child_by_field_name("property") if form == "member_expression" else None
        if form in ("import", "super"):
            name = function
        if type(callee) is Attribute and callee.name == "assign" and self.is_global(callee.base, "Object"):
            return self._object_assign(written, node)
        if type(callee) is Attribute and callee.name == "then" and written and self.is_dynamic(callee.base):
            self.contexts.setdefault(written[0].id, BindingContext(given=callee.base))
        arguments = self._arguments(callee, written)
        if type(callee) is Attribute and callee.name == "apply" and len(written) == 2 and written[0].type in _RECEIVERS:
            arguments[1] = Spread(arguments[1])
        type_arguments = self.type_arguments(node) if node.child_count > 2 else ()
        result = self.call(node, callee, arguments, kind=kind, name=name, type_arguments=type_arguments)
        if type(callee) is Attribute and callee.name == "all" and arguments and self.is_dynamic(arguments[0]):
            return arguments[0]
        if len(arguments) == 2:
            self._inherit(self.calls[result.call].name, arguments, node)
        if type(callee) is Name and self.effects:
            self._apply_effects(callee, arguments, node)
        if type(callee) is Attribute and callee.name in _DEFINING:
            self._define(callee, arguments, node)
        if type(callee) is Attribute:
            return self._mutate(callee.base, callee.name, arguments, node) or result
        return result

    def on_new_expression(self, node: Node) -> Expression:
        constructor = node.child_by_field_name("constructor")
        callee, type_arguments = self.visit(constructor), self.type_arguments(node)
        arguments = self._arguments(callee, parts(node.child_by_field_name("arguments")))
        if not type_arguments and (literal := self._collection(callee, arguments)) is not None:
            return literal
        name = constructor and constructor.child_by_field_name("property")
        return self.call(node, callee, arguments, kind=CallKind.NEW, name=name, type_arguments=type_arguments)

    def _arguments(self, callee: Expression | None, written: list[Node]) -> list[Expression | None]:
        """Visit a call's arguments, giving each object literal the type of the parameter that it is passed for."""
        for position, each in enumerate(written) if type(callee) is Name and self.is_typed else ():
            if each.type == "object" and self.has_function(each, FUNCTIONS):
                expected = self.call(each, Name(EXPECTED, MODULE), [callee, Number(position)], kind=CallKind.IMPLICIT)
                self.contexts.setdefault(each.id, BindingContext(declared=type_of(expected)))
        return [self.visit(each) for each in written]

    def has_function(self, literal: Node, kinds: frozenset[str]) -> bool:
        """Whether any property of an object literal is a function, of one of these syntax node types."""
        if not _FUNCTION_SIGN.search(self.text(literal)):  # Far quicker than looking at each property.
            return False
        values = (each.children[-1] if each.type == "pair" else each for each in literal.named_children)
        return any(value.type in kinds for value in values)

    def _apply_effects(self, callee: Name, arguments: list[Expression | None], at: Node) -> None:
        """Replay a local function's assignments at a call, so that `set(obj, "run", f)` gives `obj.run` its value."""
        function = self.definition_of(callee)
        if function not in self.effects or self.definitions[function].parent != self.owner:
            return
        if Spread in map(type, arguments):
            return
        parameters = self.definitions[function].parameters

        def given(expression: Expression | None) -> Expression | None:
            bindings = expression.bindings if type(expression) is Name else ()
            source = self.bindings[bindings[0]].value if len(bindings) == 1 else None
            if type(source) is not Argument or source.definition != function:
                return expression
            if source.position < len(arguments) and not parameters[source.position].rest:
                return arguments[source.position]
            default = parameters[source.position].default
            return self.held(default.options[0] if type(default) is Either and default.falls_back else default)

        for effect in self.effects[function]:
            target, value = given(effect.target), given(effect.value)
            if type(target) is not Name or not self.scopes.local(target.name):
                continue
            if effect.key is None and target is effect.target and not target.bindings:
                self.assign(target.name, value, at)
            elif effect.key is not None and (target is not effect.target or not target.bindings):
                variable, key = self.scopes.use(target.name), self.property_key(given(effect.key))
                if key is not None and type(self.held(variable)) is Record:
                    self.set_property(variable, key, value, at, is_string=True)

    def _collection(self, callee: Expression | None, arguments: list[Expression | None]) -> Expression | None:
        """The literal that stands for `new Set(…)`, which is a list, or for `new Map(…)`, which is a record."""
        if self.is_global(callee, "Set"):
            return Items(tuple(map(Spread, arguments)), ordered=False)
        entries = arguments[0] if arguments else Items(())
        if not self.is_global(callee, "Map") or type(entries) is not Items:
            return None
        pairs = [each.items for each in entries.items if type(each) is Items and len(each.items) == 2]
        return Record((MAP, *(self.key(key) for key, _ in pairs)), (None, *(value for _, value in pairs)))

    def _mutate(
        self, base: Expression, method: str, arguments: Sequence[Expression | None], at: Node
    ) -> Expression | None:
        """Record what a method such as `push` or `pop` does to a variable, and give any item that it takes out."""
        if method in ("push", "add") and type(base) is Attribute and type(base.base) is This:
            if method == "push" or self._holds_list(base.base.definition, base.name):
                self.set_property(base.base, base.name, Items(tuple(arguments), ordered=False), at)
        elif type(base) is not Name or not base.name:
            return None
        elif method in ("push", "add"):
            for argument in arguments:
                self.add_item(base, argument, at)
        elif method == "set" and len(arguments) == 2 and type(held := self.held(base)) is Record:
            if MAP in held.keys:
                self.assign(base.name, Record((MAP, self.key(arguments[0])), (None, arguments[1]), (base,)), at)
        elif method in _REORDERING and type(held := self.held(base)) is Items and held.ordered:
            return self._reorder(base, held.items, method, arguments, at)
        return None

    def _reorder(
        self,
        variable: Name,
        items: tuple[Expression | None, ...],
        method: str,
        arguments: Sequence[Expression | None],
        at: Node,
    ) -> Expression | None:
        is_known = self.scopes.local(variable.name) and items and not any(type(item) is Spread for item in items)
        after = {"shift": items[1:], "pop": items[:-1], "reverse": items[::-1], "unshift": (*arguments, *items)}
        if is_known and method in after and not self.loops:
            self.assign(variable.name, Items(after[method]), at)
            return {"shift": items[0], "pop": items[-1], "reverse": Items(after[method])}.get(method)
        self.assign(variable.name, Items((Spread(variable), *arguments[2 * (method != "unshift") :]), False), at)
        return None

    def _holds_list(self, cls: int, name: str) -> bool:
        indices = (self.definitions[cls].members or {}).get(name, ())
        return any(type(self.bindings[index].value) is Items for index in indices)

    def _inherit(self, function: str, arguments: list[Expression | None], at: Node) -> None:
        child, parent = arguments
        if function == "inherits" and parent is not None:
            child, parent = child and Typed(child), Typed(parent)
        elif function != "setPrototypeOf":
            return
        if type(child) is Typed and (cls := self.definition_of(child.type)) is not None:
            self.set_prototype(cls, parent, at)
        elif type(child) is Name and parent is not None and type(self.held(child)) is Record:
            self.assign(child.name, Record((), (), (parent, child)), at)

    def _define(self, callee: Attribute, arguments: list[Expression | None], at: Node) -> None:
        """Record `Object.defineProperty(target, "key", { value })`, and its like, as an assignment."""
        target, key, last = [*arguments, None, None, None][:3]
        is_builtin = self.is_global(callee.base, "Object") or self.is_global(callee.base, "Reflect")
        if not is_builtin or type(target) is not Name or self.is_own_exports(target):
            return
        if type(self.held(target)) is Argument:  # That mostly wraps a library's method, which was saved just before.
            return
        listed = self.held(key)
        given = zip(listed.keys, listed.values, strict=True) if type(listed) is Record else [(self.key(key), last)]
        for name, value in given:
            if callee.name != "set":
                described = self.held(value)
                fields = dict(zip(described.keys, described.values, strict=True)) if type(described) is Record else {}
                if fields.keys().isdisjoint(("value", "get")):
                    continue
                value = fields.get("value")
            if name is not None:
                self.set_property(target, name, value, at, is_string=True)

    def _object_assign(self, written: list[Node], at: Node) -> Expression | None:
        target = self.visit(written[0]) if written else None
        cls = self.definition_of(target.type) if type(target) is Typed else None
        context = BindingContext() if cls is None else BindingContext("", This(cls), cls)
        sources = [source for each in written[1:] if (source := self.visit_as(each, context)) is not None]
        if cls is None and type(target) is This:
            cls = target.definition
        if cls is not None:
            for source in sources:
                self.mix_in(cls, source, at)
            return target
        if target is None or type(self.held(target)) is Record:
            merged = Record((), (), (*([target] if target else []), *sources))
            if type(target) is Name and target.name:
                self.assign(target.name, merged, at)
            return merged
        target = target if type(target) is Name or self.is_own_exports(target) else self.hold(target, at)
        for source in sources:
            if type(held := self.held(source)) is Record:
                for key, value in zip(held.keys, held.values, strict=True):
                    self.set_property(target, key, value, at, is_string=True)
        return target
