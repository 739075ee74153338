"""Records Java's packages, imports, classes and members as facts."""

from collections import Counter

from tree_sitter import Node

from graphlin.core.extract.walker import parts
from graphlin.core.facts.expressions import MODULE, Defined, Expression, Name, Typed
from graphlin.core.facts.file import Trait
from graphlin.core.languages.java.expressions import JavaExpressionWalker, parameter_type
from graphlin.core.languages.nominal import conventions
from graphlin.core.languages.nominal.conventions import library_type
from graphlin.core.languages.nominal.walker import child_of_type, traits_of

COMPACT = "compact "
"""The prefix of the export of a method that stands outside every class."""
_LOMBOK_GETTERS = frozenset({"Getter", "Data", "Value"})
_LOMBOK_SETTERS = frozenset({"Setter", "Data"})
_LOMBOK_BUILDERS = frozenset({"Builder", "SuperBuilder"})
_INTERFACES = frozenset({"interface_declaration", "annotation_type_declaration"})
_BASE_LISTS = frozenset({"super_interfaces", "extends_interfaces"})


class JavaWalker(JavaExpressionWalker):
    def __init__(self, path: str, source: bytes) -> None:
        super().__init__(path, source)
        self._anonymous: Counter[int] = Counter()
        self._components: dict[int, Node | None] = {}

    def on_package_declaration(self, node: Node) -> None:
        self.open_namespace(self.dotted(parts(node)[-1]) if parts(node) else "")

    def on_import_declaration(self, node: Node) -> None:
        children = parts(node)
        path = self.dotted(children[0]) if children else ""
        style = conventions.STATIC if any(child.type == "static" for child in node.children) else ""
        if child_of_type(node, "asterisk"):
            self.add_import(node, path, wildcard=True, style=style)
            return
        outer, _, name = path.rpartition(".")
        imported = self.add_import(node, outer, name, style=style) if style else self.add_import(node, path)
        self.export(conventions.ALIAS + (f"{style} {name}" if style else name), self.binding(imported, node))

    # Classes

    def on_class_declaration(self, node: Node) -> None:
        name = self.field_text(node, "name")
        modifiers = child_of_type(node, "modifiers")
        is_abstract = modifiers is not None and any(child.type == "abstract" for child in modifiers.children)
        index = self.define_class(
            node, name, Trait.INTERFACE if node.type in _INTERFACES else Trait.ABSTRACT * is_abstract
        )
        definition, outer = self.definitions[index], self.enclosing
        with self.inside(index):
            self.enclosing = outer  # The class's own members are not in scope in its header.
            self._type_parameters(node)
            bases = parts(node.child_by_field_name("superclass"))
            for child in parts(node):
                bases += parts(child_of_type(child, "type_list")) if child.type in _BASE_LISTS else []
            definition.bases = tuple(filter(None, map(self.visit, bases)))
            self.enclosing = index
            definition.decorators = self.annotations(node)
            self._written_by_compiler(node, index)
            self.field(node, "body")

    on_interface_declaration = on_enum_declaration = on_class_declaration
    on_record_declaration = on_annotation_type_declaration = on_class_declaration

    def anonymous_class(self, node: Node, body: Node, base: Expression | None, name: str | None = None) -> Expression:
        self._anonymous[self.owner] += name is None
        index = self.define(node, name or f"<class{self._anonymous[self.owner]}>", Trait.CLASS | Trait.ANONYMOUS)
        self.definitions[index].bases = (base,) if base else ()
        with self.inside(index):
            self.visit(body)
        return Defined(index)

    def _type_parameters(self, node: Node) -> None:
        listed = parts(node.child_by_field_name("type_parameters"))
        names = [self.text(child_of_type(each, "type_identifier")) for each in listed]
        bounds = {name: parts(child_of_type(each, "type_bound")) for name, each in zip(names, listed, strict=True)}
        self.declare_type_parameters(names, bounds)

    def _written_by_compiler(self, node: Node, index: int) -> None:
        own = Defined(index)
        if node.type == "enum_declaration":
            self.definitions[index].bases += (library_type("Enum"),)
            self._accessor("values", Typed(library_type(conventions.ARRAY, own)), node)
            self._accessor("valueOf", Typed(own), node)
        elif node.type == "record_declaration":
            components = self._components[index] = node.child_by_field_name("parameters")
            for component, at in self.parameters(components):
                field = self.declare_field(component.name, None, at, component.declared, component.decorators)
                self.add_member(index, conventions.ACCESSOR + component.name, field)
        if self._annotation_names(self.definitions[index].decorators) & _LOMBOK_BUILDERS:
            for name in ("builder", "toBuilder"):
                self._accessor(name, Typed(library_type(conventions.BUILDER, own)), node)

    def _accessor(self, name: str, value: Expression | None, at: Node) -> None:
        self.add_member(self.enclosing, conventions.ACCESSOR + name, self.binding(value, at))

    def _annotation_names(self, decorators: tuple[int, ...]) -> set[str]:
        return {self.calls[index].name for index in decorators}

    # Members

    def on_method_declaration(self, node: Node) -> None:
        modifiers = child_of_type(node, "modifiers")
        traits = traits_of(child.type for child in modifiers.children) if modifiers else 0
        index = self.define_method(node, self.field_text(node, "name"), traits)
        if self.owner == MODULE:  # A compact source file has no class around its methods.
            self.export(COMPACT + self.definitions[index].name, self.binding(Defined(index), node))
        in_interface = self.owner != MODULE and self.definitions[self.owner].traits & Trait.INTERFACE
        if in_interface and node.child_by_field_name("body") is None:
            self.add_member(self.owner, conventions.FUNCTIONAL, self.binding(Defined(index), node))
        self._function(node, index, node.child_by_field_name("parameters"))

    on_annotation_type_element_declaration = on_method_declaration

    def on_constructor_declaration(self, node: Node) -> None:
        index = self.define_method(node, self.field_text(node, "name"), Trait.CONSTRUCTOR, conventions.CONSTRUCTOR)
        self._function(node, index, node.child_by_field_name("parameters") or self._components.get(self.enclosing))

    on_compact_constructor_declaration = on_constructor_declaration

    def _function(self, node: Node, index: int, listed: Node | None) -> None:
        definition = self.definitions[index]
        types = [self.text(parameter_type(each)) + "..." * (each.type == "spread_parameter") for each in parts(listed)]
        self.set_signature(index, ",".join(types))
        with self.inside(index):
            self._type_parameters(node)
            definition.decorators = self.annotations(node)
            definition.declared = self.field(node, "type")
            self.declare_parameters(self.parameters(listed))
            self.visit(child_of_type(node, "throws"))
            self.field(node, "body")

    def on_field_declaration(self, node: Node) -> None:
        if self.enclosing == MODULE:
            return
        decorators = self.annotations(node)
        annotations = self._annotation_names(decorators + self.definitions[self.enclosing].decorators)
        written = {each.type for each in (child_of_type(node, "modifiers") or node).children}
        is_constant = node.type == "constant_declaration" or written >= {"static", "final"}
        for (name, _, at, declared), field in self.declare_fields(self.declarators(node), decorators, is_constant):
            capitalised = name[:1].upper() + name[1:]
            if annotations & _LOMBOK_GETTERS:
                verb = "is" if type(declared) is Name and declared.name == "boolean" else "get"
                self.add_member(self.enclosing, conventions.ACCESSOR + verb + capitalised, field)
            if annotations & _LOMBOK_SETTERS:
                self._accessor(f"set{capitalised}", None, at)

    on_constant_declaration = on_field_declaration

    def on_enum_constant(self, node: Node) -> None:
        name, own = self.field_text(node, "name"), Defined(self.enclosing)
        if (listed := node.child_by_field_name("arguments")) is not None:
            self.chain_constructor(node, "this", [self.visit(each) for each in parts(listed)], {})
        self.declare_field(name, None, node, own, self.annotations(node))
        if (body := node.child_by_field_name("body")) is not None:
            self.anonymous_class(node, body, own, name)
