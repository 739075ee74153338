"""Finds the secrets on a command line, whether it is written for a shell, as a list, or over several lines."""

import re
from collections.abc import Iterable, Iterator

from graphlin.core.privacy.shapes import Span
from graphlin.core.privacy.structure.judging import Certainty, secret_parts
from graphlin.core.privacy.structure.rules import SecretCommand

_NEXT_WORD = re.compile(
    rb"""(?:
        \\\n | ,\s++ | \n\s*+(?:-[ ]|args:(?:\s++-[ ])?|(?=--?[A-Za-z]|["'])) | \)\s*+\.(?:args?|Add)\(&? | \\(?=["'])
      | [ \t,"'`\[\]]
    ){1,40}+ (?P<word>(?:\$?\{\{.*?\}\}|[^\s,"'`\[\]\\|;])++)""",
    re.VERBOSE,
)
_FOLDED = re.compile(rb"""[ \t]*+\n[ \t]++(?P<word>[^\s"'-][^\s"']*+(?<!:))(?=\n| -)""")
_QUOTED = re.compile(rb"""(["'])([^"'\n]*?)\\?\1""")
_PORTS = re.compile(rb"[0-9]{1,5}|[\d.${}\w-]+(?::[0-9]{1,5}){1,2}(?:/\w+)?")
_ECHOED = re.compile(
    rb"""(?:echo|printf)(?: -\w++| ["']%s(?:\\n)?["'])*+ \\?["']?(?:\w++:)?"""
    rb"""([^\s"'|]+?)(?:\\n[^\s"'|]*?)?\\?["']? *+[|>][^|&]*\Z"""
)
_HERE_STRING = re.compile(rb"""[^\n|;]{0,200}?<<< *+["']?(?:\w++:)?([^\s"']++)""")
_LOGIN = re.compile(rb"""([\w.@-]++)[:%,;](?!\1\b|\$|[0-9]{1,5}\b)([^\s"'\\]++)""")
"""The value of `-u` where it holds the password too. Docker's `-u node:node` names a group."""
_PROSE = frozenset((b"the", b"to", b"for", b"is", b"of"))
_MAX_WORDS = 60


def command_words(source: bytes, start: int) -> list[Span]:
    """The words of a command that follow this offset."""
    words: list[Span] = []
    while len(words) < _MAX_WORDS and (found := _NEXT_WORD.match(source, start)):
        if found["word"] in (b"&&", b"&", b"#") or found["word"].startswith(b")"):
            break
        words.append(found.span("word"))
        start = found.end()
    return words


def command_secrets(source: bytes, name: Span, words: list[Span], rules: Iterable[SecretCommand]) -> Iterator[Span]:
    """Find the secrets of the command with this name and these words, by its rules."""
    plain = [word for word in words if not source.startswith(b"-", word[0])]
    if words and source.startswith(b"-", name[0]) and (login := _LOGIN.match(source, words[0][0])):
        yield from _value(source, *login.span(2))
    for rule in rules:
        for start, end in words:
            word = source[start:end].decode("latin-1")
            for option in rule.options:
                if word == option or (word + "*" == option and source[end : end + 1] in b"\"'\\"):
                    yield from option_value(source, end, is_attached=word != option)
                elif word.startswith(lead := option[:-1] if option.endswith("*") else option + "=") and word != lead:
                    yield from _value(source, start + len(lead) + word.startswith(lead + "="), end)
        for position in rule.positions if _PROSE.isdisjoint(source[slice(*word)] for word in plain) else ():
            yield from _value(source, *plain[position]) if position < len(plain) else ()
        if rule.stdin:
            yield from echoed(source, name[0])
            if found := _HERE_STRING.match(source, name[1]):
                yield from _value(source, *found.span(1))


def option_value(
    source: bytes, end: int, certainty: Certainty = Certainty.SURE, *, is_attached: bool = False
) -> Iterator[Span]:
    """Find the value of the option that ends at this offset."""
    found = _NEXT_WORD.match(source, end) or _FOLDED.match(source, end)
    if found and not found["word"].startswith((b"-", b"<", b">")) and not (is_attached and found.start(1) > end + 2):
        yield from _value(source, *found.span("word"), certainty)


def echoed(source: bytes, offset: int) -> Iterator[Span]:
    """Find the word that `echo` writes to the command or the file at this offset."""
    line = max(source.rfind(b"\n", max(0, offset - 300), offset) + 1, offset - 300)
    if found := _ECHOED.search(source, line, offset):
        yield from _value(source, *found.span(1))


def _value(source: bytes, start: int, end: int, certainty: Certainty = Certainty.SURE) -> Iterator[Span]:
    if quoted := _QUOTED.match(source, start - 1, start + 300):
        end = quoted.end(2)
    elif source[end - 1 : end] == b")" and b"(" not in source[start:end]:
        end -= 1
    start += len(b"pass:") * source.startswith(b"pass:", start)  # OpenSSL's way
    if not _PORTS.fullmatch(source, start, end):
        yield from secret_parts(source, (start, end), certainty)
