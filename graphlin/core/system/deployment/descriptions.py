"""Gathers every description of each deployed part, from all compose files and Kubernetes manifests."""

import re
from collections.abc import Iterator, Sequence
from posixpath import commonpath, dirname

from attrs import frozen

from graphlin.core.facts.file import FileFacts
from graphlin.core.link.nodes import cite, folders_of
from graphlin.core.system.deployment.kubernetes import INGRESS
from graphlin.core.system.deployment.units import Unit, bare_unit
from graphlin.core.system.parts import Setting
from graphlin.core.system.technologies import Technologies, image_name
from graphlin.model.graph import Basis

MAX_EXTENDS = 10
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
    """Without a suffix such as `-deployment`, which its folder and its other descriptions lack."""
    hosts: tuple[str, ...]
    settings: tuple[Setting, ...]
    optional: bool
    workload: str = ""
    """Its name in Kubernetes, where no Service has the plain one."""


def describe(configuration: Sequence[FileFacts], technologies: Technologies) -> list[list[Description]]:
    """One list for each part, the most authoritative description first."""
    groups: dict[str, list[Description]] = {}
    composed: dict[str, set[str]] = {}
    """The names of compose's parts, by image."""
    for description in sorted(
        (*_composed(configuration), *_orchestrated(configuration)), key=lambda each: each.optional
    ):
        name = (
            description.name if description.name in groups else _same_part(description, groups, composed, technologies)
        )
        groups.setdefault(name, []).append(description)
        if "compose" in description.file.settings and description.unit["image"]:
            composed.setdefault(image_name(description.unit["image"]), set()).add(name)
    return [group for name, group in groups.items() if not _TEST_RUNNER.search(name)]


def _same_part(
    description: Description,
    groups: dict[str, list[Description]],
    composed: dict[str, set[str]],
    technologies: Technologies,
) -> str:
    """Under another name, a part is known by a host name or by an image that is the project's own."""

    def is_elsewhere(name: str) -> bool:
        return name in groups and all(each.file is not description.file for each in groups[name])

    if by_host := next(filter(is_elsewhere, description.hosts), None):
        return by_host
    image = image_name(description.unit["image"]) if "kubernetes" in description.file.settings else ""
    by_image = [
        name
        for name in composed.get(image, ())
        if name in groups and all("compose" in each.file.settings for each in groups[name])
    ]
    is_telling = len(by_image) == 1 and (
        technologies.of_image(image) or groups[by_image[0]][0].unit["command"] == description.unit["command"]
    )
    return by_image[0] if is_telling else description.name


def _settings(file: FileFacts, environment: dict[str, tuple[str, int]]) -> tuple[Setting, ...]:
    return tuple(
        Setting(name, value, cite(file, line, line, Basis.CONFIGURED)) for name, (value, line) in environment.items()
    )


def _composed(configuration: Sequence[FileFacts]) -> Iterator[Description]:
    files = [file for file in configuration if "compose" in file.settings and not _FOR_TESTS.search(file.path)]
    files.sort(key=lambda file: (file.path.count("/"), not _OVERRIDE.search(file.path), file.path))
    units = {(file.path, unit["name"]): (file, unit) for file in files for unit in file.settings["compose"]["units"]}
    bases = {tuple(unit["extends"]) for (path, _), (_, unit) in units.items() if (unit["extends"] or [path])[0] != path}
    started = _started(files)
    profiled = {
        (dirname(path), name)
        for (path, name), (_, unit) in units.items()
        if unit["optional"] and _DEFAULT_COMPOSE.search(path)
    }
    for (path, name), (file, unit) in units.items():
        if (path, name) in bases and not _DEFAULT_COMPOSE.search(path):
            continue
        chain = [(file, unit)]
        while len(chain) < MAX_EXTENDS and (base := units.get(tuple(chain[-1][1]["extends"] or ()))):
            chain.append(base)
        optional = (
            path not in started or (dirname(path), name) in profiled or any(each["optional"] for _, each in chain)
        )
        for holder, each in chain:
            yield Description(
                holder, each, name, (name, *unit["hosts"]), _settings(holder, each["environment"]), optional
            )


def _started(files: Sequence[FileFacts]) -> set[str]:
    """What plain `docker compose up` starts is certain; other files' additions are opt-in."""
    includes = {file.path: file.settings["compose"]["includes"] for file in files}
    homes = {dirname(path) for path in includes if _DEFAULT_COMPOSE.search(path)}
    started = [
        path
        for path in includes
        if not ("" in homes and "/" in path)
        and (_DEFAULT_COMPOSE.search(path) or _OVERRIDE.search(path) or dirname(path) not in homes)
    ]
    for path in started:
        started += [each for each in includes.pop(path, ()) if each in includes]
    return set(started)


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
        for _, _, line in data["behind"][:1]:
            yield Description(file, bare_unit(INGRESS, (line, line)), INGRESS, (), (), optional=True)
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
            yield Description(
                file, unit, name, (*hosts, name), settings, optional, "" if name in hosts else unit["name"]
            )
