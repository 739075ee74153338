"""Reads a Python project's name, and the folders that its configuration puts on the import path."""

import re
from collections.abc import Iterator
from posixpath import dirname

from graphlin.core.facts.formats import parse_toml
from graphlin.core.facts.manifests import Manifest, manifest_reader
from graphlin.core.facts.readers import Reader, ReaderResult, within

ROOTS = "python-roots"
_ROOT_KEYS = (
    "tool.setuptools.packages.find.where",
    "tool.setuptools.package-dir.",
    "tool.poetry.packages.from",
    "tool.hatch.build.sources",
    "tool.hatch.build.targets.wheel.sources",
    "tool.pdm.build.package-dir",
    "tool.maturin.python-source",
    "tool.uv.build-backend.module-root",
    "tool.pytest.ini_options.pythonpath",
    "tool.pytest.pythonpath",
    "tool.pyright.extraPaths",
    "tool.mypy.mypy_path",
)
_SETUP_ROOT = re.compile(r"""(?:\bwhere\s*=\s*|package_dir\s*=\s*(?:\{\s*(?:""|'')\s*:|=)\s*)["']?([\w./-]+)""")


def _read_roots(path: str, text: str) -> ReaderResult[None]:
    declared = _strings_at(text, _ROOT_KEYS) if path.endswith(".toml") else _SETUP_ROOT.findall(text)
    roots = {within(dirname(path), root) for root in (".", "src", *declared)}
    return ReaderResult(None, tuple((ROOTS, root) for root in sorted(roots)))


def _describe(path: str, text: str) -> Manifest:
    document = parse_toml(text)
    tables = (_table(document, keys.split(".")) for keys in ("tool.poetry.scripts", "project.scripts"))
    is_library = any(":: Libraries" in each for each in _strings_at(text, ("project.classifiers",)))
    return Manifest(
        next(iter(_strings_at(text, ("project.name", "tool.poetry.name"))), ""),
        built_in=tuple(_table(document, ["tool", "uv", "sources"])),
        commands={name: it for table in tables for name, it in table.items() if isinstance(it, str) and not is_library},
    )


def _table(value: object, keys: list[str]) -> dict[str, object]:
    if not isinstance(value, dict):
        return {}
    return _table(value.get(keys[0]), keys[1:]) if keys else value


def _strings_at(toml: str, dotted_keys: tuple[str, ...]) -> list[str]:
    return [each for key in dotted_keys for each in _strings(parse_toml(toml), key.split("."))]


def _strings(value: object, keys: list[str]) -> Iterator[str]:
    if isinstance(value, list):
        for item in value:
            yield from _strings(item, keys)
    elif isinstance(value, dict) and keys:
        yield from _strings(value.get(keys[0]), keys[1:])
    elif isinstance(value, str) and not keys:
        yield value


READERS = (
    Reader("python", re.compile(r"(^|/)(pyproject\.toml|setup\.(py|cfg))$"), _read_roots, takes_code=True, shape=None),
    manifest_reader(r"pyproject\.toml", _describe),
)
