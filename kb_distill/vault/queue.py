"""REVIEW.md, where a tick, an edit or a deletion decides on a queued claim."""

import re

from kb_distill.claims import decisions
from kb_distill.claims.queue import Item, queued
from kb_distill.ledger import changes, claims, notes
from kb_distill.records.claims import Claim
from kb_distill.records.notes import FileState
from kb_distill.vault.document import CHECKBOX, parse, wording_key
from kb_distill.vault.files import read_text, signature
from kb_distill.vault.footnotes import occasions, source_line
from kb_distill.vault.pages import REVIEW, page_record, write_page
from kb_distill.vault.survey import CONFLICT_MARKER
from kb_distill.workspace import Workspace

SOURCES_SHOWN = 2


def write_queue(workspace: Workspace) -> None:
    items = queued(workspace.db, workspace.settings.review_limit)
    shown = {item.claim.id: wording_key(item.claim.text) for item in items}
    sources = {item.claim.id: _sources(item) for item in items}
    write_page(workspace, REVIEW, shown, items=items, sources=sources, reasons=changes.reasons(workspace.db, shown))


def _sources(item: Item) -> list[str]:
    return [source_line(item.claim, occasion) for occasion in occasions(item.evidence)[-SOURCES_SHOWN:]]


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
    by_wording = {key: claim_id for claim_id, key in page.shown.claims.items()}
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
    if text.strip():  # removing the file decides nothing
        for claim_id in page.shown.claims:
            if claim := claims.by_id(db, [claim_id]).get(claim_id):
                _decide(workspace, claim, lines.get(claim_id, ""), page.shown)
    page.signature = seen
    notes.save(db, [page])


def _unboxed(line: str) -> str:
    return line[box.end() :] if (box := CHECKBOX.match(line)) else line


def _decide(workspace: Workspace, claim: Claim, line: str, shown: FileState) -> None:
    """Acts on one line and notes its new state, so that reading it again decides nothing twice."""
    box = CHECKBOX.match(line)
    mark, text = box[1] if box else "", _unboxed(line)
    if not text or mark == "-":
        if claim.id not in shown.removed:
            shown.removed.append(claim.id)
            decisions.decline(workspace, claim)
        return
    corrected = shown.claims[claim.id] not in (0, wording_key(text))
    if corrected or (mark and claim.id not in shown.ticked):
        decisions.accept(workspace, claim, text if corrected else None)
    shown.claims[claim.id] = wording_key(text)
    if mark and claim.id not in shown.ticked:
        shown.ticked.append(claim.id)
