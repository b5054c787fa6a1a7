"""What is done with the LLM's answers. It proposes; this code, with the verifier, decides."""

from collections.abc import Iterable

from kb_distill import synthesize, verify
from kb_distill.claims import decisions
from kb_distill.ledger import claims, conflicts, notes, statements
from kb_distill.models.vectors import vectors_for
from kb_distill.records.claims import Claim, Draft, Statement
from kb_distill.refine import gate
from kb_distill.synthesize import Part
from kb_distill.workspace import Workspace

SECONDED = 0.35  # the least local score that the LLM's word can make active: small models call anything lasting
SETTLED_TITLE = 10**6  # as a note's `titled_at`, so that nothing retitles it


class Answers:
    """Each `apply` method takes a reply, and returns whether anything in it was an answer."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace, self.db = workspace, workspace.db
        self.refused = 0  # drafts
        self.unanswered: dict[str, int] = {}  # parts, by note

    def _unchanged(self, asked: Iterable[Claim]) -> dict[str, Claim]:
        """The claims as they are now, less those that were edited or decided while the LLM was thinking."""
        texts = {claim.id: claim.text for claim in asked}
        return {id_: c for id_, c in claims.by_id(self.db, texts).items() if c.text == texts[id_] and not c.pinned}

    def apply_verdicts(self, asked: list[Claim], reply: str) -> bool:
        verdicts, current = gate.read_verdicts(reply, len(asked), gate.CLAIM_VERDICTS), self._unchanged(asked)
        evidence, disputed = statements.evidence(self.db, current), conflicts.rivals(self.db, list(current))
        for place, verdict in verdicts.items():
            claim = current.get(asked[place].id)
            if not claim or claim.decided_by != "model" or claim.status not in ("review", "weak"):
                continue
            spoken = any(statement.source != "tool" for statement in evidence[claim.id])
            against_user = any(rival.pinned for rival in claims.by_id(self.db, disputed[claim.id]).values())
            if verdict == "lasting" and claim.score >= SECONDED and spoken and not against_user:
                claim.status = "active"
            elif verdict == "passing" and not against_user:
                claim.status = "weak"
            claim.decided_by = "llm"
            claims.save(self.db, [claim], f"the LLM judged it {verdict}")
        return bool(verdicts)

    def apply_pair_verdicts(self, asked: list[tuple[Claim, Claim]], reply: str) -> bool:
        verdicts = gate.read_verdicts(reply, len(asked), gate.PAIR_VERDICTS)
        for place, verdict in verdicts.items():
            current = self._unchanged(asked[place])
            newer, older = (current.get(claim.id) for claim in asked[place])
            if not (newer and older):
                continue
            conflicts.mark_judged(self.db, newer.id, older.id)
            if verdict == "both":
                conflicts.drop(self.db, newer.id, older.id)
            elif newer.status == older.status == "active":
                if verdict == "replaces" and (newer.ts or 0) > (older.ts or 0):
                    decisions.supersede(self.db, older, newer)
                    claims.save(self.db, [newer], f"the LLM judged that it replaces {older.id}")
                elif verdict == "same" and verify.agree(newer.text, older.text):
                    decisions.merge(self.db, newer, older)
        return bool(verdicts)

    def apply_rewrites(self, parts: list[Part], reply: str) -> bool:
        rewrites = synthesize.read_rewrites(reply, parts)
        for part, title, drafts in rewrites:
            current = self._unchanged(part.claims)
            evidence = statements.evidence(self.db, current)
            for draft in drafts:
                self._apply_draft(draft, current, evidence)
            self.unanswered[part.note.id] -= 1
            if note := notes.by_id(self.db, [part.note.id]).get(part.note.id):
                note.refined = not self.unanswered[note.id]
                ours = note.title == note.shown.title and note.titled_at != SETTLED_TITLE
                if ours and verify.is_supported_title(title, [claim.text for claim in part.claims]):
                    note.title, note.titled_at, note.stale = title, SETTLED_TITLE, True
                notes.save(self.db, [note])
        return bool(rewrites)

    def _apply_draft(self, draft: Draft, current: dict[str, Claim], evidence: dict[str, list[Statement]]) -> None:
        """A draft must hold against a sentence from the logs, never merely against an earlier draft."""
        claim = current.get(draft.cites[0])
        if claim and draft.text == claim.text:
            return
        sources = [{claim.id: statement} for statement in evidence[claim.id]] if claim else [{}]
        if not claim or all(verify.refusal(draft, offered, self._nearness) for offered in sources):
            self.refused += 1
            return
        before, claim.text = claim.text, draft.text
        claims.save(self.db, [claim], f"the LLM reworded it; it read: {before}")

    def _nearness(self, a: str, b: str) -> float:
        first, second = vectors_for(self.workspace, [a, b])
        return float(first @ second)
