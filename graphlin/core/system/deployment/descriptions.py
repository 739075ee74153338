"""Gathers every description of each deployed part, from all compose files and Kubernetes manifests."""

from collections.abc import Sequence
from itertools import combinations

from attrs import evolve

from graphlin.core.facts.file import FileFacts
from graphlin.core.system.deployment.clusters import Cluster, may_share_namespace
from graphlin.core.system.deployment.compose_projects import compose_units
from graphlin.core.system.deployment.rules import DeploymentNames, has_word
from graphlin.core.system.deployment.units import Unit
from graphlin.core.system.packs.rules import RuleSet
from graphlin.core.system.technologies import Technologies, image_name


def describe(configuration: Sequence[FileFacts], rules: RuleSet) -> list[list[Unit]]:
    """Collect what all deployment files say, as one list for each part with its most authoritative entry first."""
    technologies, names = rules.derived(Technologies), rules.joined(DeploymentNames)
    groups: dict[str, list[Unit]] = {}
    composed: dict[str, set[str]] = {}
    """The names of compose's parts, by image."""
    workloads = _told_apart(list(Cluster(configuration).units(names.cluster_namespaces, technologies)), technologies)
    for unit in sorted((*compose_units(configuration), *workloads), key=lambda each: each.optional):
        name = unit.name if unit.name in groups else _same_part(unit, groups, composed, technologies)
        groups.setdefault(name, []).append(unit)
        if unit.is_compose and unit.image:
            composed.setdefault(image_name(unit.image), set()).add(name)
    return [group for name, group in groups.items() if not has_word(name.rpartition("/")[2], names.test_services)]


def _same_part(
    unit: Unit, groups: dict[str, list[Unit]], composed: dict[str, set[str]], technologies: Technologies
) -> str:
    """Name the part that a unit describes: a known one with the same host name or image, or else a new one."""

    def is_elsewhere(name: str) -> bool:
        return name in groups and all(
            each.file is not unit.file and may_share_namespace(each.namespaces, unit.namespaces)
            for each in groups[name]
        )

    if by_host := next(filter(is_elsewhere, unit.hosts), None):
        return by_host
    image = "" if unit.is_compose else image_name(unit.image)
    by_image = [name for name in composed.get(image, ()) if all(each.is_compose for each in groups[name])]
    is_telling = len(by_image) == 1 and (technologies.of_image(image) or groups[by_image[0]][0].command == unit.command)
    return by_image[0] if is_telling else unit.name


def _told_apart(units: list[Unit], technologies: Technologies) -> list[Unit]:
    """Put the namespace before each name that different workloads bear, as in `billing/db`.

    Namespaces such as `staging` and `production`, which share a base or run the same programs, keep their names.
    """
    spaces: dict[frozenset[str], dict[str, Unit]] = {}
    for unit in units:
        if "" not in unit.namespaces and unit.image:
            spaces.setdefault(unit.namespaces, {})[unit.name] = unit
    shared = [each for each in spaces if len(each) > 1]
    clashing: set[str] = set()
    for (one, mine), (other, theirs) in combinations(spaces.items(), 2):
        is_apart = one.isdisjoint(other) and all(each.isdisjoint(one) or each.isdisjoint(other) for each in shared)
        pairs = [(mine[name], theirs[name]) for name in mine.keys() & theirs.keys()] if is_apart else []
        are_alike = all(a.image == b.image and a.file is not b.file for a, b in pairs)
        if not are_alike or all(technologies.of_image(a.image) for a, _ in pairs):
            clashing.update(a.name for a, _ in pairs)

    def qualified(unit: Unit) -> Unit:
        namespace = min(unit.namespaces)
        return evolve(unit, name=f"{namespace}/{unit.name}", workload=unit.workload and f"{namespace}/{unit.workload}")

    return [qualified(unit) if unit.name in clashing and "" not in unit.namespaces else unit for unit in units]
