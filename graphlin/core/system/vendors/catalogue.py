"""Looks an outside service up by a host, an alias or its name."""

from collections import Counter
from collections.abc import Sequence

from graphlin.core.system.addresses import domain_of
from graphlin.core.system.packs.rules import RuleSet, matches
from graphlin.core.system.strings import setting_key
from graphlin.core.system.vendors.rules import Vendor, VendorIdioms


class VendorCatalogue:
    """The services that the packs describe. Get it with `rules.derived(VendorCatalogue)`."""

    def __init__(self, rules: RuleSet) -> None:
        vendors = rules.all(Vendor)
        self.by_host = {each.host: each for each in reversed(vendors)}
        self._domains = {host: each for each in reversed(vendors) for host in (each.host, *each.hosts)}
        self._patterns = [(each, host) for each in vendors for host in each.hosts if "*" in host]
        self._aliases = {
            (group, setting_key(word)): each
            for each in reversed(vendors)
            for group, _, words in (alias.partition(":") for alias in each.aliases)
            for word in words.split()
        }
        self._names = {setting_key(word): each for each in reversed(vendors) for word in (each.name, each.host)}
        self._names |= {word: each for (group, word), each in self._aliases.items() if group == "name"}
        self._with_paths = [each for each in vendors if each.paths]
        self._common_words = frozenset(rules.joined(VendorIdioms).common_words)
        counts = Counter(domain_of(each.host) for each in vendors)
        self.shared_domains = {domain for domain, count in counts.items() if count > 1}
        """The domains under which there are several services, such as a cloud's."""

    def at(self, host: str) -> Vendor | None:
        """The service that has this host, or else the nearest domain above it."""
        if host in self._domains:
            return self._domains[host]
        if found := next((each for each, pattern in self._patterns if _fits(host, pattern)), None):
            return found
        labels = host.split(".")
        return next(filter(None, (self._domains.get(".".join(labels[at:])) for at in range(len(labels) - 1))), None)

    def serving(self, path: str) -> Vendor | None:
        """The service whose API alone has this path."""
        return next((each for each in self._with_paths if matches(path, each.paths)), None)

    def named(self, group: str, word: str) -> Vendor | None:
        """The service that a group's libraries call by this word, whatever its case and punctuation."""
        return self._aliases.get((group, setting_key(word)))

    def called(self, name: str) -> Vendor | None:
        """The service with this name, whatever its case and punctuation."""
        return self._names.get(setting_key(name))

    def mentioned(self, words: Sequence[str]) -> Vendor | None:
        """The service whose name some words in a row spell. A common word, such as Box, does not count."""
        runs = ("".join(words[at : at + length]) for length in (3, 2, 1) for at in range(len(words)))
        return next((self._names[it] for it in runs if it in self._names and it not in self._common_words), None)


def _fits(host: str, pattern: str) -> bool:
    return host.endswith(pattern.rpartition("*")[2]) and matches(host, (pattern,))
