"""The log's promises: duplicates, reordering, turns, subagents, authorship and bounds."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphlin.core.activity.events import hints
from graphlin.core.activity.log import MAX_CALL_BYTES, SILENCE_SECONDS, ActivityLog
from graphlin.core.hosts import observe
from graphlin.model.wire import converter


def claude(event, session="s", **fields):
    payload = {"hook_event_name": event, "session_id": session, "prompt_id": "p", "cwd": "/p", **fields}
    return observe("claude", "/p", ["/p"], json.dumps(payload).encode()).get("/p", [])


def edit(event, call="1", path="a.py", **fields):
    return claude(event, tool_name="Edit", tool_input={"file_path": path}, tool_use_id=call, **fields)


def shell(event, **fields):
    return claude(event, tool_name="Bash", tool_input={"command": "make"}, tool_use_id="sh", **fields)


def batch(reply):
    call = {"tool_name": "Edit", "tool_input": {"file_path": "a.py"}, "tool_use_id": "1", "tool_response": reply}
    return claude("PostToolBatch", tool_calls=[call])


def folded(*deliveries):
    log = ActivityLog()
    for now, events in enumerate(deliveries, 1):
        log.apply(events, now, 0)
    return log


def outcomes(log):
    return [call.outcome for call in log.snapshot().calls]


def authored(log):
    return [call.revisions for call in log.snapshot().calls]


LIFE = [edit("PreToolUse"), edit("PostToolUse"), batch("<tool_use_error> in a file's text"), claude("Stop")]


@given(st.permutations(LIFE * 2))
def test_any_order_and_repetition_gives_one_call_with_the_stated_outcome(deliveries):
    assert outcomes(folded(*deliveries)) == ["succeeded"]


@given(st.permutations([*LIFE, shell("PreToolUse", agent_id="sub"), claude("SessionEnd"), claude("Nonsense")]))
def test_the_updates_add_up_to_the_snapshot(deliveries):
    log, seen = ActivityLog(), {}
    for now, events in enumerate(deliveries):
        if update := log.apply(events, now, 0):
            seen |= {record.id: record for record in (*update.agents, *update.turns, *update.calls)}
    whole = log.snapshot()
    assert set(seen.values()) == {*whole.agents, *whole.turns, *whole.calls}
    assert whole.unknown_events == 1


def test_a_repeated_event_changes_nothing():
    assert folded(edit("PreToolUse")).apply(edit("PreToolUse"), 9, 0) is None


def test_a_start_asks_for_no_look_at_the_files_but_an_end_does():
    assert hints(edit("PreToolUse")) == hints(shell("PreToolUse")) == ((), False)
    assert hints(edit("PostToolUse")) == (("a.py",), False)
    assert hints(shell("PostToolUseFailure")) == hints(claude("Stop")) == ((), True)


def test_stop_closes_the_turn_but_neither_the_session_nor_a_subagents_call():
    log = folded(edit("PreToolUse"), edit("PreToolUse", "2", agent_id="sub", agent_type="Explore"), claude("Stop"))
    main, sub = log.snapshot().agents
    assert outcomes(log) == ["unresolved", "pending"]
    assert (main.ended_at, sub.parent, sub.label) == (None, main.id, "Explore")

    log.apply(claude("SessionEnd"), 9, 0)
    assert outcomes(log) == ["unresolved", "unresolved"]
    assert [agent.ended_at for agent in log.snapshot().agents] == [9, 9]


def test_a_new_prompt_closes_a_turn_that_never_stopped():
    log = folded(edit("PreToolUse"), claude("UserPromptSubmit"), claude("UserPromptSubmit", prompt_id="next"))
    assert [turn.ended_at for turn in log.snapshot().turns] == [3, None]
    assert outcomes(log) == ["unresolved"]


def test_a_turn_goes_on_after_a_refused_stop():
    log = folded(edit("PostToolUse"), claude("Stop"), edit("PreToolUse", "2"))
    assert [turn.ended_at for turn in log.snapshot().turns] == [None]


def test_the_same_ids_in_two_sessions_are_two_calls_and_no_id_is_kept():
    log = folded(edit("PreToolUse", "toolu_1", session="first"), edit("PreToolUse", "toolu_1", session="second"))
    assert len({call.agent for call in log.snapshot().calls}) == 2
    assert not any(raw in repr(log.snapshot()) for raw in ("toolu_1", "first", "second"))


def test_a_killed_agent_expires_and_wakes_if_it_speaks_again():
    log = folded(edit("PreToolUse"))
    assert log.expire(SILENCE_SECONDS) is None
    assert [call.outcome for call in log.expire(SILENCE_SECONDS + 2).calls] == ["unresolved"]
    assert [agent.ended_at for agent in log.apply(edit("PreToolUse", "2"), 9999, 0).agents] == [None]


def test_a_call_that_began_before_a_restart_ends_after_it():
    log = ActivityLog(folded(edit("PreToolUse")).snapshot())
    log.apply(edit("PostToolUse"), 5, 0)
    assert outcomes(log) == ["succeeded"]


def test_history_is_bounded_in_bytes_and_the_overflow_counted():
    log = folded(*(edit("PostToolUse", str(number), "folder/" * 120 + "a.py") for number in range(1500)))
    log.drop(2)
    whole = log.snapshot()
    assert len(converter.dumps(whole)) < MAX_CALL_BYTES * 1.05
    assert whole.trimmed_calls == 1500 - len(whole.calls) > 0
    assert whole.dropped_events == 2


def test_an_edit_authors_the_revision_that_follows_it_and_no_later_one():
    log = folded(edit("PreToolUse"), edit("PostToolUse"))
    log.refreshed(3, {"a.py"}, 7)
    log.refreshed(4, {"a.py"}, 8)
    assert authored(log) == [(7,)]


@pytest.mark.parametrize(("end", "revisions"), [("PostToolUse", (8,)), ("PostToolUseFailure", ())])
def test_the_last_revision_seen_during_an_edit_is_its_own_once_it_succeeds(end, revisions):
    log = folded(edit("PreToolUse"))
    log.refreshed(1.2, {"a.py"}, 7)
    log.refreshed(1.5, {"a.py"}, 8)
    assert authored(log) == [()]
    log.apply(edit(end), 2, 8)
    assert authored(log) == [revisions]


def test_an_edit_that_changed_nothing_does_not_claim_a_persons_later_change():
    log = folded(edit("PostToolUse"))
    log.refreshed(2, set(), None)
    log.refreshed(3, {"a.py"}, 7)
    assert authored(log) == [()]


@pytest.mark.parametrize(
    ("rival", "changed"),
    [
        (edit("PreToolUse", session="other"), {"a.py"}),
        (shell("PreToolUse", session="other"), {"a.py"}),
        (shell("PostToolUse"), {"a.py"}),
        ([], {"a.py", "unnamed.py"}),
    ],
)
def test_a_raced_change_has_no_author(rival, changed):
    log = folded(rival, edit("PostToolUse"))
    log.refreshed(3, changed, 7)
    assert not any(authored(log))


def test_another_agents_edit_of_another_file_is_no_race():
    log = folded(edit("PreToolUse", path="b.py", session="other"), edit("PostToolUse"))
    log.refreshed(3, {"a.py"}, 7)
    assert authored(log) == [(), (7,)]
