"""A changed note, set beside the version that it was made from. Only the difference is the user's doing."""

from copy import deepcopy
from dataclasses import dataclass

from kb_distill.ledger import claims
from kb_distill.ledger.database import Ledger
from kb_distill.records.notes import FileState, Note
from kb_distill.text.keys import short_id
from kb_distill.text.markdown import property_key
from kb_distill.vault.document import Block, Document, heading_text, wording_key
from kb_distill.vault.files import UNSEEN
from kb_distill.vault.head import project_in, tags_in
from kb_distill.vault.opening import NoteFile


@dataclass
class Reading:
    note: Note
    file: NoteFile
    bases: list[FileState]  # two, if git has merged it
    current: bool  # the version that this ledger last saw, so every difference is fresh, even a return to old words
    known: bool  # if not, the base is a guess

    def showed(self, claim_id: str, bullet: Block) -> bool:
        return any(base.claims.get(claim_id) == wording_key(bullet.text) for base in self.bases)

    def base(self) -> FileState:
        """The versions as one, taking from each what the file has."""
        merged = deepcopy(self.bases[0])
        present = {(bullet.id, wording_key(bullet.text)) for bullet in self.file.document.bullets}
        for other in self.bases[1:]:
            merged.claims |= {
                c: key for c, key in other.claims.items() if c not in merged.claims or (c, key) in present
            }
            merged.kinds = other.kinds | merged.kinds
        merged.rev = self.file.rev
        return merged


def reading_of(db: Ledger, note: Note, file: NoteFile) -> Reading:
    seen_before = note.signature not in (None, UNSEEN) or bool(note.shown.claims)
    if seen_before and (file.rev == note.shown.rev or not (file.rev or file.bases)):
        return Reading(note, file, [note.shown], current=True, known=True)
    if file.bases:
        return Reading(note, file, file.bases, current=False, known=True)
    return Reading(note, file, [_guessed_base(db, note, file)], current=False, known=False)


def _guessed_base(db: Ledger, note: Note, file: NoteFile) -> FileState:
    """The file has come without its log. Nothing counts as deleted, and only a bullet that we know as edited."""
    bullets = {bullet.id: bullet for bullet in file.document.bullets if bullet.id}
    stored = claims.by_id(db, bullets)
    if note.theirs:
        bullets = {claim.id: bullets[claim.id] for claim in stored.values() if claim.note == note.id}
    texts = {claim_id: bullet.text for claim_id, bullet in bullets.items()}
    if not file.unedited:
        texts |= {claim_id: stored[claim_id].text for claim_id in bullets.keys() & stored.keys()}
    title = file.document.title
    return FileState(
        claims={claim_id: wording_key(text) for claim_id, text in texts.items()},
        generated=note.shown.generated,
        title=property_key(heading_text(title)) if title else 0,
        tags=property_key(*tags_in(file.properties)),
        project=property_key(project_in(file.properties)),
    )


def bullets_by_claim(document: Document, note_id: str, shown: dict[str, int], arriving: set[str]) -> dict[str, Block]:
    """A bullet with no id, or a copy of one whose id belongs elsewhere, is a claim of its own, named by its text."""
    found: dict[str, Block] = {}
    by_wording = {key: claim_id for claim_id, key in shown.items()}
    unchanged_first = sorted(document.bullets, key=lambda b: shown.get(b.id or "") != wording_key(b.text))
    for bullet in unchanged_first:
        own = bullet.id if bullet.id in shown or bullet.id in arriving else None
        new = short_id("c", note_id, bullet.text) if bullet.id or bullet.in_our_section else None
        for claim_id in (own, by_wording.get(wording_key(bullet.text)), new):
            if claim_id and claim_id not in found:
                found[claim_id] = bullet
                break
    return found
