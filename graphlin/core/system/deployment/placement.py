"""Finds a deployed part's code in the project: its folder, and the modules that its command starts."""

import re
from collections.abc import Iterator, Sequence
from posixpath import basename, dirname, join, normpath
from typing import Any

from graphlin.core.facts.file import FileFacts
from graphlin.core.link.nodes import folders_of
from graphlin.core.system.deployment.descriptions import Description
from graphlin.core.system.strings import name_stem, setting_key
from graphlin.core.system.technologies import image_name

_RUNTIMES = re.compile(r"python|node|golang|ruby|php|openjdk|eclipse-temurin|maven|gradle|rust|sdk|bun|deno|uv")
_ENDINGS = (
    "",
    ".py",
    "/__main__.py",
    "/__init__.py",
    ".js",
    ".ts",
    "/main.go",
    "/index.js",
    "/index.ts",
    "/main.rs",
    ".rs",
)
_TASK_RUNNER = re.compile(r"celery|flower|\b(rq|dramatiq)\b")
_CHANGE_OF_FOLDER = re.compile(r"\bcd +\S+")
_NAMED_OBJECT = re.compile(r"(:|\.[A-Z]).*")
_BUILT = re.compile(r"^(dist|build|out|lib)/")


class Layout:
    def __init__(self, modules: Sequence[str], configuration: Sequence[FileFacts], project: str) -> None:
        self._project = project
        self.modules = frozenset(modules)
        self.folders = {
            folder for parent in {dirname(path) for path in modules} for folder in (parent, *folders_of(parent), "")
        }
        self.dockerfiles = {file.path: file for file in configuration if "dockerfile" in file.settings}
        self.manifests: dict[str, FileFacts] = {}
        for file in configuration:
            known = self.manifests.get(dirname(file.path))
            if "manifest" in file.settings and (known is None or _weight(file) > _weight(known)):
                self.manifests[dirname(file.path)] = file
        self._built: dict[str, str] = {
            image: folder
            for file in configuration
            for image, folder in file.settings.get("kubernetes", {}).get("built", {}).items()
        }
        for unit in (unit for file in configuration for unit in file.settings.get("compose", {}).get("units", ())):
            if unit["image"] and unit["context"] is not None:
                self._built.setdefault(image_name(unit["image"]), self._built_from(unit["context"], unit["dockerfile"]))

    def dockerfile(self, group: Sequence[Description], folder: str | None) -> FileFacts | None:
        named = [each.unit["dockerfile"] for each in group if each.unit["dockerfile"]]
        paths = named if folder is None else [*named, join(folder, "Dockerfile")]
        return next((self.dockerfiles[path] for path in paths if path in self.dockerfiles), None)

    def folder(self, group: Sequence[Description]) -> str | None:
        name, units = group[0].name, [each.unit for each in group]
        images = [image_name(unit["image"]) for unit in units if unit["image"]]
        for unit in units:
            if unit["context"] is not None:
                folder = self._built_from(unit["context"], unit["dockerfile"])
                named = self._project_named(folder, [name], [name])
                is_unlocated = unit["dockerfile"] not in self.dockerfiles  # A variable may hold its path.
                return named if named and (is_unlocated or self.has_code(named)) else folder
        for image in images:
            if image in self._built:
                return self._project_named(self._built[image], [image], []) or self._built[image]
            if _RUNTIMES.fullmatch(image):
                return next((mount for unit in units for mount in unit["mounts"] if mount in self.folders), None)
        return self._project_named("", [*images, name], images) or self._source_named(images)

    def libraries(self, folder: str) -> tuple[str, ...]:
        """The projects that a folder's own refers to, directly or not."""
        found = [folder]
        for each in found:
            listed = self.manifests[each].settings["manifest"]["references"] if each in self.manifests else ()
            found += [other for other in listed if other not in found]
        return tuple(found[1:])

    def entries(self, folder: str, name: str, command: str) -> tuple[str, ...]:
        words = _CHANGE_OF_FOLDER.sub("", command).split()
        found = [path for word in words for path in self._modules_named(folder, word)]
        if _TASK_RUNNER.search(command):
            holders = () if found else (word.rpartition(".")[0] for word in words)  # As in `shop.queue.app`.
            found += [path for word in holders for path in self._modules_named(folder, word)]
            inside = sorted(path for path in self.modules if path.startswith(join(folder, "")))
            found += [path for path in inside if re.search(r"(^|/)(tasks|worker|celery(_app)?)(\.py$|/)", path)]
        return tuple(dict.fromkeys(found or self._modules_named(folder, f"cmd/{name}")))

    def _modules_named(self, folder: str, word: str) -> Iterator[str]:
        written = _NAMED_OBJECT.sub("", word).removeprefix("./")
        source = _BUILT.sub("", written).removesuffix(".js")
        below_workdir = written.split("/", 2)[-1] if written.startswith("/") else written
        stems = (
            written,
            written.replace(".", "/"),
            below_workdir,
            source,
            f"cmd/{basename(written)}",
            f"bin/{basename(written)}",
        )
        paths = (
            normpath(join(folder, inner, stem)) + end for stem in stems for inner in ("", "src") for end in _ENDINGS
        )
        if written and (path := next((path for path in paths if path in self.modules), None)):
            yield path

    def _built_from(self, context: str, dockerfile: str | None) -> str:
        """A build from the repository's root usually has its Dockerfile beside the code, or copies one folder."""
        if dockerfile is None:
            return context
        home = dirname(dockerfile)
        if home in self.manifests or (home in self.folders and context not in self.manifests and self.has_code(home)):
            return home
        data: dict[str, Any] = (
            self.dockerfiles[dockerfile].settings["dockerfile"] if dockerfile in self.dockerfiles else {}
        )
        copied = {normpath(join(context, source)) for source in data.get("copied", ())}
        folders = {
            path
            for path in copied
            if path in self.folders and (path in self.manifests or context not in self.manifests)
        }
        if "." in copied or context in copied or not copied:
            return context
        if len(folders) == 1:
            return folders.pop()
        takes_code = any(path in self.folders or path in self.modules or "*" in path for path in copied)
        return context if takes_code else home

    def has_code(self, folder: str, apart_from: str = "/") -> bool:
        inside = (path for path in self.modules if path.startswith(join(folder, "")))
        return any(not path.endswith(".sh") and not path.startswith(f"{apart_from}/") for path in inside)

    def _project_named(self, within: str, names: Sequence[str], looser: Sequence[str]) -> str | None:
        """The one folder with a manifest or a Dockerfile that bears one of the names, or ends like a looser one."""
        if within and within in self.manifests:
            return None
        projects = {*self.manifests, *map(dirname, self.dockerfiles)}
        inside = sorted(folder for folder in projects if folder and folder.startswith(join(within, "")))
        ways = ((_is_named, names), (_ends_alike, looser), (_has_stem, [each for each in looser if not within]))
        for matches, name in ((matches, name) for matches, listed in ways for name in listed):
            found = [folder for folder in inside if matches(basename(folder.removesuffix("/src")), name)]
            outermost = [folder for folder in found if not any(folder.startswith(f"{other}/") for other in found)]
            if len(outermost) == 1:
                return outermost[0]
        return None

    def _source_named(self, images: Sequence[str]) -> str | None:
        """With one manifest for the whole repository: a top folder named as the image is, or else the root."""
        found = [each for each in self.folders if each and "/" not in each and each in images]
        if len(found) == 1:
            return found[0]
        root = self.manifests.get("")
        names = (self._project, root.settings["manifest"]["name"]) if root and len(self.manifests) <= 2 else ()
        is_own = any(_has_stem(name, image) or _ends_alike(name, image) for name in names for image in images)
        return "" if is_own else None


def _is_named(folder: str, name: str) -> bool:
    return setting_key(folder) == setting_key(name)


def _has_stem(folder: str, name: str) -> bool:
    """As `OrdersService` and `order-api` do."""
    return name_stem(folder) == name_stem(name)


def _ends_alike(folder: str, name: str) -> bool:
    """As `shop-orders` and `orders` do."""
    shorter, longer = sorted((folder.lower().replace("_", "-"), name.lower().replace("_", "-")), key=len)
    return longer.endswith(f"-{shorter}")


def _weight(manifest: FileFacts) -> tuple[bool, bool]:
    data = manifest.settings["manifest"]
    return not manifest.path.endswith("package.json") or data["role"] == "service", bool(data["name"])
