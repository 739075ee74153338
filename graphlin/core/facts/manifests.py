"""What a package manifest says about its project as a whole, in terms that every ecosystem shares."""

import re
from collections.abc import Callable
from zlib import crc32

from msgspec import Struct

from graphlin.core.facts.readers import ConfigTable, Malformed, Reader, ReaderResult


class Manifest(Struct, frozen=True):
    """A summary of a file such as `package.json`: the project's name, and hints of what kind of program it is."""

    name: str = ""
    line: int = 1
    """The line to cite as evidence of the project."""
    references: tuple[str, ...] = ()
    """The folders of the repository's other projects that are built into this one."""
    dependencies: tuple[str, ...] = ()
    build_markers: tuple[str, ...] = ()
    """The SDKs, packages, imported files and `Name=value` switches with which it declares its type of project."""
    start_command: str | None = None
    has_dev_command: bool = False
    is_library: bool = False
    is_plugin: bool = False
    """Whether it leaves some dependencies for another project to supply."""
    may_be_tooling: bool = False
    """Whether this kind of manifest often serves only the tools of another ecosystem's project in the same folder."""
    outranks_folder_name: bool = False
    """Whether this ecosystem names its projects with more care than their folders."""


DEPENDENCIES = ConfigTable[bool]("dependency", bool)
"""Has a row for each of a manifest's `dependencies`."""
IS_PROGRAM = ConfigTable[bool]("is program", bool)
"""Has one row, named by the empty string: whether the project is no library and has a command that starts it."""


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
        is_program = not found.is_library and (found.start_command is not None or found.has_dev_command)
        rows = DEPENDENCIES.provides(path, dict.fromkeys(found.dependencies, True))
        rows += IS_PROGRAM.provides(path, {"": is_program})
        return ReaderResult(found, rows)

    return Reader("manifest", re.compile(rf"(^|/)({files})$"), read, shape=Manifest)
