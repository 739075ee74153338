"""Tells what a variable such as `SEARCH_API_URL` names, where its value is not seen."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from graphlin.core.system.addresses import is_url_name
from graphlin.core.system.packs.rules import RuleSet
from graphlin.core.system.strings import PartialString, SettingRef, is_name, setting_key, word_set, words_in
from graphlin.core.system.vendors.rules import Vendor

_SCHEME = re.compile(r"((https?|wss?|\{\})://)?")
_FIELD = "field of "
_API_WORDS = word_set("api backend server gql graphql rest")
_SERVER_WORDS = _API_WORDS | word_set("ws socket websocket realtime collab collaboration")
_ROLE_WORDS = _API_WORDS | word_set(
    "vite next nuxt expo react vue ng gatsby plasmo wxt public private app application web webapp site "
    "frontend client ui base baseurl apiurl root url uri endpoint host hostname addr address origin domain "
    "instance service svc http https internal external default main local remote self dev prod production get "
    "post put path prefix full current config configuration conf settings options properties props env "
    "environment global value data custom override nextauth vercel"
)
_NO_SERVICE = word_set(
    "redirect callback return login logout image avatar logo icon file download upload asset assets static "
    "media cdn font target source src request page link test mock database db redis proxy"
    " info userinfo token jwks"
)


class UrlVariable(NamedTuple):
    """A variable or setting that gives the host of a request."""

    name: str
    words: tuple[str, ...]
    """Those of its words that say which service it is. The product's own server has none."""

    @property
    def service(self) -> str:
        """The word that variables for one service share. A short one before it is a prefix, as in `HC_SEARCH_URL`."""
        return next((each for each in self.words if len(each) > 2), "".join(self.words))

    @property
    def may_name_server(self) -> bool:
        """Whether it may be the address of the product's own server, as `VITE_API_URL` is."""
        return _SERVER_WORDS.issuperset(self.words)

    @property
    def names_a_service(self) -> bool:
        """Whether it says that some service is there, which `APP_URL` and `LOGO_URL` do not."""
        is_server = not _SERVER_WORDS.isdisjoint(words_in(self.name))
        return _NO_SERVICE.isdisjoint(self.words) and (bool(self.words) or is_server)


def host_variable(url: PartialString, product: Iterable[str]) -> UrlVariable | None:
    """The variable with which an address begins, after any scheme. `product` has the words of the product's name."""
    for at, part in enumerate(url):
        if isinstance(part, SettingRef):
            name = part.name.removeprefix(_FIELD).replace("#", "")
            if not (_SCHEME.fullmatch("".join(map(str, url[:at]))) and is_name(name) and is_url_name(name)):
                return None
            words = (each for each in words_in(name) if not re.fullmatch(r"v\d+", each))
            return UrlVariable(name, tuple(each for each in words if each not in _ROLE_WORDS and each not in product))
    return None


def hosts_by_word(rules: RuleSet) -> dict[str, str]:
    """The hosts of the services that the packs describe, by the words that may name them in a variable."""
    vendors = reversed(rules.all(Vendor))
    return {word: each.host for each in vendors for word in (setting_key(each.name), each.host)}
