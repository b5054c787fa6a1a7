"""Writes what is behind the ledger: the notes, then the review queue and the index."""

from itertools import groupby

from kb_distill.ledger import claims, notes, statements
from kb_distill.ledger.database import transaction
from kb_distill.ledger.notes import Listing
from kb_distill.records.notes import FileState, Note
from kb_distill.vault import digest
from kb_distill.vault.files import read_text, signature, write_notes
from kb_distill.vault.lasting import export_marks
from kb_distill.vault.pages import INDEX, REVIEW, page_record, write_page
from kb_distill.vault.queue import write_queue
from kb_distill.workspace import Workspace

NOTES_AT_ONCE = 500


def publish(workspace: Workspace) -> None:
    """The caller is the only writer, and has just read the user's edits."""
    if stale := _writable(workspace):
        _write_stale(workspace, stale)
    write_queue(workspace)
    _write_index(workspace)
    export_marks(workspace)


def _writable(workspace: Workspace) -> list[Note]:
    return [note for note in notes.stale(workspace.db) if note.id not in workspace.held]


def _write_stale(workspace: Workspace, stale: list[Note]) -> None:
    from kb_distill.vault import names

    db = workspace.db
    with transaction(db):
        digest.record_changes(workspace, stale)
    _remove_empty(workspace, stale)
    stale = _writable(workspace)
    with transaction(db):
        names.name_files(workspace, stale)
        notes.save(db, stale)
    names.move_files(workspace, stale)
    stale = _writable(workspace)  # also the notes that link to those that moved
    listing = {note.id: note for note in notes.listing(db)}
    for start in range(0, len(stale), NOTES_AT_ONCE):
        _write(workspace, stale[start : start + NOTES_AT_ONCE], listing)


def _remove_empty(workspace: Workspace, stale: list[Note]) -> None:
    """Removes the notes that were merged away or emptied, unless the user has had a hand in them."""
    db, root = workspace.db, workspace.root
    bare = [note for note in stale if not note.touched and not notes.has_claims(db, note.id)]
    empty = {note.id: note for note in bare if not note.path or signature(root / note.path) == note.signature}
    if empty:
        with transaction(db):  # first, so that a kill here cannot look like the user's deletion
            for note in empty.values():
                note.shown.claims = {}
            notes.save(db, empty.values())
        for note in empty.values():
            if note.signature:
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
    outcomes = {note.id: "updated" if note.signature else "new" for note, _, _ in changes}
    for note in write_notes(workspace, changes):
        workspace.written.setdefault(note.path, outcomes[note.id])


def _old_and_new(workspace: Workspace, note: Note, listing: dict[str, Listing]) -> tuple[str, tuple[str, FileState]]:
    from kb_distill.vault import head
    from kb_distill.vault.render import new_note, updated_note

    held = claims.in_note(workspace.db, note.id)
    evidence = statements.evidence(workspace.db, [claim.id for claim in held])
    related = [listing[other] for other in note.related if other in listing and listing[other].path]
    path = workspace.root / note.path
    old = read_text(path) if note.signature and signature(path) == note.signature else ""
    head.drop_outdated_sentences(note, held)
    note.opening = head.first_sentence(note, old)
    return old, updated_note(old or new_note(note, held, workspace.clock()), note, held, evidence, related)


def _write_index(workspace: Workspace) -> None:
    listing = [note for note in notes.listing(workspace.db) if note.claims]
    write_page(
        workspace,
        INDEX,
        {},
        projects=[(project, list(group)) for project, group in groupby(listing, lambda note: note.project)],
        notes=len(listing),
        total=sum(note.claims for note in listing),
        queue=page_record(workspace, REVIEW).path,
        digest=digest.latest(workspace.db),
    )
