"""MSBuild's project files: the projects, packages and namespaces that a project's code can use."""

import re
from posixpath import dirname, join, normpath
from typing import Any

from graphlin.core.facts.readers import Reader, Reading
from graphlin.core.languages.nominal.builds import Build, reading, xml_elements

_OWN_FOLDER = re.compile(r"\$\(MSBuild(ThisFile|Project)Directory\)/?")
_BASIC = [
    "System",
    "System.Collections.Generic",
    "System.IO",
    "System.Linq",
    "System.Net.Http",
    "System.Threading.Tasks",
]
_HOSTING = [f"Microsoft.Extensions.{name}" for name in ("Configuration", "DependencyInjection", "Hosting", "Logging")]
_WEB = [f"Microsoft.AspNetCore.{name}" for name in ("Builder", "Hosting", "Http", "Routing")]
_GENERATORS = ("Protobuf", "OpenApiReference")


def _read(path: str, text: str) -> Reading[Any]:
    root = xml_elements(text)

    def included(tag: str) -> list[str]:
        plain = [each for each in root.iter(tag) if not each.get("Alias") and not each.get("Static")]
        return [name.strip() for each in plain for name in each.get("Include", "").split(";") if name.strip()]

    def paths(tag: str) -> list[str]:
        return [_OWN_FOLDER.sub("", name.replace("\\", "/")) for name in included(tag)]

    references = paths("ProjectReference")
    imports = [each.get("Project", "") for each in root.iter("Import")]
    is_open = (
        any(mark in name for name in references for mark in "$*@")
        or any(name.startswith(("..", "$")) for name in paths("Compile"))
        or any(name.endswith(".projitems") for name in imports)
    )
    build = Build(
        [normpath(join(dirname(path), name)).lower() for name in references],
        included("PackageReference"),
        [*included("Using"), *_implicit_usings(root.get("Sdk", ""))],
        is_open,
        any(map(included, _GENERATORS)),
    )
    return reading("csharp", path, path.lower(), build)


def _implicit_usings(sdk: str) -> list[str]:
    """Projects put their extension methods in these namespaces, so as to need no directive."""
    if sdk.endswith(".Web"):
        return [*_BASIC, *_HOSTING, *_WEB]
    return [*_BASIC, *_HOSTING] if sdk.endswith(".Worker") else _BASIC if sdk else []


MANIFESTS = Reader("csharp", re.compile(r"\.csproj$|(^|/)Directory\.Build\.props$"), _read)
