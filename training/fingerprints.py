"""Ties each file of weights to the inputs that it was fitted on, so that a test can tell when the two part."""

import json
from hashlib import sha256

from kb_distill.models.conversation import screen_inputs
from kb_distill.models.features import hashed_features, pair_tokens, token_spans
from kb_distill.models.hub import WEIGHTS
from kb_distill.models.manner import FIRM, SIGNS, UNSURE
from kb_distill.text.passages import Passage

RECORD = WEIGHTS / "fitted_on.json"
PROBE = Passage(
    "Key decisions",
    (
        "Never run `make reset` against prod-eu-1, because it's 40 GB and can't be restored.",
        "Wir speichern Beträge (z. B. 1,50 €) immer als Cent!",
        "提交之前必须运行 lint。",
    ),
)


def fingerprints() -> dict[str, str]:
    """Of the features of one passage, and of the weights that come earlier in the cascade."""
    tokens = token_spans("prompt", PROBE), pair_tokens(*PROBE.sentences[:2])
    ngrams = [sorted(buckets) for buckets in hashed_features("prompt", PROBE)]
    manner = SIGNS, FIRM, UNSURE, screen_inputs([0.0] * 3, PROBE.sentences).round(3).tolist()
    encoder, signal = (sha256((WEIGHTS / name).read_bytes()).hexdigest() for name in ("encoder.onnx", "signal.npz"))
    inputs = {"encoder.onnx": tokens, "signal.npz": (ngrams, encoder), "conversation.npz": (manner, encoder, signal)}
    return {name: sha256(repr(value).encode()).hexdigest()[:16] for name, value in inputs.items()}


def recorded() -> dict[str, str]:
    return json.loads(RECORD.read_text("utf-8"))


def record(name: str) -> None:
    """Called when that file has just been fitted."""
    RECORD.write_text(json.dumps(recorded() | {name: fingerprints()[name]}, indent=2) + "\n", "utf-8")
