"""Refits the shipped models: python -m training.fit encoder | signal | conversation CLONES"""

import sys
from itertools import starmap
from pathlib import Path
from tempfile import TemporaryDirectory

from kb_distill.models.hub import WEIGHTS
from training.examples import examples, is_held_out, reattributed, wordings
from training.fingerprints import record
from training.fit_conversation import fit_conversation
from training.fit_pairs import encoder_pairs
from training.fit_signal import fit_signal

TEACHER, STUDENT = "sentence-transformers/all-MiniLM-L12-v2", "sentence-transformers/all-MiniLM-L6-v2"


def fit_encoder() -> None:
    """Twelve layers judge real logs better but are too slow to ship, so they teach four."""
    import torch

    from training.encoder import Encoder, export, from_example, from_pair, train

    passages = [item for item in examples() if not is_held_out(item.author)]
    facts = [item for item in wordings() if not is_held_out(item.project)]
    epochs = [
        [*map(from_example, reattributed(passages, seed)), *starmap(from_pair, encoder_pairs(facts, seed))]
        for seed in range(4)
    ]
    torch.manual_seed(0)
    teacher, model = Encoder(TEACHER, layers=12), Encoder(STUDENT, layers=4)
    for epoch in train(teacher, epochs[:2], rate=1e-4):
        print(f"teacher: epoch {epoch}", flush=True)
    model.head.load_state_dict(teacher.head.state_dict())
    for epoch in train(model, epochs, rate=2e-4, teacher=teacher):
        print(f"encoder: epoch {epoch}", flush=True)
    with TemporaryDirectory() as scratch:
        export(model, WEIGHTS / "encoder.onnx", Path(scratch))


def main(step: str, *arguments: str) -> None:
    fit, weights = STEPS[step]
    fit(*map(Path, arguments))
    record(weights)


STEPS = {
    "encoder": (fit_encoder, "encoder.onnx"),
    "signal": (fit_signal, "signal.npz"),
    "conversation": (fit_conversation, "conversation.npz"),
}

if __name__ == "__main__":
    if len(sys.argv) < 2 or sys.argv[1] not in STEPS:
        sys.exit(__doc__)
    main(*sys.argv[1:])
