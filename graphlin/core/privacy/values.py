"""Judges whether a name suggests a secret, and whether the value given to it is harmless all the same."""

import re
from enum import Enum, auto
from functools import lru_cache

from graphlin.core.privacy.shapes import looks_generated

KEYWORDS = (b"pass", b"pw", b"secret", b"token", b"key", b"credential", b"auth", b"salt")


class Suspicion(Enum):
    """How strongly a name, such as `password` or `key`, suggests that the value given to it is a secret."""

    NONE = auto()
    GENERATED = auto()
    """Only a value that looks generated, for a name such as `key` or `auth`."""
    MIXED = auto()
    """Any value that is not made of plain words, for a name such as `DB_PASSWORD_PROD`."""
    LONG = auto()
    """Any long value, for the name `token`, which lexers also use for short ones."""
    ANY = auto()


_WORD = re.compile(rb"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_SECRET = (
    rb"(?:pass_?(?:word|wd|phrase|code)s?|(?<![a-z])(?:db|require|smtp)?pass|pwd|(?<![a-z])pw|secrets?|credentials?|masterauth"
    rb"|(?:api|secret|access|private|signing|encryption|master|licen[cs]e|account|auth|client|app|admin|jwt|hmac|aes"
    rb"|service|subscription|shared|ssh)_?keys?(?:_base|_data)?|authorization|(?<=[a-z])_?token)"
)
_DESCRIBES = (
    rb"_(?:name|file|path|dir|url|uri|endpoint|field|type|ref|id|label|header|param|prefix|env|var|message|error|table"
    rb"|queue|topic|channel|route|host|port|ttl|length|regex|pattern|template|class|algorithm|hasher|version)s?$"
)
_SUSPICIONS = [
    (re.compile(_DESCRIBES + rb"|^(?:existing|image_pull)_secrets?$"), Suspicion.NONE),
    (re.compile(_SECRET + b"$"), Suspicion.ANY),
    (re.compile(rb"^token$"), Suspicion.LONG),
    (re.compile(rb"(?:" + _SECRET + rb"|^token)_|(?<![a-z])salt$"), Suspicion.MIXED),
    (re.compile(rb"(?<![a-z])(?:keys?|auth|tokens)(?![a-z])"), Suspicion.GENERATED),
]

_REFERENCE = re.compile(
    rb"""^\$\{[A-Za-z_] | ^\{[A-Za-z_][\w.]*+[(\[}] | \$\{[\w.]++(?:[:?+|(\[ -][^}]{0,200}+)?\}
    | \$\([\w ./-]{1,200}+\) | \{\{[^}]{1,200}+\}\} | %\(\w++\)s
    | ^[\w :-]{0,20}+\#?\{[\w.\[\]()'"]*+\}[\w{}:. -]*+$
    | ^(?:\$\$?[A-Za-z_]++|\$[A-Z_0-9]++|%[sv]|%\w++%|<[\w -]++>|\*++|\?|\.\.\.)$""",
    re.VERBOSE,
)
_LOCATION = re.compile(rb"(?:\.{0,2}/[a-z_.{}:<>*-][a-z0-9_.{}:<>*-]*+)++/?|[a-z+]++://\S*+")
_TOPIC = re.compile(b"|".join(KEYWORDS), re.IGNORECASE)
_PROSE = re.compile(rb"[^\s0-9]++(?: \S++)++ ?")
_MIXED = re.compile(rb"(?=\S*[0-9])(?=\S*[A-Za-z])\S{8,}+")
_VARIABLE_NAME = re.compile(rb"[A-Z]++(?:_[A-Z]++)++")
_SETTING = re.compile(
    rb"true|false|yes|no|on|off|null|none|nil|undefined|~|include|omit|same-origin|required|optional|inherit|read|write"
    rb"|string|str|bearer ?|basic ?|[\^~]?[0-9]++\.[0-9]++\.[0-9x]++|\W{0,3}",
    re.IGNORECASE,
)


@lru_cache(maxsize=4096)
def suspicion(name: bytes) -> Suspicion:
    words = words_of(name)
    return next((level for pattern, level in _SUSPICIONS if pattern.search(words)), Suspicion.NONE)


def is_reference(value: bytes) -> bool:
    """Whether a value stands for a secret kept elsewhere: `${PASSWORD}`, `{{ vault }}`, `%s`, `<password>`."""
    return _REFERENCE.search(value, 0, 512) is not None


def is_harmless(name: bytes, value: bytes) -> bool:
    """Whether the value of a name such as `password` is plainly no secret, like `true`, a path or `${VAR}`."""
    if is_reference(value) or _SETTING.fullmatch(value) or _LOCATION.fullmatch(value):
        return True
    if _PROSE.fullmatch(value) or _VARIABLE_NAME.fullmatch(value):
        is_label = b" " not in value or not (value.islower() or looks_generated(value))
        return is_label and _TOPIC.search(value) is not None
    return value.replace(b"-", b"_").lower() == words_of(name) or value == name


def is_secret_value(name: bytes, level: Suspicion, value: bytes) -> bool:
    """Whether the value given to a name is a secret, where `level` is the suspicion that the name raises."""
    if level is Suspicion.NONE or is_harmless(name, value):
        return False
    if level is Suspicion.GENERATED:
        return b" " not in value and looks_generated(value)
    if level is Suspicion.MIXED:
        return _MIXED.fullmatch(value) is not None or looks_generated(value)
    return level is Suspicion.ANY or len(value) >= 8


def words_of(name: bytes) -> bytes:
    """A name's words in lower case, joined by underscores: `db_password` for `dbPassword`."""
    return b"_".join(_WORD.findall(name)).lower()
