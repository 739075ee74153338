"""Resolves Rust's paths through modules, `use` declarations and globs."""

from collections.abc import Iterator

from graphlin.core.facts.expressions import Name
from graphlin.core.facts.file import FileFacts, FileKind, Import
from graphlin.core.languages.rust import names
from graphlin.core.languages.rust.crates import Crates, module_locations
from graphlin.core.languages.rust.library import PRELUDE, STANDARD_CRATES
from graphlin.core.link.evaluator import Evaluator
from graphlin.core.link.resolver import Package, Target, Unresolved
from graphlin.core.link.structs import StructResolver
from graphlin.core.link.values import Class, Foreign, Frame, Function, Module, Namespace, Value, Values, merge

Place = tuple[FileFacts, str]
"""A file and a scope within it."""


class RustPathResolver(StructResolver):
    """The base class of Rust's resolver, which looks up what a path such as `crate::store::Order` names."""

    def __init__(self, evaluator: Evaluator) -> None:
        super().__init__(evaluator)
        self._crates = Crates(evaluator.project)
        self._found: dict[tuple[FileFacts, str, str], Values] = {}
        self._walks: dict[Import, list[Values]] = {}
        self._globs: dict[FileFacts, list[Import]] = {}
        self._pending: set[object] = set()
        self._cuts = 0
        """How often a cycle of imports has cut a look-up short. The result of such a look-up is not cached."""

    def imported(self, file: FileFacts, statement: Import) -> Values:
        kind, _, scope = statement.style.partition(" ")
        if kind == names.INLINE_MODULE:
            return (_module(file, names.within(scope, statement.specifier)),)
        if kind == names.MODULE_FILE:
            found = self._crates.module_file(module_locations(file.path, scope, statement.specifier, statement.member))
            return () if found is None else (Foreign(statement.specifier) if found.skipped else Module(found),)
        return self._walk(file, statement)[-1]

    def targets(self, file: FileFacts, statement: Import) -> Iterator[Target]:
        """What an import depends on: the last module along its path, or else the package that it starts in."""
        kind = statement.style.partition(" ")[0]
        head = statement.specifier.removeprefix("::").partition("::")[0]
        is_declaration = kind in (names.INLINE_MODULE, names.MODULE_FILE)
        steps = [self.imported(file, statement)] if is_declaration else self._walk(file, statement)
        modules = [place[0] for values in steps for value in values if (place := self._place(value))]
        if modules and (len(steps) < 2 or steps[-2]):
            yield Module(modules[-1])
        elif steps[0] and type(steps[0][0]) is Foreign:
            package = self._crates.external(file, head)
            if type(package) is Package:
                yield package
            elif steps[0][0] == Foreign(head) and head not in STANDARD_CRATES and not self._crates.has_manifest(file):
                yield from (Package("cargo", head),) if head.islower() else ()
        is_macro = not steps[-1] and self.project.lookup(names.macro_key(statement.specifier.split("::")[-1]))
        if kind != names.PATH and not steps[-1] and not is_macro:
            yield Unresolved(statement.specifier)

    def kind_of(self, file: FileFacts) -> FileKind:
        return FileKind.TEST if self._crates.is_test(file) else file.kind

    def free_name(self, file: FileFacts, name: Name, frame: Frame | None) -> Values:
        if name.name[:1] == "<":
            return (Foreign(name.name),)
        scope, _, last = name.name.rpartition("::")
        return self._visible(file, scope, last)

    def module_member(self, module: Module, name: str) -> Values:
        return self._member((module.file, ""), name)

    def namespace_member(self, namespace: Namespace, name: str) -> Values:
        place = self._place(namespace)
        return self._member(place, name) if place else ()

    def _place(self, value: Value) -> Place | None:
        if type(value) is Module:
            return value.file, ""
        if type(value) is not Namespace:
            return None
        path, _, scope = value.name.partition("\n")
        file = self.project.file(path)
        return None if file is None else (file, scope)

    def _visible(self, file: FileFacts, scope: str, name: str) -> Values:
        """Resolve an unqualified name: in the enclosing scopes, then the prelude, then a library's glob import."""
        if found := self._lexical(file, scope, name):
            return found
        if name in PRELUDE:
            return (Foreign(name),)
        return self._from_libraries(file, scope, name, set())

    def _member(self, place: Place, name: str) -> Values:
        if name == "super":
            return self._above(place)
        return self._item(*place, name) or self._from_libraries(*place, name, set())

    def _lexical(self, file: FileFacts, scope: str, name: str) -> Values:
        while not (found := self._item(file, scope, name)) and names.is_block(scope):
            if names.within(scope, name) in file.exports and self._declared_module((file, ""), name) is None:
                break  # What the block declares hides outer items, even if it does not resolve.
            scope = names.outer(scope)
        return found

    def _item(self, file: FileFacts, scope: str, name: str) -> Values:
        key = (file, scope, name)
        found = self._found.get(key)
        if found is not None:
            return found
        if key in self._pending:
            self._cuts += 1
            return ()
        cuts = self._cuts
        self._pending.add(key)
        found = self.evaluator.export(file, names.within(scope, name)) or ()
        if all(isinstance(each, Module | Namespace) for each in found):  # A module hides no function of its name.
            globbed = self._globbed(file, scope, name)
            found = merge([found, tuple(each for each in globbed if type(each) is Function)]) if found else globbed
        self._pending.remove(key)
        if found or cuts == self._cuts or not self._pending:
            self._found[key] = found
        return found

    def _globbed(self, file: FileFacts, scope: str, name: str) -> Values:
        for source in self._sources(file, scope):
            if type(source) is Class:
                found = self.evaluator.members.own(source, name, source)
            else:
                found = self._item(*place, name) if (place := self._place(source)) else None
            if found:
                return found
        return ()

    def _declared_module(self, place: Place, name: str) -> Values | None:
        """Find the module of this name and not a function of the same name, which `use parse::parse` brings in."""
        return self.evaluator.export(place[0], names.within(place[1], names.module_key(name)))

    def _step(self, holder: Value, name: str, is_last: bool) -> Values:
        place = self._place(holder)
        if place is None:
            return self.evaluator.members.of(holder, name)
        return (not is_last and self._declared_module(place, name)) or self._member(place, name)

    def _sources(self, file: FileFacts, scope: str) -> Iterator[Value]:
        if file not in self._globs:
            self.project.file(file.path)
            self._globs[file] = [each for each in file.imports if each.wildcard]
        for statement in self._globs[file]:
            if statement.style.partition(" ")[2] == scope:
                yield from self._walk(file, statement)[-1]

    def _from_libraries(self, file: FileFacts, scope: str, name: str, seen: set[Place]) -> Values:
        """Assume that an unresolved name comes from a library, if a glob such as `use diesel::*` is in scope."""
        if (file, scope) in seen:
            return ()
        seen.add((file, scope))
        places = [(file, names.outer(scope))] if names.is_block(scope) else []
        for source in self._sources(file, scope):
            if type(source) is Foreign:
                return (Foreign(name, certain=False if name.islower() else source.certain),)
            if place := self._place(source):
                places.append(place)
        return next(filter(None, (self._from_libraries(*place, name, seen) for place in places)), ())

    def _walk(self, file: FileFacts, statement: Import) -> list[Values]:
        """Resolve an import's path step by step: for `use a::b::C`, what `a`, `a::b` and `a::b::C` each name."""
        steps = self._walks.get(statement)
        if steps is None:
            self._walks[statement] = [()]
            head, *rest = statement.specifier.removeprefix("::").split("::")
            is_global, scope = statement.specifier.startswith("::"), statement.style.partition(" ")[2]
            steps = [self._crate(file, head) if is_global else self._head(file, scope, head, statement)]
            is_prefix = statement.wildcard or statement.style.startswith(names.PATH)
            for count, name in enumerate(rest, 1):
                is_last = count == len(rest) and not is_prefix
                steps.append(merge([self._step(each, name, is_last) for each in _containers(steps[-1])]))
            if is_prefix:
                steps[-1] = _containers(steps[-1])
            self._walks[statement] = steps
        return steps

    def _head(self, file: FileFacts, scope: str, name: str, statement: Import) -> Values:
        if name == "crate":
            return (Module(self._crates.root(file)),)
        if name in ("self", "super"):
            place = (file, names.module_of(scope))
            return self._above(place) if name == "super" else (_module(*place),)
        found = self._declared_module((file, scope), name) or _containers(self._lexical(file, scope, name))
        # `use anyhow::anyhow` brings in a macro, which does not hide the crate.
        is_macro = found and type(found[0]) is Foreign and found[0].name == f"{name}.{name}"
        if found and not is_macro:
            return found
        if crate := self._crate(file, name):
            return crate
        is_use = statement.style.startswith(names.USE)
        if is_use and (from_root := _containers(self._item(self._crates.root(file), "", name))):
            return from_root  # As in the 2015 edition.
        if name.islower() and not self._crates.has_manifest(file):
            return (Foreign(name),)
        return self._visible(file, scope, name) if not found else (Foreign(name),)

    def _crate(self, file: FileFacts, name: str) -> Values:
        found = self._crates.external(file, name)
        if type(found) is FileFacts:
            return (Foreign(name) if found.skipped else Module(found),)
        if name in ("core", "alloc"):
            name = "std"
        return (Foreign(name),) if found or name in STANDARD_CRATES else ()

    def _above(self, place: Place) -> Values:
        file, scope = place
        parent = (file, names.outer(scope)) if scope else self._crates.parent(file)
        return () if parent is None else (_module(parent[0], names.module_of(parent[1])),)


def _module(file: FileFacts, scope: str) -> Value:
    return Namespace("rust", f"{file.path}\n{scope}") if scope else Module(file)


def _containers(values: Values) -> Values:
    """Keep the values that `a` in a path `a::b` can mean, by dropping functions that share its name."""
    return merge([tuple(each for each in values if type(each) is not Function)])
