"""Walks Python's statements and definitions into facts."""

import re

from tree_sitter import Node

from graphlin.core.extract.scopes import Narrowing
from graphlin.core.extract.walker import MAX_COPIED, end_line_of, parts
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
    Spread,
    This,
    TypeArgument,
    attribute,
    element,
    item_at,
    typed,
)
from graphlin.core.facts.file import CallKind, Parameter, Trait
from graphlin.core.languages.python.expressions import any_of
from graphlin.core.languages.python.resolver import TOP
from graphlin.core.languages.python.types import PythonTypeWalker, is_named_type

_SEQUENCES = frozenset({"pattern_list", "tuple_pattern", "list_pattern", "tuple", "list", "expression_list"})
_GETTER = re.compile(r"(?i)\w*property|(cached|declared)_attr|computed_field|reify|lazy_attribute|getter")
"""The decorators that make a method a getter, such as `cached_property` and `hybrid_property`."""
_NOT_THE_DEFINITION = frozenset({"setter", "deleter", "overload", "expression", "comparator", "update_expression"})
"""Decorators of a definition that leaves its name's meaning to another."""
_PROTOCOL = re.compile(r"[(,]\s*(t\w*\.)?Protocol\b")
_LEAVING = frozenset({"return_statement", "raise_statement", "continue_statement", "break_statement"})
_IMPLICITLY_STATIC = frozenset({"__new__", "__init_subclass__", "__class_getitem__"})


class PythonWalker(PythonTypeWalker):
    """Turns a Python file's syntax tree into facts. It handles statements; its base classes, expressions and types."""

    def __init__(self, path: str, source: bytes) -> None:
        super().__init__(path, source)
        self._outer_names: set[tuple[int, str]] = set()
        self._yields: list[Expression | None] = []
        self._narrowings: list[Narrowing] = []
        """Those that last to the end of the current block."""

    # Imports

    def on_import_statement(self, node: Node) -> None:
        for child in node.children_by_field_name("name"):
            specifier, alias = self._aliased(child)
            imported = self.add_import(node, specifier)
            if not alias and "." in specifier:
                imported = self.add_import(node, specifier, style=TOP)
            self._bind(alias or specifier.partition(".")[0], imported, node)

    def on_import_from_statement(self, node: Node) -> None:
        specifier = "".join(self.field_text(node, "module_name").split())
        names = node.children_by_field_name("name")
        if not names:
            self.add_import(node, specifier, wildcard=True)
        for child in names:
            member, alias = self._aliased(child)
            self._bind(alias or member, self.add_import(node, specifier, member), child)

    def on_future_import_statement(self, node: Node) -> None:
        pass

    def _aliased(self, node: Node) -> tuple[str, str]:
        if node.type == "aliased_import":
            return self.field_text(node, "name"), self.field_text(node, "alias")
        return self.text(node), ""

    # Definitions

    def on_decorated_definition(self, node: Node) -> None:
        first = len(self.calls)
        decorators = [(child, self.visit_children(child)) for child in node.named_children if child.type == "decorator"]
        inner = node.child_by_field_name("definition")
        if inner is None:
            return
        names = {value.name for _, value in decorators if isinstance(value, Name | Attribute)}
        names |= {self.calls[value.call].name for _, value in decorators if type(value) is Result}
        index = self._class(inner) if inner.type == "class_definition" else self._function(inner, names)
        self.use_table.move(node, self.owner, index)
        self.definitions[index].decorators = tuple(
            self.call(child, value, [Defined(index)], kind=CallKind.DECORATOR).call for child, value in decorators
        )
        self.credit_calls(first, index)

    def on_function_definition(self, node: Node) -> None:
        self._function(node, set())

    def on_class_definition(self, node: Node) -> None:
        self._class(node)

    def on_lambda(self, node: Node, name: str | None = None) -> Expression:
        parameters = self._parameters(node)
        index = self.define(node, name)
        self.enter(index)
        self._declare_parameters(parameters)
        self.add_return(self.field(node, "body"))
        self.leave()
        return Defined(index)

    def _class(self, node: Node) -> int:
        name, listed = self.field_text(node, "name"), node.child_by_field_name("superclasses")
        outer_types, generics = self.type_parameters, self.add_type_parameters(node)
        bases, keywords = self.arguments(listed) if listed else ([], {})
        index = self._define_generic(node, name, Trait.CLASS, generics)
        self.definitions[index].bases = tuple(base for base in bases if base is not None)
        outer, self.method_of = self.method_of, None
        self.enter(index)
        for keyword, value in keywords.items():  # Such as `table=True`, under a name that no attribute can have.
            self.declare(f"{keyword}=", value, node)
        self.field(node, "body")
        self.leave()
        self.method_of, self.type_parameters = outer, outer_types
        if _PROTOCOL.search(self.text(listed)):
            self.offer_interface(index)
        self._bind(name, Defined(index), node)
        return index

    def _function(self, node: Node, decorators: set[str]) -> int:
        outer_types, generics = self.type_parameters, self.add_type_parameters(node)
        first, name, parameters = len(self.calls), self.field_text(node, "name"), self._parameters(node)
        is_method = self.scopes.current.is_class and "staticmethod" not in decorators
        is_static = "classmethod" in decorators or name in _IMPLICITLY_STATIC
        traits = Trait.RECEIVER if is_method and not is_static else 0
        traits |= Trait.CONSTRUCTOR if is_method and name == "__init__" else 0
        traits |= Trait.GETTER if is_method and any(map(_GETTER.fullmatch, decorators)) else 0
        traits |= Trait.SETTER if is_method and "setter" in decorators else 0
        declared = self.field(node, "return_type")
        index = self._define_generic(node, name, traits, generics)
        self.credit_calls(first, index)
        definition = self.definitions[index]
        outer = self.method_of, self._yields, outer_types
        self._yields = []
        self.enter(index)
        if is_method:
            self.method_of = This(definition.parent, is_static)
            if parameters and not parameters[0][0].rest:
                receiver, at = parameters.pop(0)
                self.receivers[len(self.bindings)] = self.method_of
                self.declare(receiver.name, self.method_of, at)
        self._declare_parameters(parameters)
        self.field(node, "body")
        self.leave()
        definition.declared = declared
        if self._yields and decorators & {"contextmanager", "asynccontextmanager", "fixture"}:
            definition.declared, definition.returns = None, tuple(each for each in self._yields if each is not None)
        elif self._yields:
            definition.returns = (Items(tuple(self._yields), ordered=False),)
        self.method_of, self._yields, self.type_parameters = outer
        if traits & Trait.SETTER:
            self.add_member(definition.parent, SETTER + name, self.binding(Defined(index), node))
        if not decorators & _NOT_THE_DEFINITION or self.scopes.local(name) is None:
            self._bind(name, Defined(index), node)
        return index

    def _define_generic(self, node: Node, name: str, traits: int, generics: list[TypeArgument]) -> int:
        index = self.define(node, name, traits)
        if "#" in self.text(node).rpartition("\n")[2]:  # The grammar counts the comments after a body as part of it.
            last = node
            while children := [child for child in last.children if not child.is_extra]:
                last = children[-1]
            self.definitions[index].end_line = end_line_of(last)
        for each in generics:
            each.definition = index
        return index

    def _parameters(self, node: Node) -> list[tuple[Parameter, Node]]:
        """Read a function's parameters. Do so before entering it, as their defaults belong to the scope around it."""
        found = []
        for child in parts(node.child_by_field_name("parameters")):
            named, declared, default = child, None, None
            if child.type.endswith("parameter"):
                named, declared, default = child.children[0], self.field(child, "type"), self.field(child, "value")
            written = self.text(named)
            if written != "/":
                is_rest = written.startswith("*")
                parameter = Parameter(written, None if is_rest else declared, default, is_rest, "default" in child.type)
                found.append((parameter, child))
        return found

    def _declare_parameters(self, parameters: list[tuple[Parameter, Node]]) -> None:
        for parameter, at in parameters:
            if parameter.name.startswith("**"):
                self.declare(parameter.name[2:], Record((), ()), at)
            else:
                parameter.name = parameter.name.lstrip("*")
                self.add_parameter(parameter, at)

    def on_return_statement(self, node: Node) -> None:
        self.add_return(self.visit_children(node))

    def on_yield(self, node: Node) -> None:
        value = self.visit_children(node)
        self._yields.append(Spread(value) if any(child.type == "from" for child in node.children) else value)

    # Assignment

    def on_block(self, node: Node) -> None:
        outer, self._narrowings = self._narrowings, []
        self.on_expression_statement(node)
        if self._narrowings:
            self.scopes.widen(self._narrowings)
        self._narrowings = outer

    def on_expression_statement(self, node: Node) -> None:
        for child in node.named_children:
            if child.type != "string":  # A docstring.
                self.visit(child)

    def on_assignment(self, node: Node) -> Expression | None:
        left, right = node.child(0) or node, node.child_by_field_name("right")
        since, declared = self.sizes() if self.owner == MODULE else None, self.field(node, "type")
        is_type = since is not None and is_named_type(self.field_text(node, "type"), self.text(right))
        while right is not None and right.type == "parenthesized_expression":
            right = parts(right)[0]
        if right is not None and right.type == "lambda" and left.type == "identifier":
            value: Expression | None = self.on_lambda(right, self.text(left))
        else:
            value = self.visit_type(right) if is_type and right else self.visit(right)
        if right is not None and right.type == "assignment" and right.descendant_count > MAX_COPIED:
            value = self.hold(value, right)  # Facts are stored as trees, so each target would get a copy.
        if type(declared) is Name and declared.name in ("TypeAlias", "Final", "ClassVar"):
            declared = None
        self.note_type_variable(left, value)
        if type(value) is Result and self.scopes.current.is_class and left.type == "identifier":
            value = self._property(value, left)
        if since is None or not _is_unconditional(node) or self.is_type_variable(left):
            self._assign(left, value, declared)
            return value
        until, first = self.sizes(), len(self.bindings)
        self._assign(left, value, declared)
        for name in (left,) if left.type == "identifier" else parts(left) if left.type in _SEQUENCES else ():
            variable = self.scopes.module.variables.get(written := self.text(name))
            if variable and variable.reaching[-1] >= first and written not in ("_", "__all__"):
                self.add_constant(written, node, since, until, is_type=is_type, binding=variable.reaching[-1])
        return value

    def _property(self, made: Result, target: Node) -> Expression:
        """The value of `name = property(get, set)` in a class's body. Any other call's result stays as it is."""
        call, name = self.calls[made.call], self.text(target)
        if call.name not in ("property", "cached_property"):
            return made
        given = dict(zip(("fget", "fset"), call.arguments, strict=False)) | (call.keywords or {})
        getter, setter = (
            self.value_of(each.name) if type(each) is Name else each for each in map(given.get, ("fget", "fset"))
        )
        if type(setter) is Defined:
            self.add_member(self.owner, SETTER + name, self.binding(self.run_on_access(setter, name, target), target))
        return self.run_on_access(getter, name, target) if type(getter) is Defined else made

    def on_augmented_assignment(self, node: Node) -> None:
        left = node.children[0]
        since, before = self.sizes(), self.visit(left)
        total = self.sum([before, self.field(node, "right")])
        if type(before) is Attribute:
            self.note_use(Attribute(before.base, SETTER + before.name), left)
            if self.text(left) == "sys.path":
                self.store(before.base, before.name, total, left)
        elif type(before) is Name and self.field_text(node, "operator") == "+=":
            self._assign(left, total)
            if self.owner == MODULE and any(self.bindings[at].constant for at in before.bindings):
                self.add_constant(before.name, node, since)

    def on_named_expression(self, node: Node) -> Expression | None:
        value = self.field(node, "value")
        self._bind(self.field_text(node, "name"), value, node)
        return value

    def on_conditional_expression(self, node: Node) -> Expression | None:
        first, *rest = parts(node)
        is_named = first.type == "named_expression"  # The grammar reads `a := b if c else d` as `(a := b) if c…`.
        values = [self.field(first, "value") if is_named else self.visit(first), *map(self.visit, rest)]
        value = any_of(values[0], values[-1])
        if is_named:
            self._bind(self.field_text(first, "name"), value, first)
        return value

    def on_as_pattern(self, node: Node) -> Expression | None:
        return self.visit(node.child(0))

    def on_type_alias_statement(self, node: Node) -> None:
        name, since = self.field_text(node, "left").partition("[")[0], self.sizes()
        self._bind(name, self.field(node, "right"), node)
        self.add_constant(name, node, since, is_type=True)

    def on_global_statement(self, node: Node) -> None:
        self._outer_names.update((self.owner, self.text(child)) for child in parts(node) if self.owner != MODULE)

    on_nonlocal_statement = on_global_statement

    def _bind(self, name: str, value: Expression | None, at: Node, declared: Expression | None = None) -> None:
        if self._outer_names and (self.owner, name) in self._outer_names:
            self.assign_outer(name, value, at)
        else:
            known = self.scopes.current.variables.get(name)
            self.declare(name, value, at, declared or (known.declared if known else None))

    def _assign(self, target: Node | None, value: Expression | None, declared: Expression | None = None) -> None:
        if target is None:
            return
        kind = target.type
        if kind == "identifier":
            self._bind(self.text(target), value, target, declared)
        elif kind == "attribute":
            base, name = self.visit(target.child(0)), self.field_text(target, "attribute")
            base = base.base if type(base) is Spread else base
            self.note_use(attribute(base, SETTER + name), target)
            if type(base) is This:
                self.add_member(base.definition, name, self.binding(value, target, declared))
            else:
                self.store(base, name, value, target)
        elif kind == "subscript":
            base, key = self.visit(target.child(0)), self.key(self.field(target, "subscript"))
            # An entry that is replaced by what it names, as in a table of lazy imports, would be its own source.
            is_shared = type(base) is Name and key is None and self.scopes.local(base.name) is None
            if not (is_shared and self._comes_from(value, self.text(target.child(0)))):
                self.set_item(base, key, value, target)
            if type(base) is Attribute and self.text(target.child(0)) == "sys.path":  # As in `sys.path[:0] = […]`.
                self.store(base.base, base.name, value, target)
            # A setting, as in `app.config["URL"]` or `app.conf["broker_url"]`.
            if type(base) is Attribute and key is not None and (key.isupper() or base.name == "conf"):
                self.store_item(base, key, value, target)
        elif kind in _SEQUENCES and not _is_only_parenthesized(target):
            self._unpack(parts(target), value)
        else:
            for child in parts(target):
                self._assign(child, value)

    def _comes_from(self, value: Expression | None, table: str) -> bool:
        """Whether a value is made from an entry of the dictionary with this name."""
        pending, seen = [value], set[Expression]()
        for each in (it for it in pending if it is not None and it not in seen and len(seen) < MAX_COPIED):
            seen.add(each)
            if type(each) is Name:
                pending += (self.bindings[at].value for at in each.bindings)
            elif type(each) is Result:
                pending += (self.calls[each.call].callee, *self.calls[each.call].arguments)
            elif isinstance(each, Attribute | Index):
                if type(each.base) is Name and each.base.name == table:
                    return True
                pending.append(each.base)
            elif type(each) is Items:
                pending += each.items
        return False

    def _unpack(self, targets: list[Node], value: Expression | None) -> None:
        known = value.items if type(value) is Items and value.ordered else ()
        known = () if any(type(item) is Spread for item in known) else known
        value = self.hold(value, targets[0]) if len(targets) > MAX_COPIED else value
        star = next((at for at, target in enumerate(targets) if self.text(target).startswith("*")), len(targets))
        for position, target in enumerate(targets):
            from_end = len(known) - len(targets) + position
            if position < star:
                self._assign(target, known[position] if position < len(known) else item_at(value, position))
            elif position == star:
                self._assign(target, Items(known[position : from_end + 1]) if known else None)
            else:
                self._assign(target, known[from_end] if from_end >= 0 and known else None)

    # Control flow

    def on_if_statement(self, node: Node) -> None:
        condition, others = node.child_by_field_name("condition"), node.children_by_field_name("alternative")
        self.visit(condition)

        otherwise: list[Narrowing] = []

        def visit_arm(arm: Node | None) -> None:
            if arm is None or arm.type == "else_clause":
                otherwise.extend(self.narrow(condition, holds=False))
                self.visit(arm)
                return
            if arm is not node:
                self.field(arm, "condition")
            narrowings = self.narrow(arm.child_by_field_name("condition"))
            first = len(self.imports)
            self.field(arm, "consequence")
            self.scopes.widen(narrowings)
            if len(self.imports) > first and self.field_text(arm, "condition").rpartition(".")[2] == "TYPE_CHECKING":
                for statement in self.imports[first:]:
                    statement.is_for_types = True

        has_else = bool(others) and others[-1].type == "else_clause"
        self.scopes.branch([node, *others] if has_else else [node, *others, None], visit_arm, exhaustive=True)
        if not otherwise:
            return
        leaves = not others and any(it.type in _LEAVING for it in parts(node.child_by_field_name("consequence"))[-1:])
        for narrowing in otherwise:  # It lasts if the other arm leaves, or gives the variable a new value.
            variable, binding, before = narrowing
            if leaves:
                self.scopes.rebind(variable, (binding,))
            if set(before).isdisjoint(variable.reaching):
                self._narrowings.append(narrowing)
            else:
                self.scopes.widen([narrowing])

    def on_assert_statement(self, node: Node) -> None:
        self.visit_children(node)
        self._narrowings += self.narrow(next(iter(parts(node)), None))

    def on_for_statement(self, node: Node) -> None:
        self.on_for_in_clause(node)
        self.on_while_statement(node)

    def on_for_in_clause(self, node: Node) -> None:
        self._assign(node.child_by_field_name("left"), element(self.field(node, "right")))

    def on_while_statement(self, node: Node) -> None:
        if condition := self.field_text(node, "condition"):
            self.note_loop(node, condition)
        self.field(node, "condition")
        self.branch([node.child_by_field_name("body")])
        self.branch([node.child_by_field_name("alternative")])

    def on_try_statement(self, node: Node) -> None:
        children = parts(node)
        self.field(node, "body")
        self.branch([child for child in children[1:] if child.type != "finally_clause"])
        if children[-1].type == "finally_clause":
            self.visit(children[-1])

    def on_except_clause(self, node: Node) -> None:
        for child in parts(node):
            if child.type == "as_pattern":
                self._assign(child.child_by_field_name("alias"), typed(self.visit(child.child(0))))
            else:
                self.visit(child)

    def on_with_item(self, node: Node) -> None:
        item = node.child_by_field_name("value")
        manager = self.visit(item)
        while item is not None and item.type in ("parenthesized_expression", "conditional_expression"):
            item = parts(item)[-1]  # The grammar lets `as` bind more tightly than these.
        if item is None or item.type != "as_pattern":
            return
        statement = node.parent and node.parent.parent
        method = "__aenter__" if statement and statement.children[0].type == "async" else "__enter__"
        self._assign(
            item.child_by_field_name("alias"), self.call(node, attribute(manager, method), kind=CallKind.IMPLICIT)
        )

    def on_match_statement(self, node: Node) -> None:
        for subject in node.children_by_field_name("subject"):
            self.visit(subject)
        self.branch(parts(node.child_by_field_name("body")))

    def on_case_pattern(self, node: Node) -> None:
        """Declare the names that a `case` pattern captures, with unknown values, so that they hide outer names."""
        if node.type == "identifier" or (node.type == "dotted_name" and node.named_child_count == 1):
            self._bind(self.text(node), None, node)
        elif node.type == "dotted_name":
            self.dotted_name("".join(self.text(node).split()), node)
        else:
            if node.type == "class_pattern":
                self.dotted_name("".join(self.text(node.child(0)).split()), node)
            for child in parts(node)[node.type in ("class_pattern", "keyword_pattern") :]:
                self.on_case_pattern(child)

    def on_list_comprehension(self, node: Node) -> Expression:
        body, *clauses = parts(node)
        self.scopes.open()
        for clause in clauses:
            self.visit(clause)
        value = self.visit_children(body) if body.type == "pair" else self.visit(body)
        self.scopes.close()
        return Record((None,), (value,)) if body.type == "pair" else Items((value,), ordered=False)

    on_set_comprehension = on_dictionary_comprehension = on_generator_expression = on_list_comprehension


def _is_unconditional(statement: Node) -> bool:
    """Whether top-level code defines the module's names, unlike a loop's body or a script's `__main__` block."""
    node = statement.parent
    while node is not None and node.type not in ("for_statement", "while_statement"):
        condition = node.child_by_field_name("condition")
        if condition is not None and b"__main__" in (condition.text or b""):
            return False
        node = node.parent
    return node is None


def _is_only_parenthesized(target: Node) -> bool:
    """Whether an assignment's target is just `(a)`, which the grammar takes for a tuple."""
    return target.type == "tuple_pattern" and len(parts(target)) == 1 and all(it.type != "," for it in target.children)
