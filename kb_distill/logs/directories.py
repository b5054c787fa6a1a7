"""Where a log's working directory is, however its machine spells it."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from kb_distill.logs.repositories import Repository, repository_at

HOME = re.compile(r"(?i)^(?:/home/[^/]+|/Users/[^/]+|/root|[a-z]:/Users/[^/]+)(?=/|$)")
# Windows has a prefix for long paths, and reaches WSL's files as a share. WSL reaches a drive under /mnt.
RESPELLINGS = (
    (r"(?i)^//\?/UNC/", "//"),
    (r"^//\?/", ""),
    (r"(?i)^//wsl(?:\.localhost|\$)/[^/]+", ""),
    (r"^/mnt/([a-z])(?=/)", r"\1:"),
)
WORKTREE_IN_REPOSITORY = re.compile(r"/(?:\.[\w-]+/worktrees|\.worktrees|\.conductor)/.*")
WORKTREE_IN_HOME = re.compile(
    r"/(?:\.codex/worktrees/[^/]+|\.cursor/worktrees|\.claude-worktrees|conductor/workspaces)/([^/]+)"
)


class Place(NamedTuple):
    root: str  # the repository's if there is one, with `~` for a home folder
    repository: Repository | None = None
    exists: bool = False  # on this machine


def is_path(project: str) -> bool:
    return bool(re.match(r"[/~]|[A-Za-z]:[\\/]|\\\\", project))


def spelled(path: str | Path) -> str:
    plain = str(path).replace("\\", "/")
    for pattern, replacement in RESPELLINGS:
        plain = re.sub(pattern, replacement, plain)
    return HOME.sub("~", Path(plain).as_posix())


def locate(directory: str) -> Place:
    forward = directory.replace("\\", "/")
    outside = forward if WORKTREE_IN_HOME.search(forward) else WORKTREE_IN_REPOSITORY.sub("", forward)
    path = Path(os.path.expanduser(outside))  # noqa: PTH111 - Path's own raises on an unknown user
    if not path.is_absolute():  # another system's
        return Place(spelled(outside))
    if repository := repository_at(path):
        return Place(spelled(repository.root), repository=repository, exists=True)
    return Place(spelled(outside), exists=os.path.isdir(path))  # noqa: PTH112 - this one never raises


def repository_keeping(log: Path) -> str | None:
    """A memory tool's log in a repository's own dot folder, such as `.beads`, is about that repository."""
    keepers = (folder.parent for folder in log.parents if folder.name.startswith(".") and folder.name != ".kb-distill")
    return next((str(folder) for folder in keepers if folder != Path.home() and (folder / ".git").exists()), None)
