"""The claims that the LLM is shown beside an excerpt, so that it can support, replace or retract them."""

import math
from collections import Counter

from kb_distill.ledger import claims, entries, statements
from kb_distill.records.claims import Claim
from kb_distill.records.excerpts import Entry
from kb_distill.text.shortening import size
from kb_distill.text.terms import stems
from kb_distill.workspace import Workspace

REJECTED_SHOWN = 4
LEAST_COVERED = 0.15  # of a claim's words, by rarity, in one entry: a reversal may share little but its subject


class Known:
    """One project's claims. They are matched by their words, since embedding every excerpt would be slow."""

    def __init__(self, workspace: Workspace, project: str | None) -> None:
        db = workspace.db
        elsewhere = [claim for claim in claims.everywhere(db) if workspace.settings.may_send(claim.project)]
        active = claims.in_project(db, project, "active") + elsewhere
        self.evidence = statements.evidence(db, [claim.id for claim in active])
        unread = entries.unread_observations(db, project)
        self.claims = {claim.id: claim for claim in active if not self._is_local_draft(claim, unread)}
        self.rejected = claims.lately_rejected(db, project, REJECTED_SHOWN)
        self.words = {claim.id: set(stems(claim.text)) for claim in self.claims.values()}
        spread = Counter(word for words in self.words.values() for word in words)
        self.rarity = {word: math.log(1 + len(self.claims) / count) for word, count in spread.items()}

    def near(self, excerpt: list[Entry], room: int) -> list[Claim]:
        """Those that these conversations gave before, then the nearest, within so many tokens."""
        conversations = {entry.conversation for entry in excerpt}
        said = [self.rarity.keys() & stems(entry.text) for entry in excerpt] if self.claims else []
        ranked = []
        for claim in self.claims.values():
            given_before = any(s.conversation in conversations for s in self.evidence[claim.id])
            nearness = 1.0 if given_before else self._covered(claim, said)
            if nearness >= LEAST_COVERED:
                ranked.append((-nearness, claim.id))
        chosen = []
        for _, claim_id in sorted(ranked):
            room -= size(self.claims[claim_id].text) // 4 + 8
            if room < 0:
                break
            chosen.append(self.claims[claim_id])
        return chosen

    def _is_local_draft(self, claim: Claim, unread: set[int]) -> bool:
        """The LLM is about to read its source, and should word it afresh."""
        is_local = claim.worded_by == "model" and not claim.touched
        return is_local and any(statement.observation in unread for statement in self.evidence[claim.id])

    def _covered(self, claim: Claim, said: list[set[str]]) -> float:
        words = self.words[claim.id]
        shared = max(math.fsum(self.rarity[word] for word in words & entry) for entry in said)
        return shared / math.fsum(self.rarity[word] for word in words) if shared else 0.0
