"""Groups the requests that ask for the same thing.

Each step is dearer than the last and sees less: shared words, then vectors, then scikit-learn and hdbscan.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from kb_distill.claims.comparing.comparison import difference
from kb_distill.ledger.routines import Request
from kb_distill.models.embedder import unit
from kb_distill.models.runtime import Floats
from kb_distill.subjects.requests import gist
from kb_distill.text.language import is_english
from kb_distill.text.terms import stems

LEAST_CONVERSATIONS = 3
LEAST_PROJECTS = 3  # for a routine that holds everywhere

# Set by reading the groups that 273 real conversations gave. Lower values let in requests that only share a topic.
LEAST_OVERLAP = 0.4  # the Dice coefficient of two requests' words
SAME_WITH_ITS_VERB, SAME_IN_OTHER_WORDS = 0.67, 0.77  # cosines
NEARLY_THE_SAME_WORDS = 0.7  # also a Dice coefficient
NEIGHBOURHOOD = 0.6  # the least cosine to a seed at which a request is clustered
PER_WORD, FULL_REQUEST = 0.04, 6  # the middle of a cluster is often a fragment, so a few more words are worth a little

# A log of thousands of like prompts must not take quadratic time. What these leave out is found when it is said again.
MOST_PARTNERS = 40  # wordings that share words with one request
MOST_SEEDS = 60  # requests that recur, around which clusters are sought
MOST_NEIGHBOURS = 25  # of each seed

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
    return [Wording(gist=text, words=frozenset(same[0].words.split()), requests=same) for text, same in by_gist.items()]


class WordIndex:
    def __init__(self, word_sets: Sequence[frozenset[str]]) -> None:
        rows = defaultdict(list)
        for row, words in enumerate(word_sets):
            for word in words:
                rows[word].append(row)
        self.rows = {word: np.array(found) for word, found in rows.items()}
        self.sizes = np.array([len(words) for words in word_sets])

    def overlapping(self, words: frozenset[str]) -> list[int]:
        """The closest first."""
        if not (hits := [self.rows[word] for word in words if word in self.rows]):
            return []
        shared = np.bincount(np.concatenate(hits), minlength=len(self.sizes))
        dice = 2 * shared / (self.sizes + len(words))
        rows = np.flatnonzero(dice >= LEAST_OVERLAP)
        return [int(row) for row in rows[np.argsort(-dice[rows], kind="stable")][:MOST_PARTNERS]]


def asks_the_same(one: str, other: str, cosine: float) -> bool:
    """Vectors hardly tell "always squash" from "never squash", or staging from production."""
    if cosine < SAME_WITH_ITS_VERB:
        return False
    a, b = stems(one), stems(other)
    if not (is_english(one) and is_english(other)) and _dice(set(a), set(b)) < NEARLY_THE_SAME_WORDS:
        return False  # to MiniLM, all sentences of a language that it hardly knows look alike
    shares_verb = bool(a and b) and (a[0] in b or b[0] in a)  # a request starts with its verb
    if cosine < SAME_IN_OTHER_WORDS and not shares_verb:
        return False
    found = None if one == other else difference(one, other)
    return found is None or found.kind not in ("negation", "opposite", "scope")


def _dice(a: set[str], b: set[str]) -> float:
    return 2 * len(a & b) / max(len(a) + len(b), 1)


class Search:
    """Looks for the routines that the requests from `first_new` on complete."""

    def __init__(self, said: list[Wording], first_new: int, embed: Embed) -> None:
        self.said = said
        self.same: dict[int, list[int]] = {}
        self.index = WordIndex([wording.words for wording in said])
        new = (row for row, wording in enumerate(said) if wording.requests[-1].id >= first_new)
        self.hopeful = [row for row in new if self._habit(row, self._overlapping(row))]
        rows = sorted({partner for row in self.hopeful for partner in self._overlapping(row)})
        self.vectors = dict(zip(rows, embed([said[row].gist for row in rows]), strict=True)) if rows else {}

    def routines(self) -> Iterator[Routine]:
        if not (seeds := list(islice(self._seeds(), MOST_SEEDS))):
            return
        # With one seed there is nothing to tell apart, which spares most nights the cost of importing hdbscan.
        clusters = _clusters(self.said, self.vectors, seeds) if len(seeds) > 1 else [self._same_as(seeds[0])]
        typical = self._typical(clusters)
        members = defaultdict(list)
        for row in sorted({row for each in typical for row in self._same_as(each)}):
            fitting = [each for each in typical if row in self._same_as(each)]
            members[max(fitting, key=lambda each: float(self.vectors[each] @ self.vectors[row]))].append(row)
        for row in typical:
            if habit := self._habit(row, members[row]):
                yield Routine(self.said[row].requests[-1], habit)

    def _seeds(self) -> Iterator[int]:
        """A new request's partners are tried too, since an earlier one may be what the others resemble."""
        covered: set[int] = set()
        for row in self.hopeful:
            if row not in covered and (seed := next(filter(self._recurs, self._same_as(row)), None)) is not None:
                covered.update(self._same_as(seed))
                yield seed

    def _typical(self, clusters: list[list[int]]) -> list[int]:
        """The request at the middle of each cluster, unless a larger cluster's asks the same."""
        typical: list[int] = []
        for cluster in clusters:
            centre = unit(np.sum([self.vectors[row] for row in cluster], axis=0))
            worth = {
                row: float(self.vectors[row] @ centre) + PER_WORD * min(len(self.said[row].gist.split()), FULL_REQUEST)
                for row in cluster
                if not any(self.vectors[row] @ self.vectors[each] >= SAME_IN_OTHER_WORDS for each in typical)
            }
            for row in sorted(worth, key=worth.__getitem__, reverse=True):
                if self._recurs(row):
                    typical.append(row)
                    break
        return typical

    def _recurs(self, row: int) -> bool:
        return bool(self._habit(row, self._same_as(row)))

    def _overlapping(self, row: int) -> list[int]:
        return self.index.overlapping(self.said[row].words)

    def _same_as(self, row: int) -> list[int]:
        if row not in self.same:
            asked = self.said[row].gist
            cosines = {
                n: float(self.vectors[row] @ self.vectors[n]) for n in self._overlapping(row) if n in self.vectors
            }
            self.same[row] = [n for n, cosine in cosines.items() if asks_the_same(asked, self.said[n].gist, cosine)]
        return self.same[row]

    def _habit(self, typical: int, rows: list[int]) -> list[Request]:
        """The requests that make a routine, everywhere or in the typical one's project. Empty if they are too few."""
        requests = [request for row in rows for request in self.said[row].requests]
        if len({request.project for request in requests}) < LEAST_PROJECTS:
            project = self.said[typical].requests[-1].project
            requests = [request for request in requests if request.project == project]
        return requests if len({request.conversation for request in requests}) >= LEAST_CONVERSATIONS else []


def _clusters(said: list[Wording], vectors: dict[int, Floats], seeds: list[int]) -> list[list[int]]:
    """The dense spots around the seeds, largest first."""
    from hdbscan import HDBSCAN  # type: ignore[import-untyped]
    from sklearn.neighbors import NearestNeighbors  # type: ignore[import-untyped]

    rows = list(vectors)
    search = NearestNeighbors(n_neighbors=min(MOST_NEIGHBOURS, len(rows)), metric="cosine")
    distances, nearest = search.fit(list(vectors.values())).kneighbors([vectors[row] for row in seeds])
    near = nearest[distances <= 1 - NEIGHBOURHOOD]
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
