"""Works out the system's parts (services, stores and brokers), each with its code and its settings."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from posixpath import basename, dirname

from attrs import evolve, field, frozen

from graphlin.core.extract.mentions import mention_key
from graphlin.core.facts.file import FileFacts
from graphlin.core.facts.origin import is_product
from graphlin.core.link.nodes import cite, folders_of, is_module
from graphlin.core.link.project import Headings
from graphlin.core.system.addresses import is_address_setting
from graphlin.core.system.deployment.descriptions import PartDescription, describe
from graphlin.core.system.deployment.dockerfiles import Dockerfile
from graphlin.core.system.deployment.implied import implied_parts
from graphlin.core.system.deployment.placement import ProjectLayout
from graphlin.core.system.deployment.rules import has_word, project_type
from graphlin.core.system.deployment.settings import SERVED, SETTINGS
from graphlin.core.system.deployment.units import operands
from graphlin.core.system.file_context import ProgramStart
from graphlin.core.system.packs.rules import RuleSet
from graphlin.core.system.parts import Part, Setting
from graphlin.core.system.strings import HOLE, interpolated, plain, setting_key
from graphlin.core.system.technologies import Technologies, image_name
from graphlin.model.graph import Basis, Kind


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


def make_plan(files: Headings, programs: Sequence[ProgramStart], rules: RuleSet) -> DeploymentPlan:
    """Find the system's parts: first those that deployment files name, then those that the code implies."""
    product = [files[path] for path in sorted(files) if is_product(path)]
    modules = [file.path for file in product if is_module(file)]
    configuration = [file for file in product if file.settings]
    layout = ProjectLayout([files[path] for path in modules], configuration, files.name, rules)
    groups = [each for group in describe(configuration, rules) for each in _split_by_code(group, layout)]
    parts = [_deployed(group, layout, rules.derived(Technologies)) for group in _joined_by_code(groups, layout)]
    for part in implied_parts(files, layout, programs, parts):
        is_taken = any(other.name == part.name for other in parts)
        named = evolve(part, name=f"{part.folder or 'root'}/{part.name}") if is_taken else part
        parts.append(_with_image(named, layout.dockerfile((), part.folder)))
    parts = [part if part.folder is None else evolve(part, libraries=layout.libraries(part.folder)) for part in parts]
    homes = {part.folder for part in parts}

    def home_of(path: str) -> str:
        return next((folder for folder in folders_of(path) if folder in homes), "")

    languages: dict[str | None, Counter[str | None]] = {home: Counter() for home in (*homes, "")}
    for path in modules if parts else ():
        languages[home_of(path)][files[path].language] += 1
    frameworks = {home_of(program.origin.path): program.technology for program in reversed(programs)}
    settings_files = [file for file, _ in SETTINGS.each(configuration)]
    settings = {part: _settings(part, _files_of(part, settings_files, home_of), layout) for part in parts}
    details = {
        part: _details(part, languages[part.folder], frameworks.get(part.folder or "", ""), layout) for part in parts
    }
    variables = (mention_key(setting.name) for part in parts for setting in part.environment.values())
    hosts = (mention_key(host, is_host=True) for part in parts for host in part.hosts)
    return DeploymentPlan(parts, modules, configuration, settings, details, frozenset({*variables, *hosts}))


def _split_by_code(group: list[PartDescription], layout: ProjectLayout) -> list[list[PartDescription]]:
    """Split descriptions that share a service name, such as `web`, if they build the code of different projects."""
    contexts = (each.unit.context for each in group if each.unit.context == dirname(each.file.path))
    homes = [context for context in contexts if context in layout.manifests]
    if len({*homes}) < 2 or {dirname(each.file.path) for each in group} != {*homes} or "" in homes:
        return [group]
    return [
        [evolve(each, name=f"{home}/{each.name}") for each in group if dirname(each.file.path) == home]
        for home in dict.fromkeys(homes)
    ]


def _joined_by_code(groups: list[list[PartDescription]], layout: ProjectLayout) -> list[list[PartDescription]]:
    """Join a compose service and a Kubernetes workload of different names if only those two run a folder's code."""
    by_folder: dict[str | None, list[list[PartDescription]]] = {}
    for group in groups:
        if not all(each.optional for each in group):
            by_folder.setdefault(layout.folder(group), []).append(group)
    for folder, sharing in by_folder.items():
        formats = [{each.is_compose for each in group} for group in sharing]
        if folder is not None and formats == [{True}, {False}]:
            sharing[0] += sharing[1]
            groups = [group for group in groups if group is not sharing[1]]
    return groups


def _deployed(group: Sequence[PartDescription], layout: ProjectLayout, technologies: Technologies) -> Part:
    certain = [each for each in group if not each.optional] or group
    image = next((each.unit.image for each in certain if each.unit.image), "")
    folder = None if technologies.of_image(image) else layout.folder(group)
    dockerfile = layout.dockerfile(group, folder)
    store = technologies.of_image(image) or technologies.of_image(dockerfile[1].image if dockerfile else "")
    store = store or (technologies.of_image(group[0].name) if folder is None else None)
    store = None if has_word(group[0].name, layout.names.tool_services) else store
    environment: dict[str, Setting] = {}
    for setting in (setting for each in certain for setting in reversed(each.settings)):
        known = environment.get(key := setting_key(setting.name))
        if known is None or known.value == HOLE:
            environment[key] = setting
    part = Part(
        Kind(store.kind) if store else Kind.SERVICE,
        group[0].workload or group[0].name,
        tuple(cite(each.file, *each.unit.lines, Basis.CONFIGURED) for each in certain),
        store.name if store else image_name(image) if folder is None else "",
        doubtful=certain[0].optional,
        deployed=True,
        has_hidden_settings=any(each.unit.has_hidden_settings for each in certain)
        or any(_is_handed_in(each) for each in environment.values()),
        hosts=tuple(dict.fromkeys(host.lower() for each in group for host in each.hosts)),
        ports=tuple(port for each in certain for port in each.unit.ports),
        folder=None if store else folder,
        command=next((each.unit.command for each in certain if each.unit.command), ""),
        environment=environment,
        needs={
            host.lower(): cite(each.file, line, line, Basis.CONFIGURED)
            for each in reversed(certain)
            for host, line in each.unit.needs.items()
        },
        mounts=tuple(mount for each in certain for mount in each.unit.mounts),
    )
    if store or folder is None:
        return part
    part, manifest = _with_image(part, dockerfile), layout.manifest(folder)
    starts = operands(manifest.start_command or "") if "start" in part.command.split() else ""
    entries = layout.entries(folder, group[0].name, f"{part.command} {starts}")
    entries = entries or layout.entries(folder, group[0].name, dockerfile[1].built if dockerfile else "")
    return evolve(part, entries=entries, technology=project_type(manifest, layout.rules).technology)


def _is_handed_in(setting: Setting) -> bool:
    """Whether a setting names an address but leaves its value to whoever deploys, as `DB_URL=${DB_URL}` does."""
    return is_address_setting(setting.name, "") and plain(interpolated(setting.value)) in (HOLE, "")


def _with_image(part: Part, dockerfile: tuple[FileFacts, Dockerfile] | None) -> Part:
    """Fill in from a part's Dockerfile what the deployment does not set."""
    if dockerfile is None:
        return part
    file, data = dockerfile
    defaults = _keyed(file, ((name, value, line) for name, (value, line) in data.environment.items()))
    home = dirname(file.path)
    return evolve(
        part,
        environment=defaults | dict(part.environment),
        command=part.command or data.command,
        ports=part.ports if part.deployed else tuple(data.ports),
        mounts=(*part.mounts, home) if home and home != part.folder else part.mounts,
    )


def _keyed(file: FileFacts, entries: Iterable[tuple[str, str, int]]) -> dict[str, Setting]:
    return {
        setting_key(name): Setting(name, value, cite(file, line, line, Basis.CONFIGURED))
        for name, value, line in entries
    }


def _files_of(part: Part, files: Sequence[FileFacts], home_of: Callable[[str], str]) -> list[FileFacts]:
    """List a part's settings files: its own, then those that a Spring Cloud configuration server gives it."""
    served = [file for file in files if basename(file.path).partition(".")[0] == part.name]
    common = [file for file in files for each in served if file.path == f"{dirname(each.path)}/application.yml"]
    own = [file for file in files if home_of(file.path) == part.folder and not SERVED.search(file.path)]
    return [*own, *common, *served]


def _settings(part: Part, files: Sequence[FileFacts], layout: ProjectLayout) -> dict[str, Setting]:
    """Merge the settings that these files give a part, using only its active profiles, such as `production`."""

    def of_profiles(profiles: Sequence[str]) -> dict[str, Setting]:
        found: dict[str, Setting] = {}
        for profile in profiles:
            for file, entries in SETTINGS.each(files):
                found |= _keyed(file, entries.get(profile, ()))
        return found

    base = of_profiles([""])
    chosen = base | dict(part.environment)
    keys = map(setting_key, layout.names.profile_variables)
    active = [name for key in keys if key in chosen for name in chosen[key].value.lower().split(",")]
    return base | of_profiles(active or ["default", "development", *(["production"] if part.deployed else [])])


def _details(part: Part, languages: Counter[str | None], framework: str, layout: ProjectLayout) -> dict[str, str]:
    if part.folder is None:
        return {"technology": part.technology} if part.technology else {}
    ranked = sorted(languages, key=lambda name: (name in layout.names.script_languages, -languages[name], name))
    technology = framework if part.kind is Kind.SERVICE and framework else part.technology
    details = {"technology": technology, "language": ranked[0] if ranked else ""}
    return {key: value for key, value in details.items() if value}
