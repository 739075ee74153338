"""Reads the services that a .proto file declares."""

import re
from typing import Any

from graphlin.core.facts.readers import Reader, Reading
from graphlin.core.system.strings import setting_key

SERVICES = "grpc services"
"""In the index: each service as `package.Service rpc rpc…`."""
_COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)
_DECLARATION = re.compile(r"\b(package|service|rpc)\s+([\w.]+)\s*[;{(]")


def rpc_key(name: str) -> str:
    """Each language spells an rpc in its own case."""
    return setting_key(name.removesuffix("Async"))


def _read(path: str, text: str) -> Reading[Any] | None:
    package = ""
    services: list[list[str]] = []
    for word, name in _DECLARATION.findall(_COMMENT.sub("", text)):
        if word == "package":
            package = f"{name}."
        elif word == "service":
            services.append([package + name])
        elif services:
            services[-1].append(name)
    return Reading(None, tuple((SERVICES, " ".join(service)) for service in services)) if services else None


PROTO = Reader("proto", re.compile(r"\.proto$"), _read)
