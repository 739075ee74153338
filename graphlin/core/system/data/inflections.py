"""Each ORM's own way to make a name plural, or to write it in snake case. They differ, and a table's name must not."""

import re

_Endings = tuple[tuple[str, str], ...]
"""Patterns with their replacements. The first that matches decides."""

_SHARED: _Endings = (
    (r"(bu)s$", r"\1ses"),
    (r"([ti])um$", r"\1a"),
    (r"sis$", "ses"),
    (r"(?:([^f])fe|([lr])f)$", r"\1\2ves"),
    (r"([^aeiouy]|qu)y$", r"\1ies"),
    (r"(x|ch|ss|sh)$", r"\1es"),
    (r"(quiz)$", r"\1zes"),
    (r"s$", "s"),
)
_MONGOOSE: _Endings = (
    (
        r"^(advice|energy|excretion|digestion|cooperation|health|justice|labour|machinery|equipment|information"
        r"|pollution|sewage|paper|money|rain|rice|fish|sheep|moose|deer|expertise|status|media)$",
        r"\1",
    ),
    (r"(?<!hu)man$", "men"),
    (r"person$", "people"),
    (r"child$", "children"),
    (r"^ox$", "oxen"),
    (r"(ax|test)is$", r"\1es"),
    (r"(octop|cact|foc|fung|nucle)us$", r"\1i"),
    (r"(alias|status|virus|buffalo|tomato|potato)$", r"\1es"),
    (r"([ml])ouse$", r"\1ice"),
    (r"^goose$", "geese"),
    *_SHARED,
    (r"(matr)ix", r"\1ices"),
    (r"([a-z])$", r"\1s"),
)
_GORM: _Endings = (
    (r"^(equipment|information|rice|money|fish|sheep|police|[ml]ice|oxen)$|(octop|vir)i$|[ti]a$", r"\g<0>"),
    (r"person$", "people"),
    (r"man$", "men"),
    (r"child$", "children"),
    (r"^ox$", "oxen"),
    (r"^([ml])ouse$", r"\1ice"),
    (r"(matr|vert|ind)[ie]x$", r"\1ices"),
    (r"(alias|status|buffalo|tomato)$", r"\1es"),
    (r"(octop|vir)us$", r"\1i"),
    (r"^(ax|test)is$", r"\1es"),
    *_SHARED,
    (r"([a-z])$", r"\1s"),
)
_SEQUELIZE: _Endings = (
    (r"^((m|wom)en|feet|teeth|geese|genera)$|^oxen|(people|children|[ti]a|[ml]ice)$", r"\g<0>"),
    (r"^(m|wom)an$", r"\1en"),
    (r"(pe)rson$", r"\1ople"),
    (r"(child)$", r"\1ren"),
    (r"^(ox)$", r"\1en"),
    (r"(ax|test)is$", r"\1es"),
    (r"((octop|vir|camp)us|alias|status|canvas|^summons|^bonus|^whereas|buffalo|tomato|potato)$", r"\1es"),
    (r"(matr)ix$|(vert|ind)ex$", r"\1\2ices"),
    (r"([ml])ouse$", r"\1ice"),
    (r"^foot$", "feet"),
    (r"^tooth$", "teeth"),
    (r"^goose$", "geese"),
    (r"^(criteri)on$", r"\1a"),
    (r"^genus$", "genera"),
    *_SHARED,
    (r"$", "s"),
)
_SEQUELIZE_UNCOUNTED = """
    accommodation adulthood advertising advice aggression aid air aircraft alcohol anger applause arithmetic
    assistance athletics bacon baggage beef biology blood botany bread butter carbon cardboard cash chalk chaos chess
    crossroads countryside dancing deer dignity dirt dust economics education electricity engineering enjoyment envy
    equipment ethics evidence evolution fame fiction flour flu food fuel fun furniture gallows garbage garlic
    genetics gold golf gossip gratitude grief guilt gymnastics happiness hardware harm hate hatred health heat help
    homework honesty honey hospitality housework humour hunger hydrogen ice importance inflation information
    innocence iron irony jam jewelry judo karate knowledge lack laughter lava leather leisure lightning linguine
    linguini linguistics literature litter livestock logic loneliness luck luggage macaroni machinery magic
    management mankind marble mathematics mayonnaise measles methane milk minus money mud music mumps nature news
    nitrogen nonsense nurture nutrition obedience obesity oxygen pasta patience physics poetry pollution poverty
    pride psychology publicity punctuation quartz racism relaxation reliability research respect revenge rice rubbish
    rum safety scenery seafood seaside series shame sheep shopping sleep smoke smoking snow soap software soil
    spaghetti species steam stuff stupidity sunshine symmetry tennis thirst thunder timber traffic transportation
    trust underwear unemployment unity validity veal vegetation vegetarianism vengeance violence vitality warmth
    wealth weather welfare wheat wildlife wisdom yoga zinc zoology
"""
_GO_INITIALISMS = (
    "API|ASCII|CPU|CSS|DNS|EOF|GUID|HTML|HTTP|ID|IP|JSON|LHS|QPS|RAM|RHS|RPC|SLA|SMTP|SSH|TLS|TTL|UID|UI|UUID|URI|URL"
    "|UTF8|VM|XML|XSRF|XSS"
)


def _plural(name: str, endings: _Endings) -> str:
    for pattern, replacement in endings:
        if found := re.search(pattern, name, re.IGNORECASE):
            return name[: found.start()] + found.expand(replacement) + name[found.end() :]
    return name


def mongoose_plural(name: str) -> str:
    return _plural(name.lower(), _MONGOOSE)


def gorm_plural(name: str) -> str:
    return _plural(name, _GORM)


def sequelize_plural(name: str) -> str:
    return name if name.lower() in _SEQUELIZE_UNCOUNTED.split() else _plural(name, _SEQUELIZE)


def snake_by_capital(name: str) -> str:
    """Start a word at every capital, as Sequelize and MongoEngine do: `APIKey` gives `a_p_i_key`."""
    return re.sub(r"(?=[A-Z])", "_", name).removeprefix("_").lower()


def spring_snake(name: str) -> str:
    """Start a word only at a capital between two small letters or digits: `APIKey` gives `apikey`."""
    return re.sub(r"(?<=[a-z\d])(?=[A-Z][a-z\d])", "_", name.replace(".", "_")).lower()


def gorm_snake(name: str) -> str:
    """Keep Go's usual initialisms whole: `APIKey` gives `api_key`, and `UserIDs` gives `user_ids`."""
    name = re.sub(_GO_INITIALISMS, lambda found: found[0].capitalize(), name)
    return re.sub(r"(?<=[^A-Z_])(?=[A-Z](?!_))|(?<=[A-Z])(?=[A-Z][^A-Z\d_])", "_", name).lower()


def dotnet_snake(name: str) -> str:
    """Start no word after a digit, as EFCore.NamingConventions does: `Log2APIKey` gives `log2api_key`."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", name).lower()


def kysely_snake(name: str) -> str:
    """Start a word at the first of a run of capitals: `myAPIKey` gives `my_apikey`."""
    return re.sub(r"(?<=[^A-Z])(?=[A-Z])", "_", name).lower()
