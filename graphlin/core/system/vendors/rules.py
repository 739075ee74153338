"""The `[[vendors.*]]` rules of a pack, which describe outside services. `docs/packs/vendors.md` explains each key."""

from attrs import fields_dict

from graphlin.core.system.packs.rules import FIRST, ArgumentPlace, CallRule, Rule

WORD = "{}"
"""What stands for a service's alias in the name of a family's library."""


class LibraryLists(Rule):
    """The base of rules that list libraries by language. An entry is a name, or `name: patterns for its calls`."""

    python: tuple[str, ...] = ()
    javascript: tuple[str, ...] = ()
    go: tuple[str, ...] = ()
    java: tuple[str, ...] = ()
    csharp: tuple[str, ...] = ()
    rust: tuple[str, ...] = ()


_LISTS = tuple(fields_dict(LibraryLists))


class Vendor(LibraryLists):
    """An outside service, with its hosts and the libraries that call it."""

    name: str
    category: str
    host: str
    """The name of its box: its API's host, or a word such as `smtp` where the user supplies the host."""
    hosts: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()
    """Patterns for the paths that only its API has."""
    aliases: tuple[str, ...] = ()
    """What families and choices call it, each as `group: word word`."""
    images: tuple[str, ...] = ()
    store: bool = False
    writes: tuple[str, ...] = ()
    """Methods that write to this store, whatever the idioms take them for."""

    @property
    def has_own_host(self) -> bool:
        return "." in self.host


class VendorFamily(LibraryLists):
    """Libraries and settings that exist once for each of many services, such as `@aws-sdk/client-{}`."""

    group: str
    settings: tuple[str, ...] = ()

    def __attrs_post_init__(self) -> None:
        entries = (each for key in (*_LISTS, "settings") for each in getattr(self, key))
        if any(each.partition(": ")[0].count(WORD) != 1 for each in entries):
            raise ValueError('each name in it needs one {}, as in "@aws-sdk/client-{}"')


class VendorChoice(CallRule):
    """A call whose argument says which service is meant, as in `boto3.client("ses")`."""

    argument: ArgumentPlace = FIRST
    group: str = ""
    gives_client: bool = False


class VendorServer(CallRule):
    """A call by which a program is itself a service of some kind, as `AddIdentityServer` makes an identity provider."""

    host: str


class VendorSetting(Rule):
    """Variables of a settings module that name libraries in strings, such as Django's `EMAIL_BACKEND`."""

    names: tuple[str, ...]
    serves: str = ""
    """The library whose calls go to the service that the variable names."""
    for_requests: bool = False
    host: str = ""
    """The service that the variables are for, whatever they hold."""


class VendorIdioms(Rule):
    """How the libraries of a language tend to name their clients, their data and their helpers."""

    libraries: str = ""
    """The key under which services list this language's libraries."""
    calls: tuple[str, ...] = ()
    factories: tuple[str, ...] = ()
    data: tuple[str, ...] = ()
    helpers: tuple[str, ...] = ()
    handles: tuple[str, ...] = ()
    reads: tuple[str, ...] = ()
    writes: tuple[str, ...] = ()
    addresses: tuple[str, ...] = ()
    common_words: tuple[str, ...] = ()

    def __attrs_post_init__(self) -> None:
        if self.libraries and self.libraries not in _LISTS:
            raise ValueError(f"its `libraries` must be {' or '.join(_LISTS)}")
