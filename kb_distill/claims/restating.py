"""What it does to a claim to be stated again: nothing if it is an echo; else it gains evidence, and maybe standing."""

from kb_distill.claims import status
from kb_distill.claims.book import Book
from kb_distill.claims.comparing.relation import Relation
from kb_distill.claims.comparing.replacement import grounds
from kb_distill.claims.contest import contest, flag, is_later, may_overrule
from kb_distill.claims.evidence import support
from kb_distill.ledger import conflicts
from kb_distill.records.claims import TIERS, Claim, Statement
from kb_distill.text.keys import folded
from kb_distill.text.wording import tidy
from kb_distill.workspace import Workspace

RESTATED = "it was stated again, later"


def is_echo(workspace: Workspace, book: Book, statement: Statement, claim: Claim) -> bool:
    """Whether it is no new evidence: a row read again after an edit, or the agent repeating what it was told."""
    if statement.curated:
        return False
    said = (statement.key, statement.ts, statement.source)
    if statement.ts is not None and any(said == (s.key, s.ts, s.source) for s in book.evidence(claim)):
        return True
    is_recovered = not book.evidence(claim) and claim.worded_by != "user"  # from a note: this may be its own source
    if claim.status not in ("active", "superseded") or is_recovered:
        return False
    if statement.source not in ("turn", "tool"):  # an agent may save to its own memory what an earlier brief told it
        return statement.primed and claim.created_at < workspace.opened_at
    if statement.primed or (not statement.vouched and claim.created_at < workspace.opened_at):
        return True
    return folded(claim.text) in folded(statement.text) and not _overruled_successor(book, statement, claim)


def restate(workspace: Workspace, book: Book, statement: Statement, claim: Claim, reason: str) -> None:
    last_stated, successor = claim.ts, _overruled_successor(book, statement, claim)
    is_believed = statement.vouched or statement.curated
    if is_believed:
        _strengthen(workspace, book, statement, claim)
    support(workspace, claim, statement, reason)
    if (claim.vouched and not is_believed) or (claim.status == "superseded" and not successor):
        claim.ts = last_stated  # or a mere mention would make it the later of two
    if successor:
        status.change(workspace, claim, "active", RESTATED)
        is_one_setting = grounds(claim.text, successor.text) or grounds(successor.text, claim.text)
        contest(workspace, book, successor, claim, Relation("replaces" if is_one_setting else "conflicts", RESTATED))
    elif claim.status == "active" and not claim.pinned and is_later(claim.ts, last_stated):
        _answer_challengers(workspace, book, statement, claim)


def _overruled_successor(book: Book, statement: Statement, claim: Claim) -> Claim | None:
    """The claim that had replaced this one, if the statement goes back on that."""
    successor = book.successor(claim)
    if not successor or successor.status != "active" or not is_later(statement.ts, successor.ts or 0):
        return None
    return successor if may_overrule(statement, book.evidence(successor)) else None


def _strengthen(workspace: Workspace, book: Book, statement: Statement, claim: Claim) -> None:
    """Only a better statement raises a claim. More of the same does not."""
    text = tidy(statement.text, statement.ts)
    if statement.tier == "active":
        claim.vouched = True
    if statement.tier == "active" and statement.scope == "everywhere":
        claim.scope = "everywhere"
    if (
        claim.decided_by == "model"
        and not claim.pinned
        and _outranks(statement, claim)
        and not _opposes_user(book, claim)
    ):
        if claim.worded_by == "model":
            claim.text, claim.kind, claim.speaker = text, statement.kind, statement.speaker
        status.change(workspace, claim, statement.tier, "it was stated more firmly")


def _outranks(statement: Statement, claim: Claim) -> bool:
    if claim.status not in ("review", "weak"):
        return False
    if claim.status == "weak" and claim.queued_at and statement.tier == "review":
        return False  # it has had its turn in the queue
    return TIERS.index(statement.tier) > TIERS.index(claim.status)


def _opposes_user(book: Book, claim: Claim) -> bool:
    challenged = conflicts.challenged_by(book.db, [claim.id])[claim.id]
    return any(other.pinned for other in filter(None, map(book.claim, challenged)))


def _answer_challengers(workspace: Workspace, book: Book, statement: Statement, claim: Claim) -> None:
    """A flagged claim that is stated again has the last word, so the flag turns round."""
    for challenger in filter(None, map(book.claim, conflicts.challengers(book.db, claim.id))):
        is_answered = is_later(claim.ts, challenger.ts) and may_overrule(statement, book.evidence(challenger))
        if is_answered and not challenger.pinned:
            flag(workspace, claim, challenger, RESTATED)
