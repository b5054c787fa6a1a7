"""Updates a claim whose evidence was withdrawn or judged again. One that the user has touched keeps its status."""

from kb_distill.claims import status
from kb_distill.claims.evidence import latest
from kb_distill.ledger import claims, conflicts, logs, statements
from kb_distill.records.claims import TIERS, Claim, Statement
from kb_distill.workspace import Workspace

WHY = "its source was rewound, revised or deleted, or proved not to be the person's"


def follow_lost_evidence(workspace: Workspace) -> None:
    """The caller is `editing`, in a transaction."""
    db = workspace.db
    ids = logs.take_lost_evidence(db)
    evidence = statements.evidence(db, ids)
    for claim_id in reversed(claims.by_id(db, ids)):  # newest first, since each may bring back the one before it
        claim = claims.by_id(db, [claim_id])[claim_id]  # read anew: an earlier round may have changed it
        left = evidence[claim_id]
        if claim.touched or claim.status in ("rejected", "merged"):
            status.record(workspace, claim, "one of its sources was withdrawn")
        elif _still_proved(claim, left):
            claim.ts = latest(*(statement.ts for statement in left))
            status.record(workspace, claim, "one of its sources was withdrawn")
            follow_best(workspace, claim, left)
        else:
            release_predecessors(workspace, claim)
            status.change(workspace, claim, "weak", WHY)


def _still_proved(claim: Claim, evidence: list[Statement]) -> bool:
    if claim.worded_by == "llm" and claim.speaker == "person":
        return any(statement.speaker == "person" for statement in evidence)
    return bool(evidence)


def release_predecessors(workspace: Workspace, leaving: Claim) -> None:
    for predecessor in claims.superseded_by(workspace.db, [leaving.id]):
        if leaving.superseded_by:
            predecessor.superseded_by = leaving.superseded_by
            status.record(workspace, predecessor, f"superseded by {leaving.superseded_by}")
        else:
            status.change(workspace, predecessor, "active", "what replaced it is no longer a claim")


def follow_best(workspace: Workspace, claim: Claim, evidence: list[Statement]) -> None:
    """A claim that only the local model has judged takes the tier of its best statement."""
    best = max(evidence, key=lambda statement: (TIERS.index(statement.tier), statement.score))
    claim.score = best.score
    challenges = claim.status == "review" and conflicts.challenged_by(workspace.db, [claim.id])[claim.id]
    if claim.decided_by == "model" and claim.status in TIERS and claim.status != best.tier and not challenges:
        status.change(workspace, claim, best.tier, f"judged again: {best.tier}")
