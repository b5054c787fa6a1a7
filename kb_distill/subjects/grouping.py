"""Which claims belong together. Notes split and merge only when their claims clearly call for it."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from kb_distill.models.runtime import Floats
from kb_distill.subjects.linkage import BLOCK, link

TO_MERGE, TO_SPLIT = 0.15, 0.05  # how much more cosine it takes to merge two notes, and how much less to split one
NEVER = 2.0  # in place of TO_MERGE, for a note that must not merge: no cosine is that high
FULL_NOTE, OVERFULL_NOTE = 20, 30  # claims
LEAST_SPLIT = 2  # claims that may leave a note together
NEARBY = 150  # claims already in notes that are reconsidered, besides one for each new one
RELATED = 0.7  # notes link to each other at this share of the cosine that would join their claims
LEAST_RELATED = 0.2  # and never below this cosine
MOST_RELATED = 3
STRANGER = 0.4  # a plain cosine; below it, one word in common was chance in the notes that we read


class Group(NamedTuple):
    rows: list[int]
    note: str | None = None


def nearby(homes: list[str | None], meanings: Floats) -> list[int]:
    """The rows with no note, and those of the notes near them, so that linking does not grow with the project."""
    is_new = np.array([home is None for home in homes])
    placed = np.flatnonzero(~is_new)
    new = meanings[is_new]
    most = NEARBY + len(new)
    if len(placed) <= most:
        return list(range(len(homes)))
    blocks = (meanings[placed[start : start + BLOCK]] for start in range(0, len(placed), BLOCK))
    nearness = np.concatenate([(block @ new.T).max(axis=1) for block in blocks])
    near = {homes[row] for row in placed[np.argsort(-nearness, kind="stable")[:most]]}
    return [row for row, home in enumerate(homes) if home is None or home in near]


def regroup(homes: list[str | None], vectors: Floats, fixed: set[str], threshold: float) -> list[Group]:
    """`homes` has each row's present note. A `fixed` note may gain rows, but is neither split nor merged."""
    by_note = defaultdict(list)
    for row, home in enumerate(homes):
        by_note[home].append(row)
    groups = [Group([row]) for row in by_note.pop(None, [])]
    for note, rows in by_note.items():
        may_split = len(rows) >= 2 * LEAST_SPLIT and note not in fixed
        stays, *leaving = _split(vectors, rows, threshold) if may_split else [rows]
        groups.append(Group(stays, note))
        groups += [Group(part) for part in leaving]
    settled = [_inertia(group, fixed) for group in groups]
    joined = []
    for numbers in link(vectors, [group.rows for group in groups], settled, threshold, OVERFULL_NOTE - 1):
        parts = [groups[number] for number in numbers]
        largest_note = max(parts, key=lambda part: (part.note is not None, len(part.rows))).note
        joined.append(Group(sorted(row for part in parts for row in part.rows), largest_note))
    return joined


def _inertia(group: Group, fixed: set[str]) -> float:
    if group.note is None:
        return 0
    return NEVER if group.note in fixed else TO_MERGE


def _split(vectors: Floats, rows: list[int], threshold: float) -> list[list[int]]:
    """The largest part comes first and keeps the file, along with the strays."""
    largest = FULL_NOTE if len(rows) >= OVERFULL_NOTE else len(rows)
    found = link(vectors, [[row] for row in rows], [0] * len(rows), threshold - TO_SPLIT, largest)
    stays, *others = sorted(([rows[n] for n in part] for part in found), key=len, reverse=True)
    strays = [row for part in others if len(part) < LEAST_SPLIT for row in part]
    leaving = [part for part in others if len(part) >= LEAST_SPLIT]
    return [stays + strays, *leaving]


def without_strangers(groups: list[Group], meanings: Floats, words: list[set[str]], movable: set[int]) -> list[Group]:
    """Linkage is relative, so in a sparse project it pairs up claims that merely have nobody else. They part again."""
    parted = []
    for group in groups:
        alike = meanings[group.rows] @ meanings[group.rows].T
        np.fill_diagonal(alike, 0)
        nearest = dict(zip(group.rows, alike.max(axis=1), strict=True))
        distant = [row for row in group.rows if row in movable and nearest[row] < STRANGER]
        strangers = [
            row for row in distant if all(len(words[row] & words[other]) < 2 for other in group.rows if other != row)
        ]
        if staying := [row for row in group.rows if row not in strangers]:
            parted.append(Group(staying, group.note))
        parted += [Group([row]) for row in strangers]
    return parted


def related(centres: Floats, number: int, threshold: float) -> list[int]:
    alike = centres @ centres[number]
    near = np.flatnonzero(alike >= max(RELATED * threshold, LEAST_RELATED)).tolist()
    return sorted((other for other in near if other != number), key=lambda other: -alike[other])[:MOST_RELATED]
