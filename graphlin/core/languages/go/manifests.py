"""Reads `go.mod` and `go.work`, to learn which import paths are the project's own and which are third-party."""

import re
from collections.abc import Iterator
from posixpath import basename, dirname

from msgspec import Struct

from graphlin.core.facts.manifests import Manifest, manifest_reader
from graphlin.core.facts.readers import Malformed, Reader, ReaderResult, within

_WORD = re.compile(r'"[^"]*"|`[^`]*`|//.*|=>|[()]|[^\s()]+')


class GoModule(Struct):
    """The directives of a `go.mod` or a `go.work`. Folders are from the project's root."""

    module: str = ""
    required: list[str] = []
    used: list[str] = []
    replaced: dict[str, str | None] = {}
    """The folder that replaces each module, or None where another module does."""


def module_key(module: str) -> str:
    """The key for looking up which folder holds the Go module with this path, such as `example.com/shop`."""
    return f"go-module:{module}"


def _read(path: str, text: str) -> ReaderResult[GoModule]:
    folder, found = dirname(path), GoModule()
    for verb, words in _directives(text.replace("\\", "/")):
        if verb == "module":
            found.module = words[0]
        elif verb == "require":
            found.required.append(words[0])
        elif verb == "use":
            found.used.append(within(folder, words[0]))
        elif verb == "replace" and "=>" in words[:-1]:
            target = words[words.index("=>") + 1]
            found.replaced[words[0]] = within(folder, target) if target.startswith(".") else None
    if path.endswith(".mod") and not found.module:
        raise Malformed("go.mod names no module")
    return ReaderResult(found, ((module_key(found.module), folder),) if found.module else ())


def _describe(path: str, text: str) -> Manifest:
    return Manifest(basename(re.sub(r"/v\d+$", "", _read(path, text).data.module)))


def _directives(text: str) -> Iterator[tuple[str, list[str]]]:
    block = None
    for line in text.splitlines():
        words = [word.strip('"`') for word in _WORD.findall(line) if not word.startswith("//")]
        if words[-1:] == ["("]:
            block = words[0]
        elif words[:1] == [")"]:
            block = None
        elif words and block:
            yield block, words
        elif len(words) > 1 and words[1] != "(":
            yield words[0], words[1:]


GO_MODULE = Reader("go", re.compile(r"(^|/)go\.(mod|work)$"), _read, shape=GoModule)
READERS = (GO_MODULE, manifest_reader(r"go\.mod", _describe))
