"""From a host's hook payload to events, and from events to a record of what each agent did."""

from graphlin.core.activity.events import Event, Hints, hints
from graphlin.core.activity.log import ActivityLog

__all__ = ["ActivityLog", "Event", "Hints", "hints"]
