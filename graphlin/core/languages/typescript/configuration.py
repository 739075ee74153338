"""Which tsconfig and which packages govern a file."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from posixpath import dirname, join, normpath
from typing import TYPE_CHECKING, Any

from graphlin.core.languages.typescript.manifests import PACKAGE, TSCONFIG, WORKSPACE, package_key
from graphlin.core.link.project import ProjectView

if TYPE_CHECKING:
    from pathspec import PathSpec

MAX_REFERENCES = 24
_CONFIG_DIR = "${configDir}"

Options = dict[str, tuple[str, Any]]
"""Each option's value, after the folder of the file that gave it."""


def within(folder: str, path: str) -> str:
    joined = normpath(join(folder, path))
    return "" if joined == "." else joined


def ancestors(folder: str) -> Iterator[str]:
    """The folder itself first, and the root last."""
    while folder:
        yield folder
        folder = folder.rpartition("/")[0]
    yield ""


def split_package(specifier: str) -> tuple[str, str]:
    """The package's name, and the path within it."""
    names = specifier.split("/")
    length = 2 if specifier.startswith("@") else 1
    return "/".join(names[:length]), "/".join(names[length:])


def substitute(patterns: Mapping[str, list[str]], specifier: str) -> tuple[str, list[str]] | None:
    """The pattern that matches, with its targets filled in. An exact one wins, then the longest prefix."""
    if specifier in patterns:
        return specifier, patterns[specifier]
    best: tuple[int, str, str] | None = None
    for pattern in patterns:
        before, star, after = pattern.partition("*")
        matches = star and specifier.startswith(before) and specifier[len(before) :].endswith(after)
        if matches and (best is None or len(before) > best[0]):
            best = len(before), pattern, specifier[len(before) : len(specifier) - len(after)]
    return None if best is None else (best[1], [target.replace("*", best[2]) for target in patterns[best[1]]])


class Configuration:
    def __init__(self, project: ProjectView) -> None:
        self._project = project
        self._options: dict[str, Options] = {}
        self._governing: dict[str, Options] = {}
        self._nearest: dict[str, list[str]] = {}

    def options_for(self, path: str) -> Options:
        """Those of the nearest tsconfig that includes the file, itself or by a reference; else of the nearest."""
        if path not in self._governing:
            self._governing[path] = self._seek_options(path)
        return self._governing[path]

    def _seek_options(self, path: str) -> Options:
        fallback = None
        for folder in ancestors(dirname(path)):
            for config in self._configs_in(folder):
                options = self.options(config)
                if _includes(options, path):
                    return options
                if fallback is None and dirname(config) == folder and ("paths" in options or "baseUrl" in options):
                    fallback = options
        return fallback or {}

    def options(self, path: str) -> Options:
        """A tsconfig's own, over those that it extends."""
        if path not in self._options:
            self._options[path] = {}
            data, folder = self._project.settings(path, TSCONFIG) or {}, dirname(path)
            merged: Options = {}
            for parent in data.get("extends", ()):
                merged |= self.options(self._extended(folder, parent))
            merged |= {name: (folder, value) for name, value in data.items()}
            self._options[path] = merged | {_CONFIG_DIR: (folder, None)}
        return self._options[path]

    def manifest(self, folder: str) -> dict[str, Any] | None:
        found: dict[str, Any] | None = self._project.settings(join(folder, "package.json"), PACKAGE)
        return found

    def package_around(self, folder: str) -> str | None:
        return next((each for each in ancestors(folder) if self.manifest(each) is not None), None)

    def depends_on(self, name: str, folder: str) -> bool:
        return any(name in (self.manifest(each) or {}).get("dependencies", ()) for each in ancestors(folder))

    def package_named(self, name: str, folder: str) -> str | None:
        """The project's own package that code in this folder gets by that name."""
        homes = self._project.lookup(package_key(name))
        for around in ancestors(folder):
            manifest = self.manifest(around) or {}
            if around in homes and manifest["exports"]:
                return around
            protocol, _, target = manifest.get("links", {}).get(name, "").partition(":")
            if protocol not in ("", "workspace") and self.manifest(within(around, target)) is not None:
                return within(around, target)
            patterns = self._members(around, manifest) if homes else []
            for home in homes:
                if _is_member(around, patterns, home) or (protocol and len(homes) == 1):
                    return home
        return None

    def _members(self, folder: str, manifest: dict[str, Any]) -> list[str]:
        listed = (
            self._project.settings(join(folder, name), WORKSPACE) for name in ("pnpm-workspace.yaml", "lerna.json")
        )
        return [*manifest.get("members", ()), *(pattern for patterns in listed for pattern in patterns or ())]

    def _configs_in(self, folder: str) -> list[str]:
        """The projects that a folder's tsconfig refers to, and then itself."""
        if folder not in self._nearest:
            paths = (join(folder, name) for name in ("tsconfig.json", "jsconfig.json"))
            found = [path for path in paths if self._project.settings(path, TSCONFIG) is not None][:1]
            for path in found:
                for reference in (self._project.settings(path, TSCONFIG) or {}).get("references", ()):
                    target = within(dirname(path), reference)
                    # A project in another folder is found from its own files.
                    if target.endswith(".json") and target not in found and len(found) < MAX_REFERENCES:
                        found.append(target)
            self._nearest[folder] = found[1:] + found[:1]
        return self._nearest[folder]

    def _extended(self, folder: str, specifier: str) -> str:
        if not specifier.startswith("."):
            name, inner = split_package(specifier)
            home = self.package_named(name, folder)
            if home is None:
                return ""
            exported = substitute((self.manifest(home) or {}).get("exports", {}), f"./{inner}".rstrip("/"))
            folder, specifier = home, exported[1][0] if exported and exported[1] else inner or "tsconfig.json"
        return within(folder, specifier if specifier.endswith(".json") else f"{specifier}.json")


def located(options: Options, name: str, path: str) -> str:
    """A path that an option gives, from the project's root."""
    if path.startswith(_CONFIG_DIR):
        return within(options[_CONFIG_DIR][0], f".{path.removeprefix(_CONFIG_DIR)}")
    if name == "paths" and "baseUrl" in options:
        return within(located(options, "baseUrl", options["baseUrl"][1]), path)
    return within(options[name][0], path)


def _is_member(root: str, patterns: list[str], folder: str) -> bool:
    manifests = [
        f"{'!' * each.startswith('!')}/{within(root, join(each.removeprefix('!'), 'package.json'))}"
        for each in patterns
    ]
    return _globs(tuple(manifests)).match_file(join(folder, "package.json"))


def _includes(options: Options, path: str) -> bool:
    if "include" not in options:
        return path.startswith(join(options[_CONFIG_DIR][0], ""))
    patterns = tuple(f"/{located(options, 'include', each) or '**'}" for each in options["include"][1])
    return _globs(patterns).match_file(path)


@lru_cache(maxsize=1024)
def _globs(patterns: tuple[str, ...]) -> "PathSpec[Any]":
    from pathspec import PathSpec  # Slow to import, and few projects have workspaces.

    try:
        return PathSpec.from_lines("gitignore", patterns)
    except (ValueError, re.error):
        return PathSpec([])
