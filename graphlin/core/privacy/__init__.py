"""Decides what text from a repository may be stored, shown or sent, and keeps secrets out of it."""

from graphlin.core.privacy.files import is_credential_file
from graphlin.core.privacy.masking import MARK, hide, mark_masked, mask, redact
from graphlin.core.privacy.names import NameRedactor, holds_secret, redact_name
from graphlin.core.privacy.terminal import terminal_text

__all__ = [
    "MARK",
    "NameRedactor",
    "hide",
    "holds_secret",
    "is_credential_file",
    "mark_masked",
    "mask",
    "redact",
    "redact_name",
    "terminal_text",
]
