"""Reads the method and path of each function in an API client that was generated from OpenAPI."""

import re

from graphlin.core.facts.readers import Reader, ReaderResult

HEADER_CHARACTERS = 400
_OPERATION = re.compile(r"\b(?:static (?:async )?|export const )(\w+)")
_URL = re.compile(r"""\burl: ["'](/[^"']*)""")
_METHOD = re.compile(r"""\bmethod: ["'](\w+)|\)\.(get|post|put|patch|delete)\b""")


def operation_key(name: str) -> str:
    """The key for looking up, from any file, the HTTP method and path of a generated client's function."""
    return f"operation:{name}"


def _read(path: str, text: str) -> ReaderResult[None] | None:
    if "generated" not in text[:HEADER_CHARACTERS]:
        return None
    pieces = _OPERATION.split(text)
    operations = []
    for name, body in zip(pieces[1::2], pieces[2::2], strict=True):
        url, method = _URL.search(body), _METHOD.search(body)
        if url and method:
            operations.append((operation_key(name), f"{(method[1] or method[2]).upper()} {url[1]}"))
    return ReaderResult(None, tuple(operations)) if operations else None


_FILES = re.compile(r"(^|/)((sdk|services)\.gen|services/\w+Service)\.ts$")
GENERATED_CLIENT = Reader("generated client", _FILES, _read, takes_code=True, shape=None)
