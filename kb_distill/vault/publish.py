"""Writes what is behind the ledger: the notes, the review queue, the index, and last the shared log."""

from itertools import groupby

from kb_distill.ledger import notes
from kb_distill.ledger.database import transaction
from kb_distill.ledger.notes import Listing
from kb_distill.records.notes import Note
from kb_distill.vault import digest, versions
from kb_distill.vault.files import signature, write_note
from kb_distill.vault.pages import INDEX, REVIEW, page_record, write_page
from kb_distill.vault.queue import write_queue
from kb_distill.vault.sharing.exchange import send
from kb_distill.workspace import Workspace

NOTES_AT_ONCE = 500  # drafts in memory


def publish(workspace: Workspace) -> None:
    """The caller is the only writer, and has just read the user's edits."""
    if stale := _writable(workspace):
        _write_stale(workspace, stale)
    write_queue(workspace)
    _write_index(workspace)
    send(workspace)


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
    db = workspace.db
    root = workspace.root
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
    """A version is in the ledger before it is in the file, so that after a kill the file is known by its stamp."""
    from kb_distill.vault.drafting import drafted

    db = workspace.db
    drafts = [draft for note in stale if not note.theirs and (draft := drafted(workspace, note, listing))]
    with transaction(db):
        for draft in drafts:
            versions.remember(db, draft.note.id, draft.shown)
    for note, text, shown in drafts:
        outcome = "updated" if note.signature else "new"
        if text is None or write_note(workspace, note, text):
            note.shown = shown
            note.stale = False
            if text is not None:
                workspace.written.setdefault(note.path, outcome)
    for note in stale:
        if note.theirs:  # never written, so never behind
            note.stale = False
    with transaction(db):
        notes.save(db, stale)


def _write_index(workspace: Workspace) -> None:
    listing = [note for note in notes.listing(workspace.db) if note.claims]
    latest = digest.latest(workspace.db)
    write_page(
        workspace,
        INDEX,
        texts={},
        projects=[(project, list(group)) for project, group in groupby(listing, lambda note: note.project)],
        notes=len(listing),
        total=sum(note.claims for note in listing),
        queue=page_record(workspace, REVIEW).path,
        digest=latest,
        changes=digest.by_note(latest),
    )
