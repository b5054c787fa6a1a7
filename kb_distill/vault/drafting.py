"""Works out what a note's file should hold, and whether that is a new version."""

from typing import NamedTuple

from kb_distill.ledger import claims, statements
from kb_distill.ledger.notes import Listing
from kb_distill.records.notes import FileState, Note
from kb_distill.vault import head, versions
from kb_distill.vault.files import read_text, signature
from kb_distill.vault.opening import NoteFile, with_versions
from kb_distill.vault.render import new_note, updated_note
from kb_distill.workspace import Workspace


class Draft(NamedTuple):
    note: Note
    text: str | None  # None if the file has it already
    shown: FileState


def drafted(workspace: Workspace, note: Note, listing: dict[str, Listing]) -> Draft | None:
    """None if the user has saved the file since it was read."""
    db = workspace.db
    path = workspace.root / note.path
    if signature(path) != note.signature:
        return None
    members = claims.in_note(db, note.id)
    evidence = statements.evidence(db, [claim.id for claim in members])
    related = [listing[other] for other in note.related if other in listing and listing[other].path]
    old = read_text(path) if note.signature else ""
    start = old or new_note(note, members, workspace.clock())
    file = with_versions(db, NoteFile(note=note.id, path=note.path, signature=note.signature, text=start))
    if not old:
        note.shown = head.as_shown(note)
    head.drop_outdated_sentences(note, members)
    note.opening = head.first_sentence(note, file.text)
    text, shown = updated_note(file, note, members, evidence, related)
    if text == old and file.bases and versions.say_the_same(file.bases[0], shown):
        shown.rev = file.rev
    else:
        text, shown.rev = versions.stamped(text)
    return Draft(note, None if text == old else text, shown)
