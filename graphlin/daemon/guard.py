"""Decides who may use the HTTP interface: scripts that can read the token file, and browsers that had a link."""

import json
import secrets
import time
from collections.abc import Mapping
from contextlib import suppress
from http import HTTPStatus

from graphlin.daemon.client import LOOPBACK, TOKEN_FILE
from graphlin.store.folder import replace_file
from graphlin.worktree.project import Project

LINK_SECONDS = 600
_MAX_LINKS = 64
_BROWSER_FILE = "browser.json"


def remembered(project: Project) -> tuple[int, str]:
    """Give the last daemon's port and cookie, with which an open browser carries on after a restart."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        record = json.loads((project.state_dir / _BROWSER_FILE).read_bytes())
        if isinstance(record["cookie"], str) and record["cookie"] and 0 < record["port"] < 1 << 16:
            return int(record["port"]), record["cookie"]
    return 0, secrets.token_urlsafe()


class Guard:
    """Holds the token, the cookie and the one-use links, and checks each request against them."""

    def __init__(self, project: Project, port: int) -> None:
        self.cookie = remembered(project)[1]
        # A browser shares cookies between ports, so each project has a name of its own.
        self.cookie_name = f"graphlin-{project.key}"
        self._token = secrets.token_urlsafe()
        self._hosts = (f"{LOOPBACK}:{port}", f"localhost:{port}")
        self._links: dict[str, float] = {}
        replace_file(project.state_dir / TOKEN_FILE, self._token.encode())
        replace_file(project.state_dir / _BROWSER_FILE, json.dumps({"port": port, "cookie": self.cookie}).encode())

    def refusal(self, headers: Mapping[str, str], cookie: str, *, is_public: bool, is_page: bool) -> HTTPStatus | None:
        host = headers.get("host", "").lower()
        if host not in self._hosts or headers.get("origin", f"http://{host}") != f"http://{host}":
            return HTTPStatus.FORBIDDEN
        # A page on another loopback port is the same site, so its <script> or <img> would carry the cookie.
        if not is_page and headers.get("sec-fetch-site", "none") not in ("none", "same-origin"):
            return HTTPStatus.FORBIDDEN
        if is_public or self.is_script(headers) or _same(cookie, self.cookie):
            return None
        return HTTPStatus.UNAUTHORIZED

    def is_script(self, headers: Mapping[str, str]) -> bool:
        scheme, _, token = headers.get("authorization", "").partition(" ")
        return scheme.lower() == "bearer" and _same(token.strip(), self._token)

    def new_link(self) -> str:
        if len(self._links) >= _MAX_LINKS:
            del self._links[next(iter(self._links))]
        token = secrets.token_urlsafe()
        self._links[token] = time.monotonic() + LINK_SECONDS
        return token

    def redeem(self, token: str) -> bool:
        return self._links.pop(token, 0) > time.monotonic()


def _same(given: str, secret: str) -> bool:
    return given.isascii() and secrets.compare_digest(given, secret)
