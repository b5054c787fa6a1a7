"""Saves one lesson now: it is captured, then judged like any observation."""

from kb_distill.agent.capture import append
from kb_distill.errors import BusyError, UsageError
from kb_distill.filters.redact import clean
from kb_distill.intake.chunks import take_in_captured
from kb_distill.ledger import claims, conflicts, observations, statements
from kb_distill.ledger.database import Ledger
from kb_distill.pipeline import local_pass
from kb_distill.records.claims import Claim
from kb_distill.records.observations import Observation
from kb_distill.workspace import Workspace

OUTCOMES = {
    "active": "Saved as {id}.",
    "review": "Saved as {id}, which awaits the user's review; recall finds it meanwhile.",
    "weak": "Kept as {id}, but it does not read as lasting knowledge, so only a search of weak claims finds it.",
    "superseded": "Not added: it matches {id}, which a later claim has replaced.",
    "rejected": "Not added: the user deleted this ({id}).",
}
NOT_ADDED = "Logged, but not added to the notes: it does not read as a lasting rule, finding or lesson."


def save_lesson(workspace: Workspace, text: str, project: str | None, tags: list[str]) -> str:
    if not text.strip():
        raise UsageError("The lesson is empty.")
    observation = Observation("manual", text, project=project, tags=tuple(tags))
    clean(observation)
    ref = append(observation, workspace.settings)
    tally = take_in_captured(workspace)
    try:
        local_pass(workspace)
    except BusyError:
        return "Saved. A run is writing the notes, and will judge it."
    tally.report(workspace)
    own = [o.id for o in observations.by_id(workspace.db, set(tally.undecided)) if o.ref == ref]
    found = claims.by_id(workspace.db, [s.claim for s in statements.of_observations(workspace.db, own)])
    told = [_outcome(workspace.db, claim) for claim in found.values()]
    return " ".join(told) or NOT_ADDED


def _outcome(db: Ledger, claim: Claim) -> str:
    is_known = claim.status == "active" and len(statements.evidence(db, [claim.id])[claim.id]) > 1
    told = [f"Already known as {claim.id}: {claim.text}" if is_known else OUTCOMES[claim.status].format(id=claim.id)]
    if not is_known:
        told += [f"It replaces {old.id}: {old.text}" for old in claims.superseded_by(db, [claim.id])]
    rivals = claims.by_id(db, conflicts.rivals(db, [claim.id])[claim.id]).values()
    told += [f"It conflicts with {rival.id}, and the user will decide between them: {rival.text}" for rival in rivals]
    return " ".join(told)
