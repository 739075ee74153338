"""Records Rust's paths, types and patterns as facts."""

from tree_sitter import Node

from graphlin.core.extract.structs import StructWalker
from graphlin.core.extract.walker import parts
from graphlin.core.facts import expressions as syntax
from graphlin.core.facts.expressions import Expression, Imported, Text, attribute, either, item_at
from graphlin.core.languages.rust import names

_WRAPPED = {"Some": names.UNWRAP, "Ok": names.UNWRAP, "Err": names.ERROR}
_NO_ARGUMENT = frozenset({"lifetime", "trait_bounds"})


def marked(base: Expression | None, mark: str) -> Expression | None:
    return base and syntax.Index(base, (Text(mark),))


class RustTypeWalker(StructWalker):
    ignored = frozenset({"line_comment", "block_comment", "lifetime", "label", "removed_trait_bound", "char_literal"})

    def __init__(self, path: str, source: bytes) -> None:
        super().__init__(path, source)
        self.scope = ""
        self.test_trait = 0
        self.prefix = ""
        """The inline modules and `impl` type that qualify the names of the definitions being visited."""
        self._paths: dict[tuple[str, str], Imported] = {}

    def define_function(self, node: Node, name: str | None, traits: int = 0) -> int:
        return self.define(node, name and self.prefix + name, traits | self.test_trait)

    def import_path(self, node: Node, kind: str, path: str, member: str | None = None, glob: bool = False) -> Imported:
        return self.add_import(node, path, member, wildcard=glob, style=f"{kind} {self.scope}")

    def name(self, name: str) -> Expression:
        """Make the expression for a use of a name. Locals are resolved now; functions and types wait for linking."""
        if self.scopes.visible(name):
            return self.scopes.use(name)
        return syntax.Name(names.within(self.scope, name), self.owner)

    def on_identifier(self, node: Node) -> Expression | None:
        name = self.text(node).removeprefix("r#")
        return None if name in ("None", "_") else self.note_use(self.name(name), node, node.type != "identifier")

    on_type_identifier = on_identifier

    def on_self(self, node: Node) -> Expression:
        return self.name(self.text(node))

    on_primitive_type = on_self

    def on_scoped_identifier(self, node: Node) -> Expression | None:
        prefix, last = node.child_by_field_name("path"), self.field_text(node, "name").removeprefix("r#")
        written = "".join(self.text(prefix).split()).replace("r#", "")
        if written[:1].isupper() or "<" in written or written in names.PRIMITIVES:
            named = attribute(self.visit(prefix), last)
        elif prefix is None:
            named = self.import_path(node, names.PATH, f"::{last}")
        else:
            named = syntax.Attribute(self._module_path(written, node), last)
        return self.note_use(named, node, node.type != "scoped_identifier")

    on_scoped_type_identifier = on_scoped_identifier

    def note_path(self, written: str, at: Node) -> None:
        """Note a use of a path that is not parsed as one, such as `Config::default_port` in an attribute."""
        prefix, _, last = written.rpartition("::")
        if not prefix:
            self.note_use(self.name(last), at)
        else:
            base = self.name(prefix) if prefix[0].isupper() else self._module_path(prefix, at)
            self.note_use(syntax.Attribute(base, last), at)

    def _module_path(self, written: str, at: Node) -> Imported:
        if (self.scope, written) not in self._paths:
            self._paths[self.scope, written] = self.import_path(at, names.PATH, written)
        return self._paths[self.scope, written]

    # Types

    on_bracketed_type = on_reference_type = on_pointer_type = StructWalker.visit_children
    on_dynamic_type = on_abstract_type = on_higher_ranked_trait_bound = StructWalker.visit_children

    def on_qualified_type(self, node: Node) -> Expression | None:
        return self.field(node, "type")

    on_type_binding = on_qualified_type

    def on_generic_type(self, node: Node) -> Expression | None:
        base, arguments = self.field(node, "type"), self.type_arguments(node)
        return syntax.Index(base, arguments) if base and arguments else base

    on_generic_type_with_turbofish = on_generic_type

    def type_arguments(self, node: Node) -> tuple[Expression | None, ...]:
        listed = parts(node.child_by_field_name("type_arguments"))
        return tuple(self.visit(each) for each in listed if each.type not in _NO_ARGUMENT)

    def on_array_type(self, node: Node) -> Expression:
        self.field(node, "length")
        return self.builtin(names.SLICE, self.field(node, "element"))

    def on_unit_type(self, node: Node) -> Expression:
        return syntax.Name(names.TUPLE, self.owner)

    def on_tuple_type(self, node: Node) -> Expression:
        return self.builtin(names.TUPLE, *map(self.visit, parts(node)))

    def on_function_type(self, node: Node) -> Expression:
        listed = parts(node.child_by_field_name("parameters"))
        parameters = [each.child_by_field_name("type") or each for each in listed]
        return self.builtin(names.FUNCTION, self.field(node, "return_type"), *map(self.visit, parameters))

    def on_bounded_type(self, node: Node) -> Expression | None:
        return either(*map(self.visit, parts(node)))

    on_trait_bounds = on_bounded_type

    def declare_type_parameters(self, node: Node, owner: int | None, order: list[str] | None = None) -> None:
        """Bring type parameters such as `T: Store` into scope. One not listed in `order` stands for its bounds."""
        declared = [each for each in parts(node.child_by_field_name("type_parameters")) if "lifetime" not in each.type]
        clause = next((each for each in node.named_children if each.type == "where_clause"), None)
        written = [self.field_text(each, "name") for each in declared]
        order = written if order is None else order
        bindings = {}
        for name in written:
            bindings[name] = len(self.bindings)
            self.declare(name, None, node, hoisted=True)
        for each in (*declared, *parts(clause)):
            name = self.field_text(each, "name") or self.field_text(each, "left")
            if name not in bindings and name != "Self" and (variable := self.scopes.visible(name)):
                bindings[name] = len(self.bindings)  # A method narrows its impl's parameter.
                self.declare(name, syntax.Name(name, self.owner, variable.reaching), node, hoisted=True)
            if name in bindings:
                binding = self.bindings[bindings[name]]
                binding.value = either(binding.value, self.field(each, "bounds") or self.field(each, "default_type"))
        for name in written:
            if owner is not None and name in order:
                binding = self.bindings[bindings[name]]
                binding.value = syntax.TypeArgument(owner, order.index(name), binding.value)

    # Patterns

    def bind(self, pattern: Node | None, value: Expression | None, declared: Expression | None = None) -> None:
        if pattern is None:
            return
        kind, inner = pattern.type, parts(pattern)
        if kind in ("identifier", "self"):
            if (name := self.text(pattern).removeprefix("r#"))[:1].isupper():
                self.visit(pattern)
            else:
                self.declare(name, value, pattern, declared)
        elif kind in ("scoped_identifier", "range_pattern"):
            self.visit(pattern)
        elif kind in ("mut_pattern", "ref_pattern", "reference_pattern", "captured_pattern"):
            for each in inner:
                self.bind(each, value, declared)
        elif kind == "or_pattern":
            for each in reversed(inner):
                self.bind(each, value)
        elif kind == "slice_pattern":
            for each in inner:
                self.bind(each, value if each.type == "captured_pattern" else marked(value, names.EACH))
        elif kind == "tuple_pattern":
            for position, each in _positions(pattern):
                is_lone = len(pattern.children) == 3  # Mere parentheses.
                self.bind(each, value if is_lone else None if position is None else item_at(value, position))
        elif kind in ("tuple_struct_pattern", "struct_pattern"):
            self._take_apart(pattern, value)

    def _take_apart(self, pattern: Node, value: Expression | None) -> None:
        owner, _, written = self.field_text(pattern, "type").rpartition("::")
        is_wrapper = written in _WRAPPED and owner.rpartition("::")[2] in ("", "Option", "Result")
        kind = None if is_wrapper else self.field(pattern, "type")

        def payload(field: object) -> Expression | None:
            if is_wrapper:
                return marked(value, _WRAPPED[written])
            return kind and syntax.Index(kind, (Text(names.PAYLOAD), value, Text(written), Text(str(field))))

        if pattern.type == "tuple_struct_pattern":
            for position, each in _positions(pattern):
                self.bind(each, None if position is None else payload(position))
        for each in parts(pattern):
            if each.type == "field_pattern":
                name, inner = self.field_text(each, "name").removeprefix("r#"), each.child_by_field_name("pattern")
                if inner is None:
                    self.declare(name, payload(name), each)
                self.bind(inner, payload(name))


def _positions(pattern: Node) -> list[tuple[int | None, Node]]:
    """The elements in a pattern's parentheses, each with its position. After `..` the position is not known."""
    found: list[tuple[int | None, Node]] = []
    position: int | None = 0
    is_inside = False
    for child in pattern.children:
        if child.type == "remaining_field_pattern":
            position = None
        elif child.type == "," and position is not None:
            position += 1
        elif is_inside and child.is_named:
            found.append((position, child))
        is_inside = is_inside or child.type == "("
    return found
