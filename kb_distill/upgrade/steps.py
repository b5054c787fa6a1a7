"""The steps of an upgrade, in order. The first run after a migration takes them all in one transaction."""

from kb_distill.ledger.database import UPGRADING, set_meta, transaction
from kb_distill.workspace import Workspace


def upgrade(workspace: Workspace) -> None:
    workspace.progress.start("Upgrading")
    with transaction(workspace.db):
        set_meta(workspace.db, UPGRADING, False)
