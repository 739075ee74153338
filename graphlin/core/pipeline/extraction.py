"""Picks the parser or configuration reader for a file, and runs it to get the file's facts, such as its calls."""

from enum import Enum
from functools import cache, lru_cache
from typing import Any

from msgspec.structs import replace

from graphlin.core.declarations import SKIPPED, Declared
from graphlin.core.extract.mentions import mentions_in_code, mentions_in_text
from graphlin.core.facts.file import FileFacts, FileKind
from graphlin.core.facts.origin import kind_by_name, skip_reason_of_path, skip_reason_of_text
from graphlin.core.facts.parsed import ParsedFile, parsed_file, text_of
from graphlin.core.facts.readers import Malformed, Reader, with_small_suffix
from graphlin.core.languages import BY_NAME, BY_SUFFIX, LANGUAGES, language_name, script_language, suffix_of
from graphlin.core.limits import noting_limits, with_noted
from graphlin.core.privacy import is_credential_file, mask
from graphlin.core.privacy.files import is_secret_path
from graphlin.core.privacy.structure.rules import NO_RULES, SecretRules
from graphlin.core.snippets import digest_lines
from graphlin.core.system.deployment.launchers import START_SCRIPT
from graphlin.core.system.readers import DEPLOYMENT_READERS, SYSTEM_READERS
from graphlin.core.text import is_mostly_text

MAX_FILE_BYTES = 2_000_000
NOT_SOURCE = "not source code"
NO_PARSER = "no parser for its language"
_CREDENTIALS = "it may hold credentials"
_BINARY = "binary content, or UTF-16 with no byte order mark"
_ASSETS = (".png", ".jpg", ".gif", ".svg", ".woff2", ".css", ".html", ".md", ".rst", ".po", ".mo", ".pyc")
"""Most of a repository's other files. Trying each reader's pattern on them would slow a scan."""
_UNPARSED_CONFIGURATION = (".tf", ".tf.json", ".hcl", ".bicep", ".nix", ".jsonnet", ".cue", ".kts")
"""Source that describes infrastructure. It is listed as a gap, but is no module of any service."""
_DECLARED_KINDS: dict[Declared | None, FileKind] = {
    Declared.PRODUCT: FileKind.PRODUCT,
    Declared.TEST: FileKind.TEST,
    Declared.EXAMPLE: FileKind.EXAMPLE,
}


class Interest(Enum):
    """How much of a file a scan needs: nothing, its name, or its content."""

    NONE = "none"
    NAME = "name"
    """Its path says all that matters, so it is not read."""
    SCRIPT = "script"
    """It has no suffix, and matters only if it starts with `#!`."""
    CONTENT = "content"


@lru_cache(1 << 17)
def interest(path: str, declared: Declared | None = None) -> Interest:
    """How much a scan needs of the file at this path. It is cached, since each scan lists all files again."""
    if path.endswith(_ASSETS):
        return Interest.NONE
    skipped = _skip_reason(path, declared)
    if skipped == _CREDENTIALS:
        return Interest.NAME if language_name(path) and not is_secret_path(path) else Interest.NONE
    if _readers_of(path, skipped) not in ([], [START_SCRIPT]):
        return Interest.CONTENT
    if language_name(path):
        return Interest.NAME if skipped else Interest.CONTENT
    if path.endswith(_UNPARSED_CONFIGURATION) or (path.endswith(".json") and not skipped):
        return Interest.NAME  # `require("./data")` may name a JSON file.
    return Interest.SCRIPT if _may_be_script(path) and not skipped else Interest.NONE


def _may_be_script(path: str) -> bool:
    return "." not in path.rpartition("/")[2] or path.endswith((".cgi", ".fcgi"))


def _skip_reason(path: str, declared: Declared | None) -> str | None:
    if is_credential_file(path):
        return _CREDENTIALS
    if declared is None:
        return skip_reason_of_path(path)
    return declared.value if declared in SKIPPED else None


def describes_deployment(path: str) -> bool:
    """Whether a file is a manifest, a compose file or the like. A schema of an API or a database is not."""
    readers = _readers_of(path, skip_reason_of_path(path))
    is_schema = any(reader in SYSTEM_READERS and reader not in DEPLOYMENT_READERS for reader in readers)
    return bool(readers) and not is_schema


def shapes_imports(path: str) -> bool:
    """Whether a file is a language's manifest, which says where the imports below its folder lead."""
    return any(reader not in SYSTEM_READERS for reader in _readers_of(path, None))


def unread(path: str, reason: str | None, declared: Declared | None = None) -> FileFacts:
    """Make the facts of a file whose content is not read, from its path alone."""
    if reason == NOT_SOURCE:
        return FileFacts(path)
    skipped, language = _skip_reason(path, declared), BY_SUFFIX.get(suffix_of(path))
    reason = NO_PARSER if path.endswith(_UNPARSED_CONFIGURATION) and interest(path) is Interest.NAME else reason
    return FileFacts(
        path,
        language_name(path),
        skipped,
        None if skipped else reason,
        provides=language.provides(path) if language else (),
        kind=_DECLARED_KINDS.get(declared, kind_by_name(path)),
        is_declared=declared in _DECLARED_KINDS,
    )


def is_other_format(path: str, start: bytes) -> bool:
    """Whether a file's first bytes show that it is no source code, though it has a language's suffix."""
    language = BY_SUFFIX.get(suffix_of(path))
    return language is not None and language.is_other_format(path, start)


def parse(
    path: str, version: str, content: bytes, declared: Declared | None = None, secrets: SecretRules = NO_RULES
) -> ParsedFile:
    """Extract a file's facts, in the form that is cached. `version` is a hash of the content.

    `secrets` are the built-in rules alone, never a project's own, since the cache knows nothing of those.
    """
    if is_other_format(path, content):
        return parsed_file(unread(path, NOT_SOURCE), version)
    try:
        text = text_of(content)
        with noting_limits() as notes:
            facts = extract(path, text, declared, secrets)
        facts.limits = with_noted((), notes)
        return parsed_file(facts, version, text, is_plain=text == content)
    except RecursionError:
        facts = replace(unread(path, "nested too deeply", declared), damaged_lines=(1,))
    except Exception as error:
        # One odd file must not cost the whole map. Coverage shows it.
        facts = unread(path, f"the parser failed ({type(error).__name__})", declared)
    return parsed_file(facts, version)


def extract(path: str, source: bytes, declared: Declared | None = None, secrets: SecretRules = NO_RULES) -> FileFacts:
    """Collect the facts of a file, given its text as `text_of` gives it."""
    facts, text = unread(path, None, declared), source.decode()
    if _may_be_script(path) and not facts.skipped:
        facts.language = script_language(source)
    if facts.language is not None and declared is None:
        facts.skipped = facts.skipped or skip_reason_of_text(path, text)
    readers = _readers_of(path, facts.skipped)
    if facts.skipped and not readers:
        return facts
    has_nul = "\0" in text
    if has_nul and not (facts.language in BY_NAME and is_mostly_text(source)):
        return replace(facts, unparsed=_BINARY)
    # Takes 25 ms to import, and a command that parses nothing needs none of it.
    from graphlin.core.pipeline.redaction import redacted

    masked, language = mask(source), BY_NAME.get(facts.language)
    root, damage = language.frontend.parse(with_small_suffix(path), source) if language else (None, ())
    if has_nul and damage:  # Only a string or a comment may hold one.
        return replace(facts, unparsed=_BINARY)
    facts.digests = digest_lines(redacted(path, source, secrets, masked, root))
    facts.line_count = max(1, text.count("\n") + (not text.endswith("\n")))
    try:
        for reader in readers:
            _read(reader, facts, text)
        if facts.skipped:
            return facts
        if language and root:
            # Mentions are stored as checksums, so they come from the masked text.
            found = replace(facts, damaged_lines=damage, mentions=mentions_in_code(root, masked))
            return language.frontend.facts(path, source, root, found)
        if facts.language is not None:
            facts.unparsed, facts.mentions = NO_PARSER, mentions_in_text(masked)
    except RecursionError:
        facts.unparsed, facts.damaged_lines = "nested too deeply", (1,)
    return facts


def _readers_of(path: str, skipped: str | None) -> list[Reader[Any]]:
    """The configuration readers that apply to a path. A generated file gets them too, as it may describe an API."""
    if skipped not in (None, "generated"):
        return []
    path = with_small_suffix(path)
    return [reader for reader in readers_for(code=suffix_of(path) in BY_SUFFIX) if reader.pattern.search(path)]


@cache
def readers_for(*, code: bool) -> tuple[Reader[Any], ...]:
    readers = (*(reader for language in LANGUAGES for reader in language.readers), *SYSTEM_READERS)
    return tuple(reader for reader in readers if reader.takes_code or not code)


def _read(reader: Reader[Any], facts: FileFacts, text: str) -> None:
    path = with_small_suffix(facts.path)
    try:
        reading = reader.read(path, text)
        if reading and path != facts.path and any(reader in language.readers for language in LANGUAGES):
            raise Malformed("its suffix is in capitals, and a manifest is found by its exact name", None)
    except Malformed as cause:
        facts.unparsed, facts.damaged_lines = str(cause), (cause.line,) if cause.line else ()
        return
    if reading is not None:
        facts.settings[reader.name] = reading.data
        facts.provides += tuple((key, facts.path if value == path else value) for key, value in reading.provides)
