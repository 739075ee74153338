"""Finds the services and clients that no deployment file names, by what their code and manifests show."""

import re
from collections.abc import Iterator, Sequence
from posixpath import basename, dirname, join

from attrs import evolve

from graphlin.core.link.nodes import cite, folders_of
from graphlin.core.link.project import Headings
from graphlin.core.system.deployment.dockerfiles import PROCFILE
from graphlin.core.system.deployment.images import built_image
from graphlin.core.system.deployment.placement import ProjectLayout
from graphlin.core.system.deployment.rules import EntryFile, project_type
from graphlin.core.system.file_context import ProgramStart
from graphlin.core.system.parts import Part
from graphlin.model.graph import Basis, Evidence, Kind

_TOOLING = re.compile(r"(^|/)(scripts?|tools?|hack|docs?|website|migrations?)/|^build/")


def implied_parts(
    files: Headings, layout: ProjectLayout, programs: Sequence[ProgramStart], deployed: Sequence[Part]
) -> list[Part]:
    taken = {part.folder for part in deployed if part.folder is not None and (part.folder in layout.folders)}
    signs: dict[str, Part] = {}
    for sign in _signs(files, layout, programs):
        folder = sign.folder or ""
        outer = next((each for each in (*folders_of(sign.evidence[0].path), "") if each in taken), None)
        is_own_app = outer is None or (sign.kind is Kind.CLIENT and outer != folder and layout.has_code(outer, folder))
        only_starts_others = project_type(layout.manifest(folder), layout.rules).only_starts_others
        if not is_own_app or _TOOLING.search(f"{folder}/") or only_starts_others:
            continue
        known = signs.setdefault(folder, sign)
        kind = sign.kind if sign.technology and not known.technology else known.kind
        signs[folder] = evolve(known, kind=kind, technology=known.technology or sign.technology)
    parts = []
    for folder, sign in sorted(signs.items()):
        holds_others = any(other != folder and other.startswith(f"{folder}/".lstrip("/")) for other in (*signs, *taken))
        if not holds_others or sign.technology or sign.entries:
            name = _name(files, layout, folder)
            part = evolve(sign, name=name, doubtful=any(map(layout.has_code, taken)) and sign.kind is Kind.SERVICE)
            hosts = (name.lower(), name.lower().replace(".", "-"))
            parts += _processes(files, layout, part) or [evolve(part, hosts=hosts)]
    return parts


def _signs(files: Headings, layout: ProjectLayout, programs: Sequence[ProgramStart]) -> Iterator[Part]:
    """Yield a candidate service or client for each hint that a folder holds a program, such as a `main.go`."""

    def project_of(path: str) -> str:
        return next((folder for folder in folders_of(path) if folder in layout.manifests), "")

    libraries = {each for folder in layout.manifests for each in layout.libraries(folder)}
    for program in programs:
        origin = program.origin
        if not _TOOLING.search(origin.path) and project_of(origin.path) not in libraries:
            yield Part(Kind.SERVICE, "", origin.evidence[:1], program.technology, folder=project_of(origin.path))
    for folder, manifest in layout.manifests.items():
        declared = project_type(manifest, layout.rules)
        if declared.kind and folder in layout.folders:
            evidence = cite(layout.manifest_files[folder], manifest.line, manifest.line, Basis.CONFIGURED)
            yield Part(Kind(declared.kind), "", (evidence,), declared.technology, folder=folder)
    entries = {path: rule for rule in layout.rules.all(EntryFile)[::-1] for path in filter(rule.fits, layout.modules)}
    for path in sorted(entries):
        if not _TOOLING.search(path):
            technology = entries[path].technology
            yield Part(Kind.SERVICE, "", (Evidence(path),), technology, folder=project_of(path), entries=(path,))
    for path, file in layout.dockerfiles.items():
        folder, image = dirname(path), built_image(file, "")
        if image.start.keys() - {"WORKDIR"} and folder in layout.manifests and folder in layout.folders:
            yield Part(Kind.SERVICE, "", (cite(file, image.line, image.line, Basis.CONFIGURED),), folder=folder)


def _name(files: Headings, layout: ProjectLayout, folder: str) -> str:
    manifest = layout.manifest(folder)
    preferred = manifest.name if manifest.outranks_folder_name else ""
    return preferred or basename(folder.removesuffix("/src")) or manifest.name or files.name or "app"


def _processes(files: Headings, layout: ProjectLayout, part: Part) -> list[Part]:
    """Split one project into a service for each Procfile process or `cmd/` program, if it has several."""
    folder = part.folder or ""
    processes = []
    if procfile := files.get(join(folder, "Procfile")):
        for name, command, line in PROCFILE.data(procfile) or ():
            entries, evidence = layout.entries(folder, name, command), (cite(procfile, line, line, Basis.CONFIGURED),)
            processes.append(evolve(part, name=name, entries=entries, command=command, evidence=evidence))
    for pattern in () if processes else layout.names.command_files:
        before, _, after = pattern.partition("*")
        command_file = re.compile(f"{re.escape(join(folder, before))}([^/]+){re.escape(after)}")
        for found in filter(None, map(command_file.fullmatch, sorted(layout.modules))):
            processes.append(evolve(part, name=found[1], entries=(found[0],), evidence=(Evidence(found[0]),)))
    return processes if len(processes) > 1 else []
