"""The signal model, a cascade: n-grams reject most passages, and a fine-tuned encoder reads the rest."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple, get_args

import numpy as np

from kb_distill.models.encoder import CONTINUES, KIND, SIGNAL, sentence_logits
from kb_distill.models.features import hashed_features
from kb_distill.models.hub import WEIGHTS
from kb_distill.models.runtime import REMEMBERED, Floats, loaded_once, sigmoid
from kb_distill.records.claims import KINDS, REVIEW, Kind
from kb_distill.records.observations import Source
from kb_distill.text.passages import Passage

JOINING = 3.0  # logits
REJECTED = 0.05  # twice the most that a sentence scores if the first stage rejects it


class Reading(NamedTuple):
    chance: float  # that the sentence is signal
    kind: Kind
    continues: bool  # it belongs with the sentence before


class SignalModel:
    def __init__(self) -> None:
        with np.load(WEIGHTS / "signal.npz") as stored:
            self.ngrams, self.bias = stored["ngrams"].astype(np.float32), float(stored["bias"])
            self.gates = dict(zip(get_args(Source), stored["gates"].tolist(), strict=True))
            self.blend = stored["blend"]
        self.read = lru_cache(maxsize=REMEMBERED)(self._read)

    def _read(self, source: str, passage: Passage, penalty: float, thorough: bool) -> list[Reading]:
        """`penalty` is in logits. Unless `thorough`, a passage that the first stage rejects has no real kind."""
        first = (
            np.array([self.ngrams[row].sum() / len(row) ** 0.5 for row in hashed_features(source, passage)]) + self.bias
        )
        if first.max() - penalty < self.gates[source] and not thorough:
            chances = REJECTED * sigmoid(first - penalty - self.gates[source])
            return [Reading(chance, "discovery", False) for chance in chances.tolist()]
        second = sentence_logits(source, passage)
        chances = sigmoid(blend_inputs(first, second[:, SIGNAL], source, passage) @ self.blend - penalty)
        # Two likely sentences in a row are nearly always one piece of knowledge, so less evidence joins them.
        in_a_row = np.minimum(chances, np.roll(chances, 1)) >= REVIEW
        return [
            Reading(float(chance), KINDS[row[KIND].argmax()], bool(row[CONTINUES] > -JOINING * likely))
            for chance, row, likely in zip(chances, second, in_a_row, strict=True)
        ]


def blend_inputs(first: Floats, second: Floats, source: str, passage: Passage) -> Floats:
    """The two stages' logits, weighted apart for scripts that the encoder can hardly read, and each source's prior."""
    foreign = np.array([len(sentence.encode()) > 1.4 * len(sentence) for sentence in passage.sentences])
    priors = [np.full(len(first), source == name) for name in get_args(Source)]
    return np.column_stack([first, second, first * foreign, second * foreign, foreign, *priors])


def likelihoods(source: str, sentences: Sequence[str]) -> list[float]:
    """The chance that each is signal, by the n-grams alone: cheap enough for every sentence of a log."""
    model = signal_model()
    rows = hashed_features(source, Passage("", tuple(sentence.strip() or "." for sentence in sentences)))
    return [float(sigmoid(model.ngrams[row].sum() / len(row) ** 0.5 + model.bias)) for row in rows]


@loaded_once
def signal_model() -> SignalModel:
    return SignalModel()
