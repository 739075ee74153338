"""Routes that a framework reads from where a file lies."""

import re
from collections.abc import Iterator

from attrs import frozen

from graphlin.core.link.nodes import cite, code_id, folders_of
from graphlin.core.link.values import Function, Module
from graphlin.core.system.deployment.manifests import MANIFEST
from graphlin.core.system.deployment.rules import project_type
from graphlin.core.system.file_context import FileContext, Origin
from graphlin.core.system.routes.findings import ANY, ROOT, Mount, Route
from graphlin.core.system.routes.handlers import ids_of, unwrapped
from graphlin.core.system.routes.paths import VERBS
from graphlin.core.system.routes.routers import entry_key

_SCRIPT = r"\.[cm]?[jt]sx?"


@frozen
class Convention:
    technology: str
    """As the nearest package.json shows it."""
    pattern: re.Pattern[str]
    """For the path below that file. Its group is the route."""
    exports: tuple[str, ...]


_BY_VERB = tuple(verb.upper() for verb in VERBS)
CONVENTIONS = (
    Convention("next", re.compile(rf"(?:src/)?app/((?:[^_/][^/]*/)*)route{_SCRIPT}"), _BY_VERB),
    Convention("next", re.compile(rf"(?:src/)?pages/(api(?:/[^_].*?)?)(?:/index)?{_SCRIPT}"), ("default",)),
    Convention("sveltejs", re.compile(rf"src/routes/(.*)\+server{_SCRIPT}"), _BY_VERB),
)
_AUTOLOADED = re.compile(rf"(?:src/)?routes/(.*/)?[^/]+{_SCRIPT}")
_ANY_CONVENTION = re.compile(rf"(route|\+server){_SCRIPT}$|pages/api|routes/")


def find_by_place(context: FileContext) -> Iterator[Route | Mount]:
    file, evaluator = context.file, context.evaluator
    if file.language not in ("javascript", "typescript") or not _ANY_CONVENTION.search(file.path):
        return
    homes = (f"{folder}/" if folder else "" for folder in (*folders_of(file.path), ""))
    found = ((home, evaluator.project.configuration(f"{home}package.json", MANIFEST)) for home in homes)
    home, manifest = next(((home, manifest) for home, manifest in found if manifest), ("", None))
    if manifest is None:
        return
    relative = file.path.removeprefix(home)
    technology = project_type(manifest, context.rules).technology
    for convention in CONVENTIONS:
        if convention.technology == technology and (place := convention.pattern.fullmatch(relative)):
            for name in convention.exports:
                if name in file.exports:
                    handlers = ids_of(unwrapped(context, evaluator.members.of(Module(file), name)))
                    line = file.bindings[file.exports[name][0]].line if file.exports[name] else 1
                    origin = Origin(file.path, code_id(file), (cite(file, line, line),))
                    yield Route(origin, ROOT, ANY if name == "default" else name, (_path(place[1]),), handlers)
    autoloads = "@fastify/autoload" in manifest.dependencies or "fastify-autoload" in manifest.dependencies
    if autoloads and (place := _AUTOLOADED.fullmatch(relative)):
        for plugin in unwrapped(context, evaluator.members.of(Module(file), "default")):
            if type(plugin) is Function and plugin.file is file:
                line = plugin.definition.start_line
                origin = Origin(file.path, code_id(file), (cite(file, line, line),))
                yield Mount(origin, ROOT, entry_key(plugin), (re.sub(r"(^|/)_", r"\1:", place[1] or ""),))


def _path(folders: str) -> str:
    """`(group)` adds nothing; `[id]` and `[...rest]` are parameters."""
    names = [name for name in folders.split("/") if name and not name.startswith(("(", "@"))]
    return "/".join(re.sub(r"\[+(?:\.\.\.)?(\w+)\]+", r"{\1}", name) for name in names)
