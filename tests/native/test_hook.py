"""The hook delivers its payload and, whatever happens, prints nothing and exits 0."""

import contextlib
import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from graphlin.worktree.project import locate

HOOK = Path(sys.executable).with_name("graphlin-hook")
PAYLOADS = {"json": b'{"hook_event_name": "Stop"}', "empty": b"", "junk": bytes(range(256)) * 4}
HANG = 10


@pytest.fixture
def root(tmp_path, monkeypatch):
    monkeypatch.setenv("GRAPHLIN_DATA_DIR", str(tmp_path / "data"))
    folder = tmp_path.resolve() / "my prøject"
    (folder / ".git").mkdir(parents=True)
    return folder


@contextlib.contextmanager
def listening(root):
    """A socket where the daemon of this project would put it. Until someone accepts, it is a frozen daemon."""
    state_dir = locate(str(root)).state_dir
    state_dir.mkdir(parents=True)
    with socket.socket(socket.AF_UNIX) as listener:
        with contextlib.chdir(state_dir):
            listener.bind("hook.sock")
        listener.listen(1)
        listener.settimeout(HANG)
        yield listener


def run_silently(cwd, payload=b"{}", arguments=("claude",), **options):
    done = subprocess.run([HOOK, *arguments], input=payload, cwd=cwd, capture_output=True, timeout=HANG, **options)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")


def received(listener):
    with listener.accept()[0] as connection, connection.makefile("rb") as message:
        return message.read()


@pytest.mark.parametrize("kind", PAYLOADS)
def test_the_payload_arrives_unchanged_from_below_the_root(root, kind):
    below = root / "src" / "deep"
    below.mkdir(parents=True)
    with listening(root) as listener:
        run_silently(below, PAYLOADS[kind])
        assert received(listener) == b"claude\0" + os.fsencode(below) + b"\0" + PAYLOADS[kind]


def test_a_folder_outside_git_is_found_from_below_and_through_a_link(root, tmp_path):
    (root / ".git").rename(root / "src")
    (tmp_path / "link").symlink_to(root / "src")
    with listening(root) as listener:
        run_silently(tmp_path / "link")
        assert received(listener).split(b"\0")[1] == os.fsencode(root / "src")


def test_a_nested_repository_does_not_report_to_the_one_around_it(root):
    (root / "nested" / ".git").mkdir(parents=True)
    with listening(root) as listener:
        run_silently(root / "nested")
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


@pytest.mark.parametrize("spelling", [{}, {"ensure_ascii": False, "indent": 2}], ids=["escaped", "plain"])
def test_the_payloads_own_cwd_chooses_the_daemon(root, tmp_path, spelling):
    named = tmp_path.resolve() / 'a "b" \\ \t 😀'
    (named / ".git").mkdir(parents=True)
    decoys = {"tool_input": {"cwd": str(root)}, "prompt": f'"cwd": "{root}" {{\\', "key": "cwd"}
    payload = json.dumps(decoys | {"cwd": str(named / "deleted")}, **spelling).encode()
    with listening(root) as around, listening(named) as listener:
        run_silently(root, payload)
        assert received(listener).endswith(payload)
        around.setblocking(False)
        with pytest.raises(BlockingIOError):
            around.accept()


@pytest.mark.parametrize("cwd", [b'"/"', b"null", b'"\\u12"', b'"\\ud800"', b'"\\u0000"', b'"cut short\\'])
def test_a_cwd_that_leads_to_no_daemon_leaves_the_hooks_own_folder(root, cwd):
    with listening(root) as listener:
        run_silently(root, b'{"cwd": ' + cwd)
        assert received(listener).endswith(cwd)


@pytest.mark.parametrize(
    "environment",
    [
        {"GRAPHLIN_DATA_DIR": "{scratch}/" + "long" * 60},
        {"GRAPHLIN_DATA_DIR": "~/chosen"},
        {"GRAPHLIN_DATA_DIR": ""},
        {"XDG_STATE_HOME": "{scratch}/state"},
        {"XDG_STATE_HOME": "relative"},
        {},
    ],
    ids=["past a socket's length", "tilde", "empty", "xdg", "relative xdg", "home"],
)
def test_the_hook_and_the_daemon_agree_on_the_data_folder(root, tmp_path, monkeypatch, environment):
    monkeypatch.chdir(root)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.delenv("GRAPHLIN_DATA_DIR")
    monkeypatch.delenv("XDG_STATE_HOME", raising=False)
    for name, value in environment.items():
        monkeypatch.setenv(name, value.format(scratch=tmp_path))
    with listening(root) as listener:
        run_silently(root)
        assert received(listener).endswith(b"\0{}")


@pytest.mark.parametrize("daemon", ["absent", "dead", "frozen"])
@pytest.mark.parametrize("kind", [*PAYLOADS, "50 MB"])
def test_silent_whatever_the_daemon_and_the_input(root, daemon, kind):
    with contextlib.nullcontext() if daemon == "absent" else listening(root) as listener:
        if daemon == "dead":
            listener.close()
        run_silently(root, b"x" * 50_000_000 if kind == "50 MB" else PAYLOADS[kind])


def test_silent_when_a_frozen_daemon_has_a_full_backlog(root):
    with listening(root):
        for _ in range(4):
            run_silently(root)


@pytest.mark.parametrize("arguments", [(), ("--help",), (b"\xff", "extra")])
def test_silent_whatever_the_arguments(root, arguments):
    run_silently(root, arguments=arguments)


def test_silent_in_a_deleted_folder(root):
    (root / "gone").mkdir()
    run_silently(root / "gone", preexec_fn=lambda: os.rmdir(root / "gone"))


def test_gives_up_on_input_that_never_ends(root):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([HOOK, "claude"], cwd=root, **pipes) as hook:
        assert (hook.wait(HANG), hook.stdout.read(), hook.stderr.read()) == (0, b"", b"")
