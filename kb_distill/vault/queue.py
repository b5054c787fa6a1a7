"""REVIEW.md, where a tick, an edit or a deletion decides on a queued claim."""

import re

from kb_distill.claims import decisions
from kb_distill.claims.queue import queued
from kb_distill.ledger import claims, notes
from kb_distill.records.claims import Claim
from kb_distill.vault.document import CHECKBOX, parse, wording_key
from kb_distill.vault.files import read_text, signature
from kb_distill.vault.pages import REVIEW, page_record, write_page
from kb_distill.vault.survey import CONFLICT_MARKER
from kb_distill.workspace import Workspace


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
                decisions.accept(workspace, listed)
        return
    for claim_id, was in page.shown.claims.items() if text.strip() else ():  # removing the file decides nothing
        if claim := claims.by_id(db, [claim_id]).get(claim_id):
            page.shown.claims[claim_id] = _decide(workspace, claim, lines.get(claim_id, ""), was)
    page.signature = seen
    notes.save(db, [page])


def _unboxed(line: str) -> str:
    return line[box.end() :] if (box := CHECKBOX.match(line)) else line


def _decide(workspace: Workspace, claim: Claim, line: str, was: int) -> int:
    """Acts on one line and returns its new state, so that reading it again decides nothing twice."""
    text, mark = _unboxed(line), box[1] if (box := CHECKBOX.match(line)) else ""
    ticked, gone = mark not in ("", "-"), not text or mark == "-"
    key = wording_key(text)
    state = 0 if gone else -key if ticked else key
    if state == was:
        return was
    if gone:
        decisions.decline(workspace, claim)
    elif ticked or key != abs(was):
        decisions.accept(workspace, claim, text if was and key != abs(was) else None)
    return state
