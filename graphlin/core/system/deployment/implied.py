"""The services and clients that no deployment file names: the project shows that they are programs."""

import re
from collections.abc import Iterator, Sequence
from posixpath import basename, dirname

from attrs import evolve

from graphlin.core.link.nodes import cite, folders_of
from graphlin.core.link.project import ProjectFacts
from graphlin.core.system.deployment.manifests import ORCHESTRATOR
from graphlin.core.system.deployment.placement import Layout
from graphlin.core.system.file_context import Program
from graphlin.core.system.parts import Part
from graphlin.model.graph import Basis, Evidence, Kind

_MAIN = re.compile(
    r"(^|/)(manage\.py|main\.go|src/main\.rs|Program\.cs)$|^(src/)?(main|app|server|worker)\.(py|[cm]?[jt]s)$"
)
_COMMAND = re.compile(r"(?:(.*)/)?cmd/([^/]+)/main\.go")
_TOOLING = re.compile(r"(^|/)(scripts?|tools?|hack|docs?|website|migrations?)/|^build/")


def implied_parts(
    files: ProjectFacts, layout: Layout, programs: Sequence[Program], deployed: Sequence[Part]
) -> list[Part]:
    taken = {part.folder for part in deployed if part.folder is not None and (part.folder in layout.folders)}
    signs: dict[str, Part] = {}
    for sign in _signs(files, layout, programs):
        folder = sign.folder or ""
        outer = next((each for each in (*folders_of(sign.evidence[0].path), "") if each in taken), None)
        is_own_app = outer is None or (sign.kind is Kind.CLIENT and outer != folder and layout.has_code(outer, folder))
        if not is_own_app or _TOOLING.search(f"{folder}/") or _declared(layout, folder, "technology") == ORCHESTRATOR:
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
            parts += _processes(files, layout, part) or [
                evolve(part, hosts=(name.lower(), name.lower().replace(".", "-")))
            ]
    return parts


def _signs(files: ProjectFacts, layout: Layout, programs: Sequence[Program]) -> Iterator[Part]:
    def project_of(path: str) -> str:
        return next((folder for folder in folders_of(path) if folder in layout.manifests), "")

    libraries = {each for folder in layout.manifests for each in layout.libraries(folder)}
    for program in programs:
        origin = program.origin
        if not _TOOLING.search(origin.path) and project_of(origin.path) not in libraries:
            yield Part(Kind.SERVICE, "", origin.evidence[:1], program.technology, folder=project_of(origin.path))
    for folder, file in layout.manifests.items():
        data = file.settings["manifest"]
        if data["role"] and folder in layout.folders:
            evidence = cite(file, data["line"], data["line"], Basis.CONFIGURED)
            yield Part(Kind(data["role"]), "", (evidence,), data["technology"], folder=folder)
    for path in sorted(filter(_MAIN.search, layout.modules)):
        if not _TOOLING.search(path):
            technology = "django" if path.endswith("manage.py") else ""
            yield Part(Kind.SERVICE, "", (Evidence(path),), technology, folder=project_of(path), entries=(path,))
    for path, file in layout.dockerfiles.items():
        data = file.settings["dockerfile"]
        if data["command"] and dirname(path) in layout.manifests and dirname(path) in layout.folders:
            yield Part(
                Kind.SERVICE, "", (cite(file, data["line"], data["line"], Basis.CONFIGURED),), folder=dirname(path)
            )


def _name(files: ProjectFacts, layout: Layout, folder: str) -> str:
    """A C# project's file is named with more care than its folder. In other ecosystems it is the reverse."""
    declared = _declared(layout, folder, "name")
    is_dotnet = folder in layout.manifests and layout.manifests[folder].path.endswith("proj")
    return (
        declared if is_dotnet and declared else basename(folder.removesuffix("/src")) or declared or files.name or "app"
    )


def _declared(layout: Layout, folder: str, key: str) -> str:
    return str(layout.manifests[folder].settings["manifest"][key]) if folder in layout.manifests else ""


def _processes(files: ProjectFacts, layout: Layout, part: Part) -> list[Part]:
    """One project may be several programs: a Procfile's processes, or the commands of a Go module."""
    folder = part.folder or ""
    procfile = files.facts.get(f"{folder}/Procfile".lstrip("/"))
    processes = (
        [
            evolve(
                part,
                name=name,
                entries=layout.entries(folder, name, command),
                command=command,
                evidence=(cite(procfile, line, line, Basis.CONFIGURED),),
            )
            for name, command, line in procfile.settings.get("procfile", ())
        ]
        if procfile
        else []
    )
    commands = [
        found for path in sorted(layout.modules) if (found := _COMMAND.fullmatch(path)) and (found[1] or "") == folder
    ]
    processes = processes or [
        evolve(part, name=each[2], entries=(each[0],), evidence=(Evidence(each[0]),)) for each in commands
    ]
    return processes if len(processes) > 1 else []
