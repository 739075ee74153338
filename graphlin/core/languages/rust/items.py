"""Records Rust's items as facts: modules, `use` declarations, types, impls and functions."""

import re
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from graphlin.core.extract.structs import DETACHED, IMPLEMENTS
from graphlin.core.extract.walker import parts
from graphlin.core.facts.expressions import (
    MODULE,
    Attribute,
    Defined,
    Expression,
    Index,
    Items,
    Name,
    This,
    either,
    typed,
)
from graphlin.core.facts.file import Trait
from graphlin.core.languages.rust import names
from graphlin.core.languages.rust.crates import for_tests_key, module_locations, parent_key
from graphlin.core.languages.rust.library import IMPLEMENTING
from graphlin.core.languages.rust.macros import RustMacroWalker

_TYPES = frozenset({"struct_item", "enum_item", "union_item", "trait_item"})
_TEST = re.compile(r"(\w+::)*(test|bench|rstest)\b|cfg\((all\(([^()]*, *)?)?test[,)]")
_TAKES_STRING = re.compile(r'[\w:]+\(\s*"')
_INCLUDED = re.compile(r'include!\(\s*"([\w./-]+\.rs)"\s*\)')
_WRITTEN_PATH = re.compile(r'path\s*=\s*"([^"]*)"')


class RustWalker(RustMacroWalker):
    def __init__(self, path: str, source: bytes) -> None:
        super().__init__(path, source)
        self._attributes: list[Node] = []
        """The attributes of the item being visited."""
        self._impl: tuple[str, tuple[Expression | None, ...], str] | None = None
        """The `impl` being visited: its type's name, then the type and any trait, then its header as written."""
        self._trait: int | None = None
        self._blocks = 0

    def top_level(self, root: Node) -> None:
        self._items(root, False)

    def exports(self) -> dict[str, tuple[int, ...]]:
        return self.detached

    # Lists of items

    def on_block(self, node: Node) -> Expression | None:
        if not any(each.type.endswith("_item") or each.type == "use_declaration" for each in parts(node)):
            return self.visit_block(node)
        self.scopes.open()
        self._blocks += 1
        scope, self.scope = self.scope, names.within(self.scope, f"{{{self._blocks}}}")
        value = self._items(node, True)
        self.scope = scope
        self.scopes.close()
        return value

    def _items(self, holder: Node | None, is_block: bool, inherited: Sequence[Node] = ()) -> Expression | None:
        items, test, value = list(self._attributed(parts(holder), is_block, inherited)), self.test_trait, None
        for item, attributes in items:  # Types first, since an impl may stand above its own.
            if item.type in _TYPES:
                self.test_trait = test | self._test_bit(attributes)
                name, traits = self._name(item), Trait.INTERFACE if item.type == "trait_item" else 0
                self.types[item.start_byte] = cls = self.define_function(item, name, Trait.CLASS | traits)
                self._declare_item(name, Defined(cls), item)
        for item, attributes in items:
            self.test_trait, self._attributes = test | self._test_bit(attributes), attributes
            value = self.visit(item)
        self.test_trait, self._attributes = test, []
        return value

    def _attributed(
        self, nodes: Sequence[Node], is_block: bool, inherited: Sequence[Node] = ()
    ) -> Iterator[tuple[Node, list[Node]]]:
        """Pair each item with its attributes, including the items that are written inside a macro call."""
        attributes: list[Node] = []
        for node in nodes:
            if node.type == "inner_attribute_item":
                inherited = [*inherited, *(each for each in parts(node) if _TEST.match(self.text(each)))]
            elif node.type == "attribute_item":
                attributes += parts(node)
            else:
                macro = node.named_children[0] if node.type == "expression_statement" else node
                if macro.type == "macro_invocation" and not is_block and not _INCLUDED.fullmatch(self.text(macro)):
                    yield from self._attributed(self.declares_items(macro), is_block, [*inherited, *attributes])
                else:
                    yield node, [*inherited, *attributes]
                attributes = []

    def _test_bit(self, attributes: list[Node]) -> int:
        return Trait.TEST if any(_TEST.match(self.text(each)) for each in attributes) else 0

    def _annotations(self, attributes: list[Node]) -> tuple[int, ...]:
        return tuple(call for each in attributes if (call := self.annotation(each)) is not None)

    def _name(self, item: Node) -> str:
        return self.field_text(item, "name").removeprefix("r#")

    def _declare_item(self, name: str, value: Expression | None, at: Node, declared: Expression | None = None) -> None:
        if self._impl is not None:
            key = names.associated(self._impl[0], name)
            self.export(key, self.binding(Items((typed(declared) or value, *self._impl[1])), at))
            self.provides.append((key, self.path))
        elif self._trait is not None:
            self.add_member(self._trait, name, self.binding(value, at, declared))
        elif name != "_":
            self.export(names.within(self.scope, name), self.binding(value, at, declared))

    # Modules

    def on_macro_invocation(self, node: Node) -> Expression | None:
        """Take `include!("a.rs")` for a module all of whose names are used."""
        if self.field_text(node, "macro") != "include" or not (written := _INCLUDED.fullmatch(self.text(node))):
            return super().on_macro_invocation(node)
        name = f"include{len(self.imports)}!"
        module = self.import_path(node, names.MODULE_FILE, name, written[1])
        self._declare_item(name, module, node)
        self._declare_item(names.module_key(name), module, node)
        self.import_path(node, names.USE, name, glob=True)
        self.provides += [
            (parent_key(it), f"{self.path}\n{self.scope}") for it in module_locations(self.path, "", name, written[1])
        ]
        return None

    def on_mod_item(self, node: Node) -> None:
        name, body = self._name(node), node.child_by_field_name("body")
        paths = (found[1] for each in self._attributes if (found := _WRITTEN_PATH.match(self.text(each))))
        written = None if body else next(paths, None)
        module = self.import_path(node, names.INLINE_MODULE if body else names.MODULE_FILE, name, written)
        self._declare_item(name, module, node)
        self._declare_item(names.module_key(name), module, node)
        if body is None:
            for location in module_locations(self.path, self.scope, name, written):
                self.provides.append((parent_key(location), f"{self.path}\n{self.scope}"))
                self.provides += [(for_tests_key(location), self.path)] if self.test_trait else []
            return
        outer = self.scope, self.prefix
        self.scope, self.prefix = names.within(self.scope, name), f"{self.prefix}{name}."
        # A macro such as `#[scope("/api")]` acts on each of the module's items.
        self._items(body, False, [each for each in self._attributes if _TAKES_STRING.match(self.text(each))])
        self.scope, self.prefix = outer

    def on_foreign_mod_item(self, node: Node) -> None:
        self._items(node.child_by_field_name("body"), False)

    def on_extern_crate_declaration(self, node: Node) -> None:
        name = self._name(node)
        imported = self.import_path(node, names.USE, "crate" if name == "self" else f"::{name}")
        self._declare_item(self.field_text(node, "alias") or name, imported, node)

    def on_use_declaration(self, node: Node) -> None:
        self._use(node.child_by_field_name("argument") or node, "")

    def _use(self, tree: Node, prefix: str) -> None:
        if tree.type == "use_list":
            for each in parts(tree):
                self._use(each, prefix)
            return
        kind = tree.type
        written = tree.child_by_field_name("path") if kind in ("scoped_use_list", "use_as_clause") else tree
        path = "".join(self.text(written).split()).replace("r#", "").removesuffix("*").removesuffix("::")
        path = (names.within(prefix, path) if path else prefix).removesuffix("::self")
        if kind == "scoped_use_list":
            self._use(tree.named_children[-1], path)
        elif path:
            imported = self.import_path(tree, names.USE, path, glob=kind == "use_wildcard")
            if kind != "use_wildcard":
                self._declare_item(self.field_text(tree, "alias") or path.rpartition("::")[2], imported, tree)

    # Types

    def on_struct_item(self, node: Node) -> None:
        cls = self.types.get(node.start_byte)
        if cls is None:
            return
        self.scopes.open(cls)
        self.definitions[cls].decorators = self._annotations(self._attributes)
        self.declare_type_parameters(node, cls)
        self.declare("Self", This(cls, static=True), node, hoisted=True)
        body = node.child_by_field_name("body")
        if node.type == "trait_item":
            bounds = map(self.visit, parts(node.child_by_field_name("bounds")))
            self.definitions[cls].bases = tuple(each for each in bounds if each)
            outer, self._trait, self.prefix = (self._trait, self.prefix), cls, ""
            self._items(body, False)
            self._trait, self.prefix = outer
        elif node.type == "enum_item":
            for call in map(self.calls.__getitem__, self.definitions[cls].decorators):
                for trait in call.arguments if call.name in IMPLEMENTING else ():
                    self._implement(self._name(node), Defined(cls), trait, node)
            for variant, attributes in self._attributed(parts(body), True):
                name, fields = self._name(variant), variant.child_by_field_name("body")
                decorators = self._annotations(attributes)
                # A variant with fields constructs the enum, and one without is a value of it.
                self.add_member(cls, name, self.binding(Defined(cls) if fields else typed(Defined(cls)), variant))
                self.bindings[-1].decorators = decorators
                self._fields(cls, fields, f"{name}.")
        else:
            self._fields(cls, body, "")
        self.scopes.close()

    on_enum_item = on_union_item = on_trait_item = on_struct_item

    def _fields(self, cls: int, listed: Node | None, variant: str) -> None:
        fields = [each for each in parts(listed) if each.type != "visibility_modifier"]
        for position, (field, attributes) in enumerate(self._attributed(fields, True)):
            is_named = field.type == "field_declaration"
            name = f"{names.FIELD}{variant}{self._name(field) if is_named else position}"
            declared = self.field(field, "type") if is_named else self.visit(field)
            self.add_field(cls, name, declared, field, self._annotations(attributes))

    def on_type_item(self, node: Node) -> None:
        since = self.sizes()
        self.scopes.open()
        self.declare_type_parameters(node, None)
        aliased = self.field(node, "type") or self.field(node, "bounds")
        self.scopes.close()
        self._declare_item(self._name(node), aliased, node)
        if self.owner == MODULE and self._impl is None:
            self.add_constant(self.prefix + self._name(node), node, since, is_type=True)

    on_associated_type = on_type_item

    def on_const_item(self, node: Node) -> None:
        name, since = self._name(node), self.sizes()
        outer, self._impl, self._trait = (self._impl, self._trait), None, None
        value = self.field(node, "value")
        self._impl, self._trait = outer
        declared = self.field(node, "type")
        declared = None if self.field_text(node, "type").endswith("str") else declared
        binding = len(self.bindings)
        if self._impl is not None:
            value, declared = self.hold(typed(declared) or value, node), None
        self._declare_item(name, value, node, declared)
        if name != "_" and (self.owner == MODULE or self.definitions[self.owner].traits & Trait.CLASS):
            self.add_constant(self.prefix + name, node, since, binding=binding)

    on_static_item = on_const_item

    def on_impl_item(self, node: Node) -> None:
        written = node.child_by_field_name("type")
        while written is not None and written.type in ("reference_type", "dynamic_type"):
            written = written.named_children[-1]
        if written is None:
            return
        path = self.text(written).partition("<")[0]
        name = re.sub(r"\W", "", path.rpartition("::")[2]) or "impl"
        cls = self.own_type(Name(names.within(self.scope, path), MODULE))
        arguments = parts(written.child_by_field_name("type_arguments"))
        outer = self._impl, self.prefix
        self.scopes.open(cls)
        self.declare_type_parameters(node, cls, [self.text(each) for each in arguments if each.type != "lifetime"])
        since = self.sizes()
        kind, trait = self.visit(written), self.field(node, "trait")
        if cls is None:
            self.use_table.forget(since)
        self.declare("Self", kind, node, hoisted=True)
        if trait is not None:
            self._implement(name, kind, trait, node)
            if name in self.scopes.current.variables and name != "Self":
                self.provides.append((names.blanket_key(_last_name([trait])), ""))
        header = f"{self.field_text(node, 'trait')}:{self.field_text(node, 'type')}"
        self._impl = (name, (kind, trait) if trait else (kind,), header)
        self.prefix = f"{self.prefix}{name}." if cls is None else ""
        self._items(node.child_by_field_name("body"), False, self._attributes)
        self._impl, self.prefix = outer
        self.scopes.close()

    def _implement(self, name: str, kind: Expression | None, trait: Expression | None, at: Node) -> None:
        self.export(IMPLEMENTS + name, self.binding(kind, at, trait))
        self.provides.append((names.traits_key(name), self.path))

    # Functions

    def on_function_item(self, node: Node) -> None:
        name = self._name(node)
        parameters = [each for each in parts(node.child_by_field_name("parameters")) if "parameter" in each.type]
        first = parameters[0] if parameters else node
        has_receiver = first.type == "self_parameter" or self.field_text(first, "pattern") == "self"
        index = self.define_function(node, name, Trait.RECEIVER if has_receiver else 0)
        definition = self.definitions[index]
        self._declare_item(name, Defined(index), node)
        if self._impl is not None:
            self.set_signature(index, self._impl[2].strip(":"))
            definition.traits |= Trait.OVERRIDES * (len(self._impl[1]) > 1)
            if self.prefix:
                self.export(DETACHED, self.binding(Defined(index), node, either(*self._impl[1])))
            self.provides.append((names.method_key(name), _last_name(self._impl[1][1:])))
        elif self._trait is not None:
            self.provides.append((names.method_key(name), self.definitions[self._trait].name.rpartition(".")[2]))
        outer = self._impl, self._trait, self.prefix
        self._impl, self._trait, self.prefix = None, None, ""
        self.enter(index)
        definition.decorators = self._annotations(self._attributes)
        self.declare_type_parameters(node, index)
        if has_receiver:
            self.declare("self", None, first, self.name("Self"))
        for parameter in parameters[has_receiver:]:
            self.declare_parameter(parameter)
        definition.declared = self.field(node, "return_type")
        self.add_return(self.field(node, "body"))
        if definition.declared is None:
            definition.returns = ()
        self.leave()
        self._impl, self._trait, self.prefix = outer

    on_function_signature_item = on_function_item


def _last_name(types: Sequence[Expression | None]) -> str:
    """The name of the first of some types, without its path and arguments, or nothing if there is none."""
    named = next((each.base if type(each) is Index else each for each in types), None)
    return named.name.rpartition("::")[2] if isinstance(named, Name | Attribute) else ""
