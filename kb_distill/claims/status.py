"""The one place where a claim's status changes. Each change keeps its reason, which `why` shows."""

from kb_distill.ledger import claims
from kb_distill.records.claims import Claim, Decider, Status
from kb_distill.workspace import Workspace


def change(workspace: Workspace, claim: Claim, status: Status, why: str, by: Decider | None = None) -> None:
    """`by` is given where someone has judged the claim itself, rather than what happened around it."""
    claim.status = status
    if by:
        claim.decided_by = by
        claim.vouched = claim.vouched or by != "model"
    if status == "review":
        claim.queued_at = workspace.clock()
    if status in ("review", "weak", "merged"):
        claim.note = None
    if status != "superseded":
        claim.superseded_by = claim.superseded_at = None
    if status != "merged":
        claim.merged_into = None
    record(workspace, claim, why)


def record(workspace: Workspace, claim: Claim, what: str) -> None:
    """Saves a claim, with what was done to it."""
    claims.save(workspace.db, [claim])
    claims.add_event(workspace.db, claim.id, workspace.clock(), what)
