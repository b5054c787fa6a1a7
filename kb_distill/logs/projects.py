"""One project has one name, across agents, subfolders, worktrees and clones. docs/projects.md has the rules."""

import re
from collections import defaultdict
from collections.abc import Mapping
from itertools import chain, count
from pathlib import PurePosixPath

from kb_distill.errors import UsageError
from kb_distill.ledger import projects
from kb_distill.ledger.database import Ledger
from kb_distill.logs.directories import WORKTREE_IN_HOME, Place, is_path, locate, spelled
from kb_distill.text.controls import one_line

HOLDS_PROJECTS = re.compile(
    r"(?i)code|src|dev\w*|work|workspaces?|pro[jy]e[ck]t\w*|repos?|git\w*|source|sites|apps|clients|documents|desktop|tmp"
)
MAX_NAME = 120
# A project is known by keys: its paths, and what follows these three prefixes.
REMOTE = "remote:"
COMMIT = "commit:"
NAME = "name:"
UNPLACED = " (by name)"  # ends the name of a project that may be any of several folders


class Projects:
    """The ledger's projects, indexed. Each change is written at once, so make it inside a transaction."""

    def __init__(self, db: Ledger, renames: Mapping[str, str] | None = None) -> None:
        self.db = db
        self.renames = {key.casefold(): new for key, new in final_names(renames or {}).items() if not is_path(key)}
        self.by_key: dict[str, str] = {}  # keys ignore case
        self.keys: defaultdict[str, set[str]] = defaultdict(set)
        self.roots_called: defaultdict[str, set[str]] = defaultdict(set)  # by their last part
        self.taken = {old.casefold(): old for old, _ in projects.planned_joins(db)}
        self.answers: dict[tuple[str, str | None], str | None] = {}
        for key, name in projects.names(db).items():
            self._index(key, name)
        self.met_before = set(self.keys)

    def name_for(self, project: str, remote: str | None = None) -> str | None:
        """The name for a log's project field. `remote` is what the log says of the repository."""
        if (project, remote) not in self.answers:
            name = self._for_directory(project, remote) if is_path(project) else self._for_name(project)
            self.answers[project, remote] = name
        return self.answers[project, remote]

    def find(self, key: str | None) -> str | None:
        return self.by_key.get(key.casefold()) if key else None

    def called(self, name: str) -> set[str]:
        """The projects with a folder that a bare name may mean."""
        found = {self.by_key[root] for root in self.roots_called.get(name.casefold(), ())}
        exact = self.taken.get(name.casefold())
        return found | {exact} if exact and self.is_placed(exact) else found

    def is_placed(self, name: str) -> bool:
        """Whether more than a bare name is known of it."""
        return any(not key.startswith(NAME) for key in self.keys.get(name, ()))

    def remember(self, key: str | None, name: str) -> None:
        if key and self.find(key) != name:
            self._index(key, name)
            projects.save_name(self.db, key.casefold(), name)

    def join(self, old: str, new: str) -> None:
        if old == new:
            return
        for key in list(self.keys[old]):
            self._index(key, new)
        projects.plan_join(self.db, old, new)
        self.answers.clear()

    def join_by_name(self) -> None:
        """Joins each project that logs gave by name alone to the folder so called, if there is exactly one."""
        for key in [key for key in self.by_key if key.startswith(NAME)]:
            named = self.by_key[key]
            called = self.called(key.removeprefix(NAME))
            if len(called) == 1 and not self.is_placed(named):
                self.unite(named, called.pop())

    def _index(self, key: str, name: str) -> None:
        key = key.casefold()
        if key in self.by_key:
            self.keys[self.by_key[key]].discard(key)
        self.by_key[key] = name
        self.taken[name.casefold()] = name
        self.keys[name].add(key)
        if is_path(key):
            self.roots_called[PurePosixPath(key).name].add(key)

    def _for_name(self, given: str) -> str | None:
        if not (bare := one_line(given)[:MAX_NAME]):
            return None
        name = self.find(NAME + bare)
        called = self.called(bare)
        if bare.casefold() in self.renames:
            name = self.renames[bare.casefold()]
        elif len(called) == 1 and not name and called <= self.met_before:
            name = called.pop()
        elif not name or (len(called) > 1 and self.is_placed(name)):
            # It stays apart until the run has met all the folders that it may mean.
            name = bare + UNPLACED if bare.casefold() in self.taken else bare
        self.remember(NAME + bare, name)
        return name

    def _for_directory(self, directory: str, logged_remote: str | None) -> str | None:
        place = locate(directory)
        if len(PurePosixPath(place.root).parts) < 2:  # a home folder, or the root of a disk
            return None
        if place.repository:
            return self._for_repository(place)
        by_remote = self.find(logged_remote)
        by_path = self.find(place.root)
        if worktree := WORKTREE_IN_HOME.search(place.root):  # it is gone, but is called after its repository
            return by_remote or self._for_name(worktree[1])
        if by_path and not (logged_remote and self._has(by_path, REMOTE)):
            name = self.unite(by_path, by_remote) if by_remote else by_path
        elif by_remote:
            name = by_remote
        elif (above := self._above(place)) and not (logged_remote and self._has(above, REMOTE)):
            return above
        else:
            name = self._new_name(place.root)
        self.remember(place.root, name)
        self.remember(logged_remote, name)
        return name

    def _for_repository(self, place: Place) -> str:
        assert place.repository
        remote = place.repository.remote()
        by_path = self.find(place.root)
        name = self.find(remote)
        if not (name and name == by_path and self._has(name, COMMIT)):
            commit = place.repository.first_commit()
            name = self._recognised(by_path, remote, commit) or self._new_name(place.root)
            if not self.find(commit):
                self.remember(commit, name)
        self.remember(place.root, name)
        self.remember(remote, name)
        for worktree in map(spelled, place.repository.worktrees()):
            if (apart := self.find(worktree)) and not self._is_repository(apart):
                self.join(apart, name)
            self.remember(worktree, name)
        return name

    def _recognised(self, by_path: str | None, remote: str | None, commit: str | None) -> str | None:
        """Projects made from one template share their first commit, so that counts only where no remote differs."""
        by_commit = self.find(commit)
        name = self.find(remote)
        if not name and by_commit and (by_commit == by_path or not (remote and self._has(by_commit, REMOTE))):
            name = by_commit
        if not by_path:
            return name
        if name:
            return name if self._is_repository(by_path) else self.unite(by_path, name)
        return None if remote and self._has(by_path, REMOTE) else by_path  # another repository has taken its place

    def _has(self, name: str, kind: str) -> bool:
        return any(key.startswith(kind) for key in self.keys[name])

    def _is_repository(self, name: str) -> bool:
        return self._has(name, REMOTE) or self._has(name, COMMIT)

    def unite(self, one: str, other: str) -> str:
        """Joins two projects under the plainer name, or under `other` if both are as plain."""
        kept = min(other, one, key=lambda name: (name.endswith(UNPLACED), name.count("/")))
        self.join(one if kept == other else other, kept)
        return kept

    def _above(self, place: Place) -> str | None:
        """Another machine's folder cannot be inspected: take it for part of a project that is known above it."""
        above = next((parent for parent in PurePosixPath(place.root).parents if self.find(str(parent))), None)
        if above and not place.exists and not HOLDS_PROJECTS.fullmatch(above.name):
            return self.find(str(above))
        return None

    def _new_name(self, root: str) -> str:
        """The shortest ending of the path that is free."""
        parts = PurePosixPath(root).parts
        endings = [one_line("/".join(parts[-depth:]))[-MAX_NAME:] for depth in range(1, len(parts))]
        numbered = (f"{endings[0]} {number}" for number in count(2))
        return next(name for name in chain(endings, numbered) if name.casefold() not in self.taken)


def final_names(renames: Mapping[str, str]) -> dict[str, str]:
    """The `[projects]` setting, with each chain of names followed to its end."""
    following = {key.casefold(): one_line(new)[:MAX_NAME] for key, new in renames.items()}
    final = {}
    for key in renames:
        name = following[key.casefold()]
        passed = {key.casefold()}
        while following.get(name.casefold(), name) != name:
            if name.casefold() in passed:
                raise UsageError(f"[projects] renames {key!r} in a circle.")
            passed.add(name.casefold())
            name = following[name.casefold()]
        if not name or is_path(name):
            raise UsageError(f"[projects] must give {key!r} a name, not {name!r}.")
        final[key] = name
    return final
