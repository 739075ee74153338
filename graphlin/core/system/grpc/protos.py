"""Reads the services that a .proto file declares."""

import re

from graphlin.core.facts.manifests import generated_key
from graphlin.core.facts.readers import Reader, ReaderResult
from graphlin.core.system.strings import setting_key

SERVICES = "grpc services"
"""The key under which the project's index lists each service, as `folder|package.Service rpc rpc…|words`.

The words are those by which generated code may be imported: of the package, the file's name and its options.
"""
_COMMENT_OR_STRING = re.compile(r"""//[^\n]*|/\*.*?(?:\*/|\Z)|"(?:\\.|[^"\\\n])*+"|'(?:\\.|[^'\\\n])*+'""", re.DOTALL)
_DECLARATION = re.compile(r"\b(package|service|rpc)\s+([\w.]+)\s*[;{(]")
_PACKAGE_OPTION = re.compile(r'\boption +(?:go_package|java_package|csharp_namespace) *= *"([^"\n]*)')
_WORD = re.compile(r"[^\W_]+")


def words_of(text: str) -> set[str]:
    return {*_WORD.findall(text.lower())}


def rpc_key(name: str) -> str:
    """An rpc's name in a form that is the same however a language spells it."""
    return setting_key(name.removesuffix("Async"))


def _read(path: str, text: str) -> ReaderResult[None] | None:
    package = ""
    services: list[list[str]] = []
    for word, name in _DECLARATION.findall(_COMMENT_OR_STRING.sub(" ", text)):
        if word == "package":
            package = f"{name}."
        elif word == "service":
            services.append([package + name])
        elif services:
            services[-1].append(name)
    folder, _, file_name = path.rpartition("/")
    words = " ".join(sorted(words_of(" ".join((package, file_name, *_PACKAGE_OPTION.findall(text))))))
    listed = tuple((SERVICES, f"{folder}|{' '.join(service)}|{words}") for service in services)
    namespaces = filter(None, (package[:-1], *_PACKAGE_OPTION.findall(text)))
    listed += tuple((generated_key(each), "") for each in namespaces)
    return ReaderResult(None, listed) if listed else None


PROTO = Reader("proto", re.compile(r"\.proto$"), _read, shape=None)
