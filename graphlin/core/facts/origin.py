"""Tells a project's own code from its tests, and from generated or third-party files."""

import re
from functools import lru_cache

from graphlin.core.facts.expressions import MODULE
from graphlin.core.facts.file import FileFacts, Trait

_VENDORED = re.compile(r"(^|/)(_?vendor(ed)?|third[_-]?party|node_modules|bower_components|site-packages|wwwroot/lib)/")
_MINIFIED = re.compile(r"[.-](min|bundle|chunk)\.[cm]?js$")
_GENERATED = re.compile(
    r"(_pb2(_grpc)?\.pyi?|\.pb(\.gw)?\.go|_pb\.(js|d\.ts)|\.g\.cs|\.[Dd]esigner\.cs|\.gen\.[jt]sx?)$|(^|/)__generated__/"
)
_GENERATED_HEADER = re.compile(
    r"^\W*(@generated\b|<auto-?generated|(this (file|code) (is|was|has been) )?auto(matically)?[- ]?generated (by|from)"
    r"|.{0,60}\bgenerated\b.{0,120}\bdo not (edit|modify))",
    re.IGNORECASE | re.MULTILINE,
)
_COMMENT_HEADER = re.compile(r"(\s*(//.*|#.*|/\*(?s:.*?)\*/))*+")
_LIBRARY_BANNER = re.compile(r"(/\*!|@license)(?s:.{0,200}?)\bv?\d+\.\d+\.\d+")
_TEST = re.compile(
    r"(^|/)(tests|__tests__|__mocks__|mocks|e2e|cypress|testdata|[\w.]+\.(Unit|Integration|Functional)?Tests?)/"
    r"|(^|(^|/)src/)(test|spec)/|/(test|spec)/.*(?<!\.py)$"
    r"|(^|/)((test|mock)_[^/]*|tests|conftest)\.py$|(^|/)mock_[^/]*\.go$"
    r"|_(test|mock)\.(py|go)$|\.(test|spec|e2e-spec|cy|mock|stories)\.[cm]?[jt]sx?$"
    r"|(^|/)tests\.rs$|[a-z]Tests?\.(java|cs)$"
)
_TEST_WORD = re.compile("[Tt]est|mock|spec|e2e|cy|stories")
"""A quick first test for `_TEST`, each match of which holds one of these words. It is ten times as fast."""
_BESIDE_THE_PRODUCT = re.compile(
    r"^(\.devcontainer|\.github|docs?(_src)?|bench(es|marks?)?|samples?)/|^(?!.*/(java|kotlin|scala)/)(.*/)?(examples|fixtures)/|^example/"
)
_REMEMBERED_PATHS = 1 << 16
HEADER_CHARACTERS = 3000
MINIFIED_LINE = 400
"""The mean length of a line, beyond which a script was not written by hand."""
LIBRARY_CHARACTERS = 20_000


@lru_cache(_REMEMBERED_PATHS)
def is_test(path: str) -> bool:
    return bool(_TEST_WORD.search(path) and _TEST.search(path))


def is_inline_test(file: FileFacts, definition: int) -> bool:
    """Whether the language marks a definition as test code, whatever its file is called."""
    return definition != MODULE and bool(file.definitions[definition].traits & Trait.TEST)


@lru_cache(_REMEMBERED_PATHS)
def is_product(path: str) -> bool:
    """Whether a file is part of the product, and so not a test, an example or documentation."""
    return not is_test(path) and not _BESIDE_THE_PRODUCT.search(path)


def skip_reason_of_path(path: str) -> str | None:
    if _VENDORED.search(path):
        return "vendored"
    if _MINIFIED.search(path):
        return "minified"
    return "generated" if _GENERATED.search(path) else None


def skip_reason_of_text(path: str, text: str) -> str | None:
    comments = _COMMENT_HEADER.match(text, 0, HEADER_CHARACTERS)
    header = comments[0] if comments else ""
    if _GENERATED_HEADER.search(header):
        return "generated"
    if path.endswith(("js", "css")):
        if len(text) > HEADER_CHARACTERS and len(text) > MINIFIED_LINE * (text.count("\n") + 1):
            return "minified"
        if len(text) > LIBRARY_CHARACTERS and (_LIBRARY_BANNER.search(header) or "__webpack_require__" in text):
            return "vendored"
    return None
