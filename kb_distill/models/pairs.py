"""The pair model: whether a statement says the same as an earlier one, replaces it, or is another fact.

Cosine alone cannot tell: a reversal is as near as a paraphrase, and a look-alike is often nearer. Small networks
over features dismiss most pairs, the encoder reads the rest, and plain rules have a veto.
"""

from itertools import islice
from typing import NamedTuple

import numpy as np

from kb_distill.models.encoder import relation_logits
from kb_distill.models.hub import WEIGHTS
from kb_distill.models.pair_features import Rarity, Utterance, candidates, clash, features, own_names
from kb_distill.models.runtime import Floats, loaded_once
from kb_distill.models.threads import in_parallel
from kb_distill.text.terms import Terms, terms

DIFFERENT, SAME, REPLACES = range(3)
SURELY_DIFFERENT = 0.8  # by the first stage
SURELY_RELATED = 0.97
PAIRS_AT_ONCE = 4_000
UNEXPLAINED = 0.5  # the most that a relation can score if the words do not bear it out


class Relation(NamedTuple):
    earlier: int  # its place in the list
    same: float
    replaces: float


def softmax(logits: Floats) -> Floats:
    odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
    chances: Floats = odds / odds.sum(axis=-1, keepdims=True)
    return chances


def first_stage(weights: dict[str, Floats], rows: Floats) -> Floats:
    hidden = np.maximum(rows @ weights["hidden"] + weights["hidden_bias"], 0)
    logits: Floats = hidden @ weights["output"] + weights["output_bias"]
    return logits


class PairModel:
    def __init__(self) -> None:
        with np.load(WEIGHTS / "pairs.npz") as stored:
            self.weights = dict(stored)
        self.general = dict(zip(self.weights["words"].tolist(), self.weights["shares"].tolist(), strict=True))

    def chances(self, rows: Floats, texts: list[tuple[str, str]]) -> Floats:
        first = first_stage(self.weights, rows)
        chances = softmax(first)
        if open_rows := np.flatnonzero(
            (chances[:, DIFFERENT] < SURELY_DIFFERENT) & (chances.max(axis=1) < SURELY_RELATED)
        ).tolist():
            second = np.array(in_parallel(lambda row: relation_logits(*texts[row]), open_rows))
            chances[open_rows] = softmax(
                blend_inputs(first[open_rows], second) @ self.weights["blend"] + self.weights["blend_bias"]
            )
        return chances


def blend_inputs(first: Floats, second: Floats) -> Floats:
    return np.hstack([logits[:, 1:] - logits[:, :1] for logits in (first, second)])


@loaded_once
def pair_model() -> PairModel:
    return PairModel()


def relations(said: list[Utterance], vectors: Floats, first_new: int) -> list[list[Relation]]:
    """For each statement from `first_new` on, how it relates to the nearest ones before it."""
    model, found = pair_model(), [list[Relation]() for _ in said[first_new:]]
    rarity, nearest = Rarity(said, model.general), candidates(vectors, first_new)
    while near := list(islice(nearest, PAIRS_AT_ONCE)):
        pairs = [sorted((said[earlier], said[row]), key=lambda item: item.ts or 0) for row, earlier, _ in near]
        rows = np.array(
            [features(a, b, closeness, rarity) for (a, b), (*_, closeness) in zip(pairs, near, strict=True)]
        )
        chances = model.chances(rows, [(older.text, newer.text) for older, newer in pairs]).tolist()
        for (row, earlier, _), (a, b), (different, same, replaces) in zip(near, pairs, chances, strict=True):
            allowed = _vetoed(terms(a.text), terms(b.text), same, replaces) if different < SURELY_DIFFERENT else (0, 0)
            found[row - first_new].append(Relation(earlier, *allowed))
    return found


def _vetoed(a: Terms, b: Terms, same: float, replaces: float) -> tuple[float, float]:
    """A merge or a replacement hides a fact, so either needs the words themselves to allow it."""
    if clash(a.scopes, b.scopes):
        return 0.0, 0.0
    if a.symbols - b.symbols and b.symbols - a.symbols and set(a.numbers) == set(b.numbers):
        return 0.0, min(same + replaces, UNEXPLAINED)
    if _one_only_adds(a, b):
        return same + replaces, 0.0
    lost, gained = set(a.numbers) - set(b.numbers), set(b.numbers) - set(a.numbers)
    units = {unit for n, unit in a.amounts if n in lost} & {unit for n, unit in b.amounts if n in gained}
    if a.negated != b.negated and set(a.stems) == set(b.stems):
        return 0.0, same + replaces
    if units or (clash(a.values, b.values) and a.negated == b.negated):
        same = 0.0
    if b.announces_change and not a.announces_change and (own_names(b, a) or gained):
        same = min(same, UNEXPLAINED)  # it may name the old value only to retire it
    if bool(a.numbers) != bool(b.numbers):
        replaces = min(replaces, _room_for_a_number(a, b))
    own_a, own_b = set(a.stems) - set(b.stems) - lost, set(b.stems) - set(a.stems) - gained
    # With a new number and also another name or noun, it may be the same setting of another thing.
    two_changes = lost and gained and ((own_names(a, b) and own_names(b, a)) or len(own_a) == len(own_b) == 1)
    visible = gained or own_names(a, b) or own_names(b, a) or a.negated or b.negated or clash(a.values, b.values)
    explained = b.announces_change or (visible and not two_changes)
    return same, replaces if explained else min(replaces, UNEXPLAINED)


def _room_for_a_number(a: Terms, b: Terms) -> float:
    """The most that a replacement can score when only one of the two has a number."""
    if b.numbers:
        return 0.0 if b.former & set(b.numbers) else UNEXPLAINED  # "50 instead of 10" replaces what says 10
    return float(b.announces_change or b.negated or len({*a.stems} & {*b.stems}) > 1)


def _one_only_adds(a: Terms, b: Terms) -> bool:
    """The words of one are all in the other, in order, and neither turns them round."""
    shorter, longer = sorted((a.letters, b.letters), key=len)
    remaining = iter(longer)
    same_sense = (a.negated, a.values, a.numbers) == (b.negated, b.values, b.numbers) and not b.announces_change
    return same_sense and all(item in remaining for item in shorter)
