"""Refits the shipped models: python -m training.fit [encoder] [signal] [pairs]"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from kb_distill.models.hub import WEIGHTS
from training.examples import examples, is_held_out
from training.fit_pairs import fit_pairs
from training.fit_signal import fit_signal

LAYERS, EPOCHS = 6, 3


def fit_encoder() -> None:
    import torch

    from training.encoder import Encoder, epochs, export

    torch.manual_seed(0)
    model = Encoder(LAYERS)
    for epoch in epochs(model, [item for item in examples() if not is_held_out(item.author)], EPOCHS):
        print(f"encoder: epoch {epoch + 1} of {EPOCHS}", flush=True)
    with TemporaryDirectory() as scratch:
        export(model, WEIGHTS / "encoder.onnx", Path(scratch))


STEPS = {"encoder": fit_encoder, "signal": fit_signal, "pairs": fit_pairs}

if __name__ == "__main__":
    for step in sys.argv[1:] or STEPS:
        STEPS[step]()
