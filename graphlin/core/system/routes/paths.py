"""Brings every framework's way of writing a path to one form: `/users/{id}`."""

import re

VERBS = ("get", "post", "put", "patch", "delete", "head", "options")
_NAMED_GROUP = re.compile(r"\(\?P?<(\w+)>(?:[^()\\]|\\.|\((?:[^()\\]|\\.)*\))*\)")
_PARAMETER = re.compile(
    r"""\{\**(?P<braced>\w+)(?:[^{}]|\{[^{}]*\})*\}
    | <(?:[^<>:]*:)?(?P<angled>\w+)(?:\.\.)?>
    | (?<![\w}])[:*](?P<marked>[A-Za-z_]\w*)(?:\([^()]*\))?[?*+]?""",
    re.VERBOSE,
)


def from_pattern(pattern: str) -> str:
    """Turn a route's regular expression into a path with parameters, such as `users/{id}/`."""
    path = _NAMED_GROUP.sub(r"{\1}", pattern).removeprefix("^").removesuffix("$").replace("\\Z", "")
    return re.sub(r"\([^()]*\)", "{arg}", path.replace("/?", "/")).replace("\\", "")


def join_path(pieces: list[str]) -> str:
    """Join prefixes and a path. The last piece's trailing slash is kept, as frameworks tell the two apart."""
    pieces = [_PARAMETER.sub(_braced, piece.replace("{$}", "")) for piece in pieces if piece]
    return re.sub("/+", "/", "/" + "/".join(pieces))


def _braced(found: re.Match[str]) -> str:
    return f"{{{found['braced'] or found['angled'] or found['marked']}}}"
