"""Finds the routes that annotations declare on a controller's methods, its own or inherited."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from msgspec.structs import replace

from graphlin.core.facts.expressions import Name
from graphlin.core.facts.file import Call, Trait
from graphlin.core.link.nodes import code_id
from graphlin.core.link.values import Class, Foreign, Function, Instance, Site, merge
from graphlin.core.system.definitions import (
    class_around,
    class_or_self,
    decorator_sites,
    ids_of,
    methods_of,
    own_lineage,
    short_name,
)
from graphlin.core.system.file_context import FileContext, Origin, RuleMatch
from graphlin.core.system.guards import Guards, guards_in_options, guards_of
from graphlin.core.system.packs.rules import NO_ARGUMENT, ArgumentPlace, RuleTable
from graphlin.core.system.routes.annotations import LOOKALIKE, annotations, held_by, matches_of
from graphlin.core.system.routes.applications import versions_at
from graphlin.core.system.routes.arguments import UNREADABLE, paths_at, verb_of, verbs_in_arguments, verbs_of
from graphlin.core.system.routes.bases import base_rule, own_prefixes, verb_of_method
from graphlin.core.system.routes.dispatch import routes_within
from graphlin.core.system.routes.findings import ANY, NO_PREFIX, FoundRoute, InheritedRoutes, Mount, Router, named_key
from graphlin.core.system.routes.handlers import Answer, Handler
from graphlin.core.system.routes.routers import entry_key
from graphlin.core.system.routes.rules import (
    ControllerBaseRule,
    ControllerRule,
    PathTokenRule,
    RouteAnnotationRule,
    VersionRule,
)
from graphlin.core.system.strings import PartialString, PartialStrings, interpolated, plain
from graphlin.model.graph import Evidence

Marks = list[RuleMatch[RouteAnnotationRule]]
_TOKEN = re.compile(r"\[(\w+)\]")


def find_annotated(context: FileContext) -> Iterator[FoundRoute | Mount | InheritedRoutes]:
    """The routes that annotations declare on the file's functions, and on the methods of its classes."""
    file, parents = context.file, set()
    for index, definition in enumerate(file.definitions):
        is_function = definition.decorators and not definition.traits & (Trait.CLASS | Trait.TEST)
        if is_function and (marks := annotations(context, Function(file, index), RouteAnnotationRule)):
            if class_around(Function(file, index)):
                parents.add(definition.parent)
            else:
                yield from _function_routes(context, Function(file, index), marks)
    for index, definition in enumerate(file.definitions):
        if index in parents or definition.bases:
            controller = AnnotatedController(context, Class(file, index))
            yield from controller.routes() if index in parents or controller.marks or controller.base else ()


def _function_routes(context: FileContext, function: Function, marks: Marks) -> Iterator[FoundRoute]:
    scopes, owner = annotations(context, function, ControllerRule), code_id(function.file, function.index)
    prefixes = _paths(context, scopes[-1], scopes[-1].rule.prefix) if scopes else NO_PREFIX
    for mark, verb, path in _declared(context, marks, prefixes, []):
        origin, router = Origin(function.file.path, owner, _cited(context, mark)), Router(entry_key(function))
        guards = (
            *guards_in_options(context, mark.site),
            *guards_of(context, function, _declaring(context, [function])),
        )
        route = FoundRoute(
            origin, router, verb, path, (owner,), mark.rule.parameters, mark.rule.framework, guards=guards
        )
        yield from _as_marked(context, route, mark)


def _as_marked(context: FileContext, route: FoundRoute, mark: RuleMatch[RouteAnnotationRule]) -> Iterator[FoundRoute]:
    """Put a route on the router that its annotation names, and say how sure it is to be served."""
    if mark.rule.route_name != NO_ARGUMENT:
        names = context.strings(mark.site, mark.rule.route_name)
        yield from (replace(route, router=Router(named_key(each), is_served=False)) for each in names)
    elif mark.callee.name.startswith(LOOKALIKE):
        yield replace(route, router=replace(route.router, is_served=False), is_loose=True)
    else:
        yield replace(route, router=replace(route.router, is_known=not mark.rule.needs_mount))


def _cited(context: FileContext, mark: RuleMatch[RouteAnnotationRule]) -> tuple[Evidence, ...]:
    return context.origin(*(mark.site.frame.stack if mark.site.frame else ()), mark.site).evidence


def _declaring(context: FileContext, annotated: Sequence[Handler]) -> set[Call]:
    """The annotations of some classes and functions that say where their routes are, and so are no guards."""
    tables: list[RuleTable[Any]] = [*map(context.rules.table, (RouteAnnotationRule, ControllerRule, PathTokenRule))]
    sites = (site for code in annotated for site in decorator_sites(code))
    return {site.call for site in sites if any(matches_of(context, site, table) for table in tables)}


class AnnotatedController:
    """Reads the routes of one class, with what it inherits from the project's other classes and interfaces."""

    def __init__(self, context: FileContext, cls: Class) -> None:
        self._context = context
        self._cls = cls
        self._lineage = own_lineage(context, cls)
        self.marks = [found for each in self._lineage if (found := annotations(context, each, ControllerRule))]
        """The controller annotations of each class in its lineage that has any, nearest first."""
        self.base = base_rule(context, cls)

    def prefixes(self) -> PartialStrings:
        for marks in self.marks:
            if own := [each for each in marks if each.rule.served and each.rule.prefix != NO_ARGUMENT]:
                return tuple(path for each in own for path in _paths(self._context, each, each.rule.prefix))
        return (own_prefixes(self._context, self._cls, self.base) if self.base else ()) or NO_PREFIX

    def routes(self) -> Iterator[FoundRoute | Mount | InheritedRoutes]:
        is_client = any(not each.rule.served for marks in self.marks[:1] for each in marks)
        is_marked = any(each.rule.prefix == NO_ARGUMENT for marks in self.marks for each in marks)
        is_interface = self._cls.definition.traits & Trait.INTERFACE
        for declaring, handler, found in self._actions():
            marks = [each for each in found if is_marked or not each.rule.shared_with_clients]
            marks = [each for each in marks if not (is_interface and each.callee.name.startswith(LOOKALIKE))]
            if handler.definition.traits & Trait.PRIVATE and any(each.rule.skips_private for each in marks):
                continue
            if declaring != self._cls:
                yield InheritedRoutes(code_id(declaring.file, declaring.index))
            if not is_client and all(each.rule.served for each in marks):
                yield from self._routes(declaring, handler, marks)
        yield from self._by_names(self.base) if self.base else ()

    def _by_names(self, rule: ControllerBaseRule) -> Iterator[FoundRoute | InheritedRoutes]:
        """The routes of the methods that have no annotation, and answer because of their names, as `doGet` does."""
        context, cls = self._context, self._cls
        annotated = {handler for _, handler, _ in self._actions()}
        methods = {
            self._signature(each): each for owner in reversed(self._lineage) for each in methods_of(context, owner)
        }
        yield from (InheritedRoutes(code_id(each.file, each.index)) for each in self._lineage[1:])
        for method in (each for each in methods.values() if each not in annotated):
            if not (verb := verb_of_method(method, rule)) or cls.definition.traits & Trait.ABSTRACT:
                continue
            if rule.public_actions:
                line = method.definition.start_line  # It is read as if it bore an annotation with no arguments.
                site = Site(method.file, Call(None, (), None, method.index, line, line))
                marking = next((each for each in context.rules.all(RouteAnnotationRule) if each.default_path), None)
                marks = [RuleMatch(marking, site, (Foreign(""),))] if marking else []
                routes = self._routes(Class(method.file, method.definition.parent), method, marks)
                yield from (replace(each, needs_convention=True) for each in routes if type(each) is FoundRoute)
                continue
            prefixes, guards = self.prefixes(), self._guards(method)
            for path in UNREADABLE if prefixes == NO_PREFIX else prefixes:
                router, is_loose = Router(code_id(cls.file, cls.index)), prefixes == NO_PREFIX
                route = FoundRoute(context.origin_of(cls.index), router, verb, path, ids_of([method]), guards=guards)
                within = routes_within(context, replace(route, path=()), [Answer(method)]) if is_loose else ()
                yield from list(within) or [replace(route, is_template=is_loose, is_loose=is_loose)]

    def _guards(self, handler: Function) -> Guards:
        bound = replace(handler, receiver=Instance(self._cls))
        return guards_of(self._context, bound, _declaring(self._context, [*self._lineage, handler]))

    def _actions(self) -> Iterator[tuple[Class, Function, Marks]]:
        """Each annotated method: the class that annotates it, the override that runs, and the annotations."""
        context = self._context
        overrides: dict[tuple[str, int], Function] = {}
        annotated: set[tuple[str, int]] = set()
        for cls in self._lineage:
            methods = [(self._signature(each), each) for each in methods_of(context, cls)]
            hidden = annotated.copy()
            for signature, method in methods:
                if marks := annotations(context, method, RouteAnnotationRule):
                    annotated.add(signature)
                    is_lost = signature in hidden or (signature in overrides and marks[0].rule.lost_on_override)
                    yield cls, overrides.get(signature, method), [] if is_lost else marks
            overrides = dict(methods) | overrides

    def _signature(self, method: Function) -> tuple[str, int]:
        return short_name(method), len(method.definition.parameters) if self._context.resolver.overloads else 0

    def _routes(self, declaring: Class, handler: Function, marks: Marks) -> Iterator[FoundRoute | Mount]:
        context, cls = self._context, self._cls
        key = code_id(cls.file, cls.index)
        is_abstract = bool(cls.definition.traits & (Trait.ABSTRACT | Trait.INTERFACE))
        is_controller = bool(self.marks or self.base) or not any(each.rule.needs_controller for each in marks)
        is_served = is_controller and not is_abstract
        router, tokens, versions = Router(key, is_served=is_served), self._tokens(handler), self._versions(handler)
        given = (context.argument(each.site, each.rule.methods) for marks in self.marks[:1] for each in marks)
        shared = [verb for values in given for verb in verbs_of(context, values)]
        for mark, verb, written in _declared(context, marks, self.prefixes(), shared):
            rule, evidence = mark.rule, _cited(context, mark)
            origin = Origin(cls.file.path, code_id(handler.file, handler.index), evidence)
            if declaring != cls:
                origin = Origin(cls.file.path, key, (*context.origin_of(cls.index).evidence, *evidence))
            path = tuple(
                _TOKEN.sub(lambda found: tokens.get(found[1].lower(), found[0]), part)
                if isinstance(part, str)
                else part
                for part in written
            )
            if verb:
                handlers, is_template = ids_of([handler]), is_abstract or not self.marks
                is_conventional = bool(rule.default_path) and written == (rule.default_path,)
                route = FoundRoute(
                    origin,
                    router,
                    verb,
                    path,
                    handlers,
                    rule.parameters,
                    rule.framework,
                    versions,
                    is_template=is_template,
                    tokens=tuple(tokens.items()) if is_conventional else (),
                    parameters=tuple(each.name.lower() for each in handler.definition.parameters if is_conventional),
                    guards=(*self._guards(handler), *guards_in_options(context, mark.site)),
                )
                yield from _as_marked(context, route, mark)
            else:
                yield from (Mount(origin, router, child, path) for child in self._subresources(handler))

    def _subresources(self, locator: Function) -> Iterator[str]:
        """The classes whose routes lie below the path of a method that returns them, as in JAX-RS."""
        for returned in self._context.evaluator.calls.returned(locator, None):
            for value in merge(returned.arguments) if type(returned) is Foreign else (returned,):  # As in `Class<T>`.
                cls = class_or_self(value)
                if type(cls) is Class and not AnnotatedController(self._context, cls).marks:
                    yield code_id(cls.file, cls.index)

    def _versions(self, handler: Function) -> PartialStrings:
        own = [(each.site, each.rule.version) for each in annotations(self._context, handler, VersionRule)]
        shared = [(each.site, each.rule.version) for marks in self.marks[:1] for each in marks]
        return next(filter(None, (versions_at(self._context, *each) for each in (*own, *shared))), ())

    def _tokens(self, handler: Function) -> dict[str, str]:
        """What ASP.NET's `[controller]`, `[action]` and the like stand for in the paths of one method."""
        context = self._context
        controller, action = short_name(self._cls).removesuffix("Controller"), short_name(handler).removesuffix("Async")
        tokens = {rule.token: "" for rule in context.rules.all(PathTokenRule)}
        tokens |= {"controller": controller, "action": action}
        nearest_last: list[Handler] = [*reversed(self._lineage), handler]
        for each in nearest_last:
            for mark in annotations(context, each, PathTokenRule):
                tokens[mark.rule.token] = plain(paths_at(context, mark.site, mark.rule.value)[0])
        return tokens


def _paths(context: FileContext, mark: RuleMatch[Any], wanted: ArgumentPlace) -> PartialStrings:
    paths = context.texts.of(held_by(context, mark.callee, wanted)) or paths_at(context, mark.site, wanted)
    return tuple(interpolated(plain(each)) if "${" in plain(each) else each for each in paths)


def _declared(
    context: FileContext, marks: Marks, prefixes: PartialStrings, shared_verbs: list[str]
) -> Iterator[tuple[RuleMatch[RouteAnnotationRule], str, PartialString]]:
    """Combine one function's annotations, such as `@GET` and `@Path("/a")`, into HTTP methods and whole paths.

    The method is empty for a path that leads to another class's routes.
    """
    declared = [(mark, _verbs(context, mark), _paths(context, mark, mark.rule.path)) for mark in marks]
    loose = [path for _, verbs, paths in declared if not verbs for path in paths]
    lends_methods = any(verbs and paths == NO_PREFIX for _, verbs, paths in declared)
    for mark, verbs, paths in (each for each in declared if each[1] or not lends_methods):
        for path in loose if paths == NO_PREFIX and loose else paths:
            for whole in _whole_paths(mark.rule, prefixes, path):
                yield from (
                    (mark, verb, whole) for verb in verbs + shared_verbs or ["" if mark.rule.needs_method else ANY]
                )


def _whole_paths(rule: RouteAnnotationRule, prefixes: PartialStrings, path: PartialString) -> Iterator[PartialString]:
    escapes = rule.absolute_paths and plain(path).startswith(("/", "~/"))
    for prefix in NO_PREFIX if escapes else prefixes:
        if plain(path) and prefix and isinstance(prefix[-1], str):  # The path takes the place of a last `*`.
            prefix = (*prefix[:-1], prefix[-1].removesuffix("/*"))
        whole = [*prefix, "/", *path] if plain(path) else [*prefix]
        if not (plain(prefix) or plain(path)):
            whole = [rule.default_path]
        while rule.trims_slash and whole and isinstance(whole[-1], str) and whole[-1][-1:] in ("/", ""):
            whole[-1:] = filter(None, [whole[-1].rstrip("/")])
        yield tuple(part.removeprefix("~") if isinstance(part, str) else part for part in whole)


def _verbs(context: FileContext, mark: RuleMatch[RouteAnnotationRule]) -> list[str]:
    rule = mark.rule
    if rule.every_argument:
        bare = (verb_of(each.name) for each in mark.site.call.arguments if type(each) is Name)
        return verbs_in_arguments(context, mark.site) or list(filter(None, bare))
    if rule.methods is not None:
        given = held_by(context, mark.callee, rule.methods) or context.argument(mark.site, rule.methods)
        return verbs_of(context, given) or list(filter(None, [rule.default_method]))
    return list(filter(None, [verb_of(mark.callee.name) or rule.default_method]))
