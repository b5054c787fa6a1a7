"""Gives the conversations of an older ledger their excerpts, and holds them back until the user agrees."""

from kb_distill.intake.excerpts import excerpt
from kb_distill.intake.storing import entries_of
from kb_distill.ledger import entries, logs, observations, statements
from kb_distill.ledger.database import set_meta
from kb_distill.llm.consent import NEEDS_CONSENT
from kb_distill.records.claims import Judged
from kb_distill.workspace import Workspace


def store_excerpts(workspace: Workspace) -> None:
    """The ledger has the prompts and closing texts. The logs that are still on disk are read again for the rest."""
    db = workspace.db
    for _, keep_all, stored in observations.batches(db):
        readable = [observation for observation in stored if not observation.private and not keep_all]
        ids = [observation.id for observation in readable]
        outcomes = observations.outcomes(db, ids)
        judged = {o.id: Judged(o, reason=outcomes[o.id].reason, score=outcomes[o.id].score) for o in readable}
        for statement in statements.of_observations(db, ids):
            judged[statement.observation].statements.append(statement)
        for item in judged.values():
            item.entries = excerpt(item)
        entries.add(db, entries_of(list(judged.values())), workspace.clock())
    logs.rewind_all(db)
    set_meta(db, NEEDS_CONSENT, True)
