"""What the user can decide about a claim, wherever they say so: in a note, in REVIEW.md or at the command line."""

import time

from kb_distill.filters.redact import redact
from kb_distill.ledger import claims, conflicts, marks, statements
from kb_distill.ledger.database import Ledger
from kb_distill.records.claims import Claim
from kb_distill.text.controls import one_line
from kb_distill.text.keys import digest, text_key


def accept(db: Ledger, claim: Claim, corrected: str | None = None) -> None:
    """It becomes knowledge, and supersedes whatever it was flagged against."""
    for rival in claims.by_id(db, conflicts.challenged_by(db, [claim.id])[claim.id]).values():
        supersede(db, rival, claim)
    if corrected:
        reword(db, claim, corrected)
    else:
        claims.save_verdict(db, claim, kept=True)
        bring_back(db, claim, "you accepted it")


def decline(db: Ledger, claim: Claim) -> None:
    """The answer "no" in the queue: a doubtful claim is rejected, and a suspected conflict is none."""
    if claim.status in ("review", "weak"):
        reject(db, claim, "you rejected it")
    for older in conflicts.challenged_by(db, [claim.id])[claim.id]:
        conflicts.drop(db, claim.id, older)


def reword(db: Ledger, claim: Claim, text: str) -> None:
    before = claim.text
    claim.text, claim.pinned = one_line(redact(text)), True
    claims.save_verdict(db, claim, kept=True)
    bring_back(db, claim, f"you edited it; it read: {before}")


def reject(db: Ledger, claim: Claim, event: str) -> None:
    claim.status, claim.decided_by = "rejected", "user"
    marks.save(db, _sentences(db, claim), marks.DELETED)
    keep_history_retired(db, [claim.id])
    claims.save_verdict(db, claim, kept=False)
    claims.save(db, [claim], event)


def keep_history_retired(db: Ledger, leaving: list[str]) -> None:
    """What these claims replaced must not be current again in a ledger that is rebuilt without them."""
    for predecessor in claims.superseded_by(db, leaving):
        marks.save(db, _sentences(db, predecessor), marks.DELETED)


def bring_back(db: Ledger, claim: Claim, event: str) -> None:
    marks.clear(db, _sentences(db, claim))
    if claim.status == "rejected":
        claims.save_verdict(db, claim, kept=True)
    claim.pinned |= claim.status == "superseded"  # or the evidence that replaced it would do so again
    claim.status, claim.decided_by = "active", "user"
    if claim.pinned:
        marks.save(db, [digest(claim.id)], marks.PINNED)
    claim.superseded_by = claim.superseded_at = None
    claims.save(db, [claim], event)


def supersede(db: Ledger, old: Claim, new: Claim) -> None:
    old.status, old.superseded_by, old.superseded_at = "superseded", new.id, new.ts or time.time()
    new.note = new.note or old.note
    old.note = old.note or new.note
    conflicts.drop(db, new.id, old.id)
    claims.save(db, [old], f"superseded by {new.id}")


def merge(db: Ledger, duplicate: Claim, kept: Claim) -> None:
    statements.reassign(db, duplicate.id, kept.id)
    kept.ts = max(filter(None, (kept.ts, duplicate.ts)), default=None)
    claims.delete(db, [duplicate.id])
    claims.save(db, [kept], f"took in its duplicate: {duplicate.text}")


def _sentences(db: Ledger, claim: Claim) -> list[int]:
    keys = {text_key(claim.text), *(statement.key for statement in statements.evidence(db, [claim.id])[claim.id])}
    return [marks.in_project(claim.project, key) for key in keys]
