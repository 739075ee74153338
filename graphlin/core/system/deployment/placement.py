"""Finds a deployed part's code in the project: its folder, and the modules that its command starts."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain, product
from posixpath import basename, dirname, join, normpath, splitext

from msgspec.structs import replace

from graphlin.core.facts.file import FileFacts
from graphlin.core.facts.manifests import Manifest
from graphlin.core.facts.readers import within
from graphlin.core.limits import note_limit
from graphlin.core.link.nodes import folders_of
from graphlin.core.system.deployment.dockerfiles import DOCKERFILE
from graphlin.core.system.deployment.images import BuiltImage, built_image, has_stage
from graphlin.core.system.deployment.kubernetes import KUBERNETES
from graphlin.core.system.deployment.manifests import BUILD_MARKER, EXTENSION, MANIFEST
from graphlin.core.system.deployment.rules import DeploymentNames, ProgramKind, ProjectType, TaskRunner, project_type
from graphlin.core.system.deployment.units import ImageBuild, Unit
from graphlin.core.system.packs.rules import RuleSet, matches
from graphlin.core.system.strings import is_known, name_stem, setting_key
from graphlin.core.system.technologies import image_name

_CHANGE_OF_FOLDER = re.compile(r"\bcd +\S+")
_NAMED_OBJECT = re.compile(r"(:|\.[A-Z]).*")
_BUILT = re.compile(r"^\.?(dist|build|out|output|lib)/")
_UPKEEP = re.compile(r"(^|/)(\.|scripts?/|tools?/|docker/)|\.config\.|\.d\.ts$")


class ProjectLayout:
    """The repository's modules, manifests and Dockerfiles, indexed for finding a part's code."""

    def __init__(
        self,
        modules: Sequence[FileFacts],
        configuration: Sequence[FileFacts],
        units: Sequence[Unit],
        project: str,
        rules: RuleSet,
    ) -> None:
        self.checkout = project
        self.rules, self.names = rules, rules.joined(DeploymentNames)
        self.modules = frozenset(file.path for file in modules)
        self.code = frozenset(file.path for file in modules if file.language not in self.names.script_languages)
        self.main_packages: dict[str, list[str]] = {}
        """The files of each folder that declares itself a program, as Go's `package main` does, likeliest first."""
        for file in sorted(modules, key=lambda file: not basename(file.path).startswith("main.")):
            is_main = file.namespace in self.names.main_packages and file.path.endswith(self.names.folder_packages)
            if is_main and not file.settings:  # A build constraint leaves a file out.
                self.main_packages.setdefault(dirname(file.path), []).append(file.path)
        parents = {dirname(path) for path in self.modules}
        self.folders = {folder for parent in parents for folder in (parent, *folders_of(parent), "")}
        self.dockerfiles = {file.path: file for file, _ in DOCKERFILE.each(configuration)}
        self.extensions = list(EXTENSION.each(configuration))
        self.manifests: dict[str, Manifest] = {}
        self.every_manifest = list(_manifests(configuration, rules))
        self._manifests_in: dict[str, list[Manifest]] = {}
        self._packages: dict[str, str] = {}
        """The folder of each project, by the names that others have for it."""
        for folder, _, manifest in self.every_manifest:
            self._manifests_in.setdefault(folder, []).append(manifest)
            known = self.manifests.get(folder)
            if known is None or _weight(manifest, rules) > _weight(known, rules):
                self.manifests[folder] = manifest
            self._packages.setdefault(manifest.package or manifest.name or basename(folder), folder)
        self._importers: dict[str | None, list[Manifest]] = {}
        for _, _, manifest in self.every_manifest:
            for name in manifest.dependencies:
                self._importers.setdefault(self._packages.get(name), []).append(manifest)
        self._code_of: dict[str, list[str]] = {}
        self._by_name: dict[str, list[str]] = {}
        for path in sorted(self.code):
            self._code_of.setdefault(self.project_of(path), []).append(path)
            self._by_name.setdefault(basename(path), []).append(path)
        self._builders = {image_name(unit.image): unit for unit in reversed(units) if unit.image and unit.build}
        """For each image, a unit that builds it."""
        for file, data in KUBERNETES.each(configuration):
            self._builders |= {image: Unit(image, file, (), build=build) for image, build in data.built.items()}

    def manifest(self, folder: str) -> Manifest:
        """The folder's manifest, or an empty one if it has none."""
        return self.manifests.get(folder) or Manifest()

    def project_of(self, path: str) -> str:
        """The folder of the nearest manifest above a path, or else the root."""
        return next((folder for folder in folders_of(path) if folder in self.manifests), "")

    def code_of(self, project: str) -> Sequence[str]:
        """A project's modules, without those of the projects inside it."""
        return self._code_of.get(project, ())

    def has_own_code(self, folder: str) -> bool:
        """Whether a folder is more than a holder of other projects, with some scripts and settings of its own."""
        inside = [path for path in self.code if path.startswith(join(folder, ""))]
        project = self.project_of(f"{folder}/")
        own = [path for path in inside if self.project_of(path) == project and not _UPKEEP.search(path)]
        return len(own) * 20 > len(inside)

    def is_library(self, folder: str) -> bool:
        """Whether a project exists to be imported by the repository's others."""
        manifest = self.manifest(folder)
        if not folder or folder not in self._importers or "start" in manifest.scripts:
            return False
        if any(matches(word, self.names.runtime_commands) for word in manifest.scripts.get("dev", "").split()):
            return False
        own, *others = (project_type(each, self.rules) for each in (manifest, *self._importers[folder]))
        if (
            own.kind is ProgramKind.CLIENT and "dev" in manifest.scripts
        ):  # A server may depend on the app that it serves.
            return any(each.renders_pages or (each.kind is own.kind and not each.is_app) for each in others)
        return manifest.is_importable or "dev" not in manifest.scripts

    def scripts(self, folder: str) -> Mapping[str, str]:
        return next((each.scripts for each in self._manifests_in.get(folder, ()) if each.scripts), {})

    def package_named(self, word: str) -> str | None:
        """The folder of the project that a workspace's tool names by its package or its path, as `--filter` does."""
        name = word.removeprefix("./").strip(".{}").removesuffix("/")
        return name if name in self.manifests else self._packages.get(name) or self._packages.get(name.split(":")[0])

    def folder_named(self, written: str, current: str) -> str | None:
        """Find the folder that `cd` or `WORKDIR` names, which in a container has other folders above it."""
        names = written.strip("/").split("/")
        ends = ("/".join(names[start:]) for start in range(len(names)))
        places = (within(base, end) for end in ends for base in ((current, "") if written[0] != "/" else ("",)))
        found = (each for each in places if each in self.folders and each not in ("", *self.names.container_folders))
        return next(found, None) or (within(current, written) if within(current, written) in self.folders else None)

    def project_in(self, path: str, current: str) -> str | None:
        """Find the project below `current` that a path, such as `/app/apps/web/server.js`, leads into."""
        for folder in folders_of(path.removeprefix("./")):
            found = self.folder_named(folder, current)
            if found and found != current and found in self.manifests and found.startswith(join(current, "")):
                return found
        return None

    def task_runners(self, command: str) -> list[TaskRunner]:
        words = re.findall(r"\w+", command)
        return [each for each in self.rules.all(TaskRunner) if any(matches(word, each.commands) for word in words)]

    def is_built(self, group: Sequence[Unit]) -> bool:
        """Whether a deployment file says how a container's image is built."""
        return any(unit.build or image_name(unit.image) in self._builders for unit in group)

    def image(self, group: Sequence[Unit], folder: str | None) -> BuiltImage | None:
        """Find a part's image: the one that its deployment files build, or else that of its folder's Dockerfile."""
        builders = [*group, *filter(None, (self._builders.get(image_name(unit.image)) for unit in group))]
        for unit in builders:
            if unit.build and (unit.build.dockerfile is None or unit.build.dockerfile in self.dockerfiles):
                return self._image_of(unit, unit.build)
        if folder is None or (file := self.dockerfiles.get(join(folder, "Dockerfile"))) is None:
            return None
        return built_image(file, folder)

    def _image_of(self, unit: Unit, build: ImageBuild) -> BuiltImage | None:
        file = self.dockerfiles.get(build.dockerfile or "")
        if file and is_known(build.target) and not has_stage(file, build.target):
            note_limit("the target of a build is no stage of its Dockerfile", unit.file.path)
            return None
        return built_image(file, build.context, build.target, unit.build_arguments) if file else None

    def folder(self, units: Sequence[Unit]) -> str | None:
        """The folder that holds a part's code, or None if it runs none of the project's."""
        name = units[0].name.rpartition("/")[2]
        images = [image_name(unit.image) for unit in units if unit.image]
        for unit in units:
            if unit.build:
                folder = self._built_from(unit, unit.build)
                named = self._project_named(folder, [name], [name])
                is_unlocated = unit.build.dockerfile not in self.dockerfiles  # A variable may hold its path.
                if named and (is_unlocated or self.has_code(named)):
                    return named
                is_own = _is_named(basename(folder), name) or not self.has_code(folder)
                return folder if is_own or self._may_hold(units, self._image_of(unit, unit.build), folder) else None
        for image in images:
            if (builder := self._builders.get(image)) and builder.build:
                folder = self._built_from(builder, builder.build) if builder.is_compose else builder.build.context
                return self._project_named(folder, [image], []) or folder
            if matches(image, self.names.runtime_images):
                return next((mount for unit in units for mount in unit.mounts.values() if mount in self.folders), None)
        return self._project_named("", [*images, name], images) or self._source_named(images)

    def _may_hold(self, units: Sequence[Unit], image: BuiltImage | None, folder: str) -> bool:
        """Whether a container may have any of the code in the folder from which its image is built."""
        if image is None or image.has_unlisted_files or not is_known(image.base):
            return True
        mounts = [mount for unit in units for mount in unit.mounts.values()]
        commands = [*(unit.command for unit in units), *(each.value for each in image.start.values())]
        return (
            any(not matches(basename(path), self.names.setup_files) for path in image.copied)
            or any(each in self.folders or each in self.modules for each in mounts)
            or any(unit.has_unknown_mounts for unit in units)
            or any(path in self.code for path in self.entries(folder, "", " ".join(commands)))
            or image.base in self._builders
            or self._source_named([image.base]) is not None
        )

    def folder_at(self, inside: str, placed: Mapping[str, str]) -> str | None:
        """Find the project's folder that a container has at a path, given where each of the project's is put."""
        for source, target in sorted(placed.items(), key=lambda each: len(each[1]))[::-1]:
            if target and f"{inside}/".startswith(join(target, "")):
                found = within(source, f"./{inside.removeprefix(target)}")
                if found in self.folders:
                    return found
        return None

    def libraries(self, folder: str) -> tuple[str, ...]:
        """List the folders of the other projects in the repository that this folder's project depends on."""
        found = [folder]
        for each in found:
            found += [other for other in self._references(each) if other not in found]
        return tuple(found[1:])

    def _references(self, folder: str) -> list[str]:
        named = (self._packages.get(name) for each in self._manifests_in.get(folder, ()) for name in each.built_in)
        return [*self.manifest(folder).references, *(each for each in named if each and each != folder)]

    def entries(self, folder: str, name: str, command: str, workdir: str | None = None) -> tuple[str, ...]:
        """The modules that a command starts, when it is run in `workdir` or else in the part's folder."""
        words = _CHANGE_OF_FOLDER.sub("", command).split()
        installed = self.manifest(folder).commands
        words = [installed.get(basename(word), word) for word in words[:1]] + words[1:]
        for pattern, word in product(self.names.subcommand_files, words[1:]):
            if found := self.ending_in(folder, pattern.replace("*", word)):
                return tuple(found[:1])
        found = [] if workdir is None else [path for word in words for path in self._modules_named(workdir, word)]
        found = found or [path for word in words for path in self._modules_named(folder, word)]
        for runner in self.task_runners(command):
            holders = () if found else (word.rpartition(".")[0] for word in words)  # As in `shop.queue.app`.
            found += [path for word in holders for path in self._modules_named(folder, word)]
            suffixes = tuple(splitext(each)[1] for each in runner.modules if "." in each) or ""
            inside = sorted(path for path in self.code if path.startswith(join(folder, "")) and path.endswith(suffixes))
            found += [path for path in inside if not {*runner.modules}.isdisjoint(path.split("/"))]
        return tuple(dict.fromkeys(found or self._modules_named(folder, f"cmd/{name}")))

    def _modules_named(self, folder: str, word: str) -> Iterator[str]:
        written = _NAMED_OBJECT.sub("", word).removeprefix("./")
        source = _BUILT.sub("", f"/{written}".rpartition(f"/{folder}/")[2] if folder else written).lstrip("/")
        source = _BUILT.sub("", re.sub(r"\.[cm]?js$", "", source))
        below_workdir = written.split("/", 2)[-1] if written.startswith("/") else written
        program = basename(written)
        stems = (written, written.replace(".", "/"), below_workdir, source, f"cmd/{program}", f"bin/{program}")
        places = [normpath(join(folder, inner, stem)) for stem in stems for inner in ("", "src")]
        packages = (self.main_packages[place][0] for place in places if place in self.main_packages)
        paths = chain((place + ending for place in places for ending in ("", *self.names.module_endings)), packages)
        if written and (path := next((path for path in paths if path in self.modules), None)):
            yield path
        elif "." in written.strip(".") and "/" not in written:  # It may be run from a folder further in.
            endings = (written, *(written.replace(".", "/") + ending for ending in self.names.module_endings))
            found = [path for ending in endings for path in self.ending_in(folder, ending)]
            yield from found if len(found) == 1 else ()

    def ending_in(self, folder: str, ending: str) -> list[str]:
        named = self._by_name.get(basename(ending), ())
        return [path for path in named if f"/{path}".endswith(f"/{ending}") and path.startswith(join(folder, ""))]

    def _built_from(self, unit: Unit, build: ImageBuild) -> str:
        """The folder whose code an image holds: the Dockerfile's own, the one that it copies, or the whole context."""
        context, dockerfile = build.context, build.dockerfile
        if dockerfile is None:
            return context
        home = dirname(dockerfile)
        copied = set(image.copied if (image := self._image_of(unit, build)) else ())
        is_one_of_several = bool(build.target) and home == context  # Each stage may hold another folder.
        has_own_code = home in self.folders and context not in self.manifests and self.has_code(home)
        if (home in self.manifests or has_own_code) and not is_one_of_several:
            return home
        folders = {path for path in copied & self.folders if path in self.manifests or context not in self.manifests}
        loose = (path for path in (copied & self.folders) - folders if self.project_of(f"{path}/") == context)
        if context in copied or not copied or any(map(self.has_code, loose)):
            return context
        if len(folders) == 1:
            return folders.pop()
        takes_code = any(path in self.folders or path in self.modules or "*" in path for path in copied)
        return context if takes_code else home

    def has_code(self, folder: str) -> bool:
        inside = join(folder, "")
        return any(path.startswith(inside) for path in self.code)

    def _project_named(self, below: str, names: Sequence[str], looser: Sequence[str]) -> str | None:
        """Find the one project folder under `below` that has one of the `names`, or resembles one in `looser`."""
        if below and below in self.manifests:
            return None
        ways = [[("name", setting_key(name))] for name in names]
        ways += [[("end", _dashed(name)), *(("dashed", end) for end in _endings(name))] for name in looser]
        ways += [[("stem", name_stem(name))] for name in looser if not below]
        for keys in ways:
            found = (folder for key in keys for folder in self._projects_by_name.get(key, ()))
            fitting = {folder for folder in found if folder.startswith(join(below, ""))}
            outermost = [folder for folder in fitting if fitting.isdisjoint(folders_of(folder))]
            if len(outermost) == 1:
                return outermost[0]
        return None

    @cached_property
    def _projects_by_name(self) -> dict[tuple[str, str], list[str]]:
        """The folders that an image may be built from, by each form of their names."""
        projects = {folder for folder, each in self.manifests.items() if not (each.is_library and each.is_importable)}
        index: dict[tuple[str, str], list[str]] = {}
        for folder in filter(None, projects.union(map(dirname, self.dockerfiles))):
            name = basename(folder.removesuffix("/src"))
            forms = (("name", setting_key(name)), ("stem", name_stem(name)), ("dashed", _dashed(name)))
            for key in (*forms, *(("end", end) for end in _endings(name))):
                index.setdefault(key, []).append(folder)
        return index

    def _source_named(self, images: Sequence[str]) -> str | None:
        """Guess the folder of an image's code by name: a top folder, or the root if the repository has that name."""
        found = [each for each in self.folders if each and "/" not in each and each in images]
        if len(found) == 1:
            return found[0]
        root = self.manifests.get("")
        names = (self.checkout, root.name) if root and len(self.manifests) <= 2 else ()
        is_own = any(_has_stem(name, image) or _ends_alike(name, image) for name in names for image in images)
        return "" if is_own else None


def _manifests(configuration: Sequence[FileFacts], rules: RuleSet) -> Iterator[tuple[str, FileFacts, Manifest]]:
    """Give each manifest with its folder, completed by the files beside it and by the workspace's root."""
    found = [(dirname(file.path), file, each) for file, each in MANIFEST.each(configuration)]
    markers = {dirname(file.path): marker for file, marker in BUILD_MARKER.each(configuration)}
    shared = [name for folder, _, each in found if not folder for name in each.dependencies]
    clients = (each for each in rules.all(ProjectType) if each.kind is ProgramKind.CLIENT)
    views = {each.dependency for each in clients if not (each.is_app or each.commands)}
    for folder, file, manifest in found:
        if folder in markers and manifest.may_be_tooling and not manifest.is_library:
            manifest = replace(manifest, build_markers=(markers[folder], *manifest.build_markers))
        if manifest.scripts and not manifest.dependencies:
            words = {word for name in ("start", "dev") for word in manifest.scripts.get(name, "").split()}
            taken = (name for name in shared if name in words or name in views)
            manifest = replace(manifest, dependencies=tuple(taken), borrows_dependencies=bool(words and shared))
        yield folder, file, manifest


def _is_named(folder: str, name: str) -> bool:
    return setting_key(folder) == setting_key(name)


def _has_stem(folder: str, name: str) -> bool:
    """Whether two names differ only by a word for their role, as `OrdersService` and `order-api` do."""
    return name_stem(folder) == name_stem(name)


def _ends_alike(folder: str, name: str) -> bool:
    """Whether one name is the other with a prefix, as `shop-orders` is for `orders`."""
    return _dashed(folder) in _endings(name) or _dashed(name) in _endings(folder)


def _dashed(name: str) -> str:
    return name.lower().replace("_", "-")


def _endings(name: str) -> list[str]:
    """What is left of a name without each of its prefixes: `a-b-c` gives `b-c` and `c`."""
    words = _dashed(name).split("-")
    return ["-".join(words[start:]) for start in range(1, len(words))]


def _weight(manifest: Manifest, rules: RuleSet) -> tuple[bool, bool]:
    """Ranks the manifests of one folder by how likely each is to describe the project itself."""
    return not manifest.may_be_tooling or project_type(manifest, rules).kind is ProgramKind.SERVICE, bool(manifest.name)
