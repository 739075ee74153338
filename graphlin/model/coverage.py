"""Counts of what Graphlin could not read or resolve, so that users can see what the map is missing."""

from collections.abc import Mapping

from attrs import field, frozen

WORK_LIMIT = "too much work for a file of its size, so it is only partly on the map"


@frozen
class FileGaps:
    """What Graphlin could not read or resolve in one file."""

    skipped: str | None = None
    """Why the file is off the map: vendored, minified, generated, too large."""
    unparsed: str | None = None
    """Why the file's content gave nothing: no parser for its language, malformed configuration."""
    damaged_lines: tuple[int, ...] = ()
    unresolved_imports: tuple[str, ...] = ()
    unresolved_calls: Mapping[str, int] = field(factory=dict)
    """Calls with an unknown receiver, counted by the name called."""
    limits: tuple[str, ...] = ()
    """The limits that the file exceeded. Each but `WORK_LIMIT` costs only some detail of one value."""
    unresolved_callers: Mapping[str, tuple[str, ...]] = field(factory=dict)
    """For each unresolved name that a method of the project bears, the functions here that call it."""

    @property
    def is_unfinished(self) -> bool:
        """Whether the file's budget of work ran out, so that any of its edges may be missing."""
        return WORK_LIMIT in self.limits

    @property
    def is_read(self) -> bool:
        """Whether all of the file was looked at."""
        return not (self.skipped or self.unparsed or self.damaged_lines or self.is_unfinished)


@frozen
class Coverage:
    """The gaps of a whole project, as totals. `skipped`, `unparsed` and `limited` count files by reason."""

    files: int = 0
    skipped: Mapping[str, int] = field(factory=dict)
    unparsed: Mapping[str, int] = field(factory=dict)
    damaged: int = 0
    unavailable: int = 0
    unresolved_imports: int = 0
    unresolved_calls: int = 0
    limited: Mapping[str, int] = field(factory=dict)
