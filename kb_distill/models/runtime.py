"""Runs a transformer on ONNX Runtime."""

import os
from collections.abc import Callable
from functools import cache, wraps
from pathlib import Path
from threading import RLock
from typing import Any, ParamSpec, TypeVar

import numpy as np
from numpy.typing import NDArray
from tokenizers import CompiledTokenizer, Tokenizer

from kb_distill.errors import KbError
from kb_distill.models.hub import model_file

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.int64]
MAX_TOKENS = 192
REMEMBERED = 20_000  # results of each model, since logs repeat themselves
P = ParamSpec("P")
T = TypeVar("T")
_loading = RLock()


def loaded_once(load: Callable[P, T]) -> Callable[P, T]:
    """A cache under which two worker threads never load, or download, the same model."""
    cached: Any = cache(load)

    @wraps(load)
    def shared(*args: P.args, **kwargs: P.kwargs) -> T:
        with _loading:
            result: T = cached(*args, **kwargs)
        return result

    return shared


@loaded_once
def tokenizer(model: str) -> CompiledTokenizer:
    loaded = Tokenizer.from_file(model_file(model, "tokenizer.json"))
    loaded.padding = loaded.truncation = None
    return loaded.compile()


class Transformer:
    """One text a call: an 8-bit model's result shifts with its batch, and ours must depend on the text alone.

    A quantisation that does not shift, or none, is slower in batches than this is without them.
    """

    def __init__(self, path: Path) -> None:
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # the executor's workers are the parallelism
        options.log_severity_level = 3
        try:
            self.session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
        except Exception as error:  # its failures share no base class
            raise KbError(f"Cannot load the model {path} ({type(error).__name__}); delete it and run again.") from None
        self.inputs = [item.name for item in self.session.get_inputs()]

    def __call__(self, tokens: list[int], types: list[int] | None = None) -> Floats:
        """One row of output for each token."""
        ids = np.array([tokens[:MAX_TOKENS]], dtype=np.int64)
        kinds = np.array([types], dtype=np.int64) if types else np.zeros_like(ids)
        rows: Floats = self._run(ids, np.ones_like(ids), kinds)[0]
        return rows

    def together(self, texts: list[list[int]]) -> list[Floats]:
        """For a few very short texts that always come as one set. A call costs as much as fifteen tokens."""
        ids = np.zeros((len(texts), max(map(len, texts))), dtype=np.int64)
        mask = np.zeros_like(ids)
        for row, tokens in enumerate(texts):
            ids[row, : len(tokens)] = tokens
            mask[row, : len(tokens)] = 1
        padded = self._run(ids, mask, np.zeros_like(ids))
        return [rows[: len(tokens)] for rows, tokens in zip(padded, texts, strict=True)]

    def _run(self, ids: Integers, mask: Integers, kinds: Integers) -> Floats:
        feed = {"input_ids": ids, "attention_mask": mask, "token_type_ids": kinds}
        outputs: Floats = self.session.run(None, {name: feed[name] for name in self.inputs})[0]
        return outputs


def sigmoid(logit: Any) -> Any:
    return 0.5 + 0.5 * np.tanh(logit / 2)


def logit(chance: Any) -> Any:
    bounded = np.clip(chance, 1e-4, 1 - 1e-4)
    return np.log(bounded / (1 - bounded))
