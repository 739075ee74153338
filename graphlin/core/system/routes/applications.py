"""Finds what an application sets up for all its annotated routes: a prefix, versions, and the paths of its modules."""

from collections.abc import Iterator

from graphlin.core.facts.expressions import Items
from graphlin.core.link.nodes import code_id
from graphlin.core.link.values import Class, Foreign, Site, Value, Values, trail
from graphlin.core.system.call_values import flattened, making_calls
from graphlin.core.system.definitions import class_ids
from graphlin.core.system.file_context import FileContext, Origin, ProgramStart, RuleMatch, fields_of
from graphlin.core.system.guards import guards_named
from graphlin.core.system.packs.rules import FIRST, ArgumentPlace, matches
from graphlin.core.system.routes.arguments import is_given, paths_at, verbs_of
from graphlin.core.system.routes.findings import ANY, NO_PREFIX, ROOT, Middleware, Mount, PathVersioning, Router
from graphlin.core.system.routes.rules import (
    ApplicationRule,
    ControllerModuleRule,
    GlobalPrefixRule,
    MiddlewareTargetRule,
    ModulePathsRule,
    VersionRule,
)
from graphlin.core.system.strings import PartialString, PartialStrings


def find_setup(context: FileContext) -> Iterator[ProgramStart | Middleware | Mount | PathVersioning]:
    """The calls and annotations that start an application, or that put something before its routes' paths."""
    for started in context.matching(ApplicationRule):
        yield ProgramStart(context.origin(started.site), started.rule.framework)
    for prefixed in context.matching(GlobalPrefixRule):
        yield from _global_prefixes(context, prefixed)
    for enabled in (each for each in context.matching(VersionRule) if each.rule.default_for):
        yield from _versioning(context, enabled)
    for index, (mark, *_) in context.annotated(ControllerModuleRule).items():
        module = Router(code_id(context.file, index), is_known=False)  # It counts only if it is given a path.
        for controller in class_ids(flattened(context, context.argument(mark.site, mark.rule.controllers))):
            yield Mount(context.origin(mark.site), module, controller)
        yield from _provided_guards(context, mark)
    for target in context.matching(MiddlewareTargetRule):
        yield from _targeted(context, target)
    for table in context.matching(ModulePathsRule):
        entries = flattened(context, context.argument(table.site, FIRST))
        yield from _module_paths(context, context.origin(table.site), entries, (), set())


def _provided_guards(context: FileContext, mark: RuleMatch[ControllerModuleRule]) -> Iterator[Middleware]:
    """The guards that a module gives every route, as by `{provide: APP_GUARD, useClass: Auth}`."""
    for entry in flattened(context, context.argument(mark.site, mark.rule.providers)):
        tokens = (each.name for each in fields_of(context, (entry,), "provide") if type(each) is Foreign)
        if any(matches(each, mark.rule.guard_tokens) for each in tokens):
            names = tuple(
                each.definition.name for each in fields_of(context, (entry,), "useClass") if type(each) is Class
            )
            yield Middleware(context.origin(mark.site), mark.rule.framework, (), names)


def _targeted(context: FileContext, match: RuleMatch[MiddlewareTargetRule]) -> Iterator[Middleware]:
    """The middleware of a chain such as `apply(Auth).exclude("health").forRoutes(Users, "admin")`."""
    rule, origin = match.rule, context.origin(match.site)
    earlier = {each.call.name: each for each in making_calls(trail(match.callee))}
    applied, excluding = earlier.get(rule.applied_by), earlier.get(rule.excluded_by)
    guards = guards_named(context, applied, applied.call.arguments) if applied else ()
    classes, paths = _targets(context, match.site)
    excluded = _targets(context, excluding)[1] if excluding else ()
    yield from (Middleware(origin, each, (), guards, excluded=excluded) for each in classes)
    yield from [Middleware(origin, rule.framework, paths, guards, excluded=excluded)] if paths else ()


def _targets(context: FileContext, site: Site) -> tuple[list[str], PartialStrings]:
    """The controllers and the paths among a call's arguments."""
    given = flattened(context, context.evaluator.evaluate(site.file, Items(site.call.arguments)))
    return class_ids(given), context.texts.of((*given, *fields_of(context, given, "path")))


def _global_prefixes(context: FileContext, match: RuleMatch[GlobalPrefixRule]) -> Iterator[Mount]:
    site, rule = match.site, match.rule
    excluded = tuple(
        (verb, path)
        for entry in flattened(context, context.argument(site, rule.excluded))
        for path in context.texts.of((entry, *fields_of(context, (entry,), "path")))
        for verb in verbs_of(context, fields_of(context, (entry,), "method")) or [ANY]
    )
    options = context.argument(site, rule.prefix) if rule.field else ()
    given = (
        context.texts.of(fields_of(context, options, rule.field))
        if rule.field
        else paths_at(context, site, rule.prefix)
    )
    for prefix in given:
        trimmed = (*prefix[:-1], prefix[-1].rstrip("/*")) if prefix and isinstance(prefix[-1], str) else prefix
        yield Mount(context.origin(site), ROOT, rule.framework, trimmed, excluded=excluded)


def _versioning(context: FileContext, match: RuleMatch[VersionRule]) -> Iterator[PathVersioning]:
    site, rule = match.site, match.rule
    kinds = [each.name for each in context.argument(site, rule.kind) if type(each) is Foreign]
    if not kinds or any(matches(each, rule.kinds_in_path) for each in kinds):
        # What is given and is no text is `false`, which turns the prefix off.
        prefixes = (
            (context.strings(site, rule.prefix) or NO_PREFIX) if is_given(context, site, rule.prefix) else [("v",)]
        )
        defaults = versions_at(context, site, rule.version)
        yield from (PathVersioning(context.origin(site), rule.default_for, each, defaults) for each in prefixes)


def versions_at(context: FileContext, site: Site, wanted: ArgumentPlace) -> PartialStrings:
    """Read one or several API versions. A library's constant, such as `VERSION_NEUTRAL`, gives an empty one."""
    values = flattened(context, context.argument(site, wanted))
    is_neutral = any(type(each) is Foreign and not context.texts.of((each,)) for each in values)
    return context.texts.of(values) + (NO_PREFIX if is_neutral else ())


def _module_paths(
    context: FileContext, origin: Origin, entries: Values, prefix: PartialString, seen: set[Value]
) -> Iterator[Mount]:
    """Walk a list of modules, and of records with a `path`, a `module` and `children`."""
    yield from (Mount(origin, ROOT, module, prefix) for module in class_ids(entries))
    for entry in (each for each in entries if each not in seen and type(each) is not Class):
        seen.add(entry)
        held = flattened(context, (*fields_of(context, (entry,), "module"), *fields_of(context, (entry,), "children")))
        for path in context.texts.of(fields_of(context, (entry,), "path")) or NO_PREFIX:
            yield from _module_paths(context, origin, held, (*prefix, "/", *path), seen)
