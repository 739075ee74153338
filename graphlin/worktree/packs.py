"""Reads the rule packs that a project's `graphlin.toml` names."""

from collections.abc import Iterable
from pathlib import Path
from posixpath import normpath

from graphlin.core.config import MAX_CONFIG_BYTES, refusal
from graphlin.core.privacy import is_credential_file, redact
from graphlin.core.text import decode_text
from graphlin.worktree.files import FileReader, Missing, NeverRead, Unavailable
from graphlin.worktree.listing import compile_patterns
from graphlin.worktree.revision import FilesAt

MAX_PACKS = 200


def read_packs(root: Path, patterns: Iterable[str]) -> dict[str, str]:
    """Each pack's redacted text by its path, in the order of the patterns."""
    paths = dict.fromkeys(path for pattern in patterns for path in _matching(root, pattern))
    if len(paths) > MAX_PACKS:
        raise refusal(f"names over {MAX_PACKS} packs; narrow the patterns in `packs`")
    return {path: _read(FileReader(root), path) for path in paths}


def committed_packs(files: FilesAt, patterns: Iterable[str]) -> dict[str, str]:
    """Read the project's own rule packs as they were at a git commit, giving each one's redacted text by its path."""
    tomls = sorted(path for path in files.paths if path.endswith(".toml"))
    files.preload(tomls, MAX_CONFIG_BYTES)
    specs = (compile_patterns([f"/{normpath(pattern)}"]) for pattern in patterns)
    return {path: _read(files, path) for spec in specs for path in spec.match_files(tomls)}


def _matching(root: Path, pattern: str) -> list[str]:
    if pattern.startswith("/") or ".." in pattern.split("/") or not pattern.endswith(".toml"):
        raise refusal(f"has {pattern[:200]!r} in `packs`; name .toml files inside the project, from its root")
    try:
        paths = sorted(file.relative_to(root).as_posix() for file in root.glob(pattern))
    except ValueError as error:
        raise refusal(f"has {pattern[:200]!r} in `packs`, which is no pattern ({error}); correct it") from None
    if not paths:
        raise refusal(f"has {pattern[:200]!r} in `packs`, which matches no file; correct or remove it")
    return paths


def _read(files: FileReader, path: str) -> str:
    try:
        if is_credential_file(path):
            raise NeverRead("it may hold credentials")
        return redact(decode_text(files.read(path, MAX_CONFIG_BYTES)))
    except (Missing, Unavailable, NeverRead) as error:
        cause = f"names the pack {path}, which cannot be read ({str(error) or 'it is no plain file'})"
        raise refusal(f"{cause}; make it a plain file under 1 MB") from None
