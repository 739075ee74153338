"""What a patch writes, and what it refuses to."""

import errno
import os
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256

import pytest

from graphlin.model.errors import UserError
from graphlin.workspace.tasks import patching
from graphlin.worktree import editable
from graphlin.worktree.swap import Swap
from tests.govern.shop import LAYERS, PRICE, UPWARD, edit
from tests.support.project import obey_file_modes

NOTE = edit("notes.txt", "one", "two")
BREACH = edit("domain/price.py", "def total", f"{UPWARD}def total")


def refused(bench, token, *edits, cause):
    before = bench.files()
    with pytest.raises(UserError, match=cause):
        bench.patch(token, *edits)
    assert bench.files() == before


def test_a_patch_edits_creates_and_deletes_and_leaves_a_receipt_of_hashes(shop, bench):
    (shop.root / "domain/price.py").chmod(0o750)
    token, before = bench.open("domain/price.py", "notes.txt"), bench.files()
    edits = [edit("domain/price.py", "sum", "max"), edit("a/b/c.py", "", "x = 'unusual', 1\n")]
    done = bench.patch(token, *edits, {"path": "notes.txt", "delete": True})
    price = PRICE.replace("sum", "max").encode()
    del before["notes.txt"]
    assert bench.files() == before | {
        "domain/price.py": price,
        "a": None,
        "a/b": None,
        "a/b/c.py": b"x = 'unusual', 1\n",
    }
    assert (shop.root / "domain/price.py").stat().st_mode & 0o7777 == 0o750
    assert [(file["before"], file["after"]) for file in done["receipt"]["files"]] == [
        (sha256(PRICE.encode()).hexdigest(), sha256(price).hexdigest()),
        (None, sha256(b"x = 'unusual', 1\n").hexdigest()),
        (sha256(b"one\n").hexdigest(), None),
    ]
    assert b"unusual" not in shop.stored_bytes()
    bench.patch(done["token"], edit("a/b/c.py", "1", "2"))
    assert (bench.task()["stage"], len(bench.task()["receipts"])) == ("patching", 2)


def test_a_file_that_was_only_read_refuses_the_patch_when_it_changes_or_goes(shop, bench):
    token = bench.open("notes.txt", "api/view.py", "domain/price.py")
    shop.write({"api/view.py": None, "domain/price.py": PRICE + "\n"})
    refused(bench, token, NOTE, cause="read: api/view.py, domain/price.py;")
    again = bench.act("read", id="T1", paths=["api/view.py"])
    assert again["changed"] == ["domain/price.py"]
    refused(bench, again["token"], NOTE, cause="read: domain/price.py;")
    bench.patch(bench.act("read", id="T1", paths=["domain/price.py"])["token"], NOTE)


def test_a_patch_needs_a_token_that_covers_its_files_and_hunks_that_all_match(bench):
    token = bench.open("notes.txt", "api/view.py")
    refused(bench, "", NOTE, cause="token is unknown")
    refused(bench, token.replace("T1", bench.open().partition("-")[0]), NOTE, cause="token is unknown")
    refused(bench, token, edit("domain/price.py", "sum", "max"), cause="does not cover domain/price.py")
    refused(bench, token, NOTE, edit("api/view.py", "absent", ""), cause="does not match api/view.py")
    refused(bench, token, edit("notes.txt", "one", "one"), cause="changes nothing")
    refused(bench, token, NOTE, edit("notes.txt/x", "", "x"), cause="could not be written")
    refused(bench, token, NOTE, edit("new", "", "x"), edit("new/x", "", "x"), cause="nothing|could not|Changed")


def test_a_patch_that_would_break_a_rule_is_refused_even_after_loosening_it(shop, bench):
    shop.write({"domain/old.py": UPWARD})
    token = bench.open("domain/price.py", "graphlin.toml", "notes.txt")
    refused(bench, token, BREACH, cause="domain/price.py:1: domain/price.py depends on api/view.py")
    refused(bench, token, edit("domain/new.py", "", UPWARD), cause="domain/new.py:1")
    refused(bench, token, edit("graphlin.toml", "layers", "layer"), cause="unknown key")
    token = bench.patch(token, NOTE, edit("graphlin.toml", LAYERS, ""))["token"]
    refused(bench, token, BREACH, cause="stood when T1 was opened")


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("../beside.txt", "outside the worktree"),
        ("out/beside.txt", "outside the worktree"),
        ("dangling", "outside the worktree"),
        (".git/hooks/pre-commit", r"in \.git"),
        ("domain/.GIT/x", r"in \.git"),
        ("hooks/pre-commit", r"in \.git"),
        (".env", "credential"),
        ("harmless", "credential"),
        ("server.pem", "credential"),
        ("own/main.py", "own install"),
        ("domain", "not a file"),
        ("loop", "cannot be read"),
        ("a\0b", "not a usable path"),
    ],
)
def test_some_places_are_never_written_by_any_name(shop, bench, monkeypatch, path, cause):
    links = {"out": "..", "dangling": "../new", "hooks": ".git/hooks", "harmless": ".env", "server.pem": "new"}
    for name, target in (links | {"loop": "loop"}).items():
        (shop.root / name).symlink_to(target)
    monkeypatch.setattr(editable, "_PACKAGE", shop.root / "own")
    refused(bench, bench.open(), edit(path, "", "x"), cause=cause)
    assert not (shop.root / path.replace("\0", "")).is_file()


def test_a_link_within_the_worktree_stays_a_link_and_a_hard_link_is_left_alone(shop, bench):
    (shop.root / "alias").symlink_to("notes.txt")
    os.link(shop.root / "api/view.py", shop.root / "twin")
    token = bench.open("alias", "twin")
    refused(bench, token, {"path": "alias", "delete": True}, cause="symbolic link")
    refused(bench, token, edit("twin", "show", "draw"), cause="hard links")
    bench.patch(token, edit("alias", "one", "two"), edit(str(shop.root / "notes.txt"), "two", "three"))
    assert (shop.root / "alias").is_symlink()
    assert (shop.root / "notes.txt").read_text() == "three\n"


@pytest.mark.parametrize("call", ["fsync", "replace"])
def test_a_disk_that_fails_at_any_point_leaves_all_or_none(shop, bench, monkeypatch, call):
    token, before, real = bench.open("notes.txt", "domain/price.py"), bench.files(), getattr(os, call)
    edits = (NOTE, edit("a/b.txt", "", "b"), edit("domain/price.py", "sum", "max"))
    for failing in range(20):
        calls = iter(range(99))

        def fail_once(*arguments, calls=calls, failing=failing):
            if next(calls) == failing:
                raise OSError(errno.ENOSPC, "No space left on device")
            return real(*arguments)

        monkeypatch.setattr(os, call, fail_once)
        try:
            bench.patch(token, *edits)
            break
        except UserError:
            assert bench.files() == before
    assert failing > 2
    assert bench.files().keys() == before.keys() | {"a", "a/b.txt"}
    assert len(bench.task()["receipts"]) == 1


@pytest.mark.parametrize(("owner", "step"), [(patching, "_require_rules_kept"), (Swap, "stage")])
def test_an_editor_that_saves_during_a_patch_wins(shop, bench, monkeypatch, owner, step):
    token, real = bench.open("notes.txt", "domain/price.py"), getattr(owner, step)
    monkeypatch.setattr(owner, step, lambda *arguments: (real(*arguments), shop.write({"notes.txt": "mine"})))
    before = bench.files()
    with pytest.raises(UserError, match=r"read: notes\.txt"):
        bench.patch(token, edit("domain/price.py", "sum", "max"), NOTE)
    assert bench.files() == before | {"notes.txt": b"mine"}


def test_a_read_only_file_or_folder_refuses_the_whole_patch(shop, bench):
    token, before = bench.open("notes.txt", "api/view.py", "domain/price.py"), bench.files()
    (shop.root / "api/view.py").chmod(0o444)
    (shop.root / "domain").chmod(0o555)
    daemon = shop.start(preexec_fn=obey_file_modes)
    for path, cause in (("api/view.py", "is read-only"), ("domain/price.py", "Permission denied")):
        patch = {"action": "patch", "token": token, "edits": [NOTE, edit(path, "return", "return 1 +")]}
        assert cause in daemon.http.post("/api/agent/task", json=patch).text
        assert bench.files() == before
    (shop.root / "domain").chmod(0o755)


def test_of_several_agents_that_patch_from_one_read_exactly_one_wins(shop, bench):
    shop.write({"notes.txt": "a\nb\nc\nd\n"})
    tokens = {line: bench.open("notes.txt") for line in "abcd"}
    daemon = shop.start()

    def patch(line):
        edits = [edit("notes.txt", line, line.upper()), edit(f"new/{line}.txt", "", line)]
        return daemon.http.post("/api/agent/task", json={"action": "patch", "token": tokens[line], "edits": edits})

    with ThreadPoolExecutor(4) as pool:
        replies = dict(zip(tokens, pool.map(patch, tokens), strict=True))
    [winner] = [line for line, reply in replies.items() if reply.is_success]
    assert (shop.root / "notes.txt").read_text() == "a\nb\nc\nd\n".replace(winner, winner.upper())
    blame = f"notes.txt (by {tokens[winner].partition('-')[0]})"
    assert sum(blame in reply.text for reply in replies.values()) == 3
    [created] = (shop.root / "new").iterdir()
    assert (created.stat().st_mode, created.parent.stat().st_mode) == tuple(
        (shop.root / path).stat().st_mode for path in ("api/view.py", "api")
    )
