"""`forget`: removes knowledge from the notes, the ledger and the caches, and keeps only hashes to bar its return."""

from typing import NamedTuple

import msgspec

from kb_distill.claims import decisions
from kb_distill.claims.lookup import find_claim, find_note, find_observation, looks_like_id
from kb_distill.errors import UsageError
from kb_distill.filters.redact import blank
from kb_distill.intake.chunks import take_in_captured
from kb_distill.ledger import caches, claims, marks, notes, observations, statements
from kb_distill.ledger.database import Ledger, leave_no_trace
from kb_distill.manage.review import changing
from kb_distill.records.claims import Claim, Statement
from kb_distill.text.keys import folded, observation_id, text_key
from kb_distill.text.terms import stems
from kb_distill.vault.document import parse
from kb_distill.vault.files import read_text
from kb_distill.workspace import Workspace

LEAST_PHRASE = 3  # characters
LEAST_SENTENCE = 20  # a shorter sentence may occur in an unrelated observation by chance


class Plan(NamedTuple):
    claims: list[Claim]
    statements: list[Statement]
    observations: set[int]
    phrases: list[str]  # folded


def plan(workspace: Workspace, targets: list[str]) -> Plan:
    """Each target is an id, a note's path, or words that the knowledge holds."""
    db, claim_ids, named, phrases = workspace.db, set[str](), set[int](), list[str]()
    take_in_captured(workspace)
    for target in targets:
        if claim := find_claim(workspace, target):
            claim_ids.add(claim.id)
        elif note := find_note(workspace, target):
            claim_ids |= {claim.id for claim in claims.in_note(db, note.id)}
        elif observation := find_observation(workspace, target):
            named.add(observation.id)
        elif looks_like_id(target) or len(folded(target)) < LEAST_PHRASE:
            raise UsageError(f"{target!r} is neither a known id nor a phrase of {LEAST_PHRASE} characters or more.")
        else:
            phrases.append(folded(target))
    said, every = statements.every(db), claims.with_status(db, "active", "review", "weak", "superseded", "rejected")
    claim_ids |= {s.claim or "" for s in said if s.observation in named or _holds(s.text, phrases)}
    doomed = [claim for claim in every if claim.id in claim_ids or _holds(claim.text, phrases)]
    claim_ids = {claim.id for claim in doomed}
    evidence = [s for s in said if s.claim in claim_ids or _holds(s.text, phrases)]
    texts = {folded(text) for text in (*(claim.text for claim in doomed), *(s.text for s in evidence))}
    phrases += sorted(text for text in texts if len(text) >= LEAST_SENTENCE and not _holds(text, phrases))
    for _, _, batch in observations.batches(db):
        named |= {
            o.id
            for o in batch
            if _holds(f"{o.content}\n{o.topic or ''}\n{o.command or ''}\n{' '.join(o.tags)}", phrases)
        }
    return Plan(doomed, evidence, named | {statement.observation for statement in evidence}, phrases)


def _holds(text: str, phrases: list[str]) -> bool:
    return bool(phrases) and any(map(folded(text).__contains__, phrases))


def forget(workspace: Workspace, doomed: Plan) -> None:
    db, homes = workspace.db, {claim.note for claim in doomed.claims}
    with changing(workspace):
        keys = [*(s.key for s in doomed.statements), *(text_key(claim.text) for claim in doomed.claims)]
        marks.save(db, [*keys, *doomed.observations], marks.FORGOTTEN)
        decisions.keep_history_retired(db, [claim.id for claim in doomed.claims])
        statements.delete(db, doomed.statements)
        claims.delete(db, [claim.id for claim in doomed.claims])
        _blank_observations(workspace, doomed)
        for phrase in doomed.phrases:
            claims.drop_events_mentioning(db, phrase)
        _dissolve_misnamed(db, homes)
        caches.drop_unused(db)
    with changing(workspace):
        _remove_shells(workspace, homes)
    leave_no_trace(db, workspace.settings.private_folder)


def forget_turned_private(workspace: Workspace, turned: set[int]) -> None:
    forget(workspace, plan(workspace, list(map(observation_id, turned))))
    workspace.warnings.append(f"Forgot {len(turned)} observation(s) that their log now marks as private.")


def is_empty(db: Ledger, doomed: Plan) -> bool:
    former_wordings = any(claims.mentioned_in_events(db, phrase) for phrase in doomed.phrases)
    return not (doomed.claims or doomed.observations or former_wordings)


def leftovers(workspace: Workspace, doomed: Plan) -> list[str]:
    files = (path for path in sorted(workspace.root.rglob("*.md")) if path.is_file())
    holding = (path for path in files if _holds(path.read_text("utf-8", errors="replace"), doomed.phrases))
    return [f"{path} still mentions it, in text that is yours to change." for path in holding]


def _blank_observations(workspace: Workspace, doomed: Plan) -> None:
    db, captured = workspace.db, set()
    for batch, _, stored in observations.batches(db):
        if hit := [observation for observation in stored if observation.id in doomed.observations]:
            captured |= {observation.ref for observation in hit}
            for observation in hit:
                blank(observation)
            observations.replace_bodies(db, batch, stored)
    observations.mark_noise(db, doomed.observations, marks.FORGOTTEN)
    survivors = statements.of_observations(db, doomed.observations)
    statements.save(db, [msgspec.structs.replace(statement, topic=None, tags="") for statement in survivors])
    observations.settle_fates(db, [statement.claim for statement in survivors if statement.claim])
    if workspace.settings.capture_log.exists():
        _blank_captured(workspace, [ref for ref in captured if ref], doomed.phrases)


def _blank_captured(workspace: Workspace, refs: list[str], phrases: list[str]) -> None:
    """Lines are overwritten with spaces where they stand, since hooks may be appending."""
    with workspace.settings.capture_log.open("r+b") as log:
        while line := log.readline():
            text = line.decode(errors="replace").replace("\\n", " ").replace('\\"', '"')
            if any(f'"id":"{ref}"' in text for ref in refs) or _holds(text, phrases):
                log.seek(-len(line), 1)
                log.write(b" " * (len(line) - 1) + b"\n")


def _dissolve_misnamed(db: Ledger, homes: set[str | None]) -> None:
    """A note named after what is forgotten goes too, and its other claims find a new one."""
    for note in notes.by_id(db, homes).values():
        left = claims.in_note(db, note.id)
        words = {item for claim in left for item in stems(claim.text)}
        if not note.touched and not words.issuperset(stems(f"{note.title} {' '.join(note.tags)}")):
            for claim in left:
                claim.note = None
            claims.save(db, left)


def _remove_shells(workspace: Workspace, homes: set[str | None]) -> None:
    for note in notes.by_id(workspace.db, homes - workspace.held).values():
        path = workspace.root / note.path
        if all(block.heading or block.raw.startswith("Related:") for block in parse(read_text(path)).blocks):
            path.unlink()
            notes.delete(workspace.db, [note.id])
