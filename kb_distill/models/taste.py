"""Shifts the signal model's scores towards what this user has kept and rejected."""

import numpy as np

from kb_distill.models.runtime import Floats, logit, sigmoid

REMEMBERED = 300  # verdicts
LOCAL = 6.0  # prior variance, in logits, of the shift for texts on a like subject
OVERALL = 0.05  # and of the shift that applies to everything
UNRELATED = 0.15  # cosine


def _kernel(a: Floats, b: Floats) -> Floats:
    alike: Floats = LOCAL * np.maximum((a @ b.T - UNRELATED) / (1 - UNRELATED), 0) ** 1.5 + OVERALL
    return alike


def adjusted(scores: Floats, vectors: Floats, taught: Floats, believed: Floats, kept: Floats) -> Floats:
    """Kernel logistic regression on the model's errors: `taught` texts had the scores `believed`."""
    kernel, offset = _kernel(taught, taught), logit(np.clip(believed, 0.05, 0.95))
    weights = np.zeros(len(kept))
    for _ in range(8):  # Newton's method
        chance = sigmoid(offset + kernel @ weights)
        slope = chance * (1 - chance)
        weights += np.linalg.solve(slope[:, None] * kernel + np.eye(len(kept)), kept - chance - weights)
    shifted: Floats = sigmoid(logit(scores) + _kernel(vectors, taught) @ weights)
    return shifted
