"""Tells which service a request is for by the names around it, where its host is not seen.

Those are the names of its address, such as `SEARCH_API_URL` or `settings.gotifyUrl`, and of its class and file.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from graphlin.core.system.addresses import is_url_name
from graphlin.core.system.file_context import Origin
from graphlin.core.system.strings import PartialString, SettingRef, is_name, setting_key, word_set, words_in

_SCHEME = re.compile(r"((https?|wss?|\{\})://)?")
_BUNDLER_PREFIX = re.compile(r"^((VITE|NEXT|NUXT|EXPO|REACT|VUE|NG|GATSBY|PLASMO|WXT|PUBLIC)_)+(APP_|ENV_)?")
_METHOD_SUFFIX = re.compile(r"_(GET|POST|PUT|PATCH|DELETE)_(URL|URI|ENDPOINT)$")
_VERSION = re.compile(r"v\d+")
_API_WORDS = word_set("api backend server gql graphql rest")
_SERVER_WORDS = _API_WORDS | word_set("ws socket websocket realtime collab collaboration platform")
_BASE_WORDS = word_set("api apiurl base baseurl server host service instance")
_ROLE_WORDS = _API_WORDS | word_set(
    "public private app application web webapp site frontend client ui base baseurl apiurl root url uri endpoint host "
    "hostname addr address origin domain instance service svc http https internal external default main local remote "
    "self dev prod production get post put path prefix full current config configuration conf settings options "
    "properties props env environment global value data custom override nextauth vercel"
)
_CLIENT_WORDS = word_set("api client proxy connector gateway sdk")
_CODE_WORDS = _CLIENT_WORDS | word_set(
    "provider adapter integration notifier notification notifications agent transport sender handler manager impl "
    "index init mod lib util utils helper helpers common core abstract generic async sync request requests json rpc "
    "plugin importer exporter driver channel destination"
)
_READING_VERBS = word_set("get fetch scrape parse extract download")
_NO_SERVICE = word_set(
    "redirect callback return login logout image images avatar logo icon file files download upload asset assets "
    "static media cdn font target source src request page link test mock fake database db redis proxy info userinfo "
    "token jwks org organization user users account team project workspace tenant upstream downstream peer node "
    "storage bucket blob s3 webhook webhooks hook hooks health healthcheck auth oauth oauth2 fetch retry cached safe "
    "admin list import export rss feed new old resolved normalized query"
)
_INTEGRATIONS = re.compile(
    r"(?i)[\w-]*(integrations?|connectors?|notifiers?|notifications?|clients|importers?|importlists|destinations"
    r"|downloaders|indexers|scrobblers?|providers|third[-_]?party)"
)
"""Matches the name of a folder that holds a file or a folder for each service."""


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
    def box_name(self) -> str:
        """An environment variable's own name, or the telling words of a setting's."""
        last = self.name.rpartition(".")[2]
        is_telling = last.isupper() and set(self.words).issubset(words_in(last))
        return _METHOD_SUFFIX.sub("", last) if is_telling else "-".join(self.words) or last

    @property
    def may_name_server(self) -> bool:
        """Whether it may be the address of the product's own server, as `VITE_API_URL` is."""
        return _SERVER_WORDS.issuperset(self.words)

    @property
    def names_a_service(self) -> bool:
        """Whether it says that some service is there, which `APP_URL` and `LOGO_URL` do not."""
        is_server = not _SERVER_WORDS.isdisjoint(words_in(self.name))
        return _NO_SERVICE.isdisjoint(self.words) and (bool(self.words) or is_server)


def host_variable(url: PartialString, product: Collection[str]) -> UrlVariable | None:
    """The variable with which an address begins, after any scheme. `product` has the words of the product's name."""
    for at, part in enumerate(url):
        if isinstance(part, SettingRef):
            name = _BUNDLER_PREFIX.sub("", part.name.removeprefix("field of ").replace("#", ""))
            if not (_SCHEME.fullmatch("".join(map(str, url[:at]))) and is_name(name) and is_url_name(name)):
                return None
            return UrlVariable(name, _telling(name, product))
    return None


def tells_nothing(word: str) -> bool:
    return word in _NO_SERVICE or word in _ROLE_WORDS


def names_around(origin: Origin) -> list[str]:
    """The names that may say which service some code is the client of: its class's, its file's and its folder's."""
    *folders, file = origin.path.split("/")
    is_folder_meant = _is_generic(file) or _is_among_integrations(folders)
    # `get-reddit-post.ts` says what the code reads, and not from whom.
    stem = _stem(file) if _READING_VERBS.isdisjoint(words_in(file)[:1]) else ""
    return [_class_of(origin), stem, *(folders[-1:] if is_folder_meant else ())]


def integration_words(origin: Origin, address_name: str, product: Collection[str]) -> list[str]:
    """The words in the name of a service that no pack describes, if the code is plainly named as its client."""
    for name in _client_names(origin, address_name):
        words = [each for each in _telling(name, ()) if each not in _CODE_WORDS]
        if 0 < len(words) <= 2 and not any(each in _NO_SERVICE or each in product for each in words):
            return words
    return []


def _client_names(origin: Origin, address_name: str) -> Iterator[str]:
    *folders, file = origin.path.split("/")
    if folders and _INTEGRATIONS.fullmatch(folders[-1]):
        yield _stem(file)
    elif _is_among_integrations(folders):  # The folder may hold one service, or all of a kind: `social/lemmy.ts`.
        is_one = setting_key(folders[-1]) in setting_key(file) or _is_generic(file)
        yield folders[-1] if is_one else _stem(file) if not _CODE_WORDS.isdisjoint(words_in(file)) else ""
    if not _CLIENT_WORDS.isdisjoint(words_in(_class_of(origin))[-1:]):
        yield _class_of(origin)
    holder, _, field = address_name.rpartition(".")
    if holder and not _BASE_WORDS.isdisjoint(words_in(field)):
        yield field


def _is_generic(file: str) -> bool:
    return _CODE_WORDS.issuperset(_telling(_stem(file), ()))


def _is_among_integrations(folders: Sequence[str]) -> bool:
    return len(folders) > 1 and _INTEGRATIONS.fullmatch(folders[-2]) is not None


def _class_of(origin: Origin) -> str:
    name, dot, _ = origin.owner.partition("#")[2].partition(".")
    return name if (dot or origin.owner.startswith("class:")) and " " not in name else ""  # A route is no class.


def _stem(file: str) -> str:
    return file.partition(".")[0]


def _telling(name: str, product: Collection[str]) -> tuple[str, ...]:
    words = (each for each in words_in(name) if not _VERSION.fullmatch(each))
    return tuple(each for each in words if each not in _ROLE_WORDS and each not in product)
