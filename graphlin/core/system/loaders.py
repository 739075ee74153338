"""Finds the code that a file loads by a string: a worker's path, a pattern of files, or a dotted name in settings."""

import re
from collections.abc import Iterable, Iterator, Mapping
from enum import StrEnum
from posixpath import dirname

from graphlin.core.facts.expressions import MODULE, Expression, Items, Result, Text
from graphlin.core.facts.file import Call, FileFacts, Trait
from graphlin.core.facts.readers import within
from graphlin.core.link import containers
from graphlin.core.link.edges import Load
from graphlin.core.link.evaluator import Evaluator
from graphlin.core.link.nodes import folders_of
from graphlin.core.link.paths import ROOT, PathReader, from_root, modules_matching, parts_within
from graphlin.core.link.reach import arguments_of
from graphlin.core.link.resolver import Loaded
from graphlin.core.link.values import Foreign, Literal, Site, Values
from graphlin.core.system.packs.rules import FIRST, ArgumentPlace, Rule, RuleSet, matches
from graphlin.core.system.texts import StringReader

_DOTTED = re.compile(r"[A-Za-z_]\w*([.:]\w+)*")
_SLOW = re.compile(r"\)[*+{]|([*+{][^*+{]*+){3}|([?(][^?(]*+){9}")
"""Matches a regular expression with a repeated group, or with many repeats or choices."""


class LoaderArgument(StrEnum):
    """What a function that loads code is given."""

    NAME = "name"
    PATH = "path"
    URL = "url"
    FOLDER = "folder"
    CONTEXT = "context"


class LoaderFunctions(Rule):
    """A rule for the functions, such as `import_module` or `new Worker`, that load what a string names."""

    calls: tuple[str, ...]
    on: tuple[str, ...] = ("*",)
    """Patterns for all that stands before the last dot, which is empty for a global."""
    takes: LoaderArgument = LoaderArgument.NAME
    argument: ArgumentPlace = FIRST
    field: str = ""
    """The field that holds the string, where the argument is a record."""
    folders: tuple[str, ...] = (".",)
    """Where a relative path may start, within the file's folder or one above it."""


class LoadedNames(Rule):
    """A rule for settings files, in whose values a framework imports each dotted name."""

    files: tuple[str, ...] = ()
    variables: tuple[str, ...] = ()
    """Patterns for the settings that name whole modules. In the others a name must end in a module's member."""
    through: tuple[str, ...] = ()
    """The calls, such as `getenv` or `insert`, whose arguments count as a setting's value."""


def find_loads(evaluator: Evaluator, rules: RuleSet, file: FileFacts, callees: Mapping[int, Values]) -> Iterator[Load]:
    """Give all that a file loads by a string."""
    by_name, loaders, imports_by_name = rules.derived(_by_name), None, False
    for index, values in callees.items():
        call = file.calls[index]
        name = values[0].name if values and type(values[0]) is Foreign else call.name
        receiver, _, last = name.rpartition(".")
        if last in by_name and (rule := next((it for it in by_name[last] if matches(receiver, it.on)), None)):
            loaders = loaders or _Loaders(evaluator, rules, file)
            imports_by_name |= rule.takes is LoaderArgument.NAME and rule.on == ("*",)
            for loaded in loaders.of(rule, index):
                yield Load(loaded, call.owner, _constant_of(file, index), call.start_line, call.end_line)
    settings = rules.joined(LoadedNames)
    if imports_by_name or (settings.files and matches(f"/{file.path}", settings.files)):
        yield from _named_in_values(evaluator, settings, file, runs=imports_by_name)


def _by_name(rules: RuleSet) -> dict[str, list[LoaderFunctions]]:
    every = rules.all(LoaderFunctions)
    return {name: [each for each in every if name in each.calls] for rule in every for name in rule.calls}


def _constant_of(file: FileFacts, call: int) -> int | None:
    """The binding of the constant in whose value a call is written."""
    return next((at for at, each in enumerate(file.bindings) if each.constant and call in each.constant.calls), None)


def _named_in_values(evaluator: Evaluator, rule: LoadedNames, file: FileFacts, *, runs: bool) -> Iterator[Load]:
    """Give what the strings in the values of a module and its classes name, as `"shop.mail.Sender"` does."""
    resolver = evaluator.resolver(file.language)
    site = Site(file, Call(None, (), None, MODULE, 1, 1))

    def loads(values: Iterable[Expression | None], *, takes_modules: bool = False) -> Iterator[Loaded]:
        for each in parts_within(values):
            if type(each) is Text and each.value and _DOTTED.fullmatch(each.value):
                is_wanted = takes_modules or "." in each.value or ":" in each.value
                found = resolver.loaded(site, each.value) if is_wanted else ()
                yield from (it for it in found if it.members is not None or takes_modules)
            elif type(each) is Result and file.calls[each.call].name in rule.through:
                yield from loads(arguments_of(file.calls[each.call]), takes_modules=takes_modules)

    for index, binding in enumerate(file.bindings):
        if binding.owner == MODULE or file.definitions[binding.owner].traits & Trait.CLASS:
            constant = binding.constant
            takes_modules = bool(constant and rule.variables and matches(constant.name, rule.variables))
            takes_modules |= _lists_dotted_names(binding.value)
            start, end = (constant.start_line, constant.end_line) if constant else (binding.line, binding.line)
            for loaded in loads([binding.value], takes_modules=takes_modules):
                yield Load(loaded, binding.owner, index, start, end, runs)
    for index, call in enumerate(file.calls):
        if call.owner == MODULE and call.name in rule.through and _constant_of(file, index) is None:
            yield from (
                Load(it, MODULE, None, call.start_line, call.end_line, runs) for it in loads(arguments_of(call))
            )


def _lists_dotted_names(value: Expression | None) -> bool:
    items = value.items if type(value) is Items else ()
    return len(items) > 1 and all(type(each) is Text and "." in (each.value or "") for each in items)


class _Loaders:
    """Works out what each of one file's calls of a loader loads."""

    def __init__(self, evaluator: Evaluator, rules: RuleSet, file: FileFacts) -> None:
        self._evaluator, self._file = evaluator, file
        self._resolver = evaluator.resolver(file.language)
        self._paths = PathReader(evaluator, file.language)
        self._argument = StringReader(evaluator, rules).argument

    def of(self, rule: LoaderFunctions, call: int) -> Iterator[Loaded]:
        site = Site(self._file, self._file.calls[call])
        if rule.takes is LoaderArgument.URL:
            given = self._evaluator.evaluate(self._file, Result(call)) if len(site.call.arguments) > 1 else ()
        else:
            given = self._argument(site, rule.argument)
        texts = self._paths.of(self._evaluator.members.of_all(given, rule.field) if rule.field else given)
        excluded = [it for each in texts if each.startswith("!") for it in self._excluded(site, each[1:])]
        for text in texts:
            match rule.takes:
                case LoaderArgument.NAME:
                    yield from (each for each in self._resolver.loaded(site, text) if each.file not in excluded)
                case LoaderArgument.PATH | LoaderArgument.URL:
                    yield from map(Loaded, self._at_path(text, rule.folders))
                case LoaderArgument.FOLDER:
                    yield from self._resolver.loaded(site, f"{text}/*") if text.startswith(ROOT) else ()
                case LoaderArgument.CONTEXT:
                    yield from self._in_context(site, text)

    def _excluded(self, site: Site, pattern: str) -> Iterator[FileFacts]:
        pattern = f"{ROOT}/{pattern}" if pattern.startswith("**") else pattern
        return (each.file for each in self._resolver.loaded(site, pattern))

    def _at_path(self, path: str, folders: tuple[str, ...]) -> list[FileFacts]:
        """The modules at a path. A relative one is sought from the file's folder, and then from each above it."""
        if path.startswith(ROOT):
            places = [from_root(path)]
        elif "*" in (path := path.partition("?")[0]) or "." not in path.rpartition("/")[2] or ":" in path:
            return []
        else:
            homes = (*folders_of(self._file.path), "")
            places = [within(home, f"{folder}/{path}") for home in homes for folder in folders]
        patterns = (each for place in places if place for each in self._resolver.source_patterns(place))
        return next(filter(None, (modules_matching(self._evaluator.project, each) for each in patterns)), [])

    def _in_context(self, site: Site, folder: str) -> Iterator[Loaded]:
        """Follow `require.context(folder, recursive, regExp)`, whose last two arguments may be a record."""
        is_record = any(
            type(each) is Literal and containers.is_collection(each) for each in self._argument(site, ArgumentPlace(1))
        )
        is_flat = len(site.call.arguments) > 1 and not self._argument(
            site, ArgumentPlace(None if is_record else 1, ("recursive",))
        )
        written = self._paths.of(self._argument(site, ArgumentPlace(2, ("regExp",))))
        regex = _safe_regex(written[0] if written else "")
        own = {each.file for each in self._resolver.loaded(site, f"{folder}/*")}
        found = list(self._resolver.loaded(site, f"{folder}/*" if is_flat else f"{folder}/**/*"))
        top = min((dirname(each.path) for each in own or (it.file for it in found)), key=len, default="")
        for each in found:
            inner = each.file.path.removeprefix(top).lstrip("/")
            if regex and regex.search(f"./{inner}") and not (is_flat and "/" in inner):
                yield each


def _safe_regex(source: str) -> re.Pattern[str] | None:
    """Compile a project's regular expression. One that could take long to match is cut down to its file suffix."""
    if _SLOW.search(source):
        suffix = re.search(r"\\\.(\w+\??|\([\w|?]{1,40}\)\w?\??)\$$", source)
        if suffix is None:
            return None
        source = suffix[0]
    try:
        return re.compile(source)
    except (re.error, OverflowError):
        return None
