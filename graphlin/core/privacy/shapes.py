"""Finds secrets by their own shape: providers' tokens, JWTs, private keys and authorization headers."""

import re
import string
from collections.abc import Iterator

from graphlin._native import Words, long_runs
from graphlin.core.privacy.anchored import Anchored

Span = tuple[int, int]

_TOKEN = re.compile(
    rb"""(?<![A-Za-z0-9])(?:
        (?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}(?![A-Za-z0-9])             # AWS
      | (?:AIza|GOCSPX-|ya29\.)[\w.-]{20,}+                            # Google
      | gh[pousr]_[A-Za-z0-9]{20,}+ | github_pat_\w{22,}+
      | gl(?:pat|dt|rt|ptt|cbt|oas|soat)-[\w.-]{20,}+                  # GitLab
      | (?:xox[abeoprs]|xapp)-[0-9][\w-]{10,}+                         # Slack
      | [sr]k_(?:live|test)_\w{12,}+                                   # Stripe
      | sk-(?:ant|proj|svcacct|admin|or|live|test)-[\w-]{12,}+         # Anthropic, OpenAI
      | SG\.[\w-]{16,64}+\.[\w-]{16,}+                                 # SendGrid
      | (?:SK|key-)[0-9a-f]{32}(?![A-Za-z0-9])                         # Twilio, Mailgun
      | [0-9]{8,10}:AA[\w-]{30,}+                                      # Telegram
      | pypi-AgE[\w-]{20,}+ | AGE-SECRET-KEY-1[A-Z0-9]{20,}+
      | eyJ[\w-]{8,}+(?:\.[\w-]*+){0,4}+                               # JWT, JWE, base64 JSON
      | LS0tLS1CRUdJTi[A-Za-z0-9+/=]{20,}+                             # base64 PEM
      | (?: sk-|xai-|pplx-|hv[sb]\.|dapi|sq0[a-z]{3}-|dp\.(?:pt|st|sa)\.
          | (?:npm|hf|gsk|r8|whsec|shp(?:at|ss|ca|pa)|do[opr]_v1|dckr_pat|lin_api|ntn|sbp|sb_secret|sntry[su]|glsa)_
        )(?=[\w-]{0,40}?[A-Za-z0-9]{16})(?=[A-Za-z_-]{0,60}+[0-9])[\w-]{20,}+
    )""",
    re.VERBOSE,
)
# Trying the pattern above at every byte is slow, so it runs only on long words, in a text where a token may start.
_TOKEN_STARTS = Words(
    b"AKIA ASIA ABIA ACCA AIza GOCSPX- ya29. ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- gldt- glrt- glptt- glcbt-"
    b" gloas- glsoat- xox xapp- sk_ rk_ sk- SG. SK key- :AA pypi-AgE AGE-SECRET eyJ LS0tLS1C xai- pplx- hvs. hvb. dapi"
    b" sq0 dp. npm_ hf_ gsk_ r8_ whsec_ shp dop_ doo_ dor_ dckr_ lin_api ntn_ sbp_ sb_secret sntry glsa_".split()
)
_WORD_BYTES = (string.ascii_letters + string.digits + "_-").encode()
_SHORTEST_TOKEN = 20
_LONGEST_LEAD = 32
"""How far before its first long word a token may start, as with `SG.` or a short JWT header."""
_NAME = re.compile(rb"(?:_*+[A-Z]?[a-z]{2,15}+(?![a-z])[.:=]?)++")
_REST_OF_TOKEN = re.compile(rb"[\w.:+/=-]*+")

_KEY_HEADER = Anchored({b"PRIVATE KEY": rb"(?: BLOCK)?-----"})
_KEY_PIECE = re.compile(rb"\\.|(\+*+[A-Za-z0-9/=][A-Za-z0-9+/=]*+)")
_KEY_LINE_LENGTH = 32
_LONGEST_KEY = 32_768

_SCHEMES = Anchored(dict.fromkeys((b"bearer ", b"basic "), rb"([\w.~+/-]{8,}+=*+)"))
_NOT_A_WORD = re.compile(rb"[0-9][A-Za-z]|[A-Za-z][0-9]|[a-z][A-Z]{2}|=$")

_RUN = re.compile(rb"[A-Za-z0-9]{12,}")
_PIECE = re.compile(rb"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+")
_UUID = re.compile(rb"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}")


def looks_generated(text: bytes) -> bool:
    """Whether a text looks random, as a token does: it holds a UUID, or a long jumble of letters and digits."""
    for run in _RUN.findall(text):
        pieces = _PIECE.findall(run)
        in_words = sum(len(piece) for piece in pieces if len(piece) > 3 and piece.isalpha())
        if len(pieces) >= 4 and in_words < 0.6 * len(run) and (len(run) >= 20 or not run.isalpha()):
            return True
        if len(run) >= 24 and len(run) in (len(max(pieces, key=len)), sum(map(len, pieces)) - in_words):
            return not run.islower() or not run.isalpha()
    return _UUID.search(text) is not None


def shaped_secrets(source: bytes, lowered: bytes) -> Iterator[Span]:
    yield from provider_tokens(source)
    yield from _private_keys(source)
    for found in _SCHEMES.finditer(lowered):
        if _NOT_A_WORD.search(source[found.start(1) : found.end(1)]):
            yield found.span(1)


def provider_tokens(source: bytes) -> Iterator[Span]:
    if not any(source[at] == ord(":") or _TOKEN.match(source, at) for _, at in _TOKEN_STARTS.find(source)):
        return
    end = 0
    for start in long_runs(source, _WORD_BYTES, _SHORTEST_TOKEN):
        if start < end or not (word := _REST_OF_TOKEN.match(source, start)):
            continue
        end = word.end()
        if _NAME.fullmatch(word[0]):
            continue
        if source[start - 1 : start] in (b".", b":"):
            start = max(0, start - _LONGEST_LEAD)
        for found in _TOKEN.finditer(source, start, end):
            yield found.span()


def _private_keys(source: bytes) -> Iterator[Span]:
    """Find the base64 lines of each PEM private key, without the quotes around them, so the file still parses."""
    for header in _KEY_HEADER.finditer(source):
        if b"BEGIN" not in source[max(0, header.start() - 30) : header.start()]:
            continue
        start = header.end()
        footer = source.find(b"-----", start)
        end = min(footer if footer >= 0 else len(source), start + _LONGEST_KEY)
        pieces = [found.span(1) for found in _KEY_PIECE.finditer(source, start, end) if found[1]]
        lines = [(first, last) for first, last in pieces if last - first >= _KEY_LINE_LENGTH]
        yield from lines
        if pieces and source.startswith(b"-----END", end) and (lines or _is_bare(source[start:end])):
            yield from (piece for piece in pieces[-2:] if not lines or piece > lines[-1])


def _is_bare(body: bytes) -> bool:
    return re.fullmatch(rb"(?:[\sA-Za-z0-9+/=]|\\[nr])*+", body) is not None
