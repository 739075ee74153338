"""Answers the recognisers' questions about the deployment: who runs this code, and where does this address lead?"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple, TypeVar

from attrs import frozen

from graphlin.core.facts.file import FileFacts
from graphlin.core.facts.readers import Reader
from graphlin.core.limits import Limit
from graphlin.core.link.project import Headings
from graphlin.core.privacy import holds_secret
from graphlin.core.system.addresses import LOOPBACK, Address, bare_address, is_address_setting, parse_address
from graphlin.core.system.deployment.network import Network
from graphlin.core.system.deployment.plan import DeploymentPlan
from graphlin.core.system.file_context import Origin, SettingInCode
from graphlin.core.system.membership import Membership
from graphlin.core.system.packs.rules import RuleSet
from graphlin.core.system.parts import NOBODY, NOWHERE, Part, Setting
from graphlin.core.system.settings.rules import ANY_KEY, NESTED
from graphlin.core.system.strings import (
    HOLE,
    PartialString,
    PartialStrings,
    SettingRef,
    interpolated,
    is_known,
    name_stem,
    setting_key,
    words_in,
)
from graphlin.core.system.technologies import SQL, Technologies
from graphlin.core.system.vendors.catalogue import VendorCatalogue
from graphlin.model.graph import Evidence, Kind

TEXT = Limit(50_000, "characters in a string with its settings filled in")
INDIRECTION = Limit(50, "settings that each refer to the next")
T = TypeVar("T")


class ExpandedString(NamedTuple):
    """The text of a string once one service's settings are filled in, with the lines that set them."""

    text: str
    evidence: tuple[Evidence, ...] = ()
    """The lines of the settings that were used."""


@frozen
class ReachedPart:
    """The part that an address was found to lead to, with the evidence for that."""

    part: Part
    evidence: tuple[Evidence, ...] = ()
    doubtful: bool = False


class SystemContext:
    """Tells recognisers which services (runners) run some code, what their settings are and where an address leads."""

    def __init__(
        self,
        plan: DeploymentPlan,
        membership: Membership,
        files: Headings,
        bound: Iterable[SettingInCode],
        rules: RuleSet,
    ) -> None:
        parts = self.parts = plan.parts
        self.membership = membership
        self.files = files
        self.product_name = files.name
        self.product_words = frozenset({*words_in(files.name), setting_key(files.name)})
        self.rules = rules
        self.technologies = rules.derived(Technologies)
        self._settings = {part: {**plan.settings[part], **part.environment} for part in parts}
        self._file_settings = plan.settings
        self.configuration = plan.configuration
        self.units = plan.units
        self.network = Network(parts, plan.configuration)
        self._has_stand_ins = any(part.is_stand_in for part in parts)
        self._expanded: dict[tuple[PartialString, Part], ExpandedString] = {}
        self._stores: dict[tuple[Part, str, PartialStrings], ReachedPart] = {}
        self._values: dict[Part, list[tuple[Setting, str]]] = {}
        self._given: dict[Part, list[ReachedPart]] = {}
        self._implied: dict[tuple[Kind, str], Part] = {}
        self.vendor_hosts: dict[Part, set[str]] = {}
        """The other hosts that each known outside service's box stands for."""
        self._bound: dict[tuple[Part, str], PartialString] = {}
        self._nested: dict[tuple[Part, str], list[PartialString]] = {}
        for each in bound:
            for runner in self.runners_of_file(each.origin.path):
                if each.key.startswith(NESTED):
                    self._nested.setdefault((runner, setting_key(each.key.removeprefix(NESTED))), []).append(
                        each.string
                    )
                elif not each.key.startswith(ANY_KEY):
                    self._bound[runner, setting_key(each.key)] = each.string
                elif runner.environment:
                    self._settings[runner] |= runner.prefixed(each.key.removeprefix(ANY_KEY))

    def readings(self, reader: Reader[T]) -> Iterator[tuple[FileFacts, T]]:
        """List the product's configuration files of one kind, such as compose files, with what was read from each."""
        return reader.each(self.configuration)

    def runners(self, origin: Origin) -> Sequence[Part]:
        """The services that run the code at `origin`. If none does, it gives the placeholder `NOBODY`."""
        return self.membership.reaching(origin.path, origin.owner) or (NOBODY,)

    def runners_of_file(self, path: str) -> Sequence[Part]:
        """The services to which a file belongs, whether it is source or something else, such as a schema."""
        return self.membership.of_file(path) or (NOBODY,)

    def settings(self, runner: Part) -> Mapping[str, Setting]:
        """A service's settings by normalised name. Its environment overrides its settings files."""
        return self._settings.get(runner, {})

    def file_settings(self, runner: Part) -> Mapping[str, Setting]:
        return self._file_settings.get(runner, {})

    def expand(self, string: PartialString, runner: Part, depth: int = 0) -> ExpandedString:
        """Fill in the settings that a string refers to, from the service's values, else defaults, else with `{}`."""
        text = ""
        evidence: tuple[Evidence, ...] = ()
        for part in bare_address(string):
            if isinstance(part, str):
                text += part
                continue
            setting, assigned = self._assigned(part, runner) if INDIRECTION.allows(depth) else (None, [])
            options = {each.text: each for each in (self._remembered(it, runner, depth + 1) for it in assigned)}
            inner = options.popitem()[1] if len(options) == 1 else ExpandedString(HOLE)
            if self._leads_to_stand_in(part.name, inner.text, runner):
                setting, inner = None, ExpandedString(HOLE)
            if inner.text == HOLE and part.fallback is not None:
                inner = self.expand(part.fallback, runner, depth + 1)
            elif setting:
                evidence += (setting.evidence,)
            if holds_secret(part.name, inner.text):
                inner = ExpandedString(f"{{{part.name}}}")
            text, evidence = text + inner.text, evidence + inner.evidence
        return ExpandedString(text if TEXT.allows(len(text)) else text[: TEXT.most], tuple(dict.fromkeys(evidence)))

    def _leads_to_stand_in(self, name: str, value: str, runner: Part) -> bool:
        """Whether a setting is the address of an emulator or the like. Production gives it another value."""
        part = self.part_at(parse_address(value), runner) if self._has_stand_ins else None
        return part is not None and part.is_stand_in and is_address_setting(name, value)

    def _assigned(self, wanted: SettingRef, runner: Part) -> tuple[Setting | None, list[PartialString]]:
        """The line that sets a setting for a service, if any does, and the values that the setting may have."""
        key = setting_key(wanted.name)
        setting = self.settings(runner).get(key)
        if wanted.is_exact and setting and setting.name != wanted.name:
            given = (each for unit in self.units.get(runner, ()) for each in reversed(unit.settings))
            setting = next((each for each in given if each.name == wanted.name), None)
        if setting or wanted.is_exact:
            return setting, [interpolated(setting.value)] if setting else []
        return None, self._nested.get((runner, key)) or [*filter(None, [self._bound.get((runner, key))])]

    def _remembered(self, string: PartialString, runner: Part, depth: int) -> ExpandedString:
        """Call `expand` through a cache, since settings that refer to each other could take exponential time."""
        key = (string, runner)
        if key not in self._expanded:
            self._expanded[key] = ExpandedString(HOLE)  # For a setting that refers to itself.
            self._expanded[key] = self.expand(string, runner, depth)
        return self._expanded[key]

    def part_at(self, address: Address, asker: Part) -> Part | None:
        """The deployed part that `asker` reaches at an address."""
        return self.network.part_at(address, asker)

    def store(self, runner: Part, technology: str, addresses: PartialStrings = ()) -> ReachedPart:
        """Find the store or broker of this technology that a service, `runner`, talks to.

        One of the addresses decides, if it leads to a part. Otherwise the deployment's part of that technology is
        taken. Failing that, a new part is made up and named after the engine.
        """
        key = (runner, technology, addresses)
        if key not in self._stores:
            self._stores[key] = self._find_store(*key) if runner.is_drawn else ReachedPart(NOWHERE)
        return self._stores[key]

    def _find_store(self, runner: Part, technology: str, addresses: PartialStrings) -> ReachedPart:
        hosts = []
        engines = []
        for string in addresses:
            expanded = self.expand(string, runner)
            address = parse_address(expanded.text)
            part = self.part_at(address, runner)
            if part is not None and part is not runner:
                return ReachedPart(part, expanded.evidence)
            # A default says little where the deployment sets variables that Graphlin does not read.
            is_default = not expanded.evidence and any(isinstance(each, SettingRef) for each in string)
            if not (is_default and runner.has_hidden_settings and self._given_of(runner, technology)):
                hosts.append(address.host)
                engines.append(self.technologies.of_scheme(address.scheme))
        of_scheme, serves = self.technologies.of_scheme, self.technologies.serves
        configured = [of_scheme(parse_address(text).scheme) for _, text in self.expanded_settings(runner)]
        named = [each.name for each in (*engines, *configured) if each and serves(each.name, technology)]
        technology = named[0] if named else technology
        if meant := self._meant_by(addresses, technology):
            return ReachedPart(meant)
        if given := self._given_of(runner, technology):
            return ReachedPart(given[0].part, given[0].evidence, len({found.part for found in given}) > 1)
        fitting = [part for part in self.parts_of(technology) if part.folder is None]
        fitting = [part for part in fitting if not part.for_development] or fitting
        fitting = [part for part in fitting if not part.doubtful] or fitting
        if len(fitting) > 1:
            fitting = [part for part in fitting if not self._is_for_other_software(part)] or fitting
        is_unsure = len(fitting) > 1 or any(part.doubtful for part in fitting) or self._is_left_out(runner)
        if technology == SQL and fitting and is_unsure:
            return ReachedPart(self.implied_store(runner, SQL))  # Its tables are certain, whichever engine holds them.
        if fitting:
            is_elsewhere = all(is_known(host) and "." in host and host not in LOOPBACK for host in hosts)
            return ReachedPart(fitting[0], doubtful=len(fitting) > 1 or (bool(hosts) and is_elsewhere))
        is_configured = any(each and each.name == technology for each in configured)
        is_selected = is_configured or any(self.expand(string, runner).evidence for string in addresses)
        doubtful = not is_selected and self._has_instead(runner, technology)
        return ReachedPart(self.implied_store(runner, technology), doubtful=doubtful)

    def _meant_by(self, addresses: PartialStrings, technology: str) -> Part | None:
        """Choose among an engine's deployed stores by an unset variable, as `BROKER_URL` means `redis-broker`."""
        stores = (part for part in self.parts_of(technology) if part.deployed and not part.doubtful)
        words = {part: {*words_in(part.name)} for part in stores if part.folder is None}
        if len(words) < 2 or len({part.technology for part in words}) > 1:
            return None
        names = (each.name for string in addresses for each in string if isinstance(each, SettingRef))
        telling = {word for name in names for word in words_in(name)} - set.intersection(*words.values())
        telling -= {*self.product_words, *(part.technology for part in words), "db", "database"}
        meant = [part for part in words if words[part] & telling]
        return meant[0] if len(meant) == 1 else None

    def parts_of(self, technology: str) -> list[Part]:
        """The parts that a client of this technology can talk to."""
        return [part for part in self.parts if self.technologies.serves(part.technology, technology)]

    def given(self, runner: Part) -> list[ReachedPart]:
        """List the parts that the deployment points a service to, by addresses in its settings or by `depends_on`."""
        if runner not in self._given:
            self._given[runner] = list(self._find_given(runner))
        return self._given[runner]

    def _find_given(self, runner: Part) -> Iterator[ReachedPart]:
        for setting, text in self.expanded_settings(runner):
            if (part := self.part_at(parse_address(text), runner)) and is_address_setting(setting.name, text):
                yield ReachedPart(part, (setting.evidence,))
        for host, evidence in runner.needs.items():
            if part := self.part_at(Address(host=host), runner):
                yield ReachedPart(part, (evidence,))

    def needed_by_name(self, runner: Part, address: PartialString) -> ReachedPart | None:
        """Guess where an unreadable variable such as `ORDERS_URL` leads: to `orders`, if the service depends on it."""
        variable = next((each for each in address if isinstance(each, SettingRef)), None)
        if variable is None or not runner.has_hidden_settings:
            return None
        found = [
            ReachedPart(part, (evidence,))
            for host, evidence in runner.needs.items()
            if (part := self.part_at(Address(host=host), runner)) and name_stem(host) == name_stem(variable.name)
        ]
        return found[0] if len(found) == 1 else None

    def external(self, host: str, is_fixed: bool = False) -> Part:
        """The box for a host outside the deployment. All the hosts of a service that a pack describes share one.

        `is_fixed` says that the code spells out the host. One customer's host at a hosted store is then someone else's.
        """
        if (known := self.rules.derived(VendorCatalogue).at(host)) is None:
            return self._implied.setdefault((Kind.EXTERNAL, host), Part(Kind.EXTERNAL, host))
        is_foreign = is_fixed and host not in (known.host, *known.hosts) and not host.startswith("api.")
        is_store = known.store and (not is_foreign or (Kind.DATASTORE, known.host) in self._implied)
        kind, technology = Kind.DATASTORE if is_store else Kind.EXTERNAL, self.technologies.by_name.get(known.host)
        part = Part(kind, known.host, (), known.host if technology else "", vendor=known.name, category=known.category)
        part = self._implied.setdefault((kind, known.host), part)
        if host != known.host and is_known(host):
            self.vendor_hosts.setdefault(part, set()).add(host)
        return part

    def expanded_settings(self, runner: Part) -> list[tuple[Setting, str]]:
        """A service's settings, each with its value once the settings that it refers to are filled in."""
        if runner not in self._values:
            settings = self.settings(runner).values()
            self._values[runner] = [
                (each, self._remembered(interpolated(each.value), runner, 0).text) for each in settings
            ]
        return self._values[runner]

    def _given_of(self, runner: Part, technology: str) -> list[ReachedPart]:
        fitting = self.parts_of(technology)
        return [each for each in self.given(runner) if each.part in fitting and each.part.folder is None]

    def _is_for_other_software(self, store: Part) -> bool:
        """Whether a store is given only to containers with none of the project's code, as Temporal's database is."""
        users = self._users.get(store, ())
        return bool(users) and all(part.folder is None for part in users)

    @cached_property
    def _users(self) -> dict[Part, list[Part]]:
        """For each part, those that the deployment points to it."""
        users: dict[Part, list[Part]] = {}
        for part in self.parts:
            for each in self.given(part):
                users.setdefault(each.part, []).append(part)
        return users

    def _is_left_out(self, runner: Part) -> bool:
        """Whether a deployed service seems to be given no database, though the deployment gives one to other code."""
        others = (part for part in self.parts if part.folder not in (None, runner.folder))
        return runner.deployed and not runner.has_hidden_settings and any(self._given_of(part, SQL) for part in others)

    def implied_store(self, runner: Part, technology: str, name: str = "") -> Part:
        """The part that stands for a store which the code uses but no deployment file describes."""
        known = self.technologies.by_name.get(technology)
        kind = Kind(known.kind) if known else Kind.DATASTORE
        name = name or ("database" if technology == SQL else technology)
        is_a_guess = technology == SQL and (runner.deployed or bool(self.parts_of(SQL)))
        return self._implied.setdefault((kind, name), Part(kind, name, technology=technology, is_a_guess=is_a_guess))

    def _has_instead(self, runner: Part, technology: str) -> bool:
        """Whether the deployment runs another store in place of this technology, so the code for it may be unused."""
        known = self.technologies.by_name.get(technology)
        if not runner.deployed or technology == SQL or (known and known.needs_no_container and not known.relational):
            return False
        if known and known.relational and self._given_of(runner, SQL):
            return True
        kind = Kind(known.kind) if known else Kind.DATASTORE
        is_embedded = known is not None and known.needs_no_container
        has_rival = any(part.kind is kind and part.deployed and not part.doubtful for part in self.parts)
        return has_rival and not (runner.has_hidden_settings or is_embedded)
