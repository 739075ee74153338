"""Finds the signs of which engine a product runs on, where its code supports several and none is deployed."""

import re
from collections import Counter

from graphlin.core.facts.file import FileKind
from graphlin.core.facts.origin import kind_by_name
from graphlin.core.system.addresses import parse_address
from graphlin.core.system.data.drivers import SqlDrivers
from graphlin.core.system.deployment.compose import COMPOSE
from graphlin.core.system.parts import Part
from graphlin.core.system.system_context import SystemContext

_ENGINE_SETTING = re.compile(
    r"(db|database|datasource|sql)[\W_]*(engine|type|client|driver|dialect|provider|vendor|backend|connection|ur[il])$",
    re.IGNORECASE,
)


def configured_engines(system: SystemContext, runner: Part) -> list[str]:
    """The engines that a service's settings select, as `ENV DB_TYPE=postgres` does in its Dockerfile."""
    values = (text for setting, text in system.expanded_settings(runner) if _ENGINE_SETTING.search(setting.name))
    return system.rules.derived(SqlDrivers).engines((parse_address(each).scheme or each).lower() for each in values)


def documented_engines(system: SystemContext) -> list[str]:
    """The engines that most of the compose files in the documentation and the examples run."""
    drivers, counts, total = system.rules.derived(SqlDrivers), Counter[str](), 0
    for file, documents in COMPOSE.each(system.files.values()):
        if kind_by_name(file.path) is FileKind.LIKELY_EXAMPLE and not file.path.startswith("."):
            entries = (entry for each in documents for service in each.services for entry in service.entries)
            images = (value for keys, value, _ in entries if keys == ("image",) and value)
            run = {each.name for each in map(system.technologies.of_image, images) if each}
            # A file such as `examples/postgres/compose.yaml` shows how to depart from the default.
            counts.update(run.difference(drivers.engines(re.split(r"[/_.-]", file.path))))
            total += 1
    return [engine for engine, count in counts.items() if 2 * count > total]
