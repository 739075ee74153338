"""Works out which tsconfig and which npm packages govern a file."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from posixpath import commonpath, dirname, join
from typing import TYPE_CHECKING, Any

from msgspec.structs import asdict, replace

from graphlin.core.facts.manifests import DEPENDENCIES
from graphlin.core.facts.readers import ConfigTable, within
from graphlin.core.languages.typescript.aliases import decode_alias, tool_alias_key
from graphlin.core.languages.typescript.manifests import (
    ALIASES,
    LINKS,
    OVERRIDES,
    PACKAGE,
    RANGES,
    TRAITS,
    TSCONFIG,
    WORKSPACE,
    NpmPackage,
    TsConfig,
    alias_key,
    package_key,
    paths_key,
)
from graphlin.core.languages.typescript.versions import satisfies
from graphlin.core.link.project import ProjectView, shared
from graphlin.core.link.resolver import Unresolved

if TYPE_CHECKING:
    from pathspec import PathSpec

_NO_PACKAGE = NpmPackage()


def ancestors(folder: str) -> Iterator[str]:
    """A folder and each folder above it, ending with the root."""
    while folder:
        yield folder
        folder = folder.rpartition("/")[0]
    yield ""


def split_package(specifier: str) -> tuple[str, str]:
    """Split an import's specifier into the package's name and the path within it."""
    names = specifier.split("/")
    length = 2 if specifier.startswith("@") else 1
    return "/".join(names[:length]), "/".join(names[length:])


def substitute(
    patterns: Mapping[str, list[str]], specifier: str, *, is_tsconfig: bool = False
) -> tuple[str, list[str]] | None:
    """Match a specifier against `*` patterns, and give the best pattern with its targets filled in.

    An exact pattern wins, then the longest prefix. After that, Node takes the longest pattern and a tsconfig the first.
    """
    if specifier in patterns:
        return specifier, patterns[specifier]
    fitting: dict[str, str] = {}
    for pattern in patterns:
        before, star, after = pattern.partition("*")
        if star and specifier.startswith(before) and specifier[len(before) :].endswith(after):
            fitting[pattern] = specifier[len(before) : len(specifier) - len(after)]
    usable = (pattern for pattern, filling in fitting.items() if filling or is_tsconfig)
    best = max(usable, key=lambda pattern: (pattern.index("*"), 0 if is_tsconfig else len(pattern)), default=None)
    return None if best is None else (best, [target.replace("*", fitting[best]) for target in patterns[best]])


class Configuration:
    """Looks up the project's tsconfig and `package.json` files while one file is linked."""

    def __init__(self, project: ProjectView) -> None:
        self.project = project

    @shared
    def options_for(self, path: str) -> TsConfig:
        """The options for a source file: those of the nearest tsconfig that includes it, or else of the nearest."""
        passed = []
        for folder in ancestors(dirname(path)):
            for config in self._configs_in(folder):
                options = self.options(config)
                if _includes(options, path):
                    return options
                if options.folder == folder:
                    passed.append(options)
        return next((each for each in passed if each.base_url is not None or self._paths_file(each)), TsConfig())

    def aliases(self, options: TsConfig, specifier: str) -> tuple[str, dict[str, list[str]]]:
        """The patterns in `paths` that may fit a specifier, with the folder of the tsconfig that gives them."""
        starts = ("", *(specifier[: slash.end()] for slash in re.finditer("/", specifier)), specifier)
        known = [each for each in starts if self.project.lookup(alias_key(each))]
        if not known or (path := self._paths_file(options)) is None:
            return "", {}
        rows = (self.project.row(path, ALIASES, each) or {} for each in known)
        return dirname(path), {pattern: targets for row in rows for pattern, targets in row.items()}

    @shared
    def tool_aliases(self, folder: str, specifier: str) -> list[str]:
        """The places to which the aliases of the nearest tools' configurations may lead an import, best first."""
        entries = (*self.project.lookup(tool_alias_key(specifier)), *self.project.lookup(tool_alias_key("*")))
        found: dict[int, list[str]] = {}
        for alias in sorted(map(decode_alias, entries), key=lambda it: (-len(it.pattern.partition("*")[0]), it)):
            own = dirname(alias.config)
            home = own if alias.config.endswith(("json", "jsonc")) else self.package_around(own) or ""
            matched = substitute({alias.pattern: [alias.target]}, specifier)
            if matched and f"{folder}/".startswith(join(home, "")):
                target = matched[1][0]
                places = (
                    [within("", f".{target}")] if target[:1] == "/" else [within(own, target), within(home, target)]
                )
                found.setdefault(len(commonpath([folder, own])), []).extend(places)
        return found[max(found)] if found else []

    def _paths_file(self, options: TsConfig) -> str | None:
        return next((path for path in options.lineage if self.project.lookup(paths_key(path))), None)

    @shared
    def options(self, path: str) -> TsConfig:
        """The options of the tsconfig at this path, with those that it inherits."""
        return self._with_parents(path, {})

    def _with_parents(self, path: str, seen: dict[str, TsConfig]) -> TsConfig:
        if path not in seen:
            seen[path] = TsConfig(dirname(path))  # Files may extend each other in a circle.
            if config := self.project.configuration(path, TSCONFIG):
                parents = [self._with_parents(self._extended(config.folder, each), seen) for each in config.extends]
                for parent in reversed(parents):
                    config = _inheriting(config, parent)
                seen[path] = config
        return seen[path]

    def package(self, folder: str) -> NpmPackage:
        """The folder's `package.json`, or an empty one if it has none."""
        return self.project.configuration(join(folder, "package.json"), PACKAGE) or _NO_PACKAGE

    @shared
    def package_around(self, folder: str) -> str | None:
        return next((each for each in ancestors(folder) if self.package(each) is not _NO_PACKAGE), None)

    def depends_on(self, name: str, folder: str) -> bool:
        return any(self.project.row(join(each, "package.json"), DEPENDENCIES, name) for each in ancestors(folder))

    @shared
    def package_named(self, name: str, folder: str) -> str | Unresolved | None:
        """The folder of the project's own package that code in this folder imports by that name, if there is one."""
        homes = self.project.lookup(package_key(name))
        for around in ancestors(folder):
            package = self.package(around)
            if around in homes and any(pattern.startswith(".") for pattern in package.imported):
                return around
            link = None if package is _NO_PACKAGE else self.project.row(join(around, "package.json"), LINKS, name)
            protocol, _, target = (link or "").partition(":")
            if protocol not in ("", "workspace") and self.package(within(around, target)) is not _NO_PACKAGE:
                return within(around, target)
            patterns = [*package.members, *self._members(around)] if homes else []
            for home in homes:
                is_member = _is_member(around, patterns, home)
                if (is_member or (protocol and len(homes) == 1)) and (
                    found := self._linked(name, folder, around, home)
                ):
                    return found[0]
        return None

    def _linked(self, name: str, folder: str, root: str, home: str) -> tuple[str | Unresolved, ...]:
        """Give `home` if the package manager links it for code in `folder`, or nothing if it goes to the registry."""
        own = join(home, "package.json")
        row: Callable[[str, ConfigTable[str], str], str | None] = self.project.row
        settings = [join(root, "pnpm-workspace.yaml"), join(root, "package.json")]
        if forced := next(filter(None, (row(each, OVERRIDES, name) for each in settings)), None):
            return (home,) if satisfies(row(own, TRAITS, "version") or "", forced) else ()
        manifests = (join(each, "package.json") for each in ancestors(folder))
        asker = next((each for each in manifests if row(each, RANGES, name) is not None), None)
        if asker is None or row(asker, LINKS, name) is not None:
            return (home,)
        version = row(own, TRAITS, "version") or ""
        links = next(filter(None, (row(each, TRAITS, "links") for each in settings)), None)
        if links == "no" or not satisfies(version, row(asker, RANGES, name) or ""):
            return ()
        is_published = version and not row(own, TRAITS, "private")
        if is_published and not links and self.project.configuration(settings[0], WORKSPACE) is not None:
            return (Unresolved(name),)  # pnpm then goes by `.npmrc`, which holds tokens and is never read.
        return (home,)

    def _members(self, folder: str) -> list[str]:
        paths = (join(folder, name) for name in ("pnpm-workspace.yaml", "lerna.json"))
        return [pattern for path in paths for pattern in self.project.configuration(path, WORKSPACE) or ()]

    @shared
    def _configs_in(self, folder: str) -> list[str]:
        """List the tsconfigs that may govern a folder's files: those in its tsconfig's `references`, then that one."""
        paths = (join(folder, name) for name in ("tsconfig.json", "jsconfig.json"))
        found = [path for path in paths if self.project.configuration(path, TSCONFIG)][:1]
        for path in found:
            for target in (self.project.configuration(path, TSCONFIG) or TsConfig()).references:
                # A project in another folder is found from its own files.
                if target.endswith(".json") and target not in found:
                    found.append(target)
        return found[1:] + found[:1]

    def _extended(self, folder: str, specifier: str) -> str:
        if not specifier.startswith("."):
            name, inner = split_package(specifier)
            home = self.package_named(name, folder)
            if not isinstance(home, str):
                return ""
            exported = substitute(self.package(home).required, f"./{inner}".rstrip("/"))
            folder, specifier = home, exported[1][0] if exported and exported[1] else inner or "tsconfig.json"
        return within(folder, specifier if specifier.endswith(".json") else f"{specifier}.json")


@lru_cache(maxsize=1024)
def _inheriting(config: TsConfig, parent: TsConfig) -> TsConfig:
    inherited = {name: getattr(parent, name) for name, own in asdict(config).items() if own is None}
    if config.clears_base_url:
        del inherited["base_url"]
    return replace(config, **inherited, lineage=tuple(dict.fromkeys(config.lineage + parent.lineage)))


def _is_member(root: str, patterns: list[str], folder: str) -> bool:
    manifests = [
        f"{'!' * each.startswith('!')}/{within(root, join(each.removeprefix('!'), 'package.json'))}"
        for each in patterns
    ]
    return _globs(tuple(manifests)).match_file(join(folder, "package.json"))


def _includes(options: TsConfig, path: str) -> bool:
    if options.include is None:
        return path.startswith(join(options.folder, ""))
    patterns = tuple(f"/{options.located(each) or '**'}" for each in options.include)
    return _globs(patterns).match_file(path)


@lru_cache(maxsize=1024)
def _globs(patterns: tuple[str, ...]) -> "PathSpec[Any]":
    from pathspec import PathSpec  # Takes 26 ms to import, and only TypeScript projects need it here.

    try:
        return PathSpec.from_lines("gitignore", patterns)
    except (ValueError, re.error):
        return PathSpec([])
