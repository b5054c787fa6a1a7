"""What the pair model's first stage sees of two statements: their nearness, words, names, numbers and polarity."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from kb_distill.models.runtime import Floats
from kb_distill.text.terms import Choice, Terms, stems, terms

NEIGHBOURS = 4
LEAST_COSINE = 0.25
BLOCK = 512
PRIOR_STATEMENTS = 30  # how many of a project's statements the general rarity of a word is worth
GRID = 1024  # vectors are rounded so that cosines are exact, whatever order a library sums them in


class Utterance(NamedTuple):
    text: str
    source: str
    ts: float | None


class Rarity:
    """How telling a word is: by its frequency in this project, and in general while the project is small."""

    def __init__(self, said: Sequence[Utterance], general: dict[str, float]) -> None:
        self.counts = Counter(item for entry in said for item in set(stems(entry.text)))
        self.total, self.general = len(said) + PRIOR_STATEMENTS, general

    def __call__(self, items: Iterable[str]) -> float:
        counts, general = self.counts, self.general
        shares = ((counts[item] + PRIOR_STATEMENTS * general.get(item, 0.0)) / self.total for item in items)
        return math.fsum(-math.log(max(share, 0.02)) for share in shares) / 4


def candidates(vectors: Floats, first_new: int) -> Iterator[tuple[int, int, list[float]]]:
    """Each new row with its nearest earlier ones, and how the cosine stands among the rest of its cosines."""
    exact = np.round(vectors * GRID) / np.float32(GRID)
    for start in range(first_new, len(exact), BLOCK):
        for row, cosines in enumerate(exact[start : start + BLOCK] @ exact[: start + BLOCK].T, start):
            floor = np.partition(cosines[:row], -NEIGHBOURS - 1)[-NEIGHBOURS - 1] if row > NEIGHBOURS else 0
            near = np.flatnonzero(cosines[:row] >= max(floor, LEAST_COSINE))
            near = near[np.argsort(-cosines[near], kind="stable")[: NEIGHBOURS + 1]]
            top = [*cosines[near].tolist(), *[LEAST_COSINE] * (NEIGHBOURS + 1)]
            for rank, earlier in enumerate(near[:NEIGHBOURS].tolist()):
                yield row, earlier, [top[rank], top[0] - top[rank], top[rank] - top[NEIGHBOURS]]


def features(older: Utterance, newer: Utterance, closeness: list[float], rarity: Rarity) -> list[float]:
    a, b = terms(older.text), terms(newer.text)
    return [
        *closeness,
        *_overlap(a, b, rarity),
        *_contrast(set(a.numbers), set(b.numbers)),
        *_contrast(own_names(a, b), own_names(b, a), shared=_names_shared(a, b)),
        *_choices(a.scopes, b.scopes),
        *_choices(a.values, b.values),
        *_amounts(a, b),
        *_polarity(a, b),
        older.source == newer.source,
        len(older.text.encode()) > 1.4 * len(older.text),
    ]


def _overlap(a: Terms, b: Terms, rarity: Rarity) -> list[float]:
    x, y = set(a.stems), set(b.stems)
    shared, only_a, only_b = rarity(x & y), rarity(x - y), rarity(y - x)
    pairs = len(set(zip(a.stems, a.stems[1:], strict=False)) & set(zip(b.stems, b.stems[1:], strict=False)))
    half_a, half_b = set(a.stems[:4]), set(b.stems[:4])  # the subject usually comes first
    starts = {item[:4] for item in x} & {item[:4] for item in y}
    return [
        *(math.log1p(shared), math.log1p(min(only_a, only_b)), math.log1p(max(only_a, only_b))),
        *(shared / (shared + min(only_a, only_b) + 0.01), shared / (shared + only_a + only_b + 0.01)),
        *(math.log1p(pairs), len(starts) / max(1, min(len(x), len(y)))),
        *(len(half_a & y) / max(1, len(half_a)), len(half_b & x) / max(1, len(half_b))),
        len(a.words & b.words) / max(1, len(a.words | b.words)),
        a.stems[:1] == b.stems[:1],
        0 < len(x - y) <= 2 and 0 < len(y - x) <= 2,
    ]


def _contrast(x: set[str], y: set[str], shared: int | None = None) -> list[float]:
    both = len(x & y) if shared is None else shared
    return [min(both, 3), min(len(x - y), 2), min(len(y - x), 2), bool(x - y and y - x), bool(x and y and not both)]


def own_names(a: Terms, b: Terms) -> set[str]:
    return {name for name in a.names if not set(stems(name)) <= set(b.stems)}


def _names_shared(a: Terms, b: Terms) -> int:
    return len({*a.names, *b.names} - own_names(a, b) - own_names(b, a))


def clash(x: frozenset[Choice], y: frozenset[Choice]) -> bool:
    return bool({group for group, _ in x - y} & {group for group, _ in y - x})


def _choices(x: frozenset[Choice], y: frozenset[Choice]) -> list[float]:
    return [clash(x, y), bool(x & y), bool(x ^ y)]


def _amounts(a: Terms, b: Terms) -> list[float]:
    lost = {unit for number, unit in a.amounts if number not in b.numbers}
    gained = {unit for number, unit in b.amounts if number not in a.numbers}
    return [bool(a.amounts & b.amounts), bool(lost & gained), bool(gained & {unit for _, unit in a.amounts})]


def _polarity(a: Terms, b: Terms) -> list[float]:
    x, y = set(a.stems) - a.denied - a.former, set(b.stems) - b.denied - b.former
    named = {item for name in a.names for item in stems(name)} | set(a.numbers)
    return [
        *(a.negated != b.negated, a.negated and b.negated, a.announces_change, b.announces_change),
        *(bool(a.denied & y), bool(b.denied & x), bool(a.denied & b.denied)),
        *(bool(b.former & x), bool(b.former & x & named), bool(a.former & b.former), bool(a.former & y)),
    ]
