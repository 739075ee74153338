"""Resolves Go's imports to folders, and its package-level names to the files that declare them."""

import re
from collections.abc import Iterator
from posixpath import commonpath, dirname, join

from graphlin.core.facts.expressions import Name
from graphlin.core.facts.file import FileFacts, Import
from graphlin.core.languages.go import names
from graphlin.core.languages.go.manifests import GO_MODULE, REPLACED, REQUIRED, USED, module_key
from graphlin.core.languages.go.names import CONSTRAINT, is_test_file, name_key, package_key
from graphlin.core.link.evaluator import Evaluator
from graphlin.core.link.nodes import folders_of
from graphlin.core.link.project import shared
from graphlin.core.link.resolver import Folder, Package, Target, Unresolved
from graphlin.core.link.structs import StructResolver
from graphlin.core.link.values import Foreign, Frame, Module, Namespace, Value, Values, merge

_FORGES = frozenset({"github.com", "gitlab.com", "bitbucket.org", "codeberg.org", "golang.org"})
_SYSTEMS = r"aix|android|darwin|dragonfly|\w+bsd|illumos|ios|js|linux|plan9|solaris|wasip1|windows|zos"
_SYSTEM_SUFFIX = re.compile(rf"_({_SYSTEMS})(_\w+)?\.go$")
_PLATFORM = re.compile(rf"{_SYSTEMS}|unix|cgo|gc|go1\.\d+|386|amd64|(arm|loong|mips|ppc|riscv|s390|wasm)\w*")
_NEGATED = re.compile(r"!(\([^()]*\)|[\w.]+)")
_TAG = re.compile(r"[\w.]+")


class GoPackageResolver(StructResolver):
    """The base class of Go's resolver. It finds an import's package, and the files in it that declare a name."""

    def __init__(self, evaluator: Evaluator) -> None:
        super().__init__(evaluator)
        self._free: dict[tuple[FileFacts, str], Values] = {}

    def targets(self, file: FileFacts, statement: Import) -> Iterator[Target]:
        found = self.locate(dirname(file.path), statement.specifier)
        if found == Folder(""):  # The project's own folder is no node, so its files stand for it.
            if statement.member:
                yield from map(Module, self.declaring("", statement.member, None))
            elif not any(each.member and each.specifier == statement.specifier for each in file.imports):
                yield from (Module(each) for each in self.files_of("") if not is_test_file(each.path))
        elif found and not statement.member and (type(found) is not Folder or self.names_of(found.path)):
            yield found

    def imported(self, file: FileFacts, statement: Import) -> Values:
        found = self.locate(dirname(file.path), statement.specifier)
        package: Value = Foreign(names.canonical(statement.specifier))
        if type(found) is Folder and self.names_of(found.path):
            package = Namespace("go", found.path)
        return self.evaluator.members.of(package, statement.member) if statement.member else (package,)

    def free_name(self, file: FileFacts, name: Name, frame: Frame | None) -> Values:
        key = (file, name.name)
        if key not in self._free:
            self._free[key] = self._beyond_file(file, name.name)
        return self._free[key]

    def namespace_member(self, namespace: Namespace, name: str) -> Values:
        found = self.declared(namespace.name, name, None)
        return self._generated(namespace.name, name) if found is None else found

    def holder_of_variables(self, file: FileFacts) -> Value:
        return Namespace("go", dirname(file.path))

    def _beyond_file(self, file: FileFacts, name: str) -> Values:
        if name == names.OWN_PACKAGE:
            return (self.holder_of_variables(file),)
        folder = dirname(file.path)
        found = self.declared(folder, name, file) if name[:1] != "<" else None
        if found is not None:
            return found
        if name in names.PREDECLARED:
            return (Foreign(name),)
        if name[:1].isupper():
            wildcards = (each for each in file.imports if each.wildcard)
            dotted = [each for statement in wildcards for each in self.imported(file, statement)]
            own = merge([self.declared(each.name, name, None) or () for each in dotted if type(each) is Namespace])
            foreign = tuple(Foreign(f"{each.name}.{name}") for each in dotted if type(each) is Foreign)
            return own or foreign or self._generated(folder, name)
        return self._package_called(file, name) or self._generated(folder, name)

    def _package_called(self, file: FileFacts, name: str) -> Values:
        """Find the imported package with this name, where the name is not the one that its path suggests."""
        own, unused = self._unnamed_imports(file)
        if name in own:
            return self.imported(file, own[name])
        idle = [each for each in unused if name in each.specifier.replace("-", "")]
        return tuple(each for each in self.imported(file, idle[0]) if type(each) is Foreign) if len(idle) == 1 else ()

    @shared
    def _unnamed_imports(self, file: FileFacts) -> tuple[dict[str, Import], list[Import]]:
        """Of the imports that give no name: the project's own by their packages' names, and those not seen in use."""
        unnamed = [each for each in self.project.whole(file).imports if not each.member and not each.style]
        own: dict[str, Import] = {}
        for statement in reversed(unnamed):
            if type(found := self.locate(dirname(file.path), statement.specifier)) is Folder:
                own |= dict.fromkeys(self.names_of(found.path), statement)
        used = {each.specifier for each in file.imports if each.member}
        return own, [each for each in unnamed if each.specifier not in used]

    def declared(self, folder: str, name: str, seen_from: FileFacts | None) -> Values | None:
        files = self.declaring(folder, name, seen_from)
        return merge([self.evaluator.export(file, name) or () for file in files]) if files else None

    def _generated(self, folder: str, name: str) -> Values:
        is_generated = any(file.skipped for file in self.files_of(folder))
        return (Foreign(f"{folder}.{name}"),) if is_generated else ()

    # Packages

    def names_of(self, folder: str) -> list[str]:
        """The names of the packages in a folder. One that holds only generated files has none."""
        return self.project.lookup(package_key(folder))

    def files_of(self, folder: str) -> list[FileFacts]:
        return [file for path in self.project.lookup(f"go-files:{folder}") if (file := self.project.file(path))]

    @shared
    def importers(self, folder: str) -> frozenset[str]:
        """The folders whose product code imports this one's package."""
        manifest, module = self.nearest(folder, "go.mod")
        path = f"{module}/{folder.removeprefix(dirname(manifest)).lstrip('/')}".rstrip("/")
        return frozenset(self.project.lookup(names.importers_key(path)))

    def declaring(self, folder: str, name: str, seen_from: FileFacts | None) -> list[FileFacts]:
        """The files of a folder that declare a name and are visible to `seen_from` or, given None, an importer."""
        files = [file for path in self.project.lookup(name_key(folder, name)) if (file := self.project.file(path))]
        if seen_from is None:
            files = [file for file in files if file.namespace != "main" and not file.namespace.endswith("_test")]
        else:
            files = [file for file in files if file.namespace == seen_from.namespace]
            if len(files) > 1 and (build := self._build_of(seen_from)):
                files = [file for file in files if self._build_of(file) == build] or files
        if len(files) > 1:
            files = [file for file in files if not _is_opt_in(self.project.setting(file, CONSTRAINT))] or files
        return [file for file in files if not is_test_file(file.path)] or files

    def _build_of(self, file: FileFacts) -> str | None:
        """The builds that a file is limited to: `linux` for `net_linux.go`, or else its `//go:build` condition."""
        match = _SYSTEM_SUFFIX.search(file.path.replace("_test.go", ".go"))
        return match[1] if match else self.project.setting(file, CONSTRAINT)

    @shared
    def locate(self, folder: str, path: str) -> Folder | Package | Unresolved | None:
        """Resolve an import path used in this folder to a folder or a package; None for the standard library."""
        (manifest, module), (workspace, _) = self.nearest(folder, "go.mod"), self.nearest(folder, "go.work")
        row = self.project.row
        is_standard = "." not in path.partition("/")[0]
        is_missing = False
        for prefix in (path, *folders_of(path)) if path else ():
            replacements = (row(each, REPLACED, prefix) for each in (workspace, manifest))
            if prefix == module:
                homes = [dirname(manifest)]
            elif (replaced := next((each for each in replacements if each is not None), None)) is not None:
                homes = replaced
            else:
                homes = self.project.lookup(module_key(prefix))
                used = [each for each in homes if row(workspace, USED, each)]
                is_fetched = row(manifest, REQUIRED, prefix)
                homes = (
                    used
                    if used or is_standard or is_fetched
                    else sorted(homes, key=lambda it: -len(commonpath([folder, it])))
                )
            for each in homes:
                found = f"{each}{path[len(prefix) :]}".lstrip("/")
                if self.project.lookup(f"go-files:{found}"):
                    return Folder(found)
                is_missing = True
            if not is_missing and row(manifest, REQUIRED, prefix) is not None:
                return Package("go", prefix)
        if is_missing:
            return Unresolved(path)
        return None if is_standard else Package("go", _likely_module(path))

    @shared
    def nearest(self, folder: str, name: str) -> tuple[str, str | None]:
        """The path of the nearest file of this name at or above a folder, and the module that it declares."""
        module = self.project.configuration(join(folder, name), GO_MODULE)
        return self.nearest(dirname(folder), name) if module is None and folder else (join(folder, name), module)


def _likely_module(path: str) -> str:
    steps = path.split("/")
    return "/".join(steps[: 3 if steps[0] in _FORGES else 2])


def _is_opt_in(condition: str | None) -> bool:
    """Whether a file is compiled only with a custom build tag, as with `//go:build integration`."""
    options = _NEGATED.sub("", condition or "").split("||")
    return all(any(not _PLATFORM.fullmatch(tag) for tag in _TAG.findall(option)) for option in options)
