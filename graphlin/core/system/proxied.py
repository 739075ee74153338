"""Where the reverse proxies send requests."""

from collections.abc import Iterator
from posixpath import dirname

from graphlin.core.link.nodes import cite
from graphlin.core.system.addresses import parse_address
from graphlin.core.system.parts import Part
from graphlin.core.system.strings import interpolated
from graphlin.core.system.system_context import Located, SystemContext


def proxied(system: SystemContext) -> Iterator[tuple[Part, Located]]:
    """Each proxy with a part behind it."""
    for file, targets in system.read_by("proxy"):
        places = {file.path, dirname(file.path), dirname(dirname(file.path)) or None}
        mounting = [part for part in system.parts if not places.isdisjoint(part.mounts)]
        for proxy in mounting or [each for each in system.runners_of_file(file.path) if each.may_serve]:
            for target, line in targets:
                expanded = system.expand(interpolated(target), proxy)
                if part := system.part_at(parse_address(expanded.text)):
                    yield proxy, Located(part, (cite(file, line, line), *expanded.evidence))
    # Some proxies find their targets by what the deployment says of each.
    for file, data in (*system.read_by("compose"), *system.read_by("kubernetes")):
        for name, host, line in data["behind"]:
            for proxy in (each for each in system.parts if name in (each.name, each.technology)):
                if part := system.part_at(parse_address(host)):
                    yield proxy, Located(part, (cite(file, line, line),))
