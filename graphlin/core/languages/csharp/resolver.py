"""Resolves C#'s using directives and simple names, and finds the extension methods that a call can reach."""

import re
from collections.abc import Iterator
from typing import ClassVar

from msgspec.structs import replace

from graphlin.core.facts.expressions import Attribute, Name, Role
from graphlin.core.facts.file import FileFacts, FileKind, Import, Trait
from graphlin.core.facts.manifests import generated_key
from graphlin.core.facts.origin import kind_by_name
from graphlin.core.languages.csharp.declarations import GLOBAL_USINGS, global_alias_key
from graphlin.core.languages.csharp.manifests import BUILD
from graphlin.core.languages.nominal import standard
from graphlin.core.languages.nominal.conventions import ALIAS, STATIC, extension_key, prefixes, qualify, without_arity
from graphlin.core.languages.nominal.overloads import MANY_OVERLOADS
from graphlin.core.languages.nominal.resolver import NominalResolver
from graphlin.core.languages.nominal.types import UNKNOWN_TYPE, unannotated
from graphlin.core.link.evaluator import Evaluator
from graphlin.core.link.resolver import Package, Target, Unresolved
from graphlin.core.link.values import (
    Class,
    Foreign,
    Function,
    Instance,
    Literal,
    Module,
    Site,
    Value,
    Values,
    merge,
)

_STANDARD = ("System.", "Microsoft.CSharp.", "Microsoft.VisualBasic.", "Microsoft.Win32.")
_TASKS = ("Task", "ValueTask", "System.Threading.Tasks.Task", "System.Threading.Tasks.ValueTask")
_PLAIN_METHOD = re.compile(r"(Try)?[A-Z][a-z]+(Range|Value|String)?(Async)?")
_VENDORS = frozenset({"Microsoft", "Google", "Amazon", "Azure", "Newtonsoft", "StackExchange"})
"""The first names of namespaces that hold many libraries, which the second name tells apart."""


class CSharpResolver(NominalResolver):
    language = "csharp"
    build_reader = BUILD
    transparent_types: ClassVar = dict.fromkeys(_TASKS, slice(0, 1))
    opaque_types = frozenset({"dynamic"})

    def __init__(self, evaluator: Evaluator) -> None:
        super().__init__(evaluator)
        self._usings: dict[FileFacts, dict[str, list[str]]] = {}
        self._extensions: dict[object, list[Function]] = {}

    # Dependencies

    def kind_of(self, file: FileFacts) -> FileKind:
        """MSBuild compiles every file below a project, so the project says what each is for."""
        home = self.classes.builds.home(file.path)
        if home is None:
            return file.kind
        if self.classes.builds.of(file.path).is_test:
            return FileKind.TEST
        is_product = kind_by_name(f"{home}/_".lstrip("/")) is FileKind.PRODUCT
        return FileKind.PRODUCT if is_product and not home.endswith(("Tests", "Test", "Specs")) else file.kind

    def targets(self, file: FileFacts, statement: Import) -> Iterator[Target]:
        name, builds = statement.specifier, self.classes.builds
        if found := self.qualified(file, self._absolute(file, name)):
            yield from (Module(cls.file) for cls in found if type(cls) is Class)
        elif self.has_namespace(file, self._absolute(file, name)) and name.partition(".")[0] not in _VENDORS:
            return
        elif package := _package_of(name, builds.packages(file.path, name)):
            yield Package("nuget", package)
        elif not f"{name}.".startswith(_STANDARD):
            root, generates = name.partition(".")[0], builds.generates(file.path)
            is_library = any(each.partition(".")[0] == root for each in builds.packages(file.path, name))
            is_declared = bool(self.project.lookup(generated_key(name)))
            generates = generates or is_declared
            if root in _VENDORS or is_library or not (generates or self.has_namespace(file, root)):
                is_own = is_declared or (generates and root not in _VENDORS and self.has_namespace(file, root))
                yield Package("nuget", ".".join(name.split(".")[: 1 + (root in _VENDORS)]), doubtful=is_own)
            elif not generates and not statement.style:
                yield Unresolved(name)

    def implied_targets(self, file: FileFacts) -> Iterator[tuple[Target, int, int]]:
        yield from super().implied_targets(file)
        for call in file.calls:
            site = Site(file, call)
            for callee in self.evaluator.calls.callees(site) if self.is_extension(site) else ():
                if type(callee) is Function and callee.definition.traits & Trait.EXTENSION and not callee.doubtful:
                    yield Module(callee.file), call.start_line, call.start_line

    # Names

    def global_name(self, file: FileFacts, name: Name) -> Values:
        found: Values = ()
        if name.role != Role.CALLEE:
            namespace = self.classes.namespace(file, name.owner)
            if name.role == Role.ANNOTATION:
                found = self._type(file, namespace, f"{name.name}Attribute")
            found = found or self._type(file, namespace, name.name)
        owners = [each for used in self._used(file)[STATIC] for each in self.qualified(file, used) or (Foreign(used),)]
        found = found or merge(
            self.declared_member(self.evaluator.members.lineage(cls), name.name, name.role, cls) or ()
            for cls in owners
            if type(cls) is Class
        )
        if found or name.role == Role.CALLEE:
            return found or tuple(Foreign(f"{each.name}.{name.name}") for each in owners if type(each) is Foreign)
        is_certain = name.role != Role.VALUE or name.name[:1].isupper()
        short = name.name.removesuffix("Attribute") if name.role == Role.ANNOTATION else name.name
        return (Foreign(without_arity(short), certain=is_certain),)

    def _type(self, file: FileFacts, namespace: str, name: str) -> Values:
        """Find a type by its simple name: first in the enclosing namespaces, then in those of the using directives."""
        if found := self.in_namespace(file, namespace, name) or self._alias(file, name):
            return found
        for outer in (*prefixes(namespace), "")[1:]:
            if found := self.in_namespace(file, outer, name):
                return found
        usable = [each for each in self.classes.called(name) if each.rpartition(".")[0] in self._used(file)[""]]
        if len(usable) > 1:  # It compiles only if the directive that wins stands inside the namespace.
            own = {qualify(self._absolute(file, each.specifier), name) for each in file.imports if each.wildcard}
            usable = [each for each in usable if each in own and self.classes.named(file, each)] or usable
        found = merge(self.classes.named(file, qualified) for qualified in usable)
        return found if len(found) == 1 else ()

    def _alias(self, file: FileFacts, name: str) -> Values:
        paths = self._in_same_project(file, global_alias_key(name))
        files = (file, *filter(None, map(self.project.file, paths)))
        return next(filter(None, (self.evaluator.export(each, ALIAS + name) for each in files)), ())

    def _in_same_project(self, file: FileFacts, key: str) -> list[str]:
        """Look up what files declare under a key, such as global usings, within this file's C# project only."""
        home = self.classes.builds.home
        return [entry for entry in self.project.lookup(key) if home(entry.partition("\t")[0]) == home(file.path)]

    def opened(self, file: FileFacts) -> list[str]:
        return self._used(file)[""]

    def _used(self, file: FileFacts) -> dict[str, list[str]]:
        """The namespaces that `using` and `global using` open in a file, and the types that `using static` does."""
        if file not in self._usings:
            self.project.file(file.path)
            shared = [entry.split("\t")[-2:] for entry in self._in_same_project(file, GLOBAL_USINGS)]
            shared += [["", name] for name in self.classes.builds.of(file.path).usings]
            own = [[each.style, self._absolute(file, each.specifier)] for each in file.imports if each.wildcard]
            self._usings[file] = {
                wanted: list(dict.fromkeys(name for style, name in own + shared if style == wanted))
                for wanted in ("", STATIC)
            }
        return self._usings[file]

    def _absolute(self, file: FileFacts, name: str) -> str:
        """The full name that a using directive means, since one inside a namespace may be relative to it."""
        if name.startswith(("System", "Microsoft")) or self.has_namespace(file, name):
            return name
        relative = (qualify(outer, name) for outer in prefixes(file.namespace))
        return next((each for each in relative if self.in_namespace(file, "", each)), name)

    def member(self, file: FileFacts, base: Value, name: str, role: int) -> Values:
        """Find a member of a value. A task is modelled as its result, so `.Result` gives the value itself."""
        found = super().member(file, base, name, role)
        return found or ((base,) if name == "Result" and type(base) is Instance else ())

    # Extension methods

    def is_extension(self, site: Site) -> bool:
        return type(site.call.callee) is Attribute and bool(self._extenders(site.call.name))

    def _extenders(self, method: str) -> list[str]:
        return self.project.lookup(extension_key(self.language, method))

    def extensions(self, site: Site) -> list[Function]:
        callee, file, name = site.call.callee, site.file, site.call.name
        if type(callee) is not Attribute or not (extenders := self._extenders(name)):
            return []
        receiver = next(iter(unannotated(self.evaluator.evaluate(file, callee.base, site.frame))), None)
        kind = self.types.of(receiver) if isinstance(receiver, Instance | Foreign | Literal) else None
        if kind is None and type(receiver) is Foreign:
            kind = UNKNOWN_TYPE
        if kind is None or (kind == UNKNOWN_TYPE and name.removesuffix("Async") in standard.ITEM_CALLBACKS):
            return []
        used = self._used(file)
        for level in (*([outer] for outer in prefixes(self.classes.namespace(file, site.call.owner))), ["", *used[""]]):
            key = (file, name, *level)
            if key not in self._extensions:
                self._extensions[key] = [
                    method
                    for qualified in extenders
                    if qualified.rpartition(".")[0] in level or qualified in used[STATIC]
                    for cls in self.classes.named(file, qualified)
                    if type(cls) is Class
                    for method in self.classes.methods((cls,), name, cls)
                    if type(method) is Function and method.definition.traits & Trait.EXTENSION
                ]
            methods = self._extensions[key]
            is_many = len(methods) > MANY_OVERLOADS and not site.call.keywords
            exact = self.overloading.exact(key, methods, [kind, *self.types.of_arguments(site)]) if is_many else []
            for candidates in (exact, methods):
                self.evaluator.spend(len(candidates))
                bound = (Function(each.file, each.index, receiver) for each in candidates)
                fitting = [each for each in bound if self.overloading.receiver_cost(each, kind) is not None]
                if fitting and (chosen := self.overloading.choose(fitting, site, has_rivals=True)):
                    # The library's type may have a method of its own by so plain a name, and that would win.
                    is_doubtful = kind == UNKNOWN_TYPE and _PLAIN_METHOD.fullmatch(name)
                    return [replace(each, doubtful=True) for each in chosen] if is_doubtful else chosen
        return []


def _package_of(namespace: str, packages: list[str]) -> str | None:
    """Guess by name which NuGet package supplies a namespace, such as `Serilog` for `Serilog.Events`."""
    leading = [each for each in packages if f"{namespace}.".lower().startswith(f"{each}.".lower())]
    below = [each for each in packages if each.lower().startswith(f"{namespace}.".lower())]
    if leading or not below or f"{namespace}.".startswith(_STANDARD):
        return max(leading, key=len, default=None)
    return min(below, key=len)
