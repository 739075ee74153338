"""The event by which each host lets a hook refuse its agent's stop."""

import json

STOP_EVENTS = {"claude": "Stop", "codex": "Stop", "gemini": "AfterAgent", "hermes": "pre_verify"}
ANSWER_WITHIN_S = 45
HOST_WAITS_S = 60


def read_stop(host: str, payload: bytes) -> dict[str, object] | None:
    """What the daemon is asked, or None for another event."""
    fields = json.loads(payload.decode("utf-8-sig", errors="replace"))
    if not isinstance(fields, dict) or fields.get("hook_event_name") != STOP_EVENTS[host]:
        return None
    extra = fields.get("extra")
    is_repeat = fields.get("stop_hook_active") or (isinstance(extra, dict) and extra.get("attempt"))
    return {"host": host, "session": str(fields.get("session_id") or ""), "is_repeat": bool(is_repeat)}
