"""Finds out whose words an older ledger's statements are, and takes out of the brief what nobody has vouched for."""

from kb_distill.claims import status
from kb_distill.classify import awaits_reader
from kb_distill.ledger import claims, observations, statements
from kb_distill.records.claims import Statement
from kb_distill.records.observations import Observation
from kb_distill.text.keys import folded
from kb_distill.text.speakers import parts
from kb_distill.workspace import Workspace

UNVOUCHED = "left the brief until you or an LLM judge it: it is the agent's word, pasted, or not in English"


def tell_speakers(workspace: Workspace) -> None:
    """Every later step relies on `speaker`, `conversation` and `vouched`."""
    db = workspace.db
    for _, keep_all, stored in observations.batches(db):
        by_id = {observation.id: observation for observation in stored}
        found = statements.of_observations(db, list(by_id))
        for statement in found:
            observation = by_id[statement.observation]
            statement.conversation = observation.conversation
            if keep_all:
                continue
            if _was_pasted(statement, observation):
                statement.speaker = "pasted"
            if awaits_reader(statement.text, statement.speaker, observation):
                statement.vouched = False
        statements.save(db, found)


def _was_pasted(statement: Statement, observation: Observation) -> bool:
    if observation.source != "prompt":
        return False
    said = folded(statement.text)
    speakers = parts(observation.content)
    return {speaker for speaker, text in speakers if said in folded(text)} == {"pasted"}


def withhold_unvouched(workspace: Workspace) -> None:
    """Such a claim keeps its status, and so its place in its note."""
    untouched = [
        claim
        for claim in claims.with_status(workspace.db, "active", "review", "weak", "superseded")
        if claim.decided_by == "model" and not claim.touched
    ]
    evidence = statements.evidence(workspace.db, [claim.id for claim in untouched])
    for claim in untouched:
        support = evidence[claim.id]
        speakers = {statement.speaker for statement in support}
        if "pasted" in speakers and "person" not in speakers:
            claim.speaker = "pasted"
        if support and not any(statement.vouched or statement.curated for statement in support):
            claim.vouched = False
            if claim.status == "active":
                status.record(workspace, claim, UNVOUCHED)
    claims.save(workspace.db, untouched)
