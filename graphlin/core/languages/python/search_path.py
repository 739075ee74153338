"""Finds the folders that a Python file adds to `sys.path`."""

import re
from collections.abc import Iterator
from posixpath import dirname, normpath

from msgspec import json

from graphlin.core.facts.file import FileFacts
from graphlin.core.facts.readers import within
from graphlin.core.languages.python.imports import AddedFolder, added_key
from graphlin.core.link.evaluator import Evaluator
from graphlin.core.link.paths import ROOT, PathReader, from_root
from graphlin.core.link.values import Foreign, Site, Values

PATH_WORDS = (b"sys.path", b"addsitedir", b"syspath_prepend", b"from sys import")
"""A file with none of these adds no folder."""
_PUTS_FIRST = {"insert": True, "append": False, "extend": False, "addsitedir": False, "syspath_prepend": True}
_UNKNOWN_START = re.compile(r"\*(/\.\.)*(?=/\w)")


def added_folders(evaluator: Evaluator, file: FileFacts) -> tuple[tuple[str, str], ...]:
    """The index entries for the folders that a file adds."""
    reader, added = PathReader(evaluator, file.language), []
    for values, is_first in _additions(evaluator, file):
        added += [AddedFolder(file.path, it, is_first) for path in reader.of(values) for it in _folders(file, path)]
    return tuple((added_key(each.folder), json.encode(each).decode()) for each in dict.fromkeys(added))


def _additions(evaluator: Evaluator, file: FileFacts) -> Iterator[tuple[Values, bool]]:
    for call in (each for each in file.calls if each.name in _PUTS_FIRST and each.arguments):
        names = [each.name for each in evaluator.calls.callees(Site(file, call)) if type(each) is Foreign]
        if f"sys.path.{call.name}" in names or call.name in ("addsitedir", "syspath_prepend"):
            yield evaluator.calls.argument(Site(file, call), int(call.name == "insert")), _PUTS_FIRST[call.name]
    for store in file.stores.get("path", ()):
        if Foreign("sys") in evaluator.evaluate(file, store.base):
            yield evaluator.binding(file, store.binding, None), True


def _folders(file: FileFacts, path: str) -> list[str]:
    """The folders that a path may mean. A relative one depends on where the program is run."""
    if path.startswith(ROOT):
        return [] if (folder := from_root(path)) is None else [folder]
    if unknown := _UNKNOWN_START.match(path):
        return [f"*{normpath(path[unknown.end() :])}"]
    return [] if path.startswith(("/", "*")) else [within(dirname(file.path), path), within("", path)]
