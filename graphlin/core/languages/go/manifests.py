"""Reads `go.mod` and `go.work`."""

import posixpath
import re
from collections.abc import Iterator
from typing import Any

from graphlin.core.facts.readers import Malformed, Reader, Reading

READER = "go"
_WORD = re.compile(r'"[^"]*"|`[^`]*`|//.*|=>|[()]|[^\s()]+')


def module_key(module: str) -> str:
    """Gives the folders of the modules that have this path."""
    return f"go-module:{module}"


def _read(path: str, text: str) -> Reading[Any]:
    folder = posixpath.dirname(path)
    module, required, used, replaced = "", [], [], {}
    for verb, words in _directives(text):
        if verb == "module":
            module = words[0]
        elif verb == "require":
            required.append(words[0])
        elif verb == "use":
            used.append(_within(folder, words[0]))
        elif verb == "replace" and "=>" in words[:-1]:
            target = words[words.index("=>") + 1]
            replaced[words[0]] = _within(folder, target) if target.startswith(".") else None
    if path.endswith(".mod") and not module:
        raise Malformed("go.mod names no module")
    data = {"module": module, "required": required, "used": used, "replaced": replaced}
    return Reading(data, ((module_key(module), folder),) if module else ())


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


def _within(folder: str, relative: str) -> str:
    joined = posixpath.normpath(posixpath.join(folder, relative.replace("\\", "/")))
    return "" if joined == "." else joined


MANIFESTS = Reader(READER, re.compile(r"(^|/)go\.(mod|work)$"), _read)
