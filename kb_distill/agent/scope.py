"""Which project a query is about."""

from pathlib import Path, PurePosixPath

from kb_distill.ledger import logs
from kb_distill.ledger.database import Ledger
from kb_distill.logs.projects import is_path, project_root


def current_project(db: Ledger, named: str | None = None) -> str | None:
    """The project named, or that of a directory (the working one by default). None outside any project."""
    if named and not is_path(named):
        return named
    directory = Path(named).expanduser() if named else Path.cwd()
    root, names = PurePosixPath(project_root(str(directory))[0]), logs.project_names(db)
    in_repository = Path(root).expanduser().joinpath(".git").exists() and str(root) != "~"
    for folder in (root,) if in_repository else (root, *root.parents):
        if str(folder) in names:
            return names[str(folder)]
        if folder.name not in names.values() and logs.has_project(db, folder.name):  # a log that gave only its name
            return folder.name
    return str(root) if in_repository else None
