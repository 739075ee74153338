"""Finds the file that a Python import names."""

import sys
from collections.abc import Iterator
from posixpath import commonpath
from zlib import crc32

from msgspec import Struct, json

from graphlin.core.facts.file import FileFacts
from graphlin.core.facts.manifests import PYTHON_ROOTS, module_key
from graphlin.core.languages.python.manifests import requirement_key
from graphlin.core.link.project import ProjectView

STANDARD_LIBRARY = sys.stdlib_module_names | {"annotationlib", "compression", "_typeshed"}
PROGRAMS = ("main.py", "app.py", "manage.py", "wsgi.py")
"""The files that show that Python is run from their folder, even if that folder is also a package."""


def join(folder: str, name: str) -> str:
    """Join a folder and a name. `posixpath.join` takes five times as long, which a scan notices."""
    return f"{folder}/{name}" if folder else name


def dirname(path: str) -> str:
    return path.rpartition("/")[0]


def homes_of(path: str) -> tuple[tuple[str, str], ...]:
    """List where each name in a path can be imported from: for `a/b.py`, `b` from `a` and `a` from the root."""
    names = path.rpartition(".")[0].split("/")
    return tuple((module_key(name), "/".join(names[:depth])) for depth, name in enumerate(names) if name != "__init__")


class AddedFolder(Struct, array_like=True, frozen=True):
    """A folder that the file at `path` adds to `sys.path`. It starts with `*` if only its end is known."""

    path: str
    folder: str
    is_first: bool


_decode_added = json.Decoder(AddedFolder).decode


def added_key(folder: str) -> str:
    """The key for looking up the folders with the same name as this one that files add to `sys.path`."""
    return f"py-added:{crc32(folder.rpartition('/')[2].encode())}"  # Keys are cached; strings are not.


class PythonModuleLocator:
    """Finds the location of an imported module: its path without the suffix, or a package's folder."""

    def __init__(self, project: ProjectView) -> None:
        self._project = project
        self._files: dict[str, FileFacts | None] = {}
        self._located: dict[tuple[str, str, str | None], str | None] = {}
        self._roots: dict[tuple[str, str], list[str]] = {}

    def file_at(self, location: str) -> FileFacts | None:
        if location not in self._files:
            file, package = self._project.file, join(location, "__init__.py")
            self._files[location] = (
                file(package) or file(f"{location}.py") or file(f"{package}i") or file(f"{location}.pyi")
            )
        return self._files[location]

    def exists(self, location: str) -> bool:
        """Whether there is a module, a package or a namespace package at a location."""
        folder, _, name = location.rpartition("/")
        return not location or folder in self._project.lookup(module_key(name))

    def locate(self, importer: str, specifier: str, member: str | None) -> str | None:
        """The path, without suffix, that an import points to even if no file is there; None for a library."""
        key = (importer, specifier, member)
        if key not in self._located:
            self._located[key] = self._locate(*key)
        return self._located[key]

    def _locate(self, importer: str, specifier: str, member: str | None) -> str | None:
        dotted = specifier.lstrip(".")
        relative = dotted.replace(".", "/")
        if dotted != specifier:
            folders = importer.split("/")
            levels = len(specifier) - len(dotted)
            return "/".join([*folders[:-levels], relative]).strip("/") if levels <= len(folders) else f"../{relative}"
        top, _, below = relative.partition("/")
        if top in STANDARD_LIBRARY:
            return None
        claimed = None
        for root in self._roots_for(importer, top):
            location = join(root, relative)
            if self.file_at(location) or (member and self.file_at(join(location, member))):
                if f"{location}.py" != importer:
                    return location
            elif claimed is None and self._project.file(join(root, f"{top}/__init__.py")):
                claimed = location
        if claimed is None and self._project.file("__init__.py") and top == self._project.name:
            return below
        return claimed

    def folder_named(self, importer: str, relative: str) -> str | None:
        """The location of a namespace package, which an import finds only through a module in it."""
        locations = (join(root, relative) for root in self._roots_for(importer, relative.partition("/")[0]))
        return next(filter(self.exists, locations), None)

    def may_be_own(self, importer: str, specifier: str, member: str | None) -> bool:
        """Whether an import that was not found names no dependency, but fits a module that a path could lead to."""
        top, relative = specifier.partition(".")[0], specifier.replace(".", "/")
        for home in self._project.lookup(module_key(top)):
            found = self.file_at(location := join(home, relative)) or (member and self.file_at(join(location, member)))
            if found and not found.skipped and found.path != importer and not self._is_package(home):
                return not self._project.lookup(requirement_key(top))
        return False

    def _is_package(self, folder: str) -> bool:
        return self._project.file(join(folder, "__init__.py")) is not None

    def _roots_for(self, importer: str, top: str) -> list[str]:
        if (importer, top) not in self._roots:
            homes = self._project.lookup(module_key(top))
            roots = list(self._rank(dirname(importer), top, homes)) if homes else []
            if roots != homes or len(homes) > 1:
                first, last = self._added(importer, top, homes)
                roots = list(dict.fromkeys((*first, *roots, *last)))
            self._roots[importer, top] = roots
        return self._roots[importer, top]

    def _added(self, importer: str, top: str, homes: list[str]) -> tuple[list[str], list[str]]:
        """Those of the homes that code adds to `sys.path` for this importer: before the usual ones, and after them."""
        first, own, others = list[str](), list[str](), dict[int, set[str]]()
        for home in homes:
            for added in map(_decode_added, self._project.lookup(added_key(home))):
                if home != added.folder and not (added.folder[:1] == "*" and f"/{home}".endswith(added.folder[1:])):
                    continue
                # A script, a `conftest.py` or a package's settings act for the program that they are part of.
                program = dirname(added.path)
                while program and self._is_package(program) and not added.path.endswith("conftest.py"):
                    program = dirname(program)
                if added.path == importer:
                    (first if added.is_first else own).append(home)
                elif importer.startswith((join(program, ""), join(home, ""))):
                    others.setdefault(len(commonpath([importer, added.path])), set()).add(home)
        nearest = others[max(others)] if others and not self._project.lookup(requirement_key(top)) else set()
        return first, own + [*nearest] * (len(nearest) == 1)

    def _rank(self, folder: str, top: str, homes: list[str]) -> Iterator[str]:
        """Order the folders that `import top` might load from: those around the importer, then other projects'."""
        file = self._project.file
        ancestors = [folder]
        while ancestors[-1]:
            ancestors.append(dirname(ancestors[-1]))
        packages = []
        for ancestor in ancestors:
            for home in (ancestor, join(ancestor, "src")):
                if home in homes:
                    if self._is_package(home):
                        packages.append(home)
                    else:
                        yield home
        declared = self._project.lookup(PYTHON_ROOTS)
        elsewhere = [home for home in homes if home in declared]
        closeness = {home: len(commonpath([folder, home])) for home in elsewhere}
        nearest = [home for home in elsewhere if closeness[home] == max(closeness.values())]
        if len(nearest) == 1 or not any(
            file(join(home, f"{top}/__init__.py")) or file(join(home, f"{top}.py")) for home in nearest
        ):
            yield from nearest
        for home in packages:
            if any(file(join(home, program)) for program in PROGRAMS):
                yield home
