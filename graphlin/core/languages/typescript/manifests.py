"""What tsconfig.json, package.json and pnpm-workspace.yaml say about where an import leads."""

import json
import re
from posixpath import dirname
from typing import Any

import msgspec

from graphlin.core.facts.readers import Malformed, Reader, Reading

TSCONFIG, PACKAGE, WORKSPACE = "tsconfig", "npm", "npm-workspace"
_ENTRY_FIELDS = ("source", "module", "main", "types", "typings", "browser")
_DEPENDENCY_FIELDS = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")


def package_key(name: str) -> str:
    """In the index, the folders of the packages with this name."""
    return f"npm:{name}"


def _document(text: str) -> dict[str, Any]:
    document = _decode(text)
    try:
        msgspec.json.encode(document)
    except UnicodeEncodeError:
        raise Malformed("malformed JSON: an escape names half a character") from None
    return document


def _decode(text: str) -> dict[str, Any]:
    try:
        return _mapping(json.loads(text))
    except ValueError:
        import pyjson5  # Only a file with comments or trailing commas needs it.

        try:
            return _mapping(pyjson5.decode(text))
        except pyjson5.Json5EOF:
            raise Malformed("malformed JSON: it ends too soon") from None
        except pyjson5.Json5Exception:
            raise Malformed("malformed JSON") from None


def _read_tsconfig(path: str, text: str) -> Reading[Any] | None:
    if "sconfig" not in path.rpartition("/")[2] and '"compilerOptions"' not in text and '"extends"' not in text:
        return None
    document = _document(text) if text.strip() else {}
    options = _mapping(document.get("compilerOptions"))
    data: dict[str, Any] = {
        "extends": _strings(document.get("extends")),
        "references": [each for reference in _list(document.get("references")) for each in _strings(reference)],
    }
    data |= {name: options[name] for name in ("baseUrl", "outDir", "rootDir") if isinstance(options.get(name), str)}
    if "rootDirs" in options:
        data["rootDirs"] = _strings(options["rootDirs"])
    if "paths" in options:
        data["paths"] = {pattern: _strings(targets) for pattern, targets in _mapping(options["paths"]).items()}
    if "include" in document or "files" in document:
        data["include"] = _strings([document.get("include"), document.get("files")])
    return Reading(data)


def _read_package(path: str, text: str) -> Reading[Any]:
    document = _document(text)
    name, exports, workspaces = document.get("name"), document.get("exports"), document.get("workspaces")
    if exports is not None and not any(key.startswith(".") for key in _mapping(exports)):
        exports = {".": exports}
    versions = {
        name: version for field in _DEPENDENCY_FIELDS for name, version in _mapping(document.get(field)).items()
    }
    data = {
        "entries": [document[field] for field in _ENTRY_FIELDS if isinstance(document.get(field), str)],
        "exports": {pattern: _strings(targets) for pattern, targets in _mapping(exports).items()},
        "imports": {pattern: _strings(targets) for pattern, targets in _mapping(document.get("imports")).items()},
        "members": _strings(workspaces.get("packages") if isinstance(workspaces, dict) else workspaces),
        "dependencies": sorted(versions),
        "links": {
            dependency: version
            for dependency, version in versions.items()
            if isinstance(version, str) and version.startswith(("workspace:", "file:", "link:", "portal:"))
        },
    }
    return Reading(data, ((package_key(name), dirname(path)),) if isinstance(name, str) else ())


def _read_workspace(path: str, text: str) -> Reading[Any]:
    if path.endswith(".json"):
        return Reading(_strings(_document(text).get("packages", "packages/*")))
    import yaml  # Slow to import, and few projects need it here.

    try:
        listed = _list(_mapping(yaml.safe_load(text)).get("packages"))
    except (yaml.YAMLError, ValueError):
        raise Malformed("malformed YAML") from None
    return Reading([each for each in listed if isinstance(each, str) and each.isprintable()])


def _mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def _strings(value: Any) -> list[str]:
    """Every string within, in order: so each condition of an export is tried in turn."""
    if isinstance(value, str):
        return [value]
    return [each for item in (value.values() if isinstance(value, dict) else _list(value)) for each in _strings(item)]


READERS = (
    Reader(
        TSCONFIG,
        re.compile(r"([jt]sconfig[^/]*|(tsconfig|typescript)[^/]*/[^/]+|(^|/)(base|paths))\.json$"),
        _read_tsconfig,
    ),
    Reader(PACKAGE, re.compile(r"(^|/)package\.json$"), _read_package),
    Reader(WORKSPACE, re.compile(r"(^|/)(pnpm-workspace\.yaml|lerna\.json)$"), _read_workspace),
)
