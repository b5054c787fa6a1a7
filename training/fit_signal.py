"""Fits the signal model's first stage, its gate, and the calibrated blend of both stages."""

from collections import defaultdict
from typing import get_args

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score

from kb_distill.models.encoder import sentence_logits
from kb_distill.models.features import BUCKETS, hashed_features
from kb_distill.models.hub import WEIGHTS
from kb_distill.models.runtime import sigmoid
from kb_distill.models.signal import blend_inputs
from kb_distill.models.threads import in_parallel
from kb_distill.records.claims import REVIEW, SIGNAL, WEAK
from kb_distill.records.observations import Source
from training.examples import Example, examples, is_held_out, reattributed

# The share of sentences that are signal in real logs. The examples hold far more, so calibration reweights them.
REAL_SHARE = {"prompt": 0.04, "turn": 0.04, "manual": 0.25, "tool": 0.1}
GATE_RECALL = 0.98  # of the held-out passages with signal
# Real logs are harder than the examples, and an agent's real findings less tidy. These allowances, in logits, were
# set on model-labelled passages from public logs, which are not part of the project.
GATE_MARGIN = 1.0
SOFTENING = 0.75
ALLOWANCE = {"prompt": 0.1, "turn": 1.0, "manual": 1.65, "tool": 0.0}


def ngram_matrix(items: list[Example]) -> csr_matrix:
    rows = [sorted(row) for item in items for row in hashed_features(item.source, item.passage)]
    values = np.concatenate([np.full(len(row), len(row) ** -0.5) for row in rows])
    return csr_matrix((values, np.concatenate(rows), np.cumsum([0, *map(len, rows)])), shape=(len(rows), BUCKETS))


def targets(items: list[Example]) -> tuple[np.ndarray, np.ndarray]:
    """Whether each sentence is signal, and whether that is beyond doubt."""
    signal = np.array([label.signal for item in items for label in item.labels])
    return signal == 1, (signal == 0) | (signal == 1)


def real_weights(items: list[Example], signal: np.ndarray) -> np.ndarray:
    sources = np.array([item.source for item in items for _ in item.labels])
    weights = np.ones(len(signal))
    for source, share in REAL_SHARE.items():
        ours = signal[sources == source].mean()
        weights[(sources == source) & signal] = share / (1 - share) * (1 - ours) / ours
    return weights


def fit_signal() -> None:
    every = examples()
    train = [item for item in every if not is_held_out(item.author)]
    held = [item for item in every if is_held_out(item.author)]
    signal, clear = targets(train)
    linear = LogisticRegression(C=10, solver="liblinear", dual=True, random_state=0)
    linear.fit(ngram_matrix(reattributed(train, 0))[clear], signal[clear])

    signal, clear = targets(held)
    first = np.split(linear.decision_function(ngram_matrix(held)), np.cumsum([len(item.labels) for item in held[:-1]]))
    second = in_parallel(lambda item: sentence_logits(item.source, item.passage)[:, 0], held)
    inputs = np.vstack(
        [blend_inputs(a, b, item.source, item.passage) for a, b, item in zip(first, second, held, strict=True)]
    )
    weights = real_weights(held, signal)
    blend = LogisticRegression(C=1, fit_intercept=False, max_iter=1000).fit(
        inputs[clear], signal[clear], weights[clear]
    )
    shipped = SOFTENING * blend.coef_[0]
    shipped[-len(ALLOWANCE) :] += [ALLOWANCE[source] for source in get_args(Source)]
    gates = [_gate(first, held, source) for source in get_args(Source)]
    np.savez_compressed(
        WEIGHTS / "signal.npz",
        ngrams=linear.coef_[0].astype(np.float16),
        bias=linear.intercept_[0],
        gates=gates,
        blend=shipped,
    )
    print(f"signal: gates {np.round(gates, 2)}, blend {shipped.round(2)}")
    _report([item.style for item in held for _ in item.labels], signal, sigmoid(inputs @ shipped), weights * clear)


def _gate(first: list[np.ndarray], held: list[Example], source: str) -> float:
    passages = zip(first, held, strict=True)
    best = [
        row.max() for row, item in passages if item.source == source and any(label.signal == 1 for label in item.labels)
    ]
    return float(np.quantile(best, 1 - GATE_RECALL)) - GATE_MARGIN


def _report(styles: list[str], signal: np.ndarray, chances: np.ndarray, weights: np.ndarray) -> None:
    rows = defaultdict(list)
    for row, style in enumerate(styles):
        rows[style].append(row)
    for style, some in {"all": list(range(len(styles))), **rows}.items():
        precision = average_precision_score(signal[some], chances[some], sample_weight=weights[some])
        print(f"signal, held out, {style}: average precision {precision:.3f}")
    for name, low, high in (("signal", SIGNAL, 1), ("review", REVIEW, SIGNAL), ("weak", WEAK, REVIEW)):
        tier = (chances >= low) & (chances < high)
        print(f"signal, held out, tier {name}: {np.average(signal[tier], weights=weights[tier]):.2f} are signal")
