"""Finds the files that could not be read and that may hide a broken rule, so that `check` does not pass them."""

from collections.abc import Callable, Iterator, Sequence
from enum import Enum, auto
from functools import cache
from posixpath import dirname

from attrs import frozen

from graphlin.core.config import CONFIG_FILE
from graphlin.core.govern.rules import Rules, Selectors, Severity
from graphlin.core.govern.violations import Violation
from graphlin.core.graph.index import RUNNING_KINDS, RevisionIndex
from graphlin.core.graph.reader import GraphReader
from graphlin.core.link.nodes import folders_of
from graphlin.core.patterns import compile_patterns
from graphlin.core.queries.impact import contents
from graphlin.core.queries.selectors import path_test, select
from graphlin.model.graph import ENTRY_POINT_KINDS, SYSTEM_KINDS, Evidence, Kind
from graphlin.model.ids import node_id

UNREAD = "unread"
_DRAWN_KINDS = frozenset({*SYSTEM_KINDS, *ENTRY_POINT_KINDS, Kind.TABLE, Kind.TOPIC})
"""What the deployment's files and the schemas take part in drawing."""
_DEPLOYED_KINDS = frozenset(SYSTEM_KINDS) - {Kind.EXTERNAL}
_PLACED_KINDS = frozenset({*SYSTEM_KINDS, Kind.FOLDER, Kind.MODULE, Kind.PACKAGE, "path"})
"""What no unread source file can define."""


class WhyUnread(Enum):
    """Why a file's part of the map is missing."""

    DAMAGED = auto()
    """A syntax error, a limit, or a refusal to open it."""
    UNSUPPORTED = auto()
    """It is whole, but in a language or a form that Graphlin does not read."""
    SKIPPED = auto()


@frozen
class UnreadFile:
    """A file that is not wholly on the map."""

    path: str
    why: WhyUnread
    cause: str
    line: int | None = None
    is_code: bool = True
    shapes_imports: bool = False
    """Whether it says where the imports of the code below its folder lead, as a `tsconfig.json` does."""
    shapes_system: bool = False


def unread_violations(
    graph: GraphReader,
    rules: Rules,
    files: Sequence[UnreadFile],
    is_changed: Callable[[UnreadFile], bool],
    *,
    only_new: bool,
) -> tuple[list[Violation], list[str]]:
    """Give an error for each file in which a rule's subject may lie, and notes on those that fail nothing.

    A skipped file is an error only if it `is_changed`, which for it means newly skipped. With `only_new`, so is code.
    """
    if not (files and rules.can_fail):
        return [], []
    subjects, allowed = _Subjects(graph), compile_patterns(rules.allow_unread)
    violations, passed = [], []
    for file in files:
        if not (names := list(subjects.rules_over(file, rules))):
            continue
        is_harmless = file.why is WhyUnread.UNSUPPORTED and not file.is_code and not subjects.lacks_a_part(rules)
        if allowed.match_file(file.path) or is_harmless or (file.why is WhyUnread.SKIPPED and not is_changed(file)):
            passed.append(file)
        else:
            violations.append(_violation(file, names, is_new=not (only_new and file.is_code) or is_changed(file)))
    more = f" and {len(passed) - 3:,} more" if len(passed) > 3 else ""
    shown = ", ".join(f"{file.path} ({file.cause})" for file in passed[:3])
    return violations, [f"The rules were not checked in {shown}{more}"] if passed else []


def _remedy(file: UnreadFile) -> str:
    if file.why is WhyUnread.SKIPPED and file.cause in ("generated", "vendored", "minified"):
        key = "generated" if file.cause == "generated" else "vendored"
        return f"In [files] of {CONFIG_FILE}, list it under `{key}` if that is right, or else under `product`"
    action = "Mend it, or list" if file.why is WhyUnread.DAMAGED else "To let that pass, list"
    return f"{action} it under `allow_unread` in {CONFIG_FILE}"


def _violation(file: UnreadFile, rules: Sequence[str], *, is_new: bool) -> Violation:
    what = "is newly skipped" if file.why is WhyUnread.SKIPPED else "could not be read"
    message = f"{file.path} {what} ({file.cause}), so {' and '.join(rules)} cannot be checked"
    evidence = Evidence(file.path, file.line, file.line)
    return Violation(UNREAD, Severity.ERROR, message, _remedy(file), node_id("module", file.path), (evidence,), is_new)


class _Subjects:
    """Says which files may hold what a selector names, although the graph lacks their contents."""

    def __init__(self, graph: GraphReader) -> None:
        self._index = RevisionIndex(graph)
        self._select = cache(lambda selector: select(graph, selector))
        self._paths = cache(self._paths_of)
        self._folders = cache(
            lambda selector: {folder for path in self._paths(selector) for folder in (*folders_of(path), "")}
        )
        self._path_test = cache(path_test)

    def rules_over(self, file: UnreadFile, rules: Rules) -> Iterator[str]:
        """Name the rules that this file may break unseen."""
        sides = {rule.name: (*rule.sources, *rule.targets) for rule in rules.forbid}
        sides["layers"] = sum(rules.layers, ()) if len(rules.layers) > 1 else ()
        yield from (name for name, selectors in sides.items() if self._bears_on(file, selectors))
        module = self._index.node(node_id("module", file.path))
        is_imported = (file.is_code or file.shapes_imports) and not (module and module.details.get("role"))
        if rules.cycles is Severity.ERROR and is_imported and file.why is not WhyUnread.UNSUPPORTED:
            yield "cycles"

    def lacks_a_part(self, rules: Rules) -> bool:
        """Whether a rule names a service, a store or a broker that is not on the map."""
        named = (each for rule in rules.forbid for each in (*rule.sources, *rule.targets))
        return any(
            _kind(each) in _DEPLOYED_KINDS and not self._select(each) for each in (*named, *sum(rules.layers, ()))
        )

    def _bears_on(self, file: UnreadFile, selectors: Selectors) -> bool:
        if file.is_code:
            return any(self._may_hold(file, each) for each in selectors)
        if file.shapes_imports and any(dirname(file.path) in self._folders(each) for each in selectors):
            return True
        return file.shapes_system and any(map(self._names_the_system, selectors))

    def _names_the_system(self, selector: str) -> bool:
        if kind := _kind(selector):
            return kind in _DRAWN_KINDS
        nodes = self._select(selector)
        return not nodes or any(node.kind in _DRAWN_KINDS for node in nodes)

    def _may_hold(self, file: UnreadFile, selector: str) -> bool:
        kind = _kind(selector)
        if kind in ("path", "") and self._path_test(selector.removeprefix("path:"))(file.path):
            return True
        if kind in ("path", Kind.PACKAGE):
            return False
        nodes, module = self._select(selector), self._index.node(node_id("module", file.path))
        if file.path in self._paths(selector):
            return True
        if any(node.kind in (*RUNNING_KINDS, Kind.FOLDER) for node in nodes):
            return module is None and self._lies_among(file.path, selector)
        is_open = kind not in _PLACED_KINDS and (not nodes or "*" in selector) and (bool(kind) or "/" not in selector)
        is_lost = kind == Kind.MODULE and not nodes and file.path.endswith(selector.partition(":")[2].lstrip("*"))
        return is_lost or (is_open and file.why is not WhyUnread.UNSUPPORTED)

    def _lies_among(self, path: str, selector: str) -> bool:
        """Whether the nearest folder above a path that holds any other code holds some that the selector names."""
        for folder in (*folders_of(path), ""):
            if folder in self._folders(selector):
                return True
            if any(each.member_of and f"{each.path}".startswith(f"{folder}/") for each in self._index.modules):
                return False
        return False

    def _paths_of(self, selector: str) -> set[str]:
        nodes = contents(self._index, [node.id for node in self._select(selector)])
        return {node.path for node in nodes if node.path and node.kind not in (*SYSTEM_KINDS, Kind.FOLDER)}


def _kind(selector: str) -> str:
    """The kind that a selector starts with, `path`, or nothing."""
    prefix, colon, _ = selector.partition(":")
    return prefix if colon and prefix in (*Kind, "path") else ""
