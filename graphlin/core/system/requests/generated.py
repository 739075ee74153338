"""Reads the method and path of each function in an API client that was generated from OpenAPI."""

import re

from graphlin.core.facts.readers import Reader, ReaderResult

HEADER_CHARACTERS = 1_000
_GENERATED = re.compile(r"[Gg]enerated|GENERATED")
_OPERATION = re.compile(
    r"^(?:export (?:const|(?:async )?function) (\w+)"
    r"|[ \t]{2,8}(?:(?:public|static|async) )*(\w+)(?:\(|: (?:async )?\(| = \())",
    re.MULTILINE,
)
_STATEMENTS = frozenset({"if", "for", "while", "switch", "return", "catch", "constructor"})
_URL = re.compile(
    r"""(?:\b(?:url_?|\w*[pP]ath)(?::| =) (?:this\.baseUrl \+ )?|\(\s*|return .*?)["'`](?:\$\{[\w.]+\})?(/)"""
)
_METHOD = re.compile(
    r"""(?:\bmethod: |\.request(?:<.*>)?\()["'](\w+)|[\w)]\.(get|post|put|patch|delete)(?:<|\(\s*[`{]|\(url)"""
)
_AFFIXES = re.compile(r"(Raw|RequestOpts)$|^get(?=[A-Z]\w+Url$)|(?<=[a-z])Url$")
_HOOK = re.compile(r"^use(?=[A-Z])|(Options|Mutation|Query|Raw)$")


def operation_key(name: str) -> str:
    """The key for looking up, from any file, the method and path of a generated client's function or its hook."""
    return f"operation:{_HOOK.sub('', name).lower()}"


def _read(path: str, text: str) -> ReaderResult[None] | None:
    if not _GENERATED.search(text, 0, HEADER_CHARACTERS):
        return None
    starts = [each for each in _OPERATION.finditer(text) if each[2] not in _STATEMENTS]
    urls: dict[str, str] = {}
    methods: dict[str, str] = {}
    for start, end in zip(starts, [*(each.start() for each in starts[1:]), len(text)], strict=False):
        name, body = start[1] or start[2], text[start.end() : end]
        key = operation_key(_AFFIXES.sub("", name))  # Some tools build the URL in a function of its own.
        if url := _URL.search(body):
            urls.setdefault(key, _without_code(body[url.start(1) :]))
        if method := _METHOD.search(body):
            methods.setdefault(key, (method[1] or method[2]).upper())
    operations = tuple((key, f"{methods.get(key, 'GET')} {url}") for key, url in urls.items())
    return ReaderResult(None, operations) if operations else None


def _without_code(text: str) -> str:
    """The path with which a text begins, where the code in a template's `${…}` may hold quotes and brackets."""
    path, depth = "", 0
    for character in text.partition("\n")[0]:
        if not depth and character in "\"'`?":
            break
        depth += (character == "{") - (character == "}")
        path += "" if depth else "{}" if character == "}" else character.strip("$")
    return path


_FILES = re.compile(r"(?i:api|client|service|sdk|gen|endpoints)[^\0]*(?<!\.d)\.ts$")
GENERATED_CLIENT = Reader("generated client", _FILES, _read, takes_code=True, shape=None)
