"""Reads an OpenAPI file's operations, for controllers that implement an interface generated from it at build time."""

import re

from graphlin.core.facts.readers import Reader, ReaderResult
from graphlin.core.system.deployment.documents import read_documents
from graphlin.core.system.routes.paths import VERBS
from graphlin.core.system.strings import setting_key


def specified_key(operation: str) -> str:
    """The key for looking up an OpenAPI operation by name, which is the same for `list-pets` and `listPets`."""
    return f"specified:{setting_key(operation)}"


def _read(path: str, text: str) -> ReaderResult[None] | None:
    operations = tuple(
        (specified_key(name), f"{verb.upper()} {route}")
        for document in (read_documents(text) if "operationId" in text else ())
        for route, item in document["paths"].entries.items()
        for verb in VERBS
        if (name := item[verb]["operationId"].text)
    )
    return ReaderResult(None, operations) if operations else None


OPENAPI = Reader("openapi", re.compile(r"(api|swagger)[^/]*(/[^/]*)?\.ya?ml$", re.IGNORECASE), _read, shape=None)
