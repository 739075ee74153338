"""Finds the routes of frameworks such as Next.js, where a file's path in the project gives its URL."""

import re
from collections.abc import Iterator
from posixpath import dirname, splitext

from graphlin.core.facts.expressions import MODULE
from graphlin.core.facts.manifests import DEPENDENCIES, IS_PROGRAM
from graphlin.core.link.nodes import folders_of
from graphlin.core.link.values import Foreign, Function, Module
from graphlin.core.system.deployment.rules import ProjectType
from graphlin.core.system.file_context import FileContext, fields_of
from graphlin.core.system.packs.rules import FIRST, RuleSet, matches
from graphlin.core.system.routes.arguments import verb_of
from graphlin.core.system.routes.findings import ANY, ROOT, FoundRoute, Mount, Router
from graphlin.core.system.routes.handlers import ids_of, unwrapped
from graphlin.core.system.routes.paths import ParameterStyle
from graphlin.core.system.routes.routers import entry_key
from graphlin.core.system.routes.rules import FileRoutesRule
from graphlin.core.system.strings import HOLE, plain

_ESCAPE = re.compile(r"(?i)\[[xu]\+((?!d[89a-f]..\])[0-9a-f]{2,5})\]")
"""A character by its code, as in `[x+2e]well-known`. A surrogate is no character."""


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
                yield from _plugins(context, rule, place)
            else:
                yield from _placed(context, rule, home or "", place + splitext(file.path)[1])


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


def _placed(context: FileContext, rule: FileRoutesRule, home: str, place: str) -> Iterator[FoundRoute]:
    """Find the routes of the file at `place` in the rule's folder, as the framework is configured."""
    suffixes = _configured(context, rule, home, rule.config_suffixes) or [place.rpartition(".")[2]]
    prefixes = _configured(context, rule, home, rule.config_prefix)
    if stems := [place.removesuffix(f".{each}") for each in suffixes if place.endswith(f".{each}")]:
        path = _path(rule, f"/{min(stems, key=len)}".removesuffix(f"/{rule.index}"))
        yield from _exported(context, rule, f"{prefixes[0] if len(prefixes) == 1 else ''}/{path}".rstrip("/"))


def _exported(context: FileContext, rule: FileRoutesRule, path: str) -> Iterator[FoundRoute]:
    file = context.file
    for name in rule.exports:
        handlers = ids_of(unwrapped(context, context.evaluator.members.of(Module(file), name)))
        if not (handlers or name in file.exports):
            continue
        line = file.bindings[file.exports[name][0]].line if file.exports.get(name) else 1
        origin = context.origin_at(MODULE, line)
        yield FoundRoute(origin, ROOT, verb_of(name) or ANY, (path,), handlers, ParameterStyle.NAME_FIRST)


def _configured(context: FileContext, rule: FileRoutesRule, home: str, field: str) -> list[str]:
    """The strings in a field of the framework's configuration file, such as `kit.paths.base`, if all are known."""
    evaluator = context.evaluator
    for file in filter(None, (evaluator.project.file(home + name) for name in rule.config_files if field)):
        values = list(evaluator.members.of(Module(file), "default"))
        for value in values:  # A plugin such as `withMDX(config)` wraps the configuration.
            inner = context.argument(value.site, FIRST) if type(value) is Foreign and value.site else ()
            values += [each for each in inner if each not in values]
        for name in field.split("."):
            values = list(fields_of(context, tuple(values), name))
        texts = list(map(plain, context.texts.of(tuple(values))))
        return texts if not any(HOLE in each for each in texts) else []
    return []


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


def _path(rule: FileRoutesRule, folders: str) -> str:
    """Turn a route file's folders into its URL path: `(shop)/users/[id]` gives `users/{id}`."""
    names = [name for name in folders.split("/") if name and not matches(name, rule.unnamed_folders)]
    path = re.sub(r"\[+(?:\.\.\.)?([\w.-]+)(?:=\w+)?\]+", r"{\1}", "/".join(names)).replace("%5F", "_")
    return _ESCAPE.sub(lambda found: chr(int(found[1], 16)), path)
