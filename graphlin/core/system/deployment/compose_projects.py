"""Merges compose files as `docker compose` does: the override file, `include` and `extends`."""

import re
from collections.abc import Iterator, Sequence
from posixpath import dirname, join

from attrs import define, evolve, field

from graphlin.core.facts.file import FileFacts
from graphlin.core.facts.readers import with_small_suffix, within
from graphlin.core.limits import note_limit
from graphlin.core.link.nodes import cite
from graphlin.core.system.deployment.compose import COMPOSE, ComposeService
from graphlin.core.system.deployment.documents import setting_value
from graphlin.core.system.deployment.units import ImageBuild, Unit, setting_in
from graphlin.core.system.parts import Setting
from graphlin.core.system.strings import HOLE, is_name
from graphlin.model.graph import Basis, Evidence

_MAIN_FILES = ("compose.yaml", "compose.yml", "docker-compose.yml", "docker-compose.yaml")
_OVERRIDE_FILES = tuple(f"{stem}.override.{end}" for stem in ("compose", "docker-compose") for end in ("yml", "yaml"))
"""Of each of these two lists, Compose loads the first file that it finds and ignores the others."""
_FOR_TESTS = re.compile(
    r"(^|[./_-])(tests?|testing|ci|e2e|integration|cypress|playwright|bench(marks?)?)[._-][^/]*$"
    r"|(^|/)(\.?ci|\.circleci|\.buildkite|playwright|testing|qa|perf|bench(es|marks?)?|([\w-]+[-_]|load)tests?|e2e[\w-]*)/"
    r"|(^|/)test[-_]?(envs?|environments?|setups?)/"
)
_USUAL_VARIANT = re.compile(r"(prod|postgres|(^|/)(docker-)?compose\.ya?ml$)[^/]*$")
"""Of variants side by side, such as `compose.mysql.yml` and `compose.postgres.yml`, these have the last word."""
_START = {"entrypoint": "ENTRYPOINT", "command": "CMD", "working_dir": "WORKDIR"}


@define
class _MergedService:
    file: FileFacts
    folder: str
    """Its project's folder."""
    evidence: list[Evidence] = field(factory=list)
    values: dict[tuple[str, ...], Setting] = field(factory=dict)

    def text(self, *keys: str) -> str:
        return self.values[keys].value if keys in self.values else ""

    def below(self, *keys: str) -> dict[str, Setting]:
        return {path[-1]: each for path, each in self.values.items() if path[: len(keys)] == keys}


def compose_units(configuration: Sequence[FileFacts]) -> Iterator[Unit]:
    """List the services of all compose files. Those that a plain `docker compose up` does not start are optional."""
    loader = _ComposeLoader(configuration)
    projects = [
        (paths[0], loader.load(paths), optional)
        for paths, optional in loader.projects()
        if paths[0] not in loader.loaded
    ]
    for project, services, optional in projects:
        waits = (wait for each in services.values() for wait in each.below("depends_on").values())
        ending = {wait.name for wait in waits if wait.value == "service_completed_successfully"}
        aliases = [link.split(":", 1) for each in services.values() for link in each.below("links") if ":" in link]
        for name, service in services.items():
            is_template = (service.file.path, name) in loader.bases and service.file.path not in loader.by_default
            if not is_template:
                unit = _unit(name, service, [alias for target, alias in aliases if target == name], optional)
                yield evolve(unit, project=project, runs_once=name in ending)


class _ComposeLoader:
    """Loads each group of compose files that belong together into one set of services."""

    def __init__(self, configuration: Sequence[FileFacts]) -> None:
        self._files = {with_small_suffix(file.path): (file, each) for file, each in COMPOSE.each(configuration)}
        self._declared = {(path, each.name): each for path in self._files for each in self._services(path)}
        self.loaded: set[str] = set()
        self.by_default: set[str] = set()
        """The files that Compose finds by their names."""
        self.bases: set[tuple[str, str]] = set()
        """The file and name of each service that one in another file extends."""

    def projects(self) -> list[tuple[list[str], bool]]:
        """List the files that may be loaded together, and whether only on request. Includers precede the included."""
        found: list[tuple[list[str], bool]] = []
        folders: dict[str, list[str]] = {}
        for path in sorted(self._files):
            if any(each.stands_alone for each in self._files[path][1]) and not _FOR_TESTS.search(path):
                folders.setdefault(dirname(path), []).append(path)
        has_root = any(name in self._files for name in _MAIN_FILES)
        for folder, paths in folders.items():
            mains, overrides = ([join(folder, name) for name in names] for names in (_MAIN_FILES, _OVERRIDE_FILES))
            main, override = ([path for path in named if path in paths] for named in (mains, overrides))
            is_nested = has_root and folder != ""
            if main:
                found.append((main[:1] + override[:1], is_nested))
                self.by_default.update(found[-1][0])
            others = (path for path in paths if not (main and path in main + override))
            found += [([path], is_nested or bool(main)) for path in others]
        included = {paths[0] for path in self._files for paths, _ in self._includes(path, dirname(path))}

        def rank(project: tuple[list[str], bool]) -> tuple[object, ...]:
            (first, *_), optional = project
            return optional, first in included, first.count("/"), not _USUAL_VARIANT.search(first), first

        return sorted(found, key=rank)

    def load(self, paths: list[str]) -> dict[str, _MergedService]:
        return self._merged(paths, dirname(paths[0]), set())

    def _merged(self, paths: list[str], folder: str, seen: set[str]) -> dict[str, _MergedService]:
        services: dict[str, _MergedService] = {}
        for path in (path for path in paths if path in self._files and path not in seen):
            is_included = bool(seen)
            seen.add(path)
            self.loaded.add(path)
            for included, home in self._includes(path, folder):
                if not all(each in self._files for each in included):
                    note_limit("a file that it includes is missing or was not read", self._files[path][0].path)
                services = self._merged(included, home, seen) | services
            file, documents = self._files[path]
            for document in documents:
                services = {} if document.clears_services else services
                for each in (each for each in document.services if is_included or not each.is_fragment):
                    merged = services.setdefault(each.name, _MergedService(file, folder))
                    for layer in reversed(self._lineage(file, folder, each)):
                        _apply(merged, *layer)
                    if each.is_removed:
                        del services[each.name]
        return services

    def _services(self, path: str) -> Iterator[ComposeService]:
        return (service for document in self._files[path][1] for service in document.services)

    def _includes(self, path: str, folder: str) -> Iterator[tuple[list[str], str]]:
        """The files of each project that a file includes, with the folder from which their paths start."""
        for written, home in (each for document in self._files[path][1] for each in document.includes):
            paths = [within(folder, each) for each in written]
            yield paths, within(folder, home) if home else dirname(paths[0])

    def _lineage(
        self, file: FileFacts, folder: str, service: ComposeService
    ) -> list[tuple[FileFacts, str, ComposeService]]:
        """A service and those that it extends, each with its file and the folder from which its paths start."""
        found = {(file.path, service.name): (file, folder, service)}
        while service.extends:
            written, name = service.extends
            base = (within(folder, written) if written else file.path, name)
            if base in found or base not in self._declared:
                break
            if base[0] != file.path:
                self.bases.add(base)
                file, folder = self._files[base[0]][0], dirname(base[0])
            service = self._declared[base]
            found[base] = (file, folder, service)
        return list(found.values())


def _apply(merged: _MergedService, file: FileFacts, folder: str, service: ComposeService) -> None:
    merged.evidence.append(cite(file, *service.lines, Basis.CONFIGURED))
    for keys, value, line in service.entries:
        if value is None:
            merged.values = {path: each for path, each in merged.values.items() if path[: len(keys)] != keys}
            continue
        is_context = keys == ("build", "context") and not re.match(r"\w+://|git@", value)
        if is_context or (keys[0] == "volumes" and value.startswith(".")):
            value = f"./{within(folder, value)}"
        merged.values[keys] = setting_in(file, keys[-1], value, line)


def _unit(name: str, service: _MergedService, aliases: list[str], optional: bool) -> Unit:
    image = re.sub(r"(@.*|:[^/]*)$", "", service.text("image"))
    profiles, needs = service.below("profiles"), service.below("depends_on") | service.below("links")
    labels = service.below("labels") | service.below("deploy", "labels")
    is_stopped = "0" in (service.text("scale"), service.text("deploy", "replicas"))
    is_opt_in = is_stopped or (bool(profiles) and "" not in profiles)
    names = (name, service.text("container_name"), service.text("hostname"), *service.below("networks"), *aliases)
    return Unit(
        name,
        service.file,
        tuple(service.evidence),
        is_compose=True,
        image="" if HOLE in image.rpartition("/")[2] or not is_name(image) else image,
        build=_build(service),
        build_arguments=service.below("build", "args"),
        mounts={at: each.value[2:] for at, each in service.below("volumes").items() if each.value.startswith("./")},
        has_unknown_mounts=any(each.value.startswith(HOLE) for each in service.below("volumes").values()),
        start={verb: service.values[key,] for key, verb in _START.items() if (key,) in service.values},
        settings=[each._replace(value=setting_value(each.value)) for each in service.below("environment").values()],
        labels=(*labels.values(), *service.below("environment").values()),
        needs={host.partition(":")[0]: each.evidence for host, each in needs.items()},
        hosts=tuple(each for each in names if each not in ("", HOLE)),
        ports=tuple(port for published in service.below("ports") for port in _ports(published)),
        optional=optional or is_opt_in,
        is_variant=optional,
        is_opt_in=is_opt_in,
        profiles=tuple(profiles),
        has_hidden_settings=bool(service.below("env_file") or service.below("secrets")),
    )


def _build(service: _MergedService) -> ImageBuild | None:
    context = service.text("build", "context") or f"./{service.folder}"
    if not service.below("build") or not context.startswith("./"):  # A URL is no folder.
        return None
    is_inline = service.text("build", "dockerfile_inline")
    dockerfile = None if is_inline else within(context, service.text("build", "dockerfile") or "Dockerfile")
    return ImageBuild(context[2:], dockerfile, service.text("build", "target"))


def _ports(published: str) -> range:
    found = re.fullmatch(r"([0-9]{1,5})(?:-([0-9]{1,5}))?", published)
    return range(int(found[1]), int(found[2] or found[1]) + 1) if found else range(1)
