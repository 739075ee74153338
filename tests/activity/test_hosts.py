"""Each host's payloads, in the shapes that it sends or documents."""

import json
import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graphlin.core.activity.log import ActivityLog
from graphlin.core.activity.shell import classify_command
from graphlin.core.hosts import HOSTS, observe
from graphlin.model.wire import converter

HOOKS = {name: list(host.hooks) for name, host in HOSTS.items()}
PATCH = "*** Begin Patch\n*** Update File: a.py\n*** Move to: b.py\n@@\n+*** Add File: no\n*** Delete File: /p/c.py\n"


def folded(host, *payloads):
    log = ActivityLog()
    for step, payload in enumerate(payloads):
        routed = observe(host, "/p", ["/p"], json.dumps({"session_id": "s", **payload}).encode())
        log.apply(routed.get("/p", ()), step / 100, 0)
    return log.snapshot()


def calls(host, *payloads):
    activity = folded(host, *payloads)
    assert activity.unknown_events == 0
    return [(call.category, call.paths, call.outcome) for call in activity.calls]


def tool(event, name, arguments, **fields):
    return {"hook_event_name": event, "tool_name": name, "tool_input": arguments, **fields}


@pytest.mark.parametrize(
    ("reply", "outcome"),
    [
        ("Claude requested permissions to write to /p/a.py, but you haven't granted it yet.", "denied"),
        ("The user doesn't want to proceed with this tool use.", "denied"),
        ("<tool_use_error>String to replace not found in file.</tool_use_error>", "failed"),
        ("Something new", "unresolved"),
    ],
)
def test_claude_tells_some_outcomes_only_in_the_batch(reply, outcome):
    call = {"tool_name": "Write", "tool_input": {"file_path": "a.py"}, "tool_use_id": "1", "tool_response": reply}
    assert calls("claude", {"hook_event_name": "PostToolBatch", "tool_calls": [call]}) == [("edit", ("a.py",), outcome)]


def test_claude_interrupted_call():
    failure = tool("PostToolUseFailure", "Bash", {"command": "make"}, tool_use_id="1", is_interrupt=True)
    assert calls("claude", failure) == [("shell", (), "interrupted")]


def test_paths_count_from_where_the_command_began():
    command = {"command": "cd src && cat a.py"}
    start = tool("PreToolUse", "Bash", command, tool_use_id="1", cwd="/p")
    end = tool("PostToolUse", "Bash", command, tool_use_id="1", cwd="/p/src")
    assert calls("claude", start, end) == calls("claude", end, start) == [("read", ("src/a.py",), "succeeded")]


@pytest.mark.parametrize("path", ["/etc/passwd", "../other/a.py", "/p-other/a.py", "~/a.py", "a\0b", "\ud800"])
def test_a_path_outside_the_project_is_dropped(path):
    assert calls("claude", tool("PreToolUse", "Read", {"file_path": path})) == [("read", (), "pending")]


def test_a_project_reached_through_a_link_is_recognised(tmp_path):
    (tmp_path / "link").symlink_to(tmp_path / "real")
    root = str(tmp_path.resolve() / "real")
    payload = json.dumps(tool("PreToolUse", "Read", {"file_path": f"{tmp_path}/link/a.py"})).encode()
    assert observe("claude", root, [root], payload, os.path.realpath)[root][0].paths == ("a.py",)


def test_codex_patch_names_every_file_once_even_through_the_shell():
    by_shell = tool("PreToolUse", "Bash", {"command": f"apply_patch <<'EOF'\n{PATCH}EOF"}, tool_use_id="1")
    end = tool("PostToolUse", "apply_patch", {"command": PATCH}, tool_use_id="2", tool_response="Exit code: 0\n")
    assert calls("codex", by_shell, end) == [("edit", ("a.py", "b.py", "c.py"), "succeeded")]


@pytest.mark.parametrize(
    ("command", "reply", "call"),
    [
        ("cat a.py", "x = 1\n", ("read", ("a.py",), "succeeded")),
        ("cat a.py", "cat: a.py: No such file or directory\n", ("read", ("a.py",), "failed")),
        ("make", "", ("shell", (), "unresolved")),
    ],
)
def test_codex_gives_no_exit_code_so_none_is_made_up(command, reply, call):
    assert calls("codex", tool("PostToolUse", "Bash", {"command": command}, tool_response=reply)) == [call]


def test_gemini_tells_a_repeated_call_from_a_repeated_delivery():
    events = [
        tool(name, "read_file", {"file_path": "a.py"}, timestamp=str(time), tool_response={})
        for time, name in enumerate(["BeforeTool", "AfterTool"] * 2)
    ]
    assert calls("gemini", *events, *events) == [("read", ("a.py",), "succeeded")] * 2


def test_gemini_call_without_an_end_does_not_take_the_next_turns():
    start, end = (tool(name, "replace", {"file_path": "a.py"}) for name in ("BeforeTool", "AfterTool"))
    outcomes = [outcome for *_, outcome in calls("gemini", start, {"hook_event_name": "AfterAgent"}, start, end)]
    assert outcomes == ["unresolved", "succeeded"]


@pytest.mark.parametrize(
    ("reply", "outcome"),
    [
        ("Output: boom\nExit Code: 3\nProcess Group PGID: 7", "failed"),
        ("Output: log\nExit Code: 3\nand it went on\nProcess Group PGID: 7", "succeeded"),
    ],
)
def test_gemini_exit_code_is_read_from_the_status_lines(reply, outcome):
    end = tool("AfterTool", "run_shell_command", {"command": "make"}, tool_response={"llmContent": reply})
    assert calls("gemini", end) == [("shell", (), outcome)]


def test_hermes_subagent_joins_its_parents_session():
    link = {"hook_event_name": "subagent_start", "extra": {"child_session_id": "child"}}
    work = tool(
        "post_tool_call", "patch", {"mode": "patch", "patch": PATCH}, session_id="child", extra={"status": "ok"}
    )
    activity = folded("hermes", link, work, {"hook_event_name": "on_session_end"})
    parent, child = activity.agents
    assert (child.parent, parent.ended_at) == (parent.id, None)
    assert [(call.session, call.agent, len(call.paths)) for call in activity.calls] == [(parent.session, child.id, 3)]


@pytest.mark.parametrize("names", [("preToolUse", "postToolUse", "stop"), ("PreToolUse", "PostToolUse", "Stop")])
def test_kiro_documented_payloads(names):
    before, after, stop = names
    read = {"operations": [{"mode": "Line", "path": "/p/a.py"}, {"mode": "Line", "path": "b.py"}]}
    assert calls(
        "kiro",
        {"hook_event_name": "agentSpawn"},
        {"hook_event_name": "userPromptSubmit", "prompt": "Go"},
        tool(before, "fs_read", read),
        tool(after, "fs_read", read, tool_response={"success": True, "result": ["text"]}),
        tool(after, "shell", {"command": "make"}, tool_response={"success": True, "result": [{"exit_status": "2"}]}),
        tool(before, "write", {"command": "create", "path": "c.py"}),
        {"hook_event_name": stop},
    ) == [("read", ("a.py", "b.py"), "succeeded"), ("shell", (), "failed"), ("edit", ("c.py",), "unresolved")]


@pytest.mark.parametrize("sends_input", [(), ("PreToolUse",), ("PreToolUse", "PostToolUse")])
@pytest.mark.parametrize(
    ("name", "reply", "expected"),
    [
        ("fs_write", "Created the my app/a.py file.", ("edit", ("my app/a.py",), "succeeded")),
        ("fs_append", "Appended the text to the /p/my app/a.py file.\n", ("edit", ("my app/a.py",), "succeeded")),
        ("str_replace", "Replaced text in my app/a.py (2 occurrences)", ("edit", ("my app/a.py",), "succeeded")),
        ("execute_bash", "Output:\nExit Code: 0\n\nExit Code: 2", ("shell", (), "failed")),
        ("execute_bash", "Output:\nError: none\n\nExit Code: 0", ("shell", (), "succeeded")),
    ],
)
def test_kiros_ide_answers_in_plain_text_and_may_leave_out_the_input(sends_input, name, reply, expected):
    given = {"command": "make"} if name == "execute_bash" else {"path": "my app/a.py"}
    before, after = (
        tool(event, name, given if event in sends_input else {}) for event in ("PreToolUse", "PostToolUse")
    )
    assert calls("kiro", before, after | {"tool_response": reply}, {"hook_event_name": "Stop"}) == [expected]


def test_an_edit_in_kiros_ide_succeeds_only_if_its_text_says_so():
    replies = ["Caught an error while replacing string", "Something new", "Replaced text in a", "Replaced text in b"]
    ends = [tool("PostToolUse", "str_replace", {}, tool_response=reply) for reply in replies]
    start = tool("PreToolUse", "str_replace", {})
    outcomes = [outcome for _, _, outcome in calls("kiro", start, ends[0], start, *ends[1:])]
    assert outcomes == ["failed", "unresolved", "succeeded", "succeeded"]


@pytest.mark.parametrize(
    ("command", "category", "paths"),
    [
        ("sed -n '1,80p' 'my file.py'", "read", ("my file.py",)),
        ("nl -ba a.py | sed -n 1,20p && head -n 5 b.py 2>/dev/null", "read", ("a.py", "b.py")),
        ("rg -n 'a|b' src", "search", ("src",)),
        ("grep -A 3 pattern src", "search", ()),
        ("find src -name '*.py'", "search", ("src",)),
        ("find src -delete", "shell", ()),
        ("sed -i s/a/b/ a.py", "shell", ()),
        ("cat a.py > b.py", "shell", ()),
        ("cat a.py; rm a.py", "shell", ()),
        ("cat a.py\nrm a.py", "shell", ()),
        ("cat a#; rm b", "shell", ()),
        ("cat $(rm a.py)", "shell", ()),
        ("cat 'open", "shell", ()),
    ],
)
def test_only_a_command_that_cannot_write_counts_as_a_read_or_search(command, category, paths):
    assert classify_command(command) == (category, paths)


@pytest.mark.parametrize("payload", [b"", b"\xff\x00", b"[]", b'{"hook_event_name": "New"}', b"[" * 100_000], ids=len)
@pytest.mark.parametrize("host", [*HOOKS, "another"])
def test_junk_is_counted(host, payload):
    assert ActivityLog().apply(observe(host, "/p", ["/p"], payload)["/p"], 0, 0).unknown_events == 1


PRIVATE = "what the user typed"
KEYS = st.sampled_from(
    [
        "file_path",
        "path",
        "command",
        "operations",
        "patch",
        "mode",
        "status",
        "result",
        "error",
        "exit_code",
        "child_session_id",
        "tool_call_id",
    ]
)
TEXT = st.text(st.characters(), max_size=8) | st.sampled_from(["a.py", "cat a.py", PATCH, "patch", "ok", "s", "{}"])
JSON = st.recursive(
    st.none() | st.booleans() | st.floats() | TEXT,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=4,
)
TOOLS = st.sampled_from(["Bash", "Edit", "apply_patch", "read_file", "patch", "terminal", "fs_read", "\ud800", 3])
OPTIONAL = ["cwd", "session_id", "agent_id", "agent_type", "tool_input", "tool_response", "tool_calls", "extra"]


@pytest.mark.parametrize("host", HOOKS)
@settings(max_examples=40, deadline=None)
@given(data=st.data())
def test_no_payload_breaks_the_log_or_leaves_its_prose_there(host, data):
    required = {"hook_event_name": st.sampled_from(HOOKS[host]), "tool_name": TOOLS, "prompt": st.just(PRIVATE)}
    payloads = st.fixed_dictionaries(required, optional=dict.fromkeys(OPTIONAL, JSON))
    activity = folded(host, *data.draw(st.lists(payloads, max_size=4)))
    assert PRIVATE.encode() not in converter.dumps(activity)
    assert {call.agent for call in activity.calls} <= {agent.id for agent in activity.agents}
    assert not any(path.startswith(("/", "../")) for call in activity.calls for path in call.paths)
