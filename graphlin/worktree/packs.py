"""Reads the rule packs that a project's `graphlin.toml` names."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from posixpath import basename, normpath

from graphlin.core.config import MAX_CONFIG_BYTES, Config, refusal
from graphlin.core.patterns import compile_patterns
from graphlin.core.privacy import is_credential_file, redact
from graphlin.core.text import decode_text
from graphlin.model.policy import Policy
from graphlin.worktree.files import FileReader, Missing, NeverRead, Unavailable
from graphlin.worktree.revision import FilesAt

MAX_PACKS = 200

Proposed = Mapping[str, bytes | None]
"""The contents that a patch would give some files, with None for one that it would delete."""


def read_packs(root: Path, config: Config, policy: Policy, proposed: Proposed | None = None) -> dict[str, str]:
    """Each pack's redacted text by its path, in the order of the patterns. With `read_source` off there are none."""
    proposed, patterns = proposed or {}, config.packs if policy.read_source else ()
    paths = dict.fromkeys(path for pattern in patterns for path in _matching(root, pattern, proposed))
    if len(paths) > MAX_PACKS:
        raise refusal(f"names over {MAX_PACKS} packs; narrow the patterns in `packs`")
    return {path: _read(FileReader(root), path, proposed.get(path)) for path in paths}


def committed_packs(files: FilesAt, patterns: Iterable[str]) -> dict[str, str]:
    """Read the project's own rule packs as they were at a git commit, giving each one's redacted text by its path."""
    tomls = [path for path in files.paths if path.endswith(".toml")]
    files.preload(tomls, MAX_CONFIG_BYTES)
    return {path: _read(files, path) for pattern in patterns for path in _visible(pattern, _fitting(pattern, tomls))}


def _matching(root: Path, pattern: str, proposed: Proposed) -> list[str]:
    if pattern.startswith("/") or ".." in pattern.split("/") or not pattern.endswith(".toml"):
        raise refusal(f"has {pattern[:200]!r} in `packs`; name .toml files inside the project, from its root")
    try:
        found = {file.relative_to(root).as_posix() for file in root.glob(pattern)}
        found.update(_fitting(pattern, proposed) if proposed else ())
    except ValueError as error:
        raise refusal(f"has {pattern[:200]!r} in `packs`, which is no pattern ({error}); correct it") from None
    if not (paths := _visible(pattern, (path for path in found if proposed.get(path, b"") is not None))):
        raise refusal(f"has {pattern[:200]!r} in `packs`, which matches no file; correct or remove it")
    return paths


def _fitting(pattern: str, paths: Iterable[str]) -> Iterable[str]:
    return compile_patterns([f"/{normpath(pattern)}"]).match_files(paths)


def _visible(pattern: str, paths: Iterable[str]) -> list[str]:
    """Sort a pattern's matches, without the hidden files that it does not ask for, such as an editor's locks."""
    return sorted(path for path in paths if basename(pattern).startswith(".") or not basename(path).startswith("."))


def _read(files: FileReader, path: str, content: bytes | None = None) -> str:
    try:
        if is_credential_file(path):
            raise NeverRead("it may hold credentials")
        if len(content or b"") > MAX_CONFIG_BYTES:
            raise NeverRead("too large")
        return redact(decode_text(files.read(path, MAX_CONFIG_BYTES) if content is None else content))
    except (Missing, Unavailable, NeverRead) as error:
        cause = f"names the pack {path}, which cannot be read ({str(error) or 'it is no plain file'})"
        raise refusal(f"{cause}; make it a plain file under 1 MB") from None
