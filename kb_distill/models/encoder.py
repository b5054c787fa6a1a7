"""The fine-tuned encoder that ships with the package: the second stage of both the signal and the pair model."""

from functools import lru_cache

import numpy as np

from kb_distill.models.features import pair_tokens, token_spans
from kb_distill.models.hub import WEIGHTS
from kb_distill.models.layout import RELATION
from kb_distill.models.runtime import REMEMBERED, Floats, Transformer, loaded_once
from kb_distill.text.passages import Passage


@loaded_once
def _encoder() -> Transformer:
    return Transformer(WEIGHTS / "encoder.onnx")


def sentence_logits(source: str, passage: Passage) -> Floats:
    """A row for each sentence, read in the context of its passage."""
    tokens, spans = token_spans(source, passage)
    rows = _encoder()(tokens)
    return np.array([rows[span].mean(axis=0) for span in spans])


@lru_cache(maxsize=REMEMBERED)
def relation_logits(older: str, newer: str) -> Floats:
    """Different, same, replaces."""
    logits: Floats = _encoder()(*pair_tokens(older, newer)).mean(axis=0)[RELATION]
    return logits
