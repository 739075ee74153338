"""Reads package manifests that no language's own reader covers, such as `Gemfile`, to mark folders as projects."""

import re

from msgspec import Struct

from graphlin.core.facts.formats import parse_json, typed
from graphlin.core.facts.manifests import Manifest, manifest_reader
from graphlin.core.facts.readers import Reader


class _ComposerJson(Struct):
    scripts: dict[str, object] = {}


def _describe(path: str, text: str) -> Manifest:
    start = typed(parse_json(text), _ComposerJson).scripts.get("start") if path.endswith("composer.json") else None
    return Manifest(scripts={"start": start} if isinstance(start, str) else {})


def _check_composer(path: str, text: str) -> None:
    parse_json(text)


COMPOSER: Reader[None] = Reader("composer", re.compile(r"(^|/)composer\.json$"), _check_composer, shape=None)
"""Only reports damage, which a manifest reader leaves to another."""
MANIFEST = manifest_reader(r"requirements\.txt|Pipfile|Gemfile|composer\.json|mix\.exs", _describe)
"""Its `data` also gives what the languages' own manifest readers found, since all share a name and a shape."""
