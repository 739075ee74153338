"""Reads settings files, such as `application.yml`. Of a general one such as `config.json`, only addresses are kept."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator

from msgspec import Struct

from graphlin.core.facts.formats import parse_json
from graphlin.core.facts.readers import Reader, ReaderResult
from graphlin.core.system.addresses import is_address_setting
from graphlin.core.system.deployment.documents import YamlNode, read_documents, setting_value

_PROPERTY = re.compile(
    r"^(?P<separator>[#!]---[ \t]*$)|^[ \t\f]*+(?:(?P<comment>[#!]).*"
    r"|(?P<key>(?:\\[\s\S]|[^\s=:\\])++)[ \t\f]*+[=:]?(?P<value>(?:\\[\s\S]|[^\\\n])*+))",
    re.MULTILINE,
)
_ESCAPE = re.compile(r"\\(?:u(00[0-9A-Fa-f]{2})|\n[ \t\f]*|(.))")
_JSON_KEY = re.compile(r'"([^"\\\n]*+(?:\\.[^"\\\n]*+)*+)"(\s*+:)?|//.*|/\*(?s:.*?)(?:\*/|\Z)|\n')
_FILTERED = re.compile(r"(?<![^\s\[,])@[\w.-]++@")
"""Matches what Maven fills in, such as `@project.version@`, before which the file is no valid YAML."""
_CONDITIONS = ("spring.config.activate.on-profile", "spring.config.activate.onProfile", "spring.profiles")
_PLATFORM = "spring.config.activate.on-cloud-platform"

SettingEntry = tuple[str, str, int]
"""A setting's key, value and line."""


class SettingsDocument(Struct):
    """A settings file, or one of the parts into which `---` divides it."""

    entries: list[SettingEntry]
    condition: str = ""
    """The profiles under which it applies, such as `production & !local`."""
    platform: str = ""


def _read(path: str, text: str) -> ReaderResult[list[SettingsDocument]]:
    if path.endswith(".json"):
        groups = [list(_json_entries(text))]
    elif path.endswith(".properties"):
        groups = _properties(text)
    else:
        groups = [list(_flatten(document, "")) for document in read_documents(_FILTERED.sub("<filtered>", text))]
    documents = []
    keeps_all = not LOADED_BY_CODE.search(path)
    for entries in groups:
        kept = [
            (key, setting_value(value), line)
            for key, value, line in entries
            if keeps_all or is_address_setting(key, "")
        ]
        condition = ",".join(value for key, value, _ in kept if key.partition("[")[0] in _CONDITIONS)
        documents.append(SettingsDocument(kept, condition, next((it for key, it, _ in kept if key == _PLATFORM), "")))
    return ReaderResult(documents)


def _properties(text: str) -> list[list[SettingEntry]]:
    """Read Java's properties, which Spring divides at each `#---` that is not part of a longer comment."""
    groups: list[list[SettingEntry]] = [[]]
    position, line, last_comment = 0, 1, ""
    for found in _PROPERTY.finditer(text):
        position, line = found.start(), line + text.count("\n", position, found.start())
        if found["key"]:
            groups[-1].append((_unescaped(found["key"]), _unescaped(found["value"]), line))
            last_comment = ""
        elif found["separator"] and found[0][0] != last_comment:
            groups += [[]] if groups[-1] else []
        else:
            last_comment = found[0].lstrip()[0]
            if not groups[-1] and groups[:-1]:
                groups.pop()
    return groups


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda found: chr(int(found[1], 16)) if found[1] else found[2] or "", text)


def _flatten(item: YamlNode, key: str) -> Iterator[SettingEntry]:
    if isinstance(item.value, list):
        for position, each in enumerate(item.value):
            yield from _flatten(each, f"{key}[{position}]")
    for name, each in item.entries.items():
        yield from _flatten(each, f"{key}.{name}" if key else name)
    if key and (item.text or not item.value):
        yield key, item.text, item.line


def _json_entries(text: str) -> Iterator[SettingEntry]:
    document, line = parse_json(text), 1
    lines: defaultdict[str, deque[int]] = defaultdict(deque)  # The parser keeps no positions, but the keys' order.
    for found in _JSON_KEY.finditer(text):
        if found[2]:
            lines[found[1]].append(line)
        line += found[0].count("\n")

    def entries(value: object, key: str, line: int) -> Iterator[SettingEntry]:
        if value is None or type(value) in (str, int):
            yield key[1:], "" if value is None else str(value), line
        for index, each in enumerate(value if isinstance(value, list) else ()):
            yield from entries(each, f"{key}:{index}", line)
        for name, each in value.items() if isinstance(value, dict) else ():
            yield from entries(each, f"{key}:{name}", lines[name].popleft() if lines[name] else line)

    return entries(document, "", 1)


SPRING_FILE = re.compile(r"(^|/)(application|bootstrap)(-[\w.-]+)?\.(properties|ya?ml)$")
LOADED_BY_CODE = re.compile(r"^(?!\.|.*/resources/)(.*/)?(config([.-]\w+)?|config/default)\.(ya?ml|json)$")
"""Matches the settings files that no framework loads. Their settings count only where code looks them up."""
SERVED = re.compile(r"(^|/)(resources/(shared|configs|configurations|config-repo)|config-repo)/[\w-]+\.ya?ml$")
"""Matches the files in which a Spring Cloud configuration server keeps other services' settings."""
_DOTNET_FILE = r"(^|/)(appsettings|ocelot)(\.[\w-]+)?\.json$"
_PATHS = re.compile(rf"{SPRING_FILE.pattern}|{_DOTNET_FILE}|{SERVED.pattern}|{LOADED_BY_CODE.pattern}")
SETTINGS = Reader("settings", _PATHS, _read, shape=list[SettingsDocument])
