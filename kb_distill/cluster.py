"""Cluster: every active claim gets a note."""

import numpy as np

from kb_distill.claims.filing import move
from kb_distill.ledger import claims, notes, statements
from kb_distill.ledger.database import Ledger, transaction
from kb_distill.models.embedder import unit
from kb_distill.models.vectors import vectors_for, wordings
from kb_distill.records.claims import Claim
from kb_distill.records.notes import Note
from kb_distill.subjects.grouping import FULL_NOTE, Group, nearby, regroup, related, without_strangers
from kb_distill.subjects.titles import Member, Titler
from kb_distill.subjects.vectors import centred, subject_vectors, togetherness
from kb_distill.text.keys import short_id
from kb_distill.text.terms import stems
from kb_distill.workspace import Workspace

NEW_AT_ONCE = 1_500  # claims; linking takes quadratic time
EVERYWHERE = "Preferences for every project"
PREFERENCES = (
    "Working preferences"  # the title of a project's broad note, for preferences that have no subject in common
)


def cluster(workspace: Workspace) -> None:
    titler = Titler(workspace)
    while projects := claims.projects_unplaced(workspace.db):
        for project in projects:
            with transaction(workspace.db):
                _place(workspace, project, titler)


def _place(workspace: Workspace, project: str | None, titler: Titler) -> None:
    """Places the oldest claims that have no note."""
    db = workspace.db
    active = claims.in_project(db, project, "active")
    _place_everywhere(db, [claim for claim in active if not claim.note and claim.scope == "everywhere"])
    if not (new := [claim for claim in active if not claim.note][:NEW_AT_ONCE]):
        return
    open_notes = {note.id: note for note in notes.in_project(db, project) if not (note.closed or note.everywhere)}
    members = _members(workspace, [claim for claim in active if claim.note in open_notes] + new)
    meanings = centred(np.array([member.meaning for member in members]))
    rows = nearby([member.claim.note for member in members], meanings)
    members = [members[row] for row in rows]
    words = [_words(member) for member in members]
    vectors = subject_vectors(meanings[rows], words)
    threshold = togetherness(vectors)

    fixed = workspace.held | {note.id for note in open_notes.values() if note.touched or note.titled_by != "model"}
    fixed |= {claim.note for claim in active if claim.note and claim.synthesized}
    broad = _broad_note(db, project, open_notes)
    # The broad note's claims are linked afresh, since one of them may have found company.
    loose = broad.id if broad and broad.id not in fixed else None
    homes = [None if member.claim.note == loose else member.claim.note for member in members]
    groups = regroup(homes, vectors, fixed, threshold)
    movable = {row for row, home in enumerate(homes) if home is None}
    groups = without_strangers(groups, np.array([member.meaning for member in members]), words, movable)
    if broad:
        groups = _with_lone_preferences(groups, members, broad.id, active)
        open_notes[broad.id] = broad

    targets = [
        open_notes[group.note] if group.note else _new_note(db, members[group.rows[0]].claim) for group in groups
    ]
    centres = unit(np.array([vectors[group.rows].sum(axis=0) for group in groups]))
    for number, (note, group) in enumerate(zip(targets, groups, strict=True)):
        held = [members[row] for row in group.rows]
        if arriving := [member.claim for member in held if member.claim.note != note.id]:
            note.related = [targets[other].id for other in related(centres, number, threshold)]
            if note is not broad:
                titler.title(note, held)
            notes.save(db, [note])
            move(db, arriving, note.id)


def _place_everywhere(db: Ledger, arriving: list[Claim]) -> None:
    if not arriving:
        return
    note = next((note for note in notes.in_project(db, None) if note.everywhere and not note.closed), None)
    if note is None:
        note = Note(id=_free_id(db, EVERYWHERE), path="", title=EVERYWHERE, tags=["preferences"], everywhere=True)
        notes.save(db, [note])
    move(db, arriving, note.id)


def _members(workspace: Workspace, chosen: list[Claim]) -> list[Member]:
    """All of a claim's wordings together say more about its subject than one of them."""
    evidence = statements.evidence(workspace.db, [claim.id for claim in chosen])
    texts = [wordings(claim, evidence[claim.id]) for claim in chosen]
    starts = np.cumsum([0, *map(len, texts[:-1])])
    meanings = unit(np.add.reduceat(vectors_for(workspace, [text for group in texts for text in group]), starts))
    return [Member(claim, evidence[claim.id], meaning) for claim, meaning in zip(chosen, meanings, strict=True)]


def _words(member: Member) -> set[str]:
    """An observation counts as a word, since what was said together is likely about one thing."""
    topics = [statement.topic for statement in member.evidence if statement.topic and not statement.quoted]
    texts = [member.claim.text, *wordings(member.claim, member.evidence), *topics]
    return {word for text in texts for word in stems(text)} | {str(s.observation) for s in member.evidence}


def _broad_note(db: Ledger, project: str | None, open_notes: dict[str, Note]) -> Note | None:
    """None once it has been closed or given another title."""
    if known := [note for note in open_notes.values() if note.title == PREFERENCES]:
        return known[0]
    note = Note(
        id=short_id("n", project, PREFERENCES), path="", project=project, title=PREFERENCES, tags=["preferences"]
    )
    return None if notes.by_id(db, [note.id]) else note


def _with_lone_preferences(groups: list[Group], members: list[Member], broad: str, active: list[Claim]) -> list[Group]:
    """Gathers in the broad note the person's preferences that would each have a note to themselves."""
    settled = [group for group in groups if group.note == broad]
    lone = [g for g in groups if not g.note and len(g.rows) == 1 and _is_wish(members[g.rows[0]].claim, broad)]
    staying = [group for group in lone if members[group.rows[0]].claim.note == broad]
    arriving = [group for group in lone if group not in staying]
    size = len([claim for claim in active if claim.note == broad])
    room = max(0, FULL_NOTE - size)
    gathered = settled + staying + arriving[:room]
    if not gathered or size + len(gathered) < 2:
        return groups
    rows = sorted(row for group in gathered for row in group.rows)
    return [group for group in groups if group not in gathered] + [Group(rows, broad)]


def _is_wish(claim: Claim, broad: str) -> bool:
    return claim.note == broad or (claim.speaker == "person" and claim.kind in ("preference", "workflow"))


def _new_note(db: Ledger, first: Claim) -> Note:
    return Note(id=_free_id(db, first.id), path="", project=first.project)


def _free_id(db: Ledger, seed: str) -> str:
    note_id = short_id("n", seed)
    while notes.by_id(db, [note_id]):
        note_id = short_id("n", note_id)
    return note_id
