"""Finds where the reverse proxies send requests."""

from collections.abc import Iterator
from posixpath import dirname

from graphlin.core.facts.readers import with_small_suffix
from graphlin.core.link.nodes import cite
from graphlin.core.system.addresses import parse_address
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
        places = {file.path, with_small_suffix(file.path), dirname(file.path), dirname(dirname(file.path)) or None}
        mounting = [part for part in system.parts if not places.isdisjoint(part.mounts)]
        for proxy in mounting or [each for each in system.runners_of_file(file.path) if may_serve(each, system.rules)]:
            for target, line in targets:
                expanded = system.expand(interpolated(target), proxy)
                if part := system.part_at(parse_address(expanded.text), proxy):
                    yield proxy, ReachedPart(part, (cite(file, line, line), *expanded.evidence))
    yield from _declared_targets(system)


def _declared_targets(system: SystemContext) -> Iterator[tuple[Part, ReachedPart]]:
    """Each pair of a proxy and a part that a Kubernetes rule, or the part's labels in compose, put behind it."""
    rules = system.rules.all(LabelledProxy)
    off_labels = {rule.off_label for rule in rules}
    proxies = [(each, rule) for rule in rules for each in system.parts if rule.name in (each.name, each.technology)]
    for part, units in system.units.items():
        for host, evidence in (each for unit in units for each in unit.targets.items()):
            if target := system.part_at(parse_address(host), part):
                yield part, ReachedPart(target, (evidence,))
        for unit in units:
            is_off = any(each.name in off_labels and each.value.lower() == "false" for each in unit.labels)
            for proxy, rule in () if is_off else proxies:
                if asking := [each.evidence for each in unit.labels if matches(each.name, rule.labels)]:
                    yield proxy, ReachedPart(part, (asking[-1],), doubtful=unit.optional)
