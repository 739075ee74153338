"""Finds the folder that a Go import names, and the files of a package that declare a name."""

import re
from collections.abc import Iterator
from posixpath import commonpath, dirname, join

from graphlin.core.facts.file import FileFacts
from graphlin.core.languages.go.manifests import GO_MODULE, GoModule, module_key
from graphlin.core.link.project import ProjectView, shared
from graphlin.core.link.resolver import Folder, Package, Unresolved

CONSTRAINT = "go:build"
"""The key under which a file's facts hold its `//go:build` constraint."""
_FORGES = frozenset({"github.com", "gitlab.com", "bitbucket.org", "codeberg.org", "golang.org"})
_SYSTEMS = r"aix|android|darwin|dragonfly|\w+bsd|illumos|ios|js|linux|plan9|solaris|wasip1|windows|zos"
_SYSTEM_SUFFIX = re.compile(rf"_({_SYSTEMS})(_\w+)?\.go$")
_PLATFORM = re.compile(rf"{_SYSTEMS}|unix|cgo|gc|go1\.\d+|386|amd64|(arm|loong|mips|ppc|riscv|s390|wasm)\w*")
_NEGATED = re.compile(r"!(\([^()]*\)|[\w.]+)")
_TAG = re.compile(r"[\w.]+")


def folder_entry(path: str) -> tuple[tuple[str, str], ...]:
    return ((f"go-files:{dirname(path)}", path),)


def package_key(folder: str) -> str:
    """The index key for the name of the package that importing this folder yields."""
    return f"go-package:{folder}"


def name_key(folder: str, name: str) -> str:
    """The index key for the files of a folder that declare a name, or a method as `Type.method`."""
    return f"go:{folder}:{name}"


def interfaces_key(folder: str) -> str:
    """The index key for a package's interfaces. Each value is a name and its methods' names, with spaces between."""
    return f"go-interfaces:{folder}"


def methods_key(folder: str, owner: str) -> str:
    """The index key for the names of a type's methods."""
    return f"go-methods:{folder}:{owner}"


def is_test_file(path: str) -> bool:
    return path.endswith("_test.go")


class Packages:
    """Looks up the project's Go packages, by the rules of its `go.mod` and `go.work` files."""

    def __init__(self, project: ProjectView) -> None:
        self.project = project

    def locate(self, importer: str, path: str) -> Folder | Package | Unresolved | None:
        """The folder or third-party package that an import path names, or None for the standard library."""
        return self._locate(dirname(importer), path)

    def names_of(self, folder: str) -> list[str]:
        """The names of the packages in a folder. One that holds only generated files has none."""
        return self.project.lookup(package_key(folder))

    def files_of(self, folder: str) -> list[FileFacts]:
        return [file for path in self.project.lookup(f"go-files:{folder}") if (file := self.project.file(path))]

    def declaring(self, folder: str, name: str, seen_from: FileFacts | None) -> list[FileFacts]:
        """The files of a package that declare a name, as seen from one of its own files or (None) from an importer."""
        files = [file for path in self.project.lookup(name_key(folder, name)) if (file := self.project.file(path))]
        if seen_from is None:
            files = [file for file in files if file.namespace != "main" and not file.namespace.endswith("_test")]
        else:
            files = [file for file in files if file.namespace == seen_from.namespace]
            if len(files) > 1 and (build := _build_of(seen_from)):
                files = [file for file in files if _build_of(file) == build] or files
        if len(files) > 1:
            files = [file for file in files if not _is_opt_in(file)] or files
        return [file for file in files if not is_test_file(file.path)] or files

    @shared
    def _locate(self, folder: str, path: str) -> Folder | Package | Unresolved | None:
        (home, module), (_, workspace) = self._nearest(folder, "go.mod"), self._nearest(folder, "go.work")
        replaced = module.replaced | workspace.replaced
        is_standard = "." not in path.partition("/")[0]
        is_missing = False
        for prefix in _prefixes(path):
            if prefix == module.module:
                homes = [home]
            elif prefix in replaced:
                homes = [] if (target := replaced[prefix]) is None or target.startswith("..") else [target]
            else:
                homes = self.project.lookup(module_key(prefix))
                used = [each for each in homes if each in workspace.used]
                homes = used if used or is_standard else sorted(homes, key=lambda it: -len(commonpath([folder, it])))
            for each in homes:
                found = f"{each}{path[len(prefix) :]}".lstrip("/")
                if self.project.lookup(f"go-files:{found}"):
                    return Folder(found)
                is_missing = True
            if not is_missing and prefix in module.required:
                return Package("go", prefix)
        if is_missing:
            return Unresolved(path)
        return None if is_standard else Package("go", _likely_module(path))

    @shared
    def _nearest(self, folder: str, name: str) -> tuple[str, GoModule]:
        module = self.project.configuration(join(folder, name), GO_MODULE)
        return (folder, module or GoModule()) if module or not folder else self._nearest(dirname(folder), name)


def _prefixes(path: str) -> Iterator[str]:
    while path:
        yield path
        path = path.rpartition("/")[0]


def _likely_module(path: str) -> str:
    names = path.split("/")
    return "/".join(names[: 3 if names[0] in _FORGES else 2])


def _build_of(file: FileFacts) -> str | None:
    """The operating system that a file's name restricts it to, or else its build constraint."""
    match = _SYSTEM_SUFFIX.search(file.path.replace("_test.go", ".go"))
    return match[1] if match else file.settings.get(CONSTRAINT)


def _is_opt_in(file: FileFacts) -> bool:
    """Whether no platform builds the file unless it is given a tag."""
    options = _NEGATED.sub("", file.settings.get(CONSTRAINT, "")).split("||")
    return all(any(not _PLATFORM.fullmatch(tag) for tag in _TAG.findall(option)) for option in options)
