"""Matches a class's or function's annotations and decorators to rules, even through the project's own."""

import re
from collections.abc import Iterator

from graphlin.core.facts.expressions import Items, Text
from graphlin.core.link.values import Class, Foreign, Function, Instance, Site, Values
from graphlin.core.system.definitions import base_constructions, decorator_sites, library_bases
from graphlin.core.system.file_context import FileContext, RuleMatch
from graphlin.core.system.packs.rules import ArgumentPlace, R, RuleTable
from graphlin.core.system.routes.handlers import Handler
from graphlin.core.system.routes.rules import RouterMethodRule

LOOKALIKE = "<any>"
"""In a rule's `on`, it stands for an annotation that no other rule matches, which is then told by its name and path."""
_MAY_DECLARE_ROUTES = re.compile("get|post|put|patch|delete|route|controller|endpoint|api|mapping", re.IGNORECASE)


def annotations(context: FileContext, code: Handler, kind: type[R]) -> list[RuleMatch[R]]:
    """The annotations on a class or method, in any file, that a rule of this kind matches."""
    table = context.rules.table(kind)
    return [each for site in decorator_sites(code) for each in matches_of(context, site, table)]


def matches_of(context: FileContext, site: Site, table: RuleTable[R]) -> list[RuleMatch[R]]:
    callees = context.evaluator.calls.callees(site)
    foreign = [each for each in callees if type(each) is Foreign]
    if found := [RuleMatch(rule, site, (each,)) for each in foreign if (rule := table.match(each.name))]:
        return found
    for own in callees if table.by_name else ():
        found += _composed(context, site, own, table) if isinstance(own, Class | Function) else ()
    name, first = f"{LOOKALIKE}.{site.call.name}", next(iter(site.call.arguments), None)
    if found or (rule := table.match(name)) is None or LOOKALIKE not in rule.on:
        return found
    first = first.items[0] if type(first) is Items and first.items else first
    has_path = type(first) is Text and (first.value or "").startswith("/")
    is_own = bool(callees) and not foreign and site.call.name[0].isupper()
    is_known = any(context.rules.table(RouterMethodRule).match(each.name) for each in foreign)
    return [RuleMatch(rule, site, (Foreign(name),))] if (has_path or is_own) and not is_known else []


def held_by(context: FileContext, annotation: Foreign, wanted: ArgumentPlace) -> Values:
    """What an annotation class of the project's holds in a property, or gives to the class that it extends."""
    evaluator, instance = context.evaluator, annotation.via
    if type(instance) is not Instance:
        return ()
    held = tuple(each for name in wanted.keywords for each in evaluator.members.of(instance, name))
    given = (context.argument(site, wanted) for site in base_constructions(context, instance))
    return tuple(each for each in evaluator.calls.produced(held) if type(each) is not Foreign) or next(given, ())


def _composed(context: FileContext, site: Site, own: Handler, table: RuleTable[R]) -> Iterator[RuleMatch[R]]:
    """What one of the project's annotations stands for: those that it bears or extends, or that its function calls."""
    evaluator = context.evaluator
    if not (_MAY_DECLARE_ROUTES.search(site.call.name) or isinstance(own, Class)):
        return
    if isinstance(own, Class):
        inner = decorator_sites(own)
        for base in library_bases(context, own):
            if rule := table.match(name := base.removesuffix("Attribute")):
                yield RuleMatch(rule, site, (Foreign(name, Instance(own, site)),))
    else:
        frame = evaluator.calls.frame(own, site)
        inner = [Site(own.file, call, frame) for call in evaluator.project.body(own.file, own.definition)]
    for each in (each for each in inner if each.call.name in table.by_name):
        for callee in evaluator.calls.callees(each):
            if type(callee) is Foreign and (rule := table.match(callee.name)):
                # One that is given nothing takes its arguments from the annotation that stands for it.
                is_given = each.call.arguments or each.call.keywords or not isinstance(own, Class)
                yield RuleMatch(rule, each if is_given else site, (callee,))
