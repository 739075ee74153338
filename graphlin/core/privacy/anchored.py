"""Searches for many patterns that each start with a fixed word, by finding all the words in one native pass."""

import re
from collections.abc import Iterator, Mapping

from graphlin._native import Words


class Anchored:
    """A set of patterns that are tried only where their first word occurs, which is many times faster."""

    def __init__(self, rests: Mapping[bytes, bytes]) -> None:
        """Take a map from each fixed word to the pattern that must follow it. No word may be a prefix of another."""
        self._words = Words(list(rests))
        self._patterns = [re.compile(re.escape(word) + rest) for word, rest in rests.items()]

    def finditer(self, text: bytes) -> Iterator[re.Match[bytes]]:
        """Find the matches of all the patterns, in order of their start."""
        ends = [0] * len(self._patterns)
        for which, start in self._words.find(text):
            if start >= ends[which] and (found := self._patterns[which].match(text, start)):
                ends[which] = found.end()
                yield found
