"""Groups the requests that ask for the same thing.

Each step is dearer than the last and sees less: shared words, then vectors, then scikit-learn and hdbscan.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from kb_distill.claims.comparison import difference
from kb_distill.ledger.routines import Request
from kb_distill.models.runtime import Floats
from kb_distill.subjects.requests import gist

LEAST_CONVERSATIONS = 3
LEAST_PROJECTS = 3  # for a routine that holds everywhere

# Set by reading the groups that 273 real conversations gave. Lower values let in requests that only share a topic.
LEAST_SHARED, LEAST_OVERLAP = 2, 0.33  # words, and their Dice coefficient
SAME_REQUEST = 0.72  # cosines
NEIGHBOURHOOD = 0.6

Embed = Callable[[Sequence[str]], Floats]


class Wording(NamedTuple):
    """The requests that were put in the very same words."""

    gist: str
    words: frozenset[str]
    requests: list[Request]


class Routine(NamedTuple):
    typical: Request
    requests: list[Request]


def wordings(requests: list[Request]) -> list[Wording]:
    by_gist = defaultdict(list)
    for request in requests:
        by_gist[gist(request.text).casefold()].append(request)
    return [Wording(text, frozenset(same[0].words.split()), same) for text, same in by_gist.items()]


class WordIndex:
    def __init__(self, word_sets: Sequence[frozenset[str]]) -> None:
        rows = defaultdict(list)
        for row, words in enumerate(word_sets):
            for word in words:
                rows[word].append(row)
        self.rows = {word: np.array(found) for word, found in rows.items()}
        self.sizes = np.array([len(words) for words in word_sets])

    def overlapping(self, words: frozenset[str]) -> list[int]:
        if not (hits := [self.rows[word] for word in words if word in self.rows]):
            return []
        shared = np.bincount(np.concatenate(hits), minlength=len(self.sizes))
        enough = (shared >= LEAST_SHARED) & (2 * shared >= LEAST_OVERLAP * (self.sizes + len(words)))
        return [int(row) for row in np.flatnonzero(enough)]


def asks_the_same(one: str, other: str, cosine: float) -> bool:
    """Vectors hardly tell "always squash" from "never squash", or staging from production."""
    if cosine < SAME_REQUEST:
        return False
    found = None if one == other else difference(one, other)
    return found is None or found.kind not in ("negation", "opposite", "scope")


def habit_of(typical: Request, requests: list[Request]) -> list[Request]:
    """Those that make a routine, everywhere or in the typical one's project. None if they are too few."""
    if len({request.project for request in requests}) < LEAST_PROJECTS:
        requests = [request for request in requests if request.project == typical.project]
    return requests if len({request.conversation for request in requests}) >= LEAST_CONVERSATIONS else []


def find_routines(said: list[Wording], first_new: int, embed: Embed) -> Iterator[Routine]:
    """Only a request from `first_new` on can complete one."""
    index = WordIndex([wording.words for wording in said])
    partners = {
        row: rows
        for row, wording in enumerate(said)
        if wording.requests[-1].id >= first_new and _is_enough(said, row, rows := index.overlapping(wording.words))
    }
    if not partners:
        return
    embedded = sorted({row for rows in partners.values() for row in rows})
    vectors = dict(zip(embedded, embed([said[row].gist for row in embedded]), strict=True))
    # The first to be said may be the one that the others resemble, so a new request's partners are tried too.
    tried = {row for new, rows in partners.items() for row in _alike(said, vectors, new, rows)}
    seeds = [row for row in sorted(tried) if _is_enough(said, row, _same_as(said, vectors, index, row))]
    if not seeds:
        return
    taken: set[int] = set()
    for cluster in _clusters(said, vectors, seeds):
        free = [row for row in cluster if row not in taken]
        if typical_rows := _by_typicality(said, vectors, free, seeds):
            row = typical_rows[0]
            members = {*_alike(said, vectors, row, free), *_same_as(said, vectors, index, row)} - taken
            typical = said[row].requests[-1]
            if habit := habit_of(typical, [request for n in sorted(members) for request in said[n].requests]):
                taken |= members
                yield Routine(typical, habit)


def _is_enough(said: list[Wording], row: int, rows: list[int]) -> bool:
    return bool(habit_of(said[row].requests[-1], [request for n in rows for request in said[n].requests]))


def _alike(said: list[Wording], vectors: dict[int, Floats], row: int, rows: list[int]) -> list[int]:
    return [n for n in rows if asks_the_same(said[row].gist, said[n].gist, float(vectors[row] @ vectors[n]))]


def _same_as(said: list[Wording], vectors: dict[int, Floats], index: WordIndex, row: int) -> list[int]:
    return _alike(said, vectors, row, [n for n in index.overlapping(said[row].words) if n in vectors])


def _by_typicality(said: list[Wording], vectors: dict[int, Floats], rows: list[int], seeds: list[int]) -> list[int]:
    centre = sum(vectors[row] * len(said[row].requests) for row in rows)
    return sorted(set(rows) & set(seeds), key=lambda row: (-float(vectors[row] @ centre), row))


def _clusters(said: list[Wording], vectors: dict[int, Floats], seeds: list[int]) -> list[list[int]]:
    """The dense spots around the seeds, largest first."""
    from hdbscan import HDBSCAN  # type: ignore[import-untyped]
    from sklearn.neighbors import NearestNeighbors  # type: ignore[import-untyped]

    rows = list(vectors)
    search = NearestNeighbors(radius=1 - NEIGHBOURHOOD, metric="cosine").fit([vectors[row] for row in rows])
    near = np.concatenate(search.radius_neighbors([vectors[row] for row in seeds], return_distance=False))
    # A wording weighs as often as it was said, up to the size that makes a cluster by itself.
    points = [rows[n] for n in np.unique(near) for _ in said[rows[n]].requests[:LEAST_CONVERSATIONS]]
    labels = HDBSCAN(
        min_cluster_size=LEAST_CONVERSATIONS, min_samples=2, cluster_selection_method="leaf", algorithm="generic"
    ).fit_predict(np.array([vectors[row] for row in points], np.float64))
    found = defaultdict(list)
    for row, label in zip(points, labels, strict=True):
        found[label].append(row)
    outliers = found.pop(-1, [])
    # hdbscan knows a cluster only by its split from another, so where there is just one it calls every point noise.
    return sorted(found.values(), key=len, reverse=True) or [outliers]
