"""Settles what two machines decided at once, where letting one fact prevail would lose something."""

from collections import defaultdict

from msgspec.structs import replace

from kb_distill.claims import decisions, filing, status
from kb_distill.ledger import claims, conflicts, facts, marks, notes
from kb_distill.ledger.database import Ledger, set_meta
from kb_distill.records.facts import Fact
from kb_distill.text.keys import short_id
from kb_distill.vault.document import wording_key
from kb_distill.vault.sharing import erasing, parts
from kb_distill.workspace import Workspace


def settle(workspace: Workspace, news: list[Fact], wordings: dict[str, list[Fact]]) -> None:
    """Every machine that sees the same facts does the same here."""
    for claim_id, rivals in wordings.items():
        _keep_both_edits(workspace, claim_id, rivals)
    _break_circles(workspace, [fact.of for fact in news if fact.part == "status"])
    if any(fact.part == "file" for fact in news):
        _join_notes_of_one_path(workspace.db)
    if news:
        _withdraw_forgotten(workspace, news)


def _keep_both_edits(workspace: Workspace, claim_id: str, wordings: list[Fact]) -> None:
    """A bullet was edited on two machines: the wording that did not prevail becomes a claim too, and is flagged."""
    db = workspace.db
    typed = {wording_key(f.value["text"]): f.value["text"] for f in wordings if parts.is_users(f.part, f.value)}
    claim = claims.by_id(db, [claim_id]).get(claim_id) if len(typed) > 1 else None
    if not claim or claim.status != "active":
        return
    accounted_for = {wording_key(claim.text), *(key for fact in wordings for key in fact.earlier)}
    for key, text in typed.items():
        twin = replace(claim, id=short_id("c", claim.note, text), text=text)
        if key not in accounted_for and not facts.about(db, [twin.id]) and not claims.by_id(db, [twin.id]):
            decisions.bring_back(workspace, twin, f"you also edited {claim.id} to this, on another machine")
            conflicts.add(db, twin.id, claim.id)


def _break_circles(workspace: Workspace, ids: list[str]) -> None:
    """Each of two claims may have been merged into the other, or replaced by it."""
    db = workspace.db
    for claim_id in [claim.id for claim in claims.by_id(db, ids).values() if claim.merged_into or claim.superseded_by]:
        chain: list[str] = []
        following: str | None = claim_id
        while following and following not in chain:
            chain.append(following)
            link = claims.by_id(db, [following]).get(following)
            following = (link.merged_into or link.superseded_by) if link else None
        if following:
            circle = claims.by_id(db, chain[chain.index(following) :]).values()
            kept = max(circle, key=lambda claim: (claim.ts or 0, claim.id))
            status.change(workspace, kept, "active", "two machines had each retired it in favour of the other")


def _join_notes_of_one_path(db: Ledger) -> None:
    """Both machines began a note on the subject. Git, or a sync tool, has made one file of the two."""
    by_path = defaultdict(list)
    for note in notes.every(db):
        if note.path and not note.theirs:
            by_path[(note.next_path or note.path).casefold()].append(note)
    for same in by_path.values():
        kept, *others = sorted(same, key=lambda note: note.id)
        for other in others:
            filing.move(db, claims.in_note(db, other.id), kept.id)
            facts.state(db, other.id, parts.JOINED, kept.id)
            kept.touched = kept.touched or other.touched
            kept.stale = True
            notes.save(db, [kept])
            notes.delete(db, [other.id])


def _withdraw_forgotten(workspace: Workspace, news: list[Fact]) -> None:
    """It leaves the notes and the brief at once. The run then removes its traces, as `forget` does."""
    db = workspace.db
    forgets = any(fact.part == parts.FORGOTTEN or fact.value == marks.FORGOTTEN for fact in news)
    if forgets or facts.forgotten(db):
        erasing.forget_claims(db, facts.claims_with_forgotten_words(db))
    doomed = claims.by_id(db, facts.forgotten(db)).values()
    for claim in doomed:
        status.change(workspace, claim, "rejected", "it was forgotten on another machine")
    if forgets or doomed:
        set_meta(db, erasing.FORGOTTEN_ELSEWHERE, True)
