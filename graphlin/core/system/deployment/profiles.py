"""Merges a service's settings files in the order that its framework loads them, under its active profiles."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from posixpath import basename, dirname

from graphlin.core.facts.file import FileFacts
from graphlin.core.facts.readers import with_small_suffix
from graphlin.core.system.deployment.settings import SERVED, SETTINGS, SPRING_FILE, SettingsDocument
from graphlin.core.system.deployment.units import setting_in
from graphlin.core.system.parts import Part, Setting
from graphlin.core.system.strings import HOLE, SettingRef, interpolated, is_known, plain, setting_key

_PROFILE_IN_NAME = re.compile(r"(?:application|bootstrap|appsettings|ocelot|config)[-.](.+)\.\w+")
_SIMPLEST = re.compile(r"(\(1\)|!0|1&1|1\|[01]|0\|1)|\(0\)|!1|[01]&[01]|0\|0")
"""Matches one step of a condition whose names are replaced by 1 and 0. The group holds the steps that are true."""


def settings_files(part: Part, files: Sequence[FileFacts], home_of: Callable[[str], str]) -> list[FileFacts]:
    """List a part's settings files: its own, then those that a Spring Cloud configuration server gives it."""
    served = [file for file in files if basename(file.path).partition(".")[0] == part.name and SERVED.search(file.path)]
    common = [file for file in files for each in served if file.path == f"{dirname(each.path)}/application.yml"]
    own = [file for file in files if home_of(file.path) == part.folder and not SERVED.search(file.path)]
    return [*own, *common, *served]


def file_settings(
    part: Part, files: Sequence[FileFacts], profile_variables: Sequence[str], platform: str
) -> dict[str, Setting]:
    """Merge the settings that these files give a part, by `setting_key`."""
    documents = [
        (file, each) for file, listed in SETTINGS.each(files) for each in listed if each.platform in ("", platform)
    ]
    base = _merged(_applying([(file, each) for file, each in documents if not each.condition], [], []))
    chosen = base | dict(part.environment)
    active = next(filter(None, (_names(chosen, variable) for variable in profile_variables)), [])
    of_spring = _names(chosen, "spring.profiles.include") + active or _names(chosen, "spring.profiles.default")
    pending, of_spring = of_spring[::-1] or ["default"], []
    while pending:
        if (name := pending.pop()) not in of_spring:
            of_spring.append(name)
            pending += _names(chosen, f"spring.profiles.group.{name}")[::-1]
    return _merged(_applying(documents, of_spring, active or ["production" if part.deployed else "development"]))


def _names(settings: Mapping[str, Setting], key: str) -> list[str]:
    """The profiles that a setting lists, with commas or as a YAML list."""
    listed = re.compile(rf"{setting_key(key)}\d*")
    text = ""
    for setting in (each for name, each in settings.items() if listed.fullmatch(name)):
        for piece in (*interpolated(setting.value), ","):
            given = settings.get(setting_key(piece.name)) if isinstance(piece, SettingRef) else None
            text += given.value if given and given is not setting else plain((piece,))
    return [name for name in map(str.strip, text.lower().split(",")) if is_known(name)]


def _applying(
    documents: Sequence[tuple[FileFacts, SettingsDocument]], of_spring: list[str], of_others: list[str]
) -> list[tuple[FileFacts, SettingsDocument]]:
    """Pick the documents that apply under these profiles, and order them so that the last one wins."""
    ranked: list[tuple[tuple[int, ...], FileFacts, SettingsDocument]] = []
    for file, document in documents:
        name = basename(path := with_small_suffix(file.path))
        profiles = ["", *(of_spring if SPRING_FILE.search(path) or SERVED.search(path) else of_others)]
        own = named[1].lower() if (named := _PROFILE_IN_NAME.fullmatch(name)) else ""
        if own not in profiles or (document.condition and not _holds(document.condition, profiles)):
            continue
        rank: tuple[int, ...] = (0, -path.count("/"), profiles.index(own))
        if SERVED.search(path):
            rank = (2, bool(document.condition))
        elif SPRING_FILE.search(path):
            place = (name.startswith("application"), "/resources/" not in f"/{path}")
            rank = (1, *place, profiles.index(own), basename(dirname(path)) == "config", name.endswith(".properties"))
        ranked.append((rank, file, document))
    return [(file, document) for _, file, document in sorted(ranked, key=lambda each: each[0])]


def _holds(condition: str, profiles: Sequence[str]) -> bool:
    """Evaluate one of Spring's conditions, such as `cloud & !(dev | test)`. Commas part alternatives."""
    text = re.sub(r"[^\s,|&!()]+", lambda name: str(int(name[0].lower() in profiles)), condition).replace(" ", "")
    while (simpler := _SIMPLEST.sub(lambda step: "1" if step[1] else "0", text)) != text:
        text = simpler
    return "1" in text.split(",")


def _merged(documents: Iterable[tuple[FileFacts, SettingsDocument]]) -> dict[str, Setting]:
    found: dict[str, Setting] = {}
    for file, document in documents:
        if lists := {
            key.partition("[")[0] for key, _, _ in document.entries if "[0]" in key
        }:  # A list replaces a list.
            found = {key: each for key, each in found.items() if each.name.partition("[")[0] not in lists}
        found |= {setting_key(entry[0]): setting_in(file, *entry) for entry in document.entries}
    return {key: each for key, each in found.items() if each.value != HOLE}
