"""Finds the claims that a new text may repeat, replace or contradict."""

from collections.abc import Iterator, Sequence

import numpy as np

from kb_distill.claims.comparing.paraphrase import likeness
from kb_distill.claims.comparing.relation import relation
from kb_distill.claims.contest import flag, in_time_order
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


def neighbours(workspace: Workspace, project: str | None, new: Sequence[Claim]) -> list[tuple[str, str]]:
    """The id of each new claim, with that of each other claim that is near it."""
    own = {claim.id for claim in new}
    known = [wording for wording in wordings.in_project(workspace.db, project) if wording.claim not in own]
    near = _near(workspace, known, [claim.text for claim in new])
    pairs = [(claim.id, wording.claim) for claim, found in zip(new, near, strict=True) for wording in found]
    return list(dict.fromkeys(pairs))


def flag_conflicts(workspace: Workspace, written: Sequence[Claim]) -> None:
    """Flags each of these saved claims against a standing one that it may contradict. Nothing is retired."""
    standing = {claim.id: claim for claim in written if claim.status in ("active", "review")}
    for project in dict.fromkeys(claim.project for claim in standing.values()):
        pairs = neighbours(workspace, project, [claim for claim in standing.values() if claim.project == project])
        others = claims.by_id(workspace.db, [other for _, other in pairs])
        for claim_id, other_id in pairs:
            other = others[other_id]
            if other.status in ("active", "review") and other.project == project:
                _flag_if_in_conflict(workspace, standing[claim_id], other)


def _flag_if_in_conflict(workspace: Workspace, claim: Claim, other: Claim) -> None:
    older, newer = (other, claim) if other.pinned else in_time_order(other, claim)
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
