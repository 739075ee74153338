"""Works out which Java or C# project a file belongs to, and which other projects it can see."""

from collections.abc import Iterable, Mapping, Sequence
from posixpath import commonpath, dirname

from msgspec import Struct

from graphlin.core.facts.readers import ConfigTable, Reader, ReaderResult
from graphlin.core.link.nodes import folders_of
from graphlin.core.link.project import ProjectView

_OWN, _REFERENCED, _ELSEWHERE = range(3)


class Build(Struct, frozen=True):
    """What a build file, such as a `pom.xml` or a `.csproj`, lets its project's code use."""

    usings: Sequence[str] = ()
    is_open: bool = False
    """Whether it reaches source in ways that only running the build would tell."""
    generates: bool = False
    """Whether some of its types come from a code generator."""
    is_test: bool = False


_REFERENCES = ConfigTable[Sequence[str]]("build reference", list[str])


def indexed_build(
    language: str,
    path: str,
    name: str,
    build: Build,
    references: Mapping[str, Sequence[str]],
    *,
    group: str = "",
    packages: Sequence[str] = (),
) -> ReaderResult[Build]:
    """Wrap a parsed build file with look-up entries, so that other projects can find its folder by name.

    `references` names the projects that it may use, by their Maven group, or under the empty string if that is not
    known. Linking reads only the groups of the repository's own projects, so a new third-party library relinks nothing.
    """
    entries = (
        (f"{language} builds", path),
        (f"{language} build {name}", dirname(path)),
        (f"{language} groups", group),
        *((_packages_key(language, each), f"{path}\t{each}") for each in packages),
    )
    return ReaderResult(build, entries + _REFERENCES.provides(path, references))


def _packages_key(language: str, name: str) -> str:
    return f"{language} packages {name.partition('.')[0].lower()}"


class Builds:
    """The projects of one language, with the references between them."""

    def __init__(self, project: ProjectView, reader: Reader[Build]) -> None:
        self._project, self._reader = project, reader
        self._manifests: dict[str, list[str]] = {}
        paths = project.lookup(f"{reader.name} builds")
        for path in paths:
            self._manifests.setdefault(dirname(path), []).append(path)
        # A `.props` file applies to the projects below it, and is no project itself.
        self._roots = {dirname(path) for path in paths if not path.endswith(".props")}
        self._homes: dict[str, str | None] = {}
        self._builds: dict[str | None, Build] = {None: Build(is_open=True)}
        self._closures: dict[str | None, list[str | None]] = {}

    def home(self, path: str) -> str | None:
        """The folder of the file's project."""
        folder = path.rpartition("/")[0]
        if folder not in self._homes:
            self._homes[folder] = next((each for each in (*folders_of(path), "") if each in self._roots), None)
        return self._homes[folder]

    def of(self, path: str) -> Build:
        return self._build(self.home(path))

    def packages(self, path: str, namespace: str) -> list[str]:
        """The third-party packages that the file's project can use, and whose names start as a namespace does."""
        entries = [each.partition("\t") for each in self._project.lookup(_packages_key(self._reader.name, namespace))]
        usable = [each for home in self._closure(self.home(path)) for each in self._applying(home)] if entries else []
        return [package for each in usable for manifest, _, package in entries if manifest == each]

    def generates(self, path: str) -> bool:
        return any(self._build(home).generates for home in self._closure(self.home(path)))

    def visible(self, path: str, others: Iterable[str]) -> list[str]:
        """The files among `others` that this file can use, taken from the closest project that has any."""
        ranked = [(rank, other) for other in others if (rank := self._rank(path, other)) is not None]
        best = min(ranked)[0] if ranked else None
        return [other for rank, other in ranked if rank == best]

    def _rank(self, path: str, other: str) -> int | None:
        home, theirs = self.home(path), self.home(other)
        if home == theirs:
            return _OWN
        closure = self._closure(home)
        if theirs in closure:
            return _REFERENCED
        return _ELSEWHERE if any(self._build(each).is_open for each in closure) else None

    def _build(self, home: str | None) -> Build:
        if home not in self._builds:
            builds = [
                build for path in self._applying(home) if (build := self._project.configuration(path, self._reader))
            ]
            self._builds[home] = Build(
                [name for build in builds for name in build.usings],
                any(build.is_open for build in builds),
                any(build.generates for build in builds),
                any(build.is_test for build in builds),
            )
        return self._builds[home]

    def _applying(self, home: str | None) -> list[str]:
        """The paths of the build files that apply to the project in a folder."""
        folders = () if home is None else dict.fromkeys((*folders_of(f"{home}/"), ""))
        paths = [path for folder in folders for path in self._manifests.get(folder, ())]
        return [path for path in paths if dirname(path) == home or not path.endswith(".csproj")]

    def _references(self, home: str | None) -> list[str]:
        groups = dict.fromkeys(("", *self._project.lookup(f"{self._reader.name} groups")))
        rows = (self._project.row(path, _REFERENCES, group) for path in self._applying(home) for group in groups)
        return [name for row in rows for name in row or ()]

    def _closure(self, home: str | None) -> list[str | None]:
        if home not in self._closures:
            reached = self._closures[home] = [home]
            for each in reached:
                for name in self._references(each):
                    found = nearest(each or "", self._project.lookup(f"{self._reader.name} build {name}"))
                    reached.extend(folder for folder in found if folder not in reached)
        return self._closures[home]


def nearest(path: str, others: list[str]) -> list[str]:
    """The paths among `others` that share the most leading folders with this one."""
    if len(others) < 2:
        return others
    shared = [len(commonpath([path, other])) for other in others]
    return [other for other, length in zip(others, shared, strict=True) if length == max(shared)]
