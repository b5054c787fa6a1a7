"""Where a project's files are on this machine."""

import os
from collections import defaultdict
from pathlib import Path

from kb_distill.ledger import projects
from kb_distill.ledger.database import Ledger
from kb_distill.logs.directories import is_path


def roots(db: Ledger) -> dict[str, list[str]]:
    """By project, the folders that its logs came from, on any machine."""
    found = defaultdict(list)
    for root, project in sorted(projects.names(db).items()):
        if is_path(root):
            found[project].append(root)
    return found


def present(known: list[str]) -> list[Path]:
    """Those of a project's roots that are here, the main checkouts before their worktrees."""
    folders = [folder for root in known if (folder := _on_disk(root))]
    return sorted(folders, key=lambda folder: not os.path.isdir(folder / ".git"))  # noqa: PTH112 - it never raises


def around(directory: Path) -> list[Path]:
    """The checkout that a directory is in, or else the directory itself. Empty if it is not here."""
    start = Path(os.path.expanduser(directory))  # noqa: PTH111 - Path's own raises on an unknown user
    if not os.path.isdir(start):  # noqa: PTH112 - it never raises
        return []
    above = (folder for folder in (start, *start.parents) if folder != Path.home())
    return [next((folder for folder in above if os.path.exists(folder / ".git")), start)]  # noqa: PTH110


def _on_disk(root: str) -> Path | None:
    """The ledger keeps a root in lower case."""
    wanted = Path(os.path.expanduser(root))  # noqa: PTH111 - Path's own raises on an unknown user
    if not wanted.is_absolute():
        return None
    folder = Path(wanted.anchor)
    try:
        for part in wanted.parts[1:]:
            if (folder / part).is_dir():
                folder /= part
            else:
                folder = next(child for child in folder.iterdir() if child.name.casefold() == part)
    except (OSError, ValueError, StopIteration):
        return None
    return folder
