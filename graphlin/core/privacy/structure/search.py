"""Searches one file for secrets: finds the words worth a look in one native pass, and hands each to its reader."""

import re
from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache
from itertools import islice
from posixpath import basename, splitext

from tree_sitter import Node

from graphlin._native import quoted_runs
from graphlin.core.privacy.masking import MASKED
from graphlin.core.privacy.shapes import Span
from graphlin.core.privacy.structure import commands, documents, sql
from graphlin.core.privacy.structure.calls import after_known_user, ruled_call, telling_call
from graphlin.core.privacy.structure.code import CodeSecrets, occurrences
from graphlin.core.privacy.structure.declarations import declared
from graphlin.core.privacy.structure.judging import (
    Certainty,
    certainty_of,
    certainty_of_key,
    is_chosen_password,
    is_echo,
    is_evident_password,
    is_route_or_topic,
    is_secret,
    is_user,
    looks_like_password,
    secret_parts,
)
from graphlin.core.privacy.structure.rules import PHRASES, USER_ARGUMENTS, WEAK_PASSWORDS, SecretRules
from graphlin.core.privacy.structure.statements import around
from graphlin.core.privacy.structure.syntax import Syntax, is_string
from graphlin.core.privacy.structure.templates import filled

_READERS: dict[str, Callable[[bytes], list[documents.DocumentEntry]]] = {
    suffix: reader
    for reader, suffixes in (
        (documents.read_yaml, ".yaml .yml .json .jsonc .json5"),
        (documents.read_markup, ".xml .config .csproj .props .plist .resx .html .htm .vue .svelte .pubxml"),
        (documents.read_sections, ".toml .ini .cfg .cnf .conf .properties"),
        (documents.read_table, ".csv .tsv"),
    )
    for suffix in suffixes.split()
}
_HAS_BARE_VALUES = ("", ".sh", ".bash", ".zsh", ".conf", ".cfg", ".cnf", ".properties", ".service", ".mk", ".bat")
"""The suffixes of files in which a word with no quotes is a value. In others it may be a variable, or prose."""
_TEMPLATE = re.compile(r"\.(?:example|sample|template|tmpl|tpl|dist|j2|in)$")

_NAME_BYTES = bytes(byte for byte in range(128) if chr(byte).isalnum() or chr(byte) in "_-")
_REST = re.compile(rb"([\w-]{0,80}+)((?:[\w.:]|\(\)(?=\.)){0,80}+(?:<[^()\n]{0,80}>)?!?[({])?")
_OPTION = re.compile(rb"(?:--[\w.-]+|set-[\w-]*password) \Z")
"""An option with a dot in its name, or a subcommand such as `reset-password`."""
_QUOTE = re.compile(rb"""["'`]""")
_QUOTE_AHEAD = re.compile(
    rb"""[^\n"'`]*+(?:(?:(?<=[,(\[{=?:|+>\\])\n|\n(?=\s*+(?:[.?:|+{]|or |if |else )))[^\n"'`]*+){0,8}+["'`]"""
)
_AFTER_DECLARED = re.compile(rb"[,):;?\n]|\((?:&?self)?\)| ++(?:[={]|in |[\w*.\[\]]++(?:[,)\n]| ++[`}]))")
_SETTING = re.compile(
    rb"""(?:[ \t]*+[:?]?=[ \t]*+|:[ ]|[ ]\?:[ ]|["']\)[ ]?(?:\{|do|\?:)[ ]?(?=["'])
      | (?P<spaced>[ \t]++|"[ ](?=")))(?:
        \\?"(?P<double>[^"\\\n]++)\\?" | '(?P<single>[^'\n]++)'
      | (?P<bare>[^\s"'`;,\\]++)(?P<last>;|[ \t]*+(?:[\n\#\\]|\Z))?
    )""",
    re.VERBOSE,
)
_DEFAULT = re.compile(
    rb"""(?i)(?:[^\n}]{0,80}?|["']? \{[^{}]{0,300}?)default(?:[ =(:]{1,12}+["']|=)([^"'\n,]++)["',]"""
)
_BASIC = re.compile(rb"""(?i)basic [^\n]{0,80}?["']([\w.@-]++:[^\s"']++)["']""")
_UNHASHED = re.compile(rb"""\{noop\}[^\s"'<]++""")
_TYPED_BYTES = (_NAME_BYTES + b"!@#$%^&*+?~:", b"0123456789!@#$%&*")
"""What a password in quotes may be made of, and what it needs one of to stand out from a word."""
_BARE = re.compile(rb"[ =:>]((?=[A-Za-z_-]*+[0-9!@#$%&*])[\w!@#$%^&*+?~-]{6,64}+)(?=[\s<;,]|\Z)")
_AFTER_USER = re.compile(rb"""(?:["'`]([\w.@+-]++)["'`]\s*+[,:/]\s*+b?["'`]|["']([\w.@+-]++):)\Z""")
_ABOUT_LOGINS = re.compile(rb"passw|passph|pwd|secret|credential|login|log_in|sign_?in|\bauth\b|ldap|smtp|hmac")
_COMMON = (b"token", b"auth", b"jwt", b"cred", b"signin", b"client(", b"createuser(")
"""Clues that are so frequent in code that they are followed only near a string."""
_MAX_SEARCHED = 1_500
"""How many clues of one file are looked up in its tree. After that, every string just after a clue is hidden."""
_STRING = re.compile(rb"""(["'`])(?=([^"'`\n]++)\1)""")
_QUOTED_KEY = re.compile(rb"""\w[(\[]["'][\w.:-]*+\Z""")
_ANYTHING = re.compile(b"")
_NEAR, _MAX_REPEATED = 160, 200


def structural_secrets(
    path: str, language: str | None, source: bytes, root: Node | None, rules: SecretRules
) -> tuple[list[Span], list[Span]]:
    """Find the secrets of a file. `root` is its syntax tree, if its language has a grammar.

    Also give the parts that may be code with a secret and have no tree, such as a call in a comment.
    """
    search = _FileSearch(path, language, source, root, rules)
    return search.spans(), search.unparsed


def repeated(source: bytes, masked: bytes) -> list[Span]:
    """Find the other strings of a file that equal one that is hidden, if it looks like a password."""
    hidden = (source[run.start() - 1 : run.end() + 1] for run in islice(MASKED.finditer(masked), _MAX_REPEATED))
    strings = {each for each in hidden if len(each) > 7 and each[0] == each[-1] and each[0] in b"\"'"}
    return [
        (start + 1, end - 1)
        for string in strings
        if is_secret(string[1:-1], Certainty.LIKELY)
        for start, end in occurrences(string, _ANYTHING, masked)
    ]


def without_false_alarms(source: bytes, masked: bytes, root: Node | None) -> bytes:
    """Put back what the patterns of `mask` took for a secret, but is a route, a topic or, by the tree, a variable."""

    def judged(run: re.Match[bytes]) -> bytes:
        written = source[run.start() : run.end()]
        node = root.descendant_for_byte_range(run.start(), run.start() + 1) if root and not root.has_error else None
        is_variable = node is not None and node.type == "identifier" and not _QUOTE.search(written)
        return written if is_variable or is_route_or_topic(written) else run[0]

    return MASKED.sub(judged, masked) if b"\x1a" in masked else masked


def _strings_after(source: bytes, start: int) -> Iterator[Span]:
    for found in _STRING.finditer(source, start, start + _NEAR):
        yield from secret_parts(source, found.span(2), Certainty.SURE)


class _FileSearch:
    """Collects the secrets of one file."""

    def __init__(self, path: str, language: str | None, source: bytes, root: Node | None, rules: SecretRules) -> None:
        self.source, self.lowered, self.rules = source, source.lower(), rules
        self.language = language
        name = _TEMPLATE.sub("", basename(path).lower())
        self.suffix = "" if name.startswith("dockerfile") else splitext(name)[1]
        self.code = CodeSecrets(Syntax(source, root)) if root else None
        self.in_text: list[Span] = []
        """What was found without the tree. In code, it counts only inside a string or a comment."""
        self.names: list[Span] = []
        self.unparsed: list[Span] = []
        self._command_end = 0

    def spans(self) -> list[Span]:
        source, code, commands = self.source, self.code, self.rules.commands
        done = searched = 0
        for start, clue in self.rules.clues(self.lowered):
            if code and clue in _COMMON and not _QUOTE.search(source, start - 20, start + 50):
                continue
            if clue in commands and self._command(start, clue):
                continue
            if code and searched % 50 == 49 and code.syntax.is_deep(start):
                searched = _MAX_SEARCHED
            if clue in PHRASES:
                self._place(start, clue)
            elif code and (searched := searched + 1) > _MAX_SEARCHED:
                code.spans += _strings_after(source, start)
            elif clue in USER_ARGUMENTS:
                if code and _QUOTE.match(source, start + len(clue)):
                    after_known_user(code, code.syntax.at(start + 1, start + 2))
            elif start >= done:
                done = self._word(start, clue)
        self._values()
        if self.code:
            self.in_text = [span for span in self.in_text if self.code.syntax.is_text(span)] + self.code.spans
        elif self.names and b"insert " in self.lowered:
            self.in_text += sql.inserted(source, (0, len(source)))[0]
        if (read := _READERS.get(self.suffix)) and self.names:
            is_yaml = self.suffix in (".yaml", ".yml")
            for first, last in documents.yaml_blocks(source, self.names) if is_yaml else [(0, len(source))]:
                found = documents.document_secrets(block := source[first:last], read(block))
                self.in_text += ((first + start, first + end) for start, end in found)
        return self.in_text

    def _word(self, start: int, clue: bytes) -> int:
        """Handle the word that holds a clue, which may be a call, a telling name or a password. Give its end."""
        rest = _REST.match(self.source, start + len(clue) if clue.endswith(b"key") else start)
        assert rest
        before = self.source[start - 60 if start > 60 else 0 : start]
        first, end = start - len(before) + len(before.rstrip(_NAME_BYTES)), rest.end(1)
        if rest[2] and self.code:
            self._call(self.code, rest.end() - 1)
        elif rest[2] == b"(" and self.suffix == ".sql" and self.rules.for_call(self.source[first:end], None):
            self.unparsed.append((first, len(self.source)))
        if certainty := certainty_of(name := self.source[first:end]):
            self._name(first + max(name.rfind(b"."), name.rfind(b":")) + 1, end, certainty)
        if clue in WEAK_PASSWORDS:
            self._value(first, end)
        return end

    def _command(self, start: int, name: bytes) -> bool:
        """Handle a command. Give False if the word may be a telling name or a call too, as `passwd` and `login` may."""
        end = start + len(name)
        is_word = not self.source[start - 1 : start].isalnum() and self.source[end : end + 1] in b" \"'\n],"
        is_option = name.startswith(b"-")
        if is_word and not (is_option and start < self._command_end):
            words = commands.command_words(self.source, end)
            self._command_end = words[-1][1] if words else end
            self.in_text += commands.command_secrets(self.source, (start, end), words, self.rules.commands[name])
        return b"pass" not in name and not self.rules.for_call(name, self.language)

    def _place(self, start: int, clue: bytes) -> None:
        """Handle a phrase after which a password stands with no name."""
        if re.search(rb"user |grant |role |login ", self.lowered[max(0, start - _NEAR) : start]):
            self.in_text += sql.identified_by(self.source, start)
        if found := _BASIC.match(self.source, start):
            self.in_text += secret_parts(self.source, found.span(1), Certainty.LOGIN)
        if found := _UNHASHED.match(self.source, start):
            self.in_text += secret_parts(self.source, found.span(), Certainty.SURE)
        elif self.code and is_string(string := self.code.syntax.at(start - 1, start)):
            if clue.endswith(b"@"):
                self.in_text += filled(self.code, string, (start, start), Certainty.SURE)
            elif clue.endswith(b"("):
                self.code.value([string], Certainty.SURE)

    def _call(self, code: CodeSecrets, bracket: int) -> None:
        rules = self.rules.for_call(callee := code.syntax.callee(bracket), self.language)
        if not (rules and code.is_new("call", bracket)):
            return
        if arguments := code.syntax.list_at(bracket):
            for rule in rules:
                ruled_call(code, arguments, rule)
        elif code.syntax.is_text((bracket, bracket)):
            self._in_text(code.syntax.at(bracket, bracket + 1), bracket - len(callee))

    def _in_text(self, text: Node, start: int) -> None:
        """Note that code starts at this offset of a comment or a string."""
        assert self.code
        self.unparsed.append((start, self.code.syntax.content(text)[1] if is_string(text) else text.end_byte))

    def _name(self, start: int, end: int, certainty: Certainty) -> None:
        self.names.append((start, end))
        source, code = self.source, self.code
        if source.startswith(b"-", start) or (code is None and _OPTION.search(source, max(0, start - 40), end + 1)):
            self.in_text += commands.option_value(source, end, certainty)
        if code is None:
            is_variable = source.startswith(b"=", end) and (source[start:end].isupper() or self.suffix in _READERS)
            self._setting(start, end, certainty, is_variable or self.suffix in _HAS_BARE_VALUES)
            return
        is_sure = certainty is Certainty.SURE
        is_near = self._has_string_near(start, end) if is_sure else _QUOTE.search(source, start - 1, end + 40)
        may_be_declared = is_sure and source[start - 1] != ord(".") and _AFTER_DECLARED.match(source, end)
        if not (is_near or may_be_declared):
            return
        node = code.syntax.at(start, end)
        if is_string(node):
            self._in_string(code, node, (start, end), certainty)
        elif node.type == "regex_pattern" and node.parent:
            around(code, node.parent, certainty)
        elif node.type == "type_identifier" and source.endswith(b"type ", 0, start):
            return
        elif "identifier" not in node.type:
            self._setting(start, end, min(certainty, Certainty.LIKELY), False)
            if "comment" in node.type and (key := _QUOTED_KEY.search(source, max(0, start - 40), start)):
                self._in_text(node, key.start() - len(code.syntax.callee(key.start())))
        elif (call := _REST.match(source, end)) and call[2] and (arguments := code.syntax.list_at(call.end() - 1)):
            if b"." not in call[2] and not self.rules.for_call(code.syntax.callee(call.end() - 1), self.language):
                telling_call(code, arguments, source[start:end], certainty)
            around(code, node if b"." in call[2] else arguments.parent or node, certainty)
        else:
            if is_near or source.startswith(b" in ", end):
                around(code, node, certainty)
            if may_be_declared:
                declared(code, node, certainty)

    def _has_string_near(self, start: int, end: int) -> bool:
        """Whether the statement around a name may have a string. Most have none, and so need no look at the tree."""
        source = self.source
        if _QUOTE_AHEAD.match(source, end, end + 400) or self._has_inserts:
            return True
        line = source.rfind(b"\n", max(0, start - _NEAR), start)
        is_continued = line < 0 or source[line - 1] == ord(",")
        return _QUOTE.search(source, start - _NEAR if is_continued else line, start) is not None

    @cached_property
    def _has_inserts(self) -> bool:
        return b"insert into" in self.lowered

    def _in_string(self, code: CodeSecrets, string: Node, name: Span, certainty: Certainty) -> None:
        """Handle a telling name inside a string, which may be a key, a list of names, SQL or a setting."""
        start, end = code.syntax.content(string)
        if end - start < 120 and (as_key := certainty_of_key(self.source[start:end].rstrip())):
            around(code, string, as_key)
            return
        is_entry = self.source[max(start, name[0] - 2) : name[0]].strip() == b";"  # As in a connection string.
        self._setting(*name, certainty, is_entry)
        if self.source.startswith(b"`", start - 1) and (found := _DEFAULT.match(self.source, name[1], end)):
            self.in_text += secret_parts(self.source, found.span(1), certainty)  # A tag of Go's.
        self.in_text += filled(code, string, name, certainty)

    def _setting(self, start: int, end: int, certainty: Certainty, has_bare_values: bool) -> None:
        """Find the value that follows a name in text that has no tree, such as a line of shell or of nginx."""
        source, unsure = self.source, min(certainty, Certainty.LOGIN)
        if not source.endswith(b"${", 0, start) and (found := _SETTING.match(source, end)):
            group = "bare" if found["bare"] else "double" if found["double"] else "single"
            is_comment = source[max(0, start - 200) : start].rpartition(b"\n")[2].lstrip().startswith(b"#")
            is_whole = found["last"] is not None or not found["spaced"] or self.suffix in (".conf", ".cfg")
            is_phrase = found["spaced"] and b" " in found[group]
            is_value = (group != "bare" and not is_phrase) or (
                has_bare_values and is_whole and not (is_comment or is_phrase)
            )
            certainty = Certainty.NONE if is_echo(source[start:end], found[group]) else certainty
            is_closing = self.code is not None and not self.code.syntax.at(start, found.end()).type.count("string")
            if not (is_closing and (group != "bare" or found["spaced"])):
                self.in_text += secret_parts(source, found.span(group), certainty if is_value else unsure)
        if self.code is None:
            if found := _DEFAULT.match(source, end):
                self.in_text += secret_parts(source, found.span(1), certainty)
            if certainty is Certainty.SURE:
                self.in_text += commands.echoed(source, start)
        if self.suffix == ".sql" or (self.code and self.code.syntax.at(start, end + 3).type.count("string")):
            self.in_text += sql.given_in_sql(source, end, certainty)

    def _values(self) -> None:
        """Find the values that look like passwords, and hide those that stand where one would."""
        spans = quoted_runs(self.source, *_TYPED_BYTES)
        for start, end in spans if self.code else (*spans, *(found.span(1) for found in _BARE.finditer(self.source))):
            if 6 <= end - start <= 128 and _is_typed(value := self.source[start:end].rpartition(b":")[2]):
                self._value(end - len(value), end)

    def _value(self, start: int, end: int) -> None:
        value, lead = self.source[start:end], max(0, start - _NEAR)
        if self.code and not (self.source[start - 1] in b"\"'`:" and self.source[end : end + 1] in b"\"'`"):
            return
        user = _AFTER_USER.search(self.source, max(0, start - 60), start)
        line = self.lowered[lead:start].rpartition(b"\n")[2]
        is_placed = (user and is_user(user[1] or user[2])) or _ABOUT_LOGINS.search(line)
        if is_placed or is_evident_password(value) or (is_chosen_password(value) and self._may_be_given(start, end)):
            self.in_text += secret_parts(self.source, (start, end), Certainty.LIKELY)

    def _may_be_given(self, start: int, end: int) -> bool:
        """Whether a value has no name to say that it is something else: it is an argument, or a word of a command."""
        if self.code is None:
            return self.source[max(0, start - 3) : start].rstrip(b"\"' ")[-1:] not in b":=>" and self.suffix != ".md"
        before = self.source[max(0, start - 40) : start - 1].rstrip(b"b \t\n")
        return before.endswith((b"(", b",")) and not self.source.startswith(b":", end + 1)


_is_typed = lru_cache(8192)(looks_like_password)
