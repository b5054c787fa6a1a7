"""Saves one lesson now: it is captured, then judged like any observation."""

from kb_distill.agent.capture import append
from kb_distill.errors import BusyError, UsageError
from kb_distill.filters.redact import clean
from kb_distill.intake.chunks import take_in_captured
from kb_distill.ledger import claims, observations, statements
from kb_distill.pipeline import local_pass
from kb_distill.records.observations import Observation
from kb_distill.workspace import Workspace

OUTCOMES = {
    "active": "Saved as {id}.",
    "review": "Saved as {id}, which awaits the user's review; recall finds it meanwhile.",
    "weak": "Kept as {id}, but it does not read as lasting knowledge, so only a search of weak claims finds it.",
    "superseded": "Not added: it matches {id}, which a later claim has replaced.",
    "rejected": "Not added: the user deleted this ({id}).",
}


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
    evidence = statements.evidence(workspace.db, found)
    told = [
        f"Already known as {id_}: {claim.text}"
        if claim.status == "active" and len(evidence[id_]) > 1
        else OUTCOMES[claim.status].format(id=id_)
        for id_, claim in found.items()
    ]
    return (
        " ".join(told) or "Logged, but not added to the notes: it does not read as a lasting rule, finding or lesson."
    )
