"""Reads MSBuild's project files, to learn which projects, packages and namespaces a project's code can use."""

import re
from posixpath import basename, dirname
from xml.etree.ElementTree import Element

from graphlin.core.facts.formats import parse_xml
from graphlin.core.facts.manifests import Manifest, manifest_reader
from graphlin.core.facts.readers import Reader, ReaderResult, within
from graphlin.core.languages.nominal.builds import Build, indexed_build

_OWN_FOLDER = re.compile(r"\$\(MSBuild(ThisFile|Project)Directory\)/?")
_SYSTEM = ("Collections.Generic", "IO", "Linq", "Net.Http", "Threading.Tasks")
_BASIC = ["System", *(f"System.{name}" for name in _SYSTEM)]
_HOSTING = [f"Microsoft.Extensions.{name}" for name in ("Configuration", "DependencyInjection", "Hosting", "Logging")]
_WEB = [f"Microsoft.AspNetCore.{name}" for name in ("Builder", "Hosting", "Http", "Routing")]
_SWITCHED = {"true": "true", "exe": "Exe", "winexe": "WinExe", "library": "Library"}
"""How markers spell the values of properties, whose case MSBuild ignores."""
_TEST_RUNNERS = ("microsoft.net.test.sdk", "mstest", "mstest.sdk", "xunit", "xunit.v3", "nunit", "tunit")
_GENERATORS = ("Protobuf", "OpenApiReference")
_GENERATOR_PACKAGE = re.compile(
    r"Grpc\.Tools|NSwag\.MSBuild|Refitter\.|Antlr4BuildTasks|StrawberryShake\.", re.IGNORECASE
)


def _read(path: str, text: str) -> ReaderResult[Build] | None:
    root = parse_xml(text)
    if path.endswith(".fsproj"):  # It holds no C#, and is parsed only so that damage is reported.
        return None
    references = _paths(root, "ProjectReference")
    imports = [each.get("Project", "") for each in root.iter("Import")]
    is_open = (
        any(mark in name for name in references for mark in "$*@")
        or any(name.startswith(("..", "$")) for name in _paths(root, "Compile"))
        or any(name.endswith(".projitems") for name in imports)
    )
    build = Build(
        [*_included(root, "Using"), *_implicit_usings(root.get("Sdk", ""))],
        is_open,
        any(_included(root, tag) for tag in _GENERATORS)
        or any(map(_GENERATOR_PACKAGE.match, _included(root, "PackageReference"))),
        path.endswith(".csproj") and _is_test_project(root),
    )
    projects = {"": [within(dirname(path), name).lower() for name in references]}
    return indexed_build("csharp", path, path.lower(), build, projects, packages=_included(root, "PackageReference"))


def _is_test_project(root: Element) -> bool:
    """Whether `dotnet test` would run a project."""
    said = [(each.text or "").strip().lower() for each in root.iter("IsTestProject")]
    runners = (*_included(root, "PackageReference"), root.get("Sdk", "").partition("/")[0])
    return "true" in said if said else any(name.lower() in _TEST_RUNNERS for name in runners)


def _implicit_usings(sdk: str) -> list[str]:
    """The namespaces that an SDK imports into every file. Projects put their own extension methods in them."""
    if sdk.endswith(".Web"):
        return [*_BASIC, *_HOSTING, *_WEB]
    return [*_BASIC, *_HOSTING] if sdk.endswith(".Worker") else _BASIC if sdk else []


def _describe(path: str, text: str) -> Manifest:
    root = parse_xml(text)
    sdks = (each.get("Name" if each.tag == "Sdk" else "Sdk", "") for each in root.iter())
    switches = ((each.tag, (each.text or "").strip()) for each in root.iterfind(".//PropertyGroup/*"))
    markers = (
        *(sdk.partition("/")[0].strip() for listed in sdks for sdk in listed.split(";") if sdk),
        *_included(root, "PackageReference"),
        *_included(root, "Reference"),
        *(basename(each.get("Project", "").replace("\\", "/")) for each in root.iter("Import")),
        *(f"{name}={_SWITCHED[value.lower()]}" for name, value in switches if value.lower() in _SWITCHED),
    )
    return Manifest(
        basename(path).rpartition(".")[0],
        references=tuple(dirname(within(dirname(path), each)) for each in _paths(root, "ProjectReference")),
        build_markers=markers,
        outranks_folder_name=True,
    )


def _included(root: Element, tag: str) -> list[str]:
    plain = [each for each in root.iter(tag) if not each.get("Alias") and not each.get("Static")]
    return [name.strip() for each in plain for name in each.get("Include", "").split(";") if name.strip()]


def _paths(root: Element, tag: str) -> list[str]:
    return [_OWN_FOLDER.sub("", name.replace("\\", "/")) for name in _included(root, tag)]


BUILD = Reader("csharp", re.compile(r"\.[cf]sproj$|(^|/)Directory\.Build\.props$"), _read, shape=Build)
READERS = (BUILD, manifest_reader(r"[^/]+\.[cf]sproj", _describe))
