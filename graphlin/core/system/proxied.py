"""Where the reverse proxies send requests."""

from collections.abc import Iterator
from posixpath import dirname

from graphlin.core.link.nodes import cite
from graphlin.core.system.addresses import parse_address
from graphlin.core.system.parts import Part
from graphlin.core.system.phrases import interpolated
from graphlin.core.system.world import Located, World


def proxied(world: World) -> Iterator[tuple[Part, Located]]:
    """Each proxy with a part behind it."""
    for file, targets in world.read_by("proxy"):
        places = {file.path, dirname(file.path), dirname(dirname(file.path)) or None}
        mounting = [part for part in world.parts if not places.isdisjoint(part.mounts)]
        for proxy in mounting or [each for each in world.runners_of_file(file.path) if each.may_serve]:
            for target, line in targets:
                expanded = world.expand(interpolated(target), proxy)
                if part := world.part_at(parse_address(expanded.text)):
                    yield proxy, Located(part, (cite(file, line, line), *expanded.evidence))
    # Some proxies find their targets by what the deployment says of each.
    for file, data in (*world.read_by("compose"), *world.read_by("kubernetes")):
        for name, host, line in data["behind"]:
            for proxy in (each for each in world.parts if name in (each.name, each.technology)):
                if part := world.part_at(parse_address(host)):
                    yield proxy, Located(part, (cite(file, line, line),))
