"""Follows expressions to their values, on demand and across files.

A new one serves each file linked. Cycles and limits cut answers short, so a memo shared between files would make
an answer depend on the order of linking, and an updated graph could differ from a rebuilt one.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from itertools import takewhile
from typing import Any

from graphlin.core.facts import expressions as syntax
from graphlin.core.facts.expressions import MODULE, Expression
from graphlin.core.facts.file import Call, FileFacts, Trait
from graphlin.core.limits import Limit, note_limit
from graphlin.core.link import containers, generics
from graphlin.core.link.calls import Calls
from graphlin.core.link.formulas import FindFormulas, Formulas
from graphlin.core.link.members import Members
from graphlin.core.link.project import ProjectView
from graphlin.core.link.reassignment import Assignment, after_all, unless_assigned_outside
from graphlin.core.link.resolver import PackKnowledge, Resolver
from graphlin.core.link.rows import RowNames, RowTypes
from graphlin.core.link.values import (
    Ancestors,
    Class,
    Foreign,
    Frame,
    Function,
    Instance,
    Literal,
    Site,
    Values,
    code_in,
    functions_in,
    merge,
    one_of,
    overwritten,
    possibly,
    trail,
)
from graphlin.model.coverage import WORK_LIMIT

NESTING = Limit(120, "nested steps in following one value")
STEPS = Limit(200_000, "steps in following one value")
LEAST_WORK = 2_000_000
WORK_A_FACT = 100
"""The steps allowed for each definition, binding, call, use and import of a file, on top of `LEAST_WORK`."""
_DEEP = 16
"""Ordinary code seldom nests deeper, so it is spared the checks that deep nesting needs."""


class _OutOfWork(Exception):
    """Ends a `budget` block whose steps are spent."""


class _Resolvers(dict[str | None, Resolver]):
    """Makes each language's resolver when it is first needed."""

    def __init__(self, make: Callable[[str | None], Resolver]) -> None:
        self._make = make

    def __missing__(self, language: str | None) -> Resolver:
        return self.setdefault(language, self._make(language))


class Evaluator:
    """Finds the values that an expression may have, such as the function that a name in a call refers to."""

    def __init__(
        self,
        project: ProjectView,
        resolvers: Mapping[str, Callable[["Evaluator"], Resolver]],
        libraries: Mapping[str, str] | None = None,
        pack_knowledge: Callable[[str, str], PackKnowledge] = lambda package, name: PackKnowledge.NONE,
        find_formulas: FindFormulas = lambda name: None,
        row_names: RowNames | None = None,
    ) -> None:
        """Make an evaluator for linking one file. `libraries` names project files to be treated as third-party code."""
        self.project = project
        self.pack_knowledge = pack_knowledge
        """Takes a package and a class's name. Libraries are not read, so only the packs know what a package holds."""
        self.languages = resolvers
        self._libraries = libraries or {}
        self.members = Members(self)
        self.calls = Calls(self)
        self.formulas = Formulas(self, find_formulas)
        self.rows = RowTypes(self, row_names) if row_names and row_names.packages else None
        self._resolvers = _Resolvers(lambda language: resolvers.get(language or "", Resolver)(self))
        self.resolver = self._resolvers.__getitem__
        """Takes a language."""
        self.memo: dict[object, Values] = {}
        """Known values outside any frame. An entry is empty while it is being worked out, which ends cycles."""
        self.nesting = 0
        self._steps = 0
        """Those taken for the value that was last asked for from outside."""
        self._work_left = LEAST_WORK

    @contextmanager
    def budget(self, file: FileFacts) -> Iterator[None]:
        """Allow one stage of linking a file work in proportion to its size. If that runs out, end it and note so."""
        facts = len(file.definitions) + len(file.bindings) + len(file.calls) + len(file.uses) + len(file.imports)
        self._work_left = LEAST_WORK + WORK_A_FACT * facts
        try:
            yield
        except _OutOfWork:
            self.nesting = self._steps = 0
            note_limit(WORK_LIMIT)

    def spend(self, steps: int) -> None:
        """Count work against the budget. `evaluate` counts its own, so this is for long loops that do not call it."""
        self._work_left -= steps
        if self._work_left < 0:
            raise _OutOfWork

    def release(self) -> None:
        """Break the evaluator's reference cycles, so that it is freed while the collector is paused for a scan."""
        for frame in (*self.members.frames, *self.calls.frames):
            frame.memo.clear()
        for part in (*self._resolvers.values(), self.members, self.calls, self.formulas, self):
            vars(part).clear()

    def evaluate(self, file: FileFacts, expression: Expression | None, frame: Frame | None = None) -> Values:
        if expression is None:
            return ()
        nesting = self.nesting
        if not nesting:
            self.spend(self._steps)
            self._steps = 0
        elif (nesting > _DEEP or self._steps > STEPS.most) and not (
            NESTING.allows(nesting) and STEPS.allows(self._steps)
        ):
            return ()
        self.nesting = nesting + 1
        if type(expression) is syntax.Name and len(expression.bindings) == 1:  # A third of all steps.
            values = self.binding(file, expression.bindings[0], frame)
        else:
            values = _RULES[type(expression)](self, file, expression, frame)
        self.nesting = nesting
        self._steps += 1 + len(values)
        return values

    def export(self, file: FileFacts, name: str) -> Values | None:
        """The values that a file exports under a name, or None if it has no such name."""
        bindings = self.project.export(file, name)
        return None if bindings is None else self._variable(file, bindings, None)

    def bindings(self, file: FileFacts, indices: tuple[int, ...], frame: Frame | None) -> Values:
        if len(indices) == 1:
            return self.binding(file, indices[0], frame)
        self._steps += len(indices)
        return merge([self.binding(file, index, frame) for index in indices])

    def binding(self, file: FileFacts, index: int, frame: Frame | None) -> Values:
        binding = file.bindings[index]
        # A definition is numbered before those inside it, so this drops the frames that cannot matter.
        while frame is not None and frame.definition > binding.owner:
            frame = frame.closure
        memo = self.memo if frame is None else frame.memo
        values = memo.get(binding)
        if values is None:
            memo[binding] = ()
            values = self.instances(file, binding.declared, frame) if binding.declared else ()
            if not values:
                values = self.evaluate(file, binding.value, frame)
            elif not self.resolver(file.language).says_all(values):
                values = generics.reconcile(values, self.evaluate(file, binding.value, frame))
            if binding.decorators:
                values = self.annotated(file, binding.decorators, values)
            if binding.constant and binding.owner == MODULE:
                memo[binding] = values
                values = unless_assigned_outside(
                    self, self.resolver(file.language).holder_of_variables(file), binding.constant.name, values
                )
            memo[binding] = values
        return values

    def annotated(self, file: FileFacts, decorators: tuple[int, ...], values: Values) -> Values:
        """Add a marker for each annotation on a field or parameter, since one such as `@Value` may supply its value."""
        if any(type(value) is not Foreign and type(value) is not Literal for value in values):
            return values
        calls = [file.calls[index] for index in decorators]
        return (*(Foreign(f"@{call.name}", None, Site(file, call), certain=False) for call in calls), *values)

    def instances(self, file: FileFacts, type: Expression | None, frame: Frame | None = None) -> Values:
        """The values that a declared type describes: for a class, an instance of it."""
        return generics.instantiate(self.resolver(file.language), self.evaluate(file, type, frame))

    def defined(self, file: FileFacts, index: int, frame: Frame | None = None) -> Class | Function:
        definition = file.definitions[index]
        closure = None if definition.parent == MODULE else frame
        while closure is not None and closure.definition >= index:
            closure = closure.closure
        if definition.traits & Trait.CLASS:
            return Class(file, index, (), closure)
        return Function(file, index, None, closure)

    def receiver(self, file: FileFacts, cls: int, frame: Frame | None) -> Instance | Class:
        """What `this` is within a class: the actual receiver if a frame knows it."""
        found = frame
        while found is not None:
            if isinstance(found.receiver, (Instance, Class)) and (
                found.definition == cls or file.definitions[found.definition].parent == cls
            ):
                return found.receiver
            found = found.closure
        return Instance(Class(file, cls))

    def _name(self, file: FileFacts, name: syntax.Name, frame: Frame | None) -> Values:
        if name.bindings:
            return self._variable(file, name.bindings, frame)
        return self.resolver(file.language).free_name(file, name, frame)

    def _variable(self, file: FileFacts, indices: tuple[int, ...], frame: Frame | None) -> Values:
        """What a variable holds. Where other functions assign to it too, which of its values it has is in doubt."""
        values = self.bindings(file, indices, frame)
        if len(indices) < 2:
            return values
        if file.bindings[indices[0]].owner == file.bindings[indices[-1]].owner or not code_in(values):
            return values
        return after_all([Assignment(file, file.bindings[at], self.binding(file, at, frame)) for at in indices])

    def _attribute(self, file: FileFacts, attribute: syntax.Attribute, frame: Frame | None) -> Values:
        bases = self.evaluate(file, attribute.base, frame)
        if not bases:
            return ()
        if attribute.role:
            return self.resolver(file.language).member_in_role(file, bases, attribute)
        values = self.members.of_all(bases, attribute.name)
        stored = self.members.stored(file, bases, attribute.name)
        if frame is not None and frame.site is not None and type(attribute.base) is syntax.This:
            stored += self._set_in(file, attribute.base.definition, attribute.name, frame)
        return overwritten(values, stored) if stored else values

    def _set_in(self, file: FileFacts, cls: int, name: str, frame: Frame) -> Values:
        """The values that the method now being followed, such as a setter, assigns to the field `this.name`."""
        indices = self.project.member(file, file.definitions[cls], name) or ()
        return self.bindings(file, tuple(at for at in indices if file.bindings[at].owner == frame.definition), frame)

    def _index(self, file: FileFacts, index: syntax.Index, frame: Frame | None) -> Values:
        bases = self.evaluate(file, index.base, frame)
        if not bases:
            return ()
        keys, resolver = tuple([self.evaluate(file, key, frame) for key in index.keys]), self.resolver(file.language)
        name = containers.constant(keys[0]) if len(keys) == 1 else None
        with containers.unnamed_reads(self, name) if isinstance(name, str) else nullcontext():
            if resolver.quotes_attributes and isinstance(name, str) and type(index.keys[0]) is syntax.Text:
                return self._attribute(file, syntax.Attribute(index.base, name), frame)
            found = merge([containers.subscript(self, resolver, base, keys) for base in bases])
        is_picked = isinstance(name, int) and any(type(each) is Function for each in found)
        return possibly(found) if is_picked and containers.is_handed_on(self, file, index.base) else found

    def _element(self, file: FileFacts, element: syntax.Element, frame: Frame | None) -> Values:
        bases = self.evaluate(file, element.base, frame)
        return merge([containers.iterate(self, self.resolver(file.language), base) for base in bases])

    def _result(self, file: FileFacts, result: syntax.Result, frame: Frame | None) -> Values:
        call = file.calls[result.call]
        memo = self.memo if frame is None else frame.memo
        values = memo.get(call)
        if values is None:
            if self.nesting > _DEEP:  # A long chain is followed from its start, which takes no nesting.
                for earlier in reversed([*takewhile(lambda each: each not in memo, _calls_before(file, call))]):
                    self._result_of(Site(file, earlier, frame), memo)
            values = self._result_of(Site(file, call, frame), memo)
        return values

    def _result_of(self, site: Site, memo: dict[object, Values]) -> Values:
        memo[site.call] = ()
        values = memo[site.call] = self.calls.result(site)
        return values

    def _defined(self, file: FileFacts, defined: syntax.Defined, frame: Frame | None) -> Values:
        if file.path in self._libraries:
            return (Foreign(f"{self._libraries[file.path]}.{file.definitions[defined.definition].name}"),)
        return (self.defined(file, defined.definition, frame),)

    def _imported(self, file: FileFacts, imported: syntax.Imported, frame: Frame | None) -> Values:
        return self.resolver(file.language).imported(file, file.imports[imported.statement])

    def _argument(self, file: FileFacts, argument: syntax.Argument, frame: Frame | None) -> Values:
        values = self.calls.parameter(file, argument.definition, argument.position, frame)
        decorators = file.definitions[argument.definition].parameters[argument.position].decorators
        return self.annotated(file, decorators, values) if decorators else values

    def _type_argument(self, file: FileFacts, argument: syntax.TypeArgument, frame: Frame | None) -> Values:
        return generics.type_argument(self, file, argument, frame) or self.evaluate(file, argument.bound)

    def _this(self, file: FileFacts, this: syntax.This, frame: Frame | None) -> Values:
        receiver = self.receiver(file, this.definition, frame)
        if isinstance(receiver, Instance):
            return (receiver.cls if this.static else receiver,)
        return (receiver if this.static else Instance(receiver),)

    def _super(self, file: FileFacts, super: syntax.Super, frame: Frame | None) -> Values:
        return (Ancestors(self.receiver(file, super.definition, frame), Class(file, super.definition)),)

    def _typed(self, file: FileFacts, typed: syntax.Typed, frame: Frame | None) -> Values:
        return self.instances(file, typed.type, frame)

    def _either(self, file: FileFacts, either: syntax.Either, frame: Frame | None) -> Values:
        groups = [self.evaluate(file, option, frame) for option in either.options]
        if either.is_timed:
            return _at_any_time(*groups)
        if either.is_assignment:
            return _reassigned(*groups)
        if either.falls_back:
            while frame is not None and frame.definition != either.definition:
                frame = frame.closure
            is_undecided = either.definition != MODULE and (frame is None or frame.site is None)
            if is_undecided or any(map(functions_in, groups[:-1])):
                groups[-1] = possibly(groups[-1])
        return merge(groups)

    def _literal(self, file: FileFacts, literal: Expression, frame: Frame | None) -> Values:
        return (Literal(file, literal, frame),)

    def _spread(self, file: FileFacts, spread: syntax.Spread, frame: Frame | None) -> Values:
        memo = self.memo if frame is None else frame.memo
        key = (spread.base, spread.keyed)  # A record's spreads are made afresh at each look.
        values = memo.get(key)
        if values is None:
            memo[key] = ()
            take = containers.items if spread.keyed else containers.iterate
            resolver, bases = self.resolver(file.language), self.evaluate(file, spread.base, frame)
            values = memo[key] = merge([take(self, resolver, base) for base in bases])
        return values


def _at_any_time(last: Values, earlier: Values) -> Values:
    """The values of a variable that was replaced: functions in doubt, and no object whose class may be another."""
    classes = [{each.cls for each in group if type(each) is Instance} for group in (last, earlier)]
    if classes[0] and classes[1] - classes[0]:
        return ()
    return one_of([last, tuple(each for each in earlier if type(each) is Function)]) if functions_in(last) else last


def _reassigned(new: Values, old: Values) -> Values:
    """The values of an assigned variable. In `app = app.route()`, a library's result replaces its receiver."""
    earlier = set(old)
    receivers = {next((step for step in trail(each) if step in earlier), None) for each in new}
    return merge([new, tuple(each for each in old if type(each) is not Foreign or each not in receivers)])


def _calls_before(file: FileFacts, call: Call) -> Iterator[Call]:
    """The earlier calls of a chain such as `a().b().c()`, nearest first. Variables may hold parts of it."""
    link, seen = call.callee, set()
    while isinstance(link, syntax.Attribute | syntax.Index) and link not in seen:
        seen.add(link)
        link = link.base
        if (
            type(link) is syntax.Name
            and len(link.bindings) == 1
            and file.bindings[link.bindings[0]].owner == call.owner
        ):
            link = file.bindings[link.bindings[0]].value
        if type(link) is syntax.Either and link.is_assignment:
            link = link.options[0]
        if type(link) is syntax.Result:
            yield file.calls[link.call]
            link = file.calls[link.call].callee


_RULES: dict[type, Callable[[Evaluator, FileFacts, Any, Frame | None], Values]] = {
    syntax.Name: Evaluator._name,
    syntax.Attribute: Evaluator._attribute,
    syntax.Index: Evaluator._index,
    syntax.Element: Evaluator._element,
    syntax.Result: Evaluator._result,
    syntax.Defined: Evaluator._defined,
    syntax.Imported: Evaluator._imported,
    syntax.Argument: Evaluator._argument,
    syntax.TypeArgument: Evaluator._type_argument,
    syntax.This: Evaluator._this,
    syntax.Super: Evaluator._super,
    syntax.Typed: Evaluator._typed,
    syntax.Either: Evaluator._either,
    syntax.Spread: Evaluator._spread,
    syntax.Known: lambda evaluator, file, known, frame: known.values,
    **dict.fromkeys((syntax.Text, syntax.Template, syntax.Number, syntax.Items, syntax.Record), Evaluator._literal),
}
