"""Turns what the user did to the notes into changes in the ledger."""

import re

from kb_distill.claims import decisions, status
from kb_distill.ledger import claims, marks, notes
from kb_distill.records.claims import KINDS, Claim, Kind
from kb_distill.records.notes import Note
from kb_distill.text.keys import digest, short_id, text_key
from kb_distill.text.markdown import property_key, unescaped
from kb_distill.vault.document import Block, Document, heading_text, parse, wording_key
from kb_distill.vault.files import UNSEEN
from kb_distill.vault.head import our_summary, project_in, tags_in
from kb_distill.vault.survey import Changed, Survey
from kb_distill.workspace import Workspace

SECTIONS: dict[Kind, str] = {kind: "Discoveries" if kind == "discovery" else f"{kind.title()}s" for kind in KINDS}
KIND_OF_SECTION = {section.lower(): kind for kind, section in SECTIONS.items()}
ARCHIVE_FOLDER = re.compile(r"(?i)(?:^|/)[\W\d_]*archive[sd]?/")
QUOTE = re.compile(r'(?s): "(.*)"$')


def bullets_by_claim(document: Document, note: Note, may_arrive: set[str]) -> dict[str, Block]:
    """A bullet with no id, or a copy of one whose id belongs elsewhere, is a claim of its own, named by its text."""
    shown, found = note.shown.claims, dict[str, Block]()
    by_wording = {key: claim_id for claim_id, key in shown.items()}
    for bullet in sorted(document.bullets, key=lambda b: shown.get(b.id or "") != wording_key(b.text)):
        own = bullet.id if bullet.id in shown or bullet.id in may_arrive else None
        for claim_id in (own, by_wording.get(wording_key(bullet.text)), short_id("c", note.id, bullet.text)):
            if claim_id and claim_id not in found:
                found[claim_id] = bullet
                break
    return found


def apply_edits(workspace: Workspace, survey: Survey) -> None:
    db = workspace.db
    records = notes.by_id(db, [*survey.changed, *survey.missing])
    documents = {note_id: parse(file.text) for note_id, file in survey.changed.items()}
    ids = {note_id: {b.id for b in document.bullets if b.id} for note_id, document in documents.items()}
    arrivals = _arrivals(workspace, ids, survey)
    before = {note.id: set(note.shown.claims) for note in records.values()}
    moved = [id_ for id_, file in survey.changed.items() if id_ in records and file.path != records[id_].path]
    for note_id, file in survey.changed.items():
        note = records.setdefault(note_id, _adopted_note(note_id, file))
        bullets = bullets_by_claim(documents[note_id], note, arrivals & ids[note_id])
        arrivals -= bullets.keys()
        _apply_bullets(workspace, note, documents[note_id], bullets, adopting=note_id not in before)
        _apply_heading(note, documents[note_id], file)
        _apply_project(workspace, note, file)
    present = {claim_id for note_id in survey.changed for claim_id in records[note_id].shown.claims}
    for note_id, shown in before.items():
        _apply_deletions(workspace, survey, records[note_id], shown - present)
    notes.save(db, records.values())
    notes.outdate_links_to(db, moved)
    notes.delete(db, set(survey.missing) - workspace.held)


def _arrivals(workspace: Workspace, ids: dict[str, set[str]], survey: Survey) -> set[str]:
    """The claim ids that are free to turn up in another note, having left their own."""
    every = set().union(*ids.values())
    known = claims.by_id(workspace.db, every)
    homes = notes.by_id(workspace.db, [claim.note for claim in known.values()])

    def at_home(claim: Claim) -> bool:
        home = homes.get(claim.note or "")
        if not home or home.id in survey.missing or claim.id not in home.shown.claims:
            return False
        return claim.id in ids.get(home.id, home.shown.claims)

    return every - {claim.id for claim in known.values() if at_home(claim)}


def _adopted_note(note_id: str, file: Changed) -> Note:
    """A note of ours that the ledger does not know: it was lost, or the note came back from the bin."""
    return Note(note_id, file.path, project_in(file.properties) or None)


def _apply_heading(note: Note, document: Document, file: Changed) -> None:
    shown, tags = note.shown, tags_in(file.properties)
    if document.title and property_key(title := heading_text(document.title)) != shown.title:
        note.titled_by = "user" if shown.title else note.titled_by
        note.title, shown.title = title, property_key(title)
    if property_key(*tags) != shown.tags:
        note.own_tags = tags if shown.tags else None
        note.tags, shown.tags = tags, property_key(*tags)
    if shown.summary and not our_summary(document, shown.summary):
        note.own_summary, note.summary, shown.summary = True, [], 0
    marked = str(file.properties.get("archived")).lower() == "true" or file.properties.get("status") == "archived"
    note.archived = marked or bool(ARCHIVE_FOLDER.search(file.path))
    if file.path == note.next_path:
        note.next_path = ""
    else:
        note.touched |= note.signature != UNSEEN or file.path != note.path
    note.path, note.signature, note.stale = file.path, file.signature, True


def _apply_bullets(
    workspace: Workspace, note: Note, document: Document, bullets: dict[str, Block], adopting: bool
) -> None:
    db, known = workspace.db, claims.by_id(workspace.db, bullets)
    for claim_id, bullet in bullets.items():
        claim, was = known.get(claim_id), note.shown.claims.get(claim_id)
        kind = KIND_OF_SECTION.get(bullet.section)
        if not claim and was == wording_key(bullet.text):
            continue  # forgotten or merged, and the file has yet to follow
        if not claim and bullet.id and marks.find(db, [text_key(bullet.text)]):
            note.shown.generated += [footnote.key for footnote in _cited(bullet, document)]
            continue  # forgotten, and back with a stale copy of the file: the next write removes it
        if not claim:
            claim = Claim(
                id=claim_id,
                text=bullet.text,
                kind=kind or "discovery",
                project=note.project,
                status="active",
                score=1.0,
                note=note.id,
                scope="everywhere" if note.everywhere else "project",
                created_at=workspace.opened_at,
            )
            _add(workspace, claim, bullet, document, found_again=adopting and bullet.id == claim_id)
            continue
        if was is None:
            claim.note, claim.placed = note.id, True
            claim.project = claim.project if note.everywhere else note.project
            claim.scope = "everywhere" if note.everywhere else "project"
            decisions.bring_back(workspace, claim, f"you put it in {note.path}")
        if kind and kind not in (claim.kind, note.shown.kinds.get(claim_id)):
            claim.kind = kind
            status.record(workspace, claim, f"you filed it under {SECTIONS[kind]}")
        reworded = wording_key(bullet.text) not in (was, wording_key(claim.text))
        if reworded or (document.is_customised(bullet) and not claim.pinned):
            claim.note, claim.placed = note.id, True
            decisions.reword(workspace, claim, bullet.text)
    note.shown.claims = {claim_id: wording_key(bullet.text) for claim_id, bullet in bullets.items()}
    note.shown.kinds = {claim_id: KIND_OF_SECTION.get(bullet.section, "") for claim_id, bullet in bullets.items()}


def _add(workspace: Workspace, claim: Claim, bullet: Block, document: Document, found_again: bool) -> None:
    db, claim.pinned, claim.placed = workspace.db, True, True
    if not found_again:
        claim.worded_by, claim.speaker = "user", "person"
        decisions.bring_back(workspace, claim, "you added it")
        return
    # Its footnotes quote the sentences that it came from, so those rejoin it when the logs are read again.
    quotes = [quote[1] for footnote in _cited(bullet, document) if (quote := QUOTE.search(unescaped(footnote.raw)))]
    marks.save(db, [marks.in_project(claim.project, text_key(quote)) for quote in quotes], claim.id)
    claim.decided_by = "user" if marks.find(db, [digest(claim.id)]) else "model"
    status.record(workspace, claim, "recovered from its note")


def _cited(bullet: Block, document: Document) -> list[Block]:
    footnotes = document.footnotes
    return [footnotes[label] for label in bullet.references if label in footnotes]


def _apply_deletions(workspace: Workspace, survey: Survey, note: Note, gone: set[str]) -> None:
    db, removed = workspace.db, note.id in survey.missing
    if (survey.blind_spots and (gone or removed)) or gone & survey.sheltered:
        # They may have moved into a file that cannot be read tonight, so the question stays open.
        for blind_spot in survey.blind_spots:
            workspace.problem(blind_spot)
        note.shown.claims |= {c.id: wording_key(c.text) for c in claims.by_id(db, gone).values()}
        note.signature = UNSEEN
        workspace.held.add(note.id)
        return
    for claim in claims.by_id(db, gone).values():
        if copy := claims.pinned_copy(db, claim):  # a move in two steps: pasted, read, and only then cut
            decisions.merge(workspace, claim, copy, "you moved it there")
        elif claim.status == "active":
            decisions.reject(workspace, claim, f"you deleted it from {note.path} ({note.id})")


def _apply_project(workspace: Workspace, note: Note, file: Changed) -> None:
    project = project_in(file.properties)
    changed = property_key(project) != note.shown.project
    note.shown.project = property_key(project)
    if changed and project and project != note.project and not note.everywhere:
        note.project = project
        for claim in claims.in_note(workspace.db, note.id):
            claim.project = project
            status.record(workspace, claim, f"you moved it to the project {project}")
