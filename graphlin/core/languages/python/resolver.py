"""Python's resolver: tells the evaluator what a file's imports and undeclared names refer to."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import TYPE_CHECKING, ClassVar

from graphlin.core.facts.expressions import (
    Argument,
    Attribute,
    Element,
    Expression,
    Imported,
    Index,
    Name,
    Result,
    This,
    TypeArgument,
)
from graphlin.core.facts.file import Call, FileFacts, Import, member_key
from graphlin.core.languages.python.fixtures import FixtureFinder
from graphlin.core.languages.python.imports import STANDARD_LIBRARY, PythonModuleLocator, dirname, join
from graphlin.core.languages.python.loaders import IMPORTERS, OWN_PLACE, PATH_STEPS, PythonLoaders
from graphlin.core.languages.python.types import BUILTINS
from graphlin.core.link import containers
from graphlin.core.link.generics import instantiate
from graphlin.core.link.reach import references
from graphlin.core.link.resolver import Loaded, Package, Resolver, Target, Unresolved
from graphlin.core.link.structural import fitted_interfaces
from graphlin.core.link.values import (
    Class,
    Foreign,
    Frame,
    Function,
    Instance,
    Module,
    Namespace,
    Site,
    Value,
    Values,
    doubted,
    merge,
)

if TYPE_CHECKING:
    from graphlin.core.link.evaluator import Evaluator

TOP = "top"
"""The style of the import that `import a.b` makes of `a`, which is the name bound but no dependency."""
SHARED_NAMESPACES = {"google": 2, "azure": 2, "google.cloud": 3}
_BUILT_IN = {name: (Foreign(name),) for name in BUILTINS}
_CALLS_BACK = frozenset({"map", "filter"})
_ITERATION = {"__iter__": "__next__", "__aiter__": "__anext__"}
_FIRST, _ALL = slice(0, 1), slice(None)
SAME_ITEMS = frozenset({"list", "tuple", "set", "frozenset", "sorted", "reversed", "iter"})
SAME_VALUE = frozenset({"copy.copy", "copy.deepcopy", "dataclasses.replace", "attrs.evolve", "staticmethod"})


class PythonResolver(Resolver):
    constructor = "__init__"
    call_operator = "__call__"
    subscripts_are_members = False
    opaque_types = frozenset({"typing.Any", "object", "typing.Self"})
    transparent_types: ClassVar = {
        **{f"typing.{name}": _FIRST for name in ("Optional", "Annotated", "ClassVar", "Final", "Awaitable")},
        "typing.Union": _ALL,
        "collections.abc.Awaitable": _FIRST,
        "sqlalchemy.orm.Mapped": _FIRST,
    }
    class_types = frozenset({"type", "typing.Type"})
    configured_bases = frozenset({"pydantic.BaseSettings", "pydantic_settings.BaseSettings"})
    element_methods = frozenset({"get", "pop", "popleft", "setdefault"})
    same_methods = frozenset({"values"})
    path_steps = PATH_STEPS

    def __init__(self, evaluator: Evaluator) -> None:
        super().__init__(evaluator)
        self._locator = PythonModuleLocator(self.project)
        self._fixtures = FixtureFinder(evaluator)
        self._loaders = PythonLoaders(evaluator, self._locator)
        self._wildcards: dict[FileFacts, list[Import]] = {}
        self._starred: dict[tuple[FileFacts, str], Values] = {}

    def targets(self, file: FileFacts, statement: Import) -> Iterator[Target]:
        if statement.style == TOP:
            return
        specifier, member, locator = statement.specifier, statement.member, self._locator
        location = locator.locate(file.path, specifier, member)
        if location is None:
            names = [*specifier.split("."), *([member] if member else [])]
            length = SHARED_NAMESPACES.get(".".join(names[:2])) or SHARED_NAMESPACES.get(names[0], 1)
            if names[0] not in STANDARD_LIBRARY:
                yield Package("python", ".".join(names[:length]), locator.may_be_own(file.path, specifier, member))
        elif found := (member and locator.file_at(join(location, member))) or locator.file_at(location):
            yield Module(found)
        elif not locator.exists(join(location, member) if member else location):
            yield Unresolved(specifier if specifier.strip(".") else f"{specifier}{member or ''}")

    def imported(self, file: FileFacts, statement: Import) -> Values:
        specifier, member = statement.specifier, statement.member
        location = self._locator.locate(file.path, specifier, member)
        if statement.style == TOP:
            depth, specifier = specifier.count("."), specifier.partition(".")[0]
            location = location and "/".join(location.split("/")[:-depth])
        if location is None:
            specifier = "typing" if specifier == "typing_extensions" else specifier
            return (Foreign(f"{specifier}.{member}" if member else specifier),)
        modules = self._at(location)
        if member is None:
            return modules
        if modules and modules[0] == Module(file):  # A package's own `from . import name` means the submodule.
            return self._at(join(location, member))
        return self.evaluator.members.of_all(modules, member)

    def loaded(self, site: Site, name: str) -> Iterator[Loaded]:
        return self._loaders.loaded(site, name)

    def free_name(self, file: FileFacts, name: Name, frame: Frame | None) -> Values:
        if name.name in OWN_PLACE:
            return (Foreign(name.name, Module(file)),)
        return self._from_wildcards(file, name.name) or _BUILT_IN.get(name.name, ())

    def implied_uses(self, file: FileFacts) -> Iterator[tuple[int, Function, int]]:
        return self._fixtures.uses(file)

    def satisfied_interfaces(self, file: FileFacts) -> Iterator[tuple[Class, Class, int]]:
        return fitted_interfaces(self.evaluator, file)

    def supplied(self, file: FileFacts, function: int, position: int) -> Values:
        return self._fixtures.value_of(file, function, position)

    def module_member(self, module: Module, name: str) -> Values:
        file = module.file
        values = self.evaluator.export(file, name) or self._from_wildcards(file, name)
        if not values and file.path.rpartition("/")[2].startswith("__init__."):
            # The name may be a string from the code, which a look-up by its path would store.
            values = self._at(inner) if self._locator.exists(inner := join(dirname(file.path), name)) else ()
        return values or ((Foreign(name, module),) if name in OWN_PLACE else self._loaders.lazy_member(file, name))

    def namespace_member(self, namespace: Namespace, name: str) -> Values:
        return self._at(join(namespace.name, name))

    def extra_members(self, cls: Class, name: str, receiver: Value) -> Values | None:
        return (receiver.cls,) if name == "__class__" and type(receiver) is Instance else None

    def foreign_result(self, callee: Foreign, site: Site) -> Values | None:
        name, argument = callee.name, self.evaluator.calls.argument
        if name in SAME_VALUE:
            return argument(site, 0)
        if name in SAME_ITEMS:
            return tuple(value for value in argument(site, 0) if containers.is_collection(value)) or None
        if name.endswith((".__enter__", ".__aenter__")) and callee.via is not None:
            return (callee.via,)
        if name.rpartition(".")[2] in IMPORTERS and "()" not in name:
            return self._loaders.imported(callee, site)
        match name:
            case "importlib.util.module_from_spec":
                return self._loaders.from_spec(site)
            case "typing.cast":
                return instantiate(self, argument(site, 0))
            case "type" if len(site.call.arguments) == 1:
                return tuple(value.cls for value in argument(site, 0) if type(value) is Instance)
            case "next":
                return merge(containers.iterate(self.evaluator, self, value) for value in argument(site, 0))
            case "getattr":
                key = containers.constant(argument(site, 1))
                if isinstance(key, str):
                    return self._loaders.members(argument(site, 0), key)
                modules = tuple(each for each in argument(site, 0) if type(each) is Module)
                names = self._loaders.names(site, 1) if modules else ()
                return doubted(merge(self._loaders.members(modules, each) for each in names if each.isidentifier()))
            case "functools.partial":
                supplied = len(site.call.arguments) - 1
                return tuple(
                    Function(each.file, each.index, each.receiver, each.closure, each.supplied + supplied)
                    if type(each) is Function
                    else each
                    for each in argument(site, 0)
                    if type(each) is Function or not supplied
                )
        return None

    def implied_calls(self, file: FileFacts) -> Iterator[tuple[Site, Function]]:
        for site in (Site(file, call) for call in file.calls if call.name in _CALLS_BACK):
            if self.evaluator.calls.callees(site) == _BUILT_IN[site.call.name]:
                given = references(self.evaluator, file, site.call.arguments)
                yield from ((site, each) for each in given if type(each) is Function)
        for binding in file.bindings if any(self.project.lookup(member_key(name)) for name in _ITERATION) else ():
            if type(binding.value) is Element and _is_plainly_an_object(file, binding.value.base):
                loop = Site(file, Call(None, (), None, binding.owner, binding.line, binding.line))
                looped = self.evaluator.evaluate(file, binding.value.base)
                yield from ((loop, method) for each in looped for method in chain(*self._iteration(each)))

    def iterated(self, container: Value) -> Values | None:
        starts, steps = self._iteration(container)
        if not starts:
            return None
        generators = (each for each in self.evaluator.calls.produced(starts) if containers.is_collection(each))
        items = [containers.iterate(self.evaluator, self, each) for each in generators]
        return merge([self.evaluator.calls.produced(steps), *items])

    def _iteration(self, looped: Value) -> tuple[tuple[Function, ...], tuple[Function, ...]]:
        """The methods that a loop over an object runs: its `__iter__`, and the `__next__` of what that gives."""

        def methods(values: Values, names: Iterable[str]) -> tuple[Function, ...]:
            objects = tuple(each for each in values if type(each) is Instance)
            found = (each for name in names for each in self.evaluator.members.of_all(objects, name))
            return tuple(each for each in found if type(each) is Function)

        if type(looped) is not Instance:
            return (), ()
        starts = methods((looped,), _ITERATION)
        return starts, methods(self.evaluator.calls.produced(starts), _ITERATION.values())

    def inferred_type(self, file: FileFacts, frame: Frame, position: int) -> Values:
        """Infer what `T` is in a call of a generic function, from an argument for `T`, `type[T]` or `list[T]`."""

        def is_wanted(declared: Expression | None) -> bool:
            return type(declared) is TypeArgument and (declared.definition, declared.position) == wanted

        wanted = (frame.definition, position)
        for index, parameter in enumerate(file.definitions[frame.definition].parameters, frame.shift):
            declared = parameter.declared
            is_within = type(declared) is Index and is_wanted(declared.keys[0])
            if frame.site is None or index < 0 or not (is_within or is_wanted(declared)):
                continue
            given = self.evaluator.calls.argument(frame.site, index, parameter.name)
            if is_within and given and type(given[0]) is Class:
                return given
            if is_within:
                given = merge([containers.iterate(self.evaluator, self, each) for each in given])
            if classes := merge([(each.cls,) for each in given if type(each) is Instance]):
                return classes
        return ()

    def _at(self, location: str) -> Values:
        file = self._locator.file_at(location)
        if file is None:
            return (Namespace("python", location),) if self._locator.exists(location) else ()
        return (Foreign(location.rpartition("/")[2]) if file.skipped else Module(file),)

    def _from_wildcards(self, file: FileFacts, name: str) -> Values:
        wildcards = self._wildcards.get(file)
        if wildcards is None:
            wildcards = self._wildcards[file] = [each for each in file.imports if each.wildcard]
        if not wildcards or name.startswith("_"):
            return ()
        if (file, name) not in self._starred:
            self._starred[file, name] = ()
            sources = [source for statement in reversed(wildcards) for source in self.imported(file, statement)]
            found = (self.evaluator.members.of(source, name) for source in sources if type(source) is Module)
            foreign = [source.name for source in sources if type(source) is Foreign and name not in BUILTINS]
            guessed = tuple(Foreign(f"{package}.{name}", certain=False) for package in foreign)
            self._starred[file, name] = next(filter(None, found), guessed)
        return self._starred[file, name]


def _is_plainly_an_object(file: FileFacts, looped: Expression | None, *, follows_name: bool = True) -> bool:
    """Whether a loop is over `self`, a field, a parameter or a new object. Following calls would double the work."""
    if type(looped) is Name and follows_name:
        bindings = (file.bindings[at] for at in looped.bindings)
        return any(it.declared or _is_plainly_an_object(file, it.value, follows_name=False) for it in bindings)
    if type(looped) is Result:
        return file.calls[looped.call].name[:1].isupper()
    return type(looped.base if type(looped) is Attribute else looped) in (This, Argument, Imported)
