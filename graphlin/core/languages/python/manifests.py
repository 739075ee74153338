"""Reads a Python project's name, and the folders that its configuration puts on the import path."""

import re
from collections.abc import Iterator
from posixpath import dirname
from zlib import crc32

from graphlin.core.facts.formats import parse_toml
from graphlin.core.facts.manifests import PYTHON_ROOTS, Manifest, manifest_reader
from graphlin.core.facts.readers import Reader, ReaderResult, within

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
_PYTEST_ROOTS = re.compile(r"^python_?paths? *=(.*(?:\n[ \t]+.*)*)", re.MULTILINE)
_REQUIRED = re.compile(r"""(?:^[ \t]*|["'])([A-Za-z][\w.-]*+)(?= *(?:[=<>~!;@#[]|["']\s*[],]|$))""", re.MULTILINE)
_PROJECT_FILES = r"pyproject\.toml|setup\.(py|cfg)"
_ROOT_FILES = re.compile(rf"(^|/)({_PROJECT_FILES}|(pytest|tox)\.ini)$")
_REQUIREMENT_FILES = re.compile(rf"(^|/)({_PROJECT_FILES}|Pipfile|requirements([\w.-]*|/[\w.-]+)\.(txt|in))$")


def _read_roots(path: str, text: str) -> ReaderResult[None]:
    declared = _strings_at(text, _ROOT_KEYS) if path.endswith(".toml") else _SETUP_ROOT.findall(text)
    declared += _PYTEST_ROOTS.findall(text) if path.endswith((".ini", ".cfg")) else []
    roots = {within(dirname(path), root) for each in (".", "src", *declared) for root in each.split()}
    return ReaderResult(None, tuple((PYTHON_ROOTS, root) for root in sorted(roots)))


def _read_requirements(path: str, text: str) -> ReaderResult[None]:
    """Note each word that may name a dependency. One too many only leaves a package undoubted."""
    return ReaderResult(None, tuple((key, "") for key in sorted(set(map(requirement_key, _REQUIRED.findall(text))))))


def requirement_key(name: str) -> str:
    """The key for looking up whether the project declares a dependency that is likely to be imported by this name."""
    plain = re.sub(r"^(python|django|py)[-_]?(?=\w)|[-_](python|py|binary)$|[-_.]", "", name.lower())
    return f"py-requirement:{crc32(plain.encode())}"  # Keys are cached; strings are not.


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
    Reader("python", _ROOT_FILES, _read_roots, takes_code=True, shape=None),
    Reader("requirements", _REQUIREMENT_FILES, _read_requirements, takes_code=True, shape=None),
    manifest_reader(r"pyproject\.toml", _describe),
)
