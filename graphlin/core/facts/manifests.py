"""What a package manifest says about its project as a whole, in terms that every ecosystem shares."""

import re
from collections.abc import Callable
from zlib import crc32

from msgspec import Struct
from msgspec.structs import replace

from graphlin.core.facts.readers import ConfigTable, Malformed, Reader, ReaderResult

_REPOSITORY = re.compile(
    r"(?:[Rr]epository|[Hh]omepage|[Ss]ource|module|scm)\b(?s:.{0,80}?)\b(?:github|gitlab)\.com[/:][\w.-]+/([\w-]+)"
)


class Manifest(Struct, frozen=True):
    """A summary of a file such as `package.json`: the project's name, and hints of what kind of program it is."""

    name: str = ""
    line: int = 1
    """The line to cite as evidence of the project."""
    references: tuple[str, ...] = ()
    """The folders of the repository's other projects that are built into this one."""
    built_in: tuple[str, ...] = ()
    """The names of the packages that are built into it, some of which may be the repository's own projects."""
    dependencies: tuple[str, ...] = ()
    package: str = ""
    """The name by which others list it among their `dependencies`."""
    products: tuple[str, ...] = ()
    """The names of the product that it belongs to, such as its scope and its repository."""
    build_markers: tuple[str, ...] = ()
    """The SDKs, packages, imported files and `Name=value` switches with which it declares its type of project."""
    scripts: dict[str, str] = {}
    """The shell commands that its package manager runs by name, such as `start`."""
    commands: dict[str, str] = {}
    """The commands that it installs, each with the file or module that it starts."""
    is_library: bool = False
    is_importable: bool = False
    """Whether it says where imports of it lead."""
    is_plugin: bool = False
    """Whether it leaves some dependencies for another project to supply."""
    borrows_dependencies: bool = False
    """Whether it has a script that starts it, but leaves all its dependencies to the workspace's root."""
    may_be_tooling: bool = False
    """Whether this kind of manifest often serves only the tools of another ecosystem's project in the same folder."""
    outranks_folder_name: bool = False
    """Whether this ecosystem names its projects with more care than their folders."""


DEPENDENCIES = ConfigTable[bool]("dependency", bool)
"""Has a row for each of a manifest's `dependencies`."""
IS_PROGRAM = ConfigTable[bool]("is program", bool)
"""Has one row, named by the empty string: whether the project is no library and has a command that starts it."""


PYTHON_ROOTS = "python-roots"
"""The key for looking up the folders that the project's configuration puts on Python's import path."""


def module_key(name: str) -> str:
    """The key for looking up the folders that hold a Python module or package with this name."""
    return f"py:{crc32(name.encode())}"  # Keys are cached; strings are not.


def generated_key(namespace: str) -> str:
    """The key for looking up whether a schema of the project, such as a `.proto` file, generates a namespace's code."""
    return (
        f"generated namespace {crc32(namespace.replace('_', '').lower().encode())}"  # Keys are cached; strings are not.
    )


def manifest_reader(files: str, describe: Callable[[str, str], Manifest]) -> Reader[Manifest]:
    """Make a reader of the manifests whose file names match a pattern. `describe` takes the path and the text."""

    def read(path: str, text: str) -> ReaderResult[Manifest]:
        try:
            found = describe(path, text)
        except Malformed:  # The folder is still a project. The language's own reader reports the damage.
            found = Manifest()
        found = replace(found, products=(*found.products, *_REPOSITORY.findall(text)[:1]))
        is_program = not found.is_library and not found.scripts.keys().isdisjoint(("start", "dev"))
        rows = DEPENDENCIES.provides(path, dict.fromkeys(found.dependencies, True))
        rows += IS_PROGRAM.provides(path, {"": is_program})
        return ReaderResult(found, rows)

    return Reader("manifest", re.compile(rf"(^|/)({files})$"), read, shape=Manifest)
