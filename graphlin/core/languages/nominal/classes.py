"""Finds classes by qualified name, and their members through inheritance and partial declarations."""

from collections.abc import Iterator

from graphlin.core.facts.expressions import MODULE, Defined, Text
from graphlin.core.facts.file import Binding, FileFacts, Trait
from graphlin.core.languages.nominal.builds import Builds, nearest
from graphlin.core.languages.nominal.conventions import CONSTRUCTOR, NAMESPACE, NESTED, PARTIAL, type_key
from graphlin.core.link.evaluator import Evaluator
from graphlin.core.link.members import Lineage
from graphlin.core.link.values import Class, Function, Instance, Value, Values


class Classes:
    """Looks up the project's Java or C# classes and their members."""

    def __init__(self, evaluator: Evaluator, language: str, builds: Builds) -> None:
        self._evaluator, self._project, self._language = evaluator, evaluator.project, language
        self.builds = builds
        self._called: dict[str, dict[str, list[str]]] = {}
        self._parts: dict[tuple[FileFacts, int], tuple[Class, ...]] = {}

    def named(self, file: FileFacts, qualified: str) -> Values:
        """The class that a qualified name means in this file, or nothing if two fit equally."""
        paths = self._paths(qualified)
        if not paths:
            return ()
        values = self._declared(nearest(file.path, self.builds.visible(file.path, paths)), qualified)
        found = [each for each in values if type(each) is Class]
        if not found:  # A pack may have the project's own class count as a library's.
            return tuple(values[:1])
        if self._text(found[0], PARTIAL):
            homes = {self.builds.home(each.file.path) for each in found}
            return self.parts(found[0])[:1] if len(homes) == 1 else ()
        own = [each for each in found if each.file is file]
        return tuple(own[:1] or found[:1]) if own or len({each.file for each in found}) == 1 else ()

    def called(self, simple_name: str) -> dict[str, list[str]]:
        """The qualified names of the types with this simple name, each with the paths that declare it."""
        found = self._called.get(simple_name)
        if found is None:
            found = self._called[simple_name] = {}
            for entry in self._project.lookup(type_key(self._language, simple_name)):
                qualified, _, path = entry.partition("\t")
                found.setdefault(qualified, []).append(path)
        return found

    def _paths(self, qualified: str) -> list[str]:
        return self.called(qualified.rpartition(".")[2]).get(qualified, [])

    def _declared(self, paths: list[str], qualified: str) -> list[Value]:
        files = filter(None, map(self._project.file, paths))
        return [each for file in files for each in self._evaluator.export(file, qualified) or ()]

    def parts(self, cls: Class) -> tuple[Class, ...]:
        """Every declaration of a C# `partial` class, with the one that represents it (by shortest path) first."""
        parts = self._parts.get((cls.file, cls.index))
        if parts is None:
            parts = (Class(cls.file, cls.index),)
            if qualified := self._text(cls, PARTIAL):
                home, paths = self.builds.home(cls.file.path), self._paths(qualified)
                paths = sorted((path for path in paths if self.builds.home(path) == home), key=len)
                parts = tuple(each for each in self._declared(paths, qualified) if type(each) is Class) or parts
            self._parts[cls.file, cls.index] = parts
        return parts

    def other_parts(self, cls: Class) -> list[Class]:
        self._evaluator.spend(len(self.parts(cls)))
        return [part for part in self.parts(cls) if (part.file, part.index) != (cls.file, cls.index)]

    def is_same(self, one: Class, other: Class) -> bool:
        return self.parts(one)[0] == self.parts(other)[0]

    def enclosing(self, file: FileFacts, definition: int) -> Iterator[Class]:
        """The classes around a definition, innermost first."""
        while definition != MODULE:
            if file.definitions[definition].traits & Trait.CLASS:
                yield Class(file, definition)
            definition = file.definitions[definition].parent

    def namespace(self, file: FileFacts, definition: int) -> str:
        classes = list(self.enclosing(file, definition))
        return self._text(classes[-1], NAMESPACE) if classes else file.namespace

    def nested(self, cls: Class, name: str) -> Values:
        for part, binding in self._bindings(self._evaluator.members.lineage(cls), NESTED + name):
            if type(binding.value) is Defined:
                return self.parts(Class(part.file, binding.value.definition))[:1]
        return ()

    def methods(self, lineage: Lineage, name: str, receiver: Instance | Class) -> Values:
        """Every overload of a method, the class's own before those that it inherits."""
        found = []
        for part, binding in self._bindings(lineage[:1] if name == CONSTRUCTOR else lineage, name):
            if type(binding.value) is Defined:
                traits = part.file.definitions[binding.value.definition].traits
                if not traits & Trait.GETTER:
                    bound = receiver.cls if traits & Trait.STATIC and type(receiver) is Instance else receiver
                    found.append(Function(part.file, binding.value.definition, bound, part.closure))
        return tuple(found)

    def declares(self, lineage: Lineage, name: str) -> bool:
        return any(self._bindings(lineage, name))

    def _bindings(self, lineage: Lineage, name: str) -> Iterator[tuple[Class, Binding]]:
        for cls in lineage:
            if type(cls) is Class:
                parts = self.parts(cls)
                self._evaluator.spend(len(parts))
                for part in parts if len(parts) > 1 else (cls,):
                    yield from ((part, part.file.bindings[index]) for index in self._own(part, name))

    def _own(self, cls: Class, name: str) -> tuple[int, ...]:
        return self._project.member(cls.file, cls.definition, name) or ()

    def _text(self, cls: Class, name: str) -> str:
        indices = self._own(cls, name)
        value = cls.file.bindings[indices[0]].value if indices else None
        return value.value or "" if type(value) is Text else ""
