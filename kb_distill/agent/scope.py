"""Which project a query is about."""

from pathlib import Path, PurePosixPath

from kb_distill.ledger import projects
from kb_distill.ledger.database import Ledger, unless_busy
from kb_distill.logs.directories import is_path, locate, spelled
from kb_distill.logs.projects import NAME, Projects
from kb_distill.logs.repositories import Repository


def current_project(db: Ledger, named: str | None = None) -> str | None:
    """The project named, or that of a directory (the working one by default). None outside any project."""
    known = Projects(db)
    if named and not is_path(named):
        return known.taken.get(named.casefold()) or known.find(NAME + named) or named
    place = locate(named or str(Path.cwd()))
    root = PurePosixPath(place.root)
    if place.repository:
        return _of_repository(known, place.repository, root) or _by_name(known, root) or place.root
    names = (known.find(str(folder)) or _by_name(known, folder) for folder in (root, *root.parents))
    return next(filter(None, names), None)


def _of_repository(known: Projects, repository: Repository, root: PurePosixPath) -> str | None:
    remote = repository.remote()
    name = known.find(remote) or known.find(str(root))
    if not name and not remote:  # only then does a hook wait for git
        name = known.find(repository.first_commit())
    if name:
        with unless_busy(known.db):  # the folder may be gone before its transcript is read
            for folder in (str(root), *map(spelled, repository.worktrees())):
                if not known.find(folder):
                    known.remember(folder, name)
    return name


def _by_name(known: Projects, folder: PurePosixPath) -> str | None:
    """The project that logs have given only by this folder's name, unless another folder is called so too."""
    if known.called(folder.name):
        return None
    return known.find(NAME + folder.name) or (folder.name if projects.has_claims(known.db, folder.name) else None)
