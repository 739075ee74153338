"""Works out which of the repository's programs a container runs, be its image built here or published."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from posixpath import basename, join

from graphlin.core.extract.mentions import mention_key
from graphlin.core.facts.file import FileFacts
from graphlin.core.link.nodes import folders_of
from graphlin.core.link.project import Headings
from graphlin.core.system.deployment.dockerfiles import DOCKERFILE
from graphlin.core.system.deployment.images import BuiltImage, built_image
from graphlin.core.system.deployment.placement import ProjectLayout
from graphlin.core.system.deployment.processes import ProcessFinder, ProcessRole
from graphlin.core.system.deployment.programs import find_programs
from graphlin.core.system.deployment.pushed_images import pushed_products
from graphlin.core.system.deployment.rules import has_word
from graphlin.core.system.deployment.units import Unit, operands
from graphlin.core.system.file_context import ProgramStart
from graphlin.core.system.packs.rules import RuleSet, matches
from graphlin.core.system.parts import Part
from graphlin.core.system.strings import name_stem, setting_key
from graphlin.core.system.technologies import Technologies, image_name
from graphlin.model.graph import Evidence, Kind


class ProgramLayout(ProjectLayout):
    """A layout that also knows the programs which the code shows, and matches containers and Dockerfiles to them."""

    def __init__(
        self,
        files: Headings,
        modules: Sequence[FileFacts],
        configuration: Sequence[FileFacts],
        units: Sequence[Unit],
        starts: Sequence[ProgramStart],
        route_files: Sequence[str],
        rules: RuleSet,
    ) -> None:
        super().__init__(modules, configuration, units, files.name, rules)
        self.finder = ProcessFinder(self, configuration)
        self.programs = find_programs(self, self.finder, starts, route_files)
        self.variables: set[int] = set()
        """The keys of the variables whose mention in code was looked for."""
        self._files, self._pushed = files, pushed_products(files)
        self._folders: dict[tuple[tuple[Evidence, ...], ...], str | None] = {}

    def folder(self, units: Sequence[Unit]) -> str | None:
        key = tuple((*unit.evidence, Evidence(unit.name)) for unit in units)
        if key not in self._folders:
            image = next((each.image for each in units if each.image), "")
            is_published = self._is_published(units) and not self.rules.derived(Technologies).of_image(image)
            folder = self._published(units, image) if is_published else None
            folder = super().folder(units) if folder is None else folder
            folder = self._reading(units, image) if folder is None and is_published else folder
            self._folders[key] = None if folder is None else self._narrowed(folder, self.image(units, folder), units)
        return self._folders[key]

    def image(self, group: Sequence[Unit], folder: str | None) -> BuiltImage | None:
        """A published image, or a program that is not deployed, may have its Dockerfile in another folder."""
        if (own := super().image(group, folder)) or folder is None or not self._is_published(group):
            return own
        return next((image for image, runs in self._images if runs == folder), None)

    def _is_published(self, units: Sequence[Unit]) -> bool:
        images = (image_name(unit.image) for unit in units)
        return not self.is_built(units) and not any(matches(each, self.names.runtime_images) for each in images)

    def without_product(self, name: str) -> str:
        """A name without the product's before it, as `shop-worker` is `worker`."""
        words = re.split(r"[-_. ]", name.lower())
        ends = (end for end in range(len(words), 0, -1) if setting_key("".join(words[:end])) in self._products)
        return "-".join(words[next(ends, 0) :])

    @cached_property
    def _products(self) -> set[str]:
        """The names that the repository gives to its product, as `setting_key`s."""
        names = [self.checkout, *self._pushed, *(each.name for folder, _, each in self.every_manifest if not folder)]
        said = Counter(name for _, _, each in self.every_manifest for name in {*each.products, *_prefix(each.name)})
        names += [name for name, count in said.items() if count * 2 >= len(self.manifests)]
        names += [name for folder, _, each in self.every_manifest if not folder for name in each.products]
        stages = (stage for file in self.dockerfiles.values() for stage in DOCKERFILE.data(file) or ())
        names += [
            word for stage in stages for each in stage.instructions if each.verb == "LABEL" for word in each.words
        ]
        names += [re.sub(r"[-_](monorepo|root|workspace|app|server|backend)$", "", name) for name in names]
        return {setting_key(name) for name in names if not matches(name.lower(), self.names.role_words)} - {""}

    @cached_property
    def _images(self) -> list[tuple[BuiltImage, str]]:
        """The images of the Dockerfiles that are for production, likeliest first, each with the folder that it runs."""
        found = []
        for path in sorted(self.dockerfiles, key=lambda path: (basename(path).lower() != "dockerfile", len(path))):
            if not path.startswith(".") and not has_word(path.lower(), self.names.development_words):
                home = self.project_of(path)
                image = built_image(self.dockerfiles[path], home)
                if any(not matches(basename(each), self.names.setup_files) for each in image.copied):
                    found.append((image, self._narrowed(home, image, ())))
        return found

    def _published(self, group: Sequence[Unit], image: str) -> str | None:
        """Find the program of an image that bears the product's name, such as `ghcr.io/shop/shop-worker`."""
        *owners, name = image.lower().split("/")
        role, service = self.without_product(name), self.without_product(group[0].name.rpartition("/")[2])
        if setting_key(role) == setting_key(name) and self._products.isdisjoint(map(setting_key, owners)):
            return None
        services = [each for each in self.programs if each.kind is Kind.SERVICE]
        if named := self._named(role, self.programs):
            return named.folder
        if matches(role, self.names.client_folders):
            clients = [each for each in self.programs if each.kind is Kind.CLIENT]
            if len(clients) == 1:
                return clients[0].folder
            if not matches(role, self.names.server_names):
                return None  # Its source is in another repository.
        if role and not all(matches(word, self.names.role_words) for word in role.split("-")):
            files = ((each.file.path.lower(), runs) for each, runs in self._images)
            return next((runs for path, runs in files if has_word(path, (role,)) and self._at(runs)), None)
        if named := self._named(service, services):
            return named.folder
        of_root = (runs for each, runs in self._images if not self.project_of(each.file.path))
        main = next(filter(None, map(self._at, of_root)), None) or self._at("") or self._main(self.programs)
        return main.folder if main else None

    def _reading(self, group: Sequence[Unit], image: str) -> str | None:
        """Find the program whose code reads most of a container's variables, if the image's name is in theirs."""
        prefix = re.split(r"[-_]", image_name(image))[0].upper()
        names = {each.name for unit in group for each in unit.settings if each.name.startswith(f"{prefix}_")}
        keys = {mention_key(name) for name in names}

        if len(keys) < 2 or not has_word(group[0].name, self.names.role_words):
            return None
        self.variables |= keys
        for program in self.programs:
            read = {key for path in self.code_of(program.folder or "") for key in self._files[path].mentions}
            if program.kind is Kind.SERVICE and len(keys & read) * 2 > len(keys):
                return program.folder
        return None

    def _narrowed(self, folder: str, image: BuiltImage | None, group: Sequence[Unit]) -> str:
        """Where an image is built from a folder that holds several programs, find the one that it runs."""
        own = self._at(folder)
        inner = [each for each in self.programs if each.folder != folder and _holds(folder, each)]
        if not inner:
            return folder
        start = (image.start if image else {}) | {key: it for each in group[::-1] for key, it in each.start.items()}
        command = operands(" ".join(start[verb].value for verb in ("ENTRYPOINT", "CMD") if verb in start))
        started = self.finder.started_by(command, folder, start["WORKDIR"].value if "WORKDIR" in start else "")
        running = [each for each in reversed(started) if self._at(each.folder)]
        name = self.without_product(group[0].name.rpartition("/")[2]) if group else ""
        if running:
            named = self._named(name, [each for each in inner if each.folder in {it.folder for it in running}])
            return (
                named.folder or "" if named else min(running, key=lambda it: it.role is not ProcessRole.SERVER).folder
            )
        is_served = image is not None and matches(image.base, self.names.static_servers)
        clients = [each for each in inner if each.kind is Kind.CLIENT]
        if (own.kind is Kind.SERVICE if own else self.has_own_code(folder)) and not (is_served and clients):
            return folder
        cited = Counter(self._cited(image, folder) if image else ())
        likely = [each for each in inner if each.folder in cited] or inner
        services = [each for each in likely if each.kind is Kind.SERVICE]
        found = self._named(name, inner)
        if not found and own and (is_served or not services or not command):
            return folder
        if not found and group and (target := next((each.build.target for each in group if each.build), "")):
            found = self._named(target, inner)
        fitting = clients if is_served or (image and not command) else services
        fitting = [each for each in fitting if each in likely] or likely
        outermost = [each for each in likely if all(_holds(each.folder or "", other) for other in likely)]
        found = found or self._main(outermost or fitting)
        return found.folder or "" if found else folder

    def _cited(self, image: BuiltImage, folder: str) -> Iterator[str | None]:
        """The folders of the projects that an image's build names."""
        if built := [each for each in map(self.package_named, image.built.split()) if each]:
            yield from built
        else:
            workdir = [image.start["WORKDIR"].value] if "WORKDIR" in image.start else []
            yield from (
                self.project_in(f"{path}/", folder)
                for path in (*image.taken, *image.copied, *workdir, *image.built.split())
            )

    def _at(self, folder: str) -> Part | None:
        return next((each for each in self.programs if each.folder == folder), None)

    def _named(self, name: str, programs: Sequence[Part]) -> Part | None:
        for key in (setting_key, name_stem) if name else ():
            for each in programs:
                names = (each.name, self.manifest(each.folder or "").name)
                if key(name) in (key(self.without_product(it)) for it in names):
                    return each
        return None

    def _main(self, programs: Sequence[Part]) -> Part | None:
        """Of several programs, the one that stands for the product: a server, and else the largest."""

        def rank(each: Part) -> tuple[bool, bool, bool, int]:
            name = self.without_product(each.name)
            is_named = not name or has_word(name, self.names.server_names)
            return (
                each.kind is Kind.SERVICE,
                bool(each.technology),
                is_named,
                len(self.code_of(each.folder or "")),
            )

        return max(programs, key=rank, default=None)


def _prefix(name: str) -> list[str]:
    """The first of a name's several words, which the projects of one product often share."""
    return re.findall(r"^[^\W_]+(?=[-_.])", name.lower())


def _holds(folder: str, program: Part) -> bool:
    return not folder or folder in folders_of(join(program.folder or "", "_"))
