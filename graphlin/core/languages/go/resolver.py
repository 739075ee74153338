"""Resolves Go's names across files."""

from __future__ import annotations

from collections.abc import Iterator
from posixpath import dirname

from msgspec.structs import replace

from graphlin.core.extract.structs import GIVEN
from graphlin.core.facts.expressions import MODULE, Name
from graphlin.core.facts.file import FileFacts, Import, Trait
from graphlin.core.languages.go import names
from graphlin.core.languages.go.interfaces import satisfied_interfaces
from graphlin.core.languages.go.packages import Packages, is_test_file
from graphlin.core.link import containers
from graphlin.core.link.evaluator import Evaluator
from graphlin.core.link.generics import instantiate
from graphlin.core.link.resolver import Folder, Target
from graphlin.core.link.structs import StructResolver
from graphlin.core.link.values import (
    Class,
    Foreign,
    Frame,
    Function,
    Instance,
    Literal,
    Module,
    Namespace,
    Site,
    Value,
    Values,
    merge,
)

MAX_EMBEDDING = 6
_FUNCTION_VALUE = f"{names.FUNCTION}()"
_LIKE_FIRST_ARGUMENT = frozenset(
    {"cmp.Or", "maps.Clone", "sync.OnceFunc", "sync.OnceValue", "sync.OnceValues"}
    | {f"slices.{name}" for name in ("Clone", "Collect", "Compact", "Concat", "Delete", "DeleteFunc", "Sorted")}
)


class GoResolver(StructResolver):
    call_operator = names.UNDERLYING
    opaque_types = frozenset({"any", "comparable"})
    element_methods = frozenset({"Load", "Swap"})

    def __init__(self, evaluator: Evaluator) -> None:
        super().__init__(evaluator)
        self._packages = Packages(self.project)
        self._free: dict[tuple[FileFacts, str], Values] = {}
        self._opening: set[Instance] = set()

    def targets(self, file: FileFacts, statement: Import) -> Iterator[Target]:
        found = self._packages.locate(file.path, statement.specifier)
        if found == Folder(""):  # The project's own folder is no node, so its files stand for it.
            if statement.member:
                yield from map(Module, self._packages.declaring("", statement.member, None))
            elif not any(each.member and each.specifier == statement.specifier for each in file.imports):
                yield from (Module(each) for each in self._packages.files_of("") if not is_test_file(each.path))
        elif found and not statement.member and (type(found) is not Folder or self._packages.names_of(found.path)):
            yield found

    def implied_bases(self, file: FileFacts) -> Iterator[tuple[Class, Class, int]]:
        yield from super().implied_bases(file)
        yield from satisfied_interfaces(self.evaluator, self._packages, file)

    def imported(self, file: FileFacts, statement: Import) -> Values:
        found = self._packages.locate(file.path, statement.specifier)
        package: Value = Foreign(names.canonical(statement.specifier))
        if type(found) is Folder and self._packages.names_of(found.path):
            package = Namespace("go", found.path)
        return self.evaluator.members.of(package, statement.member) if statement.member else (package,)

    def free_name(self, file: FileFacts, name: Name, frame: Frame | None) -> Values:
        key = (file, name.name)
        if key not in self._free:
            self._free[key] = self._beyond_file(file, name.name)
        return self._free[key]

    def namespace_member(self, namespace: Namespace, name: str) -> Values:
        found = self._declared(namespace.name, name, None)
        return self._generated(namespace.name, name) if found is None else found

    def extra_members(self, cls: Class, name: str, receiver: Value) -> Values | None:
        if name.endswith(GIVEN):
            return self.given(cls, name[:-1], name[:-1], receiver)
        if name == names.UNDERLYING:
            return ()
        found = self._method(cls, name, receiver)
        if found is not None:
            return found
        if len(cls.definition.bases) > 1:
            return self._promoted(cls, name, receiver)
        # A type declared as another has its fields, but not its methods.
        underlying = self.evaluator.members.own(cls, names.UNDERLYING, Instance(cls)) or ()
        members = self.evaluator.members.of_all(tuple(each for each in underlying if type(each) is Instance), name)
        return tuple(each for each in members if type(each) is not Function) or None

    def callees(self, values: Values, site: Site) -> Values:
        """Mark which of a call's possible callees are certain, and which are doubtful."""
        # A library cannot return a type of the project's, so only a function value leaves room for doubt.
        values = tuple(
            replace(each, certain=not each.name.endswith(("()", "[]"))) if type(each) is Foreign else each
            for each in values
        )
        if len(values) > 1 and any(map(_is_abstract, values)):
            # Behind an interface, a value that was seen is only one of those that may be there.
            return tuple(
                replace(each, doubtful=True) if type(each) is Function and not _is_abstract(each) else each
                for each in values
            )
        return values

    def subscripted(self, base: Value, keys: tuple[Values, ...]) -> Values | None:
        if type(base) is Function:
            return (base,)
        if type(base) is Instance:
            if base in self._opening:  # `type A B; type B A` does not compile, but can be typed.
                return ()
            self._opening.add(base)
            inner = self.evaluator.members.of(base, names.UNDERLYING)
            found = merge([containers.subscript(self.evaluator, self, each, keys) for each in inner])
            self._opening.remove(base)
            return found
        if len(keys) != 1 or containers.constant(keys[0]) != names.KEY:
            return None
        is_keyed = type(base) is Foreign and base.arguments and not base.name.startswith(names.SLICE)
        return instantiate(self, base.arguments[0]) if is_keyed and type(base) is Foreign else ()

    def foreign_result(self, callee: Foreign, site: Site) -> Values | None:
        if callee.name == _FUNCTION_VALUE:
            return instantiate(self, callee.arguments[0]) if callee.arguments else ()
        if callee.name in _LIKE_FIRST_ARGUMENT:
            return self.evaluator.calls.argument(site, 0)
        if callee.name in ("maps.Values", "slices.Values"):
            held = self.evaluator.calls.argument(site, 0)
            return tuple(containers.as_sequence(each) for each in held if isinstance(each, Foreign | Literal))
        return None

    def _beyond_file(self, file: FileFacts, name: str) -> Values:
        folder = dirname(file.path)
        found = self._declared(folder, name, file) if name[:1] != "<" else None
        if found is not None:
            return found
        if name in names.PREDECLARED:
            return (Foreign(name),)
        if name[:1].isupper():
            dotted = [
                each for statement in file.imports if statement.wildcard for each in self.imported(file, statement)
            ]
            own = merge([self._declared(each.name, name, None) or () for each in dotted if type(each) is Namespace])
            foreign = tuple(Foreign(f"{each.name}.{name}") for each in dotted if type(each) is Foreign)
            return own or foreign or self._generated(folder, name)
        return self._package_called(file, name) or self._generated(folder, name)

    def _package_called(self, file: FileFacts, name: str) -> Values:
        """Find the imported package with this name, where the name is not the one that its path suggests."""
        unnamed = [each for each in self.project.whole(file).imports if not each.member and not each.style]
        for statement in unnamed:
            found = self._packages.locate(file.path, statement.specifier)
            if type(found) is Folder and name in self._packages.names_of(found.path):
                return self.imported(file, statement)
        used = {each.specifier for each in file.imports if each.member}
        idle = [each for each in unnamed if each.specifier not in used and name in each.specifier.replace("-", "")]
        return tuple(each for each in self.imported(file, idle[0]) if type(each) is Foreign) if len(idle) == 1 else ()

    def _declared(self, folder: str, name: str, seen_from: FileFacts | None) -> Values | None:
        files = self._packages.declaring(folder, name, seen_from)
        return merge([self.evaluator.export(file, name) or () for file in files]) if files else None

    def _generated(self, folder: str, name: str) -> Values:
        is_generated = any(file.skipped for file in self._packages.files_of(folder))
        return (Foreign(f"{folder}.{name}"),) if is_generated else ()

    def _method(self, cls: Class, name: str, receiver: Value) -> Values | None:
        key = f"{cls.definition.name}.{name}"
        found = self.evaluator.export(cls.file, key) or self._declared(dirname(cls.file.path), key, cls.file)
        return found and merge([self.evaluator.members.bind(each, receiver) for each in found])

    def _promoted(self, cls: Class, name: str, receiver: Value) -> Values | None:
        """Find a member that a struct gets from the types that it embeds. The least deeply embedded wins."""
        members, level = self.evaluator.members, [cls]
        for _ in range(MAX_EMBEDDING):
            level = list(dict.fromkeys(base for each in level for base in members.bases(each) if type(base) is Class))
            for base in level:
                found = members.own(base, name, receiver)
                if found is not None or (found := self._method(base, name, receiver)) is not None:
                    return found
        return None


def _is_abstract(callee: Value) -> bool:
    if type(callee) is Function:
        parent = callee.definition.parent
        return parent != MODULE and bool(callee.file.definitions[parent].traits & Trait.INTERFACE)
    return type(callee) is Foreign and callee.certain
