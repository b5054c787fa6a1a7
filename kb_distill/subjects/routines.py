"""Routines: what the person asks for again and again, in separate conversations, becomes a claim."""

from collections import defaultdict
from functools import cache, partial

from kb_distill.claims import status
from kb_distill.claims.comparing.words import read
from kb_distill.claims.evidence import support
from kb_distill.ledger import claims, marks, routines, statements
from kb_distill.ledger.database import Ledger, transaction
from kb_distill.ledger.routines import Request
from kb_distill.models.vectors import vectors_for
from kb_distill.records.claims import Claim, Statement
from kb_distill.subjects.recurring import Routine, Search, WordIndex, Wording, asks_the_same, wordings
from kb_distill.subjects.requests import gist, requests, words_of
from kb_distill.text.cues import STANDING
from kb_distill.text.keys import folded, short_id, text_key
from kb_distill.text.terms import stems
from kb_distill.text.wording import tidy
from kb_distill.workspace import Workspace

AT_ONCE = 4_000  # entries
REMEMBERED = 3_000  # requests before the new ones: about a thousand conversations' worth
MOST_QUEUED = 10  # they lead the queue, and must leave room for what was said only once
DRAWN_FROM_IT = 0.15  # added to the cosine of a claim that cites one of the requests, since an LLM words it anew


def note_routines(workspace: Workspace) -> None:
    db = workspace.db
    while routines.has_unheard(db):
        with transaction(db):
            heard = routines.take_unheard(db, AT_ONCE)
            found = [
                (entry, text, " ".join(sorted(words_of(text)))) for entry, said in heard for text in requests(said)
            ]
            first_new = routines.add_requests(db, found)
            if found:
                _support_known(workspace, wordings(routines.loose_requests(db, first_new)))
                _find_new(workspace, first_new)
                _leave_room(workspace)


def _leave_room(workspace: Workspace) -> None:
    """Takes all but the first MOST_QUEUED routines out of the review queue. An LLM still judges those."""
    waiting = routines.awaiting_llm(workspace.db)
    by_id = claims.by_id(workspace.db, waiting)
    queued = [by_id[claim_id] for claim_id in waiting if by_id[claim_id].status == "review"]
    for claim in queued[MOST_QUEUED:]:
        status.change(workspace, claim, "weak", "became weak: the queue has enough routines")


def _support_known(workspace: Workspace, new: list[Wording]) -> None:
    """Each request joins the nearest routine that asks the same."""
    typical = routines.typical_requests(workspace.db)
    known = list(claims.by_id(workspace.db, typical).values())
    index = WordIndex([frozenset(words_of(typical[claim.id])) for claim in known])
    if not (hopeful := [(wording, rows) for wording in new if (rows := index.overlapping(wording.words))]):
        return
    asked = [gist(typical[claim.id]).casefold() for claim in known]
    known_vectors = vectors_for(workspace, asked)
    new_vectors = vectors_for(workspace, [wording.gist for wording, _ in hopeful])
    joining = defaultdict[str, list[Request]](list)
    for (wording, rows), vector in zip(hopeful, new_vectors, strict=True):
        loose = wording.requests
        for cosine, row in sorted(zip(known_vectors[rows] @ vector, rows, strict=True), reverse=True):
            fitting = [request for request in loose if _reaches(workspace, known[row], request.project)]
            if fitting and asks_the_same(wording.gist, asked[row], cosine):
                joining[known[row].id] += fitting
                loose = [request for request in loose if not _reaches(workspace, known[row], request.project)]
    for claim_id, said_again in joining.items():
        _add_evidence(workspace, _after_merges(workspace.db, claim_id), said_again)


def _reaches(workspace: Workspace, claim: Claim, project: str | None) -> bool:
    """Words from a project that is kept local must not be quoted in a claim that the LLM will see."""
    shared = claim.scope == "everywhere" and workspace.settings.may_send(project)
    return shared or claim.project == project


def _after_merges(db: Ledger, claim_id: str) -> Claim:
    claim = claims.by_id(db, [claim_id])[claim_id]
    while claim.merged_into and (kept := claims.by_id(db, [claim.merged_into])):
        claim = kept[claim.merged_into]
    return claim


def _find_new(workspace: Workspace, first_new: int) -> None:
    may_send = cache(workspace.settings.may_send)
    pools = defaultdict(list)
    for request in routines.loose_requests(workspace.db, first_new - REMEMBERED):
        pools[None if may_send(request.project) else request.project].append(request)
    embed = partial(vectors_for, workspace)
    if not (found := [each for pool in pools.values() for each in Search(wordings(pool), first_new, embed).routines()]):
        return
    standing = claims.with_status(workspace.db, "active", "rejected")
    index = WordIndex([frozenset(stems(claim.text)) for claim in standing])
    for routine in found:
        typical = routine.typical
        alike = (standing[row] for row in index.overlapping(frozenset(typical.words.split())))
        near = [claim for claim in alike if _reaches(workspace, claim, typical.project)]
        stated = _stating(workspace, routine, near)
        claim = _after_merges(workspace.db, stated.id) if stated else _new_claim(workspace, routine)
        _add_evidence(workspace, claim, routine.requests)
        routines.add(workspace.db, claim.id, typical.text, judged=claim.status == "active")
    _support_known(workspace, wordings(routines.loose_requests(workspace.db, first_new - REMEMBERED)))


def _stating(workspace: Workspace, routine: Routine, near: list[Claim]) -> Claim | None:
    """Of the claims with its words, the one that says the same."""
    if not near:
        return None
    said = statements.of_observations(workspace.db, {request.observation for request in routine.requests})
    sentences = [folded(request.text) for request in routine.requests]
    citing = {s.claim for s in said if any(folded(s.text) in text or text in folded(s.text) for text in sentences)}
    asked = gist(routine.typical.text).casefold()
    vectors = vectors_for(workspace, [asked, *(claim.text for claim in near)])
    for cosine, claim in sorted(zip(vectors[1:] @ vectors[0], near, strict=True), key=lambda pair: -pair[0]):
        if asks_the_same(asked, claim.text, cosine + DRAWN_FROM_IT if claim.id in citing else cosine):
            return claim
    return None


def _new_claim(workspace: Workspace, routine: Routine) -> Claim:
    db = workspace.db
    typical = routine.typical
    claim_id = short_id("c", typical.project, text_key(typical.text))
    if claims.by_id(db, [claim_id]):  # the sentence was entered by itself, as a doubtful claim
        claim = _after_merges(db, claim_id)
    else:
        claim = Claim(
            id=claim_id,
            text=tidy(typical.text, None),
            kind="workflow",
            project=typical.project,
            status="weak",
            score=0,
            created_at=workspace.opened_at,
        )
    if claim.status not in ("weak", "review") or claim.decided_by == "user":
        return claim
    claim.speaker = "person"
    is_rule = STANDING.search(typical.text.lower()) or any(word.role == "negation" for word in read(typical.text))
    claim.kind = "preference" if is_rule else "workflow"
    if len({request.project for request in routine.requests}) > 1:
        claim.scope = "everywhere"
    if _was_deleted(db, routine):
        status.change(workspace, claim, "rejected", "you had deleted it", by="user")
    else:
        status.change(workspace, claim, "review", "queued as a routine", by="model")
    return claim


def _was_deleted(db: Ledger, routine: Routine) -> bool:
    """A rebuilt ledger has only the marks, and may find another of the requests the most typical."""
    keys = [marks.in_project(request.project, text_key(tidy(request.text, None))) for request in routine.requests]
    return marks.DELETED in marks.find(db, keys).values()


def _add_evidence(workspace: Workspace, claim: Claim, said: list[Request]) -> None:
    db = workspace.db
    routines.join(db, said, claim.id)
    evidence = statements.evidence(db, [claim.id])[claim.id]
    cited = {statement.observation for statement in evidence}
    conversations = {s.conversation for s in evidence if s.speaker == "person"} | {r.conversation for r in said}
    quotes = []
    for request in sorted(said, key=lambda request: request.id):
        if request.observation not in cited:
            cited.add(request.observation)
            quotes.append(_quote(request, claim))
            support(workspace, claim, quotes[-1], "you asked for it again")
    statements.save(db, quotes)
    claim.score = max(claim.score, 1 - 0.01 / len(conversations))  # above a single sentence in the queue
    status.record(workspace, claim, f"you have asked for this in {len(conversations)} conversations")


def _quote(request: Request, claim: Claim) -> Statement:
    return Statement(
        observation=request.observation,
        position=0,
        text=request.text,
        key=text_key(request.text),
        score=0,
        kind=claim.kind,
        source="prompt",
        speaker="person",
        conversation=request.conversation,
        ts=request.ts,
        line=request.line,
        project=request.project,
        quoted=True,
    )
