"""What follows from the LLM's verdicts, once they are verified. Against what the user has touched it only queues."""

from kb_distill.claims import decisions, status
from kb_distill.claims.contest import flag, is_later
from kb_distill.ledger import claims
from kb_distill.records.claims import Claim, Status
from kb_distill.workspace import Workspace

CANNOT_BOTH_HOLD = "the LLM found that they cannot both hold"


def contest(workspace: Workspace, claim: Claim, other: Claim, sure: bool) -> None:
    """They cannot both hold. The dates say which is the later, since a backlog is read newest first."""
    db = workspace.db
    older, newer = (claim, other) if is_later(other.ts, claim.ts) else (other, claim)
    if older.pinned:
        flag(workspace, newer, older, CANNOT_BOTH_HOLD)
        if not newer.touched:
            status.change(workspace, newer, "review", f"it contradicts your own {older.id}")
    elif not sure or not is_later(newer.ts, older.ts) or _outranks(older, newer):
        flag(workspace, newer, older, CANNOT_BOTH_HOLD)
    else:
        decisions.supersede(workspace, older, newer, CANNOT_BOTH_HOLD)
        claims.save(db, [newer])


def _outranks(older: Claim, newer: Claim) -> bool:
    """The agent's word does not undo the person's order, or what they accepted."""
    is_order = older.speaker == "person" and older.kind == "preference"
    return older.touched or (is_order and newer.speaker != "person")


def retract(workspace: Workspace, claim: Claim, quote: str, ts: float | None) -> None:
    """It becomes history, with nothing in its place."""
    claim.superseded_at = ts or workspace.clock()
    status.change(workspace, claim, "superseded", f"taken back: {quote}", by="llm")


def demote(workspace: Workspace, claim: Claim, to: Status, reason: str) -> None:
    if claim.status == "active" and claim.created_at < workspace.opened_at:
        workspace.left_notes[claim.id] = reason
    status.change(workspace, claim, to, reason, by="llm")
    for predecessor in claims.superseded_by(workspace.db, [claim.id]):
        status.change(workspace, predecessor, "active", f"what replaced it, {claim.id}, has left the notes")
