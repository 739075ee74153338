"""Finds the file that a Python import names."""

import sys
from collections.abc import Iterator
from posixpath import commonpath

from graphlin.core.facts.file import FileFacts
from graphlin.core.languages.python.manifests import ROOTS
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
    return tuple((f"py:{name}", "/".join(names[:depth])) for depth, name in enumerate(names) if name != "__init__")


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
        return not location or folder in self._project.lookup(f"py:{name}")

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
        for root in self._roots_for(dirname(importer), top):
            location = join(root, relative)
            if self.file_at(location) or (member and self.file_at(join(location, member))):
                if f"{location}.py" != importer:
                    return location
            elif claimed is None and self._project.file(join(root, f"{top}/__init__.py")):
                claimed = location
        if claimed is None and self._project.file("__init__.py") and top == self._project.name:
            return below
        return claimed

    def _roots_for(self, folder: str, top: str) -> list[str]:
        if (folder, top) not in self._roots:
            homes = self._project.lookup(f"py:{top}")
            self._roots[folder, top] = list(dict.fromkeys(self._rank(folder, top, homes))) if homes else []
        return self._roots[folder, top]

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
                    if file(join(home, "__init__.py")):
                        packages.append(home)
                    else:
                        yield home
        declared = self._project.lookup(ROOTS)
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
