"""Brings every framework's way of writing a path to one form: `/users/{id}`."""

import re
from enum import StrEnum

from graphlin.core.system.packs.rules import matches

VERBS = ("get", "post", "put", "patch", "delete", "head", "options")


class ParameterStyle(StrEnum):
    """How a framework writes the parameters of a path. The same text can mean different things in two of them."""

    ANY = "any"
    NAME_FIRST = "name-first"
    """`{id:int}` or `<id:int>`."""
    TYPE_FIRST = "type-first"
    """`{int:id}` or `<int:id>`."""
    COLON = "colon"
    """`:id`, anywhere in a segment, and braces around an optional part."""
    COLON_SEGMENT = "colon-segment"
    """`:user-id`, up to the next slash."""


# Each alternative has one group, which is the parameter's name.
_BRACED = r"\{\s*\**(\w(?:[\w-]|\.(?=\w))*+)(?:[^{}]|\{[^{}]*\})*+\}"
_NAME_FIRST = r"<(\w+)(?:\.\.|:(?:[^<>]|<\w+>)*+)?>"
_TYPE_FIRST = r"<(?:\w+(?:\([^<>]*\))?:)?(\w+)>"
_COLON = r"([A-Za-z_]\w*)(?:\((?:[^()]|\([^()]*\))*+\)|<[^<>]*>|\{(?:[^{}]|\{[^{}]*\})++\})?[?*+]?"
_ENDS_IN_TYPE = (
    r"<(\w+):(?:int|float|str|string|strorempty|number|alpha|ymd|ext)>"
    r"|<(?!(?:int|str|string|path|uuid|slug):)(\w+):(?:path|uuid|slug)>"
)
_PARAMETERS = {
    ParameterStyle.ANY: rf"{_BRACED}|{_ENDS_IN_TYPE}|{_TYPE_FIRST}|{_NAME_FIRST}|(?<![\w}}])[:*]{_COLON}",
    ParameterStyle.NAME_FIRST: rf"{_BRACED}|{_NAME_FIRST}",
    ParameterStyle.TYPE_FIRST: rf"\{{\w+:(\w+)\}}|{_TYPE_FIRST}",
    ParameterStyle.COLON: rf"{_BRACED}|(?:(?<![:\\]):|(?<!\w)\*){_COLON}",
    ParameterStyle.COLON_SEGMENT: r"(?:(?<!\\):|(?<=/)\*)(\w[\w.-]*)",
}
_OPTIONAL_PART = re.compile(r"\{(/|:\w+|[/.-][:*]?\w(?:[^{}]|\{[^{}]*\})*+)\}")
_REGEX_TOKEN = re.compile(
    r"\(\?P?<(?P<name>\w+)>|\(\?[a-zA-Z]*:|(?P<any>(?:(?:\[(?:\\.|[^\]\\])*+\]|\\[dwS])(?:[*+]|\{[\d,]+\})?)++)|\)[*+]|\.[*+]|\\.|.",
    re.DOTALL,
)


def from_pattern(pattern: str) -> str:
    """Turn a route's regular expression into a path with parameters, such as `users/{id}/`."""
    path, depth = "", 0
    for found in _REGEX_TOKEN.finditer(re.sub(r"\(\?(?:[a-zA-Z]+|<?[!=][^()]*)\)", "", pattern)):
        token = found[0]
        if depth:  # The inside of a parameter says only what it accepts.
            depth += token.startswith("(") - token.startswith(")")
        elif token == "(" or found["name"]:
            path, depth = f"{path}{{{found['name'] or 'arg'}}}", 1
        elif found["any"] or token in (".*", ".+"):
            path += token[1] if token == "[.]" else "{arg}"
        elif not token.startswith(("(", ")")) and token not in ("^", "$", "?", r"\A", r"\Z"):
            path += token if token[-1].isalpha() else token.removeprefix("\\")
    return re.sub(r"(\{arg\})+", "{arg}", path)


def join_path(pieces: list[str], style: ParameterStyle) -> str:
    """Join prefixes and a path. The last piece's trailing slash is kept, as frameworks tell the two apart."""
    *prefixes, path = (_with_braces(piece, style) for piece in pieces)
    # A prefix may be another framework's, as where Django includes a Ninja API.
    braced = [_with_braces(prefix, ParameterStyle.ANY) for prefix in prefixes]
    return re.sub("/+", "/", "/" + "/".join(filter(None, (*braced, path))))


def _with_braces(piece: str, style: ParameterStyle) -> str:
    piece = re.sub(r"(?<!\()\?<\w.*", "", piece)  # Rocket lists a query's parameters after the path.
    if style is ParameterStyle.COLON:
        piece = _OPTIONAL_PART.sub(r"\1", _OPTIONAL_PART.sub(r"\1", piece))
    piece = re.sub(_PARAMETERS[style], lambda found: f"{{{found[found.lastindex or 0]}}}", piece.replace("{$}", ""))
    return re.sub(r"[:\\]:", ":", piece)


def is_covered(path: str, pattern: str) -> bool:
    """Whether a route's path fits a pattern with parameters, wildcards and optional parts, such as `docs{/*rest}`."""
    for kept in (r"\1", ""):
        written = re.sub(r"\{([^{}]*)\}", kept, pattern).strip("/")
        starred = re.sub(r"\(\.[*+]\)|\*\w*|:\w+\*?", "*", written)
        is_open = "*" in written or written.count("/") == path.strip("/").count("/")
        if is_open and matches(path.strip("/"), (starred,)):
            return True
    return False
