"""The review queue's policy: what waits for a decision, in which order, and for how long."""

from typing import NamedTuple

from kb_distill.claims import status
from kb_distill.ledger import claims, conflicts, observations, statements
from kb_distill.ledger.database import Ledger
from kb_distill.records.claims import Claim, Statement
from kb_distill.text.dates import DAY
from kb_distill.workspace import Workspace


class Item(NamedTuple):
    claim: Claim
    evidence: list[Statement]
    replaces: list[Claim]  # what accepting it would supersede


def queued(db: Ledger, limit: int) -> list[Item]:
    """The doubtful claims, most valuable first, then the active ones that may contradict an older one."""
    flagged = conflicts.latest_challengers(db, limit)
    shown = _by_worth(db, claims.in_review(db)) + list(reversed(claims.by_id(db, flagged).values()))
    ids = [claim.id for claim in shown]
    evidence, challenged = statements.evidence(db, ids), conflicts.challenged_by(db, ids)
    return [Item(claim, evidence[claim.id], list(claims.by_id(db, challenged[claim.id]).values())) for claim in shown]


def _by_worth(db: Ledger, waiting: list[Claim]) -> list[Claim]:
    """A claim that may overturn a note comes first, then the likeliest of each observation that gave nothing else."""
    ids = [claim.id for claim in waiting]
    challengers, evidence = conflicts.challenged_by(db, ids), statements.evidence(db, ids)
    outcomes = observations.outcomes(db, [s.observation for found in evidence.values() for s in found])
    heard = {observation for observation, outcome in outcomes.items() if outcome.fate == "signal"}
    challenging, unheard, others = [], [], []
    for claim in sorted(waiting, key=lambda claim: (-claim.score, claim.id)):
        sources = {statement.observation for statement in evidence[claim.id]}
        if claim.id in challengers:
            challenging.append(claim)
        elif sources <= heard:
            others.append(claim)
        else:
            unheard.append(claim)
        heard |= sources
    return challenging + unheard + others


def trim_queue(workspace: Workspace) -> None:
    """What does not fit, or has waited too long, becomes weak."""
    db, settings = workspace.db, workspace.settings
    waiting, oldest = claims.in_review(db), workspace.clock() - settings.review_days * DAY
    expired = [claim for claim in waiting if (claim.queued_at or 0) < oldest]
    fresh = _by_worth(db, [claim for claim in waiting if (claim.queued_at or 0) >= oldest])
    for dropped, why in ((expired, "it waited too long"), (fresh[settings.review_limit :], "the queue was full")):
        for claim in dropped:
            status.change(workspace, claim, "weak", f"became weak: {why}")
