"""Finds the routes of frameworks such as Next.js, where a file's path in the project gives its URL."""

import re
from collections.abc import Iterator
from posixpath import dirname, splitext

from msgspec.structs import replace

from graphlin.core.facts.expressions import MODULE, Result
from graphlin.core.link.values import Function, Module, Site
from graphlin.core.system.call_values import flattened
from graphlin.core.system.file_context import FileContext, fields_of
from graphlin.core.system.file_paths import FilePlace, places, url_of
from graphlin.core.system.guards import guards_called
from graphlin.core.system.routes.answers import by_method, routes_of
from graphlin.core.system.routes.arguments import verb_of
from graphlin.core.system.routes.dispatch import routes_within
from graphlin.core.system.routes.findings import ANY, ROOT, FoundRoute, Middleware, Mount, Router
from graphlin.core.system.routes.handlers import HandlerSearch, unwrapped
from graphlin.core.system.routes.paths import VERBS, ParameterStyle
from graphlin.core.system.routes.routers import entry_key
from graphlin.core.system.routes.rules import FileMiddlewareRule, FileRoutesRule

_METHOD_SUFFIX = re.compile(rf"\.({'|'.join(VERBS)})$")


def find_by_place(context: FileContext) -> Iterator[FoundRoute | Mount]:
    """Find the routes that a file serves because of its path, as `app/users/route.ts` serves `/users`."""
    for rule, place in places(context, FileRoutesRule):
        if rule.exports_plugins:
            yield from _plugins(context, rule, place.stem)
        elif (path := url_of(context, rule, place)) is not None:
            yield from _exported(context, rule, _router(place), path)


def find_file_middleware(context: FileContext) -> Iterator[Middleware]:
    """Find the middleware that a file such as `middleware.ts` puts in front of its package's routes."""
    file, members = context.file, context.evaluator.members
    for rule, place in places(context, FileMiddlewareRule):
        config = members.of(Module(file), "config")
        given = flattened(context, fields_of(context, config, "matcher"))
        patterns = context.texts.of((*given, *fields_of(context, given, "source")))
        for name in (each for each in rule.exports if each in file.exports and (patterns or not given)):
            written = (file.bindings[at].value for at in file.exports[name])
            calls = (Site(file, file.calls[each.call]) for each in written if type(each) is Result)
            wrappers = (guard for site in calls for guard in guards_called(context, site))
            guards = (*wrappers, place.stem if name == "default" else name)
            yield Middleware(context.origin_at(MODULE, 1), _router(place).key, patterns, guards)


def _router(place: FilePlace) -> Router:
    return Router(f"files:{place.package}")


def _exported(context: FileContext, rule: FileRoutesRule, router: Router, path: str) -> Iterator[FoundRoute]:
    file, method = context.file, rule.method
    if rule.unless_exported in file.exports:
        return
    if rule.method_suffixes and (suffix := _METHOD_SUFFIX.search(path)):
        path, method = path[: suffix.start()].removesuffix(f"/{rule.index}"), suffix[1].upper()
    route = FoundRoute(
        context.origin_at(MODULE, 1), router, ANY, (f"{rule.prefix}/{path}".rstrip("/"),), (), ParameterStyle.NAME_FIRST
    )
    for name in rule.exports:
        search, bindings = HandlerSearch(context), [file.bindings[at] for at in file.exports.get(name, ())]
        values = context.evaluator.members.of(Module(file), name)
        found = search.of(values) or [each for at in bindings for each in search.of_handler(file, at.value, None)]
        found = [each for each in found if each.verb or not rule.needs_method]
        if found or (name in file.exports and not (rule.needs_handler or rule.needs_method)):
            located = replace(route, origin=context.origin_at(MODULE, bindings[0].line if bindings else 1))
            within = list(routes_within(context, located, found)) if not rule.prefix + path else []
            yield from within or routes_of(
                context, located, by_method(context, found, [method or verb_of(name) or ANY])
            )
    for site in context.named(rule.served_by):
        found = HandlerSearch(context).among(site)
        yield from routes_of(context, replace(route, origin=context.origin(site)), by_method(context, found))


def _plugins(context: FileContext, rule: FileRoutesRule, place: str) -> Iterator[Mount]:
    """Mount the plugin that a file exports. In a folder with an index file, only that file is loaded."""
    file, members = context.file, context.evaluator.members
    stem, suffix = splitext(file.path)
    index = f"{dirname(stem)}/{rule.index}"
    if stem != index and context.evaluator.project.file(index + suffix):
        return
    own = context.texts.of(members.of(Module(file), rule.prefix_export)) if rule.prefix_export else ()
    parent = Router(rule.dependencies[0]) if rule.dependencies else ROOT
    for plugin in unwrapped(context, members.of(Module(file), "default")):
        if type(plugin) is Function and plugin.file is file:
            origin = context.origin_at(MODULE, plugin.definition.start_line)
            for prefix in own or [(re.sub(r"(^|/)_", r"\1:", place[: place.rfind("/") + 1]),)]:
                yield Mount(origin, parent, entry_key(plugin), prefix)
