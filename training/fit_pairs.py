"""The pairs of sentences that the encoder learns from, and what the matching rules make of the held-out ones."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from kb_distill.claims.comparing.relation import relation
from kb_distill.claims.neighbours import LEAST_COSINE, nearest
from kb_distill.models.embedder import embedder, unpacked
from kb_distill.models.pairs import DIFFERENT, REPLACES, SAME
from kb_distill.settings import MINILM
from training.examples import Wording, is_held_out, wordings

NOISE_KEPT = 0.3  # the signal model lets few noise lines get this far
LEAST_COSINE_LEARNED = 0.25


class Pair(NamedTuple):
    older: str
    newer: str
    label: int
    cosine: float


@cache
def vector(text: str) -> bytes:
    return embedder(MINILM)(text)


def projects(items: list[Wording]) -> list[list[Wording]]:
    by_project = defaultdict(list)
    for item in items:
        by_project[item.project].append(item)
    return list(by_project.values())


def timeline(project: list[Wording], shuffle: random.Random) -> list[Wording]:
    """A random order in which a fact is never stated after its replacement."""
    order = shuffle.sample(project, len(project))
    by_family = defaultdict(list)
    for item in sorted(order, key=lambda item: -item.version):
        by_family[item.family].append(item)
    return [by_family[item.family].pop() for item in order]


def _label(a: Wording, b: Wording) -> int:
    if a.family != b.family or min(a.version, b.version) < 0:
        return DIFFERENT
    return SAME if a.version == b.version else REPLACES


def near_pairs(items: list[Wording], seed: int, least_cosine: float) -> Iterator[Pair]:
    shuffle = random.Random(seed)
    for project in projects(items):
        order = timeline([item for item in project if item.version >= 0 or shuffle.random() < NOISE_KEPT], shuffle)
        vectors = unpacked([vector(item.text) for item in order])
        for row, earlier_rows in enumerate(nearest(vectors, 0, least_cosine=least_cosine)):
            for earlier in earlier_rows:
                older, newer = order[earlier], order[row]
                yield Pair(older.text, newer.text, _label(older, newer), float(vectors[earlier] @ vectors[row]))


def encoder_pairs(items: list[Wording], seed: int) -> list[tuple[str, str, int]]:
    """One epoch's pairs: the related ones, and about as many different ones, the nearer the likelier."""
    shuffle = random.Random(seed)
    return [
        (pair.older, pair.newer, pair.label)
        for pair in near_pairs(items, seed, LEAST_COSINE_LEARNED)
        if pair.label != DIFFERENT or shuffle.random() < 3 * (pair.cosine - LEAST_COSINE_LEARNED)
    ]


def check_pairs() -> None:
    held_out = [item for item in wordings() if is_held_out(item.project)]
    outcomes = defaultdict[int, Counter[str]](Counter)
    for pair in near_pairs(held_out, 0, LEAST_COSINE):
        found = relation(pair.older, pair.newer)
        outcomes[pair.label][found.kind if found and found.kind != "differs" else "apart"] += 1
    for label, name in ((SAME, "paraphrases"), (REPLACES, "replacements"), (DIFFERENT, "different facts")):
        print(f"{outcomes[label].total()} {name}: {dict(outcomes[label].most_common())}")


if __name__ == "__main__":
    check_pairs()
