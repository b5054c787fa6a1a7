"""Scores the simpler families beside the shipped cascade, on the held-out authors and on any labelled logs.

python -m training.compare [FOLDER...]    each with observations.jsonl and labels.jsonl (`id`, `label`)
"""

import json
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np
from scipy.sparse import hstack
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score
from sklearn.neural_network import MLPClassifier

from kb_distill.models.hub import ONNX_FILES, model_file
from kb_distill.models.runtime import Transformer, logit, tokenizer
from kb_distill.models.signal import signal_model
from kb_distill.models.threads import in_parallel
from kb_distill.settings import MINILM
from kb_distill.text.passages import passages
from training.examples import Example, examples, is_held_out
from training.fit_signal import REAL_SHARE, ngram_matrix, targets

MINILM_TOKENS = Transformer(model_file(MINILM, *ONNX_FILES))
Scorer = Callable[[list[Example]], np.ndarray]


@cache
def _pooled(sentence: str) -> np.ndarray:
    """The mean of the token vectors, their maximum, and the first word's."""
    rows = MINILM_TOKENS(tokenizer(MINILM).encode(sentence).ids)
    return np.concatenate([rows.mean(axis=0), rows.max(axis=0), rows[1]])


def tokens(items: list[Example]) -> np.ndarray:
    return np.array(in_parallel(_pooled, [sentence for item in items for sentence in item.passage.sentences]))


def embedding_and_form(items: list[Example]) -> np.ndarray:
    form = [(np.log(len(s)), s.endswith("?"), n) for item in items for n, s in enumerate(item.passage.sentences)]
    return np.hstack([tokens(items)[:, :384], form])


def priors(items: list[Example]) -> np.ndarray:
    return logit([REAL_SHARE[item.source] for item in items for _ in item.passage.sentences])


def families(train: list[Example]) -> dict[str, Scorer]:
    signal, clear = targets(train)

    def fitted(model: object, inputs: Callable) -> Scorer:
        model.fit(inputs(train)[clear], signal[clear])
        return lambda items: logit(model.predict_proba(inputs(items))[:, 1]) + priors(items)

    def both(items: list[Example]) -> object:
        return hstack([ngram_matrix(items), embedding_and_form(items) / 4]).tocsr()

    def shipped(items: list[Example]) -> np.ndarray:
        readings = in_parallel(lambda item: signal_model().read(item.source, item.passage, 0.0, False), items)
        return np.array([reading.chance for passage in readings for reading in passage])

    linear = {"C": 10, "solver": "liblinear", "dual": True, "random_state": 0}
    return {
        "linear on n-grams and form": fitted(LogisticRegression(**linear), ngram_matrix),
        "linear on those and embeddings": fitted(LogisticRegression(**linear), both),
        "boosted trees on embeddings and form": fitted(
            HistGradientBoostingClassifier(random_state=0), embedding_and_form
        ),
        "a small head on token vectors": fitted(MLPClassifier((64,), early_stopping=True, random_state=0), tokens),
        "the shipped cascade": shipped,
    }


def labelled_log(folder: Path) -> tuple[list[Example], dict[int, bool]]:
    records, labels = ([*map(json.loads, (folder / f"{name}.jsonl").open("rb"))] for name in ("observations", "labels"))
    label_of = {row["id"]: row["label"] for row in labels}
    kept = [r for r in records if label_of[r["id"]] != "unsure" and r["source"] != "tool"]
    items = [Example("", "", n, r["source"], part, []) for n, r in enumerate(kept) for part in passages(r["content"])]
    return items, {n: label_of[record["id"]] == "signal" for n, record in enumerate(kept)}


def by_observation(scorer: Scorer, items: list[Example], truth: dict[int, bool]) -> float:
    best = dict.fromkeys(truth, -99.0)
    for entry, score in zip((item.entry for item in items for _ in item.passage.sentences), scorer(items), strict=True):
        best[entry] = max(best[entry], score)
    return average_precision_score(list(truth.values()), list(best.values()))


if __name__ == "__main__":
    train, held = ([item for item in examples() if is_held_out(item.author) == side] for side in (False, True))
    with_signal = {item.entry for item in held if any(label.signal == 1 for label in item.labels)}
    sets = [
        (held, {item.entry: item.entry in with_signal for item in held}),
        *(labelled_log(Path(f)) for f in sys.argv[1:]),
    ]
    for name, scorer in families(train).items():
        print(f"| {name} |", *(f"{by_observation(scorer, *labelled):.2f} |" for labelled in sets), flush=True)
