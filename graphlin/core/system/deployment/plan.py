"""Works out the system's parts (services, stores and brokers), each with its code and its settings."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from posixpath import basename, dirname, join

from attrs import evolve, field, frozen

from graphlin.core.extract.mentions import mention_key
from graphlin.core.facts.file import FileFacts
from graphlin.core.link.nodes import folders_of, is_module
from graphlin.core.link.project import Headings
from graphlin.core.system.deployment.containers import deployed_part
from graphlin.core.system.deployment.descriptions import describe
from graphlin.core.system.deployment.implied import PartJoiner
from graphlin.core.system.deployment.own_images import ProgramLayout
from graphlin.core.system.deployment.placement import ProjectLayout
from graphlin.core.system.deployment.production import production_groups
from graphlin.core.system.deployment.profiles import file_settings, settings_files
from graphlin.core.system.deployment.programs import is_tool
from graphlin.core.system.deployment.settings import SETTINGS
from graphlin.core.system.deployment.units import Unit
from graphlin.core.system.file_context import ProgramStart
from graphlin.core.system.packs.rules import RuleSet, matches
from graphlin.core.system.parts import Part, Setting
from graphlin.core.system.technologies import Technologies
from graphlin.model.graph import Kind


@frozen
class DeploymentPlan:
    """The parts of the system, and what the recognisers need to know of each."""

    parts: Sequence[Part] = ()
    modules: Sequence[str] = ()
    """The paths of the product's modules, which leave out tests and examples."""
    configuration: Sequence[FileFacts] = ()
    settings: Mapping[Part, Mapping[str, Setting]] = field(factory=dict)
    """What each part's own settings files say."""
    details: Mapping[Part, Mapping[str, str]] = field(factory=dict)
    mentions: frozenset[int] = frozenset()
    """The keys of the variables and hosts whose mention in a file can change what is drawn."""
    units: Mapping[Part, Sequence[Unit]] = field(factory=dict)
    """What the deployment files say of each part that they name."""
    deciding_mentions: frozenset[int] = frozenset()
    """The keys of the variables whose mention in a file can change the parts themselves."""


def make_plan(
    files: Headings, paths: Iterable[str], programs: Sequence[ProgramStart], route_files: Sequence[str], rules: RuleSet
) -> DeploymentPlan:
    """Find the system's parts: first those that deployment files name, then those that the code implies.

    `paths` are those of the product's files, which leave out tests and examples.
    """
    product = [files[path] for path in sorted(paths)]
    modules = [file.path for file in product if is_module(file)]
    configuration = [file for file in product if file.settings]
    described, technologies = describe(configuration, rules), rules.derived(Technologies)
    everything = [unit for group in described for unit in group]
    layout = ProgramLayout(
        files, [files[path] for path in modules], configuration, everything, programs, route_files, rules
    )
    groups = _joined_by_code([each for group in described for each in _split(group, layout, technologies)], layout)
    groups = production_groups(groups, layout, technologies, files.name)
    deployed = {deployed_part(group, layout, technologies): group for group in groups}
    joined = PartJoiner(layout).complete(deployed)
    parts = [part for part, _ in joined]
    parts = [part if part.folder is None else _with_projects(part, part.folder, layout) for part in parts]
    homes = {part.folder for part in parts}

    def home_of(path: str) -> str:
        return next((folder for folder in folders_of(path) if folder in homes), "")

    languages: dict[str | None, Counter[str | None]] = {home: Counter() for home in (*homes, "")}
    for path in modules if parts else ():
        languages[home_of(path)][files[path].language] += 1
    frameworks = {home_of(program.origin.path): program.technology for program in reversed(programs)}
    of_libraries = {layout.project_of(program.origin.path): program.technology for program in reversed(programs)}
    for part in parts:
        for library in (each for each in part.libraries if each in of_libraries and each not in homes):
            frameworks.setdefault(part.folder or "", of_libraries[library])
    units = {
        part: [each if part.name == container.name else evolve(each, labels=()) for each in deployed[container]]
        for part, (_, container) in zip(parts, joined, strict=True)
        if container
    }
    readable = [file for file, _ in SETTINGS.each(configuration)]
    settings = {}
    for part in parts:
        platform = "kubernetes" if part in units and not units[part][0].is_compose else ""
        own = settings_files(part, readable, home_of)
        settings[part] = file_settings(part, own, layout.names.profile_variables, platform)
    details = {
        part: _details(part, languages[part.folder], frameworks.get(part.folder or "", ""), layout) for part in parts
    }
    variables = (mention_key(setting.name) for part in parts for setting in part.environment.values())
    hosts = (mention_key(host, is_host=True) for part in parts for host in part.hosts)
    mentions, deciding = frozenset({*variables, *hosts}), frozenset(layout.variables)
    return DeploymentPlan(parts, modules, configuration, settings, details, mentions, units, deciding)


def _with_projects(part: Part, folder: str, layout: ProjectLayout) -> Part:
    """Note which other projects are built into a part, and which only lie within its folder."""
    inner = (each for each in layout.manifests if each != folder and each.startswith(join(folder, "")))
    apart = (each for each in inner if part.kind is Kind.CLIENT or is_tool(each.removeprefix(folder), layout))
    others = (each for each in apart if not (folder and matches(basename(each), layout.names.shell_folders)))
    return evolve(part, libraries=layout.libraries(folder), inner_projects=tuple(others))


def _split(group: list[Unit], layout: ProjectLayout, technologies: Technologies) -> list[list[Unit]]:
    """Split compose services that share a name, such as `web`, if their projects give them other code or stores."""
    built = [dirname(each.file.path) for each in group if each.build and each.build.context == dirname(each.file.path)]
    stores = {dirname(each.file.path): technologies.of_image(each.image) for each in group if each.is_compose}
    has_rivals = len({*stores.values()} - {None}) > 1 and not any(each.optional for each in group)
    homes = [*stores] if has_rivals else [home for home in built if home in layout.manifests]
    if len({*homes}) < 2 or {dirname(each.file.path) for each in group} != {*homes} or "" in homes:
        return [group]
    return [
        [evolve(each, name=f"{home}/{each.name}") for each in group if dirname(each.file.path) == home]
        for home in dict.fromkeys(homes)
    ]


def _joined_by_code(groups: list[list[Unit]], layout: ProjectLayout) -> list[list[Unit]]:
    """Join a compose service and a Kubernetes workload of different names if only those two run a folder's code."""
    by_folder: dict[str | None, list[list[Unit]]] = {}
    for group in groups:
        if not all(each.optional for each in group):
            by_folder.setdefault(layout.folder(group), []).append(group)
    for folder, sharing in by_folder.items():
        formats = [{each.is_compose for each in group} for group in sharing]
        if folder is not None and formats == [{True}, {False}]:
            sharing[0] += sharing[1]
            groups = [group for group in groups if group is not sharing[1]]
    return groups


def _details(part: Part, languages: Counter[str | None], framework: str, layout: ProjectLayout) -> dict[str, str]:
    if part.folder is None:
        return {"technology": part.technology} if part.technology else {}
    ranked = sorted(languages, key=lambda name: (name in layout.names.script_languages, -languages[name], name))
    technology = framework if part.kind is Kind.SERVICE and part.serves and framework else part.technology
    details = {"technology": technology, "language": ranked[0] if ranked else ""}
    return {key: value for key, value in details.items() if value}
