"""The rule packs that come with Graphlin, and the loading of a project's own beside them."""

from collections.abc import Callable, Mapping
from functools import cache, lru_cache
from hashlib import blake2b
from pathlib import Path

from graphlin.core.languages import RESOLVERS
from graphlin.core.privacy.structure.rules import SecretRules
from graphlin.core.system.called_by_name import CalledByName
from graphlin.core.system.packs.parsing import check_technologies, parse_pack
from graphlin.core.system.packs.rules import Pack, RuleSet
from graphlin.core.system.secrets import has_secret_rules, secret_rules_of

_LANGUAGES = tuple(RESOLVERS)


def load_rules(own_packs: Mapping[str, str] | None = None) -> RuleSet:
    """The rules of a project's own packs, given as texts by path, followed by the built-in rules."""
    return _rules(tuple((own_packs or {}).items()))


@lru_cache(4)
def _rules(own_packs: tuple[tuple[str, str], ...]) -> RuleSet:
    own = [parse_pack(path, text, _LANGUAGES)._replace(version=_hash(text)) for path, text in own_packs]
    rules = RuleSet((*own, *_built_in()))
    for pack in own:
        check_technologies(pack, rules)
    return rules


def load_secret_rules(own_packs: Mapping[str, str] | None = None) -> SecretRules:
    """The calls and commands that take a secret, by the built-in packs and by a project's own."""
    own = (parse_pack(path, text, _LANGUAGES) for path, text in (own_packs or {}).items())
    return _secret_rules(tuple(filter(has_secret_rules, own)))


@lru_cache(4)
def _secret_rules(own: tuple[Pack, ...]) -> SecretRules:
    return secret_rules_of([*own, *_built_in("secrets.toml")])


def load_called_by_name(own_packs: Mapping[str, str]) -> Callable[[str | None], list[CalledByName]]:
    """Give a way to look up, by language, the rules on what libraries call by name."""
    packs = [
        *(parse_pack(path, text, _LANGUAGES) for path, text in own_packs.items()),
        *_built_in("called-by-name.toml"),
    ]
    rules = [(pack.languages, rule) for pack in packs for rule in pack.rules if isinstance(rule, CalledByName)]
    return lambda language: [rule for languages, rule in rules if not languages or language in languages]


def _hash(text: str) -> bytes:
    return blake2b(text.encode(errors="replace"), digest_size=8).digest()


@cache
def _built_in(named: str = "*.toml") -> list[Pack]:
    folder = Path(__file__).parent
    files = sorted(folder.rglob(named))
    return [parse_pack(file.relative_to(folder).as_posix(), file.read_text("utf-8"), _LANGUAGES) for file in files]
