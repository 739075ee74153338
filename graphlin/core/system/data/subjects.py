"""From a value to the model or table that it is about."""

from collections.abc import Iterator

from attrs import evolve

from graphlin.core.facts.expressions import MODULE, Attribute, Expression, Items, Name, Result
from graphlin.core.facts.file import Binding, FileFacts, Trait
from graphlin.core.link import containers
from graphlin.core.link.nodes import code_id
from graphlin.core.link.project import ProjectView
from graphlin.core.link.values import Class, Foreign, Function, Instance, Literal, Site, Value, Values, trail
from graphlin.core.system.data.calls import MatchedCall, argument_texts, as_written, named_owner
from graphlin.core.system.data.findings import Subject
from graphlin.core.system.data.rules import Carries, Declared, Ecosystem, Fixed, Handle, Named, Of, Operation
from graphlin.core.system.file_context import FileContext, Origin
from graphlin.core.system.rules import Argument
from graphlin.core.system.strings import HOLE, is_known, plain

MAX_DEPTH = 5


class Subjects:
    def __init__(self, context: FileContext, ecosystem: Ecosystem) -> None:
        self.context = context
        self.classes: dict[str, Class] = {}
        """Those met so far, by key."""
        self._evaluator = context.evaluator
        self.clients = ecosystem.clients
        self._handles = ecosystem.handles

    def of_call(self, known: MatchedCall[Operation]) -> list[Subject]:
        site = known.site
        for source in known.rule.of:
            if source is Of.RECEIVER:
                found = self.of(tuple(callee.via for callee in known.callees if callee.via))
            elif source is Of.PROPERTY:
                found = [each for callee in known.callees for each in self._of_property(callee, known.rule.registry)]
            elif source is Of.NAME:
                found = [Subject(table=name) for name in (self.text(site, Argument(0)),) if name]
            elif source is Of.CHANGED:
                found = self.changed(site)
            else:
                count = 1 if source is Of.FIRST else len(site.call.arguments)
                found = [each for position in range(count) for each in self.of_argument(site, position)]
            if found:
                return list(dict.fromkeys(found))
        return []

    def of_argument(self, site: Site, position: int, depth: int = 0) -> list[Subject]:
        written = site.call.arguments[position] if position < len(site.call.arguments) else None
        if type(written) is Attribute:  # A column, as in `select(User.email)`.
            holders = self._evaluator.evaluate(site.file, written.base, site.frame)
            if holders and all(type(holder) is Class for holder in holders):
                return self.of(holders, depth)
        found = self.of(self._evaluator.calls.argument(site, position) or (as_written(site.file, written),), depth)
        return [evolve(each, fields=()) if each.table else each for each in found]

    def of(self, values: Values, depth: int = 0) -> list[Subject]:
        if depth > MAX_DEPTH:
            return []
        return list(dict.fromkeys(subject for value in values for subject in self._of(value, depth + 1)))

    def key(self, cls: Class) -> str:
        key = code_id(cls.file, cls.index)
        self.classes[key] = cls
        return key

    def text(self, site: Site, wanted: Argument | None) -> str:
        texts = map(plain, argument_texts(self.context, site, wanted)) if wanted else ()
        return next(filter(is_known, texts), "")

    def member_text(self, holder: Value, name: str) -> str:
        """What a constant holds, or a method returns."""
        values = self._evaluator.calls.produced(self._evaluator.members.of(holder, name))
        return next(filter(is_known, map(plain, self.context.texts.of(values))), "")

    def own_classes(self) -> Iterator[Class]:
        file = self.context.file
        for index, definition in enumerate(file.definitions):
            if definition.traits & Trait.CLASS and not definition.traits & Trait.TEST:
                yield Class(file, index)

    def origin(self, cls: Class, binding: Binding | None = None) -> Origin:
        line = binding.line if binding else cls.definition.start_line
        return Origin(cls.file.path, code_id(cls.file, cls.index), (self.context.cite(cls.file, line, line),))

    def named(self, rule: Named, site: Site) -> Subject | None:
        name = self.text(site, rule.name).partition(" ")[0].rpartition(".")[2]
        if not name:
            return None
        table = self.text(site, rule.override) or rule.convention(name)
        for maker in self._evaluator.calls.callees(site):  # Drizzle's `pgTableCreator(name => prefix + name)`.
            if type(maker) is Foreign and maker.name.endswith("TableCreator()") and maker.site:
                patterns = self.context.texts.of(
                    self._evaluator.calls.produced(self.context.argument(maker.site, rule.name))
                )
                table = plain(patterns[0]).replace(HOLE, name) if patterns else table
        return Subject(f"{rule.registry}:{name}", table)

    def _of(self, value: Value, depth: int) -> list[Subject]:
        fields: tuple[str, ...] = ()
        is_called = False
        for step in trail(value):
            if type(step) is not Foreign:
                # A class's own attributes are managers and columns; an instance's lead to related rows.
                return _extended(self._of_root(step, depth), fields[1:] if type(step) is Class else fields)
            rule = self._handles.rule_for(step.name)
            found = self._of_handle(rule, step, depth) if rule else []
            if found := found or self.of(self._type_argument(step), depth):
                return _extended(found, fields[1:] if type(rule) is Fixed else fields)
            name = step.name.rpartition(".")[2]
            if not is_called and name.isidentifier():
                fields = (name, *fields)
            is_called = step.name.endswith("()")
        return []

    def _type_argument(self, step: Foreign) -> Values:
        site = step.site
        if step.arguments or site is None or not site.call.type_arguments:
            return step.arguments[0] if step.arguments else ()
        return self._evaluator.evaluate(site.file, site.call.type_arguments[0], site.frame)

    def _of_root(self, root: Value, depth: int) -> list[Subject]:
        evaluator = self._evaluator
        if type(root) is Literal and type(root.expression) is Items:
            return self.of(containers.items(evaluator, evaluator.resolver(root.file.language), root), depth)
        if type(root) is Function:
            return self.of(evaluator.calls.returned(root, None), depth)
        cls = root.cls if type(root) is Instance else root
        if type(cls) is not Class:
            return []
        for base in evaluator.members.lineage(cls):
            name = base.name if isinstance(base, Foreign) else base.definition.name
            if "Repository" in name and base.arguments and (found := self.of(base.arguments[0], depth)):
                return found
            is_manager = type(base) is Foreign and name.endswith(("Manager", "QuerySet"))
            if is_manager and type(root) is Instance and root.site and (found := self._declaring(root.site, False)):
                return found
        return [Subject(self.key(cls))]

    def _of_handle(self, rule: Handle, step: Foreign, depth: int) -> list[Subject]:
        site = step.site
        if isinstance(rule, Fixed):
            return [rule.subject]
        if site is None:
            return []
        if isinstance(rule, Carries):
            return self.of_argument(site, 0, depth)
        if isinstance(rule, Declared):
            return self._declaring(site, rule.relates)
        subject = self.named(rule, site) if isinstance(rule, Named) else None
        return [subject] if subject else self.of_argument(site, 0, depth)

    def _declaring(self, site: Site, relates: bool) -> list[Subject]:
        file, owner = site.file, site.call.owner
        if owner == MODULE or not file.definitions[owner].traits & Trait.CLASS:
            return []
        cls = Class(file, owner)
        names = (
            [name for name, _, made in field_calls(self._evaluator.project, cls) if made.call is site.call]
            if relates
            else []
        )
        return [Subject(self.key(cls), fields=tuple(names[:1]))]

    def _of_property(self, callee: Foreign, registry: str) -> Iterator[Subject]:
        holder = callee.via
        if type(holder) is Foreign:
            keyed = (
                self.context.texts.of(holder.arguments[0]) if holder.name.endswith("[]") and holder.arguments else ()
            )
            name = plain(keyed[0]) if keyed else holder.name.rpartition(".")[2]
            if is_known(name) and (keyed or name.isidentifier()):
                yield Subject(f"{registry}:{name}") if registry else Subject(table=name)

    def changed(self, site: Site) -> list[Subject]:
        file, owner = site.file, named_owner(site.file, site.call.owner)
        stores = (store for each in file.stores.values() for store in each)
        bases: list[Expression | None] = [
            store.base for store in stores if named_owner(file, file.bindings[store.binding].owner) == owner
        ]
        self._evaluator.project.whole(file)
        calls = (
            [file.calls[index] for index in file.definitions[owner].calls]
            if owner != MODULE
            else [each for each in file.calls if each.owner == MODULE]
        )
        bases += [call.arguments[0] for call in calls if call.name == "setattr" and call.arguments]
        found = [each for base in bases for each in self._of_written(file, base)]
        for callee in (call.callee for call in calls):
            if type(callee) is Attribute and type(callee.base) is Name:
                found += [
                    each for each in self._of_written(file, callee.base) if self._is_changed_by(each, callee.name)
                ]
        return found

    def _of_written(self, file: FileFacts, expression: Expression | None) -> list[Subject]:
        return self.of(self._evaluator.evaluate(file, expression) or (as_written(file, expression),))

    def _is_changed_by(self, subject: Subject, name: str) -> bool:
        """Whether the model's method of this name assigns to its receiver."""
        cls = None if subject.fields else self.classes.get(subject.key)
        for method in self._evaluator.members.of(Instance(cls), name) if cls else ():
            if type(method) is Function and method.definition.parent != MODULE:
                file, definition = method.file, method.definition
                self._evaluator.project.whole(file)
                members = (file.definitions[definition.parent].members or {}).values()
                if any(file.bindings[at].owner == method.index for indices in members for at in indices) or any(
                    file.calls[at].name == "setattr" for at in definition.calls
                ):
                    return True
        return False


def field_calls(project: ProjectView, cls: Class) -> Iterator[tuple[str, Binding, Site]]:
    """The members that a call in the class's body gives, such as `author = ForeignKey(…)`."""
    file = cls.file
    for name, indices in project.members(cls.file, cls.definition).items():
        binding = file.bindings[indices[0]]
        if type(binding.value) is Result and binding.owner == cls.index:
            yield name, binding, Site(file, file.calls[binding.value.call])


def _extended(subjects: list[Subject], fields: tuple[str, ...]) -> list[Subject]:
    return [evolve(each, fields=(*each.fields, *fields)) for each in subjects] if fields else subjects
