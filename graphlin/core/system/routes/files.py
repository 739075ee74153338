"""Finds the routes of frameworks such as Next.js, where a file's path in the project gives its URL."""

import re
from collections.abc import Iterator
from posixpath import splitext

from graphlin.core.facts.expressions import MODULE
from graphlin.core.facts.manifests import DEPENDENCIES, IS_PROGRAM
from graphlin.core.link.nodes import folders_of
from graphlin.core.link.values import Function, Module
from graphlin.core.system.deployment.rules import ProjectType
from graphlin.core.system.file_context import FileContext
from graphlin.core.system.packs.rules import RuleSet, matches
from graphlin.core.system.routes.findings import ANY, ROOT, FoundRoute, Mount
from graphlin.core.system.routes.handlers import ids_of, unwrapped, verb_of
from graphlin.core.system.routes.routers import entry_key
from graphlin.core.system.routes.rules import FileRoutesRule


def find_by_place(context: FileContext) -> Iterator[FoundRoute | Mount]:
    """Find the routes that a file serves because of its path, as `app/users/route.ts` serves `/users`."""
    file, stem = context.file, splitext(context.file.path)[0]
    if not matches(f"/{stem}", context.rules.derived(_likely_paths)):
        return
    homes = (f"{folder}/" if folder else "" for folder in (*folders_of(file.path), ""))
    home = next((each for each in homes if context.evaluator.project.file(f"{each}package.json")), None)
    for rule in context.rules.all(FileRoutesRule) if home is not None else ():
        places = (stem.removeprefix(root) for each in rule.folders if stem.startswith(root := f"{home}{each}/"))
        for place in places:
            is_route = matches(place, rule.files) and not matches(place, rule.ignored)
            if not (is_route and _applies(context, rule, f"{home}package.json")):
                continue
            if rule.exports_plugins:
                yield from _plugins(context, re.sub(r"(^|/)_", r"\1:", place[: place.rfind("/") + 1]))
            else:
                yield from _exported(context, rule, _path(f"/{place}".removesuffix(f"/{rule.index}")))


def _applies(context: FileContext, rule: FileRoutesRule, manifest: str) -> bool:
    """Whether the package with this manifest has one of the rule's dependencies, and runs on the rule's framework."""
    row = context.evaluator.project.row
    if rule.dependencies and not any(row(manifest, DEPENDENCIES, each) for each in rule.dependencies):
        return False
    signs = (each.dependency for each in context.rules.all(ProjectType) if each.technology == rule.framework)
    return not rule.framework or (
        any(row(manifest, DEPENDENCIES, each) for each in signs) and bool(row(manifest, IS_PROGRAM, ""))
    )


def _likely_paths(rules: RuleSet) -> tuple[str, ...]:
    return tuple(
        f"*/{folder}/{file}" for rule in rules.all(FileRoutesRule) for folder in rule.folders for file in rule.files
    )


def _exported(context: FileContext, rule: FileRoutesRule, path: str) -> Iterator[FoundRoute]:
    file = context.file
    for name in (each for each in rule.exports if each in file.exports):
        handlers = ids_of(unwrapped(context, context.evaluator.members.of(Module(file), name)))
        line = file.bindings[file.exports[name][0]].line if file.exports[name] else 1
        yield FoundRoute(context.origin_at(MODULE, line), ROOT, verb_of(name) or ANY, (path,), handlers)


def _plugins(context: FileContext, prefix: str) -> Iterator[Mount]:
    for plugin in unwrapped(context, context.evaluator.members.of(Module(context.file), "default")):
        if type(plugin) is Function and plugin.file is context.file:
            yield Mount(context.origin_at(MODULE, plugin.definition.start_line), ROOT, entry_key(plugin), (prefix,))


def _path(folders: str) -> str:
    """Turn a route file's folders into its URL path: `(shop)/users/[id]` gives `users/{id}`."""
    names = [name for name in folders.split("/") if name and not name.startswith(("(", "@"))]
    return "/".join(re.sub(r"\[+(?:\.\.\.)?(\w+)\]+", r"{\1}", name) for name in names)
