"""The resolver for TypeScript and JavaScript: tells the evaluator what imports, exports and global names refer to."""

import re
from collections.abc import Iterator
from typing import ClassVar

from msgspec.structs import replace

from graphlin.core.facts.expressions import Defined, Imported, Index, Name, Record
from graphlin.core.facts.file import CallKind, FileFacts, Import, Trait
from graphlin.core.languages.typescript.imports import Found, ScriptLocator, canonical
from graphlin.core.languages.typescript.library import (
    COMPARING,
    FOLDING,
    GLOBALS,
    PATH_STEPS,
    SETTLING,
    VISITING,
    ScriptBuiltins,
)
from graphlin.core.languages.typescript.names import (
    ASSIGNED,
    EXPECTED,
    ITERATE,
    MAP,
    MIXED_IN,
    OWN_EXPORTS,
    REQUIRE,
    REQUIRED_MEMBER,
    RETURNED,
    TYPE,
    TYPE_OF,
    parameter_key,
)
from graphlin.core.languages.typescript.providers import provided_values
from graphlin.core.link import containers
from graphlin.core.link.evaluator import Evaluator
from graphlin.core.link.paths import modules_matching
from graphlin.core.link.project import shared
from graphlin.core.link.reach import entered
from graphlin.core.link.resolver import Loaded, Package, Resolver, Target
from graphlin.core.link.structural import fitted_interfaces, methods_of_literals
from graphlin.core.link.values import (
    Class,
    Foreign,
    Frame,
    Function,
    Instance,
    Literal,
    Module,
    Site,
    Value,
    Values,
    doubted,
    merge,
)

_STANDS_FOR_ITS_ARGUMENT = "Promise PromiseLike Awaited Readonly Partial Required NonNullable Pick Omit NoInfer Exclude"
_OWN_PLACE = frozenset({"__dirname", "__filename", "<import.meta>"})
_BUILT, _SOURCES = re.compile(r"\.[cm]?js$"), ".{ts,tsx,mts,cts,js,jsx,mjs,cjs,vue}"
_CALLS_BACK = VISITING | COMPARING | FOLDING | {ITERATE}


class TypeScriptResolver(Resolver):
    constructor = "constructor"
    call_operator = RETURNED
    functions_construct = True
    follows_receivers = True
    follows_fallbacks = True
    runs_in_browsers = True
    quotes_attributes = True
    erases_interfaces = True
    opaque_types = frozenset({"Function", "Object"})
    transparent_types: ClassVar = dict.fromkeys(
        [*_STANDS_FOR_ITS_ARGUMENT.split(), "react.PropsWithChildren"], slice(0, 1)
    )
    path_steps = PATH_STEPS
    class_types = frozenset({TYPE_OF})
    element_methods = frozenset({"get", "at"})
    same_methods = frozenset(
        {"values", "filter", "slice", "sort", "reverse", "toSorted", "toReversed", "splice", "concat"}
    )

    def __init__(self, evaluator: Evaluator) -> None:
        super().__init__(evaluator)
        self._locator = ScriptLocator(self.project)
        self._library = ScriptBuiltins(evaluator, self)
        self._exports: dict[tuple[FileFacts, str], Values | None] = {}

    # Modules

    def targets(self, file: FileFacts, statement: Import) -> Iterator[Target]:
        if statement.style not in (OWN_EXPORTS, TYPE) and (found := self._located(file, statement)):
            yield found

    def _located(self, file: FileFacts, statement: Import) -> Found:
        return self._locator.locate(file.path, statement.specifier, statement.style in (REQUIRE, REQUIRED_MEMBER))

    def imported(self, file: FileFacts, statement: Import) -> Values:
        return self._imported(file, statement, statement.member)

    def _imported(self, file: FileFacts, statement: Import, member: str | None) -> Values:
        specifier = statement.specifier
        found = Module(file) if statement.style == OWN_EXPORTS else self._located(file, statement)
        if type(found) is Module and not found.file.skipped:
            if member is not None:
                return self.module_member(found, member)
            return (statement.style in (REQUIRE, OWN_EXPORTS) and self._export(found.file, ASSIGNED)) or (found,)
        name = member and member.removeprefix(TYPE)
        if type(found) is Module:
            specifier = specifier.rpartition("/")[2]
        elif type(found) is not Package and (found is not None or specifier.startswith(".")):
            return ()
        return (Foreign(canonical(specifier) if name in (None, "default") else f"{canonical(specifier)}.{name}"),)

    def loaded(self, site: Site, name: str) -> Iterator[Loaded]:
        for location in self._locator.locations(site.file.path, name):
            patterns = (*self.source_patterns(location), f"{location}/index{_SOURCES}")
            groups = [modules_matching(self.project, each) for each in patterns]
            found = [each for group in groups for each in group] if "*" in name else next(filter(None, groups), [])
            yield from (Loaded(each, None if "*" in name else self._export(each, ASSIGNED)) for each in found)
            if found:
                return

    def source_patterns(self, path: str) -> tuple[str, ...]:
        return path, _BUILT.sub("", path) + _SOURCES

    def module_member(self, module: Module, name: str) -> Values:
        file = module.file
        values = self._export(file, name)
        if values is None and not name.startswith(TYPE):
            values = self._export(file, TYPE + name)
        if values is not None:
            return values
        plain, assigned = name.removeprefix(TYPE), self._export(file, ASSIGNED)
        if plain == "default":
            return assigned or (module,)
        if assigned:
            return self.evaluator.members.of_all(assigned, plain)
        if name in SETTLING:
            return (Foreign(f"Promise().{name}", module),)
        return self.evaluator.members.stored(file, (module,), name) or self._from_a_package(file, plain)

    def _export(self, file: FileFacts, name: str) -> Values | None:
        """The values that a file exports under a name, itself or through `export *`, or None if there are none."""
        if (file, name) not in self._exports:
            self._exports[file, name] = None
            values = self.evaluator.export(file, name)
            if values is None and name.startswith(TYPE):
                values = self._type_passed_on(file, name.removeprefix(TYPE))
            if values is None and name.removeprefix(TYPE) not in ("default", ASSIGNED):
                found = (self._export(source, name) for source in self._may_pass_on(file, name))
                values = next((each for each in found if each is not None), None)
            self._exports[file, name] = values
        return self._exports[file, name]

    @shared
    def _may_pass_on(self, file: FileFacts, name: str) -> list[FileFacts]:
        """The files behind this one's `export *` that have the name, or have an `export *` of their own."""
        sources, exporting = self._passed_on(file), self.project.exporting
        if not sources:
            return []
        found = {*exporting(sources, name), *exporting(sources, name.removeprefix(TYPE)), *self._barrels_behind(file)}
        return [source for source in sources if source in found]

    @shared
    def _barrels_behind(self, file: FileFacts) -> list[FileFacts]:
        return [source for source in self._passed_on(file) if self._passed_on(source)]

    @shared
    def _passed_on(self, file: FileFacts) -> list[FileFacts]:
        found = (self._located(file, each) for each in file.imports if each.wildcard)
        return [each.file for each in found if type(each) is Module]

    def _type_passed_on(self, file: FileFacts, name: str) -> Values | None:
        """Resolve a type that a file exports without declaring it as one: a re-exported import, or a class."""
        bindings = self.project.export(file, name)
        value = file.bindings[bindings[0]].value if bindings else None
        if type(value) is Imported and (statement := file.imports[value.statement]).member is not None:
            return self._imported(file, statement, TYPE + statement.member)
        return self.evaluator.export(file, name)

    def _from_a_package(self, file: FileFacts, name: str) -> Values:
        """Assume that a name missing from a file comes from its `export * from "pkg"`, if there is just one such."""
        sources = [each for statement in file.imports if statement.wildcard for each in self.imported(file, statement)]
        foreign = [each.name for each in sources if type(each) is Foreign]
        return (Foreign(f"{foreign[0]}.{name}"),) if len(foreign) == 1 else ()

    def free_name(self, file: FileFacts, name: Name, frame: Frame | None) -> Values:
        written = name.name
        if written.startswith(TYPE):
            return (Foreign(written.removeprefix(TYPE)),)
        if written in _OWN_PLACE:
            return (Foreign(written.strip("<>"), Module(file)),)
        if written.startswith("<"):
            return (Foreign(written if written in (TYPE_OF, ITERATE, EXPECTED) else written.strip("<>")),)
        return (Foreign(written, certain=written in GLOBALS),)

    # Members

    def satisfied_interfaces(self, file: FileFacts) -> Iterator[tuple[Class, Class, int]]:
        return fitted_interfaces(self.evaluator, file)

    def detached_methods(self, file: FileFacts) -> Iterator[tuple[Function, Class]]:
        return methods_of_literals(self.evaluator, file)

    def extra_members(self, cls: Class, name: str, receiver: Value) -> Values | None:
        members = self.evaluator.members
        if name in SETTLING and type(receiver) is Instance and len(members.lineage(cls)) == 1:
            return (Foreign(f"Promise().{name}", receiver),)  # A promise is followed as the value that it gives.
        for mixin in reversed(members.own(cls, MIXED_IN, receiver) or ()):
            found = containers.field(self.evaluator, mixin, name) if type(mixin) is Literal else members.of(mixin, name)
            if found:
                return found
        return None

    def subscripted(self, base: Value, keys: tuple[Values, ...]) -> Values | None:
        if type(base) is Foreign and base.name == TYPE_OF and not base.arguments:
            return (Foreign(TYPE_OF, arguments=keys),)
        is_type = type(base) is Class or (type(base) is Foreign and base.certain and not base.name.endswith("()"))
        if is_type and isinstance(base, (Class, Foreign)) and base.arguments:
            return (base,)  # A generic alias: its own arguments say more than those given to it.
        if type(base) is Foreign and base.name == "Array()" and base.arguments:
            return doubted(containers.items(self.evaluator, self, base))
        key = containers.constant(keys[0]) if len(keys) == 1 else None
        if isinstance(key, str) and isinstance(base, (Class, Function, Foreign)) and not containers.is_collection(base):
            return self.evaluator.members.of(base, key)
        if isinstance(key, str) and type(base) is Literal:
            return self.evaluator.members.stored(base.file, (base,), key) or None
        return None

    # Calls

    def callees(self, values: Values, site: Site) -> Values:
        if len(values) == 1:
            return self._callee(values[0], site)
        values = tuple(each for each in values if _fits_receiver(each)) or values
        return merge([self._callee(each, site) for each in values])

    def _callee(self, value: Value, site: Site) -> Values:
        if type(value) is Foreign:
            if value.certain:
                return (value,)
            record = value.via
            if type(record) is Literal and containers.field(self.evaluator, record, MAP) is not None:
                return (replace(value, certain=True),)
            return (self._library.redirected(value, site),)
        if type(value) is Literal:
            is_signature = type(value.expression) is Record and RETURNED in value.expression.keys
            return (Foreign("<signature>", value, certain=False),) if is_signature else ()
        # `Class[key]()` calls a static method that is not known.
        return (
            ()
            if type(value) is Class and type(site.call.callee) is Index and site.call.kind != CallKind.NEW
            else (value,)
        )

    def foreign_result(self, callee: Foreign, site: Site) -> Values | None:
        if callee.name != EXPECTED:
            return self._library.result(callee, site)
        argument = self.evaluator.calls.argument
        functions = [each for callee in argument(site, 0) for each in entered(self.evaluator, callee, site)]
        return self._expected(functions, int(containers.constant(argument(site, 1)) or 0), None)

    def provided(self, site: Site) -> Values:
        return provided_values(self.evaluator, site)

    def callback_parameter(self, callee: Value, site: Site, function: int, position: int) -> Values | None:
        if type(callee) is Foreign:
            return self._library.handed(callee, position)
        written = enumerate(site.call.arguments)
        at = next((at for at, each in written if type(each) is Defined and each.definition == function), 0)
        signatures = self._expected(entered(self.evaluator, callee, site), at, site)
        found = self.evaluator.members.of_all(signatures, parameter_key(position))
        return tuple(each for each in found if not (type(each) is Foreign and each.name.startswith("<")))

    def _expected(self, functions: list[Function], position: int, site: Site | None) -> Values:
        """What these functions expect as the argument at a position, going by the parameter's declared type."""
        groups = []
        for function in functions:
            frame, parameters = self.evaluator.calls.frame(function, site), function.definition.parameters
            if position < len(parameters) and not frame.shift:
                groups.append(self.evaluator.instances(function.file, parameters[position].declared, frame))
        return merge(groups)

    def implied_calls(self, file: FileFacts) -> Iterator[tuple[Site, Function]]:
        for call in file.calls:
            if call.name in _CALLS_BACK and call.arguments and type(call.arguments[0]) is not Defined:
                site = Site(file, call)
                yield from ((site, each) for each in self._library.invoked(site) if type(each) is Function)


def _fits_receiver(value: Value) -> bool:
    """Whether a method can be called on its receiver, since a static method and an instance's may share a name."""
    if type(value) is not Function or not isinstance(value.receiver, (Class, Instance)):
        return True
    return bool(value.definition.traits & Trait.STATIC) == (type(value.receiver) is Class)
