"""Observations and claims in the public shape that scripts rely on."""

from collections.abc import Iterator
from typing import Any

from kb_distill.ledger import conflicts, notes, observations, statements
from kb_distill.ledger.database import Ledger
from kb_distill.records.claims import Claim, Statement
from kb_distill.text.dates import iso
from kb_distill.text.keys import observation_id

Row = dict[str, Any]


def observation_rows(db: Ledger) -> Iterator[Row]:
    for _, _, batch in observations.batches(db):
        outcomes = observations.outcomes(db, [observation.id for observation in batch])
        for o in batch:
            outcome = outcomes[o.id]
            yield {
                "id": observation_id(o.id),
                "ref": o.ref,
                "file": o.file,
                "line": o.line,
                "ts": iso(o.ts),
                "session": o.session,
                "project": o.project,
                "source": o.source,
                "tool": o.tool,
                "command": o.command,
                "topic": o.topic,
                "text": o.content,
                "fate": outcome.fate,
                "reason": outcome.reason,
                "score": outcome.score,
            }


def claim_rows(db: Ledger, chosen: list[Claim]) -> list[Row]:
    ids = [claim.id for claim in chosen]
    evidence, rivals = statements.evidence(db, ids), conflicts.rivals(db, ids)
    paths = {note.id: note.path for note in notes.by_id(db, {claim.note for claim in chosen}).values()}
    return [
        {
            "id": claim.id,
            "text": claim.text,
            "kind": claim.kind,
            "project": claim.project,
            "status": claim.status,
            "note": paths.get(claim.note or "") if claim.status in ("active", "superseded") else None,
            "evidence": list(dict.fromkeys(observation_id(s.observation) for s in evidence[claim.id])),
            "superseded_by": claim.superseded_by,
            "conflicts_with": rivals[claim.id],
            "ts": iso(claim.ts),
            "score": round(claim.score, 3),
            "pinned": bool(claim.pinned),
            "quotes": [
                {"observation": observation_id(s.observation), "speaker": s.speaker, "text": s.text}
                for s in _distinct(evidence[claim.id])
            ],
            "importance": claim.importance,
            "scope": claim.scope,
            "conversations": len({s.conversation for s in evidence[claim.id]}),
            "repeated": len({s.observation for s in evidence[claim.id] if s.repeat}),
        }
        for claim in chosen
    ]


def _distinct(evidence: list[Statement]) -> list[Statement]:
    """The local model and the LLM may have picked the same words."""
    return list({(statement.observation, statement.key): statement for statement in evidence}.values())
