"""Reads compose files."""

import re
from typing import Any

from graphlin.core.facts.readers import Reader, Reading
from graphlin.core.privacy import storable_literal
from graphlin.core.system.deployment.documents import Item, read_documents, storable_setting
from graphlin.core.system.deployment.units import Unit, beside, storable_command
from graphlin.core.system.strings import HOLE, interpolated, plain

_SERVICES = re.compile(r"^[\"']?services[\"']?\s*:", re.MULTILINE)
_NAMED = re.compile(r"compose|docker-stack")
_PROXY_MARKS = {"traefik": re.compile(r"traefik\.(enable|.*\.rule)"), "nginx-proxy": re.compile("VIRTUAL_HOST")}


def _read(path: str, text: str) -> Reading[Any] | None:
    is_named = _NAMED.search(path.rpartition("/")[2])
    if not is_named and not (_SERVICES.search(text) and re.search(r"\b(image|build):", text)):
        return None
    data: dict[str, list[Any]] = {"units": [], "includes": [], "behind": []}
    for document in read_documents(text):
        included = (each for item in document["include"].items for each in item["path"].items or [item])
        data["includes"] += [beside(path, _default(each.text)) for each in included]
        is_first_format = "services" not in document.entries and is_named
        for name, service in (document if is_first_format else document["services"]).entries.items():
            if service.entries.keys() & {"image", "build", "extends"} or (is_named and not is_first_format):
                data["units"].append(_unit(path, name, service))
                data["behind"] += [(proxy, name, line) for proxy, line in _proxies(service).items()]
    return Reading(data) if any(data.values()) else None


def _proxies(service: Item) -> dict[str, int]:
    """Those that its labels or variables ask to be reached through, each with the line that asks."""
    marks = [*_pairs(service["labels"]), *_pairs(service["deploy"]["labels"]), *_pairs(service["environment"])]
    if any((name, value.lower()) == ("traefik.enable", "false") for name, value, _ in marks):
        return {}
    return {proxy: line for name, _, line in marks for proxy, mark in _PROXY_MARKS.items() if mark.fullmatch(name)}


def _unit(path: str, name: str, service: Item) -> Unit:
    build, extends = service["build"], service["extends"]
    base_file, base = extends["file"].text, extends.text or extends["service"].text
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
        extends=(beside(path, _default(base_file)) if base_file else path, base) if base else None,
        optional=any(item.text for item in service["profiles"].items),
    )


def _default(text: str) -> str:
    return plain(interpolated(text))


def _image(written: str) -> str:
    """Where a variable holds the whole name, as `${VALKEY_IMAGE}` does, its own name is the best there is."""
    named = re.fullmatch(r"\$\{(\w+)_IMAGE\}", written)
    image = named[1].lower().replace("_", "-") if named else re.sub(r"(@.*|:[^/]*)$", "", _default(written))
    return "" if HOLE in image.rpartition("/")[2] else storable_literal(image) or ""


def _pairs(listed: Item) -> list[tuple[str, str, int]]:
    """Compose takes a mapping, or a list of `name=value`."""
    mapped = [(name, item.text, item.line) for name, item in listed.entries.items()]
    return mapped + [(*item.text.partition("=")[::2], item.line) for item in listed.items if item.text]


def _environment(listed: Item) -> dict[str, tuple[str, int]]:
    return {name: (storable_setting(value, name), line) for name, value, line in _pairs(listed)}


def _published(port: Item) -> int | None:
    numbers = _default(port["published"].text or port.text).partition("/")[0].split(":")
    published = numbers[max(len(numbers) - 2, 0)]
    return int(published) if published.isdecimal() and len(published) < 6 else None


YAML_FILE = re.compile(r"^(?!\.github/|.*(?:-lock|\.gitlab-ci)\.).*\.ya?ml$")
COMPOSE = Reader("compose", YAML_FILE, _read)
