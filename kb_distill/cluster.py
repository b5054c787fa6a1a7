"""Cluster: every active claim gets a note. Notes split and merge only when their claims clearly call for it."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from kb_distill.keys import short_id
from kb_distill.ledger import claims, notes, statements
from kb_distill.models.embedder import unit
from kb_distill.models.linkage import link
from kb_distill.models.runtime import Floats
from kb_distill.models.vectors import vectors_for
from kb_distill.naming import Namer
from kb_distill.records import Claim, Note, Statement
from kb_distill.workspace import Workspace

TOGETHER = 0.15  # mean cosine of centred vectors
INERTIA = 0.05  # how much more it takes to merge two notes, and how much less to split one
NEVER = 2.0  # more than any cosine can make up
FULL_NOTE, OVERFULL_NOTE = 20, 30  # claims
LEAST_SPLIT = 2
CENTRING_PRIOR = 8  # a few claims say little about what a whole project has in common
RELATED, MOST_RELATED = 0.2, 3


class Group(NamedTuple):
    rows: list[int]
    note: Note | None = None


def cluster(workspace: Workspace, project: str | None, namer: Namer) -> None:
    db = workspace.db
    existing = {note.id: note for note in notes.in_project(db, project)}
    archived = {note.id for note in existing.values() if note.archived}
    active = [claim for claim in claims.in_project(db, project, "active") if claim.note not in archived]
    evidence = statements.evidence(db, [claim.id for claim in active])
    vectors = centred(_claim_vectors(workspace, active, evidence))
    groups = _joined(workspace, vectors, _starting_groups(workspace, active, vectors, existing))
    homes = [note or _new_note(active[rows[0]], existing) for rows, note in groups]
    centres = unit(np.array([vectors[rows].sum(axis=0) for rows, _ in groups]))
    changed, moved = [], []
    for number, (note, group) in enumerate(zip(homes, groups, strict=True)):
        members = [active[row] for row in group.rows]
        if any(claim.note != note.id for claim in members):
            note.related = [homes[other].id for other in _related(centres, number)]
            changed.append((note, members))
            moved += _move(workspace, members, note, existing)
    namer.name([(note, members) for note, members in changed if not note.touched], evidence)
    notes.save(db, [note for note, _ in changed])
    claims.save(db, moved)


def _claim_vectors(workspace: Workspace, active: list[Claim], evidence: dict[str, list[Statement]]) -> Floats:
    """All of a claim's wordings together say more about its subject than one of them."""
    texts = [[s.text for s in evidence[claim.id]] or [claim.text] for claim in active]
    starts = np.cumsum([0, *map(len, texts[:-1])])
    return unit(np.add.reduceat(vectors_for(workspace, [text for group in texts for text in group]), starts))


def centred(vectors: Floats) -> Floats:
    """Without what all of a project's claims share, what remains is each one's subject."""
    return unit(vectors - vectors.sum(axis=0) / (len(vectors) + CENTRING_PRIOR))


def _starting_groups(
    workspace: Workspace, active: list[Claim], vectors: Floats, existing: dict[str, Note]
) -> list[Group]:
    by_note = defaultdict(list)
    for row, claim in enumerate(active):
        by_note[claim.note if claim.note in existing else None].append(row)
    groups = [Group([row]) for row in by_note.pop(None, [])]
    for note_id, rows in by_note.items():
        note = existing[note_id or ""]
        parts = [rows]
        if len(rows) >= 2 * LEAST_SPLIT and not _is_fixed(workspace, note):
            parts = _split(vectors, rows)
        groups += [Group(parts[0], note), *map(Group, parts[1:])]
    return groups


def _is_fixed(workspace: Workspace, note: Note) -> bool:
    return note.touched or note.id in workspace.held


def _split(vectors: Floats, rows: list[int]) -> list[list[int]]:
    """The largest part comes first and keeps the file, along with the strays."""
    largest = FULL_NOTE if len(rows) >= OVERFULL_NOTE else len(rows)
    found = link(vectors, [[row] for row in rows], [0] * len(rows), TOGETHER - INERTIA, largest)
    stays, *others = sorted(([rows[n] for n in part] for part in found), key=len, reverse=True)
    strays = [row for part in others if len(part) < LEAST_SPLIT for row in part]
    return [stays + strays, *(part for part in others if len(part) >= LEAST_SPLIT)]


def _joined(workspace: Workspace, vectors: Floats, groups: list[Group]) -> list[Group]:
    settled = [0 if not note else NEVER if _is_fixed(workspace, note) else INERTIA for _, note in groups]
    joined = []
    for numbers in link(vectors, [group.rows for group in groups], settled, TOGETHER, OVERFULL_NOTE):
        parts = sorted((groups[number] for number in numbers), key=lambda group: (not group.note, -len(group.rows)))
        joined.append(Group(sorted(row for part in parts for row in part.rows), parts[0].note))
    return joined


def _new_note(first: Claim, existing: dict[str, Note]) -> Note:
    note_id = short_id("n", first.id)
    while note_id in existing:
        note_id = short_id("n", note_id)
    return Note(note_id, "", first.project)


def _move(workspace: Workspace, members: list[Claim], note: Note, existing: dict[str, Note]) -> list[Claim]:
    """The claims that change note, with the history that belongs to them."""
    arriving = {claim.id: claim for claim in members if claim.note != note.id}
    for left in {claim.note for claim in arriving.values() if claim.note in existing}:
        history = [claim for claim in claims.in_note(workspace.db, left or "") if claim.status == "superseded"]
        for claim in reversed(history):
            if claim.superseded_by in arriving:
                arriving[claim.id] = claim
    for claim in arriving.values():
        claim.note = note.id
    note.refined = False
    return list(arriving.values())


def _related(centres: Floats, number: int) -> list[int]:
    alike = centres @ centres[number]
    near = sorted(np.flatnonzero(alike >= RELATED).tolist(), key=lambda other: -alike[other])
    return [other for other in near if other != number][:MOST_RELATED]
