"""Works out the tree of a crate's files, and the crates that a file can name."""

from collections.abc import Iterator
from posixpath import basename, dirname, join, normpath

from graphlin.core.facts.file import FileFacts
from graphlin.core.languages.rust.manifests import CARGO, DECLARED, PATCHES, SHARED, CargoPackage, library_key, row_name
from graphlin.core.link.project import ProjectView
from graphlin.core.link.resolver import Package

_OWN_THEIR_FOLDER = ("mod.rs", "lib.rs", "main.rs")


def module_locations(path: str, scope: str, name: str, written: str | None) -> list[str]:
    """The paths, without suffix, where the file of `mod name;` may be. `written` is its `#[path]`, if any."""
    folder, inner = dirname(path), scope.replace("::", "/")
    homes = [folder] if basename(path) in _OWN_THEIR_FOLDER else [path.removesuffix(".rs"), folder]
    if written is not None:
        return [_location(normpath(join(home, inner, written))) for home in (homes if scope else [folder])]
    return [join(home, inner, name) for home in homes]


def parent_key(location: str) -> str:
    """The key for looking up which files have a `mod` item that may load the module at this path."""
    return f"rs-parent:{location}"


def for_tests_key(location: str) -> str:
    """The key for looking up which files load the module at this path only under `#[cfg(test)]`."""
    return f"rs-test:{location}"


def _location(path: str) -> str:
    return path.removesuffix("/mod.rs").removesuffix(".rs")


class Crates:
    """Looks up the project's crates and the modules that their files make up."""

    def __init__(self, project: ProjectView) -> None:
        self._project = project
        self._parents: dict[FileFacts, tuple[FileFacts, str] | None] = {}
        self._manifests: dict[str, list[tuple[str, CargoPackage]]] = {}

    def module_file(self, locations: list[str]) -> FileFacts | None:
        file = self._project.file
        return next(filter(None, (file(f"{each}.rs") or file(f"{each}/mod.rs") for each in locations)), None)

    def parent(self, file: FileFacts) -> tuple[FileFacts, str] | None:
        """Find where this file's `mod name;` is written: the declaring file, and the inline module within it."""
        if file not in self._parents:
            declared = [each.partition("\n") for each in self._project.lookup(parent_key(_location(file.path)))]
            # A library and its program may declare the same file, and `a.rs` claims `b.rs` only if it is a root.
            declared.sort(key=lambda each: (basename(each[0]) != "lib.rs", basename(each[0]) not in _OWN_THEIR_FOLDER))
            found = [
                (parent, scope)
                for path, _, scope in declared
                if (parent := self._project.file(path)) and parent is not file and not self._has_nearer(path, file)
            ]
            self._parents[file] = found[0] if found else self._conventional_parent(file)
        return self._parents[file]

    def root(self, file: FileFacts) -> FileFacts:
        return [file, *(parent for _, parent in self._ascent(file))][-1]

    def is_test(self, file: FileFacts) -> bool:
        """Whether a file, or a module above it, is declared for tests alone."""
        lookup = self._project.lookup
        return any(parent.path in lookup(for_tests_key(_location(child.path))) for child, parent in self._ascent(file))

    def _ascent(self, file: FileFacts) -> Iterator[tuple[FileFacts, FileFacts]]:
        """Each module file from this one up to its crate's root, with the file that declares it."""
        seen = set()
        while file not in seen and (parent := self.parent(file)) is not None:
            seen.add(file)
            yield file, parent[0]
            file = parent[0]

    def external(self, file: FileFacts, name: str) -> FileFacts | Package | None:
        """Resolve a crate name used in a file to the crate's root file or a third-party package, by `Cargo.toml`."""
        manifests = self._manifests_above(dirname(file.path))
        if not manifests:
            return None
        (manifest, own), row = manifests[0], self._project.row
        workspace = next((path for path, each in manifests if each.is_workspace), manifest)
        if name == own.crate and (library := self._project.file(own.library)):
            return library
        packages = (name, *self._project.lookup(library_key(name)))  # A library may have been renamed.
        rows = (row(manifest, DECLARED, row_name(each)) or {} for each in packages)
        dependencies = {key: entry for each in rows for key, entry in each.items()}
        for key in [name] if name in dependencies else dependencies:
            entry = dependencies[key]
            entry = row(workspace, SHARED, key) or entry if entry.workspace else entry
            path = entry.path if entry.path is not None else row(workspace, PATCHES, entry.package)
            other = None if path is None else self._project.configuration(join(path, "Cargo.toml"), CARGO)
            if other and name in (key, other.crate) and (library := self._project.file(other.library)):
                return library
            if key == name or (path is None and key.replace("_", "") == name):
                return Package("cargo", entry.package)
        return None

    def has_manifest(self, file: FileFacts) -> bool:
        return bool(self._manifests_above(dirname(file.path)))

    def _manifests_above(self, folder: str) -> list[tuple[str, CargoPackage]]:
        if folder not in self._manifests:
            path = join(folder, "Cargo.toml")
            own = self._project.configuration(path, CARGO)
            above = self._manifests_above(dirname(folder)) if folder else []
            self._manifests[folder] = [(path, own), *above] if own else above
        return self._manifests[folder]

    def _has_nearer(self, declarer: str, file: FileFacts) -> bool:
        """Whether `mod b;` in the declarer, say `a.rs`, loads `a/b.rs` and so does not mean this file."""
        nested = join(declarer.removesuffix(".rs"), basename(_location(file.path)))
        is_leaf = basename(declarer) not in _OWN_THEIR_FOLDER
        return is_leaf and self.module_file([nested]) not in (None, file)

    def _conventional_parent(self, file: FileFacts) -> tuple[FileFacts, str] | None:
        """Guess a file's parent module from its folder, for a file that a macro declares or nothing does yet."""
        folder = dirname(_location(file.path))
        if basename(file.path) in ("lib.rs", "main.rs") or "/src/" not in f"/{folder}/" or folder.endswith("src/bin"):
            return None
        parent = self.module_file([folder, f"{folder}/lib", f"{folder}/main"])
        return None if parent is None else (parent, "")
