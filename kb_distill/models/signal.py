"""The signal model, a cascade: n-grams reject most passages, and a fine-tuned encoder reads the rest."""

from functools import lru_cache
from typing import NamedTuple, get_args

import numpy as np

from kb_distill.models.features import hashed_features, token_spans
from kb_distill.models.hub import WEIGHTS
from kb_distill.models.runtime import Floats, Transformer, loaded_once, sigmoid
from kb_distill.records import KINDS, Kind, Source
from kb_distill.text.passages import Passage


class Reading(NamedTuple):
    chance: float  # that the sentence is signal
    kind: Kind
    continues: bool  # it belongs with the sentence before


class SignalModel:
    def __init__(self) -> None:
        with np.load(WEIGHTS / "signal.npz") as stored:
            self.ngrams, self.bias = stored["ngrams"].astype(np.float32), float(stored["bias"])
            self.gate, self.blend = float(stored["gate"]), stored["blend"]
        self.read = lru_cache(maxsize=20_000)(self._read)  # logs repeat themselves

    def _read(self, source: str, passage: Passage, penalty: float, thorough: bool) -> list[Reading]:
        """`penalty` is in logits. Unless `thorough`, a passage that the first stage rejects has no real kind."""
        first = (
            np.array([self.ngrams[row].sum() / len(row) ** 0.5 for row in hashed_features(source, passage)]) + self.bias
        )
        if first.max() - penalty < self.gate and not thorough:
            return [Reading(chance, "discovery", False) for chance in (0.5 * sigmoid(first - penalty)).tolist()]
        second = encoder_logits(_encoder(), source, passage)
        chances = sigmoid(blend_inputs(first, second[:, 0], source, passage) @ self.blend - penalty)
        return [
            Reading(min(float(chance), 0.999999), KINDS[row[2:].argmax()], bool(row[1] > 0))
            for chance, row in zip(chances, second, strict=True)
        ]


def encoder_logits(encoder: Transformer, source: str, passage: Passage) -> Floats:
    tokens, spans = token_spans(source, passage)
    rows = encoder(tokens)
    return np.array([rows[span].mean(axis=0) for span in spans])


def blend_inputs(first: Floats, second: Floats, source: str, passage: Passage) -> Floats:
    """The two stages' logits, weighted apart for scripts that the encoder can hardly read, and each source's prior."""
    foreign = np.array([len(sentence.encode()) > 1.4 * len(sentence) for sentence in passage.sentences])
    priors = [np.full(len(first), source == name) for name in get_args(Source)]
    return np.column_stack([first, second, first * foreign, second * foreign, foreign, *priors])


@loaded_once
def signal_model() -> SignalModel:
    return SignalModel()


@loaded_once
def _encoder() -> Transformer:
    return Transformer(WEIGHTS / "encoder.onnx")
