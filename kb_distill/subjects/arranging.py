"""Files claims and titles notes as the LLM has outlined them, wherever the user has had no hand."""

from typing import NamedTuple

from kb_distill.claims.filing import move
from kb_distill.ledger import claims, notes, statements
from kb_distill.records.claims import Claim
from kb_distill.records.notes import Note, Sentence
from kb_distill.subjects.tags import tags_for
from kb_distill.text.keys import short_id
from kb_distill.workspace import Workspace


class Outline(NamedTuple):
    """A verified draft of a note."""

    note: str | None  # None for a new one
    title: str  # empty if it gave none, or it was refused
    claims: list[str]
    summary: list[Sentence]


def arrange(workspace: Workspace, project: str | None, outlines: list[Outline], refile: bool) -> None:
    db = workspace.db
    filed: set[str] = set()
    written: set[str] = set()
    for outline in outlines:
        listed = claims.by_id(db, [claim_id for claim_id in outline.claims if claim_id not in filed]).values()
        members = [claim for claim in listed if claim.status == "active"]
        homes = notes.by_id(db, [outline.note, *(claim.note for claim in members)])
        movers = [claim for claim in members if refile and _may_move(claim, homes)]
        note = _home(workspace, project, outline, homes, written)
        if not note and movers and outline.title:
            note = Note(short_id("n", movers[0].id, outline.title, workspace.opened_at), "", project)
        if not note or note.closed or note.id in workspace.held:
            continue
        before = len(claims.in_note(db, note.id))
        arriving = [claim for claim in movers if claim.note != note.id and not note.everywhere]
        move(db, arriving, note.id)
        filed |= {claim.id for claim in members}
        if any(claim.note == note.id for claim in members):
            _entitle(workspace, note, outline.title, is_mostly_new=len(arriving) > before)
            if outline.summary and not note.own_summary and (note.id not in written or not note.summary):
                note.summary = outline.summary
            note.stale = True
            notes.save(db, [note])
            written.add(note.id)


def _may_move(claim: Claim, homes: dict[str, Note]) -> bool:
    home = homes.get(claim.note or "")
    if not home:
        return True
    was_seen_there = home.touched and claim.id in home.shown.claims  # by the user, who let it stay
    return not (claim.placed or home.everywhere or was_seen_there)


def _home(
    workspace: Workspace, project: str | None, outline: Outline, homes: dict[str, Note], written: set[str]
) -> Note | None:
    """A note that has the title already, since calls run side by side; or else the one named, unless it is taken."""
    titled = [note for note in notes.in_project(workspace.db, project) if note.titled_by != "model" and not note.closed]
    namesake = next((note for note in titled if note.title.casefold() == outline.title.casefold()), None)
    return namesake or (homes.get(outline.note) if outline.note and outline.note not in written else None)


def _entitle(workspace: Workspace, note: Note, title: str, is_mostly_new: bool) -> None:
    """The LLM's own title stays while the note's subject does, so that a small change makes a small diff."""
    may_change = note.titled_by == "model" or (note.titled_by == "llm" and is_mostly_new)
    if title and may_change and not note.everywhere:
        evidence = statements.evidence(workspace.db, [claim.id for claim in claims.in_note(workspace.db, note.id)])
        note.title, note.titled_by = title, "llm"
        note.tags = tags_for(title, [statement for found in evidence.values() for statement in found])
