"""Finds the routes that annotations declare on a controller's methods."""

from collections.abc import Iterator

from graphlin.core.facts.expressions import MODULE
from graphlin.core.facts.file import Trait
from graphlin.core.link.nodes import code_id
from graphlin.core.link.values import Class, Foreign, Site
from graphlin.core.system.file_context import FileContext, Origin, ProgramStart, RuleMatch
from graphlin.core.system.packs.rules import ArgumentPlace, keyword, matches
from graphlin.core.system.routes.findings import ANY, ROOT, FoundRoute, Mount, Router
from graphlin.core.system.routes.handlers import verb_of, verbs_of
from graphlin.core.system.routes.openapi import specified_key
from graphlin.core.system.routes.routers import parameter_key
from graphlin.core.system.routes.rules import (
    ApplicationRule,
    ControllerRule,
    GlobalPrefixRule,
    OpenApiControllerRule,
    RouteAnnotationRule,
    VersionRule,
)
from graphlin.core.system.strings import HOLE, PartialString, PartialStrings, SettingRef, interpolated, plain

_VERSIONED = "{} versioned"
"""The key of the router for a framework's routes that have a version, which lies below the global prefix."""


def find_setup(context: FileContext) -> Iterator[ProgramStart | Mount]:
    """The calls that start an application, or that set a prefix or a version for all its annotated routes."""
    for started in context.matching(ApplicationRule):
        yield ProgramStart(context.origin(started.site), started.rule.framework)
    for match in context.matching(GlobalPrefixRule):
        for prefix in context.strings(match.site, match.rule.prefix)[:1]:
            for key in (match.rule.framework, _VERSIONED.format(match.rule.framework)):
                yield Mount(context.origin(match.site), ROOT, key, prefix)
    for each in context.matching(VersionRule):
        framework, versioned = each.rule.default_for, Router(_VERSIONED.format(each.rule.default_for))
        for version in context.strings(each.site, each.rule.version)[:1] if framework else ():
            yield Mount(context.origin(each.site), versioned, framework, ("v", *version), replaces=True)


def find_annotated(context: FileContext) -> Iterator[FoundRoute]:
    """The routes that annotations declare on the file's methods and functions."""
    file, versioned = context.file, context.annotated(VersionRule)
    for index, own in context.annotated(RouteAnnotationRule).items():
        definition, framework = file.definitions[index], own[0].rule.framework
        if definition.traits & Trait.CLASS:
            continue
        if definition.parent == MODULE:
            yield from _routes(context, index, own, Router(parameter_key(file, index, 0)), ((),))
        elif (controller := _controller(context, Class(file, definition.parent))) is None:
            yield from _routes(context, index, own, _router(context, framework), ((),))
        elif controller.rule.served:
            marks: list[RuleMatch[VersionRule] | RuleMatch[ControllerRule]] = [*versioned.get(index, ()), controller]
            versions = [each for mark in marks for each in context.strings(mark.site, mark.rule.version)]
            router = _router(context, framework)
            if versions:
                router = Router(_VERSIONED.format(framework), (("v", *versions[0]),))
            yield from _routes(context, index, own, router, _paths(context, controller.site, controller.rule.prefix))


def find_specified(context: FileContext) -> Iterator[FoundRoute]:
    """The routes of a controller's methods that implement the operations of the project's OpenAPI file."""
    file, evaluator, marks = context.file, context.evaluator, context.annotated(OpenApiControllerRule)
    for index, method in enumerate(file.definitions if marks else ()):
        if method.parent not in marks:
            continue
        cls, rule = Class(file, method.parent), marks[method.parent][0].rule
        if any(type(base) is Foreign and matches(base.name, rule.interfaces) for base in evaluator.members.bases(cls)):
            mapping = _controller(context, cls)
            prefixes = _paths(context, mapping.site, mapping.rule.prefix) if mapping and mapping.rule.served else ((),)
            origin, router = context.origin_of(index), _router(context, rule.framework)
            operations = {*evaluator.project.lookup(specified_key(method.name.rpartition(".")[2]))}
            for verb, _, path in (each.partition(" ") for each in operations if len(operations) == 1):
                yield from (FoundRoute(origin, router, verb, (*each, path), (origin.owner,)) for each in prefixes)


def _router(context: FileContext, framework: str) -> Router:
    """Make a stand-in router for all of a framework's annotated routes, with any prefix that settings give them."""
    rules = context.rules.all(ApplicationRule)
    keys = (key for rule in rules if rule.framework == framework for key in rule.prefix_settings)
    return Router(framework, tuple((SettingRef(key, ("",)),) for key in keys))


def _controller(context: FileContext, cls: Class) -> RuleMatch[ControllerRule] | None:
    """The annotation that makes a class a controller: its own, or the nearest that it inherits."""
    evaluator, table = context.evaluator, context.rules.table(ControllerRule)
    for each in evaluator.members.lineage(cls):
        if type(each) is Class:
            sites = [Site(each.file, each.file.calls[index]) for index in each.definition.decorators]
            found = [
                RuleMatch(rule, site, (callee,))
                for site in sites
                for callee in evaluator.calls.callees(site)
                if type(callee) is Foreign and (rule := table.match(callee.name))
            ]
            if found:
                return min(found, key=lambda match: match.rule.served)
    return None


def _paths(context: FileContext, site: Site, wanted: ArgumentPlace) -> PartialStrings:
    """Read the URL paths in a route's annotation. No path gives an empty one, and an unreadable path gives `{}`."""
    found = tuple(interpolated(plain(each)) if "${" in plain(each) else each for each in context.strings(site, wanted))
    is_unreadable = site.call.arguments and not context.argument(site, wanted)
    is_given = is_unreadable or context.argument(site, keyword(*wanted.keywords))
    return found or (((HOLE,),) if is_given else ((),))


def _routes(
    context: FileContext,
    index: int,
    own: list[RuleMatch[RouteAnnotationRule]],
    router: Router,
    prefixes: PartialStrings,
) -> Iterator[FoundRoute]:
    """Build one function's routes from its annotations, combining those like `@GET` and `@Path("/a")`."""
    file = context.file
    declared = [(match, _verbs(context, match), _paths(context, match.site, match.rule.path)) for match in own]
    loose = [path for _, verbs, paths in declared if not verbs for path in paths]
    with_verbs = [each for each in declared if each[1]]
    if not with_verbs and all(match.rule.needs_method for match in own):
        return
    for match, verbs, paths in with_verbs or declared:
        origin = Origin(file.path, code_id(file, index), context.origin(match.site).evidence)
        for path in loose if paths == ((),) and loose else paths:
            escapes = match.rule.absolute_paths and plain(path).startswith(("/", "~/"))
            for prefix in ((),) if escapes else prefixes:
                if match.rule.default_path and not (plain(prefix) or plain(path)):
                    path = (match.rule.default_path,)
                whole = _with_tokens(context, index, (*prefix, "/" if plain(path) else "", *path))
                for verb in verbs or [ANY]:
                    yield FoundRoute(origin, router, verb, whole, (origin.owner,))


def _verbs(context: FileContext, match: RuleMatch[RouteAnnotationRule]) -> list[str]:
    if match.rule.methods is not None:
        return verbs_of(context, context.argument(match.site, match.rule.methods))
    return list(filter(None, [verb_of(match.callee.name)]))


def _with_tokens(context: FileContext, index: int, path: PartialString) -> PartialString:
    """Fill in ASP.NET's `[controller]` and `[action]` in a route's path, with the class's and method's names."""
    controller, _, action = context.file.definitions[index].name.rpartition(".")
    controller, action = controller.rpartition(".")[2].removesuffix("Controller"), action.removesuffix("Async")
    return tuple(
        part.replace("[controller]", controller).replace("[action]", action).removeprefix("~")
        if isinstance(part, str)
        else part
        for part in path
    )
