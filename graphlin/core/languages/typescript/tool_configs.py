"""Finds the import aliases in a script that configures a tool, such as `vite.config.ts`, by following its values."""

import re
from collections.abc import Iterator

from graphlin.core.facts.expressions import KEYED, Attribute, Expression, Index, Items, Record, Result, Text
from graphlin.core.facts.file import FileFacts
from graphlin.core.languages.typescript.aliases import ALIAS_KEYS, ROOT_KEYS, alias_entries, patterns_of
from graphlin.core.link import containers
from graphlin.core.link.evaluator import Evaluator
from graphlin.core.link.paths import ROOT, PathReader, from_root, parts_within
from graphlin.core.link.values import Foreign, Literal, Values

ALIAS_WORDS = re.compile(rb"[aA]lias|module(?:s|NameMapper|Paths|Directories|-resolver)\b|extraNodeModules")
"""A script with none of these sets no alias."""
_ALIAS_CALLS = ("alias", "addWebpackAlias", "addAliases", "aliasPlugin", "setAlias")


def script_aliases(evaluator: Evaluator, file: FileFacts) -> tuple[tuple[str, str], ...]:
    """The index entries for the aliases that a script sets."""
    return alias_entries(file.path, _ToolConfig(evaluator, file).patterns())


class _ToolConfig:
    """Looks for aliases wherever a script writes them, so that it need not know how the tool is given its options."""

    def __init__(self, evaluator: Evaluator, file: FileFacts) -> None:
        self._evaluator, self._file = evaluator, file
        self._paths = PathReader(evaluator, file.language)
        self._seen: set[Literal] = set()

    def patterns(self) -> Iterator[tuple[str, str]]:
        file = self._file
        written = [each.value for each in file.bindings] + [each for call in file.calls for each in call.arguments]
        written += (each for definition in file.definitions for each in definition.returns)
        for record in (each for each in parts_within(written) if type(each) is Record):
            for key, value in zip(record.keys, record.values, strict=True):
                if key in ALIAS_KEYS:
                    yield from self._table(self._values(value), is_regex=key == "moduleNameMapper")
                elif key in ROOT_KEYS and type(value) is Items and not file.path.rpartition("/")[2].startswith("nuxt"):
                    yield from (("*", f"{each}/*") for each in self._targets(self._values(value)))
        for name, stores in file.stores.items():
            for store in stores:
                base, values = store.base, self._values(file.bindings[store.binding].value)
                if name in ALIAS_KEYS:
                    yield from self._table(values)
                elif name == KEYED and type(base) is Index and self._is_table(base.base):
                    yield from self._alias(self._values(base.keys[0]), values)
                elif self._is_table(base):
                    yield from self._alias(self._values(Text(name)), values)
        for call in file.calls:
            if call.name in _ALIAS_CALLS or (call.name in ("push", "merge") and self._is_table(call.callee)):
                yield from (each for given in call.arguments for each in self._table(self._values(given)))
            elif len(call.arguments) == 2 and (call.name == "addAlias" or self._is_table(call.callee)):
                yield from self._alias(*map(self._values, call.arguments))

    def _is_table(self, expression: Expression | None) -> bool:
        """Whether an expression leads through `.alias`, as `config.resolve.alias.set("@", a).set` does."""
        if type(expression) is Result:
            return self._is_table(self._file.calls[expression.call].callee)
        return type(expression) is Attribute and (expression.name in ALIAS_KEYS or self._is_table(expression.base))

    def _table(self, tables: Values, *, is_regex: bool = False) -> Iterator[tuple[str, str]]:
        """Read `{ "@": src }`, `[{ find: "@", replacement: src }]`, or either under the key `entries`."""
        evaluator = self._evaluator
        pending = list(tables)
        for table in (each for each in pending if type(each) is Literal and each not in self._seen):
            self._seen.add(table)
            record = table.expression
            if type(record) is not Record:
                pending += containers.items(evaluator, evaluator.resolver(self._file.language), table)
                continue
            pending += (each for base in record.bases for each in evaluator.evaluate(table.file, base, table.frame))
            fields = {key: containers.field(evaluator, table, key) or () for key in record.keys if key}
            pending += fields.pop("entries", ())
            if "find" in fields:
                yield from self._alias(fields["find"], fields.get("replacement", ()))
                continue
            for name, values in fields.items():
                for target in self._targets(values):
                    yield from patterns_of(name, target, is_regex=is_regex or name.startswith("^"))

    def _alias(self, names: Values, targets: Values) -> Iterator[tuple[str, str]]:
        is_regex = any(type(each) is Foreign and each.name == "RegExp()" for each in names)
        for name in self._paths.of(names):
            for target in self._targets(targets):
                yield from patterns_of(name, target, is_regex=is_regex)

    def _targets(self, values: Values) -> Iterator[str]:
        for path in self._paths.of(values):
            if path.startswith(ROOT) and (inner := from_root(path)) is not None:
                yield f"/{inner}{'/' * (path.endswith('/') and bool(inner))}"
            elif not path.startswith((ROOT, "*")):  # To Vite, `/src` is in the app's own folder.
                yield path.lstrip("/").replace("\\1", "$1")

    def _values(self, expression: Expression | None) -> Values:
        return self._evaluator.evaluate(self._file, expression)
