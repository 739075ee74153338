"""Chooses the production set-up among a project's deployment files, and sets apart what is only for development."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set
from enum import IntEnum
from posixpath import basename, dirname, join
from typing import NamedTuple

from attrs import evolve

from graphlin.core.system.addresses import parse_address
from graphlin.core.system.deployment.clusters import INGRESS
from graphlin.core.system.deployment.containers import store_of
from graphlin.core.system.deployment.duplicates import BACKGROUND, joined_duplicates
from graphlin.core.system.deployment.placement import ProjectLayout
from graphlin.core.system.deployment.rules import DeploymentNames, has_word
from graphlin.core.system.deployment.units import Unit, Use
from graphlin.core.system.packs.rules import matches
from graphlin.core.system.parts import Part
from graphlin.core.system.strings import words_in
from graphlin.core.system.technologies import Technologies, Technology, image_fits, image_name
from graphlin.model.graph import Kind
from graphlin.model.ids import NodeId

_DEVELOPMENT = re.compile(r"(^|[./_-])(dev|devel|develop|development|local|localdev|debug|devenv|gitpod)([./_-]|$)")
_ADD_ON = re.compile(r"(^|/)(contrib|community|extras?|add-?ons|tools|hack|demos?)/|[._-](demo|debug)\.ya?ml$")
_FOR_TESTS = re.compile(r"^test|(?<!la)tests?$")
_TEST_DATA = re.compile(r"(^|/)(test[-_]?data|fixtures)/")
_DEVELOPMENT_NAME = re.compile(r"[-_]dev$")
_PRODUCTION = re.compile(r"(^|[./_-])(prod|production|self-?host(ed|ing)?)([./_-]|$)")


class _Purpose(IntEnum):
    """What a *project*, which is a set of compose files or a manifest, is for. The lowest describes production best."""

    PRODUCTION = 0
    DEVELOPMENT = 1
    ADD_ON = 2


class _Container(NamedTuple):
    """The descriptions of one part, and what they show it to be."""

    units: list[Unit]
    store: Technology | None
    folder: str | None
    """The folder of the project's code that it runs, if it runs any."""


def production_groups(
    groups: Sequence[list[Unit]], layout: ProjectLayout, stores: Technologies, repository: str
) -> list[list[Unit]]:
    """Give each part's descriptions their `use`, and join those that describe one thing under different names."""
    containers = [_container(group, layout, stores) for group in groups]
    addressed = {host for group in groups for unit in group for host in _addressed(unit)}
    tools: list[_Container] = []
    others: list[_Container] = []
    alternatives = _alternative_engines(containers)
    for each in (it for it in containers if it.units[0].name not in alternatives):
        is_tool = _is_tool(each.units, layout.names, each.units[0].name in addressed) or _runs_on_test_data(each)
        (tools if is_tool or _is_test_store(each, containers) else others).append(each)
    setup = _Setup(others, layout, stores)
    result = joined_duplicates([units for each in others if (units := setup.described(each))], layout, stores)
    result = [_used(it, Use.DEVELOPMENT) if _is_needless_ingress(it, setup.is_compose) else it for it in result]
    for units, _, folder in tools:
        # A tool that is built from the product's code, such as a migration, must not take that code from the product.
        has_own_code = bool(folder) and _is_tool(
            [evolve(units[0], name=basename(folder or ""), ports=())], layout.names
        )
        result.append(_used(units, Use.DEVELOPMENT, runs_code=has_own_code))
    # What is left out must not take the name of a program, which may be drawn from its source.
    programs = {repository, *map(basename, layout.manifests)}
    return [
        each for each in result if each[0].runs_code or each[0].use is Use.PRODUCTION or each[0].name not in programs
    ]


def unneeded_parts(parts: Sequence[Part], connected: Set[tuple[Part, Part]]) -> list[Part]:
    """List the containers that the product does without: unused opt-in ones, and the stores inside other stores."""
    users: defaultdict[NodeId, list[Part]] = defaultdict(list)
    for user, part in connected:
        users[part.id] += () if user.for_development else (user,)

    def is_unneeded(part: Part) -> bool:
        if part.doubtful:
            return part.name != INGRESS and all(user.folder is None and user.doubtful for user in users[part.id])
        return bool(users[part.id]) and all(user.kind in (Kind.DATASTORE, Kind.QUEUE) for user in users[part.id])

    containers = (part for part in parts if part.deployed and part.folder is None)
    return [*filter(is_unneeded, containers)] if any(part.folder is not None for part in parts) else []


def _addressed(unit: Unit) -> list[str]:
    """The hosts in a container's settings."""
    return [parse_address(each.value).host for each in unit.settings if ":" in each.value]


def _container(units: list[Unit], layout: ProjectLayout, stores: Technologies) -> _Container:
    store = store_of(units, layout, stores)
    folder = None if store or not layout.modules else layout.folder(units)
    return _Container(units, store, folder if folder in layout.folders else None)


class _Setup:
    """The projects that describe production or, where none does, those that come nearest."""

    def __init__(self, containers: Sequence[_Container], layout: ProjectLayout, stores: Technologies) -> None:
        self._names = layout.names
        self._taken = {each.units[0].name for each in containers}
        self._engines = {each.store.name for each in containers if each.store and each.store.relational}
        units = [(unit, each) for each in containers for unit in each.units]
        applications = {unit.project for unit, each in units if _may_be_application(unit, each, stores)}
        has_code = layout.has_code("")
        self._purposes = {
            it.project: _purpose(it.project, it.project in applications or not has_code) for it, _ in units
        }
        programs = [unit for unit, each in units if each.folder is not None]
        self._trials = {*_trial_clusters(units, self._purposes)}
        self._purposes |= dict.fromkeys(self._trials, _Purpose.ADD_ON)
        best = min((self._purposes[unit.project] for unit in programs), default=None)
        self._chosen = {unit.project for unit in programs if self._purposes[unit.project] is best}
        self._chosen |= {project for project, purpose in self._purposes.items() if purpose is _Purpose.PRODUCTION}
        self._main = _main_projects([unit for unit in programs if unit.project in self._chosen])
        self._needed = {host for unit in programs for host in (*unit.needs, *_addressed(unit))}
        self._for_developers = {it.project for it in programs} - {
            it.project for it in programs if not _DEVELOPMENT_NAME.search(it.name)
        }
        self._needs_profile = all(unit.is_opt_in for unit in programs if unit.project in self._main)
        self._has_production = any(self._purposes[each] is _Purpose.PRODUCTION for each in applications)
        self.is_compose = any(unit.is_compose and unit.project in self._main for unit in programs)

    def described(self, container: _Container) -> list[Unit]:
        """A part's descriptions, the best first. There are none for another way to run the product's code."""
        units = sorted(
            map(self._settled, container.units), key=lambda it: (it.optional, it.project not in self._chosen)
        )
        if all(unit.project in self._trials for unit in units):
            return []
        purpose = min(self._purposes[unit.project] for unit in units)
        is_extra = purpose is not _Purpose.PRODUCTION or units[0].optional
        if is_extra and container.folder is None and _has_image(units, self._names.operations_images):
            return _used(units, Use.DEVELOPMENT)
        if units[0].project in self._chosen:
            is_spare = container.folder is None and not container.store and self._needed.isdisjoint(units[0].hosts)
            if is_spare and all(unit.project in self._for_developers for unit in units):
                return _used(units, Use.IF_USED)
            return _used(units, Use.DEVELOPMENT) if self._is_only_an_example(container) else units
        if not (store := container.store):
            return _used(units, Use.IF_USED) if container.folder is None else []
        is_emulator, has_rivals = store.needs_no_container, store.relational and len(self._engines) > 1
        is_named_for_development = _DEVELOPMENT.search(units[0].name) or units[0].name.endswith("dev")
        if (is_emulator or is_named_for_development) and store.name not in self._taken:
            self._taken.add(store.name)
            units = [evolve(unit, name=store.name, workload="") for unit in units]
        # Where nothing describes production, the stores that developers run are the best sign of those that it needs.
        is_sure = not (self._has_production or is_emulator or has_rivals or units[0].is_opt_in)
        return _used(units, Use.PRODUCTION if is_sure and purpose is _Purpose.DEVELOPMENT else Use.IF_USED)

    def _is_only_an_example(self, container: _Container) -> bool:
        """Whether nothing needs a container, such as a proxy, and only some alternatives in one folder have it."""
        first, own = container.units[0], {unit.project for unit in container.units}
        if container.folder is not None or container.store or not first.is_compose or self._needed & {*first.hosts}:
            return False
        lacking = (each for each in self._main - own if dirname(each) == dirname(first.project))
        return any(lacking) and not any(map(_PRODUCTION.search, own))

    def _settled(self, unit: Unit) -> Unit:
        if unit.project in self._main and unit.is_compose:
            return evolve(unit, optional=unit.is_opt_in and not self._needs_profile)
        return unit if unit.project in self._chosen else evolve(unit, optional=True)


def _may_be_application(unit: Unit, container: _Container, stores: Technologies) -> bool:
    """Whether a container may be the product. A compose file with none holds what a developer's own process needs."""
    is_client = bool(unit.needs) and not stores.helped_by(unit.image)
    return (
        container.folder is not None or not unit.is_compose or (not container.store and (is_client or bool(unit.build)))
    )


def _purpose(project: str, has_application: bool) -> _Purpose:
    if _PRODUCTION.search(project) and not _DEVELOPMENT.search(project):
        return _Purpose.PRODUCTION
    if _ADD_ON.search(project):
        return _Purpose.ADD_ON
    return _Purpose.PRODUCTION if has_application and not _DEVELOPMENT.search(project) else _Purpose.DEVELOPMENT


def _trial_clusters(units: Sequence[tuple[Unit, _Container]], purposes: Mapping[str, _Purpose]) -> Iterator[str]:
    """List the compose projects that run several copies of a program which a project in a folder above runs once."""
    copies: defaultdict[tuple[str, str], list[Unit]] = defaultdict(list)
    for unit, container in units:
        if unit.is_compose and container.folder is not None:
            copies[unit.project, container.folder].append(unit)
    for (project, folder), own in copies.items():
        if len(own) < 2 or _PRODUCTION.search(project) or len({(it.image, it.build, it.command) for it in own}) > 1:
            continue
        # Copies bear one name with different endings. Those with `worker` and the like there have different work.
        are_copies = len({words_in(it.name)[:1] for it in own}) == 1 and not any(
            BACKGROUND.search(it.name) for it in own
        )
        single = (other for (other, code), theirs in copies.items() if code == folder and len(theirs) == 1)
        homes = {dirname(other) for other in single if purposes[other] is _Purpose.PRODUCTION} - {dirname(project)}
        if are_copies and any(project.startswith(join(home, "")) for home in homes):
            yield project


def _alternative_engines(containers: Sequence[_Container]) -> set[str]:
    """Name the SQL servers that one program's compose file offers as a choice: three or more, with none selected."""
    programs = [unit for each in containers if each.folder is not None for unit in each.units]
    servers = [unit for each in containers if each.store and each.store.relational for unit in each.units]
    names = {unit.name for unit in servers if unit.is_compose and unit.name == image_name(unit.image)}
    if len(programs) != 1 or len(names) < 3 or len(names) != len(servers):
        return set()
    values = (setting.value for each in containers if not each.store for it in each.units for setting in it.settings)
    return names if names.isdisjoint(word for value in values for word in words_in(value)) else set()


def _runs_on_test_data(container: _Container) -> bool:
    """Whether someone else's program, such as a proxy, is set up only by files that are kept for tests."""
    mounts = [unit.mounts.values() for unit in container.units]
    is_foreign = container.folder is None and not container.store
    return is_foreign and all(each and all(map(_TEST_DATA.search, each)) for each in mounts)


def _is_test_store(container: _Container, containers: Sequence[_Container]) -> bool:
    """Whether a store has a name such as `pgtest` or `testdb`, beside another of its engine that has none."""
    names = [each.units[0].name for each in containers if container.store and each.store is container.store]
    return bool(_FOR_TESTS.search(container.units[0].name)) and not all(map(_FOR_TESTS.search, names))


def _main_projects(programs: Sequence[Unit]) -> set[str]:
    """The projects that run the programs by default or, if there are none, the likeliest of the others."""
    if default := {unit.project for unit in programs if not unit.is_variant}:
        return default
    sizes = Counter(unit.project for unit in programs if unit.is_compose)
    return {*sorted(sizes, key=lambda it: (not _PRODUCTION.search(it), it.count("/"), -sizes[it], len(it), it))[:1]}


def _is_tool(units: Sequence[Unit], names: DeploymentNames, is_addressed: bool = False) -> bool:
    """Whether a container is a developer's tool or runs only once, whichever file describes it."""
    first = units[0]
    name = first.name.rpartition("/")[2].lower()
    may_serve = not first.is_compose or any(it.ports for it in units) or has_word(name, ("service", "api", "worker"))
    return (
        first.runs_once
        or _has_image(units, names.development_images)
        or matches(name, names.development_services)
        or (not (may_serve or is_addressed) and has_word(name, names.one_off_services))
        or all(it.profiles and all(has_word(each, names.development_profiles) for each in it.profiles) for it in units)
    )


def _has_image(units: Sequence[Unit], patterns: tuple[str, ...]) -> bool:
    """Whether a container's image fits, or else its name, as where it is built from a `maildev.Dockerfile`."""
    return image_fits(units[0].image, patterns) or image_fits(units[0].name, patterns)


def _is_needless_ingress(units: Sequence[Unit], has_compose: bool) -> bool:
    """Whether this is the cluster's proxy, and it has no requests to divide or the cluster is only an alternative."""
    targets = {host.partition(".")[0] for unit in units for host in unit.targets}
    return units[0].name == INGRESS and bool(targets) and (has_compose or len(targets) == 1)


def _used(units: Sequence[Unit], use: Use, runs_code: bool = False) -> list[Unit]:
    first, *rest = (evolve(unit, use=use, runs_code=runs_code) for unit in units)
    return [evolve(first, optional=first.optional if use is Use.DEVELOPMENT else first.is_opt_in), *rest]
