"""Gathers every description of each deployed part, from all compose files and Kubernetes manifests."""

import re
from collections.abc import Iterator, Sequence
from posixpath import commonpath, dirname

from attrs import frozen

from graphlin.core.facts.file import FileFacts
from graphlin.core.link.nodes import cite, folders_of
from graphlin.core.system.deployment.compose import COMPOSE
from graphlin.core.system.deployment.kubernetes import INGRESS, KUBERNETES
from graphlin.core.system.deployment.rules import DeploymentNames, has_word
from graphlin.core.system.deployment.units import Environment, Unit
from graphlin.core.system.packs.rules import RuleSet, matches
from graphlin.core.system.parts import Setting
from graphlin.core.system.technologies import Technologies, image_name
from graphlin.model.graph import Basis

MAX_EXTENDS = 10
_DEFAULT_COMPOSE = re.compile(r"(^|/)(docker-)?compose\.ya?ml$")
_OVERRIDE = re.compile(r"\.override\.ya?ml$")
_FOR_TESTS = re.compile(r"(^|[./_-])(tests?|ci|e2e|integration)[._-][^/]*$")
_ADD_ON = re.compile(r"(^|/)(overlays|extras?|add-?ons|optional|contrib|training|tutorials?)/")
_ROLE_SUFFIX = re.compile(r"-(deployment|deploy|depl|statefulset|v\d+)$")


@frozen
class PartDescription:
    """What one compose file or Kubernetes manifest says about one part."""

    file: FileFacts
    unit: Unit
    name: str
    """The unit's name without a suffix such as `-deployment`, which its folder and its other descriptions lack."""
    hosts: tuple[str, ...]
    settings: tuple[Setting, ...]
    optional: bool
    workload: str = ""
    """The unit's full name in Kubernetes, if no Service has the name without the suffix."""

    @property
    def is_compose(self) -> bool:
        return COMPOSE.data(self.file) is not None


def describe(configuration: Sequence[FileFacts], rules: RuleSet) -> list[list[PartDescription]]:
    """Collect what all deployment files say, as one list for each part with its most authoritative entry first."""
    technologies, names = rules.derived(Technologies), rules.joined(DeploymentNames)
    groups: dict[str, list[PartDescription]] = {}
    composed: dict[str, set[str]] = {}
    """The names of compose's parts, by image."""
    descriptions = (*_from_compose(configuration), *_from_kubernetes(configuration, names.cluster_namespaces))
    for description in sorted(descriptions, key=lambda each: each.optional):
        name = description.name
        if name not in groups:
            name = _same_part(description, groups, composed, technologies)
        groups.setdefault(name, []).append(description)
        if description.is_compose and description.unit.image:
            composed.setdefault(image_name(description.unit.image), set()).add(name)
    return [group for name, group in groups.items() if not has_word(name, names.test_services)]


def _same_part(
    description: PartDescription,
    groups: dict[str, list[PartDescription]],
    composed: dict[str, set[str]],
    technologies: Technologies,
) -> str:
    """Name the part that a description is about: a known one with the same host name or image, or else a new one."""

    def is_elsewhere(name: str) -> bool:
        return name in groups and all(each.file is not description.file for each in groups[name])

    if by_host := next(filter(is_elsewhere, description.hosts), None):
        return by_host
    image = "" if description.is_compose else image_name(description.unit.image)
    by_image = [
        name for name in composed.get(image, ()) if name in groups and all(each.is_compose for each in groups[name])
    ]
    is_telling = len(by_image) == 1 and (
        technologies.of_image(image) or groups[by_image[0]][0].unit.command == description.unit.command
    )
    return by_image[0] if is_telling else description.name


def _settings(file: FileFacts, environment: Environment) -> tuple[Setting, ...]:
    return tuple(
        Setting(name, value, cite(file, line, line, Basis.CONFIGURED)) for name, (value, line) in environment.items()
    )


def _from_compose(configuration: Sequence[FileFacts]) -> Iterator[PartDescription]:
    files = {file: data for file, data in COMPOSE.each(configuration) if not _FOR_TESTS.search(file.path)}
    ordered = sorted(files, key=lambda file: (file.path.count("/"), not _OVERRIDE.search(file.path), file.path))
    units = {(file.path, unit.name): (file, unit) for file in ordered for unit in files[file].units}
    bases = {unit.extends for (path, _), (_, unit) in units.items() if unit.extends and unit.extends[0] != path}
    started = _started({file.path: data.includes for file, data in files.items()})
    in_default = ((path, unit) for (path, _), (_, unit) in units.items() if _DEFAULT_COMPOSE.search(path))
    profiled = {(dirname(path), unit.name) for path, unit in in_default if unit.optional}
    for (path, name), (file, unit) in units.items():
        if (path, name) in bases and not _DEFAULT_COMPOSE.search(path):
            continue
        chain = [(file, unit)]
        while len(chain) < MAX_EXTENDS and (base := chain[-1][1].extends) and base in units:
            chain.append(units[base])
        optional = path not in started or (dirname(path), name) in profiled or any(each.optional for _, each in chain)
        for holder, each in chain:
            settings = _settings(holder, each.environment)
            yield PartDescription(holder, each, name, (name, *unit.hosts), settings, optional)


def _started(includes: dict[str, list[str]]) -> set[str]:
    """The compose files that a plain `docker compose up` loads, given what each includes. The others are opt-in."""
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


def _from_kubernetes(configuration: Sequence[FileFacts], clusters_own: tuple[str, ...]) -> Iterator[PartDescription]:
    files = dict(KUBERNETES.each(configuration))
    components = {dirname(file.path) for file, data in files.items() if data.is_component}
    services = [(name, selector) for data in files.values() for name, selector in data.services if selector]

    def config_map(name: str, user: FileFacts) -> list[Setting]:
        """List the settings in the ConfigMaps of this name. Those nearest to the file `user` come last, and win."""
        holders = [file for file, data in reversed(files.items()) if name in data.maps]
        holders.sort(key=lambda file: len(commonpath([file.path, user.path])))
        return [each for file in holders for each in _settings(file, files[file].maps[name])]

    for file, data in files.items():
        is_add_on = _ADD_ON.search(file.path) is not None or not components.isdisjoint(folders_of(file.path))
        for _, line in data.backends[:1]:
            yield PartDescription(file, Unit(INGRESS, (line, line)), INGRESS, (), (), optional=True)
        for workload in data.workloads:
            unit, labels = workload.unit, workload.labels.items()
            hosts = sorted({name for name, selector in services if selector.items() <= labels})
            keyed = [
                Setting(variable, each.value, each.evidence)
                for variable, (name, key) in workload.keys.items()
                for each in config_map(name, file)
                if each.name == key
            ]
            whole = [each for name in workload.whole_maps for each in config_map(name, file)]
            settings = (*whole, *keyed, *_settings(file, unit.environment))
            name = _ROLE_SUFFIX.sub("", unit.name)
            optional = is_add_on or unit.optional or matches(workload.namespace, clusters_own)
            full_name = "" if name in hosts else unit.name
            yield PartDescription(file, unit, name, (*hosts, name), settings, optional, full_name)
