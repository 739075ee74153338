"""Reads package manifests that no language's own reader covers, such as `Gemfile`, to mark folders as projects."""

import re

from msgspec import Struct

from graphlin.core.facts.formats import parse_json, typed
from graphlin.core.facts.manifests import Manifest, manifest_reader
from graphlin.core.facts.readers import Reader, ReaderResult


class _ComposerJson(Struct):
    scripts: dict[str, object] = {}


class _NxProject(Struct, rename="camel"):
    project_type: str = ""


def _describe(path: str, text: str) -> Manifest:
    if path.endswith("project.json"):
        is_application = typed(parse_json(text), _NxProject).project_type == "application"
        markers = ("projectType=application", *re.findall(r'"executor"\s*:\s*"([^"]+)"', text))
        return Manifest(build_markers=markers if is_application else (), may_be_tooling=True)
    start = typed(parse_json(text), _ComposerJson).scripts.get("start") if path.endswith("composer.json") else None
    return Manifest(scripts={"start": start} if isinstance(start, str) else {})


def _check_composer(path: str, text: str) -> None:
    parse_json(text)


def _read_extension(path: str, text: str) -> ReaderResult[int] | None:
    """Give the line that shows a `manifest.json` to be a browser extension's, and not a web app's."""
    before, found, _ = text.partition('"manifest_version"')
    return ReaderResult(before.count("\n") + 1) if found else None


def _read_build_config(path: str, text: str) -> ReaderResult[str] | None:
    """Give a build marker for the project beside the file, which says if only static files are built of it."""
    if "next.config" not in path:
        return ReaderResult("ssr=false") if re.search(r"(?m)^[^/\n]*\bssr\s*:\s*false\b", text) else None
    is_static = re.search(r"""(?m)^[^/\n]*\boutput\s*:.*["']export["']""", text) and "standalone" not in text
    return ReaderResult("output=export" if is_static else "next.config")


BUILD_MARKER = Reader(
    "marker", re.compile(r"(^|/)(next|react-router)\.config\.\w+$"), _read_build_config, takes_code=True, shape=str
)
EXTENSION = Reader("extension", re.compile(r"(^|/)manifest\.json$"), _read_extension, shape=int)
COMPOSER: Reader[None] = Reader("composer", re.compile(r"(^|/)composer\.json$"), _check_composer, shape=None)
"""Only reports damage, which a manifest reader leaves to another."""
MANIFEST = manifest_reader(
    r"requirements\.txt|Pipfile|Gemfile|composer\.json|mix\.exs|pubspec\.yaml|project\.json", _describe
)
"""Its `data` also gives what the languages' own manifest readers found, since all share a name and a shape."""
