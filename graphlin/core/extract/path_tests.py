"""Reads the text of a condition on a request's path, such as `url.pathname === "/a"`, in any language."""

import re
from collections.abc import Callable, Iterator

from graphlin.core.facts.expressions import Attribute, Expression, Name, Text
from graphlin.core.facts.file import PathMatch
from graphlin.core.limits import Limit

_MENTIONS = [re.compile(each) for each in (r"pathname\b", r"URL\.Path\b", r"req\.url\b", r"uri\(\)\.path\b")]
"""Separate searches that start with plain text are much faster than one with alternatives."""
_OWN_PATH = re.compile(r"self\.path\b")
_PATH = r"(?:[\w.?]*pathname|[\w.]*URL\.Path|req\.url|\w+\.uri\(\)\.path\(\)|self\.path)"
_QUOTED = r"""r?(?:"[^"\n]*"|'[^'\n]*'|`[^`\n$]*\$?`)"""
_SLASHED = r"/(?:\\.|\[(?:\\.|[^\]\\\n])*+\]|[^/\\\n\[])++/[a-z]*"
_OPERAND = rf"(?:{_QUOTED}|{_SLASHED}|(?<![\w.])[A-Za-z_][\w.]*+)"
_FORMS = (
    (r"{path}\s*===?\s*({operand})", PathMatch.WHOLE),
    (r"({operand})\s*===?\s*{path}", PathMatch.WHOLE),
    (r"{path}\s+in\s+[(\[{{]([^)\]}}]*)", PathMatch.WHOLE),
    (r"(?<!!)(?<!not ){path}\??\.starts_?[wW]ith\(\s*({operand})", PathMatch.PREFIX),
    (r"(?<![!.\w])strings\.HasPrefix\(\s*{path}\s*,\s*({operand})", PathMatch.PREFIX),
    (
        r"(?<!!)(?<!not )({operand}|{name})\.(?:test|exec|(?:full)?match|MatchString|FindStringSubmatch)\(\s*{path}",
        PathMatch.REGEX,
    ),
    (r"(?<!!){path}\??\.match\(\s*({operand})", PathMatch.REGEX),
    (r"(?<!not )\bre\.(?:full)?match\(\s*({operand})\s*,\s*{path}", PathMatch.REGEX),
)
_ASSIGNMENT = re.compile(r"\s*(?:const |let |var )?(\w+)\s*:?=(?!=)\s*(.*?);?\s*")
_LONGEST_LINE = 500
VARIABLES = Limit(500, "variables that hold a request's path")


class PathTests:
    """Finds where one file tests a request's path, and says which paths each test accepts."""

    def __init__(self, source: str, variable: Callable[[str], Name]) -> None:
        self._source = source
        self._variable = variable
        searches = [*_MENTIONS, _OWN_PATH] if "def do_" in source else _MENTIONS
        self.starts = [found.start() for search in searches for found in search.finditer(source)]
        """The positions of the names that may be a request's path, or the result of matching it."""
        self._names = [_PATH]
        self._matches: dict[int, str] = {}
        """For the position at which a variable is tested, the match that it was given."""
        for start in self.starts:
            self._follow_assignment(start)

    def is_path(self, text: str) -> bool:
        return bool(self.starts and re.search(self._path, text))

    def in_condition(self, text: str, start: int) -> Iterator[tuple[Expression, PathMatch]]:
        """The paths that the condition which starts at a position accepts."""
        matched = [given for at, given in self._matches.items() if start <= at < start + len(text)]
        for each in filter(self.is_path, (text, *matched)):
            for pattern, match in _FORMS:
                for found in re.finditer(pattern.format(path=self._path, operand=_OPERAND, name=r"\b\w+"), each):
                    yield from ((path, match) for path in self.in_list(found[1]))

    def in_list(self, text: str) -> Iterator[Expression]:
        """The strings, regular expressions and constants in a text such as a `case` label."""
        for operand in re.findall(_OPERAND, text):
            own = operand.isidentifier() and re.search(rf"{operand}\s*=\s*({_SLASHED})", self._source)
            if slashed := own[1] if own else operand if operand[0] == "/" else "":
                yield Text(slashed[1:].rpartition("/")[0])
            elif operand[-1] in "\"'`":
                yield Text(operand.removeprefix("r")[1:-1])
            else:
                first, *members = operand.split(".")
                expression: Expression = self._variable(first)
                for member in members:
                    expression = Attribute(expression, member)
                yield expression

    @property
    def _path(self) -> str:
        return rf"(?<![\w.])(?:{'|'.join(self._names)})(?!\w)"

    def _follow_assignment(self, start: int) -> None:
        """Note the variable, if any, that the line at a position gives the path or a match of it."""
        source = self._source
        first, last = source.rfind("\n", max(0, start - _LONGEST_LINE), start) + 1, source.find("\n", start)
        is_short = start - first < _LONGEST_LINE and 0 < last < start + _LONGEST_LINE
        found = is_short and _ASSIGNMENT.fullmatch(source, first, last)
        if not found or start < found.start(2) or not VARIABLES.allows(len(self._names) + len(self._matches)):
            return
        name, given = found.groups()
        if next(self.in_condition(given, -len(given)), None):
            if tested := re.compile(rf"\bif\b[^\n!]*?\b({name})\b").search(source, last, last + 2 * _LONGEST_LINE):
                self._matches[tested.start(1)] = given
                self.starts.append(tested.start(1))
        elif re.fullmatch(r"\w*(path|route|url|uri)|p", name, re.IGNORECASE) and name not in self._names:
            self._names.append(name)
            self.starts += [each.start() for each in re.compile(rf"\b{name}\b").finditer(source, last)]
