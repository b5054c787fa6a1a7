"""Moves claims between notes."""

from kb_distill.ledger import claims
from kb_distill.ledger.database import Ledger
from kb_distill.records.claims import Claim


def move(db: Ledger, members: list[Claim], note_id: str) -> None:
    """The claims that they replaced go along, as their history."""
    arriving = {claim.id: claim for claim in members if claim.note != note_id}
    successors = list(arriving)
    while history := [claim for claim in claims.superseded_by(db, successors) if claim.id not in arriving]:
        successors = [claim.id for claim in history]
        arriving |= {claim.id: claim for claim in history}
    for claim in arriving.values():
        claim.note = note_id
    claims.save(db, arriving.values())
