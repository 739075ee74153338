"""Finds the programs that a repository's code and manifests show, whether or not a deployment file names them."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from posixpath import basename, dirname, join

from attrs import evolve

from graphlin.core.facts.manifests import Manifest
from graphlin.core.link.nodes import cite, folders_of
from graphlin.core.system.deployment.images import built_image
from graphlin.core.system.deployment.placement import ProjectLayout
from graphlin.core.system.deployment.processes import JOBS, ProcessFinder
from graphlin.core.system.deployment.rules import EntryFile, ProgramKind, client_type, has_word, project_type
from graphlin.core.system.file_context import ProgramStart
from graphlin.core.system.packs.rules import matches
from graphlin.core.system.parts import Part
from graphlin.model.graph import Basis, Evidence, Kind

_TOOLING = re.compile(r"(^|/)(scripts?|tools?|hack|docs?|website|migrations?)/|^build/")
"""Matches the files that show no program, even where their project is one."""
CLIENT_NAME = "frontend"
"""The name of a browser app that has neither a package nor a telling folder of its own."""


def find_programs(
    layout: ProjectLayout, finder: ProcessFinder, starts: Sequence[ProgramStart], route_files: Sequence[str]
) -> list[Part]:
    """List the programs. One is doubtful if only a file's name or a Dockerfile suggests it."""
    signs: dict[str, list[Part]] = {}
    every = list(_signs(layout, finder, starts))
    built_in = {library for folder in {each.folder or "" for each in every} for library in layout.libraries(folder)}
    for sign in every:
        is_declared = sign.entries or (sign.technology and sign.evidence[0].basis is Basis.CONFIGURED)
        if not is_tool(sign.folder or "", layout) and (sign.folder not in built_in or is_declared):
            signs.setdefault(sign.folder or "", []).append(sign)
    programs = []
    for folder, found in sorted(signs.items()):
        holds_others = any(other != folder and other.startswith(join(folder, "")) for other in signs)
        is_plain = any(each.technology or each.entries for each in found) and (
            not holds_others or found[0].evidence[0].basis is Basis.PARSED or layout.has_own_code(folder)
        )
        if (is_plain or not holds_others) and not project_type(
            layout.manifest(folder), layout.rules
        ).only_starts_others:
            programs += _programs_in(folder, found, layout)
    programs = _one_for_all_platforms([each for each in programs if not _is_shell(each, programs, layout)], layout)
    if not any(each.kind is Kind.SERVICE for each in programs) and (programs or layout.dockerfiles):
        programs += _server_of(route_files, programs, layout)
    has_server = any(each.kind is Kind.SERVICE for each in programs)
    # The product's name, which the root's manifest bears, would suggest its server.
    return [
        evolve(it, name=CLIENT_NAME) if has_server and it.kind is Kind.CLIENT and not it.folder else it
        for it in programs
    ]


def _server_of(route_files: Sequence[str], clients: Sequence[Part], layout: ProjectLayout) -> list[Part]:
    """Where nothing is seen to start a server, take the project that has the most files with routes for one."""
    by_project: dict[str, list[str]] = {}
    for path in (each for each in route_files if each in layout.code and not _TOOLING.search(each)):
        folder = layout.project_of(path)
        is_library = layout.manifest(folder).is_library or layout.is_library(folder)
        if not (is_library or is_tool(folder, layout) or any(each.folder == folder for each in clients)):
            by_project.setdefault(folder, []).append(path)
    largest = sorted(by_project, key=lambda each: -len(by_project[each]))[:1]
    return [Part(Kind.SERVICE, _name(it, layout), (Evidence(by_project[it][0]),), folder=it) for it in largest]


def is_tool(folder: str, layout: ProjectLayout) -> bool:
    """Whether a folder's name shows that a program in it only helps to develop the product."""
    names, lower = layout.names, folder.lower()
    is_in_one = any(matches(each, names.tool_folders) for each in lower.split("/"))
    return is_in_one or has_word(lower, names.development_words) or has_word(basename(lower), names.tool_words)


def _signs(layout: ProjectLayout, finder: ProcessFinder, starts: Sequence[ProgramStart]) -> Iterator[Part]:
    """Yield a candidate for each hint that a folder holds a program, the strongest first."""
    for start in starts:
        folder = layout.project_of(path := start.origin.path)
        if not _TOOLING.search(path) and not layout.is_library(folder):
            yield Part(Kind.SERVICE, "", start.origin.evidence[:1], start.technology, folder=folder)
    is_lent = any(each.borrows_dependencies for each in layout.manifests.values()) and "start" not in layout.scripts("")
    for folder, file, manifest in layout.every_manifest:
        if folder in layout.folders and (folder or not is_lent):  # The root's dependencies may be its apps'.
            evidence = (cite(file, manifest.line, manifest.line, Basis.CONFIGURED),)
            yield from _declared(Part(Kind.SERVICE, "", evidence, folder=folder), manifest, layout, finder)
    for file, line in layout.extensions:
        folder = re.sub(r"(^|/)(src|public|static)$", "", dirname(file.path))
        if folder in layout.folders and layout.project_of(file.path) in ("", folder):
            yield Part(Kind.CLIENT, "", (cite(file, line, line, Basis.CONFIGURED),), "extension", folder=folder)
    for folder, paths in sorted(layout.main_packages.items()):
        project = layout.project_of(paths[0])
        inner = folder.removeprefix(project).strip("/")
        is_served = any(dirname(start.origin.path) == folder for start in starts)
        if (matches(inner, layout.names.program_folders) or "/" not in inner or is_served) and not is_tool(
            inner, layout
        ):
            name = "" if inner in ("", "cmd", "src") else basename(inner.removesuffix("/cmd"))
            yield Part(Kind.SERVICE, name, (Evidence(paths[0]),), folder=project, entries=(paths[0],))
    entries = {path: rule for rule in layout.rules.all(EntryFile)[::-1] for path in filter(rule.fits, layout.modules)}
    for path, rule in sorted(entries.items()):
        if not _TOOLING.search(path):
            sign = Part(Kind(rule.kind), "", (Evidence(path),), rule.technology, doubtful=bool(rule.folders))
            yield evolve(sign, folder=layout.project_of(path), entries=(path,))
    for pattern in layout.names.command_files:
        before, _, after = pattern.partition("*")
        command_file = re.compile(f"(.*/)?{re.escape(before)}([^/]+){re.escape(after)}")
        for found in filter(None, map(command_file.fullmatch, sorted(it for it in layout.modules if before in it))):
            if not is_tool(found[2], layout):
                sign = Part(Kind.SERVICE, "" if found[2] == "main" else found[2], (Evidence(found[0]),))
                yield evolve(sign, folder=layout.project_of(found[0]), entries=(found[0],))
    for path, file in layout.dockerfiles.items():
        folder, image = dirname(path), built_image(file, "")
        if image.start.keys() - {"WORKDIR"} and folder in layout.manifests and folder in layout.folders:
            evidence = (cite(file, image.line, image.line, Basis.CONFIGURED),)
            is_among_apps = matches(folder, layout.names.program_folders)
            yield Part(Kind.SERVICE, "", evidence, folder=folder, doubtful=not is_among_apps)


def _declared(sign: Part, manifest: Manifest, layout: ProjectLayout, finder: ProcessFinder) -> Iterator[Part]:
    """The signs that one manifest gives: its type of project, its `start` script and its commands."""
    folder, declared = sign.folder or "", project_type(manifest, layout.rules)
    is_library = layout.is_library(folder)
    is_cli = has_word(f"{manifest.name}-{basename(folder)}".lower(), ("cli",))
    is_for_developers = is_cli and folder and manifest.scripts and not (manifest.commands or declared.technology)
    if declared.kind and not (is_library or is_for_developers):
        started = finder.started_by("npm start", folder) if "start" in manifest.scripts else []
        own = [each for each in started if each.folder == folder]
        own = [
            each for each in own if not (each.entries and _TOOLING.search(each.entries[0]) and not declared.technology)
        ]
        if own or not started or declared.renders_pages or declared.kind is ProgramKind.CLIENT:
            beside = [each for each in own if each.is_separate and each.role not in JOBS]
            entries = (beside[0] if beside else own[-1]).entries if own and not declared.renders_pages else ()
            code = layout.code_of(folder)
            is_ui = sum(path.endswith(layout.names.component_suffixes) for path in code) * 4 > len(code)
            kind = Kind.CLIENT if is_ui and not (declared.technology or entries or manifest.commands) else declared.kind
            yield evolve(sign, kind=Kind(kind), technology=declared.technology, entries=entries)
    is_published = manifest.is_library and manifest.is_importable
    for name, target in manifest.commands.items():
        if is_cli or not (is_library or (is_published and not (folder and name == manifest.name))):
            entries = layout.entries(folder, "", target)
            if not is_tool(name, layout) and (entries or manifest.may_be_tooling) and layout.has_own_code(folder):
                yield evolve(sign, entries=entries[:1])


def _programs_in(folder: str, signs: list[Part], layout: ProjectLayout) -> list[Part]:
    """Make one project's programs from its signs: mostly one, but it may have several commands or a browser app."""
    servers = [each for each in signs if each.kind is Kind.SERVICE]
    client = _client_in(folder, signs, layout)
    name = _name(folder, layout)
    if client and folder and project_type(layout.manifest(folder), layout.rules).is_app:
        return [evolve(client, name=name)]  # A server inside a desktop app is a part of that app.
    inner = _client_folder(folder, servers, layout) if client else None
    if client and inner is None and not any(each.technology for each in servers if each.evidence != client.evidence):
        return [evolve(client, name=name)]
    paths = {each: (*each.entries, each.evidence[0].path)[0] for each in servers}
    servers = [each for each in servers if inner is None or inner not in folders_of(paths[each])]
    technology = next((each.technology for each in servers if each.technology), "")
    commands = {each.name: each for each in servers if each.name}
    unnamed = [each for each in servers if not each.name and each.entries]
    doubtful = all(each.doubtful for each in servers) or has_word(folder, layout.names.doubtful_words)
    program = evolve(servers[0], name=name, technology=technology, doubtful=doubtful)
    programs = [evolve(program, entries=(*unnamed, *commands.values(), program)[0].entries)]
    if len(commands) + bool(unnamed) > 1:
        own = programs if unnamed and name not in commands else []
        programs = [*own, *commands.values()]
    if client and inner is not None:
        telling = [each for each in inner.split("/") if matches(each, layout.names.client_folders)]
        programs.append(evolve(client, name=telling[-1] if telling else CLIENT_NAME, folder=inner))
    return programs


def _client_in(folder: str, signs: list[Part], layout: ProjectLayout) -> Part | None:
    """The browser app that a project's manifest describes, unless its server renders the pages."""
    if declared := next((each for each in signs if each.kind is Kind.CLIENT), None):
        return evolve(declared, entries=())
    for home, file, manifest in layout.every_manifest:
        found = client_type(manifest, layout.rules) if home == folder else None
        if found and found.technology and not project_type(manifest, layout.rules).renders_pages:
            evidence = (cite(file, manifest.line, manifest.line, Basis.CONFIGURED),)
            if _client_folder(folder, signs, layout) is not None or not any(each.entries for each in signs):
                return Part(Kind.CLIENT, "", evidence, found.technology, folder=folder)
    return None


def _client_folder(project: str, servers: list[Part], layout: ProjectLayout) -> str | None:
    """Where a project holds both a server and a browser app, find the app's folder by its components' files."""
    own = layout.code_of(project)
    components = [path for path in own if path.endswith(layout.names.component_suffixes)]
    of_servers = [path for each in servers for path in (*each.entries, each.evidence[0].path) if path in layout.code]
    folder = project
    while children := Counter(_child(folder, path) for path in components if dirname(path) != folder):
        folder = min(children, key=lambda child: (-children[child], child))
        components = [path for path in components if folder in folders_of(path)]
        outside = [path for path in of_servers if folder not in folders_of(path)]
        is_shared = any(each.technology and folder in folders_of(each.evidence[0].path) for each in servers)
        rest = [path for path in own if folder not in folders_of(path) and not _TOOLING.search(path)]
        if outside and not is_shared:
            has_server = any(dirname(path) != project or not path.endswith(("js", "ts")) for path in rest)
            return folder if has_server else None
    return None


def _child(folder: str, path: str) -> str:
    return join(folder, path.removeprefix(join(folder, "")).partition("/")[0])


def _is_shell(program: Part, programs: list[Part], layout: ProjectLayout) -> bool:
    """Whether a program is only the native half of the app in whose folder it lies, such as its `android` project.

    Where that app is the whole repository, a half that is no client is worth a part of its own.
    """
    apps = {each.folder for each in programs if each.kind is Kind.CLIENT and (each.folder or program.kind is each.kind)}
    folders = folders_of(f"{program.folder}/")
    return any(matches(basename(each), layout.names.shell_folders) and dirname(each) in apps for each in folders)


def _one_for_all_platforms(programs: list[Part], layout: ProjectLayout) -> list[Part]:
    """Make one program of those that only start the same libraries, as `Shop.Console` and `Shop.Windows` do."""
    groups: dict[object, list[Part]] = {}
    for program in programs:
        words = re.split(r"(?=[-_.])", program.name)
        name = "".join(each for each in words if each.strip("-_.").lower() not in layout.names.platform_words)
        libraries = sorted(layout.libraries(program.folder or ""), key=lambda each: -len(layout.code_of(each)))
        shared = sum(len(layout.code_of(each)) for each in libraries)
        is_thin = (
            len(layout.code_of(program.folder or "")) * 5 <= shared and program.evidence[0].basis is not Basis.PARSED
        )
        key = (name, libraries[0]) if name and libraries and is_thin else program
        groups.setdefault(key, []).append(program)
    return [
        evolve(min(group, key=lambda it: it.kind is Kind.CLIENT), name=key[0].strip("-_."))
        if isinstance(key, tuple) and len(group) > 1
        else group[0]
        for key, group in groups.items()
    ]


def _name(folder: str, layout: ProjectLayout) -> str:
    manifest = layout.manifest(folder)
    preferred = manifest.name if manifest.outranks_folder_name else ""
    return (
        preferred
        or basename(re.sub(r"/src$|(?<=android)/app$", "", folder))
        or manifest.name
        or layout.checkout
        or "app"
    )
