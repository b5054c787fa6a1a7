"""Extract: the LLM reads the excerpts and writes claims with quotes. The verifier decides which of them stand."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from kb_distill import verify
from kb_distill.claims import entering, verdicts
from kb_distill.claims.known import Known
from kb_distill.claims.neighbours import flag_conflicts
from kb_distill.ledger import claims, entries, statements
from kb_distill.llm.backend import Reply
from kb_distill.llm.extraction import OVERLAP, ExtractionJob, Piece
from kb_distill.llm.reading import items_of
from kb_distill.llm.replies import parse_reply
from kb_distill.records.claims import Claim
from kb_distill.records.drafts import Citation, ClaimDraft, KnownVerdict, Quote
from kb_distill.text.controls import one_line
from kb_distill.verify import RefusedDraftError
from kb_distill.workspace import Workspace

# Bytes of excerpts that share a call. More would spread the cost of the instructions further, but be read less closely.
SHARED_CALL = 28_000


def jobs(workspace: Workspace) -> Iterator[ExtractionJob]:
    """Newest first. Short conversations of one project share a call."""
    known: dict[str | None, Known] = {}
    for project, conversations in _calls(workspace):
        if project not in known:
            known[project] = Known(workspace, project)
        pieces = [_unread_piece(workspace, project, conversation) for conversation in reversed(conversations)]
        read = [entry.observation for piece in pieces for entry in piece.new]
        marked = {observation for found in _local_claims(workspace, read).values() for observation in found}
        yield ExtractionJob(project, pieces, known[project], marked)


def _calls(workspace: Workspace) -> list[tuple[str | None, list[str]]]:
    calls: list[tuple[str | None, list[str]]] = []
    filling: dict[str | None, list[str]] = {}
    sizes: Counter[str | None] = Counter()
    for project, conversation, size in entries.unread(workspace.db):
        if not workspace.settings.may_send(project):
            continue
        if project not in filling or sizes[project] + size > SHARED_CALL:
            filling[project], sizes[project] = [], 0
            calls.append((project, filling[project]))
        filling[project].append(conversation)
        sizes[project] += size
    return calls


def _unread_piece(workspace: Workspace, project: str | None, conversation: str) -> Piece:
    whole = entries.of_conversation(workspace.db, project, conversation)
    new = [entry for entry in whole if not entry.extracted]
    before = whole[: whole.index(new[0])] if new else []
    return Piece(before[-OVERLAP:], new)


def _local_claims(workspace: Workspace, observations: list[int]) -> dict[str, set[int]]:
    """The untouched claims that the local model drew from these observations, each with those that it rests on."""
    db = workspace.db
    found = claims.by_id(db, [s.claim for s in statements.of_observations(db, observations) if not s.quoted])
    standing = [claim for claim in found.values() if claim.status in ("active", "review")]
    local = [claim.id for claim in standing if claim.worded_by == "model" and not claim.touched]
    return {claim_id: {s.observation for s in said} for claim_id, said in statements.evidence(db, local).items()}


def apply(workspace: Workspace, job: ExtractionJob, answer: Reply) -> bool:
    """Returns whether the reply was an answer at all."""
    reply = parse_reply(answer.text) or {}
    if not isinstance(reply.get("claims"), list):
        return False
    stored = entries.of_observations(workspace.db, [entry.observation for entry in job.entries.values()])
    if len({entry.observation for entry in stored}) < len({entry.observation for entry in job.entries.values()}):
        return True  # some of it was withdrawn while the LLM was thinking; the rest is asked again
    Extraction(workspace, job).apply(reply)
    entries.mark_extracted(workspace.db, job.new_entries)
    return True


class Extraction:
    """One reply, on its way into the ledger."""

    def __init__(self, workspace: Workspace, job: ExtractionJob) -> None:
        self.workspace, self.job = workspace, job
        self.spared: set[int] = set()  # the observations that a refused draft cites: it saw something in them

    def apply(self, reply: dict[str, Any]) -> None:
        drafts = items_of(reply, "claims", ClaimDraft)
        known = items_of(reply, "known", KnownVerdict)
        passed = [(draft, quotes) for draft in drafts if (quotes := self._verified(draft))]
        offered = len(reply["claims"])
        trusted = offered - len(passed) <= verify.TOLERATED * offered
        written = []
        for draft, quotes in passed:
            if claim := entering.enter(self.workspace, self.job.project, draft, quotes):
                self._replace(claim, draft, trusted)
                written.append(claim.id)
        for verdict in known:
            self._judge_known(verdict, trusted)
        if trusted and len(drafts) == offered:  # of a malformed draft we cannot tell what it cites
            self._dismiss(items_of(reply, "passing", int))
        flag_conflicts(self.workspace, list(claims.by_id(self.workspace.db, written).values()))

    def _verified(self, draft: ClaimDraft) -> list[Quote]:
        """Its quotes, or none if it is refused."""
        draft.text = one_line(draft.text)
        replaced = self.job.claims.get(draft.replaces or 0)
        background = f"{self.job.project or ''}\n{replaced.text if replaced else ''}"
        try:
            quotes = verify.located(draft.quotes, self.job.entries)
            if reason := verify.claim_refusal(draft, quotes, background):
                raise RefusedDraftError(reason)
        except RefusedDraftError as refusal:
            self._refuse(draft.text, draft.quotes, str(refusal))
            return []
        return quotes

    def _refuse(self, text: str, citations: list[Citation], reason: str) -> None:
        """If it cites nothing that was offered, it is kept with the first entry, and forgotten with that."""
        cited = {self.job.entries[c.entry].observation for c in citations if c.entry in self.job.entries}
        self.spared |= cited
        verify.refuse(self.workspace, text, reason, cited or {self.job.new_entries[0].observation})

    def _known(self, number: int | None) -> Claim | None:
        """As it is now, unless it has changed while the LLM was thinking."""
        shown = self.job.claims.get(number or 0)
        now = shown and claims.by_id(self.workspace.db, [shown.id]).get(shown.id)
        return now if shown and now and now.text == shown.text and now.status == "active" else None

    def _replace(self, claim: Claim, draft: ClaimDraft, trusted: bool) -> None:
        other = self._known(draft.replaces)
        if other and claim.id != other.id and verify.is_about_one_matter(claim.text, other.text):
            is_exception = other.project != claim.project and claim.scope != "everywhere"  # to a rule for all
            verdicts.contest(self.workspace, claim, other, sure=trusted and not is_exception)

    def _judge_known(self, verdict: KnownVerdict, trusted: bool) -> None:
        claim = self._known(verdict.claim)
        if not claim:
            return
        check = verify.support_refusal if verdict.verdict == "supported" else verify.retraction_refusal
        try:
            quotes = verify.located(verdict.quotes, self.job.entries)
            if reason := check(claim, quotes):
                raise RefusedDraftError(reason)
        except RefusedDraftError as refusal:
            self._refuse(f"{claim.id} is {verdict.verdict}", verdict.quotes, str(refusal))
            return
        if verdict.verdict == "supported":
            # What the agent merely says again is no new evidence: it may be quoting our own notes.
            if any(quote.entry.speaker == "person" or quote.entry.saved for quote in quotes):
                entering.add_quotes(self.workspace, claim, quotes, "the LLM found that it says the same")
        elif claim.touched or claim.project != self.job.project or not trusted:
            entering.challenge(self.workspace, claim, quotes)
        else:
            verdicts.retract(self.workspace, claim, quotes[-1].text, quotes[-1].entry.ts)

    def _dismiss(self, numbers: list[int]) -> None:
        """An active claim that was saved on purpose is left to `synthesize`, which sees the rest of its note."""
        passing = [self.job.entries[number] for number in numbers if number in self.job.entries]
        dismissed = {entry.observation for entry in passing} - self.spared
        saved = {entry.observation for entry in passing if entry.saved}
        local = _local_claims(self.workspace, list(dismissed))
        for claim in claims.by_id(self.workspace.db, local).values():
            sources = local[claim.id]
            if sources <= dismissed and not (claim.status == "active" and sources & saved):
                verdicts.demote(self.workspace, claim, "weak", "the LLM read its conversation, and found it passing")
