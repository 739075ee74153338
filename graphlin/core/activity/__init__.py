"""Records what each coding agent did, from the events that its hooks report."""

from graphlin.core.activity.events import Event, RefreshHints, hints
from graphlin.core.activity.log import ActivityLog

__all__ = ["ActivityLog", "Event", "RefreshHints", "hints"]
