"""Decides which tool calls wrote a revision. A change has an author only if a call names its file and none raced it."""

from collections.abc import Collection, Iterable

from graphlin.model.activity import CallOutcome, Category, ToolCall

_WROTE_NOTHING = (CallOutcome.FAILED, CallOutcome.DENIED)


def may_write(call: ToolCall) -> bool:
    if call.category is Category.SHELL:
        return call.outcome is not CallOutcome.DENIED
    return call.category is Category.EDIT and call.outcome not in _WROTE_NOTHING


def authors(recent: Iterable[ToolCall], changed: Collection[str]) -> list[ToolCall]:
    """Pick the calls that changed the files from those since the last read. After a shell call, none is certain."""
    writers = [call for call in recent if may_write(call)]
    if any(call.category is Category.SHELL for call in writers):
        return []
    named = [call for call in writers if any(path in changed for path in call.paths)]
    covered = {path for call in named for path in call.paths}.issuperset(changed)
    return named if covered and len({call.agent for call in named}) == 1 else []
