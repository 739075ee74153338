"""Gives a project its state folders when it is new, has moved, or comes from store format 1.

Each step is a rename, a transaction or the replacing of a file, and the project's own record is written last. So
after a crash the next command begins again, and finds the steps that were done.
"""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path

from graphlin.core.render.phrases import harmless
from graphlin.model.errors import UserError
from graphlin.store.folder import make_folder, open_private, unwritable
from graphlin.store.policy import POLICY_FILE, load_policy, save_policy
from graphlin.workspace.projects.fingerprint import fingerprint_of
from graphlin.workspace.projects.merging import drop_shared, merge
from graphlin.workspace.projects.pruning import drop_merged_repository
from graphlin.workspace.projects.records import (
    RepositoryRecord,
    WorktreeRecord,
    changing_records,
    new_id,
    require_lock,
    save,
    stored_repositories,
)
from graphlin.workspace.projects.relatives import adoption_hints, inherited_policy, turned_off
from graphlin.workspace.projects.upgrading import all_worktrees, record_of, upgrade, upgrade_idle_folders
from graphlin.worktree.identity import (
    Identity,
    birth_time,
    common_git_dir,
    git_dir_id,
    identify,
    unless_untracked,
    worktrees_of,
)
from graphlin.worktree.project import REPOSITORIES, Project, printable, repository_root

_LONG_AGO = 1.0
"""A time for `missing_since` that has the next sweep prune a folder."""


def register(project: Project, *, holds_lock: bool = False) -> None:
    """Make `state_dir` and `repository_dir` those of the project that is now at this root.

    It raises `FolderInUse` if another process has a folder that must change, and can then be called again.
    """
    try:
        with changing_records(project.data_dir), ExitStack() as locks:
            upgrade_idle_folders(project.data_dir)
            _Registration(project, locks, holds_lock).run()
    except OSError as error:
        raise unwritable(project.data_dir, error.strerror) from None


def reassign(project: Project, id: str) -> None:
    """Mark a stored worktree as being this project, for `register` to act on. Its present history is given up."""
    with changing_records(project.data_dir):
        stored, identity = all_worktrees(project.data_dir), identify(project.root)
        for record in (each for each in stored if each.id == id):
            for other in stored:
                if other.identity.is_same(identity):
                    with require_lock(other.project):
                        save(other._replace(identity=Identity(), missing_since=_LONG_AGO))
            with require_lock(record.project):
                save(upgrade(record)._replace(root="", identity=Identity(identity.folder)))


class _Registration:
    """One run of `register`, with the worktrees' locks that it has taken so far."""

    def __init__(self, project: Project, locks: ExitStack, holds_lock: bool) -> None:
        self._project = project
        self._locks = locks
        self._held = {project.state_dir} if holds_lock else set()
        self._repositories = stored_repositories(project.data_dir)
        self._identity = unless_untracked(identify(project.root), project.root)
        self._common_dir = common_git_dir(project.root) if self._identity.git else None

    def run(self) -> None:
        project = self._project
        if not self._identity.folder:
            raise UserError(f"{project.root} no longer exists; run graphlin in the project's new folder")
        found = self._move_into_place()
        make_folder(project.state_dir)
        own = found or WorktreeRecord(project.state_dir, new_id())
        # The link to git may be broken for now, as it is before `git worktree repair`.
        is_unlinked = bool(own.identity.git and not self._identity.git)
        identity = own.identity._replace(folder=self._identity.folder) if is_unlinked else self._identity
        own = own._replace(root=str(project.root), identity=identity, missing_since=0)
        own = own._replace(fingerprint=fingerprint_of(project.root, identity))
        unmerged = [*self._unmerged_siblings(), *([own] if found and not own.repository else [])]
        for record in unmerged:
            self._lock(record)
            upgrade(record._replace(root="", identity=Identity()))
        former = self._repositories.get(own.repository)
        if not former and own.repository and project.repository_dir.is_dir():
            former = RepositoryRecord(project.repository_dir, "", Identity())  # Its record is damaged.
        repository = former if former and is_unlinked else self._repository(own, former, unmerged)
        left = former if former and former.id != repository.id else None
        if left:
            self._lock(own)
        self._merge([*([left.state_dir] if left else []), *(each.state_dir for each in unmerged)], repository.state_dir)
        for record in unmerged:
            drop_shared(record.state_dir)
        if not found:
            self._tell(adoption_hints(own, repository.id))
        for record in (*(each for each in unmerged if each is not own), own):
            save(record._replace(repository=repository.id))
            (record.state_dir / POLICY_FILE).unlink(missing_ok=True)
        if left:
            drop_merged_repository(left)

    def _move_into_place(self) -> WorktreeRecord | None:
        """Rename the project's state folder, if it has one, after its present path. Another's is moved aside."""
        target = self._project.state_dir
        occupant = record_of(target)
        matching = [each for each in all_worktrees(self._project.data_dir) if each.identity.is_same(self._identity)]
        # One that is still at its own path is only seen twice, as through a bind mount.
        moved = next((each for each in matching if each.root == str(self._project.root)), None) or next(
            (each for each in matching if not each.is_at(each.root)), None
        )
        own = moved or (occupant if occupant and _was_used_by(occupant, self._project.root) else None)
        if own and own.state_dir == target:
            return own
        if own:
            self._locks.enter_context(require_lock(own.project))
        if occupant or (own and target.exists()):
            with require_lock(self._project):
                if occupant and not occupant.identity.folder and not occupant.root:
                    save(upgrade(occupant)._replace(root=str(self._project.root)))
                os.rename(target, target.with_name(f"{target.name}-{new_id()}"))
        if own:
            os.rename(own.state_dir, target)
            self._held.add(target)
        return own and own._replace(state_dir=target)

    def _unmerged_siblings(self) -> Iterator[WorktreeRecord]:
        """Find the folders of format 1 that the repository's other worktrees have."""
        for git, top in worktrees_of(self._common_dir).items() if self._common_dir else ():
            root = top / self._identity.subfolder
            record, identity = record_of(self._project._replace(root=root).state_dir), identify(root)
            if record and root != self._project.root and identity.git == git and _was_used_by(record, root):
                yield record._replace(root=str(root), identity=identity, fingerprint=fingerprint_of(root, identity))

    def _repository(
        self, own: WorktreeRecord, former: RepositoryRecord | None, unmerged: Sequence[WorktreeRecord]
    ) -> RepositoryRecord:
        """Find or make the record of the project's repository, and bring it up to date."""
        common_dir, identity = self._common_dir, self._identity
        if common_dir:
            identity = Identity(git=git_dir_id(common_dir), subfolder=identity.subfolder)
        wanted = [identity]
        if common_dir and common_dir.name == ".git":
            # Before `git init`, the main worktree was a folder outside git.
            wanted.append(Identity(identify(common_dir.parent / identity.subfolder).folder))
        known = next((each for one in wanted for each in self._repositories.values() if each.identity == one), former)
        state_dir = known.state_dir if known else self._project.data_dir / REPOSITORIES / (own.repository or new_id())
        if not state_dir.exists():
            policy, notes = (load_policy(unmerged[0].state_dir), []) if unmerged else inherited_policy(own)
            self._tell(notes)
            make_folder(state_dir)
            save_policy(state_dir, policy)
        save(repository := RepositoryRecord(state_dir, str(common_dir or self._project.root), identity))
        return repository

    def _merge(self, sources: Sequence[Path], repository_dir: Path) -> None:
        before = [load_policy(folder) for folder in (repository_dir, *sources)]
        for source in sources:
            self._tell(merge(source, repository_dir))
        after = load_policy(repository_dir)
        for off in sorted({turned_off(policy, after) for policy in before} - {""}):
            self._tell([f"A repository's worktrees share their switches, so all now have {off} off, as one had."])

    def _tell(self, notes: Iterable[str]) -> None:
        for note in notes:
            with open(self._project.notes_file, "ab", opener=open_private) as file:
                file.write(f"{harmless(printable(note))}\n".encode())

    def _lock(self, record: WorktreeRecord) -> None:
        if record.state_dir not in self._held:
            self._locks.enter_context(require_lock(record.project))
            self._held.add(record.state_dir)


def _was_used_by(record: WorktreeRecord, root: Path) -> bool:
    """Whether a folder of format 1 is that of the project at the path that names it, which must be old enough."""
    is_unclaimed = not (record.root or record.identity.folder or record.repository)
    return is_unclaimed and birth_time(repository_root(root) or root) <= record.last_used_ns
