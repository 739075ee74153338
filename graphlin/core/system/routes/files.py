"""Finds the routes of frameworks such as Next.js, where a file's path in the project gives its URL."""

import re
from collections.abc import Iterator
from posixpath import dirname, splitext

from graphlin.core.facts.expressions import MODULE
from graphlin.core.link.values import Function, Module
from graphlin.core.system.file_context import FileContext
from graphlin.core.system.file_paths import places, url_of
from graphlin.core.system.routes.arguments import verb_of
from graphlin.core.system.routes.findings import ANY, ROOT, FoundRoute, Mount, Router
from graphlin.core.system.routes.handlers import ids_of, unwrapped
from graphlin.core.system.routes.paths import ParameterStyle
from graphlin.core.system.routes.routers import entry_key
from graphlin.core.system.routes.rules import FileRoutesRule


def find_by_place(context: FileContext) -> Iterator[FoundRoute | Mount]:
    """Find the routes that a file serves because of its path, as `app/users/route.ts` serves `/users`."""
    for rule, place in places(context, FileRoutesRule):
        if rule.exports_plugins:
            yield from _plugins(context, rule, place.stem)
        elif (path := url_of(context, rule, place)) is not None:
            yield from _exported(context, rule, path)


def _exported(context: FileContext, rule: FileRoutesRule, path: str) -> Iterator[FoundRoute]:
    file = context.file
    for name in rule.exports:
        handlers = ids_of(unwrapped(context, context.evaluator.members.of(Module(file), name)))
        if not (handlers or name in file.exports):
            continue
        line = file.bindings[file.exports[name][0]].line if file.exports.get(name) else 1
        origin = context.origin_at(MODULE, line)
        yield FoundRoute(origin, ROOT, verb_of(name) or ANY, (path,), handlers, ParameterStyle.NAME_FIRST)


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
