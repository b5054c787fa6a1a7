"""The rules files that an agent is reading."""

from pathlib import Path

from kb_distill.agent.scope import current_project
from kb_distill.claims.repository import checkouts
from kb_distill.claims.repository.rulebook import Rulebook
from kb_distill.ledger.database import Ledger
from kb_distill.logs.directories import is_path


def rulebook_at(db: Ledger, project: str | None, named_project: str | None) -> Rulebook | None:
    """The rules files of the checkout that the agent works in, since they may differ between worktrees and branches."""
    if not project:
        return None
    if named_project and not is_path(named_project) and current_project(db) != project:
        folders = checkouts.present(checkouts.roots(db).get(project, []))
    else:
        start = Path(named_project) if named_project and is_path(named_project) else Path.cwd()
        folders = checkouts.around(start)
    return Rulebook(db, project, folders[0]) if folders else None
