"""Finds secrets by the name that they are given to, in code, configuration, commands and connection strings."""

import re
from collections.abc import Iterator
from functools import cached_property

from graphlin.core.privacy.anchored import Anchored
from graphlin.core.privacy.shapes import Span
from graphlin.core.privacy.values import KEYWORDS, Suspicion, is_secret_value, suspicion

_REST_OF_NAME = rb"""[\w-]{0,40}+(?=["'\\>]|, ?value:|[ \t]{0,40}+[:=!|?]|\(["']| [\w"'{]|\r?\n[ \t]++value:)"""
_NAME_ENDS = Anchored(dict.fromkeys(KEYWORDS, _REST_OF_NAME))
_NAME_BYTES = bytes(byte for byte in range(128) if chr(byte).isalnum() or chr(byte) in "_-")
_LINK = re.compile(
    rb"""(?P<closed>\\?["'])?(?:
        (?P<pair>(?:,?\s{1,200}+|,)["']?[vV]alue["']?[ ]?[:=][ ]*+)              # name: X, value: Y
      | [\])]?[ \t]{0,40}+(?:
            (?P<typed>(?::[ ]?|[ ])[\w&'\[\]|<>?. ]{1,40}?[ ]=[ ] | \{[ ]?get;[\w; ]{0,30}+\}[ ]=)
          | (?P<compared>[=!]==?)
          | (?P<fallback>\|\||\?\?|or[ ]|\s{0,200}+\.(?:unwrap_or(?:_else)?|orElse)\((?:\|_?\|)?)
          | (?P<assigned>:=|=>|=|:(?!:))
          | (?<=["'])(?P<argument>,)
        )[ \t]{0,200}+
      | (?P<called>\() | (?P<element>>) | (?P<spaced>[ ])
    )""",
    re.VERBOSE,
)
_QUOTED = re.compile(
    rb"""(?:\(?\r?\n[ \t]*+)?(?:(?:\[\]byte|Secret\w{0,8}+|String::from|Some|Field)\((?:default=)?)?
    (?:r\#|[bBrRuUfF@]{0,2})(?:
        (?P<fence>\"\"\"|''')(?P<block>(?s:.){0,8192}?)(?P=fence)
      | \\"(?P<escaped>[^"\\\n]*+)\\"
      | "(?P<double>(?:[^"\\\n]|\\.)*+)" | '(?P<single>(?:[^'\\\n]|\\'(?![,}\]\s])|\\[^'\n]?|'')*+)'
      | `(?P<back>[^`\n]*+)`
    )""",
    re.VERBOSE,
)
_BARE_WORD = re.compile(rb"""[^\s"'`;&\\<]++""")
_SHELL_WORD = re.compile(rb"""[^\s"'`\\]++""")
_FLOW_WORD = re.compile(rb"""[^\s"'`\\,}\]]++""")
_REST_OF_LINE = re.compile(rb"(?:[^\s]|[ \t]++(?=[^\s#]))++")
_ELEMENT_TEXT = re.compile(rb"[^<\n]{1,512}+(?=</)")
_HOLE = re.compile(rb"\{[A-Za-z_][\w.]*+[(\[}]|%[sr]\b|function\(")
_VARIABLE = re.compile(rb"\$\{[\w.-]{1,80}+")
_DEFAULT = re.compile(rb"""(?::?[-=]|:(?![?+ -]))([^\s"'`${}]{1,512}+)\}""")
_YAML_PREAMBLE = re.compile(rb"(?:(?:&[\w-]++|!!\w++) )*+")
_YAML_QUOTED = re.compile(
    rb"""(?:"((?:[^"\\]|\\.){0,8192}+)"|'((?:[^']|''){0,8192}+)')(?=[ \t]*+(?:[,}\]#\r\n]|\Z))""", re.DOTALL
)
_FLOW_GOES_ON = re.compile(rb"""[^\s,{}\[\]]{1,512}+(?:,\r?\n|, ["']?[\w.-]++["']?: |[}\]]++(?:,|\r?\n|\Z))""")
_YAML_BLOCK = re.compile(rb"[|>][+-]?\r?\n")
_LINE = re.compile(rb"( *+)([^\r\n]*+)\r?(?:\n|\Z)")

_CODE = re.compile(
    rb"^(?:import|from|def|async|class|const|let|var|function|interface|type|package|using|namespace|use|pub|fn|func"
    rb"|struct|impl|public|export (?![A-Z_]))[ \w{*(\"']*? [\w{*(\"']|^module\.exports|^export [a-z{]"
    rb"|^<\?php|^\(function|^[\"']use strict|^\}\);",
    re.MULTILINE,
)
_SECTION = re.compile(rb"^\[[\w .:-]++\]\r?$", re.MULTILINE)
_EXPRESSION = re.compile(
    rb"[(\[{*&!|>]|(?:await|new|lambda|not) |\$\w++(?:\.|->)[A-Za-z_]"
    rb"|[A-Za-z_][\w.?]*+(?:[(\[<].*[)\](>,;]|\(|[,;)]++| [|=+?].*| (?:if|or) .*)$"
    rb"|(?:self|this|[a-z]*(?:env|settings|config|request|req|var|data|user|args))\.[\w.]++$"
)
_NAME_OR_NUMBER = re.compile(rb"[A-Za-z_.]++[0-9]{0,3}|[0-9]{1,3}")
_CLOSED_STRINGS = re.compile(
    rb"""(?:[^"'`]|(?<=\w\w)'(?=[a-z]{1,2} )|"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|`[^`]*+`)*+"""
)
_LOOKUP = re.compile(rb"""(?i)(?:env\w{0,20}|get\w{0,20}|set\w{0,20}|put|config)\(["']$""")
_COMMAND_NAME = re.compile(rb"(?:^ENV |--|^\s*+(?=requirepass|masterauth))[\w-]++$")
_OPTION = re.compile(rb"(?:(?:^|[ =])-[-D][\w.-]*+|[:=][^\s(,]*+(?:,[\w=]++)++)$")
"""Matches a name that is an option: `--password`, `-Ddb.password`, or the end of `cache:6379,password`."""
_CONTEXT = 400
_JUDGED = 512


def assigned_secrets(source: bytes, lowered: bytes) -> Iterator[Span]:
    text = _Text(source)
    done = 0
    for end in sorted({found.end() for found in _NAME_ENDS.finditer(lowered)}):
        if end < done:
            continue
        before = source[max(0, end - 80) : end]
        name = before[len(before.rstrip(_NAME_BYTES)) :]
        if (level := suspicion(name)) is not Suspicion.NONE and (link := _LINK.match(source, end)):
            for span in text.secrets(name, level, link):
                done = span[1]
                yield span


class _Text:
    """Searches one file's text for the values that are given to names such as `password`."""

    def __init__(self, source: bytes) -> None:
        self.source = source

    @cached_property
    def is_code(self) -> bool:
        """Whether the text looks like code, where a bare word is a variable, rather than configuration."""
        return _CODE.search(self.source) is not None

    @cached_property
    def has_sections(self) -> bool:
        return _SECTION.search(self.source) is not None

    def secrets(self, name: bytes, level: Suspicion, link: re.Match[bytes]) -> Iterator[Span]:
        quoted = _QUOTED.match(self.source, link.end())
        if level is Suspicion.GENERATED and not quoted and self.is_code:
            return
        line = self.source[max(0, link.start() - _CONTEXT) : link.start()].rpartition(b"\n")[2]
        default = _DEFAULT.match(self.source, link.start())
        if line.endswith(b"${" + name) or (default and _VARIABLE.fullmatch(line, max(0, line.rfind(b"${")))):
            spans = [default.span(1)] if default else []
        elif not _gives_value(name, level, link, line):
            return
        elif quoted and b"\n" in quoted[0][:3] and link[0] == b":" and self.is_code:
            return  # A docstring, or the first line of a block.
        elif quoted:
            # In `input("Password: ")` the quote after the name closes a string instead of opening one.
            closes = not link["closed"] and _open_quote(line) == self.source[link.end() : link.end() + 1]
            is_yaml = link[0].rstrip().endswith(b":") and not self.is_code
            spans = [] if closes else (is_yaml and self._yaml_quoted(link.end())) or [quoted.span(_value_group(quoted))]
        else:
            spans = self._bare_values(name, link, line)
        for start, end in spans:
            if (variable := _VARIABLE.match(self.source, start)) and (
                default := _DEFAULT.match(self.source, variable.end())
            ):
                start, end = default.span(1)
            if is_secret_value(name, level, self.source[start : min(end, start + _JUDGED)]):
                yield start, end

    def _bare_values(self, name: bytes, link: re.Match[bytes], line: bytes) -> list[Span]:
        start = link.end()
        if link["element"]:
            return self._value(_ELEMENT_TEXT, start)
        if link["spaced"]:
            word = _FLOW_WORD if _is_in_flow(line) else _SHELL_WORD
            spans = [] if self.source.startswith(b"-", start) else self._value(word, start)
            return [span for span in spans if not (self.is_code and self._is_word(span))]
        if not (link["assigned"] or link["pair"]):
            return []
        lead = line[: -len(name)]
        if link[0] == b"=" and (lead.endswith((b";", b"?", b"&")) or _open_quote(line)):
            whole_item = name.isupper() and lead.endswith((b'"', b"'"))
            is_hole = _HOLE.match(self.source, start)
            return [] if is_hole else self._value(_SHELL_WORD if whole_item else _BARE_WORD, start)
        if self.is_code and not lead.lstrip().startswith((b"#", b"//")):
            spans = self._value(_FLOW_WORD, start) if link[0] == b"=" and name.isupper() else []
            return [span for span in spans if not self._is_variable(span)]
        if _open_quote(line) and not link["closed"]:
            return [span for span in self._value(_FLOW_WORD, start) if not self._is_variable(span)]
        return self._setting(name, link, line)

    def _setting(self, name: bytes, link: re.Match[bytes], line: bytes) -> list[Span]:
        """Find the unquoted value of a YAML key, a property or an environment variable."""
        start = _skip(_YAML_PREAMBLE, self.source, link.end())
        if block := _YAML_BLOCK.match(self.source, start):
            return list(self._block(block.end(), len(line) - len(line.lstrip(b" -"))))
        if self.source.startswith((b'"', b"'"), start):
            return self._yaml_quoted(start)
        starts_line = not line.lstrip(b" \t-#\"'").rstrip(_NAME_BYTES + b".")
        in_flow = _is_in_flow(line) or bool(link[0].startswith(b":") and _FLOW_GOES_ON.match(self.source, start))
        if in_flow or (link["closed"] == b'"' and not link["pair"]):
            spans = self._value(_FLOW_WORD, start)
        elif link["pair"] or (starts_line and link[0] != b"="):
            spans = self._value(_REST_OF_LINE, start)
        else:
            spans = self._value(_SHELL_WORD, start)
        is_setting = (
            name.isupper() or _OPTION.search(line) is not None
            if link[0] == b"=" and not starts_line
            else bool(starts_line or in_flow or link["pair"])
        )
        may_be_variable = self.is_code or not is_setting or (b" =" in link[0] and not self.has_sections)
        return [
            span for span in spans if not self._is_expression(span) and not (may_be_variable and self._is_word(span))
        ]

    def _yaml_quoted(self, start: int) -> list[Span]:
        """Find a quoted YAML value, which has its own escapes and may be folded over several lines."""
        found = _YAML_QUOTED.match(self.source, start)
        lines = _LINE.finditer(self.source, *found.span(found.lastindex or 0)) if found else ()
        return [line.span(2) for line in lines]

    def _block(self, start: int, indent: int) -> Iterator[Span]:
        for line in _LINE.finditer(self.source, start):
            if line[2] and len(line[1]) <= indent:
                return
            yield line.span(2)

    def _value(self, pattern: re.Pattern[bytes], start: int) -> list[Span]:
        """Find where a possible secret starts and ends. Its length is capped, so that long lines stay cheap."""
        found = pattern.match(self.source, start, start + 16 * _JUDGED)
        if not found:
            return []
        end = found.end()
        while end < len(self.source) and self.source[end] & 0xC0 == 0x80:
            end += 1
        return [(start, end)]

    def _is_expression(self, span: Span) -> bool:
        return _EXPRESSION.match(self.source, span[0], min(span[1], span[0] + _JUDGED)) is not None

    def _is_word(self, span: Span) -> bool:
        return self.source[span[0] : span[1]].replace(b"_", b"").rstrip(b".,:").isalpha()

    def _is_variable(self, span: Span) -> bool:
        return self._is_expression(span) or self._is_word(span) or bool(_NAME_OR_NUMBER.fullmatch(self.source, *span))


def _gives_value(name: bytes, level: Suspicion, link: re.Match[bytes], line: bytes) -> bool:
    lead = line[: -len(name)]
    if link["argument"]:
        return bool(link["closed"]) and (name.startswith(b"--") or _LOOKUP.search(lead[-30:]) is not None)
    if link["compared"]:
        return level is Suspicion.ANY and not link["closed"]
    if link["called"]:
        return not link["closed"] and (name.startswith((b"set", b"with", b"Set", b"With")) or name == b"password")
    if link["element"]:
        return lead.endswith(b"<")
    if link["spaced"]:
        return not link["closed"] and _COMMAND_NAME.search(line[-90:]) is not None
    return not (link["closed"] and lead[:-1].rstrip().endswith((b"?", b"case")))


def _is_in_flow(line: bytes) -> bool:
    return line.count(b"{") + line.count(b"[") > line.count(b"}") + line.count(b"]")


def _open_quote(line: bytes) -> bytes:
    """The quote character of a string that this start of a line opens and does not close, or else empty."""
    end = _skip(_CLOSED_STRINGS, line, 0)
    return line[end : end + 1]


def _skip(pattern: re.Pattern[bytes], text: bytes, start: int) -> int:
    found = pattern.match(text, start)
    return found.end() if found else start


def _value_group(quoted: re.Match[bytes]) -> str:
    return next(group for group in ("block", "escaped", "double", "single", "back") if quoted[group] is not None)
