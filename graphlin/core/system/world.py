"""The deployment as the recognisers' findings meet it: who runs this code, and where does this address lead?"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from attrs import frozen

from graphlin.core.extract.facts import FileFacts
from graphlin.core.system.addresses import LOOPBACK, Address, parse_address
from graphlin.core.system.deployment.plan import Plan
from graphlin.core.system.membership import Membership
from graphlin.core.system.parts import NOBODY, NOWHERE, Part, Setting
from graphlin.core.system.phrases import HOLE, Phrase, Phrases, interpolated, is_known, setting_key
from graphlin.core.system.scene import Spot
from graphlin.core.system.technologies import SQL, TECHNOLOGIES, serves, technology_of_scheme
from graphlin.model.graph import Evidence, Kind

MAX_INDIRECTION = 6


@frozen
class Expanded:
    text: str
    evidence: tuple[Evidence, ...] = ()
    """The settings that filled it in."""


@frozen
class Located:
    part: Part
    evidence: tuple[Evidence, ...] = ()
    doubtful: bool = False


class World:
    def __init__(self, plan: Plan, membership: Membership, files: Mapping[str, FileFacts]) -> None:
        parts = self.parts = plan.parts
        self.membership = membership
        self.files = files
        self._settings = {part: {**plan.settings[part], **part.environment} for part in parts}
        self._file_settings = plan.settings
        self._configuration = plan.configuration
        self._by_host = {host: part for part in reversed(parts) for host in part.hosts}
        self._implied: dict[tuple[Kind, str], Part] = {}

    def read_by(self, reader: str) -> Iterator[tuple[FileFacts, Any]]:
        """The files that one of the system's readers knew, tests and examples aside, each with its data."""
        return ((file, file.settings[reader]) for file in self._configuration if reader in file.settings)

    def runners(self, spot: Spot) -> Sequence[Part]:
        """The services whose entry points reach this code. There is always one, if only `NOBODY`."""
        return self.membership.reaching(spot.path, spot.owner) or (NOBODY,)

    def runners_of_file(self, path: str) -> Sequence[Part]:
        """For source or any other file, such as a schema."""
        return self.membership.of_file(path) or (NOBODY,)

    def settings(self, runner: Part) -> Mapping[str, Setting]:
        """Its environment over its settings files, by `setting_key`."""
        return self._settings.get(runner, {})

    def file_settings(self, runner: Part) -> Mapping[str, Setting]:
        return self._file_settings.get(runner, {})

    def expand(self, phrase: Phrase, runner: Part, depth: int = 0) -> Expanded:
        text = ""
        evidence: tuple[Evidence, ...] = ()
        for part in phrase:
            if isinstance(part, str):
                text += part
                continue
            setting = self.settings(runner).get(setting_key(part.name)) if depth < MAX_INDIRECTION else None
            inner = self.expand(interpolated(setting.value), runner, depth + 1) if setting else Expanded(HOLE)
            if inner.text == HOLE and part.fallback is not None:
                inner = self.expand(part.fallback, runner, depth + 1)
            elif setting:
                evidence += (setting.evidence,)
            text, evidence = text + inner.text, evidence + inner.evidence
        return Expanded(text, evidence)

    def part_at(self, address: Address) -> Part | None:
        host = address.host
        if host in LOOPBACK:
            listening = [part for part in self.parts if address.port in part.ports]
            return listening[0] if len(listening) == 1 else None
        name, _, domain = host.partition(".")
        is_cluster_name = domain.endswith(("svc", ".local")) or domain == "default"
        return self._by_host.get(host) or (self._by_host.get(name) if is_cluster_name else None)

    def store(self, runner: Part, technology: str, addresses: Phrases = ()) -> Located:
        """The store or broker that a runner's client of this technology talks to.

        An address decides. Without one, it is the part of that technology which the deployment gives the runner.
        Failing that, a part is implied and named after the engine.
        """
        if not runner.is_drawn:
            return Located(NOWHERE)
        for phrase in addresses:
            expanded = self.expand(phrase, runner)
            address = parse_address(expanded.text)
            part = self.part_at(address)
            if part is not None and part is not runner:
                return Located(part, expanded.evidence)
            named = technology_of_scheme(address.scheme)
            technology = named.name if named and technology == SQL else technology
        fitting = [part for part in self.parts if serves(part.technology, technology) and part.folder is None]
        given = [found for found in self.given(runner) if found.part in fitting]
        if given:
            return Located(given[0].part, given[0].evidence, len({found.part for found in given}) > 1)
        fitting = [part for part in fitting if not part.doubtful] or fitting
        if fitting:
            return Located(fitting[0], doubtful=len(fitting) > 1 or self._is_configured_otherwise(runner, addresses))
        return self._imply_store(runner, technology, addresses)

    def given(self, runner: Part) -> Iterator[Located]:
        """The parts that the runner's settings name, then those that it is started after."""
        for setting in self.settings(runner).values():
            expanded = self.expand(interpolated(setting.value), runner)
            if (part := self.part_at(parse_address(expanded.text))) and is_address_setting(setting.name, expanded.text):
                yield Located(part, (setting.evidence,))
        for host, evidence in runner.needs.items():
            if part := self._by_host.get(host):
                yield Located(part, (evidence,))

    def external(self, host: str) -> Part:
        return self._implied.setdefault((Kind.EXTERNAL, host), Part(Kind.EXTERNAL, host))

    def _is_configured_otherwise(self, runner: Part, addresses: Phrases) -> bool:
        """The code names a host, and it is none of the deployment's."""
        hosts = [parse_address(self.expand(phrase, runner).text).host for phrase in addresses]
        return bool(hosts) and all(is_known(host) and "." in host and host not in LOOPBACK for host in hosts)

    def _imply_store(self, runner: Part, technology: str, addresses: Phrases) -> Located:
        schemes = (parse_address(setting.value).scheme for setting in self.settings(runner).values())
        configured = [
            each.name for each in map(technology_of_scheme, schemes) if each and serves(each.name, technology)
        ]
        technology = configured[0] if configured else technology
        known = TECHNOLOGIES.get(technology)
        kind, name = known.kind if known else Kind.DATASTORE, technology if technology != SQL else "database"
        part = self._implied.setdefault((kind, name), Part(kind, name, technology=technology))
        has_another = any(found.part.kind is kind and not found.part.doubtful for found in self.given(runner))
        is_selected = configured or any(self.expand(phrase, runner).evidence for phrase in addresses)
        is_alternative = known is None or not known.is_hosted or known.is_relational
        return Located(part, doubtful=runner.deployed and has_another and is_alternative and not is_selected)


_ADDRESS_WORDS = (
    "host",
    "url",
    "uri",
    "addr",
    "endpoint",
    "server",
    "broker",
    "dsn",
    "connect",
    "service",
    "node",
    "zone",
)
_OTHER_WORDS = (
    "origin",
    "cors",
    "allow",
    "redirect",
    "callback",
    "public",
    "advertised",
    "listener",
    "trusted",
    "issuer",
)


def is_address_setting(name: str, value: str) -> bool:
    """`POSTGRES_USER=postgres` names no host, even where a service is called that."""
    key = setting_key(name)
    if any(word in key for word in _OTHER_WORDS) or (key.endswith("name") and not key.endswith("hostname")):
        return False
    return ":" in value or "=" in value or any(word in key for word in _ADDRESS_WORDS)
