"""Reads where a reverse proxy sends requests: nginx, Caddy, HAProxy, Envoy, Traefik and a development server."""

import re

from graphlin.core.facts.readers import Reader, ReaderResult
from graphlin.core.system.addresses import is_login_setting
from graphlin.core.system.deployment.documents import setting_value

_COMMENT = re.compile(r"(?<!\S)(?:#|//).*")
_SCRIPT_COMMENT = re.compile(r"(?<!\S)(?://.*|/\*(?s:.*?)(?:\*/|\Z))")
_ADDRESS = r"(?:\$\{[^{}]*+\}|\{\$[^{}]*+\}|[\w:/.$-])++"
_TARGET = re.compile(
    rf"""(?:(?P<passed>(?:proxy|grpc|fastcgi|uwsgi)_pass)\s+ | \bProxyPass(?:Match)?[ \t]+(?:\S+[ \t]+)?(?="?\w+://)
         | (?:^|[{{;])[ \t]*+server[ \t]+(?:[\w-]+[ \t]+(?=\S+:\d))?
         | \bset\s+\$(?P<variable>\w+)\s+ | \b(?:address|url):[ \t]+
         | \b(?:target|proxy)["']?\s*:\s*(?=["'`]\w+://))
        ["'`]?(?P<target>{_ADDRESS})
      | (?:\b(?:reverse_proxy|php_fastcgi)(?:[ \t]+[/*@]\S*)? | ^[ \t]*+to)(?P<targets>(?:[ \t]+{_ADDRESS})+)""",
    re.VERBOSE | re.MULTILINE,
)
_GROUP = re.compile(r"\bupstream\s+([\w.-]+)\s*\{")


def _read(path: str, text: str) -> ReaderResult[list[tuple[str, int]]] | None:
    """Read the addresses to which a proxy's configuration forwards requests, each with its line."""
    if not re.search(r"_pass|[Pp]roxy|backend|socket_address|loadBalancer|php_fastcgi", text):
        return None
    comment = _SCRIPT_COMMENT if ".config." in path else _COMMENT
    text = comment.sub(lambda found: "\n" * found[0].count("\n"), text)
    matches, groups = list(_TARGET.finditer(text)), set(_GROUP.findall(text))
    passed_variables = {
        name for each in matches if each["passed"] for name in re.findall(r"\$\{?(\w+)", each["target"])
    }
    targets, position, line = [], 0, 1
    for found in matches:
        position, line = found.end(), line + text.count("\n", position, found.end())
        variable = found["variable"]
        is_unused = variable and passed_variables and variable not in passed_variables
        if is_unused or is_login_setting(variable or ""):
            continue
        for written in (found["target"] or found["targets"]).split():
            # A request that is passed to an `upstream` goes to that block's servers, whatever else bears its name.
            if not found["passed"] or re.split("[/$]", written.rpartition("://")[2])[0] not in groups:
                target = re.sub(r"\$([A-Z_][A-Z0-9_]*)", r"${\1}", written.replace("{$", "${"))
                targets.append((setting_value(re.sub(r"\$[a-z].*", "", target)), line))
    return ReaderResult(targets) if targets else None


_FILES = (
    r"[^/]*\.conf(\.\w+)?|[^/]*nginx[^/]*\.(template|tmpl|tpl)|[^/]*Caddyfile[^/]*|haproxy[^/]*\.cfg"
    r"|conf|(envoy|traefik)[^/]*\.ya?ml|traefik/[^/]*\.ya?ml|(vite|vue|webpack)\.config\.\w+|package\.json"
)
PROXY = Reader("proxy", re.compile(rf"(^|/)({_FILES})$"), _read, takes_code=True, shape=list[tuple[str, int]])
