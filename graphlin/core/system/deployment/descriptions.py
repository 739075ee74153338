"""Gathers every description of each deployed part, from all compose files and Kubernetes manifests."""

import re
from collections.abc import Iterator, Sequence
from posixpath import commonpath, dirname

from attrs import frozen

from graphlin.core.extract.facts import FileFacts
from graphlin.core.link.nodes import cite, folders_of
from graphlin.core.system.deployment.units import Unit
from graphlin.core.system.parts import Setting
from graphlin.core.system.technologies import image_name, technology_of_image
from graphlin.model.graph import Basis

_DEFAULT_COMPOSE = re.compile(r"(^|/)(docker-)?compose\.ya?ml$")
_OVERRIDE = re.compile(r"\.override\.ya?ml$")
_FOR_TESTS = re.compile(r"(^|[./_-])(tests?|ci|e2e|integration)[._-][^/]*$")
_TEST_RUNNER = re.compile(r"(^|[_-])(tests?|e2e|playwright|cypress|selenium|mocks?|wiremock|mockserver)($|[_-])")
_ADD_ON = re.compile(r"(^|/)(overlays|extras?|add-?ons|optional|contrib|training|tutorials?)/")
_ROLE_SUFFIX = re.compile(r"-(deployment|deploy|depl|statefulset|v\d+)$")


@frozen
class Description:
    file: FileFacts
    unit: Unit
    name: str
    hosts: tuple[str, ...]
    settings: tuple[Setting, ...]
    optional: bool


def describe(configuration: Sequence[FileFacts]) -> list[list[Description]]:
    """One list for each part, the most authoritative description first."""
    groups: dict[str, list[Description]] = {}
    for description in sorted(
        (*_composed(configuration), *_orchestrated(configuration)), key=lambda each: each.optional
    ):
        name = description.name if description.name in groups else _same_part(description, groups)
        groups.setdefault(name, []).append(description)
    return [group for name, group in groups.items() if not _TEST_RUNNER.search(name)]


def _same_part(description: Description, groups: dict[str, list[Description]]) -> str:
    """Under another name, a part is known by a host name or by an image that is the project's own."""
    image = image_name(description.unit["image"])
    others = {name: group for name, group in groups.items() if all(each.file is not description.file for each in group)}
    by_host = [name for name in others if name in description.hosts]
    by_image = [
        name
        for name, group in others.items()
        if image
        and "kubernetes" in description.file.settings
        and all("compose" in each.file.settings for each in group)
        and any(image_name(each.unit["image"]) == image for each in group)
    ]
    is_telling = len(by_image) == 1 and (
        technology_of_image(image) or groups[by_image[0]][0].unit["command"] == description.unit["command"]
    )
    return by_host[0] if by_host else by_image[0] if is_telling else description.name


def _settings(file: FileFacts, environment: dict[str, tuple[str, int]]) -> tuple[Setting, ...]:
    return tuple(
        Setting(name, value, cite(file, line, line, Basis.CONFIGURED)) for name, (value, line) in environment.items()
    )


def _composed(configuration: Sequence[FileFacts]) -> Iterator[Description]:
    """What plain `docker compose up` starts is certain; other files' additions are opt-in."""
    files = [file for file in configuration if "compose" in file.settings and not _FOR_TESTS.search(file.path)]
    has_root_default = any(_DEFAULT_COMPOSE.match(file.path) for file in files)
    folders_with_default = {dirname(file.path) for file in files if _DEFAULT_COMPOSE.search(file.path)}
    for file in sorted(files, key=lambda file: (file.path.count("/"), not _OVERRIDE.search(file.path), file.path)):
        is_default = _DEFAULT_COMPOSE.search(file.path) or _OVERRIDE.search(file.path)
        is_extra = (has_root_default and "/" in file.path) or (
            not is_default and dirname(file.path) in folders_with_default
        )
        profiled = {
            unit["name"]
            for other in files
            if dirname(other.path) == dirname(file.path) and (other is file or _DEFAULT_COMPOSE.search(other.path))
            for unit in other.settings["compose"]
            if unit["optional"]
        }
        for unit in file.settings["compose"]:
            name = unit["name"]
            yield Description(
                file,
                unit,
                name,
                (name, *unit["hosts"]),
                _settings(file, unit["environment"]),
                is_extra or name in profiled,
            )


def _orchestrated(configuration: Sequence[FileFacts]) -> Iterator[Description]:
    files = [(file, file.settings["kubernetes"]) for file in configuration if "kubernetes" in file.settings]
    components = {dirname(file.path) for file, data in files if data["is_component"]}
    services = [service for _, data in files for service in data["services"] if service["selector"]]

    def config_map(name: str, user: FileFacts) -> list[Setting]:
        """Of several with one name, the nearest to the workload comes last, and so wins."""
        holders = [file for file, data in reversed(files) if name in data["maps"]]
        holders.sort(key=lambda file: len(commonpath([file.path, user.path])))
        return [each for file in holders for each in _settings(file, file.settings["kubernetes"]["maps"][name])]

    for file, data in files:
        is_add_on = _ADD_ON.search(file.path) is not None or not components.isdisjoint(folders_of(file.path))
        for workload in data["workloads"]:
            unit, labels = workload["unit"], workload["labels"].items()
            hosts = sorted({each["name"] for each in services if each["selector"].items() <= labels})
            keyed = [
                Setting(variable, each.value, each.evidence)
                for variable, (name, key) in workload["keys"].items()
                for each in config_map(name, file)
                if each.name == key
            ]
            whole = [each for name in workload["whole_maps"] for each in config_map(name, file)]
            settings = (*whole, *keyed, *_settings(file, unit["environment"]))
            name = _ROLE_SUFFIX.sub("", unit["name"])
            optional = is_add_on or unit["optional"]
            yield Description(file, unit, name, (*hosts, name), settings, optional)
