"""Finds a deployed part's code in the project: its folder, and the modules that its command starts."""

import re
from collections.abc import Iterator, Mapping, Sequence
from posixpath import basename, dirname, join, normpath

from graphlin.core.facts.file import FileFacts
from graphlin.core.facts.manifests import Manifest
from graphlin.core.facts.readers import within
from graphlin.core.limits import note_limit
from graphlin.core.link.nodes import folders_of
from graphlin.core.system.deployment.dockerfiles import DOCKERFILE
from graphlin.core.system.deployment.images import BuiltImage, built_image, has_stage
from graphlin.core.system.deployment.kubernetes import KUBERNETES
from graphlin.core.system.deployment.manifests import MANIFEST
from graphlin.core.system.deployment.rules import DeploymentNames, ProgramKind, TaskRunner, project_type
from graphlin.core.system.deployment.units import ImageBuild, Unit
from graphlin.core.system.packs.rules import RuleSet, matches
from graphlin.core.system.strings import is_known, name_stem, setting_key
from graphlin.core.system.technologies import image_name

_CHANGE_OF_FOLDER = re.compile(r"\bcd +\S+")
_NAMED_OBJECT = re.compile(r"(:|\.[A-Z]).*")
_BUILT = re.compile(r"^(dist|build|out|lib)/")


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
        self._project = project
        self.rules, self.names = rules, rules.joined(DeploymentNames)
        self.modules = frozenset(file.path for file in modules)
        self._code = [file.path for file in modules if file.language not in self.names.script_languages]
        parents = {dirname(path) for path in self.modules}
        self.folders = {folder for parent in parents for folder in (parent, *folders_of(parent), "")}
        self.dockerfiles = {file.path: file for file, _ in DOCKERFILE.each(configuration)}
        self.manifests: dict[str, Manifest] = {}
        self.manifest_files: dict[str, FileFacts] = {}
        for file, manifest in MANIFEST.each(configuration):
            known = self.manifests.get(folder := dirname(file.path))
            if known is None or _weight(manifest, rules) > _weight(known, rules):
                self.manifests[folder], self.manifest_files[folder] = manifest, file
        self._builders = {image_name(unit.image): unit for unit in reversed(units) if unit.image and unit.build}
        """For each image, a unit that builds it."""
        for file, data in KUBERNETES.each(configuration):
            self._builders |= {image: Unit(image, file, (), build=build) for image, build in data.built.items()}

    def manifest(self, folder: str) -> Manifest:
        """The folder's manifest, or an empty one if it has none."""
        return self.manifests.get(folder) or Manifest()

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
            or any(path in self._code for path in self.entries(folder, "", " ".join(commands)))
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
            found += [other for other in self.manifest(each).references if other not in found]
        return tuple(found[1:])

    def entries(self, folder: str, name: str, command: str, workdir: str | None = None) -> tuple[str, ...]:
        """The modules that a command starts, when it is run in `workdir` or else in the part's folder."""
        words = _CHANGE_OF_FOLDER.sub("", command).split()
        found = [] if workdir is None else [path for word in words for path in self._modules_named(workdir, word)]
        found = found or [path for word in words for path in self._modules_named(folder, word)]
        for runner in self.rules.all(TaskRunner):
            if not any(matches(word, runner.commands) for word in re.findall(r"\w+", command)):
                continue
            holders = () if found else (word.rpartition(".")[0] for word in words)  # As in `shop.queue.app`.
            found += [path for word in holders for path in self._modules_named(folder, word)]
            inside = sorted(path for path in self.modules if path.startswith(join(folder, "")))
            found += [path for path in inside if not {*runner.modules}.isdisjoint(path.split("/"))]
        return tuple(dict.fromkeys(found or self._modules_named(folder, f"cmd/{name}")))

    def _modules_named(self, folder: str, word: str) -> Iterator[str]:
        written = _NAMED_OBJECT.sub("", word).removeprefix("./")
        source = _BUILT.sub("", written).removesuffix(".js")
        below_workdir = written.split("/", 2)[-1] if written.startswith("/") else written
        program = basename(written)
        stems = (written, written.replace(".", "/"), below_workdir, source, f"cmd/{program}", f"bin/{program}")
        places = (normpath(join(folder, inner, stem)) for stem in stems for inner in ("", "src"))
        paths = (place + ending for place in places for ending in ("", *self.names.module_endings))
        if written and (path := next((path for path in paths if path in self.modules), None)):
            yield path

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
        if context in copied or not copied:
            return context
        if len(folders) == 1:
            return folders.pop()
        takes_code = any(path in self.folders or path in self.modules or "*" in path for path in copied)
        return context if takes_code else home

    def has_code(self, folder: str, apart_from: str = "/") -> bool:
        inside = join(folder, "")
        return any(path.startswith(inside) and not path.startswith(f"{apart_from}/") for path in self._code)

    def _project_named(self, below: str, names: Sequence[str], looser: Sequence[str]) -> str | None:
        """Find the one project folder under `below` that has one of the `names`, or resembles one in `looser`."""
        if below and below in self.manifests:
            return None
        projects = {*self.manifests, *map(dirname, self.dockerfiles)}
        inside = sorted(folder for folder in projects if folder and folder.startswith(join(below, "")))
        ways = ((_is_named, names), (_ends_alike, looser), (_has_stem, [each for each in looser if not below]))
        for fits, name in ((fits, name) for fits, listed in ways for name in listed):
            found = [folder for folder in inside if fits(basename(folder.removesuffix("/src")), name)]
            outermost = [folder for folder in found if not any(folder.startswith(f"{other}/") for other in found)]
            if len(outermost) == 1:
                return outermost[0]
        return None

    def _source_named(self, images: Sequence[str]) -> str | None:
        """Guess the folder of an image's code by name: a top folder, or the root if the repository has that name."""
        found = [each for each in self.folders if each and "/" not in each and each in images]
        if len(found) == 1:
            return found[0]
        root = self.manifests.get("")
        names = (self._project, root.name) if root and len(self.manifests) <= 2 else ()
        is_own = any(_has_stem(name, image) or _ends_alike(name, image) for name in names for image in images)
        return "" if is_own else None


def _is_named(folder: str, name: str) -> bool:
    return setting_key(folder) == setting_key(name)


def _has_stem(folder: str, name: str) -> bool:
    """Whether two names differ only by a word for their role, as `OrdersService` and `order-api` do."""
    return name_stem(folder) == name_stem(name)


def _ends_alike(folder: str, name: str) -> bool:
    """Whether one name is the other with a prefix, as `shop-orders` is for `orders`."""
    shorter, longer = sorted((folder.lower().replace("_", "-"), name.lower().replace("_", "-")), key=len)
    return longer.endswith(f"-{shorter}")


def _weight(manifest: Manifest, rules: RuleSet) -> tuple[bool, bool]:
    """Ranks the manifests of one folder by how likely each is to describe the project itself."""
    return not manifest.may_be_tooling or project_type(manifest, rules).kind is ProgramKind.SERVICE, bool(manifest.name)
