"""Records Go's imports, types, functions and statements as facts."""

import re
from functools import cached_property
from posixpath import dirname

from tree_sitter import Node

from graphlin.core.extract.structs import DETACHED, IMPLEMENTS
from graphlin.core.extract.walker import parts
from graphlin.core.facts import expressions as syntax
from graphlin.core.facts.expressions import MODULE, Expression, attribute, either, typed
from graphlin.core.facts.file import CallKind, FileFacts, Parameter, Trait
from graphlin.core.languages.go import names
from graphlin.core.languages.go.expressions import GoExpressionWalker

_TAG = re.compile(r'(\w+):"([^"]*)"')

_BEFORE_CHANNEL = re.compile(r"\b(\w+)(?: +(?:<-)?|(?::| :?=) +make\()$")


class GoWalker(GoExpressionWalker):
    def facts(self, root: Node, blank: FileFacts) -> FileFacts:
        for child in root.named_children:  # Types first, since a method may stand above its own.
            if child.type == "type_declaration":
                self._define_types(child)
            elif child.type == "comment" and self.text(child).startswith(f"//{names.CONSTRAINT} "):
                blank.settings[names.CONSTRAINT] = self.text(child).partition(" ")[2].strip()
        return super().facts(root, blank)

    def exports(self) -> dict[str, tuple[int, ...]]:
        exports = {
            name: bindings
            for name, bindings in super().exports().items()
            if bindings and type(self.bindings[bindings[0]].value) is not syntax.Imported
        }
        folder = dirname(self.path)
        self.provides += [(names.name_key(folder, name), self.path) for name in exports if name[:1] != "<"]
        if not names.is_test_file(self.path):
            self.provides.append((names.package_key(folder), self.namespace))
        return exports

    def on_package_clause(self, node: Node) -> None:
        self.namespace = self.text(node.named_child(0))

    def on_import_spec(self, node: Node) -> None:
        path, alias = self.field_text(node, "path")[1:-1], self.field_text(node, "name")
        imported = self.add_import(node, path, wildcard=alias == ".", style=alias and "named")
        name = alias or names.likely_name(path)
        if not names.is_test_file(self.path):
            self.provides.append((names.importers_key(self.imports[-1].specifier), dirname(self.path)))
        if name not in (".", "_") and (alias or name not in self.scopes.module.variables):
            self.declare(name, imported, node)

    # Types

    def on_type_declaration(self, node: Node) -> None:
        self._define_types(node)
        self.visit_children(node)

    def on_type_alias(self, node: Node) -> None:
        name, since = self.field_text(node, "name"), self.sizes()
        self.declare(name, self.field(node, "type"), node, hoisted=True)
        if self.owner == MODULE:
            self.add_constant(name, node, since, is_type=True)

    def on_type_spec(self, node: Node) -> None:
        cls, written = self.types.get(node.start_byte), node.child_by_field_name("type")
        if cls is None or written is None:
            return
        self.scopes.open(cls)
        self._declare_type_parameters(node)
        if written.type == "struct_type":
            for field in parts(written.named_children[-1]):
                self._field(cls, field)
        elif written.type == "interface_type":
            for element in parts(written):
                if element.type == "method_elem":
                    name = self.field_text(element, "name")
                    self.add_member(cls, name, self.binding(self._function(element, name, Trait.RECEIVER), element))
                elif base := self.visit(element):
                    self.definitions[cls].bases += (base,)
            self._list_interface(cls, node)
        else:
            self.add_member(cls, names.UNDERLYING, self.binding(None, node, self.visit(written)))
        self.scopes.close()

    def _list_interface(self, cls: int, at: Node) -> None:
        """Put an interface in the index, under the method that the fewest types are likely to have."""
        interface = self.definitions[cls]
        if names.is_test_file(self.path):
            return
        if interface.parent != MODULE:
            self.export(interface.name, self.binding(syntax.Defined(cls), at))
        methods = list(interface.members or ())
        bases = [each.base if type(each) is syntax.Index else each for each in interface.bases]
        keys = [names.embedded(each.name) for each in bases if isinstance(each, syntax.Name | syntax.Attribute)]
        for key in [max(methods, key=lambda it: (it not in names.STANDARD_METHODS, len(it)))] if methods else keys:
            self.provides.append((names.interfaces_key(key), "\t".join([self.path, interface.name, *methods])))

    def _define_types(self, declaration: Node) -> None:
        for spec in parts(declaration):
            if spec.type == "type_spec" and spec.start_byte not in self.types:
                name, written = self.field_text(spec, "name"), spec.child_by_field_name("type")
                traits = Trait.INTERFACE if written and written.type == "interface_type" else 0
                cls = self.types[spec.start_byte] = self.define(spec, name, Trait.CLASS | traits)
                self.declare(name, syntax.Defined(cls), spec, hoisted=True)

    def _field(self, cls: int, field: Node) -> None:
        written = field.child_by_field_name("type")
        declared = self.visit(written)
        tags = {
            key: either(*(self.string([setting]) for setting in value.split(";")))
            for key, value in _TAG.findall(self.field_text(field, "tag"))
        }
        decorators = (self.call(field, None, (), {**tags}, kind=CallKind.ANNOTATION).call,) if tags else ()
        field_names = [self.text(each) for each in field.children_by_field_name("name")]
        if not field_names and declared is not None:
            self.definitions[cls].bases += (declared,)
            field_names = [self.text(written).partition("[")[0].rpartition(".")[2]]
        for name in field_names:
            self.add_field(cls, name, declared, field, decorators)

    def _declare_type_parameters(self, node: Node) -> None:
        declared: list[tuple[syntax.TypeArgument, Node]] = []
        for declaration in parts(node.child_by_field_name("type_parameters")):
            for name in declaration.children_by_field_name("name"):
                argument = syntax.TypeArgument(self.owner, len(declared))
                self.declare(self.text(name), argument, name, hoisted=True)
                declared.append((argument, declaration))
        for argument, declaration in declared:  # A bound may mention any of the parameters.
            argument.bound = self.field(declaration, "type")
        self.definitions[self.owner].type_parameters = len(declared)

    # Functions

    def on_function_declaration(self, node: Node) -> None:
        name = self.field_text(node, "name")
        function = self._function(node, name)
        if name not in ("init", "_"):
            self.declare(name, function, node)

    def on_method_declaration(self, node: Node) -> None:
        receiver = next(iter(parts(node.child_by_field_name("receiver"))), node)
        owner = self.field_text(receiver, "type").partition("[")[0].strip("*() ")
        cls, name = self.own_type(syntax.Name(owner, MODULE)), self.field_text(node, "name")
        function = self._function(node, f"{owner}.{name}" if cls is None else name, Trait.RECEIVER, cls, receiver)
        self.export(f"{owner}.{name}", self.binding(function, node))
        self.provides.append((names.methods_key(dirname(self.path), owner), name))
        if cls is None:
            self.export(DETACHED, self.binding(function, node, self.scopes.use(owner)))

    def on_func_literal(self, node: Node) -> Expression:
        return self._function(node, None)

    def _function(
        self, node: Node, name: str | None, traits: int = 0, cls: int | None = None, receiver: Node | None = None
    ) -> syntax.Defined:
        index = self.define(node, name, traits, parent=cls)
        self.enter(index)
        self._declare_type_parameters(node)
        if receiver is not None:
            self._declare_receiver(receiver, cls)
        for parameter_name, declared, at in self._parameters(node.child_by_field_name("parameters")):
            rest = at.type == "variadic_parameter_declaration"
            kind = self.builtin(names.SLICE, declared) if rest else declared
            self.add_parameter(Parameter(parameter_name, kind, rest=rest), at)
            if parameter_name:
                self.scopes.current.variables[parameter_name].declared = kind
        result = node.child_by_field_name("result")
        is_listed = result is not None and result.type == "parameter_list"
        results = self._parameters(result) if is_listed else [("", self.visit(result), node)]
        for position, (result_name, declared, at) in enumerate(results):
            if result_name:
                self.declare(result_name, None, at, declared)
            if position:
                self.add_member(index, names.result_name(position), self.binding(None, at, declared))
            else:
                self.definitions[index].declared = declared
        for statement in parts(node.child_by_field_name("body")):
            self.visit(statement)
        self.leave()
        return syntax.Defined(index)

    def _declare_receiver(self, receiver: Node, cls: int | None) -> None:
        listed = self.field_text(receiver, "type").partition("[")[2].rstrip("])")
        for position, name in enumerate(listed.split(",") if listed else ()):
            value = None if cls is None else syntax.TypeArgument(cls, position, self._bound(cls, position))
            self.declare(name.strip(), value, receiver, hoisted=True)
        if name := self.field_text(receiver, "name"):
            since = self.sizes()
            self.declare(name, None, receiver, self.field(receiver, "type"))
            self.use_table.forget(since)

    def _bound(self, cls: int, position: int) -> Expression | None:
        arguments = (each.value for each in self.bindings if each.owner == cls)
        return next((it.bound for it in arguments if type(it) is syntax.TypeArgument and it.position == position), None)

    def _parameters(self, listed: Node | None) -> list[tuple[str, Expression | None, Node]]:
        found: list[tuple[str, Expression | None, Node]] = []
        for declaration in parts(listed):
            declared = self.field(declaration, "type")
            written = [self.text(each) for each in declaration.children_by_field_name("name")]
            found += [(name, declared, declaration) for name in written or [""]]
        return found

    # Statements

    on_block = GoExpressionWalker.visit_block

    def on_var_spec(self, node: Node, repeated: Expression | None = None) -> Expression | None:
        """Declare variables or constants, and give their type. One with no value has the type that is `repeated`."""
        targets = [each for each in node.children_by_field_name("name") if each.is_named]
        since, listed = self.sizes(), node.child_by_field_name("value")
        declared = self.field(node, "type") or (None if listed else self.note_use(repeated, node, is_type=True))
        for name, value in zip(map(self.text, targets), self._values(targets, listed), strict=True):
            if name != "_":
                self.declare(name, value, node, declared)
                if self.owner == MODULE:
                    self.add_constant(name, node, since)
            elif declared is not None and self.owner == MODULE:
                self.export(IMPLEMENTS, self.binding(value, node, declared))
        return declared

    def on_const_declaration(self, node: Node) -> None:
        declared = None
        for spec in parts(node):
            declared = self.on_var_spec(spec, declared)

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
                is_typed = declared and type(declared.declared) is syntax.Name and declared.declared.name != "string"
                self._assign(target, None if is_typed else self.concatenation([before, value]))
            else:
                self._assign(target, value if operator == "=" else None)

    def on_receive_statement(self, node: Node) -> None:
        self._bind_each(node, [self.field(node, "right"), None])

    def on_range_clause(self, node: Node) -> None:
        ranged = self.field(node, "right")
        self._bind_each(node, [ranged and syntax.Index(ranged, (key,)) for key in (syntax.Text(names.KEY), None)])

    def on_if_statement(self, node: Node) -> None:
        self.scopes.open()
        self.field(node, "initializer")
        self.field(node, "condition")
        self.branch([node.child_by_field_name("consequence"), node.child_by_field_name("alternative")], True)
        self.scopes.close()

    def on_for_statement(self, node: Node) -> None:
        header = "" if node.named_child_count < 2 else self.text(node.named_children[0])
        if "range " not in header:
            self.note_loop(node, header)
        elif header.endswith(".C") or "Tick(" in header or self._serves_channel(header):
            self.note_loop(node)
        self.scopes.branch([node], self.visit_block)

    def _serves_channel(self, header: str) -> bool:
        """Whether a loop ranges over a channel, and not just to collect its function's result."""
        return re.split(r"[ .]", header)[-1] in self._channels and not self._gives_value()

    def _gives_value(self) -> bool:
        declared = None if self.owner == MODULE else self.definitions[self.owner].declared
        return declared is not None and not (type(declared) is syntax.Name and declared.name == "error")

    @cached_property
    def _channels(self) -> set[str]:
        """The names that the file declares as channels."""
        source = self._characters
        before = (source[max(found.start() - 80, 0) : found.start()] for found in re.finditer("chan ", source))
        return {declared[1] for each in before if (declared := _BEFORE_CHANNEL.search(each))}

    def on_expression_switch_statement(self, node: Node) -> None:
        self.scopes.open()
        self.field(node, "initializer")
        value = self.field(node, "value")
        alias = self.field_text(node, "alias")
        cases = [each for each in parts(node) if each.type.endswith("_case")]
        self.scopes.branch(cases, lambda case: self._case(case, alias, value))
        self.scopes.close()

    on_type_switch_statement = on_select_statement = on_expression_switch_statement

    def on_return_statement(self, node: Node) -> None:
        values = [self.visit(each) for listed in parts(node) for each in parts(listed)]
        declared = None if self.owner == MODULE else self.definitions[self.owner].declared
        if values and not (type(declared) is syntax.Name and declared.name in ("error", "bool")):
            self.add_return(values[0])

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
            return [self._named(each, self.text(target)) for each, target in zip(written, targets, strict=True)]
        first = next(iter([self.visit(each) for each in written]), None)
        callee = self.calls[first.call].callee if type(first) is syntax.Result else None
        return [attribute(callee, names.result_name(at)) if at else first for at in range(len(targets))]

    def _named(self, node: Node, name: str) -> Expression | None:
        """Visit an expression that is bound to a name. A function literal takes that name."""
        if node.type == "func_literal" and name.isidentifier() and name != "_":
            return self._function(node, name)
        return self.visit(node)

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
        if type(place) is syntax.Name and target.type == "identifier":
            if place.name != "_" and not self.scopes.visible(place.name):
                self.store(syntax.Name(names.OWN_PACKAGE, self.owner), place.name, value, target)
            self.assign(place.name, value, target)
        elif type(place) is syntax.Attribute:
            holder = self.scopes.visible(place.base.name) if type(place.base) is syntax.Name else None
            cls = self.own_type(holder.declared) if holder else None
            if cls is None:
                self.store(place.base, place.name, value, target)
            self.assign_field(cls, place.name, value, target)
        elif type(place) is syntax.Index:
            self.set_item(place.base, self.key(place.keys[0]), value, target)
