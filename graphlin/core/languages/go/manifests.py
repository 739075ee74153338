"""Reads `go.mod` and `go.work`, to learn which import paths are the project's own and which are third-party."""

import re
from collections.abc import Iterator
from posixpath import basename, dirname

from graphlin.core.facts.manifests import Manifest, manifest_reader
from graphlin.core.facts.readers import ConfigTable, Malformed, Reader, ReaderResult, within

_WORD = re.compile(r'"[^"]*"|`[^`]*`|//.*|=>|[()]|[^\s()]+')
_PLACEHOLDERS = ("v0.0.0", "v0.0.0-00010101000000-000000000000")


REQUIRED = ConfigTable[bool]("go require", bool)
"""Has a row for each module that a `go.mod` requires. It is false for a version that cannot be fetched."""
USED = ConfigTable[bool]("go use", bool)
"""Has a row for each folder that a `go.work` uses. Folders are from the project's root."""
REPLACED = ConfigTable[list[str]]("go replace", list[str])
"""The folder of the project that replaces each module, or no folder where something else does."""


def module_key(module: str) -> str:
    """The key for looking up which folder holds the Go module with this path, such as `example.com/shop`."""
    return f"go-module:{module}"


def _read(path: str, text: str) -> ReaderResult[str]:
    """Give the path of the module that a `go.mod` declares. A `go.work` declares none."""
    folder, directives = dirname(path), list(_directives(text.replace("\\", "/")))
    module = next((words[0] for verb, words in directives if verb == "module"), "")
    versions = {words[0]: words[1:2] for verb, words in directives if verb == "require"}
    required = {name: "".join(version) not in _PLACEHOLDERS for name, version in versions.items()}
    used = {within(folder, words[0]): True for verb, words in directives if verb == "use"}
    replaced = {}
    replacements = (words for verb, words in directives if verb == "replace" and "=>" in words[1:-1])
    for words in sorted(replacements, key=lambda words: words[1] != "=>"):  # One for the required version wins.
        if words[1] == "=>" or words[1:2] == versions.get(words[0], words[1:2]):
            written = words[words.index("=>") + 1]
            target = within(folder, written)
            replaced[words[0]] = [target] if written.startswith(".") and not target.startswith("..") else []
    if path.endswith(".mod") and not module:
        raise Malformed("go.mod names no module")
    rows = REQUIRED.provides(path, required) + USED.provides(path, used) + REPLACED.provides(path, replaced)
    return ReaderResult(module, ((module_key(module), folder), *rows) if module else rows)


def _describe(path: str, text: str) -> Manifest:
    return Manifest(basename(re.sub(r"/v\d+$", "", _read(path, text).data)))


def _directives(text: str) -> Iterator[tuple[str, list[str]]]:
    block = None
    for number, line in enumerate(text.split("\n"), 1):
        words = [word.strip('"`') for word in _WORD.findall(line) if not word.startswith("//")]
        if words and (words[0].startswith(("<<<<", "====", ">>>>")) or (block and words[-1] == "(")):
            raise Malformed("malformed Go module file", number)
        if words[-1:] == ["("]:
            block = words[0]
        elif words[:1] == [")"]:
            block = None
        elif words and block:
            yield block, words
        elif len(words) > 1 and words[1] != "(":
            yield words[0], words[1:]
    if block:
        raise Malformed("malformed Go module file: it ends too soon", number)


GO_MODULE = Reader("go", re.compile(r"(^|/)go\.(mod|work)$"), _read, shape=str)
READERS = (GO_MODULE, manifest_reader(r"go\.mod", _describe))
