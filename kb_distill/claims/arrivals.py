"""Compares the claims that came in with another machine's notes with those that were learned here."""

from kb_distill.claims import decisions
from kb_distill.claims.book import Book
from kb_distill.claims.comparing.paraphrase import likeness
from kb_distill.claims.comparing.relation import relation
from kb_distill.claims.contest import contest, in_time_order
from kb_distill.claims.neighbours import neighbours
from kb_distill.records.claims import Claim
from kb_distill.text.keys import text_key
from kb_distill.workspace import Workspace


def compare_arrivals(workspace: Workspace, project: str | None, arrived: set[str]) -> None:
    """The caller holds a transaction. Both machines come to the same result, whichever runs first."""
    book = Book(workspace.db)
    book.load(arrived)
    new = list(filter(None, map(book.claim, sorted(arrived))))
    for claim_id, other_id in neighbours(workspace, project, new):
        claim, other = book.claim(claim_id), book.claim(other_id)
        if claim and other and claim is not other and claim.project == other.project:
            _compare(workspace, book, claim, other)


def _compare(workspace: Workspace, book: Book, claim: Claim, other: Claim) -> None:
    for deleted, standing in ((claim, other), (other, claim)):
        if deleted.status == "rejected":
            is_open = standing.status in ("active", "review") and not standing.touched
            if is_open and likeness(deleted.text, standing.text) == "same":
                decisions.merge(workspace, standing, deleted, "it says what you deleted")
            return
    older, newer = in_time_order(other, claim)
    found = relation(older.text, newer.text)
    if found and found.kind in ("replaces", "conflicts"):
        contest(workspace, book, older, newer, found)
    elif found and found.kind == "same" and claim.status == other.status:
        kept, duplicate = sorted((claim, other), key=lambda c: (not c.pinned, not c.touched, c.created_at, c.id))
        if not duplicate.pinned or text_key(duplicate.text) == text_key(kept.text):
            decisions.merge(workspace, duplicate, kept, found.reason)
