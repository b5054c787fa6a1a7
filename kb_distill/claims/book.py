"""The claims that a run has in hand, each read from the ledger once and only when it is needed."""

from collections.abc import Iterable

from kb_distill.ledger import claims, statements
from kb_distill.ledger.database import Ledger
from kb_distill.records.claims import Claim, Statement


class Book:
    def __init__(self, db: Ledger) -> None:
        self.db = db
        self._claims: dict[str, Claim | None] = {}
        self._evidence: dict[str, list[Statement]] = {}

    def load(self, ids: Iterable[str]) -> None:
        missing = set(ids) - self._claims.keys()
        self._claims |= dict.fromkeys(missing) | claims.by_id(self.db, missing)

    def add(self, claim: Claim) -> None:
        self._claims[claim.id] = claim
        self._evidence[claim.id] = []

    def claim(self, claim_id: str | None) -> Claim | None:
        """The claim, or the one that it was merged into."""
        if claim_id is None:
            return None
        if claim_id not in self._claims:
            self.load([claim_id])
        found = self._claims[claim_id]
        return self.claim(found.merged_into) if found and found.status == "merged" else found

    def evidence(self, claim: Claim) -> list[Statement]:
        if claim.id not in self._evidence:
            self._evidence[claim.id] = statements.evidence(self.db, [claim.id])[claim.id]
        return self._evidence[claim.id]

    def successor(self, claim: Claim) -> Claim | None:
        """What stands in the place of a superseded claim today, through any number of replacements."""
        seen, latest = {claim.id}, None
        while (later := self.claim((latest or claim).superseded_by)) and later.id not in seen:
            seen.add(later.id)
            latest = later
        return latest
