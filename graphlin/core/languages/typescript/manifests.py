"""Reads `tsconfig.json`, `package.json` and the files that list a workspace's packages."""

import re
from posixpath import dirname

from msgspec import UNSET, Struct, UnsetType

from graphlin.core.facts.formats import parse_json, typed
from graphlin.core.facts.manifests import Manifest, manifest_reader
from graphlin.core.facts.readers import ConfigTable, Malformed, Reader, ReaderResult, within
from graphlin.core.languages.typescript.aliases import JSON_ALIASES
from graphlin.core.languages.typescript.versions import is_range

CONFIG_DIR = "${configDir}"
"""In a path, stands for the folder of the tsconfig that is in use, which may have inherited the path."""
_PROTOCOLS = ("workspace:", "file:", "link:", "portal:")
_ALWAYS = ("source", "types", "node", "node-addons", "module-sync", "default")
"""The conditions of an export that hold under Node or TypeScript, and the usual one for the unbuilt source."""


class TsConfig(Struct, frozen=True, eq=False):
    """The options of a tsconfig that say where imports lead. Those that it leaves to be inherited are None.

    Paths are from the project's root. The `paths` option is in `ALIASES`.
    """

    folder: str = ""
    extends: tuple[str, ...] = ()
    references: tuple[str, ...] = ()
    base_url: str | None = None
    out_dir: str | None = None
    root_dir: str | None = None
    root_dirs: tuple[str, ...] | None = None
    include: tuple[str, ...] | None = None
    clears_base_url: bool = False
    """Whether it sets `baseUrl` to `null`, and so inherits none."""
    lineage: tuple[str, ...] = ()
    """The paths of this file and of those that it extends. An option comes from the first that has it."""

    def located(self, path: str) -> str:
        """An option's path, with `${configDir}` filled in."""
        return within(self.folder, f".{path.removeprefix(CONFIG_DIR)}") if path.startswith(CONFIG_DIR) else path


class NpmPackage(Struct, frozen=True):
    """What a `package.json` says about where imports lead."""

    entries: tuple[str, ...] = ()
    imported: dict[str, list[str]] = {}
    """The targets of each pattern of its `exports` and `imports`, best first, for an `import`."""
    required: dict[str, list[str]] = {}
    """The same, for a `require`."""
    members: tuple[str, ...] = ()
    """The globs for its workspace's packages."""


LINKS = ConfigTable[str]("npm link", str)
"""The dependencies that lead to a folder of the project, each with its version, such as `file:../ui`."""
RANGES = ConfigTable[str]("npm range", str)
"""The versions that a package accepts of each dependency. A tag, alias or address is written as `other`."""
OVERRIDES = ConfigTable[str]("npm override", str)
"""The same for the dependencies that a workspace's root sets for all its packages."""
TRAITS = ConfigTable[str]("npm trait", str)
"""A package's `version`, whether it is `private`, and whether pnpm `links` its workspace's packages unasked."""
ALIASES = ConfigTable[dict[str, list[str]]]("tsconfig alias", dict[str, list[str]])
"""A tsconfig's `paths`, grouped by the part of each pattern that is fixed: `@/*` is under `@/`."""


class _CompilerOptions(Struct, frozen=True, rename="camel"):
    base_url: str | UnsetType | None = UNSET
    out_dir: str | None = None
    root_dir: str | None = None
    root_dirs: tuple[str, ...] | None = None
    paths: dict[str, object] | UnsetType | None = UNSET


class _TsConfigJson(Struct, rename="camel"):
    extends: str | list[str] = []
    references: list[object] = []
    compiler_options: _CompilerOptions = _CompilerOptions()
    include: str | list[str] | None = None
    files: str | list[str] | None = None


class _Workspaces(Struct, frozen=True, rename="camel"):
    packages: list[str] | None = None
    overrides: dict[str, object] = {}
    link_workspace_packages: bool | str | None = None


class _PackageJson(Struct, rename="camel"):
    name: str = ""
    version: str = ""
    private: bool = False
    package_manager: str = ""
    pnpm: _Workspaces = _Workspaces()
    overrides: dict[str, object] = {}
    resolutions: dict[str, object] = {}
    source: str | None = None
    module: str | None = None
    main: str | None = None
    types: str | None = None
    typings: str | None = None
    browser: str | None = None
    bin: str | dict[str, str] = {}
    files: list[str] | None = None
    exports: str | list[object] | dict[str, object] | None = None
    imports: dict[str, object] = {}
    workspaces: list[str] | _Workspaces = []
    scripts: dict[str, object] = {}
    dependencies: dict[str, object] = {}
    dev_dependencies: dict[str, object] = {}
    peer_dependencies: dict[str, object] | None = None
    optional_dependencies: dict[str, object] = {}

    def versions(self) -> dict[str, object]:
        installed = self.dependencies | self.dev_dependencies | self.optional_dependencies
        return installed | (self.peer_dependencies or {}) | installed


def package_key(name: str) -> str:
    """The key for looking up the folders of the project's own npm packages with this name."""
    return f"npm:{name}"


def alias_key(fixed: str) -> str:
    """The key for looking up whether any tsconfig has a row of this name in `ALIASES`."""
    return f"ts-alias:{fixed}"


def paths_key(tsconfig: str) -> str:
    """The key for looking up whether the tsconfig at this path sets `paths`, and so inherits none."""
    return f"ts-paths:{tsconfig}"


def rooted(folder: str, path: str) -> str:
    """Make a path written in a tsconfig relative to the project's root, unless it starts with `${configDir}`."""
    return path if path.startswith(CONFIG_DIR) else within(folder, path)


def _read_tsconfig(path: str, text: str) -> ReaderResult[TsConfig] | None:
    if "sconfig" not in path.rpartition("/")[2] and '"compilerOptions"' not in text and '"extends"' not in text:
        return None
    document, folder = typed(parse_json(text) if text.strip() else {}, _TsConfigJson), dirname(path)
    options, included = document.compiler_options, [document.include, document.files]

    config = TsConfig(
        folder,
        tuple(_strings(document.extends)),
        tuple(within(folder, each) for each in _strings(document.references)),
        base_url=rooted(folder, options.base_url) if isinstance(options.base_url, str) else None,
        clears_base_url=options.base_url is None,
        out_dir=None if options.out_dir is None else rooted(folder, options.out_dir),
        root_dir=None if options.root_dir is None else rooted(folder, options.root_dir),
        root_dirs=None if options.root_dirs is None else tuple(rooted(folder, each) for each in options.root_dirs),
        include=None if included == [None, None] else tuple(rooted(folder, each) for each in _strings(included)),
        lineage=(path,),
    )
    if options.paths is UNSET:
        return ReaderResult(config)
    aliases: dict[str, dict[str, list[str]]] = {}
    for pattern, targets in (options.paths or {}).items():
        before, star, _ = pattern.partition("*")
        aliases.setdefault(before[: before.rfind("/") + 1] if star else pattern, {})[pattern] = _strings(targets)
    marks = ((key, "") for key in (paths_key(path), *map(alias_key, aliases)))
    return ReaderResult(config, (*marks, *ALIASES.provides(path, aliases)))


def _read_package(path: str, text: str) -> ReaderResult[NpmPackage]:
    found = typed(parse_json(text), _PackageJson)
    exports = found.exports
    if not isinstance(exports, dict) or not any(key.startswith(".") for key in exports):
        exports = {} if exports is None else {".": exports}
    patterns = exports | found.imports
    links = {name: it for name, it in found.versions().items() if isinstance(it, str) and it.startswith(_PROTOCOLS)}
    package = NpmPackage(
        tuple(_strings([found.source, found.module, found.main, found.types, found.typings, found.browser])),
        {pattern: _chosen(targets, "import") for pattern, targets in patterns.items()},
        {pattern: _chosen(targets, "require") for pattern, targets in patterns.items()},
        tuple(found.workspaces if isinstance(found.workspaces, list) else found.workspaces.packages or ()),
    )
    named = ((package_key(found.name), dirname(path)),) if found.name else ()
    traits = {"version": found.version[:256] if is_range(found.version) else "", "private": "yes" * found.private}
    traits |= {"links": "yes"} if re.match(r"pnpm@[1-8]\.", found.package_manager) else {}
    rows = (
        LINKS.provides(path, links) + RANGES.provides(path, _ranges(found.versions())) + TRAITS.provides(path, traits)
    )
    overrides = _ranges(found.overrides | found.resolutions | found.pnpm.overrides)
    return ReaderResult(package, (*named, *rows, *OVERRIDES.provides(path, overrides)))


def _ranges(versions: dict[str, object]) -> dict[str, str]:
    """Keep the ranges alone, since an address may hold a password. A link, or a catalogue's entry, fits any version."""
    return {
        name: "*" if it.startswith((*_PROTOCOLS, "catalog:", "$")) else it if is_range(it) else "other"
        for name, it in versions.items()
        if isinstance(it, str)
    }


def _describe(path: str, text: str) -> Manifest:
    found = typed(parse_json(text), _PackageJson)
    for_importers = (found.exports, found.module, found.types, found.typings, found.peer_dependencies, found.files)
    named = re.search(rf'"name"\s*:\s*(?="{re.escape(found.name)}")', text)  # The parser keeps no positions.
    scope, _, name = found.name.removeprefix("@").rpartition("/")
    scripts = {key: command for key, command in found.scripts.items() if isinstance(command, str)}
    return Manifest(
        name,
        text.count("\n", 0, named.end()) + 1 if named else 1,
        dependencies=tuple(found.versions()),
        package=found.name,
        products=(scope,) if scope else (),
        scripts=scripts,
        commands={name: found.bin} if isinstance(found.bin, str) else found.bin,
        is_importable=any(each is not None for each in (found.main, *for_importers[:4])),
        is_library=not found.private and any(each is not None for each in for_importers),
        is_plugin=found.peer_dependencies is not None,
        may_be_tooling=True,
    )


def _read_workspace(path: str, text: str) -> ReaderResult[list[str]]:
    if path.endswith(".json"):
        listed = typed(parse_json(text), _Workspaces).packages
        return ReaderResult(["packages/*"] if listed is None else listed)
    import yaml  # Takes 24 ms to import, and many projects have no YAML.

    try:
        found = typed(yaml.safe_load(text), _Workspaces)
    except (yaml.YAMLError, ValueError):
        raise Malformed("malformed YAML") from None
    links = found.link_workspace_packages
    rows = TRAITS.provides(path, {} if links is None else {"links": "yes" if links else "no"})
    rows += OVERRIDES.provides(path, _ranges(found.overrides))
    return ReaderResult([each for each in found.packages or () if each.isprintable()], rows)


def _chosen(value: object, loader: str) -> list[str]:
    """List an export's targets: first those whose conditions hold, then the others, which may share their source."""
    if isinstance(value, dict):
        value = [value[key] for key in sorted(value, key=lambda key: key not in (loader, *_ALWAYS))]
    return [each for item in value for each in _chosen(item, loader)] if isinstance(value, list) else _strings(value)


def _strings(value: object) -> list[str]:
    """Every string within a JSON value, in order."""
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return [value] if isinstance(value, str) else [each for item in items for each in _strings(item)]


_TSCONFIG_FILES = re.compile(r"([jt]sconfig[^/]*|(tsconfig|typescript)[^/]*/[^/]+|(^|/)(base|paths))\.json$")
_WORKSPACE_FILES = re.compile(r"(^|/)(pnpm-workspace\.yaml|lerna\.json)$")
TSCONFIG = Reader("tsconfig", _TSCONFIG_FILES, _read_tsconfig, shape=TsConfig)
PACKAGE = Reader("npm", re.compile(r"(^|/)package\.json$"), _read_package, shape=NpmPackage)
WORKSPACE = Reader("npm-workspace", _WORKSPACE_FILES, _read_workspace, shape=list[str])
READERS = (TSCONFIG, PACKAGE, WORKSPACE, JSON_ALIASES, manifest_reader(r"package\.json", _describe))
