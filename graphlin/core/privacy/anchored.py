"""Patterns that each start with a fixed word. One native pass finds the words, many times faster than a search each."""

import re
from collections.abc import Iterator, Mapping

from graphlin._native import Words


class Anchored:
    def __init__(self, rests: Mapping[bytes, bytes]) -> None:
        """The pattern that follows each word. No word may start another."""
        self._words = Words(list(rests))
        self._patterns = [re.compile(re.escape(word) + rest) for word, rest in rests.items()]

    def finditer(self, text: bytes) -> Iterator[re.Match[bytes]]:
        """What each pattern's own `finditer` gives, in order of start."""
        ends = [0] * len(self._patterns)
        for which, start in self._words.find(text):
            if start >= ends[which] and (found := self._patterns[which].match(text, start)):
                ends[which] = found.end()
                yield found
