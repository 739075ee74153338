"""The parts of the system, each with its code and its settings."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from posixpath import basename, dirname

from attrs import evolve, field, frozen

from graphlin.core.extract.mentions import mention_key
from graphlin.core.facts.file import FileFacts
from graphlin.core.facts.origin import is_product
from graphlin.core.link.nodes import cite, folders_of, is_module
from graphlin.core.link.project import ProjectFacts
from graphlin.core.system.addresses import is_address_setting
from graphlin.core.system.deployment.descriptions import Description, describe
from graphlin.core.system.deployment.implied import implied_parts
from graphlin.core.system.deployment.placement import Layout
from graphlin.core.system.deployment.settings import SERVED
from graphlin.core.system.file_context import Program
from graphlin.core.system.packs.rule_set import RuleSet
from graphlin.core.system.parts import Part, Setting
from graphlin.core.system.strings import HOLE, interpolated, plain, setting_key
from graphlin.core.system.technologies import Technologies, image_name
from graphlin.model.graph import Basis, Kind

_CHORE = re.compile(r"(^|[_-])(init|setup|seed|populate|migrat\w+|backup|create\w*|cli|client)($|[_-])")
"""A store's image also carries its tools."""
_PROFILE_VARIABLES = ("springprofilesactive", "aspnetcoreenvironment", "dotnetenvironment")


@frozen
class Plan:
    parts: Sequence[Part] = ()
    modules: Sequence[str] = ()
    """The product's: no tests or examples."""
    configuration: Sequence[FileFacts] = ()
    settings: Mapping[Part, Mapping[str, Setting]] = field(factory=dict)
    """Those of each part's own settings files."""
    details: Mapping[Part, Mapping[str, str]] = field(factory=dict)
    mentions: frozenset[int] = frozenset()
    """The variables and hosts whose mention in a file matters."""


def make_plan(files: ProjectFacts, programs: Sequence[Program], rules: RuleSet) -> Plan:
    technologies = rules.derived(Technologies)
    product = [files.facts[path] for path in sorted(files.facts) if is_product(path)]
    modules = [file.path for file in product if is_module(file)]
    configuration = [file for file in product if file.settings]
    layout = Layout(modules, configuration, files.name)
    groups = [each for group in describe(configuration, technologies) for each in _split_by_code(group, layout)]
    parts = [_deployed(group, layout, technologies) for group in _joined_by_code(groups, layout)]
    for part in implied_parts(files, layout, programs, parts):
        is_taken = any(other.name == part.name for other in parts)
        parts.append(
            _with_image(
                evolve(part, name=f"{part.folder or 'root'}/{part.name}") if is_taken else part,
                layout.dockerfile((), part.folder),
            )
        )
    parts = [part if part.folder is None else evolve(part, libraries=layout.libraries(part.folder)) for part in parts]
    homes = {part.folder for part in parts}

    def home_of(path: str) -> str:
        return next((folder for folder in folders_of(path) if folder in homes), "")

    languages: dict[str | None, Counter[str | None]] = {home: Counter() for home in (*homes, "")}
    for path in modules if parts else ():
        languages[home_of(path)][files.facts[path].language] += 1
    frameworks = {home_of(program.origin.path): program.technology for program in reversed(programs)}
    settings_files = [file for file in configuration if "settings" in file.settings]
    settings = {part: _settings(part, _files_of(part, settings_files, home_of)) for part in parts}
    details = {part: _details(part, languages[part.folder], frameworks.get(part.folder or "", "")) for part in parts}
    variables = (mention_key(setting.name) for part in parts for setting in part.environment.values())
    hosts = (mention_key(host, is_host=True) for part in parts for host in part.hosts)
    return Plan(parts, modules, configuration, settings, details, frozenset({*variables, *hosts}))


def _split_by_code(group: list[Description], layout: Layout) -> list[list[Description]]:
    """Projects side by side may each have a compose file that builds a service of one name. Those are several parts."""
    homes = [
        dirname(each.file.path)
        for each in group
        if each.unit["context"] == dirname(each.file.path) and each.unit["context"] in layout.manifests
    ]
    if len({*homes}) < 2 or {dirname(each.file.path) for each in group} != {*homes} or "" in homes:
        return [group]
    return [
        [evolve(each, name=f"{home}/{each.name}") for each in group if dirname(each.file.path) == home]
        for home in dict.fromkeys(homes)
    ]


def _joined_by_code(groups: list[list[Description]], layout: Layout) -> list[list[Description]]:
    """Compose and Kubernetes may name one service differently. If each runs a folder once, that is the same part."""
    by_folder: dict[str | None, list[list[Description]]] = {}
    for group in groups:
        if not all(each.optional for each in group):
            by_folder.setdefault(layout.folder(group), []).append(group)
    for folder, sharing in by_folder.items():
        formats = [{"compose" in each.file.settings for each in group} for group in sharing]
        if folder is not None and formats == [{True}, {False}]:
            sharing[0] += sharing[1]
            groups = [group for group in groups if group is not sharing[1]]
    return groups


def _deployed(group: Sequence[Description], layout: Layout, technologies: Technologies) -> Part:
    certain = [each for each in group if not each.optional] or group
    image = next((each.unit["image"] for each in certain if each.unit["image"]), "")
    folder = None if technologies.of_image(image) else layout.folder(group)
    dockerfile = layout.dockerfile(group, folder)
    store = technologies.of_image(image) or technologies.of_image(
        dockerfile.settings["dockerfile"]["image"] if dockerfile else ""
    )
    store = store or (technologies.of_image(group[0].name) if folder is None else None)
    store = None if _CHORE.search(group[0].name) else store
    environment: dict[str, Setting] = {}
    for setting in (setting for each in certain for setting in reversed(each.settings)):
        known = environment.get(key := setting_key(setting.name))
        if known is None or known.value == HOLE:
            environment[key] = setting
    part = Part(
        Kind(store.kind) if store else Kind.SERVICE,
        group[0].workload or group[0].name,
        tuple(cite(each.file, *each.unit["lines"], Basis.CONFIGURED) for each in certain),
        store.name if store else image_name(image) if folder is None else "",
        doubtful=certain[0].optional,
        deployed=True,
        has_hidden_settings=any(each.unit["has_hidden_settings"] for each in certain)
        or any(_is_handed_in(each) for each in environment.values()),
        hosts=tuple(dict.fromkeys(host.lower() for each in group for host in each.hosts)),
        ports=tuple(port for each in certain for port in each.unit["ports"]),
        folder=None if store else folder,
        command=next((each.unit["command"] for each in certain if each.unit["command"]), ""),
        environment=environment,
        needs={
            host.lower(): cite(each.file, line, line, Basis.CONFIGURED)
            for each in reversed(certain)
            for host, line in each.unit["needs"].items()
        },
        mounts=tuple(mount for each in certain for mount in each.unit["mounts"]),
    )
    if part.folder is None:
        return part
    part = _with_image(part, dockerfile)
    manifest = layout.manifests.get(part.folder or "")
    starts = manifest.settings["manifest"]["command"] if manifest and "start" in part.command.split() else ""
    built = dockerfile.settings["dockerfile"]["built"] if dockerfile else ""
    entries = layout.entries(part.folder or "", group[0].name, f"{part.command} {starts}") or layout.entries(
        part.folder or "", group[0].name, built
    )
    technology = manifest.settings["manifest"]["technology"] if manifest else ""
    return evolve(part, entries=entries, technology=technology)


def _is_handed_in(setting: Setting) -> bool:
    """An address that whoever starts the deployment supplies."""
    return is_address_setting(setting.name, "") and plain(interpolated(setting.value)) == HOLE


def _with_image(part: Part, dockerfile: FileFacts | None) -> Part:
    """What the deployment does not set, the Dockerfile may."""
    if dockerfile is None:
        return part
    data = dockerfile.settings["dockerfile"]
    defaults = _keyed(dockerfile, ((name, value, line) for name, (value, line) in data["environment"].items()))
    home = dirname(dockerfile.path)
    return evolve(
        part,
        environment=defaults | dict(part.environment),
        command=part.command or data["command"],
        ports=part.ports if part.deployed else tuple(data["ports"]),
        mounts=(*part.mounts, home) if home and home != part.folder else part.mounts,
    )


def _keyed(file: FileFacts, entries: Iterable[tuple[str, str, int]]) -> dict[str, Setting]:
    return {
        setting_key(name): Setting(name, value, cite(file, line, line, Basis.CONFIGURED))
        for name, value, line in entries
    }


def _files_of(part: Part, files: Sequence[FileFacts], home_of: Callable[[str], str]) -> list[FileFacts]:
    """Its own, then those that a configuration server keeps for it: one named after it, beside one for all."""
    served = [file for file in files if basename(file.path).partition(".")[0] == part.name]
    common = [file for file in files for each in served if file.path == f"{dirname(each.path)}/application.yml"]
    own = [file for file in files if home_of(file.path) == part.folder and not SERVED.search(file.path)]
    return [*own, *common, *served]


def _settings(part: Part, files: Sequence[FileFacts]) -> dict[str, Setting]:
    def of_profiles(profiles: Sequence[str]) -> dict[str, Setting]:
        found: dict[str, Setting] = {}
        for file, profile in ((file, profile) for profile in profiles for file in files):
            found |= _keyed(file, file.settings["settings"].get(profile, ()))
        return found

    base = of_profiles([""])
    chosen = base | dict(part.environment)
    active = [name for key in _PROFILE_VARIABLES if key in chosen for name in chosen[key].value.lower().split(",")]
    return base | of_profiles(active or ["default", "development", *(["production"] if part.deployed else [])])


def _details(part: Part, languages: Counter[str | None], framework: str) -> dict[str, str]:
    if part.folder is None:
        return {"technology": part.technology} if part.technology else {}
    ranked = sorted(languages, key=lambda language: (language == "shell", -languages[language], language))
    details = {
        "technology": framework if part.kind is Kind.SERVICE and framework else part.technology,
        "language": ranked[0] if ranked else "",
    }
    return {key: value for key, value in details.items() if value}
