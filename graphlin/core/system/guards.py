"""Names the guards of an entry point: the decorators, dependencies and middleware in front of its handler."""

from collections.abc import Container, Iterable, Iterator

from graphlin.core.facts.expressions import (
    Argument,
    Attribute,
    Defined,
    Either,
    Expression,
    Imported,
    Index,
    Items,
    Name,
    Record,
    Result,
    Spread,
    Typed,
)
from graphlin.core.facts.file import Call, FileFacts, Trait
from graphlin.core.limits import Limit
from graphlin.core.link.calls import passed_at
from graphlin.core.link.values import Class, Foreign, Frame, Function, Instance, Literal, Module, Site
from graphlin.core.system.call_values import first_assigned
from graphlin.core.system.definitions import class_around, written_decorator
from graphlin.core.system.file_context import FileContext, call_before
from graphlin.core.system.packs.rules import Rule, matches

DEPTH = Limit(50, "lists and calls around one guard")

Guards = tuple[str, ...]
"""Names as the source gives them, outermost first."""


class GuardRule(Rule):
    """A rule that says where a framework lists guards, and which decorators are none. All such rules are joined."""

    ignored: tuple[str, ...] = ()
    ignored_libraries: tuple[str, ...] = ()
    holders: tuple[str, ...] = ()
    dependencies: tuple[str, ...] = ()
    parameter_methods: tuple[str, ...] = ()
    options: tuple[str, ...] = ()
    attributes: tuple[str, ...] = ()
    bases: tuple[str, ...] = ()


def guards_of(context: FileContext, code: Function | Class, declaring: Container[Call] = ()) -> Guards:
    """The guards that a handler declares: its class's, its decorators and its dependencies.

    `declaring` holds the decorators that make it an entry point, which are no guards.
    """
    namer = _GuardNamer(context)
    if isinstance(code, Class):
        return namer.unique(namer.of_class(code, declaring))
    owner = code.receiver.cls if type(code.receiver) is Instance else class_around(code)
    shared = namer.of_class(owner, declaring) if owner else ()
    return namer.unique((*shared, *namer.of_decorators(code, declaring), *namer.of_parameters(code)))


def guards_named(context: FileContext, site: Site, written: Iterable[Expression | None]) -> Guards:
    """Name the guards that some expressions of a call stand for, such as `auth` and `limit(5)` among its arguments."""
    namer = _GuardNamer(context)
    return namer.unique(name for each in written for name in namer.of(site.file, each, site.frame))


def guards_called(context: FileContext, site: Site) -> Guards:
    """Name the guard that a call of a wrapper is, such as `withAuth` for `withAuth(show)`."""
    namer, written = _GuardNamer(context), site.call.callee
    return namer.unique(namer.of(site.file, written, site.frame) if type(written) is Result else namer.of_call(site))


def guards_in_record(context: FileContext, record: Literal) -> Guards:
    """Name the guards that an options object lists, as in `{preHandler: [auth]}`."""
    namer, written = _GuardNamer(context), record.expression
    fields = context.evaluator.members.written_in(written).items() if type(written) is Record else ()
    given = (value for key, value in fields if key in namer.rule.options)
    return namer.unique(name for each in given for name in namer.of(record.file, each, record.frame))


def guards_in_options(context: FileContext, site: Site) -> Guards:
    """Name the guards that a call lists under a keyword or in an options object, as in `dependencies=[…]`."""
    call, options = site.call, context.rules.joined(GuardRule).options
    values = (
        each for given in call.arguments if options for each in context.evaluator.evaluate(site.file, given, site.frame)
    )
    listed = (name for each in values if type(each) is Literal for name in guards_in_record(context, each))
    return (
        *guards_named(context, site, (value for key, value in (call.keywords or {}).items() if key in options)),
        *listed,
    )


def written_name(file: FileFacts, expression: Expression | None) -> str:
    """A variable, function or member as the source writes it, such as `auth.Required`, without any `this`."""
    names = []
    while isinstance(expression, Attribute | Index):
        names += [expression.name.lstrip(".")] if type(expression) is Attribute else []
        expression = expression.base
    names += [expression.name] if type(expression) is Name else []
    if type(expression) is Defined and not file.definitions[expression.definition].traits & Trait.ANONYMOUS:
        names.append(file.definitions[expression.definition].name.rpartition(".")[2])
    return ".".join(filter(None, reversed(names))).rpartition("::")[2]


class _GuardNamer:
    """Turns decorators, parameters and expressions into the names of guards."""

    def __init__(self, context: FileContext) -> None:
        self._evaluator = context.evaluator
        self.rule = context.rules.joined(GuardRule)
        self._seen: set[object] = set()

    def unique(self, names: Iterable[str]) -> Guards:
        """The names, each once, without those that are empty, anonymous or listed as no guards."""
        named = dict.fromkeys(each for each in names if each and not each.startswith("<"))
        return tuple(each for each in named if not matches(each.rpartition(".")[2], self.rule.ignored))

    def of(self, file: FileFacts, written: Expression | None, frame: Frame | None, depth: int = 0) -> Iterator[str]:
        if (written, frame) in self._seen or not DEPTH.allows(depth):
            return
        self._seen.add((written, frame))
        if type(written) is Result:
            yield from self.of_call(Site(file, file.calls[written.call], frame), depth)
        elif isinstance(written, Items | Either | Spread | Typed):
            for each in _parts(written):
                yield from self.of(file, each, frame, depth + 1)
        elif passed := _passed_for(file, written, frame):
            yield from self.of(*passed, depth + 1)
        else:
            lists = [each for each in self._evaluator.evaluate(file, written, frame) if type(each) is Literal]
            for listed in lists:
                yield from self.of(listed.file, listed.expression, listed.frame, depth + 1)
            yield "" if lists else written_name(file, written)

    def of_call(self, site: Site, depth: int = 0) -> Iterator[str]:
        call = site.call
        if call.name in self.rule.holders or call.name in self.rule.dependencies:
            if (earlier := call_before(site.file, call)) and earlier.name == call.name and DEPTH.allows(depth):
                yield from self.of_call(Site(site.file, earlier, site.frame), depth + 1)  # As in `layer(a).layer(b)`.
            for each in (*call.arguments, *call.type_arguments):
                yield from self.of(site.file, each, site.frame, depth + 1)
            return
        libraries = [each.name for each in self._evaluator.calls.callees(site) if type(each) is Foreign]
        while libraries and (earlier := call_before(site.file, call)):  # The rest of the chain only sets options.
            call = earlier
        if not any(matches(each, self.rule.ignored_libraries) for each in libraries):
            yield written_name(site.file, call.callee).removesuffix(".new") or call.name

    def of_decorators(self, code: Function | Class, declaring: Container[Call]) -> list[str]:
        names: list[str] = []
        file, is_declared = code.file, False
        for decorator in (file.calls[index] for index in code.definition.decorators):
            call = written_decorator(file, decorator)
            if call not in declaring:
                names += self.of_call(Site(file, call))
            elif call is not decorator and not is_declared:
                names, is_declared = [], True  # Those above it wrap what it returns, and not what it registered.
        return names

    def of_class(self, cls: Class, declaring: Container[Call]) -> Iterator[str]:
        lineage = self._evaluator.members.lineage(cls)
        own = [each for each in lineage if type(each) is Class]
        for each in reversed(own):
            yield from self.of_decorators(each, declaring)
        bases = ((each.name if isinstance(each, Foreign) else each.definition.name) for each in lineage[1:])
        yield from (name for each in bases if matches(name := each.rpartition(".")[2], self.rule.bases))
        for name in self.rule.attributes:
            declared = ((each.file, self._evaluator.project.member(each.file, each.definition, name)) for each in own)
            for file, indices in [each for each in declared if each[1]][:1]:
                yield from (each for at in indices or () for each in self.of(file, file.bindings[at].value, None))

    def of_parameters(self, function: Function) -> Iterator[str]:
        file, members = function.file, self._evaluator.members
        for parameter in function.definition.parameters:
            for written in (parameter.declared, parameter.default) if self.rule.dependencies else ():
                yield from self._dependencies(file, written, 0)
            values = self._evaluator.instances(file, parameter.declared) if self.rule.parameter_methods else ()
            methods = (each for name in self.rule.parameter_methods for each in members.of_all(values, name))
            yield written_name(file, parameter.declared) if any(type(each) is Function for each in methods) else ""

    def _dependencies(self, file: FileFacts, written: Expression | None, depth: int) -> Iterator[str]:
        """Find calls such as `Depends(f)` in a parameter's default or type, which may be an alias from another file."""
        inner: list[tuple[FileFacts, Expression | None]] = []
        if type(written) is Result and file.calls[written.call].name in self.rule.dependencies:
            yield from self.of_call(Site(file, file.calls[written.call]))
        elif type(written) is Index:
            inner = [(file, each) for each in written.keys[1:]]
        elif type(written) is Name:
            inner = [(file, file.bindings[at].value) for at in written.bindings[-1:]]
        elif type(written) is Imported and (name := (statement := file.imports[written.statement]).member):
            for home in self._evaluator.resolver(file.language).targets(file, statement):
                if type(home) is Module:
                    exported = self._evaluator.project.export(home.file, name) or ()
                    inner += [(home.file, home.file.bindings[at].value) for at in exported[-1:]]
        for place in inner if DEPTH.allows(depth) else ():
            if place not in self._seen:
                self._seen.add(place)
                yield from self._dependencies(*place, depth + 1)


def _parts(written: Items | Either | Spread | Typed) -> tuple[Expression | None, ...]:
    if isinstance(written, Items | Either):
        return written.items if isinstance(written, Items) else written.options
    return (written.base if isinstance(written, Spread) else written.type,)


def _passed_for(
    file: FileFacts, written: Expression | None, frame: Frame | None
) -> tuple[FileFacts, Expression | None, Frame | None] | None:
    """What the caller wrote for a wrapper's parameter, since the parameter's own name says nothing."""
    held = first_assigned(file, written) if type(written) is Name else None
    if type(held) is not Argument:
        return None
    while frame is not None and frame.definition != held.definition:
        frame = frame.closure
    if frame is None or (site := frame.site) is None:
        return None
    parameter, position = file.definitions[held.definition].parameters[held.position], held.position + frame.shift
    passed = Items(site.call.arguments[position:]) if parameter.rest else passed_at(site, position, parameter.name)
    return site.file, passed, site.frame
