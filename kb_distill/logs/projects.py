"""One project has one name, across agents, subfolders and worktrees."""

import re
from functools import lru_cache
from pathlib import Path, PurePosixPath

from kb_distill.text.controls import one_line

HOME = re.compile(r"^(?:/home/[^/]+|/Users/[^/]+|/root|[A-Za-z]:/Users/[^/]+)(?=/|$)")
AGENT_WORKTREE = re.compile(r"/(?:\.[\w-]+/worktrees|\.worktrees)/.*")
HOLDS_PROJECTS = re.compile(
    r"(?i)code|src|dev\w*|work|workspaces?|pro[jy]e[ck]t\w*|repos?|git\w*|source|sites|apps|clients|documents|desktop|tmp"
)
MAX_NAME = 120


def is_path(project: str) -> bool:
    return bool(re.match(r"[/~]|[A-Za-z]:[\\/]", project))


@lru_cache(maxsize=4096)
def project_root(directory: str) -> tuple[str, bool]:
    """The repository that holds a working directory, and whether this machine could confirm it."""
    path = Path(AGENT_WORKTREE.sub("", directory.replace("\\", "/")))
    try:
        repository = next((folder for folder in (path, *path.parents) if (folder / ".git").exists()), None)
        if repository and repository != Path.home():  # a repository of dotfiles is not every project's root
            path = _main_worktree(repository)
        confirmed = path.is_dir()
    except (OSError, ValueError):
        confirmed = False
    return HOME.sub("~", path.as_posix()), confirmed


def _main_worktree(repository: Path) -> Path:
    marker = repository / ".git"
    linked = marker.is_file() and re.match(r"gitdir: (.+?)(?:/\.git)?/worktrees/[^/]+$", marker.read_text().strip())
    return (repository / linked[1] if linked else repository).resolve()


def repository_keeping(log: Path) -> str | None:
    """A memory tool's log in a repository's own dot folder, such as `.beads`, is about that repository."""
    keepers = (folder.parent for folder in log.parents if folder.name.startswith(".") and folder.name != ".kb-distill")
    return next((str(folder) for folder in keepers if folder != Path.home() and (folder / ".git").exists()), None)


def project_name(project: str, names: dict[str, str]) -> str | None:
    """The name for a log's project field. `names`, by root, gains an entry for a new root."""
    if not is_path(project):
        return one_line(project)[:MAX_NAME] or None
    root, confirmed = project_root(project)
    path = PurePosixPath(root)
    if root in names or len(path.parts) < 2:
        return names.get(root)
    # Another machine's folder cannot be inspected: take it for part of a project that is known above it.
    above = next((str(parent) for parent in path.parents if str(parent) in names), None)
    if above and not confirmed and not HOLDS_PROJECTS.fullmatch(PurePosixPath(above).name):
        return names[above]
    endings = (one_line("/".join(path.parts[-depth:]))[-MAX_NAME:] for depth in range(1, len(path.parts)))
    names[root] = next((name for name in endings if name not in names.values()), one_line(root))
    return names[root]
