"""Writes what is behind the ledger: the notes, then the review queue and the index."""

import time
from itertools import groupby

import msgspec

from kb_distill.ledger import claims, notes, statements
from kb_distill.ledger.database import get_meta, set_meta, transaction
from kb_distill.ledger.notes import Listing
from kb_distill.records.notes import FileState, Note
from kb_distill.vault.files import read_text, signature, write_notes
from kb_distill.vault.lasting import export_marks
from kb_distill.vault.pages import INDEX, REVIEW, page_record, write_page
from kb_distill.vault.queue import write_queue
from kb_distill.workspace import Workspace

NOTES_AT_ONCE = 500
LISTED_CHANGES = 20


def publish(workspace: Workspace) -> None:
    """The caller is the only writer, and has just read the user's edits."""
    db = workspace.db
    _remove_empty(workspace, _writable(workspace))
    stale = _writable(workspace)
    listing = {note.id: note for note in notes.listing(db)}
    for start in range(0, len(stale), NOTES_AT_ONCE):
        _write(workspace, stale[start : start + NOTES_AT_ONCE], listing)
    write_queue(workspace)
    _write_index(workspace)
    export_marks(workspace)


def _writable(workspace: Workspace) -> list[Note]:
    return [note for note in notes.stale(workspace.db) if note.id not in workspace.held]


def _remove_empty(workspace: Workspace, stale: list[Note]) -> None:
    """Removes the notes that were merged away or emptied, unless the user has had a hand in them."""
    db, root = workspace.db, workspace.root
    bare = [note for note in stale if not note.touched and not notes.has_claims(db, note.id)]
    empty = {note.id: note for note in bare if signature(root / note.path) == note.signature}
    if empty:
        with transaction(db):  # first, so that a kill here cannot look like the user's deletion
            for note in empty.values():
                note.shown.claims = {}
            notes.save(db, empty.values())
        for note in empty.values():
            (root / note.path).unlink(missing_ok=True)
        with transaction(db):
            notes.delete(db, list(empty))


def _write(workspace: Workspace, stale: list[Note], listing: dict[str, Listing]) -> None:
    changes, unchanged = [], []
    for note in stale:
        old, (text, shown) = _old_and_new(workspace, note, listing)
        if text == old:
            note.shown, note.stale = shown, False
            unchanged.append(note)
        else:
            changes.append((note, text, shown))
    with transaction(workspace.db):
        notes.save(workspace.db, unchanged)
        paths = {note.id: "updated" if note.signature else "new" for note, _, _ in changes}
        _record_changes(workspace, paths)
    for note in write_notes(workspace, changes):
        workspace.written.setdefault(note.path, paths[note.id])


def _old_and_new(workspace: Workspace, note: Note, listing: dict[str, Listing]) -> tuple[str, tuple[str, FileState]]:
    from kb_distill.vault.render import new_note, updated_note

    held = claims.in_note(workspace.db, note.id)
    evidence = statements.evidence(workspace.db, [claim.id for claim in held])
    related = [listing[other] for other in note.related if other in listing]
    path = workspace.root / note.path
    old = read_text(path) if note.signature and signature(path) == note.signature else ""
    return old, updated_note(old or new_note(note, held), note, held, evidence, related)


def _record_changes(workspace: Workspace, changes: dict[str, str]) -> None:
    """The index lists what changed on the latest day on which anything did."""
    if changes:
        today, earlier = _changes(workspace)
        now = time.strftime("%Y-%m-%d")
        set_meta(
            workspace.db, "changes", msgspec.json.encode([now, changes | (earlier if today == now else {})]).decode()
        )


def _changes(workspace: Workspace) -> tuple[str, dict[str, str]]:
    return msgspec.json.decode(get_meta(workspace.db, "changes") or '["", {}]', type=tuple[str, dict[str, str]])


def _write_index(workspace: Workspace) -> None:
    listing = [note for note in notes.listing(workspace.db) if note.claims]
    date, changes = _changes(workspace)
    changed = [(note, changes[note.id]) for note in listing if note.id in changes]
    write_page(
        workspace,
        INDEX,
        {},
        projects=[(project, list(group)) for project, group in groupby(listing, lambda note: note.project)],
        notes=len(listing),
        total=sum(note.claims for note in listing),
        waiting=len(claims.in_review(workspace.db)),
        queue=page_record(workspace, REVIEW).path,
        date=date,
        changed=sorted(changed, key=lambda change: -change[0].claims)[:LISTED_CHANGES],
        more=max(0, len(changed) - LISTED_CHANGES),
    )
