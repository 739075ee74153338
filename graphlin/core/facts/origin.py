"""Tells a project's own code from its tests, its examples, and generated or third-party files, by name and content."""

import re
from functools import lru_cache

from graphlin.core.facts.expressions import MODULE
from graphlin.core.facts.file import FileFacts, FileKind, Trait

_VENDORED = re.compile(
    r"(^|/)(_vendor|_?vendored|node_modules|bower_components|site-packages|wwwroot/lib)/"
    r"|(^|/)vendor/[\w-]+(\.[\w-]+)+/.*\.go$"
)
_MINIFIED = re.compile(r"\.min\.[cm]?js$")
_GENERATED = re.compile(
    r"(_pb2(_grpc)?\.pyi?|\.pb(\.gw)?\.go|_pb\.(js|d\.ts)|\.g\.cs|\.[Dd]esigner\.cs)$|(^|/)__generated__/"
)
_COMMENT_HEADER = re.compile(r"(\s*(//.*|#.*|/\*(?s:.*?)\*/))*+")
_THIS_FILE = r"(this|the) (\w+ )?(file|code|class|module)( (is|was|has been))?"
_AUTOMATICALLY = r"auto(matically)?[- ]?"
_GENERATED_MARK = re.compile(
    rf"^\W*(@generated\b|<auto-?generated|{_THIS_FILE} ({_AUTOMATICALLY}generated|generated automatically)\b)",
    re.IGNORECASE | re.MULTILINE,
)
_SAYS_GENERATED = re.compile(
    rf"(^|[.:!,;-] )\W*(({_THIS_FILE}|code|file) )?({_AUTOMATICALLY})?generated"
    r"( (by|from|with|via|using|file|code|automatically)\b| *([^\w\s]|$))",
    re.IGNORECASE | re.MULTILINE,
)
_FORBIDS_EDITS = re.compile(
    r"\b(do not|don't|never)( manually)? (edit|modify|change)"
    r"( (it|by hand|manually|directly|(this|the) (file|class|code))\b| *([^\w\s]|$))",
    re.IGNORECASE | re.MULTILINE,
)
_LIBRARY_BANNER = re.compile(r"(/\*!|@license)(?s:.{0,200}?)\bv?\d+\.\d+\.\d+")
_ASSET_FOLDER = re.compile(r"(^|/)(static|public|assets|www(root)?|resources|media|dist|libs|vendors?|third.?party)/")

_TEST = re.compile(
    r"(^|/)(__tests__|__mocks__|__fixtures__|cypress|testdata)/|(^|/)src/(test|testFixtures|\w+Test)/(java|kotlin)/"
    r"|(^|/)conftest\.py$|_test\.go$|\.(test|mock|e2e-spec|cy|stories)\.[cm]?[jt]sx?$"
)
"""Names that a test tool itself goes by."""
_LIKELY_TEST = re.compile(
    r"(^|/)(tests|mocks|e2e|[\w.]+\.\w*Tests?|(Unit|Integration|Functional)Tests)/"
    r"|(^|(^|/)src/)(test|spec)/|/(test|spec)/.*(?<!\.py)$"
    r"|(^|/)((test|mock)_[^/]*|tests)\.py$|(^|/)mock_[^/]*\.go$"
    r"|_(test|mock)\.(py|go)$|\.spec\.[cm]?[jt]sx?$"
    r"|(^|/)tests\.rs$|[a-z]Tests?\.(java|cs)$"
)
_TEST_WORD = re.compile("[Tt]est|mock|spec|e2e|cy|stories|fixtures")
"""A quick first test for the two above, each match of which holds one of these words. It is ten times as fast."""
_LIKELY_EXAMPLE = re.compile(
    r"^(\.devcontainer|\.github|docs?(_src)?|bench(es|marks?)?|samples?|example)/|(^|/)(examples|fixtures)/"
)
_MAIN_SOURCE_SET = re.compile(r"(?<![^/])src/main/.*")
"""Maven and Gradle build all that lies here into the product, whatever it is called."""
_REMEMBERED_PATHS = 1 << 16
HEADER_CHARACTERS = 3000
MINIFIED_LINE = 400
"""The mean length of a line, beyond which a script was not written by hand."""
_CHARACTERS_PER_BRACKET = 200
"""Minified code has more brackets than this. A long line with fewer is data."""
LIBRARY_CHARACTERS = 20_000


@lru_cache(_REMEMBERED_PATHS)
def kind_by_name(path: str) -> FileKind:
    """What a path alone suggests that a file of the project's own is for."""
    has_test_word = _TEST_WORD.search(path)
    if has_test_word and _TEST.search(path):
        return FileKind.TEST
    if path.endswith((".java", ".kt", ".properties", ".yml", ".yaml", ".xml", ".sql")):
        path = _MAIN_SOURCE_SET.sub("", path)
    if has_test_word and _LIKELY_TEST.search(path):
        return FileKind.LIKELY_TEST
    return FileKind.LIKELY_EXAMPLE if _LIKELY_EXAMPLE.search(path) else FileKind.PRODUCT


def is_inline_test(file: FileFacts, definition: int) -> bool:
    """Whether the language marks a definition as test code, whatever its file is called."""
    return definition != MODULE and bool(file.definitions[definition].traits & Trait.TEST)


def skip_reason_of_path(path: str) -> str | None:
    if _VENDORED.search(path):
        return "vendored"
    if _MINIFIED.search(path):
        return "minified"
    return "generated" if _GENERATED.search(path) else None


def skip_reason_of_text(path: str, text: str) -> str | None:
    comments = _COMMENT_HEADER.match(text, 0, HEADER_CHARACTERS)
    header = comments[0] if comments else ""
    if "generated" in header.lower() and _says_that_it_is_generated(header):
        return "generated"
    if path.endswith("js") and len(text) > HEADER_CHARACTERS:
        has_long_lines = len(text) > MINIFIED_LINE * (text.count("\n") + 1)
        if has_long_lines and text.count("(") * _CHARACTERS_PER_BRACKET > len(text):
            return "minified"
        is_library = _LIBRARY_BANNER.search(header) and _ASSET_FOLDER.search(path)
        if len(text) > LIBRARY_CHARACTERS and (is_library or "function __webpack_require__(" in text):
            return "vendored"
    return None


def _says_that_it_is_generated(header: str) -> bool:
    """Whether some comments say so of the file itself, and not of what its code makes."""
    return bool(_GENERATED_MARK.search(header) or (_SAYS_GENERATED.search(header) and _FORBIDS_EDITS.search(header)))
