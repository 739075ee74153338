"""Reads the services that a .proto file declares."""

import re

from graphlin.core.facts.manifests import generated_key
from graphlin.core.facts.readers import Reader, ReaderResult
from graphlin.core.system.strings import setting_key

SERVICES = "grpc services"
"""The key under which the project's index lists each service, as `folder|package.Service rpc rpc…|words`.

An rpc is followed by each HTTP request that stands for it, as `rpc=GET=/path`.
The words are those by which generated code may be imported: of the package, the file's name and its options.
"""
_COMMENT_OR_STRING = r"""//[^\n]*|/\*.*?(?:\*/|\Z)|"(?:\\.|[^"\\\n])*+"|'(?:\\.|[^'\\\n])*+'"""
_DECLARATION = re.compile(
    r"\b(package|service|rpc)\s+([\w.]+)\s*[;{(]"
    r'|\b(get|put|post|patch|delete)\s*[:=]\s*"(/[^"\s|]*)"|' + _COMMENT_OR_STRING,
    re.DOTALL,
)
_PARAMETER = re.compile(r"\{([\w.]+)=([^{}]*)\}")
_PACKAGE_OPTION = re.compile(r'\boption +(?:go_package|java_package|csharp_namespace) *= *"([^"\n]*)')
_WORD = re.compile(r"[^\W_]+")


def words_of(text: str) -> set[str]:
    return {*_WORD.findall(text.lower())}


def rpc_key(name: str) -> str:
    """An rpc's name in a form that is the same however a language spells it."""
    return setting_key(name.removesuffix("Async"))


def _spread(parameter: re.Match[str]) -> str:
    """Write a parameter such as `{name=shelves/*/books/*}` as segments: `shelves/{name}/books/{name}`."""
    return re.sub(r"\*+", f"{{{parameter[1]}}}", parameter[2])


def _read(path: str, text: str) -> ReaderResult[None] | None:
    package = ""
    services: list[list[str]] = []
    for word, name, method, url in _DECLARATION.findall(text):
        if word == "package":
            package = f"{name}."
        elif word == "service":
            services.append([package + name])
        elif services and word:
            services[-1].append(name)
        elif services and method and services[-1][1:]:
            services[-1].append(f"{services[-1][-1].partition('=')[0]}={method.upper()}={_PARAMETER.sub(_spread, url)}")
    folder, _, file_name = path.rpartition("/")
    words = " ".join(sorted(words_of(" ".join((package, file_name, *_PACKAGE_OPTION.findall(text))))))
    listed = tuple((SERVICES, f"{folder}|{' '.join(service)}|{words}") for service in services)
    namespaces = filter(None, (package[:-1], *_PACKAGE_OPTION.findall(text)))
    listed += tuple((generated_key(each), "") for each in namespaces)
    return ReaderResult(None, listed) if listed else None


PROTO = Reader("proto", re.compile(r"\.proto$"), _read, shape=None)
