"""Reads `Cargo.toml`, to learn each crate's name, its library's root file and the crates that it depends on."""

import re
from posixpath import dirname

from msgspec import Struct

from graphlin.core.facts.formats import parse_toml, typed
from graphlin.core.facts.manifests import Manifest, manifest_reader
from graphlin.core.facts.readers import ConfigTable, Reader, ReaderResult, within


class CargoDependency(Struct, frozen=True):
    package: str = ""
    path: str | None = None
    workspace: bool = False
    """Whether the workspace's entry of the same name gives the details."""


class CargoPackage(Struct, frozen=True):
    """What a `Cargo.toml` says about its own crate. Paths are from the project's root."""

    crate: str
    library: str
    """The path of the library's root file."""
    is_workspace: bool


DECLARED = ConfigTable[dict[str, CargoDependency]]("cargo dependency", dict[str, CargoDependency])
"""The dependencies by the names that code uses for them, grouped by `row_name`."""
SHARED = ConfigTable[CargoDependency]("cargo workspace dependency", CargoDependency)
"""The dependencies that a workspace offers its members."""
PATCHES = ConfigTable[str | None]("cargo patch", str | None)
"""The folder that replaces each patched package."""


def row_name(name: str) -> str:
    """A name without its separators, since the library of a package such as `md-5` is `md5`."""
    return name.replace("-", "").replace("_", "")


def library_key(crate: str) -> str:
    """The key for looking up the names of the project's packages whose library has this name."""
    return f"rs-library:{crate}"


_Table = dict[str, str | CargoDependency]


class _CargoTarget(Struct, frozen=True):
    """The `[package]`, `[lib]` or `[[bin]]` table."""

    name: str = ""
    path: str = ""


class _DependencyTables(Struct, rename="kebab"):
    dependencies: _Table = {}
    dev_dependencies: _Table = {}
    build_dependencies: _Table = {}


class _CargoToml(_DependencyTables):
    """The keys of a `Cargo.toml` that Graphlin uses, as they are written."""

    package: _CargoTarget = _CargoTarget()
    lib: _CargoTarget = _CargoTarget()
    bin: list[_CargoTarget] = []
    workspace: _DependencyTables | None = None
    target: dict[str, _DependencyTables] = {}
    patch: dict[str, _Table] = {}

    def tables(self) -> list[_Table]:
        holders = (self, *self.target.values())
        return [table for it in holders for table in (it.dependencies, it.dev_dependencies, it.build_dependencies)]


def _read(path: str, text: str) -> ReaderResult[CargoPackage]:
    document, folder = typed(parse_toml(text), _CargoToml), dirname(path)
    package = CargoPackage(
        (document.lib.name or document.package.name).replace("-", "_"),
        within(folder, document.lib.path or "src/lib.rs"),
        document.workspace is not None,
    )
    declared: dict[str, dict[str, CargoDependency]] = {}
    for name, each in _dependencies(folder, *document.tables()).items():
        declared.setdefault(row_name(name), {})[name] = each
    shared = _dependencies(folder, document.workspace.dependencies) if document.workspace else {}
    patches = {each.package: each.path for each in _dependencies(folder, *document.patch.values()).values()}
    rows = DECLARED.provides(path, declared) + SHARED.provides(path, shared) + PATCHES.provides(path, patches)
    return ReaderResult(package, ((library_key(package.crate), document.package.name), *rows))


def _dependencies(folder: str, *tables: _Table) -> dict[str, CargoDependency]:
    return {
        name.replace("-", "_"): CargoDependency(name)
        if isinstance(each, str)
        else CargoDependency(each.package or name, within(folder, each.path) if each.path else None, each.workspace)
        for table in tables
        for name, each in table.items()
    }


def _describe(path: str, text: str) -> Manifest:
    document = typed(parse_toml(text), _CargoToml)
    tables = (*(each.dependencies for each in (document, *document.target.values())), *document.patch.values())
    paths = (each.path or "" for table in tables for each in table.values() if not isinstance(each, str))
    siblings = tuple(within(dirname(path), each) for each in paths if each.startswith("../"))
    shared = (name for table in tables for name, it in table.items() if not isinstance(it, str) and it.workspace)
    commands = {each.name: each.path for each in document.bin if each.path}
    return Manifest(document.package.name, references=siblings, built_in=tuple(shared), commands=commands)


CARGO = Reader("cargo", re.compile(r"(^|/)Cargo\.toml$"), _read, shape=CargoPackage)
READERS = (CARGO, manifest_reader(r"Cargo\.toml", _describe))
