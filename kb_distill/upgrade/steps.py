"""The steps of an upgrade, in order. The first run after a migration takes them all in one transaction."""

from kb_distill.ledger.database import UPGRADING, set_meta, transaction
from kb_distill.upgrade.excerpts import store_excerpts
from kb_distill.upgrade.logs import index_observations, recognise_projects
from kb_distill.upgrade.merges import check_again
from kb_distill.upgrade.secrets import redact_again
from kb_distill.upgrade.voices import tell_speakers, withhold_unvouched
from kb_distill.workspace import Workspace


def upgrade(workspace: Workspace) -> None:
    workspace.progress.start("Upgrading")
    with transaction(workspace.db):
        redact_again(workspace)
        index_observations(workspace)
        recognise_projects(workspace)
        tell_speakers(workspace)
        store_excerpts(workspace)
        check_again(workspace)
        withhold_unvouched(workspace)
        set_meta(workspace.db, UPGRADING, False)
