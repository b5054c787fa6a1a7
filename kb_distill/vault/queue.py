"""The review queue: what waits for a decision, and REVIEW.md, where a tick, an edit or a deletion makes one."""

import re
import time
from typing import NamedTuple

from kb_distill.claims import decisions
from kb_distill.ledger import claims, conflicts, notes, observations, statements
from kb_distill.ledger.database import Ledger
from kb_distill.records.claims import Claim, Statement
from kb_distill.settings import Settings
from kb_distill.text.dates import DAY
from kb_distill.vault.document import CHECKBOX, parse, wording_key
from kb_distill.vault.files import read_text, signature
from kb_distill.vault.pages import REVIEW, page_record, write_page
from kb_distill.vault.survey import CONFLICT_MARKER
from kb_distill.workspace import Workspace


class Item(NamedTuple):
    claim: Claim
    evidence: list[Statement]
    replaces: list[Claim]  # what accepting it would supersede


def queued(db: Ledger, limit: int) -> list[Item]:
    """The doubtful claims, most valuable first, then the active ones that may contradict an older one."""
    flagged = conflicts.latest_challengers(db, limit)
    shown = _by_worth(db, claims.in_review(db)) + list(reversed(claims.by_id(db, flagged).values()))
    ids = [claim.id for claim in shown]
    evidence, challenged = statements.evidence(db, ids), conflicts.challenged_by(db, ids)
    return [Item(claim, evidence[claim.id], list(claims.by_id(db, challenged[claim.id]).values())) for claim in shown]


def _by_worth(db: Ledger, waiting: list[Claim]) -> list[Claim]:
    """A claim that may overturn a note comes first, then the likeliest of each observation that gave nothing else."""
    ids = [claim.id for claim in waiting]
    challengers, evidence = conflicts.challenged_by(db, ids), statements.evidence(db, ids)
    outcomes = observations.outcomes(db, [s.observation for found in evidence.values() for s in found])
    heard, worth = (
        {id_ for id_, outcome in outcomes.items() if outcome.fate == "signal"},
        dict[str, tuple[bool, bool, int]](),
    )
    for claim in sorted(waiting, key=lambda claim: (-claim.score, claim.id)):
        sources = {statement.observation for statement in evidence[claim.id]}
        worth[claim.id] = (claim.id not in challengers, sources <= heard, len(worth))
        heard |= sources
    return sorted(waiting, key=lambda claim: worth[claim.id])


def trim_queue(db: Ledger, settings: Settings) -> None:
    """What does not fit, or has waited too long, becomes weak."""
    waiting, oldest = claims.in_review(db), time.time() - settings.review_days * DAY
    expired = [claim for claim in waiting if (claim.queued_at or 0) < oldest]
    fresh = _by_worth(db, [claim for claim in waiting if (claim.queued_at or 0) >= oldest])
    for dropped, why in ((expired, "it waited too long"), (fresh[settings.review_limit :], "the queue was full")):
        for claim in dropped:
            claim.status = "weak"
        claims.save(db, dropped, f"became weak: {why}")


def write_queue(workspace: Workspace) -> None:
    items = queued(workspace.db, workspace.settings.review_limit)
    shown = {item.claim.id: wording_key(item.claim.text) for item in items}
    write_page(workspace, REVIEW, shown, items=items)


def read_decisions(workspace: Workspace) -> None:
    db, page = workspace.db, page_record(workspace, REVIEW)
    if (seen := signature(workspace.root / page.path)) == page.signature:
        return
    try:
        text = read_text(workspace.root / page.path) if seen else ""
        if CONFLICT_MARKER.search(text) or parse(text).open_fence:
            raise ValueError
    except (OSError, ValueError):
        workspace.held.add(REVIEW)
        workspace.problem(f"Left {workspace.root / page.path} alone: it is unreadable or has conflict markers.")
        return
    by_wording = {abs(key): claim_id for claim_id, key in page.shown.claims.items()}
    lines = {
        block.id or by_wording.get(wording_key(_unboxed(block.own_text)), ""): block.own_text
        for block in parse(text).blocks
        if block.id or block.item_end
    }
    if not page.shown.checksum:  # a rebuilt ledger knows nothing of this file, so only ticks can be trusted
        for listed in claims.by_id(db, lines).values():
            if listed.status == "review" and re.match(r"\[[xX]\]", lines[listed.id]):
                decisions.accept(db, listed)
        return
    for claim_id, was in page.shown.claims.items() if text.strip() else ():  # removing the file decides nothing
        if claim := claims.by_id(db, [claim_id]).get(claim_id):
            page.shown.claims[claim_id] = _decide(db, claim, lines.get(claim_id, ""), was)
    page.signature = seen
    notes.save(db, [page])


def _unboxed(line: str) -> str:
    return line[box.end() :] if (box := CHECKBOX.match(line)) else line


def _decide(db: Ledger, claim: Claim, line: str, was: int) -> int:
    """Acts on one line and returns its new state, so that reading it again decides nothing twice."""
    text, mark = _unboxed(line), box[1] if (box := CHECKBOX.match(line)) else ""
    ticked, gone = mark not in ("", "-"), not text or mark == "-"
    key = wording_key(text)
    state = 0 if gone else -key if ticked else key
    if state == was:
        return was
    if gone:
        decisions.decline(db, claim)
    elif ticked or key != abs(was):
        decisions.accept(db, claim, text if was and key != abs(was) else None)
    return state
