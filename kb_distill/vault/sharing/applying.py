"""Makes the ledger's tables say what the facts that have just come in say."""

import posixpath

import msgspec

from kb_distill.claims.evidence import latest
from kb_distill.ledger import changes, claims, conflicts, facts, marks, notes, observations, statements
from kb_distill.ledger.changes import Change
from kb_distill.ledger.database import Ledger
from kb_distill.records.claims import Claim, Statement
from kb_distill.records.facts import Fact
from kb_distill.records.notes import Note
from kb_distill.vault.files import UNSEEN, is_note_name
from kb_distill.vault.sharing import parts
from kb_distill.vault.sharing.outgoing import share_evidence
from kb_distill.vault.sharing.parts import CLAIM_PARTS, CONFLICT, NOTE_PARTS
from kb_distill.workspace import Workspace

STANDING = ("active", "superseded", "rejected")


def apply_facts(workspace: Workspace, news: list[Fact]) -> None:
    db = workspace.db
    note_ids = {fact.of for fact in news if fact.part in NOTE_PARTS or fact.part == parts.WRITTEN}
    with facts.from_the_log(db):
        _apply_marks(db, [fact for fact in news if fact.part == "mark"])
        _apply_evidence(db, [fact for fact in news if fact.part.startswith(("said ", "quote "))])
        removed = _apply_notes(db, note_ids)
        ours_too = _apply_claims(workspace, {fact.of for fact in news if fact.part in CLAIM_PARTS})
        for fact in news:
            if fact.part == "change":
                _apply_change(workspace, fact)
            elif fact.part.startswith(CONFLICT) and fact.value:
                conflicts.add(db, fact.of, fact.part.removeprefix(CONFLICT))
            elif fact.part.startswith(CONFLICT):
                conflicts.drop(db, fact.of, fact.part.removeprefix(CONFLICT))
    facts.mark_unshared(db, ours_too)
    share_evidence(db, ours_too)  # which stayed private if the claim was only queued here
    notes.delete(db, removed)
    notes.release_strays(db)


def _apply_marks(db: Ledger, news: list[Fact]) -> None:
    marks.clear(db, [parts.number_in(fact.of) for fact in news])
    for mark in marks.LASTING:
        marks.save(db, [parts.number_in(fact.of) for fact in news if fact.value == mark], mark)


def _apply_evidence(db: Ledger, news: list[Fact]) -> None:
    changed = {(parts.number_in(fact.of), fact.part): fact.value for fact in news}
    stored = statements.of_observations(db, {observation for observation, _ in changed})
    outdated = [statement for statement in stored if (statement.observation, parts.evidence_part(statement)) in changed]
    said = [
        msgspec.convert(value | {"observation": observation}, Statement)
        for (observation, _), value in changed.items()
        if value
    ]
    statements.delete(db, outdated)
    statements.save(db, said)
    supported = claims.by_id(db, {statement.claim for statement in (*outdated, *said)})
    notes.outdate(db, {claim.note for claim in supported.values()})
    observations.settle_fates(db, list(supported))


def _apply_notes(db: Ledger, ids: set[str]) -> list[str]:
    """Returns those that another machine has removed. Their files tell the rest, when they are next read."""
    known = facts.about(db, ids)
    stored = notes.by_id(db, ids)
    removed, changed = [], []
    for note_id in sorted(ids):
        fields = parts.joined(known[note_id], NOTE_PARTS)
        if "path" not in fields:
            removed.append(note_id)
            continue
        path = _checked(fields.pop("path"))
        old = stored.get(note_id) or Note(id=note_id, path="")
        note = msgspec.convert(parts.fields_of(old) | fields, Note)
        note.touched = note.touched or old.touched
        note.stale = True
        if old.signature:
            note.next_path = "" if path == old.path else path
        else:
            note.path = path
            note.signature = UNSEEN if facts.value(db, note_id, parts.WRITTEN) else None
        changed.append(note)
    notes.save(db, changed)
    retitled = [note.id for note in changed if note.id in stored and note.title != stored[note.id].title]
    notes.outdate_links_to(db, retitled)
    return removed


def _checked(path: str) -> str:
    """The log comes from outside, and must not make us write anywhere else."""
    inside = path == posixpath.normpath(path) and not path.startswith(("/", "../")) and not set(path) & set("\\:")
    return path if inside and is_note_name(path) else ""


def _apply_claims(workspace: Workspace, ids: set[str]) -> list[str]:
    """Returns those that were in the ledger before, and so may have more to share."""
    db = workspace.db
    known = facts.about(db, ids)
    stored = claims.by_id(db, ids)
    changed, removed = [], []
    for claim_id in sorted(ids):
        old = stored.get(claim_id)
        fields = parts.joined(known[claim_id], CLAIM_PARTS)
        if "wording" in known[claim_id] and "text" not in fields and old and old.status in ("active", "superseded"):
            removed.append(claim_id)
        elif old:
            claim = msgspec.convert(parts.fields_of(old) | fields, Claim)
            claim.ts = latest(claim.ts, old.ts)
            changed.append(claim)
        elif "text" in fields and known[claim_id].keys() >= CLAIM_PARTS.keys():
            changed.append(msgspec.convert(fields | {"id": claim_id}, Claim))
    claims.delete(db, removed)
    claims.save(db, changed)
    for claim in changed:
        old = stored.get(claim.id)
        if not old or (old.status, old.text) != (claim.status, claim.text):
            claims.add_event(db, claim.id, workspace.clock(), f"{claim.status}, as the folder's shared log has it")
    had_standing = {claim.id for claim in stored.values() if claim.status in STANDING}
    facts.add_arrivals(db, [claim.id for claim in changed if claim.status in STANDING and claim.id not in had_standing])
    return list(stored)


def _apply_change(workspace: Workspace, fact: Fact) -> None:
    """The digest is the same on every machine, its reasons too."""
    changes.save(workspace.db, [msgspec.convert([fact.of, *fact.value["row"]], Change)])
    if fact.value["reason"]:
        claims.add_event(workspace.db, fact.of, workspace.clock(), fact.value["reason"])
