"""The folders that a Python project's own configuration puts on the import path."""

import posixpath
import re
import tomllib
from collections.abc import Iterator
from typing import Any

from graphlin.core.facts.readers import Malformed, Reader, Reading

ROOTS = "python-roots"
_SETTINGS = (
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


def _read(path: str, text: str) -> Reading[Any]:
    folder = posixpath.dirname(path)
    if path.endswith(".toml"):
        try:
            document = tomllib.loads(text)
        except tomllib.TOMLDecodeError:
            raise Malformed("malformed TOML") from None
        declared = [root for setting in _SETTINGS for root in _strings(document, setting.split("."))]
    else:
        declared = _SETUP_ROOT.findall(text)
    roots = {posixpath.normpath(posixpath.join(folder, root)) for root in (".", "src", *declared)}
    return Reading(None, tuple((ROOTS, "" if root == "." else root) for root in sorted(roots)))


def _strings(value: Any, keys: list[str]) -> Iterator[str]:
    if isinstance(value, list):
        for item in value:
            yield from _strings(item, keys)
    elif isinstance(value, dict) and keys:
        yield from _strings(value.get(keys[0]), keys[1:])
    elif isinstance(value, str) and not keys:
        yield value


MANIFESTS = Reader("python", re.compile(r"(^|/)(pyproject\.toml|setup\.(py|cfg))$"), _read, takes_code=True)
