"""Finds the claims that a new text may repeat, replace or contradict."""

from collections.abc import Iterator, Sequence

import numpy as np

from kb_distill.claims.contest import flag, is_later
from kb_distill.claims.relation import likeness, relation
from kb_distill.ledger import claims, wordings
from kb_distill.ledger.wordings import Wording
from kb_distill.models.runtime import Floats
from kb_distill.models.vectors import vectors_for
from kb_distill.records.claims import Claim
from kb_distill.workspace import Workspace

NEIGHBOURS = 4
LEAST_COSINE = 0.4  # below it, the pair model's guesses on `training/facts` are wrong more often than right
BLOCK = 512  # rows at a time, which bounds the memory
GRID = 1024  # vectors are rounded so that cosines are exact, whatever order a library sums them in


def nearest(
    vectors: Floats, first_new: int, usable: Sequence[bool] | None = None, least_cosine: float = LEAST_COSINE
) -> Iterator[list[int]]:
    """For each row from `first_new` on, the nearest usable rows before it, the nearest first."""
    exact = np.round(vectors * GRID) / np.float32(GRID)
    targets = exact if usable is None else exact * np.array(usable)[:, None]
    for start in range(first_new, len(exact), BLOCK):
        for row, cosines in enumerate(exact[start : start + BLOCK] @ targets[: start + BLOCK].T, start):
            near = np.flatnonzero(cosines[:row] >= least_cosine)
            yield near[np.argsort(-cosines[near], kind="stable")[:NEIGHBOURS]].tolist()


def flag_conflicts(workspace: Workspace, written: Sequence[Claim]) -> None:
    """Flags each of these saved claims against a standing one that it may contradict. Nothing is retired."""
    own = {claim.id for claim in written}
    for project in dict.fromkeys(claim.project for claim in written):
        new = [claim for claim in written if claim.project == project and claim.status in ("active", "review")]
        known = [wording for wording in wordings.in_project(workspace.db, project) if wording.claim not in own]
        for claim, near in zip(new, _near(workspace, known, [claim.text for claim in new]), strict=True):
            for other in claims.by_id(workspace.db, [wording.claim for wording in near]).values():
                if other.status in ("active", "review") and other.project == project:
                    _flag_if_in_conflict(workspace, claim, other)


def _flag_if_in_conflict(workspace: Workspace, claim: Claim, other: Claim) -> None:
    older, newer = (claim, other) if is_later(other.ts, claim.ts) and not other.pinned else (other, claim)
    found = relation(older.text, newer.text)
    if found and found.kind in ("replaces", "conflicts"):
        flag(workspace, newer, older, found.reason)


def deleted_twin(workspace: Workspace, project: str | None, text: str) -> Claim | None:
    """The claim that the user deleted, if this text says the same."""
    rejected = claims.in_project(workspace.db, project, "rejected")
    deleted = {claim.id: claim for claim in rejected if claim.decided_by == "user"}
    known = [Wording(claim.id, claim.text, claim.ts) for claim in deleted.values()]
    (near,) = _near(workspace, known, [text])
    return next((deleted[wording.claim] for wording in near if likeness(wording.text, text) == "same"), None)


def _near(workspace: Workspace, known: list[Wording], texts: list[str]) -> list[list[Wording]]:
    if not known or not texts:
        return [[] for _ in texts]
    vectors = vectors_for(workspace, [*(wording.text for wording in known), *texts])
    usable = [True] * len(known) + [False] * len(texts)
    return [[known[row] for row in rows] for rows in nearest(vectors, len(known), usable)]
