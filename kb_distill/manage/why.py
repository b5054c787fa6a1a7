"""`why`: the trail of a claim, a note, an observation or a refused draft, down to file and line."""

from typing import NamedTuple

from kb_distill.claims.exchange import around
from kb_distill.claims.export import claim_rows
from kb_distill.claims.lookup import find_claim, find_note, find_observation
from kb_distill.errors import UsageError
from kb_distill.ledger import claims, observations, refusals, statements
from kb_distill.records.claims import Claim, Statement
from kb_distill.records.excerpts import Entry
from kb_distill.records.observations import Observation, Speaker
from kb_distill.text.controls import one_line
from kb_distill.text.dates import iso
from kb_distill.text.keys import observation_id
from kb_distill.text.shortening import clipped
from kb_distill.text.templating import render
from kb_distill.workspace import Workspace

REFUSED = "refused"  # the name that lists the latest refused drafts
MOST_REFUSED = 50
EXCHANGES = 3  # the latest pieces of a claim's evidence, for which the exchange is shown
ENTRY_LENGTH = 400  # characters shown of each turn of an exchange


class Source(NamedTuple):
    statement: Statement
    id: str
    origin: Observation | None  # None if another machine read it
    exchange: list[tuple[Speaker, str]]


def trail(workspace: Workspace, name: str) -> str:
    db = workspace.db
    if claim := find_claim(workspace, name):
        return _claim(workspace, claim)
    if note := find_note(workspace, name):
        held = [claim for claim in claims.in_note(db, note.id) if claim.status in ("active", "superseded")]
        heading = f"{note.id}  {note.title}  ({note.path})\n"
        return "\n".join([heading] + [_claim(workspace, claim) for claim in held])
    if observation := find_observation(workspace, name, by_ref=True):
        return _observation(workspace, observation)
    if name == REFUSED:
        return _refusals(refusals.latest(db, MOST_REFUSED)) or "The verifier has refused no draft.\n"
    if refused := refusals.named(db, name):
        return _refusals(refused)
    raise UsageError(f"No claim, note, observation or draft is called {name!r}.")


def _claim(workspace: Workspace, claim: Claim) -> str:
    db = workspace.db
    evidence = statements.evidence(db, [claim.id])[claim.id]
    origins = {o.id: o for o in observations.by_id(db, {statement.observation for statement in evidence})}
    shown: list[Entry] = []
    sources = []
    for place, statement in enumerate(evidence):
        is_recent = place >= len(evidence) - EXCHANGES
        fresh = [entry for entry in around(db, statement) if entry not in shown] if is_recent else []
        shown += fresh
        exchange = [(entry.speaker, _near(entry, statement)) for entry in fresh if entry.text != statement.text]
        origin = origins.get(statement.observation)
        sources.append(
            Source(statement=statement, id=observation_id(statement.observation), origin=origin, exchange=exchange)
        )
    return render(
        "why-claim.txt",
        claim=claim_rows(db, [claim])[0],
        sources=sources,
        replaced=claims.superseded_by(db, [claim.id]),
        events=[(iso(at), what) for at, what in claims.events(db, claim.id)],
    )


def _near(entry: Entry, statement: Statement) -> str:
    """The part of a long entry that lies next to the quote."""
    text = one_line(entry.text)
    if entry.observation == statement.observation:
        start = max(0, text.find(statement.text) - ENTRY_LENGTH // 3)
    elif (entry.ts or 0, entry.line) < (statement.ts or 0, statement.line):  # it came before the quote
        start = max(0, len(text) - ENTRY_LENGTH)
    else:
        start = 0
    return ("…" if start else "") + clipped(text[start:], ENTRY_LENGTH)


def _observation(workspace: Workspace, observation: Observation) -> str:
    db = workspace.db
    own = render(
        "why-observation.txt",
        id=observation_id(observation.id),
        observation=observation,
        outcome=observations.outcomes(db, [observation.id])[observation.id],
        statements=statements.of_observations(db, [observation.id]),
    )
    return own + _refusals(refusals.citing(db, [observation.id]))


def _refusals(refused: list[refusals.Refusal]) -> str:
    return "".join(
        f"{draft.id}  {draft.text}\n"
        f"  refused {iso(draft.at)}: {draft.reason}; it cites {observation_id(draft.observation)}\n"
        for draft in refused
    )
