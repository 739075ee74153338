"""Decides what text from a repository may be stored, shown or sent, and keeps secrets out of it."""

from graphlin.core.privacy.files import is_credential_file
from graphlin.core.privacy.literals import storable_literal
from graphlin.core.privacy.masking import MARK, mark_masked, mask, redact
from graphlin.core.privacy.settings import storable_command
from graphlin.core.privacy.terminal import terminal_text

__all__ = [
    "MARK",
    "is_credential_file",
    "mark_masked",
    "mask",
    "redact",
    "storable_command",
    "storable_literal",
    "terminal_text",
]
