"""Enters the LLM's verified drafts among the claims that exist."""

from collections.abc import Sequence

from kb_distill.claims import decisions, status
from kb_distill.claims.comparing.comparison import contradiction
from kb_distill.claims.contest import flag, is_later
from kb_distill.claims.evidence import support
from kb_distill.claims.neighbours import deleted_twin
from kb_distill.filters.redact import redact
from kb_distill.ledger import claims, marks, statements
from kb_distill.records.claims import Claim, Kind, Statement
from kb_distill.records.drafts import ClaimDraft, Quote
from kb_distill.records.observations import Speaker
from kb_distill.text.controls import one_line
from kb_distill.text.grounding import share_found
from kb_distill.text.keys import differ_under_one_key, folded, short_id, text_key
from kb_distill.text.shortening import clipped
from kb_distill.workspace import Workspace

VERIFIED = 0.95  # the score of a claim that the LLM wrote and the verifier passed
QUESTION_LENGTH = 200  # characters
COVERED = 0.4  # the share of a local claim's words that a draft must hold to stand for it
SAME_PLACE = 0.8  # the share of a quote's words that shows it to be from a sentence which was tidied or cut otherwise


def enter(workspace: Workspace, project: str | None, draft: ClaimDraft, quotes: list[Quote]) -> Claim | None:
    """The claim that now states the draft, or None if the user or a later claim has settled the matter otherwise."""
    db = workspace.db
    local = _drawn_from_same_text(workspace, draft, quotes)
    claim_id = _id_for(workspace, project, draft.text)
    claim = claims.by_id(db, [claim_id]).get(claim_id)
    if any(other.touched or other.status == "superseded" for other in local):
        return None
    if marks.find(db, [text_key(draft.text), marks.in_project(project, text_key(draft.text))]):
        return None
    if deleted_twin(workspace, project, draft.text):
        return None
    if claim and claim.status in ("merged", "rejected"):
        return None
    if claim and claim.status == "superseded" and not _comes_back(claim, quotes):
        return None
    if claim and claim.pinned and contradiction(claim.text, draft.text):  # the user has edited these words away
        if any(is_later(quote.entry.ts, claim.ts) for quote in quotes):
            challenge(workspace, claim, quotes)
        return None
    claim = claim or _new_claim(workspace, claim_id, project, draft.text, draft.kind)
    has_grown = claim.worded_by == "llm" and claim.text != draft.text  # by `synthesize`, maybe from other claims
    if not claim.touched and not has_grown:
        claim.text, claim.kind, claim.worded_by = draft.text, draft.kind, "llm"
        claim.importance, claim.speaker = draft.importance, _whose_word(quotes)
        claim.question = clipped(one_line(redact(draft.question)), QUESTION_LENGTH)
        claim.scope = draft.scope if draft.kind == "preference" else "project"
    add_quotes(workspace, claim, quotes, None)
    for other in local:
        if other.id != claim.id:
            claim.note = claim.note or other.note
            decisions.merge(workspace, other, claim, "the LLM wrote it from the same words")
    if not claim.touched:
        status.change(workspace, claim, "active", "the LLM wrote it, and its quotes were verified", by="llm")
    return claim


def _id_for(workspace: Workspace, project: str | None, text: str) -> str:
    claim_id = short_id("c", project, text_key(text))
    holder = claims.by_id(workspace.db, [claim_id]).get(claim_id)
    is_taken = holder and not holder.touched and differ_under_one_key(holder.text, text)
    return short_id("c", claim_id) if is_taken else claim_id


def add_quotes(workspace: Workspace, claim: Claim, quotes: Sequence[Quote], reason: str | None) -> None:
    """An observation that supports the claim already is no repetition of it."""
    evidence = [_as_statement(quote, claim) for quote in sorted(quotes, key=lambda quote: quote.entry.ts or 0)]
    for statement in evidence:
        support(workspace, claim, statement, reason)
        statement.repeat = statement.repeat and reason is not None
    statements.save(workspace.db, evidence)
    claims.save(workspace.db, [claim])


def challenge(workspace: Workspace, claim: Claim, quotes: list[Quote]) -> None:
    """Queues the words that take a claim back, for the user to decide."""
    text = one_line(max((quote.text for quote in quotes), key=len))
    claim_id = short_id("c", claim.id, text_key(text))
    if claims.by_id(workspace.db, [claim_id]):
        return
    challenger = _new_claim(workspace, claim_id, claim.project, text, claim.kind)
    challenger.speaker = _whose_word(quotes)
    add_quotes(workspace, challenger, quotes, None)
    flag(workspace, challenger, claim, "the LLM read these words as taking it back")
    status.change(workspace, challenger, "review", f"it may take back {claim.id}", by="llm")


def _comes_back(claim: Claim, quotes: list[Quote]) -> bool:
    """The person has stated it again since it was replaced."""
    spoken = [quote.entry.ts for quote in quotes if quote.entry.speaker == "person"]
    return not claim.touched and any(is_later(ts, claim.superseded_at) for ts in spoken)


def _new_claim(workspace: Workspace, claim_id: str, project: str | None, text: str, kind: Kind) -> Claim:
    now = workspace.opened_at
    return Claim(id=claim_id, text=text, kind=kind, project=project, status="weak", score=VERIFIED, created_at=now)


def _whose_word(quotes: list[Quote]) -> Speaker:
    speakers = {quote.entry.speaker for quote in quotes}
    return "person" if "person" in speakers else "agent" if "agent" in speakers else "tool"


def _as_statement(quote: Quote, claim: Claim) -> Statement:
    entry, text = quote.entry, one_line(quote.text)
    return Statement(
        observation=entry.observation,
        position=entry.position,
        text=text,
        key=text_key(text),
        score=VERIFIED,
        kind=claim.kind,
        source=entry.source,
        speaker=entry.speaker,
        conversation=entry.conversation,
        ts=entry.ts,
        line=entry.line,
        project=entry.project,
        scope=claim.scope,
        quoted=True,
    )


def _drawn_from_same_text(workspace: Workspace, draft: ClaimDraft, quotes: list[Quote]) -> list[Claim]:
    """The claims that the local model made of the quoted sentences, if the draft says what they say."""
    db = workspace.db
    said = statements.of_observations(db, {quote.entry.observation for quote in quotes})
    cited = [s for s in said if not s.quoted and any(_overlap(s, quote) for quote in quotes)]
    covered = [s for s in cited if share_found(s.text, draft.text) >= COVERED and not contradiction(s.text, draft.text)]
    found = claims.by_id(db, [statement.claim for statement in covered]).values()
    return [claim for claim in found if claim.status != "merged" and (claim.worded_by == "model" or claim.touched)]


def _overlap(statement: Statement, quote: Quote) -> bool:
    if statement.observation != quote.entry.observation:
        return False
    sentence, words = folded(statement.text), folded(quote.text)
    return words in sentence or sentence in words or share_found(quote.text, statement.text) >= SAME_PLACE
