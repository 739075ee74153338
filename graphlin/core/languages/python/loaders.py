"""Follows the imports that Python code makes at run time, as by `import_module("shop.mail")`."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import TYPE_CHECKING

from graphlin.core.facts.expressions import MODULE, Text
from graphlin.core.facts.file import Call, FileFacts
from graphlin.core.facts.manifests import module_key
from graphlin.core.languages.python.imports import PythonModuleLocator, join
from graphlin.core.link import containers
from graphlin.core.link.paths import ROOT, PathReader, from_root, modules_matching
from graphlin.core.link.resolver import Loaded, PathStep
from graphlin.core.link.values import Class, Foreign, Function, Module, NamedValue, Site, Values, doubted, merge

if TYPE_CHECKING:
    from graphlin.core.link.evaluator import Evaluator

OWN_PLACE = {"__file__": PathStep.FILE, "__name__": PathStep.FILE, "__path__": PathStep.FOLDER}
OWN_PLACE |= {"__package__": PathStep.FOLDER}
"""The attributes that say where a module is. Its name is followed as its path, to which dotted names may be added."""
_SAME = "str() os.fspath() os.path.abspath() os.path.realpath() os.path.normpath() .resolve() .absolute() .as_posix()"
_JOIN = "os.path.join() os.getcwd() pathlib.Path() pathlib.PurePath() pathlib.Path.cwd() .joinpath() .__truediv__()"
PATH_STEPS = {
    **OWN_PLACE,
    **dict.fromkeys(_SAME.split(), PathStep.SAME),
    **dict.fromkeys(_JOIN.split(), PathStep.JOIN),
    **dict.fromkeys(("os.path.dirname()", ".parent", ".parents[]"), PathStep.PARENT),
    **dict.fromkeys((".rsplit()[]", ".split()[]", ".rpartition()[]", ".partition()[]"), PathStep.PART),
    ".with_name()": PathStep.BESIDE,
}
IMPORTERS = frozenset(
    {"import_module", "__import__", "import_string", "resolve_name", "symbol_by_name", "import_from_string", "locate"}
)
"""The libraries' functions that give what a dotted name stands for."""
_DOTTED = re.compile(r"[\w*-]+([.:][\w*-]+)*")


class PythonLoaders:
    """Finds the modules, and the members of them, that strings name."""

    def __init__(self, evaluator: Evaluator, locator: PythonModuleLocator) -> None:
        self._evaluator = evaluator
        self._locator = locator

    def names(self, site: Site, position: int, keyword: str | None = None) -> Sequence[str]:
        return PathReader(self._evaluator, site.file.language).argument(site, position, keyword)

    def imported(self, callee: Foreign, site: Site) -> Values | None:
        """What a call of one of the `IMPORTERS` gives, where it is known."""
        names = self.names(site, 0, "name")
        if callee.name == "__import__" and len(site.call.arguments) < 4 and not site.call.keywords:
            names = [each.partition(".")[0] for each in names]
        found = (each for name in names if "*" not in name for each in self.loaded(site, name))
        return doubted(merge((Module(each.file),) if each.members is None else each.members for each in found)) or None

    def from_spec(self, site: Site) -> Values | None:
        """The module that `module_from_spec(spec_from_file_location(name, path))` gives."""
        specs = [each.site for each in self._evaluator.calls.argument(site, 0) if type(each) is Foreign and each.site]
        paths = (from_root(path) for spec in specs for path in self.names(spec, 1, "location") if "*" not in path)
        return (
            tuple(Module(it) for path in paths if path for it in modules_matching(self._evaluator.project, path))
            or None
        )

    def members(self, holders: Values, name: str) -> Values:
        """Look up a member whose name is a string, and so must not be stored."""
        with containers.unnamed_reads(self._evaluator, name):
            return self._evaluator.members.of_all(holders, name)

    def lazy_member(self, file: FileFacts, name: str) -> Values:
        """What a module's own `__getattr__` gives for a name. Its conditions are not evaluated, so names must agree."""
        site = Site(file, Call(None, (Text(name),), None, MODULE, 1, 1))
        getters = (each for each in self._evaluator.export(file, "__getattr__") or () if type(each) is Function)
        given = merge(self._evaluator.calls.returned(each, site) for each in getters)
        return tuple(
            each
            for each in given
            if (isinstance(each, Class | Function) and each.definition.name == name)
            or (type(each) is Module and each.file.path.endswith((f"/{name}.py", f"/{name}/__init__.py")))
        )

    def loaded(self, site: Site, name: str) -> Iterator[Loaded]:
        if not name.startswith("."):
            yield from self._named(site.file, name)
            return
        for package in self.names(site, 1, "package"):
            yield from self._named(site.file, package + name)

    def _named(self, file: FileFacts, text: str) -> Iterator[Loaded]:
        """Resolve `a.b`, `a.b.C.run`, `a.b:C` or `a.*`. The start may instead be the path that stands for a module."""
        locator, project = self._locator, self._evaluator.project
        folder, _, dotted = text.rpartition("/")
        if text.startswith(ROOT):
            dotted = re.sub(r"^__init__\.pyi?\b|\.pyi?\b", "", dotted, count=1).removeprefix(ROOT[1:])
            own, *above = dotted.split("..")  # Two dots lead to the package above.
            location = from_root(f"{folder or ROOT}/{own}/.." if above else folder or ROOT)
            dotted = (above[0] if above else own).lstrip(".")
        elif folder or not _DOTTED.fullmatch(dotted):
            return
        names = re.split("[.:]", dotted) if dotted else []
        if not text.startswith(ROOT):
            # Paths that are tried are stored, so only names that the project has may go into them.
            known = [*takewhile(lambda each: project.lookup(module_key(each)), names)]
            places = ((at, locator.locate(file.path, ".".join(known[:at]), None)) for at in range(len(known), 0, -1))
            length, location = next((each for each in places if each[1] and locator.exists(each[1])), (0, None))
            if location is None and known and "*" in dotted:  # A folder with no `__init__.py`.
                length, location = len(known), locator.folder_named(file.path, "/".join(known))
            del names[:length]
        if location is None:
            return
        while names and locator.exists(join(location, names[0])):
            location = join(location, names.pop(0))
        if "*" in dotted:
            stem = join(location, "/".join(names))
            found = [each for end in (".py", "/__init__.py") for each in modules_matching(project, stem + end)]
            yield from (Loaded(each) for each in found if each.path != join(location, "__init__.py"))
        elif module := locator.file_at(location):
            members: Values = (Module(module),)
            for name in names:
                members = self.members(members, name)
            with containers.unnamed_reads(self._evaluator, name := ".".join(names)):
                constants = tuple(NamedValue(module, *each) for each in project.constants(module, name)) if name else ()
            if members or constants:
                yield Loaded(module, members if names else None, constants)
