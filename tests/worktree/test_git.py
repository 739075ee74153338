"""When git gives no answer, Graphlin says what git said and changes nothing."""

import shutil

import pytest

from graphlin.core.hosts import HOSTS
from graphlin.install.plan import plan_install, plan_uninstall
from graphlin.worktree import git
from graphlin.worktree.identity import identify, unless_untracked
from graphlin.worktree.listing import Listing, git_ignores
from graphlin.worktree.revision import FilesAt, committed_file, sparse_paths
from tests.support.worktrees import add_worktree

SETTINGS = ".claude/settings.local.json"


@pytest.fixture
def repository(project, monkeypatch):
    for name, value in project.env.items():
        monkeypatch.setenv(name, value)
    project.write({"app/a.py": "def f(): pass\n", SETTINGS: "{}"}).commit()
    return project


def path_with_git(project, script):
    """A PATH on which `git` runs a shell script first."""
    (folder := project.root.with_name("bin")).mkdir()
    (folder / "git").write_text(f'#!/bin/sh\n{script}\nexec {shutil.which("git")} "$@"\n')
    (folder / "git").chmod(0o755)
    return f"{folder}:{project.env['PATH']}"


def path_with_refusing_git(project):
    """Git's own switch for tests makes it see another owner, which otherwise takes root to arrange."""
    return path_with_git(project, "export GIT_TEST_ASSUME_DIFFERENT_OWNER=1")


@pytest.mark.parametrize(
    "said", ["dubious ownership.*safe.directory", "no answer in", "index file", "not a git repository"]
)
def test_a_failure_is_never_taken_for_an_answer(repository, monkeypatch, said):
    root, subfolder = repository.root, repository.root / "app"
    match said.split()[:2]:
        case ["dubious", _]:
            monkeypatch.setenv("PATH", path_with_refusing_git(repository))
        case ["no", "answer"]:
            monkeypatch.setenv("PATH", path_with_git(repository, "exec sleep 60"))
            monkeypatch.setattr(git, "_TIMEOUT_S", 0.01)
        case ["index", "file"]:
            repository.write({".git/index": "damaged"})
        case _:
            repository.write({".git/HEAD": "damaged"})
    questions = [
        lambda: plan_install(repository.located, HOSTS["claude"], None, with_server=True),
        lambda: Listing(repository.located).files(),
        lambda: unless_untracked(identify(subfolder), subfolder),
        lambda: git_ignores(root, "b.py"),
        lambda: (FilesAt(root, "HEAD"), sparse_paths(root)),
    ]
    for ask in questions:
        with pytest.raises(git.GitFailed, match=said):
            ask()
    assert not plan_uninstall(repository.located, HOSTS["codex"], None).changes


def test_without_git_the_files_are_listed_but_nothing_is_compared_or_installed(repository, monkeypatch):
    repository.write({".gitignore": "b.py\n", "app/b.py": ""})
    monkeypatch.setenv("PATH", "")
    assert {path for path in Listing(repository.located).files() if path.endswith(".py")} == {"app/a.py"}
    with pytest.raises(git.GitFailed, match="not on PATH"):
        FilesAt(repository.root, "HEAD")
    with pytest.raises(git.GitFailed, match="not on PATH"):
        plan_install(repository.located, HOSTS["claude"], None, with_server=True)


def test_the_commands_give_gits_refusal_in_one_line(repository):
    refusing = {"PATH": path_with_refusing_git(repository)}
    for command in (["install", "claude"], ["diff"]):
        [line] = repository.run(*command, status=2, env=refusing).stderr.splitlines()
        assert f"git config --global --add safe.directory {repository.root}" in line
    findings = repository.json("doctor", "--json", status=1, env=refusing)["findings"]
    assert [found["check"] for found in findings if "dubious ownership" in found["message"]] == ["git"]
    assert repository.git("status", "--porcelain") == ""


@pytest.mark.parametrize("damage", ["", "1" * 40 + "\n"])
def test_a_damaged_branch_is_not_one_without_commits(repository, damage):
    with pytest.raises(git.GitFailed):
        FilesAt(repository.write({".git/refs/heads/main": damage}).root, "HEAD")


def test_what_is_absent_is_an_answer(repository):
    assert committed_file(repository.root / "app", "HEAD", "a.py") == b"def f(): pass\n"
    assert committed_file(repository.root, "HEAD", "b.py") == b""
    repository.git("checkout", "-q", "--orphan", "fresh")
    assert FilesAt(repository.root, "HEAD").commit is None
    assert committed_file(repository.root, "HEAD", "app/a.py") == b""


def test_a_worktree_that_has_lost_its_repository_is_listed_but_not_changed(repository):
    other = add_worktree(repository, "other")
    repository.root.rename(repository.root.with_name("moved"))
    assert "app/a.py" in Listing(other.located).files()
    for ask in (
        lambda: plan_install(other.located, HOSTS["claude"], None, with_server=False),
        lambda: FilesAt(other.root, "HEAD"),
    ):
        with pytest.raises(git.GitFailed, match="not a git repository"):
            ask()
