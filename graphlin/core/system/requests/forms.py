"""Judges a web address by its form: that of an API, of a page for people, or of a mere identifier or example."""

import re

from graphlin.core.system.addresses import PLACEHOLDER, Address
from graphlin.core.system.requests.names import tells_nothing
from graphlin.core.system.strings import HOLE, word_set, words_in

SCREENS = (".tsx", ".jsx", ".vue", ".svelte")
"""What these files hold is shown to the user, as a link or an example, unless it is seen to be requested."""

_HOST_NAME = re.compile(r"[a-z0-9]([a-z0-9_-]+|([a-z0-9_-]*\.)+([a-z_-]+|xn--\w+|\d+))")
_API_HOST = re.compile(r"(^|[.-])(\w*apis?\d*|graph|graphql|gql|rest|ws|oauth2?)[.-].*\.|apis?\.\w+$")
_API_PATH = re.compile(
    r"/(api|apis|rest|graphql|rpc|v\d+(\.\d+|(beta|alpha)\d*)?|token|access_token|userinfo|siteverify|\.well-known)(/|$)"
)
_NOT_FOR_PROGRAMS = re.compile(
    r"(^|\.)(docs?|wiki|help|support|blog|forum|community|learn|developers?|schemas?|xmlns|ns|purl|w3|json-schema"
    r"|readthedocs|wikipedia|stackoverflow|cdn|fonts|img|console|dashboard)\."
    r"|(^|\.)(example|test|invalid|local|localhost|internal|acme|foo|dummy|placeholder|(my|your|some)-?(domain|site|app"
    r"|server|host|company|instance|org)|your-[\w-]+)(\.|$)"
)
_PAGE_PATH = re.compile(
    r"/(docs?|documentation|wiki|help|support|blog|guides?|manual|reference|faq|terms|privacy|legal|licenses?|pricing"
    r"|blob|tree|commit|compare|discussions|schemas?|xmlns|ns|claims|settings|authorize|sharer?|dialog|intent|embed|watch"
    r"|api-(docs?|keys?|reference)|apikey)(/|\.\w+$|$)|\.(html?|md|pdf|png|jpe?g|gif|svg|ico|webp|xsd|dtd|js|css)$"
    r"|^/auth/[\w.-]+$|/oauth2?/?$"
)
_SCRIPT_HOSTS = re.compile(r"(.*\.)?(unpkg|jsdelivr|cdnjs|gstatic|ajax\.googleapis|esm|skypack|connect\.facebook)\..*")
_FOR_TESTING = re.compile(r"(^|[.-])(sandbox|staging|stage|stg|dev|test|uat|qa|preprod)[.-].*\.")
_SITES_FOR_PEOPLE = re.compile(r"(www\.)?(github|gitlab|twitter|x|youtube|facebook|linkedin|reddit|discord)\.(com|gg)")
_LINK_WORDS = word_set(
    "link links weblink href doc docs documentation help website homepage home placeholder example examples "
    "sample demo hint description namespace xmlns ns schema scope scopes referer referrer icon image img logo "
    "avatar thumbnail audience aud issuer iss claim license licence terms privacy redirect open equals "
    "startswith contains includes replace prefix origin origins cors csp allowed allowlist whitelist mock fake src "
    "servers swagger"
)


def service_host(host: str) -> str:
    """The name for a host's box, or nothing. `{region}.api.acme.com` gives `api.acme.com`."""
    labels = PLACEHOLDER.sub(HOLE, host).split(".")
    known = labels[max((at + 1 for at, each in enumerate(labels) if HOLE in each), default=0) :]
    is_enough = len(known) == len(labels) or len(known) > 1
    name = ".".join(known)
    return name if is_enough and _HOST_NAME.fullmatch(name) and not tells_nothing(name) else ""


def is_for_testing(host: str) -> bool:
    return _FOR_TESTING.search(host) is not None


def is_api(address: Address) -> bool:
    """Whether an address has the form of an API's, as `https://api.acme.com` and `https://acme.com/v2/items` do."""
    return bool(_API_HOST.search(address.host) or _API_PATH.search(address.path))


def is_link(address: Address) -> bool:
    """Whether an address has the form of a page for people, a namespace or an example."""
    host = address.host
    if "." not in host or not host[-1].isalpha() or _NOT_FOR_PROGRAMS.search(host) or _PAGE_PATH.search(address.path):
        return True
    return bool(_SCRIPT_HOSTS.fullmatch(host) or (_SITES_FOR_PEOPLE.fullmatch(host) and not is_api(address)))


def is_tile_template(address: Address) -> bool:
    """Whether an address is one from which a map library loads its tiles."""
    return all(each in address.path for each in ("{z}", "{x}", "{y}"))


def names_a_link(name: str) -> bool:
    """Whether a variable, key or function is named for an address that is shown or compared, and not requested."""
    return not _LINK_WORDS.isdisjoint((name.lower(), *words_in(name))) or name.lower().endswith("starts_with")
