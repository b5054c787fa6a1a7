"""The signal model, a cascade: n-grams reject most passages, and a fine-tuned encoder reads the rest."""

from array import array
from collections.abc import Sequence
from functools import lru_cache
from math import sqrt, tanh
from typing import NamedTuple, get_args

import numpy as np

from kb_distill.models.encoder import sentence_logits
from kb_distill.models.features import hashed_features, sentence_features
from kb_distill.models.hub import WEIGHTS
from kb_distill.models.layout import CONTINUES, KIND, SIGNAL
from kb_distill.models.runtime import REMEMBERED, Floats, loaded_once, sigmoid
from kb_distill.records.claims import KINDS, REVIEW, Kind
from kb_distill.records.observations import Source
from kb_distill.text.passages import Passage

JOINING = 3.0  # logits by which it takes less to join two likely sentences, which are nearly always one piece
REJECTED = 0.05  # scales the score of a sentence that the first stage rejects, which stays under half of this
OTHER_SCRIPT = 1.4  # bytes a character, above which a sentence is hardly in Latin letters


class Reading(NamedTuple):
    chance: float  # that the sentence is signal
    kind: Kind = "discovery"
    continues: bool = False  # it belongs with the sentence before


class Ngrams:
    """A linear model on hashed features."""

    def __init__(self, weights: Floats, bias: float) -> None:
        self.weight = array("f", weights.astype(np.float32).tobytes()).__getitem__  # faster than numpy's
        self.bias = bias

    def logit(self, buckets: set[int]) -> float:
        return sum(map(self.weight, buckets)) / sqrt(len(buckets)) + self.bias


class SignalModel:
    def __init__(self) -> None:
        with np.load(WEIGHTS / "signal.npz") as stored:
            self.ngrams = Ngrams(stored["ngrams"], float(stored["bias"]))
            self.gates = dict(zip(get_args(Source), stored["gates"].tolist(), strict=True))
            self.blend = stored["blend"]
        self.read = lru_cache(maxsize=REMEMBERED)(self._read)

    def first_stage(self, source: str, passage: Passage) -> list[float]:
        return [self.ngrams.logit(buckets) for buckets in hashed_features(source, passage)]

    def _read(self, source: str, passage: Passage, penalty: float, thorough: bool) -> list[Reading]:
        """`penalty` is in logits. Unless `thorough`, a passage that the first stage rejects has no real kind."""
        first = self.first_stage(source, passage)
        gate = self.gates[source] + penalty
        if max(first) < gate and not thorough:
            return rejected(first, gate)
        second = sentence_logits(source, passage)
        inputs = blend_inputs(np.array(first), second[:, SIGNAL], source, passage)
        return readings(sigmoid(inputs @ self.blend - penalty).tolist(), second)


def rejected(first: list[float], gate: float) -> list[Reading]:
    return [Reading(REJECTED * chance_of(logit - gate)) for logit in first]


def readings(chances: list[float], encoded: Floats) -> list[Reading]:
    found = []
    for chance, before, row in zip(chances, [0.0, *chances], encoded, strict=False):
        needed = -JOINING if min(chance, before) >= REVIEW else 0.0
        found.append(Reading(chance, kind=KINDS[row[KIND].argmax()], continues=bool(row[CONTINUES] > needed)))
    return found


def blend_inputs(first: Floats, second: Floats, source: str, passage: Passage) -> Floats:
    """The two stages' logits, weighted apart for scripts that the encoder can hardly read, and each source's prior."""
    foreign = np.array([len(sentence.encode()) > OTHER_SCRIPT * len(sentence) for sentence in passage.sentences])
    priors = [np.full(len(first), source == name) for name in get_args(Source)]
    return np.column_stack([first, second, first * foreign, second * foreign, foreign, *priors])


def likelihoods(source: str, sentences: Sequence[str]) -> list[float]:
    """The chance that each is signal, by the n-grams alone: cheap enough for every sentence of a log."""
    logit = signal_model().ngrams.logit
    features = (sentence_features(source, text.strip(), "", place) for place, text in enumerate(sentences))
    return [chance_of(logit(buckets)) for buckets in features]


def chance_of(logit: float) -> float:
    """The sigmoid of one number, for which numpy is slow."""
    return 0.5 + 0.5 * tanh(logit / 2)


@loaded_once
def signal_model() -> SignalModel:
    return SignalModel()
