"""Vectors that say what each claim is about, compared with the other claims of its project."""

import math
from collections import Counter
from collections.abc import Iterator
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from kb_distill.models.embedder import unit
from kb_distill.models.runtime import Floats
from kb_distill.subjects.linkage import BLOCK

CENTRING_PRIOR = 5  # a few claims say little about what a whole project has in common
WORD_BUCKETS = 1024
RARITY_PRIOR = 5  # claims; or a word that all of a few claims share would weigh nothing

# These were chosen by B-cubed F1 against labelled groups.
WORD_SHARE = 0.3  # of a cosine; the rest is meaning
PULLING, PULL = 3, 0.5  # how many neighbours draw a claim, and how hard
TYPICAL_COMPANY, REACH = 4, 0.8  # claims join at this share of the median cosine to a claim's fourth neighbour
LOOSEST, TIGHTEST = 0.15, 0.6  # the bounds on that


def centred(vectors: Floats) -> Floats:
    """Without what all of a project's claims share, what remains is each one's subject."""
    mean = vectors.mean(axis=0)
    # Each loses as much of the mean as it has. Taking the same from all would make those that lack it look alike.
    shares = vectors @ mean / max(float(mean @ mean), 1e-9) * len(vectors) / (len(vectors) + CENTRING_PRIOR)
    return unit(vectors - shares[:, None] * mean)


def subject_vectors(meanings: Floats, words: list[set[str]]) -> Floats:
    """Meaning and rare words together, each drawn towards its nearest neighbours."""
    vectors = np.hstack([meanings * (1 - WORD_SHARE) ** 0.5, _word_vectors(words) * WORD_SHARE**0.5])
    drawn = vectors.copy()
    for rows, nearest, cosines in _neighbours(vectors, PULLING):
        drawn[rows] += np.einsum("rn,rnd->rd", PULL * np.maximum(cosines, 0), vectors[nearest])
    return unit(drawn)


def togetherness(vectors: Floats) -> float:
    """The mean cosine at which claims join in one note. The more densely they lie, the finer the subjects."""
    reach = np.concatenate([cosines.min(axis=1) for _, _, cosines in _neighbours(vectors, TYPICAL_COMPANY)])
    return float(np.clip(REACH * np.median(reach), LOOSEST, TIGHTEST))


def _neighbours(vectors: Floats, count: int) -> Iterator[tuple[slice, NDArray[np.intp], Floats]]:
    count = min(count, len(vectors))
    for start in range(0, len(vectors), BLOCK):
        rows = slice(start, start + BLOCK)
        alike = vectors[rows] @ vectors.T
        np.fill_diagonal(alike[:, rows], 0)
        nearest = np.argpartition(-alike, count - 1, axis=1)[:, :count]
        yield rows, nearest, np.take_along_axis(alike, nearest, axis=1)


def _word_vectors(words: list[set[str]]) -> Floats:
    """TF-IDF, hashed into buckets with a sign, so that two words in one bucket cancel out on average."""
    spread = Counter(word for claim in words for word in claim)
    vectors = np.zeros((len(words), WORD_BUCKETS), np.float32)
    for row, claim in enumerate(words):
        for word in sorted(claim):
            hashed = crc32(word.encode())
            sign = 1 if hashed >= 2**31 else -1
            vectors[row, hashed % WORD_BUCKETS] += sign * math.log((len(words) + RARITY_PRIOR) / spread[word])
    return unit(vectors)
