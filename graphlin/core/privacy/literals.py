"""Decides which string literals may be cached for linking. What is not an address, a name or SQL is dropped."""

import re
from functools import lru_cache

from graphlin.core.privacy.masking import MARK, mask
from graphlin.core.privacy.shapes import looks_generated

HOLE = "{}"
_LONGEST_NAME = 300
_LONGEST_STATEMENT = 20_000

_PLAIN_NAME = re.compile(r"[A-Za-z_./{}:-]{0,19}|(?:[a-z]{0,15}+[_./{}-]){1,12}+[a-z]{0,15}+")
_NAME = re.compile(
    r"[\w./:{}*<>-]++|@[\w./-]++|[\w.:{}-]++(?:,[\w.:{}-]++)++|\$\{[\w.:-]++\}|[\w.*-]*+(?:\.#[\w.*]*+)++"
)
_ROUTE = re.compile(r"(?:[A-Z]{3,7} ++)?(?:[/^]\S*+|[^\s/=@]*+/[^\s@]*+|\(\?P<\S++|\[\w++\]|[\w.-]*+\$)")
_QUERY = re.compile(r"\?(?:[\w.\[\]-]++=|\{\}).*")
_URL = re.compile(r"(?P<scheme>(?:[A-Za-z][\w+.:-]{0,40}|\{\})?://)(?P<rest>\S*+)")
_GO_DSN = re.compile(r"(?:\S*@)?((?:tcp|unix)\([^\s()]*+\)/[\w{}-]*+)\S*+")
_CREDENTIALS = re.compile(r"(?![^/@]*+(?<=[0-9}])/|[^/:]*+/).*@")
_BASE64 = re.compile(r"(?=.*[a-z])[A-Za-z0-9+/]{32,}+=*+")
_SEGMENT = re.compile(r"[\w%+~\x1a-]{12,}+|[\w%+~-]{0,11}+\x1a[\w%+~\x1a-]*+")

_SETTING = re.compile(r"(?:^|(?<=[; ,]))\s?((?:(?:Data|Initial|User) )?\w++) ?= ?([^;\s]*+)")
_ADDRESS_KEY = re.compile("server|host|hostaddr|data ?source|address|port|database|dbname|initial catalog")
_HOST_WITH_OPTIONS = re.compile(r"([\w.{}-]++(?::[0-9{}]++)?),\w++=.*")

_SQL = re.compile(
    r"""[\s(]*+(?:(?:--[^\n]*+|/\*.{0,500}?\*/)\s*+)*+(?P<verb>
        select(?=\s.*\sfrom\s) | (?:insert|replace|merge)(?=\s++(?:\w++\s++){0,2}?into\s) | delete(?=\s++from\s)
      | update(?=\s++(?:\S++\s++){1,4}?set\s) | with(?=\s++(?:\S++\s++){1,8}?as\s*+\()
      | (?:create|alter|drop)(?=\s++(?:\w++\s++){0,3}?(?:table|view|index)\s) | truncate(?=\s++(?:table\s|\S++\s*+\Z))
    )""",
    re.VERBOSE | re.IGNORECASE | re.DOTALL,
)
_SQL_VALUE = re.compile(
    r"""(?P<comment>--[^\n]*+|/\*.*?(?:\*/|\Z))
    | '(?:[^'\\]|\\.|'')*+(?:'|\\?\Z) | \$(?P<tag>[A-Za-z]*+)\$.*?(?:\$(?P=tag)\$|\Z)
    | (?P<lead>(?i:from|join|into|update|table|exists|on|as)\s++|\.)?(?P<quoted>"[^"]*+"?)(?P<dot>\.)?
    | (?<![\w$])[0-9]{5,}+ | \x1a++""",
    re.VERBOSE | re.DOTALL,
)


def storable_literal(text: str) -> str | None:
    """Reduce a string from source code to the address, name or SQL that is safe to cache, or None if there is none."""
    return _filtered(text) if len(text) <= _LONGEST_STATEMENT else None


@lru_cache(maxsize=4096)
def _filtered(text: str) -> str | None:
    if _PLAIN_NAME.fullmatch(text) and "://" not in text:
        return text
    if (statement := _SQL.match(text)) and not statement["verb"].istitle():
        return _without_tokens(_SQL_VALUE.sub(_without_value, _masked(text))).strip()
    if len(text) > _LONGEST_NAME and "://" not in text[:50]:
        return None
    if url := _URL.fullmatch(text):
        rest = url["rest"]
        address = rest[found.end() :] if (found := _CREDENTIALS.match(rest)) else rest
        host, slash, path = re.split(r"[?#;]", address, maxsplit=1)[0].partition("/")
        masked = _masked(f"://{host}{slash}{path}")[3:]
        return url["scheme"] + host + _without_tokens(masked[len(host) :]) if masked.startswith(host) else None
    if dsn := _GO_DSN.fullmatch(text):
        return dsn[1]
    if "=" in text and (address_only := _connection_string(text)):
        return address_only
    if _ROUTE.fullmatch(text) and (text[0] in "/^{" or " " in text or not _is_secret_like(text)):
        return _without_tokens(_masked(_QUERY.sub("", text)))
    return text if _NAME.fullmatch(text) and not _is_secret_like(text) else None


def _masked(text: str) -> str:
    return mask(text.encode(errors="replace")).decode()


def _is_secret_like(text: str) -> bool:
    raw = text.encode(errors="replace")
    if _BASE64.fullmatch(text) and sum(map(str.isupper, text)) > len(text) / 4:
        return True
    return MARK in text or looks_generated(raw) or b"\x1a" in mask(raw)


def _without_tokens(path: str) -> str:
    return _SEGMENT.sub(lambda part: HOLE if _is_secret_like(part[0]) else part[0], path)


def _connection_string(text: str) -> str | None:
    if found := _HOST_WITH_OPTIONS.fullmatch(text):
        return found[1]
    if not _SETTING.match(text):
        return None
    kept = [f"{key}={value}" for key, value in _SETTING.findall(text) if _ADDRESS_KEY.fullmatch(key.lower())]
    return (";" if ";" in text else " ").join(kept)


def _without_value(found: re.Match[str]) -> str:
    if found["comment"]:
        return " "
    if found["quoted"]:
        # MySQL quotes values this way too, so only what stands where a table does is kept.
        return found[0] if found["lead"] or found["dot"] else '"_"'
    return "''"
