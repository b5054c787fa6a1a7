"""Cluster: every active claim gets a note. Notes split and merge only when their claims clearly call for it."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from kb_distill.ledger import claims, notes, statements
from kb_distill.ledger.database import transaction
from kb_distill.models.embedder import unit
from kb_distill.models.runtime import Floats
from kb_distill.models.vectors import vectors_for
from kb_distill.records.claims import Claim
from kb_distill.records.notes import Note
from kb_distill.subjects.linkage import BLOCK, link
from kb_distill.subjects.naming import Evidence, Namer
from kb_distill.subjects.vectors import centred, subject_vectors, togetherness
from kb_distill.text.keys import short_id
from kb_distill.text.terms import stems
from kb_distill.workspace import Workspace

TO_MERGE, TO_SPLIT = 0.15, 0.05  # how much more cosine it takes to merge two notes, and how much less to split one
NEVER = 2.0  # more than any cosine can make up
FULL_NOTE, OVERFULL_NOTE = 20, 30  # claims
LEAST_SPLIT = 2
NEW_AT_ONCE = 1_500  # claims; linking takes quadratic time
NEARBY = 150  # claims already in notes that are reconsidered, besides one for each new one
RELATED, LEAST_RELATED = 0.7, 0.2  # a share of the cosine that one note takes, and a cosine
MOST_RELATED = 3


class Group(NamedTuple):
    rows: list[int]
    note: Note | None = None


def cluster(workspace: Workspace) -> None:
    namer = Namer(workspace)
    while projects := claims.projects_unplaced(workspace.db):
        for project in projects:
            with transaction(workspace.db):
                _place(workspace, project, namer)


def _place(workspace: Workspace, project: str | None, namer: Namer) -> None:
    """Places the oldest claims that have no note."""
    db = workspace.db
    existing = {note.id: note for note in notes.in_project(db, project)}
    archived = {note.id for note in existing.values() if note.archived}
    active = [claim for claim in claims.in_project(db, project, "active") if claim.note not in archived]
    later = {claim.id for claim in [claim for claim in active if not claim.note][NEW_AT_ONCE:]}
    active = [claim for claim in active if claim.id not in later]
    evidence = statements.evidence(db, [claim.id for claim in active])
    active, meanings = _nearby(active, centred(_meanings(workspace, active, evidence)))
    vectors = subject_vectors(meanings, [_words(claim, evidence) for claim in active])
    threshold = togetherness(vectors)
    fixed = {note.id for note in existing.values() if note.touched} | workspace.held
    groups = _joined(vectors, _starting_groups(active, vectors, existing, fixed, threshold), fixed, threshold)

    homes = [note or _new_note(active[rows[0]], existing) for rows, note in groups]
    centres = unit(np.array([vectors[rows].sum(axis=0) for rows, _ in groups]))
    changed, moved = [], []
    for number, (note, group) in enumerate(zip(homes, groups, strict=True)):
        members = [active[row] for row in group.rows]
        if any(claim.note != note.id for claim in members):
            note.related = [homes[other].id for other in _related(centres, number, threshold)]
            changed.append((note, members))
            moved += _move(workspace, members, note)
    namer.name([(note, members) for note, members in changed if not note.touched], evidence)
    notes.save(db, [note for note, _ in changed])
    claims.save(db, moved)


def _meanings(workspace: Workspace, active: list[Claim], evidence: Evidence) -> Floats:
    """All of a claim's wordings together say more about its subject than one of them."""
    texts = [[s.text for s in evidence[claim.id]] or [claim.text] for claim in active]
    starts = np.cumsum([0, *map(len, texts[:-1])])
    return unit(np.add.reduceat(vectors_for(workspace, [text for group in texts for text in group]), starts))


def _words(claim: Claim, evidence: Evidence) -> set[str]:
    """An observation counts as a word, since what was said together is likely about one thing."""
    said = evidence[claim.id]
    return {
        *stems(claim.text),
        *(item for s in said for item in (*stems(f"{s.text} {s.topic or ''}"), str(s.observation))),
    }


def _nearby(active: list[Claim], meanings: Floats) -> tuple[list[Claim], Floats]:
    """The new claims and the notes near them, so that a night's work does not grow with the project."""
    new = np.array([claim.note is None for claim in active])
    placed, fresh, most = np.flatnonzero(~new), meanings[new], NEARBY + int(new.sum())
    if len(placed) <= most:
        return active, meanings
    nearness = np.concatenate(
        [(meanings[placed[n : n + BLOCK]] @ fresh.T).max(axis=1) for n in range(0, len(placed), BLOCK)]
    )
    near = {None, *(active[row].note for row in placed[np.argsort(-nearness, kind="stable")[:most]])}
    rows = [row for row, claim in enumerate(active) if claim.note in near]
    return [active[row] for row in rows], meanings[rows]


def _starting_groups(
    active: list[Claim], vectors: Floats, existing: dict[str, Note], fixed: set[str], threshold: float
) -> list[Group]:
    by_note = defaultdict(list)
    for row, claim in enumerate(active):
        by_note[claim.note or ""].append(row)
    groups = [Group([row]) for row in by_note.pop("", [])]
    for note_id, rows in by_note.items():
        may_split = len(rows) >= 2 * LEAST_SPLIT and note_id not in fixed
        stays, *leaving = _split(vectors, rows, threshold) if may_split else [rows]
        groups += [Group(stays, existing[note_id]), *map(Group, leaving)]
    return groups


def _split(vectors: Floats, rows: list[int], threshold: float) -> list[list[int]]:
    """The largest part comes first and keeps the file, along with the strays."""
    largest = FULL_NOTE if len(rows) >= OVERFULL_NOTE else len(rows)
    found = link(vectors, [[row] for row in rows], [0] * len(rows), threshold - TO_SPLIT, largest)
    stays, *others = sorted(([rows[n] for n in part] for part in found), key=len, reverse=True)
    strays = [row for part in others if len(part) < LEAST_SPLIT for row in part]
    return [stays + strays, *(part for part in others if len(part) >= LEAST_SPLIT)]


def _joined(vectors: Floats, groups: list[Group], fixed: set[str], threshold: float) -> list[Group]:
    settled = [0 if not note else NEVER if note.id in fixed else TO_MERGE for _, note in groups]
    joined = []
    for numbers in link(vectors, [group.rows for group in groups], settled, threshold, OVERFULL_NOTE - 1):
        parts = sorted((groups[number] for number in numbers), key=lambda group: (not group.note, -len(group.rows)))
        joined.append(Group(sorted(row for part in parts for row in part.rows), parts[0].note))
    return joined


def _new_note(first: Claim, existing: dict[str, Note]) -> Note:
    note_id = short_id("n", first.id)
    while note_id in existing:
        note_id = short_id("n", note_id)
    return Note(note_id, "", first.project)


def _move(workspace: Workspace, members: list[Claim], note: Note) -> list[Claim]:
    """The claims that change note, with the history that belongs to them."""
    arriving = {claim.id: claim for claim in members if claim.note != note.id}
    successors = list(arriving)
    while history := [claim for claim in claims.superseded_by(workspace.db, successors) if claim.id not in arriving]:
        successors = [claim.id for claim in history]
        arriving |= {claim.id: claim for claim in history}
    for claim in arriving.values():
        claim.note = note.id
    return list(arriving.values())


def _related(centres: Floats, number: int, threshold: float) -> list[int]:
    alike = centres @ centres[number]
    near = sorted(
        np.flatnonzero(alike >= max(RELATED * threshold, LEAST_RELATED)).tolist(), key=lambda other: -alike[other]
    )
    return [other for other in near if other != number][:MOST_RELATED]
