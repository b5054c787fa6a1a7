"""REVIEW.md, where a tick, an edit or a deletion decides on a queued claim."""

from contextlib import suppress

from kb_distill.claims import decisions
from kb_distill.claims.queue import Item, queued
from kb_distill.ledger import changes, claims, conflicts, notes
from kb_distill.records.claims import Claim
from kb_distill.records.notes import FileState
from kb_distill.vault.document import CHECKBOX, Block, parse, wording_key
from kb_distill.vault.files import read_text, signature
from kb_distill.vault.footnotes import occasions, source_line
from kb_distill.vault.pages import REVIEW, is_current, page_record, readable, report_unreadable, write_page
from kb_distill.vault.versions import rev_of
from kb_distill.workspace import Workspace

SOURCES_SHOWN = 2  # of an item, the latest; `why` shows them all
WORDING_UNKNOWN = 0  # the key that format 1 kept for a line that was removed


def write_queue(workspace: Workspace) -> None:
    items = queued(workspace.db, workspace.settings.review_limit)
    shown = {item.claim.id: item.claim.text for item in items}
    sources = {item.claim.id: _sources(item) for item in items}
    write_page(workspace, REVIEW, shown, items=items, sources=sources, reasons=changes.reasons(workspace.db, shown))


def _sources(item: Item) -> list[str]:
    latest = occasions(item.evidence)[-SOURCES_SHOWN:]
    return list(dict.fromkeys(source_line(item.claim, occasion) for occasion in latest))


def read_decisions(workspace: Workspace) -> None:
    db = workspace.db
    page = page_record(workspace, REVIEW)
    path = workspace.root / page.path
    if (seen := signature(path)) == page.signature:
        return
    try:
        text = read_text(path) if seen else ""
        lines = _lines(text)
    except (OSError, ValueError):
        workspace.held.add(REVIEW)
        report_unreadable(workspace, path)
        return
    if not page.signature:  # a new ledger, which reads the page again once it has the claims
        _read_other_version(workspace, text)
        return
    if text.strip():  # removing the file decides nothing
        if is_current(page, text):
            _decide_all(workspace, lines, page.shown, only_waiting=False)
        else:
            page.shown = _read_other_version(workspace, text)
    page.signature = seen
    notes.save(db, [page])


def read_copy(workspace: Workspace, text: str) -> None:
    with suppress(ValueError):
        _read_other_version(workspace, text)


def _read_other_version(workspace: Workspace, text: str) -> FileState:
    """An older version decides only what was changed in it. In another machine's, only a tick can be trusted."""
    rev = rev_of(text)
    lines = _lines(text)
    shown = notes.queue_shown(workspace.db, rev)
    if not shown:
        listed = {block.id: wording_key(_unboxed(block.own_text)) for block in lines if block.id}
        shown = FileState(rev=rev, claims=listed)
    _decide_all(workspace, lines, shown, only_waiting=True)
    return shown


def _lines(text: str) -> list[Block]:
    document = parse(readable(text))
    if document.open_fence:
        raise ValueError("it has an unclosed code block")
    return [block for block in document.blocks if block.id or block.item_end]


def _decide_all(workspace: Workspace, lines: list[Block], shown: FileState, only_waiting: bool) -> None:
    db = workspace.db
    by_wording = {key: claim_id for claim_id, key in shown.claims.items()}
    texts = {block.id or by_wording.get(wording_key(_unboxed(block.own_text))): block.own_text for block in lines}
    for claim_id in list(shown.claims):
        claim = claims.by_id(db, [claim_id]).get(claim_id)
        waits = claim and (claim.status in ("review", "weak") or conflicts.challenged_by(db, [claim_id]))
        if claim and (waits or not only_waiting):
            _decide(workspace, claim, texts.get(claim_id, ""), shown)


def _unboxed(line: str) -> str:
    return line[box.end() :] if (box := CHECKBOX.match(line)) else line


def _decide(workspace: Workspace, claim: Claim, line: str, shown: FileState) -> None:
    """Acts on one line and notes its new state, so that reading it again decides nothing twice."""
    box = CHECKBOX.match(line)
    mark = box[1] if box else ""
    text = _unboxed(line)
    if not text or mark == "-":  # Obsidian writes `[-]` for a cancelled task
        if claim.id not in shown.removed:
            shown.removed.append(claim.id)
            decisions.decline(workspace, claim)
        return
    corrected = shown.claims[claim.id] not in (WORDING_UNKNOWN, wording_key(text))
    newly_ticked = bool(mark) and claim.id not in shown.ticked
    if corrected or newly_ticked:
        decisions.accept(workspace, claim, text if corrected else None)
    shown.claims[claim.id] = wording_key(text)
    if newly_ticked:
        shown.ticked.append(claim.id)
