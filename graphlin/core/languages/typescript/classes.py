"""Walks TypeScript's classes, interfaces, enums and type aliases into facts."""

from tree_sitter import Node

from graphlin.core.extract.walker import parts
from graphlin.core.facts.expressions import SETTER, Defined, Expression, Index, This
from graphlin.core.facts.file import Trait
from graphlin.core.languages.typescript.declarations import BindingContext
from graphlin.core.languages.typescript.functions import NO_CONTEXT, ScriptFunctionWalker, shown
from graphlin.core.languages.typescript.names import RETURNED, TYPE

_METHODS = frozenset({"method_definition", "method_signature", "abstract_method_signature"})
_FIELDS = frozenset({"field_definition", "public_field_definition", "property_signature"})


class ScriptClassWalker(ScriptFunctionWalker):
    """A base class of the TypeScript walker, which records classes, interfaces, enums and type aliases as facts."""

    def on_class_declaration(self, node: Node) -> None:
        name = self.field_text(node, "name")
        defined = Defined(self._class(node, BindingContext(name), Trait.CLASS, node.child_by_field_name("body")))
        self.declare(name, defined, node)
        self._declare_type(name, defined, node)

    on_abstract_class_declaration = on_class_declaration

    def on_class(self, node: Node) -> Expression | None:
        context, own_name = self.contexts.pop(node.id, NO_CONTEXT), self.field_text(node, "name")
        self.scopes.open()
        defined = Defined(
            self._class(node, BindingContext(own_name or context.name), Trait.CLASS, node.child_by_field_name("body"))
        )
        if own_name:
            self.declare(own_name, defined, node)
            self.declare(TYPE + own_name, defined, node)
        self.scopes.close()
        return defined

    def on_interface_declaration(self, node: Node) -> None:
        name, body = (
            self.field_text(node, "name"),
            node.child_by_field_name("body") or node.child_by_field_name("value"),
        )
        index = self._class(node, BindingContext(name), Trait.CLASS | Trait.INTERFACE, body)
        self._declare_type(name, Defined(index), node)
        self.offer_interface(index)

    def on_type_alias_declaration(self, node: Node) -> None:
        value = node.child_by_field_name("value")
        if (
            value is not None
            and value.type == "object_type"
            and any(each.type != "index_signature" for each in parts(value))
        ):
            self.on_interface_declaration(node)
            return
        outer, name, since = self.type_parameters, self.field_text(node, "name"), self.sizes()
        self.add_type_parameters(node)
        self.declare(TYPE + name, self.visit(value), node)
        self.name_constant(name, node, since, is_type=True)
        self.type_parameters = outer

    def on_enum_declaration(self, node: Node) -> None:
        name, since = self.field_text(node, "name"), self.sizes()
        self.declare(name, self.enum(node), node)
        self.name_constant(name, node, since, is_type=True)
        self.declare(TYPE + name, None, node)
        self.name_constant(name, node, self.sizes(), is_type=True)

    def _declare_type(self, name: str, defined: Defined, at: Node) -> None:
        """Declare a type, merging it with earlier declarations of the same name."""
        variable = self.scopes.current.variables.get(TYPE + name)
        earlier = variable.reaching if variable else ()
        self.declare(TYPE + name, defined, at)
        if variable is not None:
            self.scopes.rebind(variable, earlier[-3:] + variable.reaching)

    def _class(self, node: Node, context: BindingContext, traits: int, body: Node | None) -> int:
        index = self.add_definition(node, context.name, traits)
        definition, parent = self.definitions[index], node.parent
        outer = self.this, self.type_parameters
        self.add_type_parameters(node, index)
        definition.bases = tuple(base for child in node.named_children for base in self._bases(child) if base)
        self.use_table.move(node, self.owner, index)
        self.enter(index)
        decorators = node.children_by_field_name("decorator")
        if parent is not None and parent.type == "export_statement":
            decorators = parent.children_by_field_name("decorator") + decorators
        definition.decorators = self.decorate(decorators, index)
        decorators = []
        for member in parts(body):
            if member.type == "decorator":
                decorators.append(member)
            else:
                self._member(index, member, decorators + member.children_by_field_name("decorator"))
                decorators = []
        self.leave()
        self.this, self.type_parameters = outer
        return index

    def _bases(self, node: Node) -> list[Expression | None]:
        match node.type:
            case "class_heritage":
                clauses = parts(node)
                if clauses and not clauses[0].type.endswith("_clause"):
                    return [self.visit(clauses[0])]
                return [base for clause in clauses for base in self._bases(clause)]
            case "extends_clause":
                base, arguments = self.field(node, "value"), self.type_arguments(node)
                return [Index(base, arguments) if base and arguments else base]
            case "implements_clause" | "extends_type_clause":
                return [self.visit(each) for each in parts(node)]
        return []

    def _member(self, cls: int, node: Node, decorators: list[Node]) -> None:
        kind, words = node.type, {child.type for child in node.children}
        is_static = "static" in words or "static get" in words
        self.this = This(cls, is_static)
        if kind == "call_signature":
            signature = self.signature(node)
            for key, value in zip(signature.keys, signature.values, strict=True):
                if key is not None:
                    self.add_member(cls, key, self.binding(signature if key == RETURNED else value, node))
        elif kind in _FIELDS:
            name = self.member_name(node.child_by_field_name("name") or node.child_by_field_name("property"))
            declared = self.declared_type(node)
            context = BindingContext(shown(name or ""), self.this, declared=declared)
            value = self.visit_as(node.child_by_field_name("value"), context)
            binding = self.binding(value, node, declared, self.decorate(decorators))
            if name:
                self.add_member(cls, name, binding)
        elif kind not in _METHODS:
            self.visit(node)
        elif kind != "method_definition" and self.is_overload(node):
            self.note_overload(node)
        else:
            name = self.member_name(node.child_by_field_name("name"))
            traits = Trait.STATIC * is_static | Trait.CONSTRUCTOR * (name == "constructor")
            traits |= Trait.GETTER * ("get" in words or "static get" in words) | Trait.SETTER * ("set" in words)
            index = self.function(node, BindingContext(shown(name or ""), self.this), traits)
            self.definitions[index].decorators = self.decorate(decorators, index)
            if decorators:
                self.use_table.move(decorators[0], cls, index, end=node)
            if name:
                self.add_member(cls, SETTER * ("set" in words) + name, self.binding(Defined(index), node))
