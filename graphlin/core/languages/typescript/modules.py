"""Walks JavaScript's imports, exports and namespaces into facts."""

import re
from collections import defaultdict
from collections.abc import Sequence

from tree_sitter import Node

from graphlin.core.extract.scopes import Scope
from graphlin.core.extract.uses import TableSizes
from graphlin.core.extract.walker import Walker, parts
from graphlin.core.facts.expressions import MODULE, Attribute, Defined, Expression, Imported, Items, Name, Record
from graphlin.core.languages.typescript.names import ASSIGNED, DYNAMIC, OWN_EXPORTS, REQUIRE, REQUIRED_MEMBER, TYPE

_REFERENCE = re.compile(r"""///\s*<reference\s+(path|types)\s*=\s*["']([^"']+)""")

_BRACES = ("named_imports", "export_clause")


class ScriptModuleWalker(Walker):
    """The first base class of the TypeScript walker, which records a file's imports and exports as facts."""

    hoisting = True

    def __init__(self, path: str, source: bytes) -> None:
        super().__init__(path, source)
        self.prefix = (MODULE, "")
        """Goes before the names of the definitions that a namespace holds, within this owner."""
        self._exported: dict[str, Name] = {}
        self._exporting: Scope | None = None
        """Whatever is declared in this scope is exported."""
        self._own_exports: Imported | None = None
        self.uses: defaultdict[str, int] = defaultdict(int)
        """How often each name is read or exported."""
        self.named_in_types: set[str] = set()
        """The values that types name, as `typeof a` and `a.B` do."""
        self._imported_as: dict[int, str] = {}
        """The name that each import declares, by the import's position."""

    def named(self, node: Node | None, name: str) -> Expression | None:
        """Visit a value that is about to be bound to a name."""
        raise NotImplementedError

    def held(self, expression: Expression | None) -> Expression | None:
        """Replace a variable by the one expression assigned to it so far. Any other expression is returned as it is."""
        if type(expression) is Name and expression.name:
            expression = self.value_of(expression.name)
        while type(expression) is Name and not expression.name:
            expression = self.bindings[expression.bindings[0]].value
        return expression

    def is_global(self, expression: Expression | None, name: str) -> bool:
        return type(expression) is Name and expression.name == name and self.scopes.visible(name) is None

    def declare(
        self,
        name: str,
        value: Expression | None,
        at: Node,
        declared: Expression | None = None,
        *,
        hoisted: bool = False,
        scope: Scope | None = None,
    ) -> None:
        super().declare(name, value, at, declared, scope=scope)
        if self.scopes.current is self._exporting:
            self._exported[name] = self.scopes.use_later(name)
            self.uses[name] += 1

    # Imports

    def on_comment(self, node: Node) -> None:
        if self.between(node.start_byte, node.start_byte + 3) == "///" and (found := _REFERENCE.match(self.text(node))):
            is_relative = found[1] == "path" and not found[2].startswith(".")
            if found[2] != "node":
                self.add_import(node, f"./{found[2]}" if is_relative else found[2])

    def on_import_statement(self, node: Node) -> None:
        clause = next(iter(parts(node)), node)
        if clause.type == "import_require_clause":
            self.declare(self.text(clause.child(0)), self.add_import(node, self._source(clause), style=REQUIRE), node)
            return
        specifier, count = self._source(node), len(self.imports)
        for child in parts(clause) if clause.type == "import_clause" else ():
            listed: Sequence[tuple[str | None, str]]
            if child.type == "identifier":
                listed = [("default", self.text(child))]
            elif child.type == "namespace_import":
                listed = [(None, self.text(child.children[-1]))]
            else:
                listed = self._listed(child)
            for member, alias in listed:
                self._imported_as[len(self.imports)] = alias
                self.declare(alias, self.add_import(node, specifier, member), child)
        if len(self.imports) == count:
            self.add_import(node, specifier)
        self._mark_if_for_types(node, count)

    def _mark_if_for_types(self, statement: Node, first: int) -> None:
        """Mark the imports of a statement that says `type`: all of them, or those with the word between the braces."""
        if first == len(self.imports) or "type" not in self.text(statement):
            return
        clauses = (inner for each in parts(statement) for inner in (each, *parts(each)))
        listed = (each for clause in clauses if clause.type in _BRACES for each in parts(clause))
        members = {self.field_text(each, "name"): _says_type(each) for each in listed}
        is_whole = _says_type(statement) or self.text(statement).startswith("export type *")  # The grammar lacks that.
        for each in self.imports[first:]:
            each.is_for_types = is_whole or members.get(each.member or "", False)

    def mark_types(self) -> None:
        """Mark the imported names that are used as types and never as values, which a compiler drops."""
        for statement in self.imports if self.path.endswith((".d.ts", ".d.mts", ".d.cts")) else ():
            statement.is_for_types = True
        for position, name in self._imported_as.items():
            if not self.uses.get(name) and (name in self.named_in_types or TYPE + name in self.scopes.module.variables):
                self.imports[position].is_for_types = True

    def on_import_alias(self, node: Node) -> None:
        alias, *rest = parts(node)
        self.declare(self.text(alias), self.visit(rest[-1]) if rest else None, node)

    def name_constant(
        self, name: str, node: Node, since: TableSizes, until: TableSizes | None = None, *, is_type: bool = False
    ) -> None:
        """Make the latest binding a constant or a named type, within the namespace being walked if there is one."""
        owner, prefix = self.prefix
        self.add_constant(prefix * (owner == self.owner) + name, node, since, until, is_type=is_type)

    def load(self, call: Node, style: str) -> Imported | None:
        """Record `require(…)` or `import(…)` as an import, if its argument is a plain string."""
        given = parts(call.child_by_field_name("arguments"))
        if not given or given[0].type not in ("string", "template_string") or "${" in self.text(given[0]):
            return None
        loaded, outer = self.add_import(call, self.text(given[0])[1:-1], style=style), call.parent
        while style == DYNAMIC and outer is not None and outer.type == "member_expression":
            outer = outer.parent
        self.imports[-1].is_for_types = outer is not None and "type" in outer.type.split("_")  # `let a: import("b").C`
        return loaded

    def is_dynamic(self, expression: Expression | None) -> bool:
        """Whether an expression is an `import(…)`, or a list with one in it."""
        if type(expression) is Items:
            return any(map(self.is_dynamic, expression.items))
        return type(expression) is Imported and self.imports[expression.statement].style == DYNAMIC

    def member_of(self, base: Expression | None, name: str, at: Node) -> Expression | None:
        if type(base) is Imported and (statement := self.imports[base.statement]).style == REQUIRE:
            return self.add_import(at, statement.specifier, name, style=REQUIRED_MEMBER)
        if type(base) is Imported and self.is_dynamic(base) and name not in ("then", "catch", "finally"):
            member = self.add_import(at, self.imports[base.statement].specifier, name)
            self.imports[-1].is_for_types = self.imports[base.statement].is_for_types
            return member if at.type.endswith("pattern") else self.note_use(member, at)
        return None if base is None else self.note_use(Attribute(base, name), at)

    def use_type(self, name: str, at: Node) -> Name:
        """Note a use of a type's name. If the name was imported, its first use records the import of the type."""
        variables = self.scopes.module.variables
        if TYPE + name not in variables and (variable := variables.get(name)) and variable.reaching:
            value = self.bindings[variable.reaching[0]].value
            if type(value) is Imported:
                statement = self.imports[value.statement]
                if statement.member is not None:
                    value = self.add_import(at, statement.specifier, TYPE + statement.member, style=TYPE)
                binding = self.binding(value, at)
                self.bindings[binding].owner = MODULE
                self.scopes.declare(TYPE + name, binding, None, True, self.scopes.module)
        return self.note_use(self.scopes.use_later(TYPE + name), at, is_type=True)

    def _source(self, node: Node) -> str:
        return self.field_text(node, "source")[1:-1]

    def _listed(self, node: Node) -> list[tuple[str, str]]:
        """Each name between the braces of an import or export, with its alias."""
        pairs = [(self.field_text(each, "name"), self.field_text(each, "alias")) for each in parts(node)]
        return [(name.strip("\"'"), (alias or name).strip("\"'")) for name, alias in pairs if name]

    # Exports

    def on_export_statement(self, node: Node) -> None:
        declaration = node.child_by_field_name("declaration")
        words = {child.type: child for child in node.children}
        if declaration is not None and "default" in words:
            self.visit(declaration)
            self._export_local(self.field_text(declaration, "name"), "default")
        elif declaration is not None:
            outer, self._exporting = self._exporting, self.scopes.current
            self.visit(declaration)
            self._exporting = outer
        elif specifier := self._source(node):
            count = len(self.imports)
            self._pass_on(node, specifier, words)
            self._mark_if_for_types(node, count)
        elif "export_clause" in words:
            for name, alias in self._listed(words["export_clause"]):
                self._export_local(name, alias)
                if "type" in words:
                    self.uses[name] -= 1
                    self.use_type(name, node)
        elif "default" in words or "=" in words:
            name, value = "default" if "default" in words else ASSIGNED, (parts(node) or [node])[-1]
            if value.type == "identifier":
                self._export_local(self.text(value), name)
            elif value != node:
                since = self.sizes()
                self.export(name, self.named(value, "default"), node, since)

    def export(self, name: str, value: Expression | None, at: Node, since: TableSizes | None = None) -> None:
        """Export a value. With `since`, where the visit of the value began, it may be a constant of that name."""
        earlier = self._exported.get(name)
        held = self._exported[name] = self.hold(value, at)
        if self.owner == MODULE and (name == ASSIGNED or (type(value) is Name and value.name)):
            given = self.bindings[value.bindings[0]].value if type(value) is Name and not value.name else value
            names = given.values if type(given) is Record else (given,)
            self.use_table.ignored.update(each for each in names if type(each) is Name)
        elif since is not None and self.owner == MODULE:
            self.name_constant(name, at, since)
        if earlier is not None and self.scopes.current is not self.scopes.module:  # It may not run.
            held.bindings = earlier.bindings[-3:] + held.bindings
        if name != ASSIGNED and self._own_exports is not None and ASSIGNED in self._exported:
            self.store(self._own_exports, name, Name("", self.owner, held.bindings), at)

    def own_exports(self, at: Node) -> Imported:
        if self._own_exports is None:
            self._own_exports = self.add_import(at, "", style=OWN_EXPORTS)
        return self._own_exports

    def is_own_exports(self, expression: Expression | None) -> bool:
        return expression is not None and expression is self._own_exports

    def exports(self) -> dict[str, tuple[int, ...]]:
        return {name: use.bindings for name, use in self._exported.items() if use.bindings}

    def _export_local(self, name: str, alias: str) -> None:
        self.uses[name] += 1
        self._exported[alias] = self.scopes.use_later(name)
        self._exported[TYPE + alias] = self.scopes.use_later(TYPE + name)

    def _pass_on(self, node: Node, specifier: str, words: dict[str, Node]) -> None:
        if "namespace_export" in words:
            alias = self.text(words["namespace_export"].children[-1]).strip("\"'")
            self.export(alias, self.add_import(node, specifier), node)
        elif "export_clause" in words and (listed := self._listed(words["export_clause"])):
            for member, alias in listed:
                self.export(alias, self.add_import(node, specifier, member), node)
        else:
            self.add_import(node, specifier, wildcard="*" in words)

    # Namespaces

    def on_internal_module(self, node: Node) -> None:
        written = self.field_text(node, "name")
        outer = self._exported, self.prefix
        is_named = written[:1] not in "\"'"
        self._exported = {}
        if is_named:
            self.prefix = (self.owner, f"{self.prefix[1]}{written}.")
        self.scopes.open()
        for statement in parts(node.child_by_field_name("body")):
            self.visit(statement)
        self.scopes.close()
        exported = self._exported
        self._exported, self.prefix = outer
        if is_named:
            self._declare_namespace(written.split("."), exported, node)

    on_module = on_internal_module

    def _declare_namespace(self, path: list[str], exported: dict[str, Name], at: Node) -> None:
        members: dict[str, Expression] = {}
        for name, use in exported.items():
            if not name.startswith(TYPE) or name.removeprefix(TYPE) not in members:
                members[name.removeprefix(TYPE)] = use
        for name in reversed(path[1:]):
            members = {name: Record(tuple(members), tuple(members.values()))}
        earlier = self.scopes.use(path[0]) if path[0] in self.scopes.current.variables else None
        if type(self.held(earlier)) is Defined:
            for name, value in members.items():
                self.store(earlier, name, value, at)
        else:
            self.declare(path[0], Record(tuple(members), tuple(members.values()), (earlier,) if earlier else ()), at)


def _says_type(node: Node) -> bool:
    return any(child.type == "type" for child in node.children)
