"""Turns what the user did to the notes into changes in the ledger."""

import re

from msgspec.structs import replace

from kb_distill.claims import status
from kb_distill.ledger import claims, notes
from kb_distill.records.claims import Claim
from kb_distill.records.notes import Note
from kb_distill.text.markdown import property_key
from kb_distill.vault import deletions
from kb_distill.vault.bullets import apply_bullets
from kb_distill.vault.document import KIND_OF_SECTION, heading_text, wording_key
from kb_distill.vault.files import UNSEEN
from kb_distill.vault.head import our_summary, project_in, tags_in
from kb_distill.vault.opening import NoteFile
from kb_distill.vault.reading import Reading, bullets_by_claim, reading_of
from kb_distill.vault.survey import Survey
from kb_distill.workspace import Workspace

ARCHIVE_FOLDER = re.compile(r"(?i)(?:^|/)[\W\d_]*archive[sd]?/")
YES = ("true", "yes", "y", "on", "1")


def apply_edits(workspace: Workspace, survey: Survey, behind: bool) -> None:
    """If the folder is `behind` the ledger, a file that is back, or back at an old path, is not the user's doing."""
    db = workspace.db
    stored = notes.by_id(db, [*survey.changed, *survey.missing, *(file.note for file in survey.copies)])
    records = {file.note: _adopted(file) for file in survey.changed.values()} | stored
    readings = [reading_of(db, records[file.note], file) for file in survey.changed.values()]
    copies = [reading_of(db, replace(records[file.note]), file) for file in survey.copies if file.note in records]
    with_copies = readings + copies
    arriving = _free_to_move(workspace, survey, with_copies)
    gone = [_apply_body(workspace, reading, arriving, behind) for reading in with_copies]
    for reading in readings:
        if not reading.note.theirs:
            _apply_head(workspace, reading)
        _apply_place(workspace, reading, behind)
        notes.save(db, [reading.note])
        if reading.note.id not in stored and not behind:
            deletions.note_returned(workspace, reading)
    for reading, ids in zip(with_copies, gone, strict=True):
        reading.note = records[reading.note.id]  # a copy was read against a stand-in
        deletions.bullets_gone(workspace, survey, reading, ids)
    for note_id in survey.missing:
        deletions.note_gone(workspace, survey, stored[note_id])


def _adopted(file: NoteFile) -> Note:
    """A note of ours that the ledger does not know: it came without its log, or back from the bin."""
    title = heading_text(file.document.title) if file.document.title else ""
    project = project_in(file.properties) or None
    return Note(id=file.note, path=file.path, project=project, title=title, tags=tags_in(file.properties))


def _free_to_move(workspace: Workspace, survey: Survey, readings: list[Reading]) -> set[str]:
    """The claim ids that may turn up in another note, having left their own."""
    ids: dict[str, set[str]] = {}
    every: set[str] = set()
    for reading in readings:
        in_file = {bullet.id for bullet in reading.file.document.bullets if bullet.id}
        ids.setdefault(reading.note.id, in_file)  # a note comes before its copies
        every |= in_file
    known = claims.by_id(workspace.db, every)
    homes = notes.by_id(workspace.db, [claim.note for claim in known.values()])

    def at_home(claim: Claim) -> bool:
        home = homes.get(claim.note or "")
        if not home or home.id in survey.missing:
            return False
        return claim.id in ids.get(home.id, home.shown.claims)

    return every - {claim.id for claim in known.values() if at_home(claim)}


def _apply_body(workspace: Workspace, reading: Reading, arriving: set[str], behind: bool) -> set[str]:
    """Returns the claims that its version showed and the file does not."""
    note = reading.note
    document = reading.file.document
    note.shown = reading.base()
    base = note.shown.claims
    members = {claim.id for claim in claims.in_note(workspace.db, note.id)}
    bullets = bullets_by_claim(document, note.id, base, arriving | members)
    if note.theirs:
        bullets = {claim_id: bullet for claim_id, bullet in bullets.items() if bullet.id == claim_id}
    is_old_checkout = behind and not reading.current
    fresh = {claim_id: b for claim_id, b in bullets.items() if claim_id in base or not (is_old_checkout and b.id)}
    apply_bullets(workspace, reading, base, fresh)
    arriving -= bullets.keys()
    note.shown.claims = {claim_id: wording_key(bullet.text) for claim_id, bullet in bullets.items()}
    note.shown.kinds = {claim_id: KIND_OF_SECTION.get(bullet.section, "") for claim_id, bullet in bullets.items()}
    return base.keys() - bullets.keys()


def _apply_head(workspace: Workspace, reading: Reading) -> None:
    note = reading.note
    file = reading.file
    bases = reading.bases
    shown = note.shown
    tags = tags_in(file.properties)
    project = project_in(file.properties)
    if file.document.title:
        title = heading_text(file.document.title)
        shown.title = property_key(title)
        if shown.title not in [base.title for base in bases]:
            note.title, note.titled_by = title, "user"
    shown.tags = property_key(*tags)
    if shown.tags not in [base.tags for base in bases]:
        note.own_tags = tags
    shown.project = property_key(project)
    if project and shown.project not in [base.project for base in bases] and not note.everywhere:
        _move_to_project(workspace, note, project)
    if file.tangled:  # our other lines were left out of its text
        shown.generated = []
        shown.history = []
        shown.summary = 0
        shown.linked = False
    elif shown.summary and not our_summary(file.document, shown.summary):
        note.own_summary = True
        note.summary = []
        shown.summary = 0


def _move_to_project(workspace: Workspace, note: Note, project: str) -> None:
    note.project = project
    for claim in claims.in_note(workspace.db, note.id):
        if claim.project != project:
            claim.project = project
            claim.placed = True
            status.record(workspace, claim, f"you moved it to the project {project}")


def _apply_place(workspace: Workspace, reading: Reading, behind: bool) -> None:
    note = reading.note
    file = reading.file
    marked = str(file.properties.get("archived")).lower() in YES or file.properties.get("status") == "archived"
    note.archived = marked or bool(ARCHIVE_FOLDER.search(file.path))
    if file.path != note.path:
        notes.outdate_links_to(workspace.db, [note.id])
        if file.path == note.next_path:
            note.next_path = ""
        elif behind:
            note.next_path = note.next_path or note.path
        else:
            note.touched = True
            note.next_path = ""
    # A file of format 1 has no stamp, so any change since its first reading counts as an edit.
    edited = not file.unedited if file.rev else note.signature not in (None, UNSEEN)
    if edited and not file.tangled:
        note.touched = True
    note.path = file.path
    note.signature = file.signature
    note.stale = True
