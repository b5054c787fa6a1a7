"""Checks again the merges and retirements that format 1's pair model made by itself. The user's and an LLM's stand."""

from kb_distill.claims import status
from kb_distill.claims.book import Book
from kb_distill.claims.comparing.comparison import difference
from kb_distill.claims.comparing.paraphrase import SAME_WORDS, likeness
from kb_distill.claims.comparing.relation import relation
from kb_distill.claims.comparing.replacement import grounds
from kb_distill.claims.contest import flag
from kb_distill.claims.evidence import latest
from kb_distill.ledger import claims, marks, statements
from kb_distill.records.claims import Claim, Statement
from kb_distill.text.keys import short_id, text_key
from kb_distill.text.wording import tidy, without_chatter
from kb_distill.workspace import Workspace

# Format 1 did not log who retired a claim. If the user or an LLM did, the successor's events say so this soon after.
ONE_DECISION = 5  # seconds


def check_again(workspace: Workspace) -> None:
    """Statements that are parted from a claim are pending again, so the same run reconciles them."""
    book = Book(workspace.db)
    ids = [claim.id for claim in claims.with_status(workspace.db, "active", "review", "superseded", "rejected")]
    book.load(ids)
    every = list(filter(None, map(book.claim, ids)))
    for claim in every:
        _check_merges(workspace, claim, book.evidence(claim))
    for claim in every:
        if claim.status == "superseded":
            _check_retirement(workspace, book, claim)


def _check_merges(workspace: Workspace, claim: Claim, evidence: list[Statement]) -> None:
    db = workspace.db
    origin = _origin(claim, evidence)
    chosen = " ".join(what for _, what in claims.events(db, claim.id) if what.startswith("took in its duplicate"))
    parted = []
    for statement in evidence:
        if not origin or statement is origin or tidy(statement.text, statement.ts) in chosen:
            continue
        statement.reason = _why_same(claim, origin, statement)
        if not statement.reason:
            parted.append(statement)
    for statement in parted:
        statement.claim = None
    statements.save(db, evidence)
    if not origin or not parted:
        return
    claim.ts = latest(*(statement.ts for statement in evidence if statement.claim))
    marks.clear(db, [marks.in_project(claim.project, statement.key) for statement in parted])
    for statement in {statement.key: statement for statement in parted}.values():
        found = difference(origin.text, statement.text)
        why = found.reason if found else "it is not surely a paraphrase"
        _report(workspace, claim, f'no longer rests on "{statement.text}": {why}')


def _origin(claim: Claim, evidence: list[Statement]) -> Statement | None:
    """The sentence that gave the claim its text, or else its id."""
    worded = (s for s in evidence if text_key(tidy(s.text, s.ts)) == text_key(claim.text))
    first = (s for s in evidence if short_id("c", s.project, s.key) == claim.id)
    return next(worded, None) or next(first, None) or next(iter(evidence), None)


def _why_same(claim: Claim, origin: Statement, statement: Statement) -> str | None:
    if statement.key == origin.key:
        return SAME_WORDS
    if claim.status == "rejected":
        return None if likeness(origin.text, statement.text) == "other" else "it says what you deleted"
    found = relation(without_chatter(origin.text), without_chatter(statement.text))
    return found.reason if found and found.kind == "same" else None


def _check_retirement(workspace: Workspace, book: Book, claim: Claim) -> None:
    successor = book.claim(claim.superseded_by)
    current = book.successor(claim)
    if not successor or not current or current.status == "rejected" or not _was_guessed(workspace, claim, successor):
        return
    if reason := grounds(claim.text, successor.text):
        status.record(workspace, claim, f"checked again, and rightly superseded: {reason}")
        return
    status.change(workspace, claim, "active", f"checked again: {successor.id} does not surely replace it")
    flag(workspace, current, claim, "an earlier release took it for a replacement")
    workspace.warnings.append(
        f"{claim.id} is back, flagged, since {successor.id} does not surely replace it: {claim.text}"
    )


def _was_guessed(workspace: Workspace, claim: Claim, successor: Claim) -> bool:
    retired = [at for at, what in claims.events(workspace.db, claim.id) if what == f"superseded by {successor.id}"]
    judged = [
        at for at, what in claims.events(workspace.db, successor.id) if what.startswith(("you ", "the LLM judged that"))
    ]
    return bool(retired) and not any(0 <= at - retired[-1] <= ONE_DECISION for at in judged)


def _report(workspace: Workspace, claim: Claim, change: str) -> None:
    status.record(workspace, claim, change)
    workspace.warnings.append(f"{claim.id} {change}.")
