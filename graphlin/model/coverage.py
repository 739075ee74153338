"""What the map does not show, so that an absence is never a silent guess."""

from collections.abc import Mapping

from attrs import field, frozen


@frozen
class FileGaps:
    """What one file left unexplained."""

    skipped: str | None = None
    """Why the file is off the map: vendored, minified, generated, too large."""
    unparsed: str | None = None
    """Why the file's content gave nothing: no parser for its language, malformed configuration."""
    damaged_lines: tuple[int, ...] = ()
    unresolved_imports: tuple[str, ...] = ()
    unresolved_calls: Mapping[str, int] = field(factory=dict)
    """Calls with an unknown receiver, counted by the name called."""


@frozen
class Coverage:
    """A project's gaps in numbers. `skipped` and `unparsed` count files by reason."""

    files: int = 0
    skipped: Mapping[str, int] = field(factory=dict)
    unparsed: Mapping[str, int] = field(factory=dict)
    damaged: int = 0
    unavailable: int = 0
    unresolved_imports: int = 0
    unresolved_calls: int = 0
