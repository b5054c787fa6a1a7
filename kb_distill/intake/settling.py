"""What reading leaves for the holder of the writer's lock. A night with none of it imports nothing more."""

from kb_distill.ledger import logs, projects
from kb_distill.ledger.database import transaction
from kb_distill.workspace import Workspace


def settle(workspace: Workspace) -> None:
    """The caller is `editing`."""
    db = workspace.db
    if workspace.settings.projects or projects.may_need_joining(db):
        from kb_distill.intake.joining import join_projects

        with transaction(db):
            join_projects(workspace)
    if logs.has_lost_evidence(db):
        from kb_distill.intake.lost_evidence import follow_lost_evidence

        with transaction(db):
            follow_lost_evidence(workspace)
