"""What can be decided about a claim: by the user, wherever they say so, or by a stage that has good grounds."""

from kb_distill.claims import status
from kb_distill.claims.evidence import latest
from kb_distill.filters.redact import redact
from kb_distill.ledger import claims, conflicts, marks, notes, statements
from kb_distill.ledger.database import Ledger
from kb_distill.records.claims import Claim
from kb_distill.text.controls import one_line
from kb_distill.text.keys import text_key
from kb_distill.workspace import Workspace


def accept(workspace: Workspace, claim: Claim, corrected: str | None = None) -> None:
    """It becomes knowledge, and supersedes whatever it was flagged against."""
    db = workspace.db
    for rival in claims.by_id(db, conflicts.challenged_by(db, [claim.id])[claim.id]).values():
        supersede(workspace, rival, claim, "you accepted that")
    if corrected:
        reword(workspace, claim, corrected)
    else:
        bring_back(workspace, claim, "you accepted it")


def decline(workspace: Workspace, claim: Claim) -> None:
    """The answer "no" in the queue: a doubtful claim is rejected, and a suspected conflict is none."""
    if claim.status in ("review", "weak"):
        reject(workspace, claim, "you rejected it")
    for older in conflicts.challenged_by(workspace.db, [claim.id])[claim.id]:
        conflicts.drop(workspace.db, claim.id, older)


def reword(workspace: Workspace, claim: Claim, text: str) -> None:
    before = claim.text
    claim.text, claim.pinned, claim.worded_by, claim.speaker = one_line(redact(text)), True, "user", "person"
    claim.question = ""  # it was written for the old wording
    bring_back(workspace, claim, f"you edited it; it read: {before}")


def reject(workspace: Workspace, claim: Claim, why: str) -> None:
    marks.save(workspace.db, _sentences(workspace.db, claim), marks.DELETED)
    keep_history_retired(workspace.db, [claim.id])
    status.change(workspace, claim, "rejected", why, by="user")


def keep_history_retired(db: Ledger, leaving: list[str]) -> None:
    """What these claims replaced must not be current again in a ledger that is rebuilt without them."""
    for predecessor in claims.superseded_by(db, leaving):
        marks.save(db, _sentences(db, predecessor), marks.DELETED)


def bring_back(workspace: Workspace, claim: Claim, why: str) -> None:
    db = workspace.db
    if claim.status == "merged":
        statements.unmerge(db, claim.id)
        claims.save(db, claims.by_id(db, [claim.merged_into]).values())
    marks.clear(db, _sentences(db, claim))
    if claim.status == "superseded":
        claim.pinned = True  # or the evidence that replaced it would do so again
    status.change(workspace, claim, "active", why, by="user")


def supersede(workspace: Workspace, old: Claim, new: Claim, why: str) -> None:
    """The new claim takes the old one's place in its note, unless that is closed. The caller saves the new one."""
    old.superseded_by, old.superseded_at = new.id, new.ts or workspace.clock()
    home = notes.by_id(workspace.db, [old.note]).get(old.note or "")
    if old.placed and old.project != new.project and old.scope == new.scope == "project":
        new.project, new.placed, new.note = old.project, True, None  # the user moved the subject there
    if home and not home.closed:
        new.note = new.note or old.note
    old.note = old.note or new.note
    conflicts.drop(workspace.db, new.id, old.id)
    status.change(workspace, old, "superseded", f"superseded by {new.id}: {why}")


def merge(workspace: Workspace, duplicate: Claim, kept: Claim, why: str) -> None:
    """The kept claim takes the duplicate's evidence and history. `bring_back` parts them again."""
    db = workspace.db
    statements.merge(db, duplicate.id, kept.id, why)
    kept.ts = latest(kept.ts, duplicate.ts)
    kept.created_at = min(kept.created_at, duplicate.created_at)
    kept.question = kept.question or duplicate.question
    if duplicate.importance == "high":
        kept.importance = "high"
    for older in conflicts.challenged_by(db, [duplicate.id])[duplicate.id]:
        if older != kept.id:
            conflicts.add(db, kept.id, older)
    for rival in conflicts.rivals(db, [duplicate.id])[duplicate.id]:
        if rival != kept.id and duplicate.id in conflicts.challenged_by(db, [rival])[rival]:
            conflicts.add(db, rival, kept.id)
    history = claims.superseded_by(db, [duplicate.id])
    for predecessor in history:
        predecessor.superseded_by, predecessor.note = kept.id, kept.note or predecessor.note
    claims.save(db, history)
    status.record(workspace, kept, f"took in {duplicate.id}: {why}")
    duplicate.merged_into = kept.id
    status.change(workspace, duplicate, "merged", f"merged into {kept.id}: {why}")


def _sentences(db: Ledger, claim: Claim) -> list[int]:
    """Not its quotes, which may prove other claims too."""
    said = [statement.key for statement in statements.evidence(db, [claim.id])[claim.id] if not statement.quoted]
    return [marks.in_project(claim.project, key) for key in {text_key(claim.text), *said}]
