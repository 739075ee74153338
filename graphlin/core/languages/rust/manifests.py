"""Reads `Cargo.toml`."""

import posixpath
import re
import tomllib
from typing import Any

from graphlin.core.facts.readers import Malformed, Reader, Reading

READER = "cargo"
_SECTIONS = ("dependencies", "dev-dependencies", "build-dependencies")


def _read(path: str, text: str) -> Reading[Any]:
    try:
        document = tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        raise Malformed("malformed TOML") from None
    folder = posixpath.dirname(path)
    library, workspace = _table(document, "lib"), _table(document, "workspace")
    package = _text(_table(document, "package"), "name")
    holders = [document, *_table(document, "target").values()]
    patches = _dependencies(folder, list(_table(document, "patch").values()))
    return Reading(
        {
            "package": package,
            "crate": (_text(library, "name") or package).replace("-", "_"),
            "library": _within(folder, _text(library, "path") or "src/lib.rs"),
            "dependencies": _dependencies(folder, [_table(each, name) for each in holders for name in _SECTIONS]),
            "shared": _dependencies(folder, [_table(workspace, "dependencies")]) if "workspace" in document else None,
            "patches": {each["package"]: each["path"] for each in patches.values()},
        }
    )


def _dependencies(folder: str, tables: list[Any]) -> dict[str, dict[str, Any]]:
    """By the name that code uses."""
    return {
        name.replace("-", "_"): {
            "package": _text(entry, "package") or name,
            "path": _within(folder, _text(entry, "path")) if _text(entry, "path") else None,
            "shared": isinstance(entry, dict) and entry.get("workspace") is True,
        }
        for table in tables
        if isinstance(table, dict)
        for name, entry in table.items()
    }


def _table(holder: Any, key: str) -> dict[str, Any]:
    value = holder.get(key) if isinstance(holder, dict) else None
    return value if isinstance(value, dict) else {}


def _text(holder: Any, key: str) -> str:
    value = holder.get(key) if isinstance(holder, dict) else None
    return value if isinstance(value, str) else ""


def _within(folder: str, relative: str) -> str:
    joined = posixpath.normpath(posixpath.join(folder, relative))
    return "" if joined == "." else joined


MANIFESTS = Reader(READER, re.compile(r"(^|/)Cargo\.toml$"), _read)
