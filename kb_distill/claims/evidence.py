"""What a claim gains from one more statement."""

from kb_distill.records.claims import Claim, Statement
from kb_distill.workspace import Workspace


def support(workspace: Workspace, claim: Claim, statement: Statement, reason: str | None) -> None:
    """Makes the statement evidence of the claim. The caller saves both."""
    by_person = statement.source == "prompt" and statement.speaker == "person"
    existed = claim.status == "active" and claim.created_at < workspace.opened_at
    statement.claim, statement.reason = claim.id, reason
    statement.repeat = by_person and existed and (statement.ts or 0) > (claim.ts or 0)
    claim.score = max(claim.score, statement.score)
    claim.ts = latest(claim.ts, statement.ts)


def latest(*times: float | None) -> float | None:
    return max((ts for ts in times if ts is not None), default=None)
