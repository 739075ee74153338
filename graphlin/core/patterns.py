"""Matches paths against patterns in the syntax of `.gitignore`."""

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec


def compile_patterns(patterns: Iterable[str]) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec  # Takes 26 ms to import, and most projects have no patterns for it.

    return GitIgnoreSpec.from_lines(patterns)


def is_pattern(line: str) -> bool:
    try:
        compile_patterns([line])
    except (ValueError, re.error):
        return False
    return True
