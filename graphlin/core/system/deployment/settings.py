"""Reads the settings files that Spring and ASP.NET load by themselves."""

import re
from collections.abc import Iterator
from typing import Any

from graphlin.core.extract.readers import Malformed, Reader, Reading
from graphlin.core.system.deployment.documents import Item, read_documents, storable_setting
from graphlin.core.system.phrases import HOLE

MAX_SETTINGS = 2000
_PROPERTY = re.compile(r"\s*([\w.\[\]-]+)\s*[=:]\s*(.*)")
_PROFILE_KEYS = ("spring.config.activate.on-profile", "spring.profiles")

Entry = tuple[str, str, int]


def _read(path: str, text: str) -> Reading:
    """Gives each profile's entries; the empty profile always applies."""
    named = re.fullmatch(r"(?:application|bootstrap|appsettings)[-.](.+)\.\w+", path.rpartition("/")[2])
    profile = named[1].lower() if named else ""
    if path.endswith(".json"):
        groups = [list(_json_entries(text))]
    elif path.endswith(".properties"):
        lines = [(_PROPERTY.match(line), number) for number, line in enumerate(text.split("\n"), 1)]
        groups = [[(found[1], found[2].replace("\\:", ":"), number) for found, number in lines if found]]
    else:
        groups = [list(_flatten(document, "")) for document in read_documents(text)]
    profiles: dict[str, list[Entry]] = {}
    for entries in groups:
        own = next((value for key, value, _ in entries if key in _PROFILE_KEYS), profile)
        kept = [(key, storable_setting(value), line) for key, value, line in entries[:MAX_SETTINGS]]
        profiles.setdefault(own, []).extend(entry for entry in kept if entry[1] != HOLE)
    return Reading(profiles)


def _flatten(item: Item, key: str) -> Iterator[Entry]:
    if isinstance(item.value, list):
        for position, each in enumerate(item.value):
            yield from _flatten(each, f"{key}[{position}]")
    for name, each in item.entries.items():
        yield from _flatten(each, f"{key}.{name}" if key else name)
    if item.text:
        yield key, item.text, item.line


def _json_entries(text: str) -> Iterator[Entry]:
    import pyjson5  # These files may hold comments.

    try:
        pending: list[tuple[str, Any, int]] = [("", pyjson5.decode(text), 0)]
    except pyjson5.Json5Exception:
        raise Malformed("malformed JSON") from None
    for key, value, position in pending:
        if isinstance(value, dict):
            pending += [
                (f"{key}:{name}", each, max(position, text.find(f'"{name}"', position))) for name, each in value.items()
            ]
        elif isinstance(value, str):
            yield key[1:], value, text.count("\n", 0, position) + 1


_FILES = r"(application|bootstrap)(-[\w-]+)?\.(properties|ya?ml)|appsettings(\.\w+)?\.json"
SERVED = re.compile(r"(^|/)(resources/(shared|configs|configurations|config-repo)|config-repo)/[\w-]+\.ya?ml$")
"""Where a Spring Cloud configuration server keeps other services' settings."""
SETTINGS = Reader("settings", re.compile(rf"(^|/)({_FILES})$|{SERVED.pattern}"), _read)
