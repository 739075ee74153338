"""Finds where the reverse proxies send requests."""

from collections.abc import Iterator
from posixpath import dirname

from graphlin.core.facts.file import FileFacts
from graphlin.core.link.nodes import cite
from graphlin.core.system.addresses import parse_address
from graphlin.core.system.deployment.compose import COMPOSE
from graphlin.core.system.deployment.kubernetes import INGRESS, KUBERNETES
from graphlin.core.system.deployment.proxies import PROXY
from graphlin.core.system.deployment.rules import LabelledProxy
from graphlin.core.system.membership import may_serve
from graphlin.core.system.packs.rules import matches
from graphlin.core.system.parts import Part
from graphlin.core.system.strings import interpolated
from graphlin.core.system.system_context import ReachedPart, SystemContext


def proxied(system: SystemContext) -> Iterator[tuple[Part, ReachedPart]]:
    """Each pair of a proxy and a part to which it sends requests."""
    for file, targets in system.readings(PROXY):
        places = {file.path, dirname(file.path), dirname(dirname(file.path)) or None}
        mounting = [part for part in system.parts if not places.isdisjoint(part.mounts)]
        for proxy in mounting or [each for each in system.runners_of_file(file.path) if may_serve(each, system.rules)]:
            for target, line in targets:
                expanded = system.expand(interpolated(target), proxy)
                if part := system.part_at(parse_address(expanded.text)):
                    yield proxy, ReachedPart(part, (cite(file, line, line), *expanded.evidence))
    for file, name, host, line in _declared_targets(system):
        for proxy in (each for each in system.parts if name in (each.name, each.technology)):
            if part := system.part_at(parse_address(host)):
                yield proxy, ReachedPart(part, (cite(file, line, line),))


def _declared_targets(system: SystemContext) -> Iterator[tuple[FileFacts, str, str, int]]:
    """The file, proxy, host and line of each target that a compose label or a Kubernetes rule gives a proxy."""
    proxies = system.rules.all(LabelledProxy)
    off_labels = {proxy.off_label for proxy in proxies}
    for file, compose in system.readings(COMPOSE):
        for host, labels in compose.labels.items():
            if not any(is_false and label in off_labels for label, is_false, _ in labels):
                asked = {
                    each.name: line for label, _, line in labels for each in proxies if matches(label, each.labels)
                }
                yield from ((file, name, host, line) for name, line in asked.items())
    for file, kubernetes in system.readings(KUBERNETES):
        yield from ((file, INGRESS, host, line) for host, line in kubernetes.backends)
