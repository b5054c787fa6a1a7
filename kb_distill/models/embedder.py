"""Sentence vectors, stored as one byte a dimension."""

from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np

from kb_distill.models.hub import ONNX_FILES, model_file
from kb_distill.models.runtime import REMEMBERED, Floats, Transformer, loaded_once, tokenizer
from kb_distill.settings import MINILM

LONGEST_TEXT = 2_000  # characters; more than the model's tokens can hold
UNRELATED = [
    "The river froze in January",
    "Invoices are due within a month",
    "She tuned the violin",
    "Restart the router first",
    "Tomatoes need full sun",
    "The train was late again",
    "Whisk the eggs with sugar",
    "The court adjourned at noon",
    "Goalkeepers wear gloves",
    "Compile with warnings on",
    "The museum opens at nine",
    "Owls hunt after dark",
]


class Embedder:
    def __init__(self, model: str) -> None:
        self.tokenizer = tokenizer(model)
        self.transformer = Transformer(model_file(model, *ONNX_FILES))
        # Our thresholds expect unrelated texts near a cosine of 0, as MiniLM has them; other models are moved there.
        self.origin = 0.0 if model == MINILM else np.mean([self._pooled(text) for text in UNRELATED], axis=0)

    def _pooled(self, text: str) -> Floats:
        return unit(self.transformer(self.tokenizer.encode(text[:LONGEST_TEXT]).ids).mean(axis=0))

    def __call__(self, text: str) -> bytes:
        vector = self._pooled(text) - self.origin
        return bytes(np.round(vector * 127 / np.abs(vector).max()).astype(np.int8).tobytes())

    def phrases(self, texts: Sequence[str]) -> Floats:
        """Unit vectors that are not to be stored, since each shifts a little with the others."""
        found = self.transformer.together([self.tokenizer.encode(text).ids for text in texts])
        return unit(unit(np.array([rows.mean(axis=0) for rows in found])) - self.origin)


@loaded_once
def embedding_model(model: str) -> Embedder:
    return Embedder(model)


@loaded_once
def embedder(model: str) -> Callable[[str], bytes]:
    return lru_cache(maxsize=REMEMBERED)(embedding_model(model))


def unit(vectors: Floats) -> Floats:
    scaled: Floats = vectors / np.maximum(np.sqrt(np.einsum("...i,...i", vectors, vectors))[..., None], 1e-9)
    return scaled


def unpacked(vectors: list[bytes]) -> Floats:
    """Unit vectors, one a row."""
    return unit(np.frombuffer(b"".join(vectors), np.int8).reshape(len(vectors), -1).astype(np.float32))
