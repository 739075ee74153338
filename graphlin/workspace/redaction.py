"""Turns a file's content into the text that may be hashed, shown or sent."""

from collections.abc import Mapping
from functools import lru_cache
from hashlib import sha256

from graphlin.core.facts.parsed import text_of
from graphlin.core.privacy import mark_masked, mask
from graphlin.core.privacy.structure.rules import SecretRules


def secret_rules(own_packs: Mapping[str, str] | None = None) -> SecretRules:
    """The built-in rules for secrets, and those of a project's own packs."""
    from graphlin.packs import load_secret_rules  # Takes 130 ms to import.

    return load_secret_rules(own_packs)


@lru_cache(2)  # One file's excerpts are mostly asked for together.
def redacted_text(path: str, content: bytes, rules: SecretRules | None = None) -> bytes:
    """Give a file's text without its secrets. By the built-in rules, it is the text that evidence's hashes refer to."""
    from graphlin.core.pipeline.redaction import redacted  # Takes 25 ms to import.

    return redacted(path, text_of(content), rules or secret_rules())


def masked_text(content: bytes) -> bytes:
    """Give a file's text without the secrets that patterns find, which needs no parser. It is for comparing only."""
    return mark_masked(mask(text_of(content)))


def receipt_hash(path: str, content: bytes | None) -> str | None:
    """Hash a file for the record of an agent's edit. Secrets are redacted first, so the hash cannot reveal them."""
    if content is None:
        return None
    hidden = redacted_text(path, content)
    return sha256(content if hidden == text_of(content) else hidden).hexdigest()
