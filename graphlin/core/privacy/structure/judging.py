"""Judges how surely a name holds a secret, and whether a value in such a place is one."""

import re
from collections.abc import Iterable, Iterator
from enum import IntEnum
from functools import lru_cache

from graphlin.core.privacy.shapes import Span, looks_generated
from graphlin.core.privacy.structure.rules import KINDS_OF_KEY, WEAK_PASSWORDS, word_set
from graphlin.core.privacy.values import Suspicion, is_harmless, is_reference, suspicion, words_of


class Certainty(IntEnum):
    """How surely a place holds a secret. The less sure it is, the more a value has to look like one."""

    NONE = 0
    LIKELY = 1
    """Near a secret's name. A value goes if it looks like a password."""
    LOGIN = 2
    """Under a name such as `auth`. What follows a user's name goes too."""
    OR_NAME = 3
    """The place holds a secret or the name of one. A value goes as for `SURE`, unless it is such a name."""
    SURE = 4
    """The value goes unless it is plainly something else, such as a path, a message or a field's name."""


USERS = word_set(
    "admin administrator root sa postgres guest user username test testuser demo alice bob john jane scott system"
    " elastic neo4j minio minioadmin cassandra app dbuser deploy superuser"
)
FIELDS = word_set(
    "email username user name id login role roles token tokens password passwd pwd pass secret key salt hash value text"
    " hidden type field input body query header headers cookie form data error message title label description phone"
    " host port url scope code state status default string varchar char bytes utf-8 utf8 ascii latin1 hex base64 binary"
    " base64url bcrypt argon2 scrypt plain basic bearer local jwt oauth2 new-password current-password min max env"
    " unknown redacted masked editor viewer member owner manager moderator staff read write active all public"
    " content-type accept include database enabled realm domain tenant provider method"
)
"""Words that stand beside a password far more often than they are one."""

_SECRET = (
    rb"(?:pass_?(?:word|wd|wort|phrase|code|key)|pword|pswd|pwd|secret|pepper|kennwort|senha|contrase(?:na|_a)"
    rb"|(?:^|_|db|pg|ssh|root|admin|user|store|key|bind|smtp|mail|require|sa|new|old)(?:pass|pw|psk)|masterauth"
    rb"|authorization|secret_or_key|erlang_cookie|root_token_id"
    rb"|(?:secret|%b)_?key|(?:^|_)(?:salt|pin|pin_code)|credentials|creds"
    rb"|(?:api|access|auth|bot|refresh|bearer|admin|root|secret|service|webhook|verify|slack|github|vault)_?token)"
) % b"|".join(sorted(KINDS_OF_KEY))
_VARIANT = (
    rb"(?:_(?:confirm(?:ation)?|again|repeat|value|bytes|chars|str|string|default|fallback|plain(?:text)?|raw|new|old"
    rb"|prod|production|dev|test|local|staging|admin|root|user|db|base|b|input|field|box"
    rb"|config|hash|digest|async|sync|for_\w+))?"
)
_HOLDS = re.compile(_SECRET + rb"s?" + _VARIANT + rb"$")
_ABOUT = re.compile(
    rb"^(?:err|error|is|has|show|hide|missing|forgot|use|allow|needs?|requires?|enabled?|no|on|ask|prompt)_"
    rb"|^(?:existing|image_pull)_secrets?$|^gen_salt$|(?:proxy|cgi|wsgi|grpc|memcached|first|second|render|by)_pass$"
)
"""Names that speak of a secret, or of another kind of pass, and hold none."""
_LOGIN = re.compile(rb"(?:^|_)(?:auth|cred|credential|logins?|users|accounts|jwt)$")
"""Names that may hold a user's name together with a password."""

_EMAIL = re.compile(rb"[\w.+-]++@[a-z0-9-]++(?:\.[a-z0-9-]++)++")
_ADDRESS = re.compile(
    rb"""localhost(?::\d+)? | [\w.-]+:\d{2,5} | [\d.]+\.\d+ | @\w+\.\w+ | \w+@localhost                # hosts
    | (?!.*secret)[a-z][\w.-]*\.(?:com|org|net|io|dev|local|internal|svc|test)
    | [a-z]+:[\w:]*//.* | jdbc:.* | (?:cn|uid|dc|ou)=.*                                             # URLs, LDAP
    | [a-z][\w.-]*\.(?:txt|json|ya?ml|html?|pem|crt|jks|p12|pfx|[jt]sx?|py|png|svg) | [a-z]+\.key   # files
    | (?:\.{0,2}|~)/[\w./{}:<>*$-]* | [a-z-]+/(?:[a-z<>:_-]+/[a-z/<>:_-]*)?                          # paths
    | --?[a-z][\w-]* | [\#.][a-z][\w-]* | .*\[name=.*                                               # options, selectors
    | \^.*\$ | .*(?:\[\^|\\s|=[ ]?\?).* | \{".* | \*\w+\* | [^A-Za-z0-9]*                           # patterns, data
    | \$\(?[A-Za-z_.]*[0-9]? | %. | [\w:-]*%[sdv] | \{:\w*\} | @[\w.-]+@                            # placeholders
    | (?=.*[A-Z])[a-z]++(?:\.[A-Za-z]\w*+){2,}                                                      # classes
    | [\w/-]+@v?[0-9] | v?\d+\.\d+\.\d+-[\w.-]+ | [\d.]+-(?:alpine|slim|ubuntu)\S* | \d+m?s         # versions, times
    """,
    re.VERBOSE,
)
_TECHNICAL = re.compile(
    rb"(?i)(?=.*[0-9]|.{,4}$)(?:hmac|pbkdf2|with|sha|md|aes|[rehp]s|ed|utf|u?int|float|base|x|ipv|oauth|http|tlsv?"
    rb"|argon|ec|s|v|h|gcm|cbc|p|rsa|iso|i18n|k8s|e2e|log4j|neo4j|auth0|2fa|fido|pkcs|win|arm|amd|[-_ .]|[0-9])++"
)
_NUMBERED = re.compile(rb"(?:[A-Za-z][a-z]*+[_.:-]?)++[0-9](?:[_.-][a-z]++)*+|[a-z]++[_-][0-9]{1,3}")
_TYPED = re.compile(rb"(?=.*[A-Za-z]{2})(?=.*[0-9!@#$%^&*])[\w!@#$%^&*+?~.-]{6,128}=*")
_STRONG = re.compile(
    rb"(?=.*[a-z])(?=.*[A-Z])(?=.*[0-9])[A-Za-z0-9][\w-]*+(?:[!@#$&*][\w-]*+){1,4}"
    rb"|(?i:[a-z_-]*(?:password|passwd|pass|secret|admin|welcome)[_@#-]?(?:123[0-9]*|20[0-9][0-9]|[0-9]+!)!?)"
)
_WEAK = re.compile(b"|".join(map(re.escape, sorted(WEAK_PASSWORDS))))
_OWN_SECRET = re.compile(rb"(?:my|dev|test|local|dummy|fake|your|some|not)[a-z-]*(?:secret|pass|password|key)|secret")
_PAIR = re.compile(rb"[\w.@-]++:(?![0-9]{1,5}$)([^\s:/][^\s:]{2,}+)")
_PART = re.compile(rb"\w++/([^\s@/]++)@\S++|(?:\{noop\}|Bearer |Basic |Token )(\S++)")
"""The password in Oracle's `user/password@host`, and the one after a scheme, such as Spring's `{noop}`."""
_FALLBACK = re.compile(rb"\$\{[\w.-]++(?::?[-=]|:(?![?+]))([^${}]++)\}")
_DOTTED = re.compile(rb"[A-Za-z][a-z]*+(?:[_.:][A-Za-z][a-z]*+|[A-Z][a-z]*+)++[12]?|[A-Z0-9]++(?:_[A-Z0-9]++)++")
_LINE = re.compile(rb"\S(?:[^\n]*\S)?")
_JUDGED = 512


@lru_cache(8192)
def certainty_of(name: bytes) -> Certainty:
    """How surely a variable, a key or an option of this name holds a secret."""
    words = words_of(name)
    if _ABOUT.match(words) and words != b"require_pass":
        return Certainty.NONE
    if _LOGIN.search(words):
        return Certainty.LOGIN
    if _HOLDS.search(words) or name == b"TOKEN":
        return Certainty.SURE
    is_telling = suspicion(name) in (Suspicion.ANY, Suspicion.LONG, Suspicion.MIXED)
    return Certainty.LIKELY if is_telling else Certainty.NONE


_NAME = re.compile(
    rb"(?:-\w, )?[-#.$@:/\[]{0,2}[A-Za-z_][\w.:/#\[\]='\"-]{0,100}+(?: <[\w-]+>)?|(?:[A-Z]\w+ ){1,2}\w+:?"
)


@lru_cache(8192)
def certainty_of_key(text: bytes) -> Certainty:
    """Judge a string that may name a secret, such as `db.password`, `--api-key` or `input[name=password]`."""
    if not _NAME.fullmatch(text) or text.startswith((b"/", b"./", b"@/", b"http")) or text.endswith(b"/"):
        return Certainty.NONE
    if text.lstrip(b"-") in (b"token", b"AUTH"):  # As a variable, `token` is as often a lexer's.
        return Certainty.SURE
    name = re.sub(rb"(?i)[_-]?(?:input|field|box)\W*$", b"", text.partition(b" <")[0])
    return certainty_of(re.split(rb"[.:/=\[](?=\D)", re.sub(rb"(?i)[.:](?=keys?$)", b"_", name))[-1])


@lru_cache(4096)
def last_word(name: bytes) -> bytes:
    return words_of(name).rpartition(b"_")[2]


@lru_cache(4096)
def is_value_key(key: bytes) -> bool:
    """Whether a key holds the value of the thing that its record describes, as `default` does."""
    words = words_of(key)
    return b"default" in words or last_word(key) in (
        b"value",
        b"values",
        b"fallback",
        b"initial",
        b"example",
        b"target",
    )


def is_user(value: bytes) -> bool:
    return value.lower() in USERS or _EMAIL.fullmatch(value) is not None


def is_user_key(key: bytes) -> bool:
    """Whether a key is somebody's name, as in `{"admin": "…"}`, and not a field such as `user`."""
    return is_user(key) and key.lower() not in (b"user", b"username", b"app", b"test", b"system")


def is_table_of_logins(entries: Iterable[tuple[bytes, bytes]]) -> bool:
    """Whether the keys and values of a record under a name such as `credentials` may be users and their passwords."""
    return all(
        key.isalpha() and key.islower() and key not in FIELDS and not certainty_of(key) and value[:1].islower()
        for key, value in entries
    )


def is_echo(name: bytes, value: bytes) -> bool:
    """Whether a value only repeats its name, as in `ACCESS_TOKEN = "access_token"`."""
    return words_of(name).endswith(words_of(value)) and b"_" in words_of(value) and not re.search(rb"[0-9]", value)


def is_address(value: bytes) -> bool:
    """Whether a value names a host, a file, an option or the like."""
    return _ADDRESS.fullmatch(value) is not None


_ROUTE = re.compile(
    rb"(?:/(?:v[0-9]|[:{]?[a-z]{2,}+(?:[A-Z_-][a-z]++)*+\}?))++/?"
    rb"|(?=.*(?:reset|changed|updated|requested|created|forgot|refresh|expired|revoked))[a-z_-]++(?:[.:/](?:v[0-9]|[a-z_-]++))++"
)


def is_route_or_topic(value: bytes) -> bool:
    """Whether a value that is given to a name such as `resetPassword` is a route or a topic, made of plain words."""
    return (
        _ROUTE.fullmatch(value) is not None
        and re.search(rb"(?i)password|token|secret|key|credential", value) is not None
    )


_LIKE_REFERENCE = re.compile(rb"\$(?=.*[a-z])(\w++)|/(?=.*[0-9])([^/\s]++)|([\w-]++)\{\w*+\}")


def is_unlike_reference(value: bytes) -> bool:
    """Whether a string in code, such as `$marigold` or `/marigold9`, only resembles a variable, a path or a format."""
    found = _LIKE_REFERENCE.fullmatch(value)
    word = found[found.lastindex or 0] if found else b""
    return is_secret(word, Certainty.OR_NAME) and not (word.isalpha() and certainty_of(word))


def is_evident_password(value: bytes) -> bool:
    """Whether a value is a password wherever it stands, as `changeme` and `Tr0ub4dor&3` are."""
    return bool(_STRONG.fullmatch(value) or (_WEAK.search(value.lower()) and not re.search(rb"[\s/:=]", value)))


_CHOSEN = re.compile(
    rb"(?=.{8})(?:[A-Za-z][a-z]{2,}+[_-]?){1,4}[0-9]{2,4}+[A-Za-z!]{0,2}|(?=.{8})(?:[A-Za-z]++[01345@$]){2,}[a-z0-9]*+"
)
"""As people choose passwords: words and a number, or digits for letters."""
_SAMPLE = re.compile(
    rb"(?i)(?:^|[_-])id|id[_-]?[0-9]|test|user|item|example|sample|project|trace|session|order|version|iso|utf|amd|arm|sha|base"
)
"""Words that mark the made-up ids of tests."""


def is_chosen_password(value: bytes) -> bool:
    """Whether a value is made as people make passwords, and is no id from a test."""
    return bool(_CHOSEN.fullmatch(value) and not _SAMPLE.search(value))


def looks_like_password(value: bytes) -> bool:
    if _TYPED.fullmatch(value) and not (_TECHNICAL.fullmatch(value) or _NUMBERED.fullmatch(value)):
        return True
    return b" " not in value and (is_evident_password(value) or looks_generated(value))


def secret_parts(source: bytes, span: Span, certainty: Certainty) -> Iterator[Span]:
    """Give the parts to hide of a value that stands in a place of this certainty, line by line."""
    start, end = span
    if fallback := _FALLBACK.fullmatch(source, start, end):
        start, end = fallback.span(1)
    elif certainty >= Certainty.LOGIN and (part := _PART.fullmatch(source, start, end)):
        (start, end), certainty = part.span(part.lastindex or 0), Certainty.SURE
    elif certainty is Certainty.LOGIN and (pair := _PAIR.fullmatch(source, start, end)):
        (start, end), certainty = pair.span(1), Certainty.SURE
    if certainty and is_secret(source[start : min(end, start + _JUDGED)].strip(), certainty):
        yield from (line.span() for line in _LINE.finditer(source, start, end))


_SENTENCE = re.compile(
    rb"(?=.*\s)(?:[^\w\s].*|.*[.:?]\s*|(?:\S+\s+){7}.*|.*\b(?:could|failed|must|invalid|required|missing|should)\b.*"
    rb"|(?=[A-Z])(?i:.*\b(?:the|an?|is|to|of|for|your|not?|too|it|enter|please|password|secret|key|token)\b.*))|.*:",
    re.DOTALL,
)
"""A message or a label, as opposed to a passphrase."""


@lru_cache(4096)
def is_secret(value: bytes, certainty: Certainty) -> bool:
    """Whether a value is a secret, in a place of this certainty."""
    if len(value) < 2 or b"REDACTED" in value or is_reference(value) or is_address(value) or _EMAIL.fullmatch(value):
        return False
    if certainty < Certainty.OR_NAME:
        return looks_like_password(value) or (value != b"secret" and _OWN_SECRET.fullmatch(value) is not None)
    if _OWN_SECRET.fullmatch(value) or is_evident_password(value):
        return True
    if certainty is Certainty.SURE and value in (b"password", b"pass", b"passwd"):
        return True
    if (
        value.lower() in FIELDS
        or is_route_or_topic(value)
        or is_harmless(b"", value)
        or (len(value) < 4 and value.isdigit())
    ):
        return False
    if _SENTENCE.fullmatch(value) and not looks_like_password(value):
        return False
    is_name = _DOTTED.fullmatch(value) and (certainty_of_key(value) or re.search(rb"password|token", value.lower()))
    if is_name and (certainty is Certainty.OR_NAME or value.isupper()):
        return False
    return value.isdigit() or not _TECHNICAL.fullmatch(value)
