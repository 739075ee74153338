"""Works out the URL that a file has because of where it lies, in frameworks such as Next.js."""

import re
from collections.abc import Iterator
from itertools import product
from posixpath import splitext
from typing import NamedTuple, TypeVar

from graphlin.core.facts.manifests import DEPENDENCIES, IS_PROGRAM
from graphlin.core.link.nodes import folders_of
from graphlin.core.link.values import Foreign, Module
from graphlin.core.system.deployment.rules import ProjectType
from graphlin.core.system.file_context import FileContext, fields_of
from graphlin.core.system.packs.rules import FIRST, matches
from graphlin.core.system.routes.rules import FileLayout
from graphlin.core.system.strings import HOLE, plain

_ESCAPE = re.compile(r"(?i)\[[xu]\+((?!d[89a-f]..\])[0-9a-f]{2,5})\]")
"""A character by its code, as in `[x+2e]well-known`. A surrogate is no character."""
_UNESCAPED_DOT = re.compile(r"\.(?![^\[]*\])")

L = TypeVar("L", bound=FileLayout)


class FilePlace(NamedTuple):
    """Where a file lies within the folder that a framework reads."""

    package: str
    """The folder of its app, which ends in a slash unless it is the root."""
    stem: str
    """Its path below the framework's folder, without the suffix."""


def package_of(context: FileContext) -> str | None:
    """The folder of the `package.json` that is nearest above the file, ending in a slash unless it is the root."""
    homes = (f"{folder}/" if folder else "" for folder in (*folders_of(context.file.path), ""))
    return next((each for each in homes if context.evaluator.project.file(f"{each}package.json")), None)


def depends_on_any(context: FileContext, package: str, dependencies: tuple[str, ...]) -> bool:
    return any(context.evaluator.project.row(f"{package}package.json", DEPENDENCIES, each) for each in dependencies)


def places(context: FileContext, kind: type[L]) -> Iterator[tuple[L, FilePlace]]:
    """Find the rules of one kind whose folders hold the file."""
    rules, stem = context.rules.all(kind), splitext(context.file.path)[0]
    patterns = (
        f"*/{folder}/{file}".replace("/./", "/") for rule in rules for folder in rule.folders for file in rule.files
    )
    if not matches(f"/{stem}", context.rules.once((places, kind), lambda: tuple(patterns))):
        return
    if (package := package_of(context)) is None:
        return
    homes = (package, *(f"{each}/" for each in folders_of(stem) if len(each) > len(package)))
    for rule, home in product(rules, homes):
        for root in (f"{home}{folder}/".removesuffix("./") for folder in rule.folders):
            place = FilePlace(home, stem.removeprefix(root))
            fits = stem.startswith(root) and matches(place.stem, rule.files) and not matches(place.stem, rule.ignored)
            if fits and _applies(context, rule, package, home):
                yield rule, place


def url_of(context: FileContext, rule: FileLayout, place: FilePlace) -> str | None:
    """The path at which the framework serves the file, or None if it is configured to ignore such files."""
    name = place.stem + splitext(context.file.path)[1]
    suffixes = _configured(context, rule, place.package, rule.config_suffixes) or [name.rpartition(".")[2]]
    prefixes = _configured(context, rule, place.package, rule.config_prefix)
    stems = [name.removesuffix(f".{each}") for each in suffixes if name.endswith(f".{each}")]
    if not stems:
        return None
    path = _path(rule, f"/{min(stems, key=len)}".removesuffix(f"/{rule.index}"))
    return f"{prefixes[0] if len(prefixes) == 1 else ''}/{path}".rstrip("/")


def _applies(context: FileContext, rule: FileLayout, package: str, home: str) -> bool:
    """Whether the app in the folder `home` of a package has one of the rule's dependencies, and runs on its framework.

    An app that leaves its framework or its scripts to the workspace is known by the framework's configuration file.
    """
    if rule.dependencies and not depends_on_any(context, package, rule.dependencies):
        return False
    signs = tuple(each.dependency for each in context.rules.all(ProjectType) if each.technology == rule.framework)
    project = context.evaluator.project
    is_declared = home == package and (not rule.framework or depends_on_any(context, package, signs))
    if is_declared and (not rule.framework or project.row(f"{package}package.json", IS_PROGRAM, "")):
        return True
    is_configured = any(project.file(home + name) for name in rule.config_files)
    return is_configured and any(depends_on_any(context, each, signs) for each in (package, ""))


def _configured(context: FileContext, rule: FileLayout, package: str, field: str) -> list[str]:
    """The strings in a field of the framework's configuration file, such as `kit.paths.base`, if all are known."""
    evaluator = context.evaluator
    for file in filter(None, (evaluator.project.file(package + name) for name in rule.config_files if field)):
        values = list(evaluator.members.of(Module(file), "default"))
        for value in values:  # A plugin such as `withMDX(config)` wraps the configuration.
            inner = context.argument(value.site, FIRST) if type(value) is Foreign and value.site else ()
            values += [each for each in inner if each not in values]
        for name in field.split("."):
            values = list(fields_of(context, tuple(values), name))
        texts = list(map(plain, context.texts.of(tuple(values))))
        return texts if not any(HOLE in each for each in texts) else []
    return []


def _path(rule: FileLayout, folders: str) -> str:
    """Turn a file's folders into its URL path: `(shop)/users/[id]` gives `users/{id}`."""
    names = (_UNESCAPED_DOT.sub("/", folders) if rule.dotted else folders).split("/")
    kept = [name for name in names if name and not matches(name, rule.unnamed_folders)]
    if rule.dotted:
        return dotted_path("/".join(kept))
    if mark := rule.parameter_mark:
        kept = [f"[{each[1:]}]".replace("[]", "*") if each.startswith(mark) else each for each in kept]
    path = re.sub(r"\[+(?:\.\.\.)?([\w.-]+)(?:=\w+)?\]+", r"{\1}", "/".join(kept)).replace("%5F", "_")
    return _ESCAPE.sub(lambda found: chr(int(found[1], 16)), path)


def dotted_path(path: str) -> str:
    """Read a path in the notation of Remix's file names, where a segment that starts with `_` is only a layout."""
    return "/".join(_dotted_segment(each) for each in path.split("/") if not each.startswith("_"))


def _dotted_segment(name: str) -> str:
    """Read a segment as Remix writes it: `$id` is a parameter, and brackets and end marks are dropped."""
    name = re.sub(r"[\[\]()]", "", name.rstrip("+").rstrip("_"))
    return "*" if name == "$" else re.sub(r"\{?\$(\w+)\}?", r"{\1}", name)
