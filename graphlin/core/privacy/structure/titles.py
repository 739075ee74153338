"""Keeps secrets out of free text that becomes a name on the map, such as a test's title."""

import re

from graphlin.core.privacy import MARK, redact, redact_name
from graphlin.core.privacy.structure.judging import Certainty, is_secret

_WORD = re.compile(r"""[^\s"'`/=:,;(){}]{6,}+""")
_PLAIN = re.compile(r"(?:[^\W\d]|[#.<>\[\]-])+")
"""Words and the names of code, such as `Cart#add`."""


def redact_title(title: str) -> str:
    """Hide what a name may not hold, and any word that looks like a password, since nothing marks it as one here."""

    def judged(word: re.Match[str]) -> str:
        return MARK if not _PLAIN.fullmatch(word[0]) and is_secret(word[0].encode(), Certainty.LIKELY) else word[0]

    return _WORD.sub(judged, redact_name(redact(title)))
