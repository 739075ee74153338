"""Reads the services of a Docker Compose file, with the image, command, environment and dependencies of each."""

import re

from msgspec import Struct

from graphlin.core.facts.readers import Reader, ReaderResult
from graphlin.core.system.deployment.documents import YamlNode, read_documents, setting_value
from graphlin.core.system.deployment.units import Environment, Unit, beside, operands
from graphlin.core.system.strings import HOLE, interpolated, is_name, plain

_SERVICES = re.compile(r"^[\"']?services[\"']?\s*:", re.MULTILINE)
_NAMED = re.compile(r"compose|docker-stack")


class ComposeFile(Struct):
    units: list[Unit] = []
    includes: list[str] = []
    labels: dict[str, list[tuple[str, bool, int]]] = {}
    """For each service, the name of each label and variable, whether it is set to `false`, and its line."""


def _read(path: str, text: str) -> ReaderResult[ComposeFile] | None:
    is_named = _NAMED.search(path.rpartition("/")[2])
    if not is_named and not (_SERVICES.search(text) and re.search(r"\b(image|build):", text)):
        return None
    found = ComposeFile()
    for document in read_documents(text):
        included = (each for item in document["include"].items for each in item["path"].items or [item])
        found.includes += [beside(path, _default(each.text)) for each in included]
        is_first_format = "services" not in document.entries and is_named
        for name, service in (document if is_first_format else document["services"]).entries.items():
            if service.entries.keys() & {"image", "build", "extends"} or (is_named and not is_first_format):
                found.units.append(_unit(path, name, service))
                holders = (service["labels"], service["deploy"]["labels"], service["environment"])
                labels = (label for holder in holders for label in _pairs(holder))
                found.labels[name] = [(label, value.lower() == "false", line) for label, value, line in labels]
    return ReaderResult(found) if found.units or found.includes else None


def _unit(path: str, name: str, service: YamlNode) -> Unit:
    build, extends = service["build"], service["extends"]
    base_file, base = extends["file"].text, extends.text or extends["service"].text
    built_from = _default(build.text or build["context"].text or ".")
    context = None if build.value is None or "://" in built_from else beside(path, built_from)  # A URL is no folder.
    dockerfile = _default(build["dockerfile"].text or "Dockerfile")
    aliases = [alias for network in service["networks"].entries.values() for alias in network["aliases"].items]
    needs = {host: item.line for host, item in service["depends_on"].entries.items()}
    listed = (*service["depends_on"].items, *service["links"].items)
    needs |= {item.text.partition(":")[0]: item.line for item in listed if item.text}
    sources = [item["source"].text or item.text.partition(":")[0] for item in service["volumes"].items]
    return Unit(
        name=name,
        lines=(service.line, service.end_line),
        image=_image(service["image"].text),
        context=context,
        dockerfile=None if context is None else beside(f"{context}/_".lstrip("/"), dockerfile),
        mounts=[beside(path, source) for source in sources if source.startswith(".")],
        command=operands(f"{service['entrypoint'].words} {service['command'].words}"),
        environment=_environment(build["args"]) | _environment(service["environment"]),
        needs=needs,
        hosts=[_default(item.text) for item in (service["container_name"], service["hostname"], *aliases) if item.text],
        ports=[port for item in service["ports"].items if (port := _published(item))],
        has_hidden_settings="env_file" in service.entries or "secrets" in service.entries,
        extends=(beside(path, _default(base_file)) if base_file else path, base) if base else None,
        optional=any(item.text for item in service["profiles"].items),
    )


def _default(text: str) -> str:
    return plain(interpolated(text))


def _image(written: str) -> str:
    """Read a service's image name, without its tag. A bare variable such as `${VALKEY_IMAGE}` gives `valkey`."""
    named = re.fullmatch(r"\$\{(\w+)_IMAGE\}", written)
    image = named[1].lower().replace("_", "-") if named else re.sub(r"(@.*|:[^/]*)$", "", _default(written))
    return "" if HOLE in image.rpartition("/")[2] or not is_name(image) else image


def _pairs(listed: YamlNode) -> list[tuple[str, str, int]]:
    """The name, value and line of each entry of a mapping, or of a list of `name=value`."""
    mapped = [(name, item.text, item.line) for name, item in listed.entries.items()]
    return mapped + [(*item.text.partition("=")[::2], item.line) for item in listed.items if item.text]


def _environment(listed: YamlNode) -> Environment:
    return {name: (setting_value(value), line) for name, value, line in _pairs(listed)}


def _published(port: YamlNode) -> int | None:
    numbers = _default(port["published"].text or port.text).partition("/")[0].split(":")
    published = numbers[max(len(numbers) - 2, 0)]
    return int(published) if published.isdecimal() and len(published) < 6 else None


YAML_FILE = re.compile(r"^(?!\.github/|.*(?:-lock|\.gitlab-ci)\.).*\.ya?ml$")
COMPOSE = Reader("compose", YAML_FILE, _read, shape=ComposeFile)
