"""Decides where each call into a vendor's library goes: to the vendor, to another address or to a deployed part."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from attrs import evolve
from msgspec.structs import replace

from graphlin.core.system.addresses import LOOPBACK, is_address_setting, parse_address
from graphlin.core.system.drawing import Drawing
from graphlin.core.system.file_context import Origin
from graphlin.core.system.membership import may_serve
from graphlin.core.system.packs.rules import matches
from graphlin.core.system.parts import Part, Setting
from graphlin.core.system.strings import PartialString, PartialStrings, SettingRef, is_known
from graphlin.core.system.system_context import ReachedPart, SystemContext
from graphlin.core.system.vendors.catalogue import VendorCatalogue
from graphlin.core.system.vendors.finding import VendorCall, VendorFinding, VendorInSetting, VendorServed
from graphlin.core.system.vendors.libraries import family_pattern
from graphlin.core.system.vendors.rules import WORD, Vendor, VendorFamily
from graphlin.model.graph import Relation

_PUBLIC_HOST = re.compile(
    r"(?!(.*\.)?(example|your[\w-]*)\.)([a-z0-9-]+\.)+(?!(local|internal|test|invalid)$)[a-z]{2,}"
)


def draw_vendors(findings: Sequence[VendorFinding], system: SystemContext, drawing: Drawing) -> None:
    """Draw an edge for each call to an outside service, once for every program that runs its code."""
    vendors = system.rules.derived(VendorCatalogue).by_host
    by_runner: defaultdict[Part, list[VendorCall | VendorInSetting]] = defaultdict(list)
    for finding in (each for each in findings if not isinstance(each, VendorServed)):
        for runner in (each for each in system.runners(finding.origin) if each.is_drawn):
            if isinstance(finding, VendorCall) or not finding.for_requests or may_serve(runner, system.rules):
                by_runner[runner].append(finding)
    calls = {runner: [*_completed(own)] for runner, own in by_runner.items()}
    followed = {runner: _followed(own) for runner, own in calls.items()}
    own_servers = _own_servers(findings, system, drawing)
    anywhere = set[object]().union(*followed.values())
    for runner, own in calls.items():
        for call in own:
            # Importing a module runs the making of its client, which says nothing if other code is seen to use that.
            used = anywhere if call.origin.owner.startswith("module:") else followed[runner]
            if call.relation is not Relation.DEPENDS_ON or (call.host, call.origin.evidence[0]) not in used:
                for reached in _targets(vendors[call.host], call.addresses, runner, system):
                    reached = _unless_own(reached, own_servers, runner)
                    relation = call.relation if vendors[call.host].store else Relation.CALLS
                    if not drawing.reaches_within(call.origin, reached.part):
                        drawing.access(call.origin, runner, relation, reached)
    for runner in system.parts:
        for call in _configured(runner, system):
            for reached in _targets(vendors[call.host], call.addresses, runner, system):
                reached = _unless_own(reached, own_servers, runner)
                if (runner, reached.part) not in drawing.connected:
                    drawing.access(call.origin, runner, Relation.DEPENDS_ON, reached)


def _own_servers(findings: Sequence[VendorFinding], system: SystemContext, drawing: Drawing) -> dict[str, ReachedPart]:
    """The product's servers by the host of the service that each is: one that it provides, or the product itself."""
    servers = [each for each in system.parts if drawing.endpoints[each] and not each.for_development]
    found = {}
    if servers and (itself := system.rules.derived(VendorCatalogue).called(system.product_name)):
        found[itself.host] = ReachedPart(max(servers, key=lambda each: len(drawing.endpoints[each])), doubtful=True)
    for served in (each for each in findings if type(each) is VendorServed):
        for runner in (each for each in system.runners(served.origin) if each.is_drawn and not each.for_development):
            found[served.host] = ReachedPart(runner, served.origin.evidence, doubtful=True)
    return found


def _unless_own(reached: ReachedPart, own_servers: Mapping[str, ReachedPart], runner: Part) -> ReachedPart:
    """Replace an outside service by the product's own server for it, for the callers that are other programs."""
    own = own_servers.get(reached.part.name) if reached.part.vendor else None
    return own if own and own.part.folder != runner.folder else reached


def _completed(findings: Sequence[VendorCall | VendorInSetting]) -> Iterator[VendorCall]:
    """One program's calls, where a client that is known by its type or set up by a setting has been filled in."""
    calls = [each for each in findings if type(each) is VendorCall]
    settings = [
        VendorCall(each.origin, each.host, each.serves, Relation.DEPENDS_ON)
        for each in findings
        if type(each) is VendorInSetting
    ]
    made: defaultdict[str, dict[object, list[VendorCall]]] = defaultdict(dict)
    for call in (each for each in calls if each.relation is Relation.DEPENDS_ON and not each.is_by_type):
        made[call.client].setdefault((call.host, call.addresses), []).append(call)
    for call in calls:
        sources = [[each] for each in settings if each.library == call.library]
        sources = sources or ([*made[call.client].values()] if call.is_by_type else [])
        for alike in sources:
            evidence = (*call.origin.evidence, *(item for each in alike for item in each.origin.evidence))
            origin = replace(call.origin, evidence=tuple(dict.fromkeys(evidence)))
            yield replace(call, origin=origin, host=alike[0].host, addresses=alike[0].addresses)
        if not sources:
            yield call
    yield from settings


def _followed(calls: Sequence[VendorCall]) -> set[object]:
    """The lines that make a client which one of these calls goes on to use, each after its service's host."""
    return {
        (call.host, item) for call in calls for item in call.origin.evidence[call.relation is Relation.DEPENDS_ON :]
    }


def _targets(vendor: Vendor, addresses: PartialStrings, runner: Part, system: SystemContext) -> list[ReachedPart]:
    return [*filter(None, (_target(vendor, each, runner, system) for each in addresses or ((),)))]


def _target(vendor: Vendor, address: PartialString, runner: Part, system: SystemContext) -> ReachedPart | None:
    """Where a service's client leads when it is given this address, which may be empty or unknown."""
    expanded, catalogue = system.expand(address, runner), system.rules.derived(VendorCatalogue)
    parsed, is_fixed = parse_address(expanded.text), _is_fixed(address)
    part, host = system.part_at(parsed, runner), system.network.outside_host(parsed)
    if part and not part.for_development and vendor.host not in system.technologies.by_name:
        return ReachedPart(part, expanded.evidence) if part is not runner or vendor.has_own_host else None
    if parsed.host in LOOPBACK and vendor.has_own_host and is_fixed and part is None:
        local = catalogue.at(f"localhost:{parsed.port}")
        return _usual(local, (), runner, system) if local else None
    # Where the user supplies the host, as for SMTP, one from a setting is only an example.
    is_meant = vendor.has_own_host or is_fixed
    if (other := catalogue.at(host)) and other is not vendor and (is_meant or parsed.scheme == "https"):
        return evolve(_usual(other, (), runner, system), evidence=expanded.evidence)
    if is_meant and not other and not vendor.store and _PUBLIC_HOST.fullmatch(host):
        return ReachedPart(system.external(host), expanded.evidence)
    return _usual(vendor, (address,) if address and not other else (), runner, system)


def _is_fixed(address: PartialString) -> bool:
    """Whether the code states an address's host, and does not leave it to whoever deploys."""
    return bool(address) and not isinstance(address[0], SettingRef) and is_known(address[0].strip("{}"))


def _usual(vendor: Vendor, addresses: PartialStrings, runner: Part, system: SystemContext) -> ReachedPart:
    """The part that stands for a service: the one that the deployment runs, or else a box of its own."""
    if vendor.store and not all(part.for_development for part in system.parts_of(vendor.host)):
        return system.store(runner, vendor.host, addresses)
    running = [part for part in system.parts if _runs(part, vendor, system)]
    given = (each for each in system.given(runner) if each.part in running) if running else iter(())
    return next(given, None) or ReachedPart(running[0] if running else system.external(vendor.host))


def _runs(part: Part, vendor: Vendor, system: SystemContext) -> bool:
    """Whether a part is the service itself: by its image, or by its name if the project builds it and adds no code."""
    if part.for_development or not matches(part.technology or part.name, vendor.images):
        return False
    return part.folder is None or not any(part in runners for runners in system.membership.modules.values())


def _configured(runner: Part, system: SystemContext) -> Iterator[VendorCall]:
    """The services that a program's settings files name in their keys, as Spring's do, with any address given there."""
    catalogue, families = system.rules.derived(VendorCatalogue), system.rules.all(VendorFamily)
    keys = [(family.group, key) for family in families for key in family.settings]
    starts = tuple(key.partition(WORD)[0] for _, key in keys)
    by_host: defaultdict[str, list[Setting]] = defaultdict(list)
    for setting in (each for each in system.file_settings(runner).values() if each.name.startswith(starts)):
        for group, key in keys:
            if (found := family_pattern(key).match(setting.name)) and (vendor := catalogue.named(group, found[1])):
                by_host[vendor.host].append(setting)
    for host, settings in by_host.items():
        given = [each for each in settings if is_address_setting(each.name, "")]
        evidence = (given or settings)[0].evidence
        addresses = tuple((SettingRef(each.name),) for each in given)
        yield VendorCall(Origin(evidence.path, runner.id, (evidence,)), host, "", Relation.DEPENDS_ON, addresses)
