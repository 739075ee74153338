"""The tables that a file's calls to a mapper or a document store reach."""

import re
from collections.abc import Iterator

from attrs import evolve

from graphlin.core.facts.expressions import Attribute
from graphlin.core.link.values import Class, Foreign, Function, Instance, Site, Values, trail
from graphlin.core.system.data.calls import MatchedCall, argument_texts, call_origin
from graphlin.core.system.data.clients import connection_of
from graphlin.core.system.data.findings import Access, Subject
from graphlin.core.system.data.prisma import nested_uses
from graphlin.core.system.data.rules import MONGODB, Ecosystem, Operation
from graphlin.core.system.data.subjects import Subjects
from graphlin.core.system.rules import Argument
from graphlin.core.system.strings import plain

MAX_HELPERS = 2
_HELPER = r"^(save|create|update|delete|remove|insert|add|get|find|list)(_?(one|all|by_?id|multi))?(async)?$"


def find_operations(subjects: Subjects, ecosystem: Ecosystem) -> Iterator[Access]:
    context = subjects.context
    for known in ecosystem.operations.calls(context):
        found = subjects.of_call(known)
        is_collection = known.rule.technology == MONGODB and "ollection" in known.callees[0].name
        is_nameless = not found and (is_collection or not known.rule.of)
        yield from _accesses(subjects, ecosystem, known, [Subject()] if is_nameless else found)
    for site in context.helpers(_HELPER):
        for known in _within(subjects, ecosystem, site, context.callees(site), 1):
            unbound = Site(known.site.file, known.site.call)
            # The caller acts only where it is the one to say which model is meant.
            anyway = subjects.of_call(
                MatchedCall(known.rule, unbound, _foreign(context.evaluator.calls.callees(unbound)))
            )
            found = [each for each in subjects.of_call(known) if each not in anyway]
            yield from _accesses(subjects, ecosystem, known, found, site)


def _within(
    subjects: Subjects, ecosystem: Ecosystem, site: Site, callees: Values, depth: int
) -> Iterator[MatchedCall[Operation]]:
    """The operations of a generic helper, such as a mixin's `save` or a base repository's `get`."""
    evaluator, table = subjects.context.evaluator, ecosystem.operations.typed
    for function in (each for each in callees if type(each) is Function and _may_be_generic(each)):
        for call in evaluator.project.body(function.file, function.definition):
            if call.name in table.by_name or re.match(_HELPER, call.name, re.IGNORECASE):
                inner = Site(function.file, call, evaluator.calls.frame(function, site))
                found = evaluator.calls.callees(inner)
                if known := ecosystem.operations.match(inner, found):
                    yield known
                elif depth < MAX_HELPERS:
                    yield from _within(subjects, ecosystem, inner, found, depth + 1)


def _may_be_generic(function: Function) -> bool:
    receiver = function.receiver
    cls = receiver.cls if type(receiver) is Instance else receiver
    if type(cls) is not Class:
        return bool(function.definition.parameters)
    is_inherited = cls.file is not function.file or cls.index != function.definition.parent
    return is_inherited or bool(cls.arguments) or (type(receiver) is Instance and receiver.site is not None)


def _foreign(values: Values) -> tuple[Foreign, ...]:
    return tuple(each for each in values if type(each) is Foreign)


def _accesses(
    subjects: Subjects, ecosystem: Ecosystem, known: MatchedCall[Operation], found: list[Subject], *callers: Site
) -> Iterator[Access]:
    context, rule = subjects.context, known.rule
    for subject in found:
        connection = connection_of(context, known.callees, ecosystem.clients, rule.technology)
        access = Access(
            call_origin(context, *callers, known.site), rule.relation, subject, connection, linking=rule.linking
        )
        access = evolve(access, needs_client=known.is_untyped and rule.technology == MONGODB)
        if subject.fields or not rule.linking:
            yield access
        for related in _related(subjects, known, rule.related, subject) if rule.related else ():
            yield evolve(access, subject=related)
        if rule.registry == "prisma":
            for relation, fields, linking in nested_uses(context, context.argument(known.site, Argument(0))):
                yield evolve(access, relation=relation, subject=evolve(subject, fields=fields), linking=linking)


def _related(
    subjects: Subjects, known: MatchedCall[Operation], wanted: Argument, subject: Subject
) -> Iterator[Subject]:
    """Relations are named by the call, by an earlier one of its chain, or by a lambda such as `x => x.Author`."""
    context = subjects.context
    earlier = [step.site for step in trail(known.callees[0]) if type(step) is Foreign and step.site]
    phrases = [
        each
        for site in earlier
        if site.call.name in wanted.keywords
        for each in argument_texts(context, site, Argument(0))
    ]
    for phrase in (*phrases, *argument_texts(context, known.site, wanted)):
        path = plain(phrase).replace("__", ".").split(".")
        yield from (evolve(subject, fields=(*subject.fields, *path[: end + 1])) for end in range(len(path)))
    for value in context.argument(known.site, wanted) if subject.key in subjects.classes else ():
        for returned in value.definition.returns if type(value) is Function else ():
            if type(returned) is Attribute:
                yield from subjects.of(
                    context.evaluator.members.of(Instance(subjects.classes[subject.key]), returned.name)
                )
