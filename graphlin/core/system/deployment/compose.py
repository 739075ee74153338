"""Reads compose files."""

import re

from graphlin.core.extract.readers import Reader, Reading
from graphlin.core.privacy import storable_literal
from graphlin.core.system.deployment.documents import Item, read_documents, storable_setting
from graphlin.core.system.deployment.units import Unit, beside, storable_command
from graphlin.core.system.phrases import HOLE, interpolated, plain

_SERVICES = re.compile(r"^[\"']?services[\"']?\s*:", re.MULTILINE)
_NAMED = re.compile(r"compose|docker-stack")


def _read(path: str, text: str) -> Reading | None:
    is_named = _NAMED.search(path.rpartition("/")[2])
    if not is_named and not (_SERVICES.search(text) and re.search(r"^\s+(image|build):", text, re.MULTILINE)):
        return None
    units = []
    for document in read_documents(text):
        is_first_format = "services" not in document.entries and is_named
        services = document.entries if is_first_format else document["services"].entries
        for name, service in services.items():
            if "image" in service.entries or "build" in service.entries or (is_named and not is_first_format):
                units.append(_unit(path, name, _extended(service, services)))
    return Reading(units) if units else None


def _extended(service: Item, services: dict[str, Item]) -> Item:
    extends = service["extends"]
    base = None if extends["file"].text else services.get(extends.text or extends["service"].text)
    return Item(base.entries | service.entries, service.line, service.end_line) if base else service


def _unit(path: str, name: str, service: Item) -> Unit:
    build = service["build"]
    context = None if build.value is None else beside(path, _default(build.text or build["context"].text or "."))
    dockerfile = _default(build["dockerfile"].text or "Dockerfile")
    aliases = [alias for network in service["networks"].entries.values() for alias in network["aliases"].items]
    needs = {host: item.line for host, item in service["depends_on"].entries.items()}
    needs |= {
        item.text.partition(":")[0]: item.line
        for key in ("depends_on", "links")
        for item in service[key].items
        if item.text
    }
    sources = [item["source"].text or item.text.partition(":")[0] for item in service["volumes"].items]
    return Unit(
        name=name,
        lines=(service.line, service.end_line),
        image=_image(service["image"].text),
        context=context,
        dockerfile=None if context is None else beside(f"{context}/_".lstrip("/"), dockerfile),
        mounts=[beside(path, source) for source in sources if source.startswith(".")],
        command=storable_command(f"{service['entrypoint'].words} {service['command'].words}"),
        environment=_environment(build["args"]) | _environment(service["environment"]),
        needs=needs,
        hosts=[_default(item.text) for item in (service["container_name"], service["hostname"], *aliases) if item.text],
        ports=[port for item in service["ports"].items if (port := _published(item))],
        has_hidden_settings="env_file" in service.entries or "secrets" in service.entries,
        optional=any(item.text for item in service["profiles"].items),
    )


def _default(text: str) -> str:
    return plain(interpolated(text))


def _image(written: str) -> str:
    """Where a variable holds the whole name, as `${VALKEY_IMAGE}` does, its own name is the best there is."""
    named = re.fullmatch(r"\$\{(\w+)_IMAGE\}", written)
    image = named[1].lower().replace("_", "-") if named else re.sub(r"(@.*|:[^/]*)$", "", _default(written))
    return "" if HOLE in image.rpartition("/")[2] else storable_literal(image) or ""


def _environment(listed: Item) -> dict[str, tuple[str, int]]:
    pairs = [(name, item.text, item.line) for name, item in listed.entries.items()]
    pairs += [(*item.text.partition("=")[::2], item.line) for item in listed.items if item.text]
    return {name: (storable_setting(value), line) for name, value, line in pairs}


def _published(port: Item) -> int | None:
    numbers = _default(port["published"].text or port.text).partition("/")[0].split(":")
    published = numbers[max(len(numbers) - 2, 0)]
    return int(published) if published.isdecimal() and len(published) < 6 else None


YAML_FILE = re.compile(r"^(?!\.github/|.*(?:-lock|\.gitlab-ci)\.).*\.ya?ml$")
COMPOSE = Reader("compose", YAML_FILE, _read)
