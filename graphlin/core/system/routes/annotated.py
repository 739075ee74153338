"""Routes declared by annotations on a controller's methods."""

from collections.abc import Iterator

from graphlin.core.facts.expressions import MODULE
from graphlin.core.facts.file import Trait
from graphlin.core.link.nodes import code_id
from graphlin.core.link.values import Class, Foreign, Site
from graphlin.core.system.file_context import FileContext, Match, Origin, Program
from graphlin.core.system.routes.findings import ANY, ROOT, Mount, Route, Router
from graphlin.core.system.routes.frameworks import CONTEXT_PATHS, CONTROLLERS, HANDLERS, SETUP
from graphlin.core.system.routes.handlers import verb_of, verbs_of
from graphlin.core.system.routes.openapi import specified_key
from graphlin.core.system.routes.routers import parameter_key
from graphlin.core.system.routes.rules import Controller, Handles, Starts
from graphlin.core.system.rules import Argument, Rule, RuleTable
from graphlin.core.system.strings import HOLE, PartialString, PartialStrings, Variable, interpolated, plain

_VERSIONING = RuleTable([Rule("@nestjs/*", "enableVersioning")])
_VERSIONS = RuleTable([Rule("@nestjs/common", "Version")])
_CONTROLS = RuleTable([Rule("- org.springframework.*", "RestController Controller")])
_VERSIONED = "nestjs versioned"


def find_setup(context: FileContext) -> Iterator[Program | Mount]:
    for match in context.matches(SETUP):
        if isinstance(match.rule, Starts):
            yield Program(context.origin(match.site), match.rule.program)
        else:
            for prefix in context.phrases(match.site, match.rule.prefix)[:1]:
                yield Mount(context.origin(match.site), ROOT, match.rule.router, prefix)
                yield Mount(context.origin(match.site), ROOT, _VERSIONED, prefix)
    for versioning in context.matches(_VERSIONING):
        for version in context.phrases(versioning.site, Argument(None, "defaultVersion"))[:1]:
            yield Mount(context.origin(versioning.site), Router(_VERSIONED), "nestjs", ("v", *version), replaces=True)


def find_annotated(context: FileContext) -> Iterator[Route]:
    file = context.file
    handles = {match.site.call: match for match in context.matches(HANDLERS)}
    for index, definition in enumerate(file.definitions if handles else ()):
        own = [handles[call] for each in definition.decorators if (call := file.calls[each]) in handles]
        if not own or definition.traits & Trait.CLASS:
            continue
        if definition.parent == MODULE:
            yield from _routes(context, index, own, Router(parameter_key(file, index, 0)), ((),))
            continue
        controller = _controller(context, Class(file, definition.parent))
        if controller is None:
            yield from _routes(context, index, own, _router(own[0].rule.router), ((),))
        elif controller.rule.prefix is not None:
            marks = [file.calls[each] for each in definition.decorators]
            marked = (match.site for match in context.matches(_VERSIONS) if match.site.call in marks)
            versions = [each for site in marked for each in context.phrases(site, Argument(0))]
            versions += context.phrases(controller.site, Argument(None, "version"))
            router = Router(_VERSIONED, (("v", *versions[0]),)) if versions else _router(own[0].rule.router)
            yield from _routes(context, index, own, router, _paths(context, controller.site, controller.rule.prefix))


def find_specified(context: FileContext) -> Iterator[Route]:
    """A Spring controller's methods that implement the operations of the project's OpenAPI file."""
    file, evaluator = context.file, context.evaluator
    marks = {match.site.call for match in context.matches(_CONTROLS)}
    for index, method in enumerate(file.definitions if marks else ()):
        cls = Class(file, method.parent)
        if method.parent == MODULE or marks.isdisjoint(file.calls[each] for each in cls.definition.decorators):
            continue
        if any(type(base) is Foreign and base.name.endswith("Api") for base in evaluator.members.bases(cls)):
            mapping = _controller(context, cls)
            prefixes = _paths(context, mapping.site, mapping.rule.prefix) if mapping and mapping.rule.prefix else ((),)
            origin = context.origin_of(index)
            operations = {*evaluator.project.lookup(specified_key(method.name.rpartition(".")[2]))}
            for verb, _, path in (each.partition(" ") for each in operations if len(operations) == 1):
                yield from (Route(origin, _router("spring"), verb, (*each, path), (origin.owner,)) for each in prefixes)


def _router(framework: str) -> Router:
    return Router(framework, tuple((Variable(key, ("",)),) for key in CONTEXT_PATHS.get(framework, ())))


def _controller(context: FileContext, cls: Class) -> Match[Controller] | None:
    """The class's own annotation, or the nearest that it inherits."""
    evaluator = context.evaluator
    for each in evaluator.members.lineage(cls):
        if type(each) is Class:
            sites = [Site(each.file, each.file.calls[index]) for index in each.definition.decorators]
            found = [
                Match(rule, site, callee)
                for site in sites
                for callee in evaluator.calls.callees(site)
                if type(callee) is Foreign and (rule := CONTROLLERS.match(callee.name))
            ]
            if found:
                return min(found, key=lambda match: match.rule.prefix is not None)
    return None


def _paths(context: FileContext, site: Site, wanted: Argument) -> PartialStrings:
    found = tuple(interpolated(plain(each)) if "${" in plain(each) else each for each in context.phrases(site, wanted))
    is_given = context.argument(site, Argument(None, wanted.keywords)) or (
        site.call.arguments and not context.argument(site, wanted)
    )
    return found or (((HOLE,),) if is_given else ((),))


def _routes(
    context: FileContext, index: int, own: list[Match[Handles]], router: Router, prefixes: PartialStrings
) -> Iterator[Route]:
    """An annotation with a method but no path takes the paths of those with a path but no method."""
    file = context.file
    declared = [
        (match, _verbs(context, match), _paths(context, match.site, match.rule.path) if match.rule.path else ((),))
        for match in own
    ]
    loose = [path for _, verbs, paths in declared if not verbs for path in paths]
    with_verbs = [each for each in declared if each[1]]
    if not with_verbs and all(match.site.call.name == "Path" for match in own):
        return
    for match, verbs, paths in with_verbs or declared:
        origin = Origin(file.path, code_id(file, index), context.origin(match.site).evidence)
        for path in loose if paths == ((),) and loose else paths:
            escapes = match.rule.root_escapes and plain(path).startswith(("/", "~/"))
            for prefix in ((),) if escapes else prefixes:
                if match.rule.root_escapes and not (plain(prefix) or plain(path)):
                    path = ("[controller]/[action]",)  # The conventional route.
                whole = _with_tokens(context, index, (*prefix, "/" if plain(path) else "", *path))
                for verb in verbs or [ANY]:
                    yield Route(origin, router, verb, whole, (origin.owner,))


def _verbs(context: FileContext, match: Match[Handles]) -> list[str]:
    if match.rule.methods is not None:
        return verbs_of(context, context.argument(match.site, match.rule.methods))
    return list(filter(None, [verb_of(match.callee.name)]))


def _with_tokens(context: FileContext, index: int, path: PartialString) -> PartialString:
    """ASP.NET writes the controller's and the action's names as tokens."""
    controller, _, action = context.file.definitions[index].name.rpartition(".")
    controller, action = controller.rpartition(".")[2].removesuffix("Controller"), action.removesuffix("Async")
    return tuple(
        part.replace("[controller]", controller).replace("[action]", action).removeprefix("~")
        if isinstance(part, str)
        else part
        for part in path
    )
