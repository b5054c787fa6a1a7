"""Decides what it means that a bullet, or a whole note, is no longer where it was."""

from kb_distill.claims import decisions, filing, status
from kb_distill.ledger import claims, facts, notes
from kb_distill.records.claims import Claim
from kb_distill.records.notes import Note
from kb_distill.text.keys import digest, short_id
from kb_distill.vault.document import heading_text, parse, wording_key
from kb_distill.vault.files import UNSEEN, read_text
from kb_distill.vault.reading import Reading
from kb_distill.vault.sharing.parts import DELETED, FORGOTTEN
from kb_distill.vault.survey import Survey
from kb_distill.workspace import Workspace


def bullets_gone(workspace: Workspace, survey: Survey, reading: Reading, gone: set[str]) -> None:
    note = reading.note
    file = reading.file
    deleted = []
    for claim in claims.by_id(workspace.db, gone).values():
        # In a merged file, a bullet that is now in another note was moved by the other machine.
        moved = claim.note != note.id and (claim.placed or file.tangled or not file.rev)
        # This deletion was read from the same version before, and the claim has been restored since.
        read_before = not reading.current and _how_deleted(workspace, claim).get("rev") == file.rev
        if claim.status == "active" and not moved and not read_before:
            deleted.append(claim)
    if deleted and not _is_undecided(workspace, survey, note, deleted):
        _delete(workspace, survey, note, deleted, {"note": note.id, "rev": file.rev})


def note_gone(workspace: Workspace, survey: Survey, note: Note) -> None:
    db = workspace.db
    active = [claim for claim in claims.in_note(db, note.id) if claim.status == "active"]
    never_seen = note.signature == UNSEEN and not note.shown.claims
    deleted = [claim for claim in active if never_seen or claim.id in note.shown.claims]
    if not _is_undecided(workspace, survey, note, deleted):
        content = None if never_seen else _content(note.shown.claims)
        _delete(workspace, survey, note, deleted, {"note": note.id, "rev": note.shown.rev, "whole": content})
        notes.delete(db, [note.id])


def note_returned(workspace: Workspace, reading: Reading) -> None:
    """A note that is back from the bin, just as it was deleted, brings its claims back."""
    db = workspace.db
    note = reading.note
    for claim in claims.by_id(db, note.shown.claims).values():
        how = _how_deleted(workspace, claim)
        as_deleted = "whole" in how and how["whole"] in (None, _content(note.shown.claims))
        unrecorded = not how and not reading.file.rev  # format 1 did not record how
        is_forgotten = facts.value(db, claim.id, FORGOTTEN)
        if claim.status == "rejected" and not claim.note and (as_deleted or unrecorded) and not is_forgotten:
            claim.note = note.id
            decisions.bring_back(workspace, claim, f"you put {note.path} back")
    filing.move(db, [claim for claim in claims.by_id(db, note.shown.history).values() if not claim.note], note.id)


def _how_deleted(workspace: Workspace, claim: Claim) -> dict[str, object]:
    """The `note` and its `rev`. If the whole file went, `whole` is a hash of its bullets, or None if it was unread."""
    return facts.value(workspace.db, claim.id, DELETED) or {}


def _content(shown: dict[str, int]) -> int:
    return digest(sorted(shown.items()))


def _is_undecided(workspace: Workspace, survey: Survey, note: Note, gone: list[Claim]) -> bool:
    """They may have moved into a file that cannot be read tonight, so the question stays open."""
    if not survey.blind_spots and survey.sheltered.isdisjoint(claim.id for claim in gone):
        return False
    for blind_spot in survey.blind_spots:
        workspace.problem(blind_spot)
    note.shown.claims |= {claim.id: wording_key(claim.text) for claim in gone}
    note.signature = UNSEEN
    workspace.held.add(note.id)
    notes.save(workspace.db, [note])
    return True


def _delete(workspace: Workspace, survey: Survey, note: Note, gone: list[Claim], how: dict[str, object]) -> None:
    for claim in gone:
        if copy := claims.pinned_copy(workspace.db, claim):  # a move in two steps: pasted, read, and only then cut
            decisions.merge(workspace, claim, copy, "you moved it there")
        elif not _follow(workspace, survey, claim):
            facts.state(workspace.db, claim.id, DELETED, how)
            decisions.reject(workspace, claim, f"you deleted it from {note.path} ({note.id})")


def _follow(workspace: Workspace, survey: Survey, claim: Claim) -> bool:
    """Returns whether its bullet is in a file of the user's own, which is from then on read like a note."""
    if not (path := survey.elsewhere.get(claim.id)):
        return False
    db = workspace.db
    document = parse(read_text(workspace.root / path))
    bullet = next((bullet for bullet in document.bullets if bullet.id == claim.id), None)
    if not bullet:
        return False
    is_bullet = bullet.prefix.strip() and bullet.raw.rstrip().endswith(claim.id)
    if not is_bullet and wording_key(bullet.text) != wording_key(claim.text):
        return False  # a sentence of theirs that only mentions the id
    note_id = short_id("n", path)
    title = heading_text(document.title) if document.title else (workspace.root / path).stem
    new = Note(id=note_id, path=path, project=claim.project, title=title, titled_by="user")
    note = notes.by_id(db, [note_id]).get(note_id, new)
    note.theirs = note.touched = True
    note.signature = UNSEEN
    note.shown.claims[claim.id] = wording_key(bullet.text)
    notes.save(db, [note])
    claim.note, claim.placed = note.id, True
    status.record(workspace, claim, f"you put it in {path}")
    if wording_key(bullet.text) != wording_key(claim.text):
        decisions.reword(workspace, claim, bullet.text)
    return True
