"""Records C#'s namespaces, using directives, types and members as facts."""

from tree_sitter import Node

from graphlin.core.extract.scopes import Scope
from graphlin.core.extract.walker import parts
from graphlin.core.facts.expressions import MODULE, Argument, Defined, Expression, Text
from graphlin.core.facts.file import Parameter, Trait
from graphlin.core.languages.csharp.statements import CSharpStatementWalker
from graphlin.core.languages.nominal import conventions
from graphlin.core.languages.nominal.walker import child_of_type, traits_of

GLOBAL_USINGS = "csharp global usings"
"""The index key for all `global using` directives. Each value is a path, a style and a name, with tabs between."""
_ACCESS = frozenset({"public", "protected", "internal"})
_TRAITS = {"interface_declaration": Trait.INTERFACE, "delegate_declaration": conventions.DELEGATE}


def global_alias_key(alias: str) -> str:
    """The key for looking up which of the project's files declare this `global using` alias."""
    return f"csharp global alias {alias}"


class CSharpWalker(CSharpStatementWalker):
    def __init__(self, path: str, source: bytes) -> None:
        super().__init__(path, source)
        self._top_level = Scope(self.scopes.module, MODULE)
        """The variables of top-level statements, which the file's classes cannot see."""
        self._extended: Node | None = None
        """The receiver of the extension block being read."""

    def on_using_directive(self, node: Node) -> None:
        keywords, children = {child.type for child in node.children}, parts(node)
        if not children:
            return
        alias, target = self.field_text(node, "name"), children[-1]
        specifier = self.dotted(target).removeprefix("global::")
        if alias:
            if target.type.endswith(("name", "identifier")):  # Not a tuple, an array or a built-in type.
                self.add_import(node, specifier.partition("<")[0], style=conventions.ALIASED)
            self.exported[conventions.ALIAS + alias] = (self.binding(self.type_of(target), node),)
            self.provides += [(global_alias_key(alias), self.path)] if "global" in keywords else []
            return
        style = conventions.STATIC if "static" in keywords else ""
        self.add_import(node, specifier, wildcard=True, style=style)
        self.provides += [(GLOBAL_USINGS, f"{self.path}\t{style}\t{specifier}")] if "global" in keywords else []

    def on_namespace_declaration(self, node: Node) -> None:
        outer, name = self.current_namespace, node.child_by_field_name("name")
        self.open_namespace(conventions.qualify(outer, self.dotted(name)))
        for child in parts(node)[1:]:
            self.visit(child)
        if node.type == "namespace_declaration":
            self.current_namespace = outer

    on_file_scoped_namespace_declaration = on_namespace_declaration

    def on_global_statement(self, node: Node) -> None:
        outer, self.scopes.current = self.scopes.current, self._top_level
        self.visit_children(node)
        self.scopes.current = outer

    # Types

    def on_class_declaration(self, node: Node) -> None:
        name, generics = self.field_text(node, "name"), self._type_parameter_names(node)
        traits = _TRAITS.get(node.type, 0) | Trait.ABSTRACT * ("abstract" in self._modifiers(node))
        index = self.define_class(node, f"{name}`{len(generics)}" if generics else name, traits)
        self.set_signature(index, ",".join(generics))
        if "partial" in self._modifiers(node) and index in self.qualified:
            self._note_part(node, index)
        definition, outer = self.definitions[index], self.enclosing
        listed = child_of_type(node, "parameter_list")
        with self.inside(index):
            self.enclosing = outer  # The class's own members are not in scope in its header.
            self._type_parameters(node, generics)
            bases = parts(child_of_type(node, "base_list"))
            definition.bases = tuple(filter(None, map(self.type_of, bases)))
            self.enclosing = index
            definition.decorators = self.attributes(node)
            if node.type == "enum_declaration":
                definition.bases = (conventions.library_type("Enum"),)
            if node.type == "delegate_declaration":
                definition.parameters = tuple(parameter for parameter, _ in self.parameters(listed))
                definition.declared = self.declared_type(node)
            elif listed is not None:
                self._primary_constructor(node, listed, name)
            self.field(node, "body")

    on_struct_declaration = on_record_declaration = on_enum_declaration = on_class_declaration
    on_interface_declaration = on_delegate_declaration = on_class_declaration

    def _note_part(self, node: Node, index: int) -> None:
        qualified = self.qualified[index]
        self.add_member(index, conventions.PARTIAL, self.binding(Text(qualified), node))
        if self.owner != MODULE:
            self.export_type(qualified, self.binding(Defined(index), node))

    def _primary_constructor(self, node: Node, listed: Node, name: str) -> None:
        """Define a class's primary constructor, whose parameters are in scope throughout it as if they were fields."""
        index = self.define_method(listed, name, Trait.CONSTRUCTOR, conventions.CONSTRUCTOR)
        self._sign(index, listed)
        fields = {}
        with self.inside(index):
            parameters = self.parameters(listed)
            self.declare_parameters(parameters)
            for position, (parameter, at) in enumerate(parameters):
                given = Argument(index, position)
                fields[parameter.name] = self.binding(given, at, parameter.declared, parameter.decorators)
            bases = child_of_type(node, "base_list")
            handed = child_of_type(child_of_type(bases, "primary_constructor_base_type") or bases, "argument_list")
            if handed is not None:
                self.chain_constructor(handed, "base", *self.arguments(handed))
        for field, binding in fields.items():
            self.add_member(self.enclosing, field, binding)

    def on_extension_declaration(self, node: Node) -> None:
        self._extended = node
        self.visit(child_of_type(node, "extension_body"))
        self._extended = None

    def _modifiers(self, node: Node | None) -> list[str]:
        return [self.text(child) for child in parts(node) if child.type == "modifier"]

    def _type_parameter_names(self, node: Node | None) -> list[str]:
        return [self.field_text(each, "name") for each in parts(child_of_type(node, "type_parameter_list"))]

    def _type_parameters(self, node: Node, names: list[str]) -> None:
        if names:
            clauses = [parts(each) for each in parts(node) if each.type == "type_parameter_constraints_clause"]
            self.declare_type_parameters(names, {self.text(each[0]): each[1:] for each in clauses if each})

    def on_type_parameter_constraint(self, node: Node) -> Expression | None:
        return self.declared_type(node)

    # Members

    def on_method_declaration(self, node: Node) -> None:
        name, modifiers = self.field_text(node, "name"), self._modifiers(node)
        is_in_class = self.owner != MODULE and not self.definitions[self.owner].traits & Trait.INTERFACE
        traits = traits_of([*modifiers, "private"] if is_in_class and _ACCESS.isdisjoint(modifiers) else modifiers)
        first = child_of_type(node.child_by_field_name("parameters"), "parameter")
        if "this" in self._modifiers(first) or (self._extended and not traits & Trait.STATIC):
            traits |= Trait.STATIC | Trait.EXTENSION
            key = conventions.extension_key(self.language, name)
            self.provides.append((key, self.qualified.get(self.enclosing, "")))
        self._function(node, self.define_method(node, name, traits, self._hidden_name(node, name)))

    def on_local_function_statement(self, node: Node) -> None:
        name = self.field_text(node, "name")
        index = self.define(node, name)
        self.declare(name, Defined(index), node, hoisted=True)
        self._function(node, index)

    def on_constructor_declaration(self, node: Node) -> None:
        member = "<static constructor>" if "static" in self._modifiers(node) else conventions.CONSTRUCTOR
        self._function(node, self.define_method(node, self.field_text(node, "name"), Trait.CONSTRUCTOR, member))

    def on_constructor_initializer(self, node: Node) -> None:
        keyword = "this" if any(child.type == "this" for child in node.children) else "base"
        self.chain_constructor(node, keyword, *self.arguments(child_of_type(node, "argument_list")))

    def on_destructor_declaration(self, node: Node) -> None:
        self._function(node, self.define(node, f"~{self.field_text(node, 'name')}"))

    def on_operator_declaration(self, node: Node) -> None:
        symbol = self.field_text(node, "operator") or self.field_text(node, "type").rpartition(".")[2]
        self._function(node, self.define(node, f"operator {symbol}", Trait.STATIC))

    on_conversion_operator_declaration = on_operator_declaration

    def _hidden_name(self, node: Node, name: str) -> str | None:
        """The name under which an explicit interface implementation is kept, so that plain calls do not find it."""
        interface = child_of_type(node, "explicit_interface_specifier")
        return interface and self.dotted(interface) + name

    def _sign(self, index: int, listed: Node | None, generics: int = 0) -> None:
        typed = [child for child in parts(listed) if child.type == "parameter"]
        types = [self.field_text(each, "type") for each in (*typed, listed) if each is not None]
        self.set_signature(index, ",".join(filter(None, types)) + (f"`{generics}" if generics else ""))

    def _function(self, node: Node, index: int) -> None:
        definition, listed = self.definitions[index], node.child_by_field_name("parameters")
        block = self._extended if definition.traits & Trait.EXTENSION else None
        generics = self._type_parameter_names(block) + self._type_parameter_names(node)
        self._sign(index, listed, len(generics))
        definition.type_parameters = len(generics)
        with self.inside(index):
            self._type_parameters(node, generics)
            definition.decorators = self.attributes(node)
            definition.declared = self.type_of(node.child_by_field_name("returns")) or self.declared_type(node)
            if (receiver := child_of_type(block, "receiver_parameter")) is not None:
                extended = Parameter(self.field_text(receiver, "name"), self.declared_type(receiver))
                self.declare_parameters([(extended, receiver)])
            self.declare_parameters(self.parameters(listed))
            self.visit(child_of_type(node, "constructor_initializer"))
            self.field(node, "body")

    def on_property_declaration(self, node: Node) -> None:
        name = self.field_text(node, "name") or conventions.INDEXER
        member = self._hidden_name(node, name) or name
        accessors, value = parts(node.child_by_field_name("accessors")), node.child_by_field_name("value")
        bodies = [body for each in accessors if (body := each.child_by_field_name("body"))]
        if value is not None and value.type == "arrow_expression_clause":
            bodies, value = [value], None
        since, declared, modifiers = self.sizes(), self.declared_type(node), self._modifiers(node)
        initial = self.value_for(value, declared, name)
        in_interface = self.owner != MODULE and self.definitions[self.owner].traits & Trait.INTERFACE
        if not bodies:
            self.declare_field(member, initial, node, declared, self.attributes(node))
            if "static" in modifiers and value is not None and len(accessors) == 1:
                self.add_constant(name, node, since)
            elif in_interface or "abstract" in modifiers:  # Reading it runs an implementation.
                self.define_method(node, name, Trait.GETTER, member)
            return
        index = self.define_method(node, name, Trait.GETTER, member)
        self.definitions[index].declared = declared
        self._sign(index, node.child_by_field_name("parameters"))
        with self.inside(index):
            self.definitions[index].decorators = self.attributes(node)
            self.declare_parameters(self.parameters(node.child_by_field_name("parameters")))
            if any(self.field_text(each, "name") != "get" for each in accessors):
                self.declare("value", None, node, declared)
            for body in bodies:
                self.visit(body)

    on_indexer_declaration = on_event_declaration = on_property_declaration

    def on_field_declaration(self, node: Node) -> None:
        decorators, written = self.attributes(node), set(self._modifiers(node))
        is_constant = "const" in written or written >= {"static", "readonly"}
        self.declare_fields(self.declarators(child_of_type(node, "variable_declaration")), decorators, is_constant)

    on_event_field_declaration = on_field_declaration

    def on_enum_member_declaration(self, node: Node) -> None:
        self.field(node, "value")
        self.declare_field(self.field_text(node, "name"), None, node, Defined(self.enclosing), self.attributes(node))
