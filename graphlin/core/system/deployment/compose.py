"""Reads one Docker Compose file, in a form that can be merged with the files that it overrides or extends."""

import re
from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from graphlin.core.facts.readers import Malformed, Reader, ReaderResult
from graphlin.core.system.deployment.documents import YamlNode, read_documents
from graphlin.core.system.deployment.variables import substituted
from graphlin.core.system.strings import HOLE

_SERVICES = re.compile(r"^[\"']?services[\"']?\s*:", re.MULTILINE)
_NAMED = re.compile(r"compose|docker-stack")
_SURELY_NAMED = re.compile(r"(^|/)(docker-)?compose(\.[\w-]+)*\.ya?ml$")
_TOP_LEVEL = re.compile(r"version|name|include|services|networks|volumes|secrets|configs|models|x-.*")
_VALUE, _COLLECTION = "value", "collection"
_SHAPE: dict[str, Any] = {
    **dict.fromkeys(("image", "container_name", "hostname", "working_dir", "entrypoint", "command", "scale"), _VALUE),
    **dict.fromkeys(("environment", "labels", "depends_on", "links", "ports", "volumes", "profiles"), _COLLECTION),
    **dict.fromkeys(("env_file", "secrets"), _COLLECTION),
    "build": {**dict.fromkeys(("context", "dockerfile", "dockerfile_inline", "target"), _VALUE), "args": _COLLECTION},
    "deploy": {"labels": _COLLECTION, "replicas": _VALUE},
    "networks": {"*": {"aliases": _COLLECTION}},
}
"""The keys of a service that are read. A later file replaces a value, and adds to a collection."""

ComposeEntry = tuple[tuple[str, ...], str | None, int]
"""The keys that lead to a value, such as `("environment", "PORT")`, the value and its line.

The value is None where `!reset` or `!override` clears all that earlier files put below those keys.
"""


class ComposeService(Struct):
    name: str
    lines: tuple[int, int]
    entries: list[ComposeEntry]
    extends: tuple[str, str] | None = None
    """The file, or the empty string for the same one, and the service from which it takes what it does not say."""
    is_removed: bool = False
    is_fragment: bool = False
    """Whether it has no sign of being a service, and so counts only where another file names its file."""


class ComposeDocument(Struct):
    """One YAML document of a compose file. Its paths are as written, since they depend on how the file is loaded."""

    services: list[ComposeService] = []
    includes: list[tuple[list[str], str]] = []
    """The files of each included project, with its `project_directory`."""
    clears_services: bool = False
    stands_alone: bool = True
    """False if its file has no sign of Compose, and so is loaded only where another names it."""


def _read(path: str, text: str) -> ReaderResult[list[ComposeDocument]] | None:
    is_named = _NAMED.search(path.rpartition("/")[2]) is not None
    if not is_named and not _SERVICES.search(text):
        return None
    is_likely = is_named or re.search(r"\b(image|build)[\"']?\s*:", text) is not None
    is_sure = _SURELY_NAMED.search(path) is not None
    found = []
    try:
        documents = list(read_documents(text, has_unique_keys=is_sure))
    except Malformed:
        if is_likely:
            raise
        return None
    for document in documents:
        is_first_format = is_named and document.entries.keys().isdisjoint(("services", "include"))
        listed = document if is_first_format else document["services"]
        services = [
            _service(name, service, is_fragment=not (is_named or _is_service(service)))
            for name, service in listed.entries.items()
            if (_is_service(service) or not is_first_format) and not name.startswith("x-")
        ]
        if is_sure and not (is_first_format and services):
            _check(document)
        includes = [
            ([_text(each) for each in item["path"].items or [item]], _text(item["project_directory"]))
            for item in document["include"].items
        ]
        found.append(ComposeDocument(services, includes, bool(listed.tag), is_likely))
    return ReaderResult(found) if is_sure or any(each.services or each.includes for each in found) else None


def _is_service(node: YamlNode) -> bool:
    return not node.entries.keys().isdisjoint(("image", "build", "extends"))


def _check(document: YamlNode) -> None:
    """Refuse the slips of spelling or indentation that Compose refuses, and that would hide services."""
    services = document["services"]
    for node in (document, services, *services.entries.values()):
        is_playbook = node is document and any(each.entries for each in node.items)  # Ansible's files bear these names.
        if node.value and not (node.entries or node.tag or is_playbook):
            raise Malformed("malformed compose file: a mapping is expected", node.line)
    for key, node in document.entries.items():
        if not _TOP_LEVEL.fullmatch(key) and (_is_service(node) or not services.entries):
            raise Malformed("malformed compose file: unknown top-level key", node.line)


def _service(name: str, service: YamlNode, *, is_fragment: bool) -> ComposeService:
    extends = service["extends"]
    base = _text(extends) or _text(extends["service"])
    lines, entries = (service.line, service.end_line), list(_entries((), service, _SHAPE))
    return ComposeService(
        name, lines, entries, (_text(extends["file"]), base) if base else None, service.tag == "!reset", is_fragment
    )


def _entries(keys: tuple[str, ...], node: YamlNode, shape: str | dict[str, Any]) -> Iterator[ComposeEntry]:
    if node.tag:
        yield keys, None, node.line
    if node.tag == "!reset" or node.value is None:
        return
    if isinstance(shape, dict):
        if keys == ("build",):
            yield (*keys, "context") if node.text else keys, _text(node), node.line
        for key, each in node.entries.items():
            if inner := shape.get(key) or shape.get("*"):
                yield from _entries((*keys, key), each, inner)
    elif shape == _VALUE:
        named = re.fullmatch(r"\$\{(\w+)_IMAGE\}", node.text) if keys == ("image",) else None  # `${VALKEY_IMAGE}`
        yield keys, named[1].lower().replace("_", "-") if named else substituted(node.words, {}), node.line
    elif isinstance(node.value, dict):
        for key, item in node.entries.items():
            value = _text(item["condition"] if keys == ("depends_on",) else item)
            yield (*keys, key), None if item.tag == "!reset" else value, item.line
    else:
        for item in node.items:
            key, value = _keyed(keys[-1], item)
            yield (*keys, key), value, item.line


def _keyed(collection: str, item: YamlNode) -> tuple[str, str]:
    """The key by which Compose merges an item of a list with those of other files, and the item's value."""
    text = _text(item)
    if collection == "volumes":
        source, _, target = text.partition(":")
        return _text(item["target"]) or target.partition(":")[0] or source, _text(item["source"]) or source
    if collection == "ports":
        return _text(item["published"]) or ["", *text.split(":")][-2], ""
    key, equals, value = text.partition("=")
    return key, value if equals else HOLE


def _text(node: YamlNode) -> str:
    """A scalar with Compose's variables filled in. They come from whoever deploys, never from a service's own."""
    return substituted(node.text, {})


YAML_FILE = re.compile(r"^(?!\.github/|.*(?:-lock|\.gitlab-ci)\.).*\.ya?ml$")
COMPOSE = Reader("compose", YAML_FILE, _read, shape=list[ComposeDocument])
