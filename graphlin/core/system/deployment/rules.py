"""The kinds of pack rule that say what is deployed. `docs/packs/deployment.md` describes their keys."""

import re
from enum import StrEnum
from functools import cached_property
from itertools import chain
from posixpath import join

from attrs import astuple, frozen

from graphlin.core.facts.manifests import Manifest
from graphlin.core.system.packs.calls import matches
from graphlin.core.system.packs.rule_set import RuleSet
from graphlin.model.graph import Kind


class ProgramKind(StrEnum):
    SERVICE = Kind.SERVICE
    CLIENT = Kind.CLIENT


@frozen(kw_only=True)
class ProjectType:
    """A type of project, known by the markers in its build file."""

    markers: tuple[str, ...] = ()
    technology: str = ""
    kind: ProgramKind | None = None
    only_starts_others: bool = False


@frozen(kw_only=True)
class AppFramework:
    """A dependency that makes a package a server or a client."""

    dependency: str
    technology: str
    kind: ProgramKind


@frozen(kw_only=True)
class EntryFile:
    """The files whose name says that a program starts there."""

    names: tuple[str, ...]
    suffixes: tuple[str, ...]
    folders: tuple[str, ...] = ()
    technology: str = ""

    @cached_property
    def _endings(self) -> tuple[str, ...]:
        stems = (join("/", folder, name) for folder in self.folders or ("",) for name in self.names)
        return tuple(stem + suffix for stem in stems for suffix in self.suffixes)

    def fits(self, path: str) -> bool:
        return f"/{path}" in self._endings if self.folders else f"/{path}".endswith(self._endings)


@frozen(kw_only=True)
class TaskRunner:
    """A program that finds the modules with a project's tasks by their names."""

    commands: tuple[str, ...]
    modules: tuple[str, ...]


@frozen(kw_only=True)
class LabelledProxy:
    """A reverse proxy that finds its targets by their labels or variables in a compose file."""

    name: str
    labels: tuple[str, ...]
    off_label: str = ""


@frozen
class DeploymentNames:
    """Lists of names that mean something in a deployment. The lists of all packs are joined."""

    client_build_tools: tuple[str, ...] = ()
    runtime_images: tuple[str, ...] = ()
    test_services: tuple[str, ...] = ()
    tool_services: tuple[str, ...] = ()
    cluster_namespaces: tuple[str, ...] = ()
    profile_variables: tuple[str, ...] = ()
    module_endings: tuple[str, ...] = ()
    command_files: tuple[str, ...] = ()
    script_languages: tuple[str, ...] = ()


def deployment_names(rules: RuleSet) -> DeploymentNames:
    """Join the lists of all packs."""
    lists = zip(*map(astuple, rules.all(DeploymentNames)), strict=True)
    return DeploymentNames(*(tuple(chain(*each)) for each in lists))


def has_word(name: str, patterns: tuple[str, ...]) -> bool:
    """Whether one of the words of a service's name, such as `db-migrate`, fits a pattern."""
    return any(matches(word, patterns) for word in re.split("[_-]", name))


def project_type(manifest: Manifest, rules: RuleSet) -> ProjectType:
    """Tell from a manifest what its project is built with, and whether it is a service, a client or neither."""
    for rule in rules.all(ProjectType):
        if any(matches(marker, rule.markers) for marker in manifest.build_markers):
            return rule
    if manifest.is_library:
        return ProjectType()
    used = [rule for rule in rules.all(AppFramework) if rule.dependency in manifest.dependencies]
    servers = [rule for rule in used if rule.kind is ProgramKind.SERVICE]
    clients = [rule for rule in used if rule.kind is ProgramKind.CLIENT]
    can_start = manifest.start_command is not None
    if servers and (can_start or manifest.has_dev_command):
        first = min(servers, key=lambda rule: manifest.dependencies.index(rule.dependency))
        return ProjectType(technology=first.technology, kind=first.kind)
    tools = rules.derived(deployment_names).client_build_tools
    if clients and not manifest.is_plugin and any(matches(each, tools) for each in manifest.dependencies):
        return ProjectType(technology=clients[0].technology, kind=clients[0].kind)
    return ProjectType(kind=ProgramKind.SERVICE if can_start else None)
