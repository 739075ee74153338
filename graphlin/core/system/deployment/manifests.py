"""Reads from a package manifest what the project is called, and whether it is a program."""

import re
from posixpath import dirname
from typing import Any

from graphlin.core.facts.readers import Reader, Reading
from graphlin.core.privacy import storable_literal
from graphlin.core.system.deployment.units import beside, storable_command

_NAMES = {
    "package.json": r'"name"\s*:\s*"(?:@[^/"]+/)?([^"]+)"',
    "pyproject.toml": r"(?ms)^\[(?:project|tool\.poetry)\](?:(?!^\[).)*?^name\s*=\s*[\"']([^\"']+)",
    "Cargo.toml": r"(?ms)^\[package\](?:(?!^\[).)*?^name\s*=\s*\"([^\"]+)",
    "go.mod": r"(?m)^module\s+\S{0,300}?([^/\s]{1,100})(?:/v\d+)?\s*$",
    "pom.xml": r"<artifactId>([^<]+)</artifactId>",
}
_NOT_ITS_OWN = re.compile(r"<parent>.*?(?:</parent>|\Z)|<!--.*?(?:-->|\Z)", re.DOTALL)
_CLIENTS = ("@angular/core", "react-native", "react-dom", "vue", "svelte", "solid-js", "preact")
_CLIENT_TOOLS = re.compile(r'"(vite|react-scripts|@angular/cli|@vue/cli-service|webpack-dev-server|parcel|expo)"\s*:')
_SERVERS = re.compile(r'"(next|nuxt|@sveltejs/kit|@remix-run/node|@nestjs/core|express|fastify|koa)"\s*:')
_PUBLISHED = re.compile(r'"(exports|module|types|typings|peerDependencies|files)"\s*:')
_START = re.compile(r'"start"\s*:\s*"([^"]*)"')
_REFERENCE = re.compile(r'<ProjectReference\s+Include="([^"]+)"')
_CRATE = re.compile(r'\bpath\s*=\s*"(\.\./[^"]+)"')
ORCHESTRATOR = "aspire"
"""A project that only starts the others."""
_PROGRAMS = {
    ORCHESTRATOR: re.compile(r"Aspire\.AppHost|Aspire\.Hosting\.AppHost|<IsAspireHost>true"),
    "blazor": re.compile(r"Sdk\.BlazorWebAssembly"),
    "maui": re.compile(r"<UseMaui>true"),
    "asp.net": re.compile(r"Microsoft\.NET\.Sdk\.Web|Microsoft\.WebApplication\.targets"),
    ".net": re.compile(r"Microsoft\.NET\.Sdk\.Worker|<OutputType>Exe<"),
}


def _read(path: str, text: str) -> Reading[Any]:
    file = path.rpartition("/")[2]
    text = _NOT_ITS_OWN.sub(lambda found: "\n" * found[0].count("\n"), text) if text.lstrip().startswith("<") else text
    named = re.search(_NAMES[file], text) if file in _NAMES else None
    name = named[1] if named else file.rpartition(".")[0] if file.endswith("proj") else ""
    role, technology, start = "", "", _START.search(text)
    if file == "package.json" and (not _PUBLISHED.search(text) or re.search(r'"private"\s*:\s*true', text)):
        server = _SERVERS.search(text)
        client = next((each for each in _CLIENTS if f'"{each}"' in text), "")
        if server and (start or '"dev"' in text):
            role, technology = "service", server[1]
        elif client and _CLIENT_TOOLS.search(text) and '"peerDependencies"' not in text:
            role, technology = "client", client.removesuffix("-dom")
        elif start:
            role = "service"
    elif file.endswith("proj"):
        technology = next((each for each, pattern in _PROGRAMS.items() if pattern.search(text)), "")
        role = "service" if technology == "asp.net" or "Sdk.Worker" in text else ""
        role = "client" if technology in ("blazor", "maui") else role
    references = (
        [f"{each}/" + file for each in _CRATE.findall(text)] if file == "Cargo.toml" else _REFERENCE.findall(text)
    )
    return Reading(
        {
            "name": storable_literal(name) or "",
            "line": text.count("\n", 0, named.start(1)) + 1 if named else 1,
            "role": role,
            "references": [dirname(beside(path, each.replace("\\", "/"))) for each in references],
            "autoloads": "fastify/autoload" in text or "fastify-autoload" in text,
            "technology": technology.lstrip("@").partition("/")[0],
            "command": storable_command(start[1]) if start else "",
        }
    )


_FILES = (
    r"package\.json|pyproject\.toml|requirements\.txt|Pipfile|Cargo\.toml|go\.mod|pom\.xml"
    r"|build\.gradle(\.kts)?|[^/]+\.[cf]sproj|Gemfile|composer\.json|mix\.exs"
)
MANIFEST = Reader("manifest", re.compile(rf"(^|/)({_FILES})$"), _read)
