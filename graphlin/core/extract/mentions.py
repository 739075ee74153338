"""Notes the environment variables and host names that a file mentions, to show which settings a service uses.

Only checksums are kept: the deployment supplies the names to look for. Hosts are noted only in unparsed source.
"""

import re
from zlib import crc32

from tree_sitter import Node

from graphlin._native import long_runs

_VARIABLE = re.compile(rb"[A-Z](?<!\w[A-Z])[A-Z0-9_]{2,80}\b")
_CAPITALS = b"ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
_HOST = re.compile(rb"""(?:://(?:[^/@\s"']*@)?|\b(?i:host|server)["']?\s*(?:=>|[=:])\s*["']?)([A-Za-z][\w.-]{0,200})""")
_WEB_ADDRESS = re.compile(rb"""://(?:(?<=["'`]https://)|(?<=["'`]http://)|(?<=["'`]wss://))""")
_COMMENT = re.compile(
    rb"""/\*.*?\*/|^=begin.*?^=end|(?:^|(?<=\s))(?://|\#(?![{\[])|--\s)[^\n]*""", re.DOTALL | re.MULTILINE
)


def mention_key(name: str, is_host: bool = False) -> int:
    return crc32((f"//{name}" if is_host else name).encode())


WEB_ADDRESS = mention_key("://")
"""The key that marks a file of code in which a string seems to begin with a web address."""


def mentions_in_code(root: Node, source: bytes) -> dict[int, int]:
    """Finds names like `DATABASE_URL` outside comments, and maps each one's checksum to its first line."""
    mentions: dict[int, int] = {WEB_ADDRESS: 1} if _WEB_ADDRESS.search(source) else {}
    line, counted = 1, 0
    for found in filter(None, (_VARIABLE.match(source, start) for start in long_runs(source, _CAPITALS, 3))):
        key = crc32(found[0])
        if key not in mentions:
            node = root.descendant_for_byte_range(*found.span())
            if node is not None and not _is_prose(node):
                line, counted = line + source.count(b"\n", counted, found.start()), found.start()
                mentions[key] = line
    return mentions


def mentions_in_text(source: bytes) -> dict[int, int]:
    mentions: dict[int, int] = {}
    code = _COMMENT.sub(lambda comment: b"\n" * comment[0].count(b"\n"), source)
    for number, line in enumerate(code.split(b"\n"), 1):
        hosts = (b"//" + host.lower() for host in _HOST.findall(line))
        for name in (*_VARIABLE.findall(line), *hosts):
            mentions.setdefault(crc32(name), number)
    return mentions


def _is_prose(node: Node) -> bool:
    if node.type == "string_content" and node.parent and node.parent.parent:
        return node.parent.parent.type in ("expression_statement", "block", "module")
    return "comment" in node.type
