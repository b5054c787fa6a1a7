"""`why`: the trail of a claim, a note or an observation, down to file and line."""

from kb_distill.claims.export import claim_rows
from kb_distill.claims.lookup import find_claim, find_note, find_observation
from kb_distill.errors import UsageError
from kb_distill.ledger import claims, observations, statements
from kb_distill.records.claims import Claim
from kb_distill.records.observations import Observation
from kb_distill.text.dates import iso
from kb_distill.text.keys import observation_id
from kb_distill.text.templating import render
from kb_distill.workspace import Workspace


def trail(workspace: Workspace, name: str) -> str:
    if claim := find_claim(workspace, name):
        return _claim(workspace, claim)
    if note := find_note(workspace, name):
        held = [claim for claim in claims.in_note(workspace.db, note.id) if claim.status in ("active", "superseded")]
        return "\n".join([f"{note.id}  {note.title}  ({note.path})\n", *(_claim(workspace, claim) for claim in held)])
    if observation := find_observation(workspace, name, by_ref=True):
        return _observation(workspace, observation)
    raise UsageError(f"No claim, note or observation is called {name!r}.")


def _claim(workspace: Workspace, claim: Claim) -> str:
    db = workspace.db
    evidence = statements.evidence(db, [claim.id])[claim.id]
    origins = {o.id: o for o in observations.by_id(db, {statement.observation for statement in evidence})}
    return render(
        "why-claim.txt",
        claim=claim_rows(db, [claim])[0],
        evidence=[(s, origins[s.observation], observation_id(s.observation)) for s in evidence],
        replaced=claims.superseded_by(db, [claim.id]),
        events=[(iso(at), what) for at, what in claims.events(db, claim.id)],
    )


def _observation(workspace: Workspace, observation: Observation) -> str:
    return render(
        "why-observation.txt",
        id=observation_id(observation.id),
        observation=observation,
        outcome=observations.outcomes(workspace.db, [observation.id])[observation.id],
        statements=statements.of_observations(workspace.db, [observation.id]),
    )
