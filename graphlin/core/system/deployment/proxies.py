"""Reads where a reverse proxy sends requests: nginx, Caddy, HAProxy, Envoy, Traefik and a development server."""

import re

from graphlin.core.facts.readers import Reader, ReaderResult
from graphlin.core.system.addresses import is_login_setting
from graphlin.core.system.deployment.documents import setting_value

_COMMENT = re.compile(r"(^|\s)(#|//).*")
_TARGET = re.compile(
    r"""(?:(?:proxy|grpc|fastcgi|uwsgi)_pass\s+ | reverse_proxy\s+(?:[/*@]\S*\s+)? | ProxyPass\s+\S+\s+
         | (?:^|[{;])\s*server\s+(?:[\w-]+\s+(?=\S+:\d))?
         | set\s+\$(?P<variable>\w+)\s+ | \b(?:address|url):\s+ | \b(?:target|proxy)["']?\s*:\s*)
        ["']?(?P<target>(?:\$\{[^}]*\}|[\w:/.$-])+)""",
    re.VERBOSE,
)


def _read(path: str, text: str) -> ReaderResult[list[tuple[str, int]]] | None:
    """Read the addresses to which a proxy's configuration forwards requests, each with its line."""
    if not re.search(r"_pass|[Pp]roxy|backend|socket_address|loadBalancer", text):
        return None
    targets = []
    for number, line in enumerate(text.split("\n"), 1):
        for found in _TARGET.finditer(_COMMENT.sub("", line)):
            if is_login_setting(found["variable"] or ""):
                continue
            target = re.sub(r"\$([A-Z_]+)", r"${\1}", found["target"])
            targets.append((setting_value(re.sub(r"\$[a-z].*", "", target)), number))
    return ReaderResult(targets) if targets else None


_FILES = (
    r"[^/]*\.conf(\.\w+)?|[^/]*nginx[^/]*\.(template|tmpl|tpl)|Caddyfile[^/]*|haproxy[^/]*\.cfg"
    r"|conf|(envoy|traefik)[^/]*\.ya?ml|traefik/[^/]*\.ya?ml|(vite|vue|webpack)\.config\.\w+|package\.json"
)
PROXY = Reader("proxy", re.compile(rf"(^|/)({_FILES})$"), _read, takes_code=True, shape=list[tuple[str, int]])
