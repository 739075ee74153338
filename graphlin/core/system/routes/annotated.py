"""Finds the routes that annotations declare on a controller's methods, its own or inherited."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from graphlin.core.facts.expressions import MODULE
from graphlin.core.facts.file import Trait
from graphlin.core.link.nodes import code_id
from graphlin.core.link.values import Class, Foreign, Function, Instance, Site, merge
from graphlin.core.system.file_context import FileContext, Origin, RuleMatch
from graphlin.core.system.packs.rules import NO_ARGUMENT, ArgumentPlace, R, matches
from graphlin.core.system.routes.applications import versions_at
from graphlin.core.system.routes.arguments import is_given, paths_at, verb_of, verbs_in_arguments, verbs_of
from graphlin.core.system.routes.findings import ANY, NO_PREFIX, FoundRoute, InheritedRoutes, Mount, Router
from graphlin.core.system.routes.handlers import Handler, ids_of, methods_of
from graphlin.core.system.routes.openapi import specified_key
from graphlin.core.system.routes.routers import parameter_key
from graphlin.core.system.routes.rules import (
    ControllerRule,
    OpenApiControllerRule,
    PathTokenRule,
    RouteAnnotationRule,
    VersionRule,
)
from graphlin.core.system.strings import PartialString, PartialStrings, interpolated, plain

Marks = list[RuleMatch[RouteAnnotationRule]]
_TOKEN = re.compile(r"\[(\w+)\]")


def find_annotated(context: FileContext) -> Iterator[FoundRoute | Mount | InheritedRoutes]:
    """The routes that annotations declare on the file's functions, and on the methods of its classes."""
    file, annotated = context.file, context.annotated(RouteAnnotationRule)
    parents = {
        file.definitions[index].parent for index in annotated if not file.definitions[index].traits & Trait.CLASS
    }
    for index, marks in annotated.items():
        if file.definitions[index].parent == MODULE and not file.definitions[index].traits & Trait.CLASS:
            router, owner = Router(parameter_key(file, index, 0)), code_id(file, index)
            scopes = _annotations(context, Function(file, index), ControllerRule)
            prefixes = _paths(context, scopes[-1].site, scopes[-1].rule.prefix) if scopes else NO_PREFIX
            for mark, verb, path in _declared(context, marks, prefixes, []):
                origin = Origin(file.path, owner, context.origin(mark.site).evidence)
                yield FoundRoute(origin, router, verb, path, (owner,), mark.rule.parameters, mark.rule.framework)
    for index, definition in enumerate(file.definitions if parents or context.rules.all(ControllerRule) else ()):
        if index in parents or definition.bases:
            controller = _Controller(context, Class(file, index))
            yield from controller.routes() if index in parents or controller.marks else ()


def find_specified(context: FileContext) -> Iterator[FoundRoute]:
    """The routes of a controller's methods that implement the operations of the project's OpenAPI file."""
    file, evaluator = context.file, context.evaluator
    for index, (mark, *_) in context.annotated(OpenApiControllerRule).items():
        cls, rule = Class(file, index), mark.rule
        if any(type(base) is Foreign and matches(base.name, rule.interfaces) for base in evaluator.members.bases(cls)):
            prefixes = _Controller(context, cls).prefixes()
            for method in methods_of(context, cls):
                origin = context.origin_of(method.index)
                operations = {*evaluator.project.lookup(specified_key(_last_name(method)))}
                for verb, _, path in (each.partition(" ") for each in operations if len(operations) == 1):
                    for whole in ((*prefix, path) for prefix in prefixes):
                        yield FoundRoute(origin, Router(""), verb, whole, (origin.owner,), framework=rule.framework)


class _Controller:
    """Reads the routes of one class, with what it inherits from the project's other classes and interfaces."""

    def __init__(self, context: FileContext, cls: Class) -> None:
        self._context = context
        self._cls = cls
        self._lineage = [each for each in context.evaluator.members.lineage(cls) if type(each) is Class]
        self.marks = [found for each in self._lineage if (found := _controller_marks(context, each))]
        """The controller annotations of each class in its lineage that has any, nearest first."""

    def prefixes(self) -> PartialStrings:
        for marks in self.marks:
            if own := [each for each in marks if each.rule.served and each.rule.prefix != NO_ARGUMENT]:
                return tuple(path for each in own for path in _paths(self._context, each.site, each.rule.prefix))
        return NO_PREFIX

    def routes(self) -> Iterator[FoundRoute | Mount | InheritedRoutes]:
        is_client = any(not each.rule.served for marks in self.marks[:1] for each in marks)
        is_marked = any(each.rule.prefix == NO_ARGUMENT for marks in self.marks for each in marks)
        for declaring, handler, found in self._actions():
            marks = [each for each in found if is_marked or not each.rule.shared_with_clients]
            if handler.definition.traits & Trait.PRIVATE and any(each.rule.skips_private for each in marks):
                continue
            if declaring != self._cls:
                yield InheritedRoutes(code_id(declaring.file, declaring.index))
            if not is_client and all(each.rule.served for each in marks):
                yield from self._routes(declaring, handler, marks)

    def _actions(self) -> Iterator[tuple[Class, Function, Marks]]:
        """Each annotated method: the class that annotates it, the override that runs, and the annotations."""
        context = self._context
        overrides: dict[tuple[str, int], Function] = {}
        annotated: set[tuple[str, int]] = set()
        for cls in self._lineage:
            methods = [(self._signature(each), each) for each in methods_of(context, cls)]
            hidden = annotated.copy()
            for signature, method in methods:
                if marks := _annotations(context, method, RouteAnnotationRule):
                    annotated.add(signature)
                    is_lost = signature in hidden or (signature in overrides and marks[0].rule.lost_on_override)
                    yield cls, overrides.get(signature, method), [] if is_lost else marks
            overrides = dict(methods) | overrides

    def _signature(self, method: Function) -> tuple[str, int]:
        return _last_name(method), len(method.definition.parameters) if self._context.resolver.overloads else 0

    def _routes(self, declaring: Class, handler: Function, marks: Marks) -> Iterator[FoundRoute | Mount]:
        context, cls = self._context, self._cls
        key, is_abstract = (
            code_id(cls.file, cls.index),
            bool(cls.definition.traits & (Trait.ABSTRACT | Trait.INTERFACE)),
        )
        is_served = not is_abstract and bool(self.marks or not any(each.rule.needs_controller for each in marks))
        router, tokens, versions = Router(key, is_served=is_served), self._tokens(handler), self._versions(handler)
        given = (context.argument(each.site, each.rule.methods) for marks in self.marks[:1] for each in marks)
        shared = [verb for values in given for verb in verbs_of(context, values)]
        for mark, verb, written in _declared(context, marks, self.prefixes(), shared):
            rule, evidence = mark.rule, context.origin(mark.site).evidence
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
                yield FoundRoute(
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
                )
            else:
                yield from (Mount(origin, router, child, path) for child in self._subresources(handler))

    def _subresources(self, locator: Function) -> Iterator[str]:
        """The classes whose routes lie below the path of a method that returns them, as in JAX-RS."""
        for returned in self._context.evaluator.calls.returned(locator, None):
            for value in merge(returned.arguments) if type(returned) is Foreign else (returned,):  # As in `Class<T>`.
                cls = value.cls if type(value) is Instance else value
                if type(cls) is Class and not _Controller(self._context, cls).marks:
                    yield code_id(cls.file, cls.index)

    def _versions(self, handler: Function) -> PartialStrings:
        own = [(each.site, each.rule.version) for each in _annotations(self._context, handler, VersionRule)]
        shared = [(each.site, each.rule.version) for marks in self.marks[:1] for each in marks]
        return next(filter(None, (versions_at(self._context, *each) for each in (*own, *shared))), ())

    def _tokens(self, handler: Function) -> dict[str, str]:
        """What ASP.NET's `[controller]`, `[action]` and the like stand for in the paths of one method."""
        context = self._context
        controller, action = _last_name(self._cls).removesuffix("Controller"), _last_name(handler).removesuffix("Async")
        tokens = {rule.token: "" for rule in context.rules.all(PathTokenRule)}
        tokens |= {"controller": controller, "action": action}
        nearest_last: list[Handler] = [*reversed(self._lineage), handler]
        for each in nearest_last:
            for mark in _annotations(context, each, PathTokenRule):
                tokens[mark.rule.token] = plain(paths_at(context, mark.site, mark.rule.value)[0])
        return tokens


def _last_name(code: Handler) -> str:
    return code.definition.name.rpartition(".")[2]


def _annotations(context: FileContext, code: Handler, kind: type[R]) -> list[RuleMatch[R]]:
    """The annotations on a class or method, in any file, that a rule of this kind matches."""
    table = context.rules.table(kind)
    sites = [Site(code.file, code.file.calls[index]) for index in code.definition.decorators]
    return [
        RuleMatch(rule, site, (callee,))
        for site in sites
        for callee in context.evaluator.calls.callees(site)
        if type(callee) is Foreign and (rule := table.match(callee.name))
    ]


def _controller_marks(context: FileContext, cls: Class) -> list[RuleMatch[ControllerRule]]:
    """A class's controller annotations, with those on any of the project's own annotations that it bears."""
    marks = _annotations(context, cls, ControllerRule)
    for site in (Site(cls.file, cls.file.calls[index]) for index in cls.definition.decorators):
        for own in (each for each in context.evaluator.calls.callees(site) if type(each) is Class):
            for mark in _annotations(context, own, ControllerRule):
                # One that is given no prefix takes it from the annotation that stands for it.
                marks.append(mark if is_given(context, mark.site, mark.rule.prefix) else replace(mark, site=site))
    return marks


def _paths(context: FileContext, site: Site, wanted: ArgumentPlace) -> PartialStrings:
    return tuple(interpolated(plain(each)) if "${" in plain(each) else each for each in paths_at(context, site, wanted))


def _declared(
    context: FileContext, marks: Marks, prefixes: PartialStrings, shared_verbs: list[str]
) -> Iterator[tuple[RuleMatch[RouteAnnotationRule], str, PartialString]]:
    """Combine one function's annotations, such as `@GET` and `@Path("/a")`, into HTTP methods and whole paths.

    The method is empty for a path that leads to another class's routes.
    """
    declared = [(mark, _verbs(context, mark), _paths(context, mark.site, mark.rule.path)) for mark in marks]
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
        return verbs_in_arguments(context, mark.site)
    if rule.methods is not None:
        return verbs_of(context, context.argument(mark.site, rule.methods))
    return list(filter(None, [verb_of(mark.callee.name) or rule.default_method]))
