"""The shared base of the Java and C# resolvers: works out what a name, a member or a call refers to."""

from collections.abc import Iterator
from typing import ClassVar

from msgspec.structs import replace

from graphlin.core.facts.expressions import Attribute, Defined, Index, Name, Role
from graphlin.core.facts.file import CallKind, FileFacts, Trait
from graphlin.core.facts.readers import Reader
from graphlin.core.languages.nominal import conventions, standard
from graphlin.core.languages.nominal.builds import Build, Builds
from graphlin.core.languages.nominal.classes import Classes
from graphlin.core.languages.nominal.conventions import qualify, without_arity
from graphlin.core.languages.nominal.inference import Inference
from graphlin.core.languages.nominal.library import LibraryGenerics
from graphlin.core.languages.nominal.overloads import MANY_OVERLOADS, Overloads, match
from graphlin.core.languages.nominal.types import Types, simple_name, unannotated
from graphlin.core.link.evaluator import Evaluator
from graphlin.core.link.members import Lineage
from graphlin.core.link.reach import arguments_of
from graphlin.core.link.resolver import Loaded, Resolver, Target
from graphlin.core.link.values import (
    Ancestors,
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
    functions_in,
    merge,
)

_GENERATED = "<generated>."
"""The prefix of the name of a method that the compiler writes."""
_RUNNING = frozenset({"run", "call", "get", "apply", "accept", "test", "Invoke"})


class NominalResolver(Resolver):
    """The part of resolving that Java and C# share. Each subclass adds its own imports and global names."""

    language: ClassVar[str]
    build_reader: ClassVar[Reader[Build]]
    constructor = conventions.CONSTRUCTOR
    overloads = True

    def __init__(self, evaluator: Evaluator) -> None:
        super().__init__(evaluator)
        self.classes = Classes(evaluator, self.language, Builds(evaluator.project, self.build_reader))
        self.types = Types(evaluator, self.classes)
        self._library = LibraryGenerics(self, self.types)
        self._inference = Inference(evaluator, self.classes, self.types, self._library)
        self.overloading = Overloads(evaluator, self.types, self._inference)
        self._memo: dict[object, Values] = {}
        self._large_sets: dict[Value, list[Function]] = {}
        """Each large set of overloads, by the one value that stands for it until a call's arguments are known."""

    def global_name(self, file: FileFacts, name: Name) -> Values:
        """The meaning of a name that no enclosing class declares."""
        raise NotImplementedError

    def extensions(self, site: Site) -> list[Function]:
        return []

    # Dependencies

    def implied_targets(self, file: FileFacts) -> Iterator[tuple[Target, int, int]]:
        for index in self.project.export(file, conventions.USES) or ():
            use = file.bindings[index]
            for value in self.evaluator.evaluate(file, use.value):
                if type(value) is Class:
                    yield Module(value.file), use.line, use.line

    def loaded(self, site: Site, name: str) -> Iterator[Loaded]:
        """Find the class that reflection names in full. Look-ups are stored, so a file must first bear that name."""
        dotted = name.partition(",")[0]
        namespace, _, simple = dotted.rpartition(".")
        paths = (each for each in self.project.paths_below("") if f"/{each}".rpartition(".")[0].endswith(f"/{simple}"))
        if any(file and file.namespace == namespace for file in map(self.project.file, paths)):
            yield from (Loaded(each.file, (each,)) for each in self.qualified(site.file, dotted) if type(each) is Class)

    def has_namespace(self, file: FileFacts, name: str) -> bool:
        folders = self.project.lookup(conventions.namespace_key(self.language, name))
        return any(self.classes.builds.visible(file.path, [f"{folder}/_".lstrip("/")]) for folder in folders)

    def in_namespace(self, file: FileFacts, namespace: str, name: str) -> Values:
        qualified = qualify(namespace, name)
        found = self.classes.named(file, qualified)
        return found or ((Namespace(self.language, qualified),) if self.has_namespace(file, qualified) else ())

    def qualified(self, file: FileFacts, dotted: str) -> Values:
        """The project's type of this full name, which may be a nested one."""
        outer, _, name = dotted.rpartition(".")
        found = self.classes.named(file, dotted)
        if found or not outer:
            return found
        return merge(self.classes.nested(cls, name) for cls in self.qualified(file, outer) if type(cls) is Class)

    # Names and members

    def free_name(self, file: FileFacts, name: Name, frame: Frame | None) -> Values:
        if not name.role:
            return (Foreign(name.name),)
        if name.role in (Role.TYPE, Role.ANNOTATION):
            frame = None
        key = (file, name.name, name.role, name.owner, frame and (frame.receiver, frame.closure))
        values = self._memo.get(key)
        if values is None:
            values = self._memo[key] = self._unqualified(file, name, frame)
        return values

    def _unqualified(self, file: FileFacts, name: Name, frame: Frame | None) -> Values:
        classes = list(self.classes.enclosing(file, name.owner))
        receivers = [self.evaluator.receiver(file, cls.index, frame) for cls in classes]
        for cls, receiver in zip(classes, receivers, strict=True):
            found = self.declared_member(self.evaluator.members.lineage(cls), name.name, name.role, receiver)
            if found is not None:
                return found
            if name.role == Role.CALLEE and name.name in standard.OBJECT_METHODS:
                return self._inherited(receiver, name.name)
        found = self.global_name(file, name)
        if name.role == Role.CALLEE and not found:
            return next(filter(None, (self._inherited(receiver, name.name) for receiver in receivers)), ())
        return found

    def member_in_role(self, file: FileFacts, bases: Values, attribute: Attribute) -> Values:
        if len(bases) > 1:
            bases = unannotated(bases) if attribute.role == Role.VALUE else _receivers(unannotated(bases))
        return merge([self.member(file, base, attribute.name, attribute.role) for base in bases])

    def member(self, file: FileFacts, base: Value, name: str, role: int) -> Values:
        if type(base) is Namespace:
            return self.in_namespace(file, base.name, name) or (Foreign(qualify(base.name, without_arity(name))),)
        if not isinstance(base, Instance | Class | Ancestors):
            known = self._library.property(base, name) if role == Role.VALUE else ()
            return known or self.evaluator.members.of(base, without_arity(name))
        values = self._memo.get((base, name, role))
        if values is None:
            members = self.evaluator.members
            if isinstance(base, Ancestors):
                receiver, lineage = base.receiver, members.lineage(base.after)[1:]
            else:
                receiver, lineage = base, members.lineage(base.cls if isinstance(base, Instance) else base)
            values = self.declared_member(lineage, name, role, receiver)
            if values is None:
                values = self._library.property(receiver, name) or self._inherited(receiver, name)
            self._memo[base, name, role] = values
        return values

    def declared_member(self, lineage: Lineage, name: str, role: int, receiver: Instance | Class) -> Values | None:
        """Find a member among the project's own classes, or give None if none declares one that fits its use."""
        if role in (Role.CALLEE, Role.METHOD_REFERENCE):
            found = self._methods(lineage, name, role, receiver)
            if found or self.language == "java":
                return found or None
        if role not in (Role.TYPE, Role.ANNOTATION):
            values = self.evaluator.members.declared(lineage, name, receiver)
            if values and type(first := values[0]) is Function and first.definition.traits & Trait.GETTER:
                return (first,)  # Only a `NameEvaluator` stops at a getter.
            fields = tuple(each for each in values or () if type(each) is not Function or each.receiver is None)
            if fields or values == ():
                return fields
            if values and self.language != "java":
                return self._methods(lineage, name, Role.METHOD_REFERENCE, receiver)
        own = lineage[0] if lineage and role != Role.CALLEE else None
        return (self.classes.nested(own, name) or None) if type(own) is Class else None

    def _methods(self, lineage: Lineage, name: str, role: int, receiver: Instance | Class) -> Values:
        found = [each for each in self.classes.methods(lineage, name, receiver) if type(each) is Function]
        if role == Role.METHOD_REFERENCE:
            found = self.overloading.distinct(found)
        elif type(receiver) is Class:
            found = [each for each in found if each.definition.traits & Trait.STATIC]
        if role == Role.CALLEE and len(found) > MANY_OVERLOADS:
            stand_in = Namespace(self.language, f"<overloads {len(self._large_sets)}>")
            self._large_sets[stand_in] = found
            return (stand_in,)
        return tuple(found) or self._generated(lineage, name, receiver)

    def _generated(self, lineage: Lineage, name: str, receiver: Value) -> Values:
        is_generated = self.language == "java" and self.classes.declares(lineage, conventions.ACCESSOR + name)
        return (Foreign(_GENERATED + name, receiver),) if is_generated else ()

    def _inherited(self, receiver: Instance | Class, name: str) -> Values:
        """Resolve a member that the project's classes do not declare, as a generated one or a library base class's."""
        lineage = self.evaluator.members.lineage(receiver.cls if isinstance(receiver, Instance) else receiver)
        owners = [base.name for base in lineage if type(base) is Foreign]
        if not owners and (name in standard.OBJECT_METHODS or name == conventions.CONSTRUCTOR):
            owners = ["Object"]
        mark = "()" if type(receiver) is Instance else ""
        return self._generated(lineage, name, receiver) or tuple(
            Foreign(f"{owner}{mark}.{without_arity(name)}", receiver) for owner in owners
        )

    def extra_members(self, cls: Class, name: str, receiver: Value) -> Values | None:
        found = [self.evaluator.members.own(part, name, receiver) for part in self.classes.other_parts(cls)]
        return merge(filter(None, found)) if any(values is not None for values in found) else None

    def implementers(self, interface: Class) -> list[Class]:
        """The classes that implement an interface and are named after it, as `Mailer` is after `IMailer`."""
        name, lineage = interface.definition.name.rpartition(".")[2], self.evaluator.members.lineage
        names = (name.removeprefix("I"), f"{name.removeprefix('I')}Impl", f"Default{name}")
        declared = (each for simple in dict.fromkeys(names) for each in self.classes.called(simple).items())
        files = ((qualified, self.project.file(path)) for qualified, paths in declared for path in paths)
        found = merge(self.classes.named(file, qualified) for qualified, file in files if file)
        return [each for each in found if type(each) is Class and interface in lineage(each)[1:]]

    def implied_bases(self, file: FileFacts) -> Iterator[tuple[Class, Class, int]]:
        """Each part of a partial class has the bases that the other parts name."""
        for index, definition in enumerate(file.definitions):
            if definition.members and conventions.PARTIAL in definition.members:
                bases = self.extra_bases(cls := Class(file, index))
                yield from ((cls, base, definition.start_line) for base in bases if type(base) is Class)

    def extra_bases(self, cls: Class) -> Values:
        others = self.classes.other_parts(cls)
        return merge([self.evaluator.evaluate(part.file, base) for part in others for base in part.definition.bases])

    # Calls

    def callees(self, values: Values, site: Site) -> Values:
        if self._large_sets and not self._large_sets.keys().isdisjoint(values):
            return merge(
                [
                    self._among_many(each, site) if each in self._large_sets else self.callees((each,), site)
                    for each in values
                ]
            )
        if len(values) == 1 and self._is_plain(values[0], site):
            return values
        key = (site, values)
        if key not in self._memo:
            self._memo[key] = self._narrow(values, site)
        return self._memo[key]

    def constructors(self, instance: Instance, name: str) -> Values:
        cls, site = instance.cls, instance.site
        if site is None or len(self.project.member(cls.file, cls.definition, name) or ()) <= MANY_OVERLOADS:
            return super().constructors(instance, name)
        found = self.callees(self.member(cls.file, Instance(cls), name, Role.CALLEE), site)
        return tuple(replace(each, receiver=instance) for each in found if type(each) is Function)

    def _among_many(self, stand_in: Value, site: Site) -> Values:
        """Choose from a large set of overloads, once for all calls that are alike."""
        call, functions, given = site.call, self._large_sets[stand_in], self.types.of_arguments(site)
        lambdas = [each if type(each) is Defined else None for each in arguments_of(call)]
        form = (type(call.callee), len(call.type_arguments), *(call.keywords or ()), *given, *lambdas)
        key = (stand_in, next(self.classes.enclosing(site.file, call.owner), None), form)
        if key not in self._memo:
            exact = [] if call.keywords else self.overloading.exact(stand_in, functions, given)
            found = (
                self._narrow(tuple(exact), site)
                if exact and self.overloading.choose(exact, site, has_rivals=True)
                else ()
            )
            self._memo[key] = found if functions_in(found) else self._narrow(tuple(functions), site)
        return self._memo[key]

    def _narrow(self, values: Values, site: Site) -> Values:
        overloads: dict[Value | None, list[Function]] = {}
        others: list[Value] = []
        for value in values:
            if type(value) is Function:
                owner = value.receiver
                overloads.setdefault(owner.cls if type(owner) is Instance else owner, []).append(value)
            elif type(value) is Foreign and type(value.via) is Function:
                others += [value.via] if site.call.name in _RUNNING else []
            elif type(value) is Foreign and value.name.endswith("()"):  # A delegate, whose target is not known.
                others.append(Foreign(f"{value.name}.Invoke", value, certain=False))
            elif not isinstance(value, Literal | Namespace):
                others.append(value)
        chosen = [each for functions in overloads.values() for each in self._choose(functions, site)]
        is_settled = site.call.kind != CallKind.PLAIN or any(type(each) is Function for each in chosen)
        extensions = [] if is_settled else self.extensions(site)
        return tuple(extensions) or (*chosen, *others)

    def _is_plain(self, callee: Value, site: Site) -> bool:
        """Whether a call has only one possible callee, so that no overload needs to be chosen."""
        if self.is_extension(site) or site.call.name in standard.OVERLOADED:
            return False
        if type(callee) is Function:
            definition = callee.definition
            return len(definition.parameters) == len(site.call.arguments) and not definition.traits & Trait.PRIVATE
        return type(callee) is Foreign and type(callee.via) is not Function and not callee.name.endswith("()")

    def _choose(self, functions: list[Function], site: Site) -> Values:
        receiver = next((each.receiver for each in functions if type(each.receiver) is Instance), functions[0].receiver)
        if not isinstance(receiver, Instance | Class):
            return tuple(functions)
        name = conventions.CONSTRUCTOR if functions[0].definition.traits & Trait.CONSTRUCTOR else site.call.name
        has_rivals = (name in standard.OVERLOADED and bool(self._inherited(receiver, name))) or self.is_extension(site)
        allowed = [each for each in functions if not each.definition.traits & Trait.PRIVATE or self._owns(site, each)]
        return tuple(self.overloading.choose(allowed, site, has_rivals=has_rivals)) or self._inherited(receiver, name)

    def _owns(self, site: Site, function: Function) -> bool:
        theirs = list(self.classes.enclosing(function.file, function.index))[-1]
        return any(self.classes.is_same(cls, theirs) for cls in self.classes.enclosing(site.file, site.call.owner))

    def is_extension(self, site: Site) -> bool:
        """Whether the project has an extension method with the name that is called here."""
        return False

    def says_all(self, declared: Values) -> bool:
        # Text and a library's values, such as a connection, carry what made them.
        first = declared[0]
        if type(first) is not Foreign:
            return True
        name = simple_name(first).removesuffix("()")
        holds_own = bool(first.arguments) and any(type(each) is Class for each in first.arguments[-1])
        return name in standard.PRIMITIVES or (holds_own and name in standard.COLLECTIONS)

    def foreign_result(self, callee: Foreign, site: Site) -> Values | None:
        receiver = callee.via
        if callee.name.startswith(_GENERATED) and isinstance(receiver, Instance | Class):
            lineage = self.evaluator.members.lineage(receiver.cls if isinstance(receiver, Instance) else receiver)
            return self.evaluator.members.declared(lineage, conventions.ACCESSOR + site.call.name, receiver) or ()
        return self._library.result(callee, site)

    def inferred_type(self, file: FileFacts, frame: Frame, position: int) -> Values:
        return self._inference.type_argument(file, frame, position)

    def callback_parameter(self, callee: Value | None, site: Site, function: int, position: int) -> Values | None:
        if type(callee) is Foreign:
            return self._library.callback_argument(callee, site.call.name, position)
        if type(callee) is Class:
            callee = next(iter(self.evaluator.calls.constructors(Instance(callee, site))), None)
        if type(callee) is Function:
            for parameter, argument in match(callee, site) or ():
                if type(argument) is Defined and argument.definition == function:
                    declared = parameter.declared
                    declared = declared.keys[0] if parameter.rest and type(declared) is Index else declared
                    return self._inference.lambda_parameter(callee, declared, site, position)
        return None

    def iterated(self, container: Value) -> Values | None:
        return None if type(container) is Literal else self._library.items(container, iterating=True) or None

    def subscripted(self, base: Value, keys: tuple[Values, ...]) -> Values | None:
        if type(base) is not Instance:
            return None
        indexed = self.evaluator.members.declared(self.evaluator.members.lineage(base.cls), conventions.INDEXER, base)
        return self._library.items(base, iterating=False) if indexed is None else indexed


def _receivers(bases: Values) -> Values:
    """Narrow the values that `x` may have in `x.f()` to at most one project class, so that no false call is drawn."""
    if bases and type(bases[0]) is Instance:
        return bases[:1]
    own = {base.cls: base for base in bases if type(base) is Instance}
    return (*(base for base in bases if type(base) is not Instance), *(own.values() if len(own) == 1 else ()))
