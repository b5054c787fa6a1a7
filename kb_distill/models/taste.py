"""Shifts the signal model's scores towards what this user has kept and rejected."""

import numpy as np

from kb_distill.ledger import claims
from kb_distill.models.runtime import Floats, logit, sigmoid
from kb_distill.models.vectors import vectors_for
from kb_distill.records.claims import Statement
from kb_distill.workspace import Workspace

REMEMBERED = 300  # verdicts
LOCAL = 6.0  # prior variance, in logits, of the shift for texts on a like subject
OVERALL = 0.05  # and of the shift that applies to everything
UNRELATED = 0.15  # cosine


def _kernel(a: Floats, b: Floats) -> Floats:
    alike: Floats = LOCAL * np.maximum((a @ b.T - UNRELATED) / (1 - UNRELATED), 0) ** 1.5 + OVERALL
    return alike


def apply_taste(workspace: Workspace, statements: list[Statement]) -> None:
    verdicts = claims.verdicts(workspace.db, REMEMBERED)
    judged = [statement for statement in statements if statement.score < 1]  # a curated log is not
    if not verdicts or not judged:
        return
    texts, believed, kept = zip(*verdicts, strict=True)
    taught = vectors_for(workspace, texts)
    weights = _fitted(_kernel(taught, taught), np.array(believed), np.array(kept))
    shifts = _kernel(vectors_for(workspace, [statement.text for statement in judged]), taught) @ weights
    for statement, shift in zip(judged, shifts, strict=True):
        statement.score = round(float(sigmoid(logit(statement.score) + shift)), 5)


def _fitted(kernel: Floats, believed: Floats, kept: Floats) -> Floats:
    """Kernel logistic regression on the model's errors, by Newton's method."""
    offset, weights = logit(np.clip(believed, 0.05, 0.95)), np.zeros(len(kept))
    for _ in range(12):
        chance = sigmoid(offset + kernel @ weights)
        slope = np.maximum(chance * (1 - chance), 0.15)  # short steps, so that it cannot overshoot
        weights += np.linalg.solve(slope[:, None] * kernel + np.eye(len(kept)), kept - chance - weights)
    return weights
