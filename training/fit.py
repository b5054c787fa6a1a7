"""Refits the shipped models: python -m training.fit encoder | signal | conversation CLONES"""

import json
import subprocess
import sys
from itertools import starmap
from pathlib import Path
from tempfile import TemporaryDirectory

from kb_distill.models.features import pair_tokens, token_spans
from kb_distill.models.hub import WEIGHTS
from training.examples import HERE, Example, examples, is_held_out, reattributed, wordings
from training.fingerprints import record
from training.fit_conversation import fit_conversation
from training.fit_pairs import encoder_pairs
from training.fit_signal import fit_signal

EPOCHS = 4
# transformers needs an older tokenizers than the package does, so the encoder trains in an environment of its own.
TRAINING_PYTHON = "uv run --isolated --no-project --with torch,transformers>=5,onnx,onnxruntime python".split()


def fit_encoder() -> None:
    with TemporaryDirectory() as scratch:
        tokens = Path(scratch) / "epochs.json"
        tokens.write_text(json.dumps(encoder_epochs()), "utf-8")
        command = [*TRAINING_PYTHON, "-m", "training.encoder", tokens, WEIGHTS / "encoder.onnx"]
        subprocess.run(command, cwd=HERE.parent, check=True)


def encoder_epochs() -> list[list[dict]]:
    """For each epoch, the fields of each `training.encoder.Item`."""
    passages = [item for item in examples() if not is_held_out(item.author)]
    facts = [item for item in wordings() if not is_held_out(item.project)]
    return [
        [*map(_of_passage, reattributed(passages, seed)), *starmap(_of_pair, encoder_pairs(facts, seed))]
        for seed in range(EPOCHS)
    ]


def _of_passage(example: Example) -> dict:
    tokens, spans = token_spans(example.source, example.passage)
    return {
        "tokens": tokens,
        "types": [0] * len(tokens),
        "spans": [(span.start, span.stop) for span in spans],
        "labels": [(*label, -1) for label in example.labels],
    }


def _of_pair(older: str, newer: str, relation: int) -> dict:
    tokens, types = pair_tokens(older, newer)
    return {"tokens": tokens, "types": types, "spans": [(0, len(tokens))], "labels": [(0.0, -1, False, relation)]}


STEPS = {
    "encoder": (fit_encoder, "encoder.onnx"),
    "signal": (fit_signal, "signal.npz"),
    "conversation": (fit_conversation, "conversation.npz"),
}

if __name__ == "__main__":
    if len(sys.argv) < 2 or sys.argv[1] not in STEPS:
        sys.exit(__doc__)
    fit, weights = STEPS[sys.argv[1]]
    fit(*map(Path, sys.argv[2:]))
    record(weights)
