"""The kinds of pack rule that say what is deployed. `docs/packs/deployment.md` describes their keys."""

import re
from enum import StrEnum
from functools import cached_property
from posixpath import join

from graphlin.core.facts.manifests import Manifest
from graphlin.core.system.deployment.launchers import shell_commands
from graphlin.core.system.packs.rules import Rule, RuleSet, matches
from graphlin.model.graph import Kind


class ProgramKind(StrEnum):
    SERVICE = Kind.SERVICE
    CLIENT = Kind.CLIENT


class ProjectType(Rule):
    """A rule that tells a project's framework, and if it is a service or a client, from its manifest or build file."""

    dependency: str = ""
    commands: tuple[str, ...] = ()
    markers: tuple[str, ...] = ()
    with_markers: tuple[str, ...] = ()
    technology: str = ""
    kind: ProgramKind | None = None
    only_starts_others: bool = False
    renders_pages: bool = False
    is_app: bool = False


class EntryFile(Rule):
    """A rule that names the files, such as `main.go`, whose presence shows that a folder holds a program."""

    names: tuple[str, ...]
    suffixes: tuple[str, ...]
    folders: tuple[str, ...] = ()
    technology: str = ""
    kind: ProgramKind = ProgramKind.SERVICE

    @cached_property
    def _endings(self) -> tuple[str, ...]:
        stems = (join("/", folder, name) for folder in self.folders or ("",) for name in self.names)
        return tuple(stem + suffix for stem in stems for suffix in self.suffixes)

    def fits(self, path: str) -> bool:
        return f"/{path}" in self._endings if self.folders else f"/{path}".endswith(self._endings)


class TaskRunner(Rule):
    """A rule for a worker such as Celery, which loads modules by name (`tasks.py`) though nothing imports them."""

    commands: tuple[str, ...]
    modules: tuple[str, ...]
    app_files: tuple[str, ...] = ()
    worker_command: str = ""


class LabelledProxy(Rule):
    """A reverse proxy that finds its targets by their labels or variables in a compose file."""

    name: str
    labels: tuple[str, ...]
    off_label: str = ""


class DeploymentNames(Rule):
    """A rule that lists well-known names in deployments, such as those of runtime images and test services."""

    client_build_tools: tuple[str, ...] = ()
    runtime_images: tuple[str, ...] = ()
    setup_files: tuple[str, ...] = ()
    test_services: tuple[str, ...] = ()
    tool_services: tuple[str, ...] = ()
    one_off_services: tuple[str, ...] = ()
    development_services: tuple[str, ...] = ()
    development_profiles: tuple[str, ...] = ()
    development_images: tuple[str, ...] = ()
    operations_images: tuple[str, ...] = ()
    cluster_namespaces: tuple[str, ...] = ()
    profile_variables: tuple[str, ...] = ()
    build_variables: tuple[str, ...] = ()
    option_variables: tuple[str, ...] = ()
    module_endings: tuple[str, ...] = ()
    command_files: tuple[str, ...] = ()
    script_languages: tuple[str, ...] = ()
    job_commands: tuple[str, ...] = ()
    folder_packages: tuple[str, ...] = ()
    gateway_settings: tuple[str, ...] = ()
    tool_folders: tuple[str, ...] = ()
    tool_words: tuple[str, ...] = ()
    platform_words: tuple[str, ...] = ()
    development_words: tuple[str, ...] = ()
    one_off_words: tuple[str, ...] = ()
    role_words: tuple[str, ...] = ()
    server_names: tuple[str, ...] = ()
    server_commands: tuple[str, ...] = ()
    worker_commands: tuple[str, ...] = ()
    scheduler_commands: tuple[str, ...] = ()
    tool_commands: tuple[str, ...] = ()
    script_runners: tuple[str, ...] = ()
    process_scripts: tuple[str, ...] = ()
    subcommand_files: tuple[str, ...] = ()
    task_folders: tuple[str, ...] = ()
    loaded_views: tuple[str, ...] = ()
    shared_modules: tuple[str, ...] = ()
    main_packages: tuple[str, ...] = ()
    program_folders: tuple[str, ...] = ()
    client_folders: tuple[str, ...] = ()
    component_suffixes: tuple[str, ...] = ()
    shell_folders: tuple[str, ...] = ()
    container_folders: tuple[str, ...] = ()
    runtime_commands: tuple[str, ...] = ()
    doubtful_words: tuple[str, ...] = ()
    static_servers: tuple[str, ...] = ()


def has_word(name: str, patterns: tuple[str, ...]) -> bool:
    """Whether one of the words of a service's name, such as `db-migrate`, fits a pattern."""
    return any(matches(word, patterns) for word in re.split("[_./ :-]", name))


def project_type(manifest: Manifest, rules: RuleSet) -> ProjectType:
    """Tell from a manifest what its project is built with, and whether it is a service, a client or neither."""
    for rule in rules.all(ProjectType):
        wanted = (rule.markers, rule.with_markers or rule.markers)
        if all(any(matches(marker, each) for marker in manifest.build_markers) for each in wanted):
            return rule
    if manifest.is_library:
        return ProjectType()
    used = _used(manifest, rules)
    if apps := [rule for rule in used if rule.is_app and not manifest.is_plugin]:
        return apps[0]
    servers = [rule for rule in used if rule.kind is ProgramKind.SERVICE]
    tools = rules.joined(DeploymentNames).tool_commands
    runs = {name: any(not matches(it, tools) for it in _commands(manifest, name)) for name in ("start", "dev")}
    if servers and any(runs.values()):
        return min(servers, key=lambda rule: (not rule.renders_pages, manifest.dependencies.index(rule.dependency)))
    return client_type(manifest, rules) or ProjectType(kind=ProgramKind.SERVICE if runs["start"] else None)


def client_type(manifest: Manifest, rules: RuleSet) -> ProjectType | None:
    """Tell what a manifest's browser app is built with, if it has one."""
    clients = [rule for rule in _used(manifest, rules) if rule.kind is ProgramKind.CLIENT]
    tools = rules.joined(DeploymentNames).client_build_tools
    words = (word for each in _commands(manifest, "start", "dev", "serve") for word in each.split())
    is_built = any(matches(each, tools) for each in (*manifest.dependencies, *words))
    return clients[0] if clients and is_built and not manifest.is_plugin and not manifest.is_library else None


def _used(manifest: Manifest, rules: RuleSet) -> list[ProjectType]:
    """The rules for a manifest's dependencies. One that lists commands also needs a script that runs one."""
    used = (rule for rule in rules.all(ProjectType) if rule.dependency and rule.dependency in manifest.dependencies)
    return [
        rule
        for rule in used
        if not rule.commands or any(matches(each, rule.commands) for each in _commands(manifest, *manifest.scripts))
    ]


def _commands(manifest: Manifest, *scripts: str) -> list[str]:
    return [each.command for name in scripts for each in shell_commands(manifest.scripts.get(name, ""))]
