"""Turns what has changed in the ledger into facts. A claim that has never been in a note stays private."""

from collections import defaultdict
from typing import Any

import msgspec

from kb_distill.ledger import changes, claims, conflicts, facts, marks, notes, statements
from kb_distill.ledger.database import Ledger
from kb_distill.ledger.facts import Known
from kb_distill.records.claims import Claim
from kb_distill.records.facts import Fact
from kb_distill.text.keys import observation_id
from kb_distill.vault import versions
from kb_distill.vault.document import wording_key
from kb_distill.vault.sharing import parts
from kb_distill.vault.sharing.parts import CLAIM_PARTS, CONFLICT, NOTE_PARTS

AT_ONCE = 2_000  # subjects in memory
Values = dict[str, dict[str, Any]]  # by subject, then by part


def collect(db: Ledger, published: bool = False) -> None:
    """The caller holds a transaction. Until the notes are `published`, what is new may be a draft, so it waits."""
    waiting: set[str] = set()
    while subjects := facts.take_unshared(db, AT_ONCE):
        known = facts.about(db, subjects)
        if not published:
            waiting |= _drafts(db, subjects, known)
        for prefix, values_of in (("c-", _claims), ("m-", _marks), ("n-", _notes), ("o-", _evidence)):
            if chosen := [subject for subject in subjects if subject.startswith(prefix) and subject not in waiting]:
                _record(db, values_of(db, chosen, known), known)
    facts.mark_unshared(db, waiting)


def _drafts(db: Ledger, subjects: list[str], known: Known) -> set[str]:
    new = [subject for subject in subjects if not known[subject] and subject.startswith(("c-", "n-"))]
    untouched = [claim for claim in claims.by_id(db, new).values() if not claim.touched]
    homes = notes.by_id(db, [*new, *(claim.note for claim in untouched)]).values()
    shown = {claim_id for note in homes for claim_id in note.shown.claims}
    unshown_claims = {claim.id for claim in untouched if claim.id not in shown}
    unwritten_notes = {note.id for note in homes if not note.signature}
    return unshown_claims | unwritten_notes


def _record(db: Ledger, values: Values, known: Known) -> None:
    revised = []
    for subject, by_part in values.items():
        for part, value in by_part.items():
            old = known[subject].get(part) or Fact(of=subject, part=part)
            if value != old.value:
                revised.append(_revised(old, value))
    facts.save(db, revised, sent=False)


def _revised(old: Fact, value: Any) -> Fact:
    new = msgspec.structs.replace(old, value=value, changes=old.changes + 1)
    if parts.is_users(old.part, value):
        new.edits += 1
    if old.part == "wording" and old.value:
        new.earlier = [*old.earlier, wording_key(old.value["text"])]
    return new


def _claims(db: Ledger, ids: list[str], known: Known) -> Values:
    ids = [claim_id for claim_id in ids if parts.FORGOTTEN not in known[claim_id]]
    stored = claims.by_id(db, ids)
    values: Values = {claim_id: {"wording": None} for claim_id in ids if claim_id not in stored}
    shared = [c for c in stored.values() if c.status in ("active", "superseded") or parts.is_shared(known[c.id])]
    for claim in stored.values():
        if claim.status == "rejected":  # from the queue: the decision travels, and the text does not
            values[claim.id] = {"status": parts.split(claim, CLAIM_PARTS)["status"]}
    for claim in shared:
        dropped = {part: None for part in known[claim.id] if part.startswith(CONFLICT)}
        values[claim.id] = parts.split(claim, CLAIM_PARTS) | dropped
    shared_ids = {claim.id for claim in shared}
    for newer, older in conflicts.raised_by(db, shared_ids):
        values[newer][CONFLICT + older] = True
    last_changes = changes.of_claims(db, shared_ids)
    reasons = changes.reasons(db, [change.claim for change in last_changes.values() if change.what == "gone"])
    for claim_id, change in last_changes.items():
        row = [change.day, change.what, change.wording, change.note]
        values[claim_id]["change"] = {"row": row, "reason": reasons.get(claim_id)}
    _share_first_time(db, [claim for claim in shared if not parts.is_shared(known[claim.id])], known)
    return values


def share_evidence(db: Ledger, claim_ids: list[str]) -> set[str]:
    """Has their evidence collected next. Returns the claims that have any."""
    evidence = statements.evidence(db, claim_ids)
    facts.mark_unshared(db, {observation_id(s.observation) for found in evidence.values() for s in found})
    return set(evidence)


def _share_first_time(db: Ledger, first_shared: list[Claim], known: Known) -> None:
    supported = share_evidence(db, [claim.id for claim in first_shared])
    for claim in first_shared:
        if claim.id not in supported and not claim.pinned and not known[claim.id]:
            # It was recovered from a note that came before its log, so its facts must yield to those in that log.
            known[claim.id] = {part: Fact(of=claim.id, part=part, changes=-1) for part in CLAIM_PARTS}


def _evidence(db: Ledger, ids: list[str], known: Known) -> Values:
    said = statements.of_observations(db, [parts.number_in(observation) for observation in ids])
    about_claims = facts.about(db, {statement.claim for statement in said if statement.claim})
    values: Values = defaultdict(dict)
    for observation in ids:
        values[observation] = {part: None for part in known[observation] if not part.startswith(parts.ERASED)}
    for statement in said:
        if parts.is_shared(about_claims[statement.claim or ""]):
            part = parts.evidence_part(statement)
            values[observation_id(statement.observation)][part] = parts.evidence_fields(statement)
    return values


def _notes(db: Ledger, ids: list[str], known: Known) -> Values:
    values: Values = {note_id: dict.fromkeys(NOTE_PARTS) for note_id in ids}
    for note in notes.by_id(db, ids).values():
        values[note.id] = parts.split(note, NOTE_PARTS)
        values[note.id]["file"]["path"] = note.next_path or note.path
        if note.signature:
            values[note.id] |= {parts.WRITTEN: True, parts.path_part(note.path): True}
            versions.remember_unstamped(db, note)
    for note_id in ids:
        if values[note_id]["file"] is None:
            values[note_id][parts.WRITTEN] = None
    return values


def _marks(db: Ledger, ids: list[str], known: Known) -> Values:
    found = marks.find(db, [parts.number_in(subject) for subject in ids])
    lasting = {key: mark for key, mark in found.items() if mark in marks.LASTING}
    return {subject: {"mark": lasting.get(parts.number_in(subject))} for subject in ids}
