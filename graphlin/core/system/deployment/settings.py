"""Reads settings files, such as `application.yml`. Of a general one such as `config.json`, only addresses are kept."""

import re
from collections.abc import Iterator
from itertools import islice

from graphlin.core.facts.formats import parse_json
from graphlin.core.facts.readers import Reader, ReaderResult
from graphlin.core.system.addresses import is_address_setting
from graphlin.core.system.deployment.documents import YamlNode, read_documents, setting_value
from graphlin.core.system.strings import HOLE

MAX_SETTINGS = 2000
MAX_GAP = 5000
_PROPERTY = re.compile(r"\s*([\w.\[\]-]+)\s*[=:]\s*(.*)")
_PROFILE_KEYS = ("spring.config.activate.on-profile", "spring.profiles")

SettingEntry = tuple[str, str, int]
"""A setting's key, value and line."""


def _read(path: str, text: str) -> ReaderResult[dict[str, list[SettingEntry]]]:
    """Read a file's settings, grouped by profile, such as `production`. Those under `""` always apply."""
    named = re.fullmatch(r"(?:application|bootstrap|appsettings|ocelot|config)[-.](.+)\.\w+", path.rpartition("/")[2])
    profile = named[1].lower() if named else ""
    if path.endswith(".json"):
        groups = [list(islice(_json_entries(text), MAX_SETTINGS))]
    elif path.endswith(".properties"):
        lines = [(_PROPERTY.match(line), number) for number, line in enumerate(text.split("\n"), 1)]
        groups = [[(found[1], found[2].replace("\\:", ":"), number) for found, number in lines if found]]
    else:
        groups = [list(islice(_flatten(document, ""), MAX_SETTINGS)) for document in read_documents(text)]
    profiles: dict[str, list[SettingEntry]] = {}
    for entries in groups:
        own = next((value for key, value, _ in entries if key in _PROFILE_KEYS), profile)
        kept = [(key, setting_value(value), line) for key, value, line in entries[:MAX_SETTINGS]]
        kept = [entry for entry in kept if not LOADED_BY_CODE.search(path) or is_address_setting(entry[0], "")]
        profiles.setdefault(own, []).extend(entry for entry in kept if entry[1] != HOLE)
    return ReaderResult(profiles)


def _flatten(item: YamlNode, key: str) -> Iterator[SettingEntry]:
    if isinstance(item.value, list):
        for position, each in enumerate(item.value):
            yield from _flatten(each, f"{key}[{position}]")
    for name, each in item.entries.items():
        yield from _flatten(each, f"{key}.{name}" if key else name)
    if item.text:
        yield key, item.text, item.line


def _json_entries(text: str) -> Iterator[SettingEntry]:
    position, line = 0, 1

    def entries(value: object, key: str) -> Iterator[SettingEntry]:
        nonlocal position, line
        if isinstance(value, str):
            yield key[1:], value, line
        for index, each in enumerate(value if isinstance(value, list) else ()):
            yield from entries(each, f"{key}:{index}")
        for name, each in value.items() if isinstance(value, dict) else ():
            # The parser keeps no positions, but it keeps the order of the keys.
            found = max(position, text.find(f'"{name}"', position, position + MAX_GAP))
            position, line = found + 1, line + text.count("\n", position, found + 1)
            yield from entries(each, f"{key}:{name}")

    return entries(parse_json(text), "")


_FILES = r"(application|bootstrap)(-[\w-]+)?\.(properties|ya?ml)|(appsettings|ocelot)(\.\w+)?\.json"
LOADED_BY_CODE = re.compile(r"^(?!\.|.*/resources/)(.*/)?(config([.-]\w+)?|config/default)\.(ya?ml|json)$")
"""Matches the settings files that no framework loads. Their settings count only where code looks them up."""
SERVED = re.compile(r"(^|/)(resources/(shared|configs|configurations|config-repo)|config-repo)/[\w-]+\.ya?ml$")
"""Matches the files in which a Spring Cloud configuration server keeps other services' settings."""
_PATHS = re.compile(rf"(^|/)({_FILES})$|{SERVED.pattern}|{LOADED_BY_CODE.pattern}")
SETTINGS = Reader("settings", _PATHS, _read, shape=dict[str, list[SettingEntry]])
