"""Follows a log that changes its word: a turn is rewound, a text proves to be narration, a row is revised."""

from msgspec.structs import replace

from kb_distill.filters.cuts import WITHDRAWN
from kb_distill.ledger import entries, fixes, logs, observations, statements
from kb_distill.ledger.database import Ledger
from kb_distill.records.claims import Judged, Statement
from kb_distill.records.observations import Observation
from kb_distill.text.keys import digest, folded


def new_or_changed(db: Ledger, judged: list[Judged]) -> list[Judged]:
    """Each observation once. One that is private or forgotten stays so, whatever its log says now."""
    firsts: dict[int, Judged] = {}
    for item in judged:
        firsts.setdefault(item.observation.id, item)
    known = observations.known(db, list(firsts))
    stored = observations.by_id(db, {id_ for id_ in known if _may_change(firsts[id_].observation)})
    changed = {old.id for old in stored if not old.private and _has_changed(old, firsts[old.id].observation)}
    return [item for id_, item in firsts.items() if id_ not in known or id_ in changed]


def _may_change(observation: Observation) -> bool:
    return observation.revised_at is not None or observation.moved or observation.in_conversation


def _has_changed(old: Observation, new: Observation) -> bool:
    if new.revised_at is not None:
        return new.revised_at > (old.revised_at or 0) or (new.withdrawn and not old.withdrawn)
    if new.moved:
        return not old.moved
    if old.withdrawn or old.file != new.file:  # a copy of a transcript may be from before the change
        return new.withdrawn and not old.withdrawn
    gains_fix = bool(new.fixed_by) and not old.fixed_by
    return gains_fix or (old.injected, old.role, old.withdrawn) != (new.injected, new.role, new.withdrawn)


def row_key(observation: Observation) -> int:
    """A row's number is its own only within one database, and within one table."""
    numbered = (observation.ref or "").isdecimal()
    return digest(observation.format, observation.ref, observation.session if numbered else None)


def follow_rows(db: Ledger, judged: list[Judged]) -> tuple[list[Judged], dict[int, int]]:
    """Drops the versions of a row that are not its latest. Also returns the outdated ids, each with its successor's."""
    outdated: dict[int, int] = {}
    dropped = set()
    for row in (item.observation for item in judged):
        if row.revised_at is None or not row.ref:
            continue
        latest_id, latest_at = logs.latest_revision(db, row_key(row)) or (row.id, row.revised_at)
        if row.revised_at < latest_at:
            dropped.add(row.id)
            continue
        logs.save_revision(db, row_key(row), row.id, row.revised_at, row.file)
        if latest_id != row.id:
            outdated[latest_id] = row.id
        if row.withdrawn:  # the row is deleted, so its text is not stored
            dropped.add(row.id)
            outdated[row.id] = row.id
    dropped |= outdated.keys()
    return [item for item in judged if item.observation.id not in dropped], outdated


def follow_erasures(db: Ledger, path: str, present: set[str]) -> None:
    """Withdraws the rows that a database no longer has. If several are gone and none is left, it is a new database."""
    rows = [row for row in observations.by_id(db, logs.rows_from(db, path)) if not row.withdrawn]
    erased = {row.id for row in rows if row.ref not in present}
    is_new_database = len(erased) > 1 and len(erased) == len(rows)
    if erased and not is_new_database:
        hand_over(db, dict.fromkeys(erased))
        withdraw(db, erased)


def follow_rewinds(db: Ledger, path: str, dropped: dict[int, str]) -> None:
    """Withdraws what a log has dropped from a session. A fork that drops its copy leaves the original alone."""
    stored = observations.by_id(db, set(dropped))
    rewound = {old.id for old in stored if (old.file, old.session) == (path, dropped[old.id])}
    hand_over(db, dict.fromkeys(rewound))
    withdraw(db, rewound)


def withdraw(db: Ledger, ids: set[int]) -> None:
    """They stay in the ledger, as noise."""
    for batch in observations.batches_of(db, ids):
        stored = observations.bodies(db, batch)
        observations.replace_bodies(db, batch, [replace(o, withdrawn=True) if o.id in ids else o for o in stored])
    observations.mark_noise(db, ids, WITHDRAWN)


def hand_over(db: Ledger, successors: dict[int, Judged | None]) -> list[str]:
    """Removes the excerpts and evidence of stored observations. Evidence that a successor still gives moves to it.

    Returns the claims that keep evidence in this way.
    """
    ids = list(successors)
    read = {(entry.observation, entry.text) for entry in entries.of_observations(db, ids) if entry.extracted}
    for old_id, successor in successors.items():
        if successor:
            for entry in successor.entries:
                entry.extracted = (old_id, entry.text) in read
    entries.delete(db, ids)
    fixes.delete(db, ids)
    evidence = statements.of_observations(db, ids)
    statements.delete(db, evidence)
    kept = []
    lost = []
    for statement in evidence:
        successor = successors[statement.observation]
        if not statement.claim:
            continue
        if not (successor and _still_says(successor, statement)):
            lost.append(statement.claim)
            continue
        heir = successor.observation
        passed = replace(statement, observation=heir.id, conversation=heir.conversation)
        if heir.ts and statement.ts and heir.ts < statement.ts:  # it was a fork's copy, under the fork's date
            passed.ts = heir.ts
            lost.append(statement.claim)
        others = [own for own in successor.statements if own.quoted or passed.quoted or own.key != passed.key]
        successor.statements = [*others, passed]
        kept.append(statement.claim)
    logs.note_lost_evidence(db, lost)
    return kept


def _still_says(successor: Judged, statement: Statement) -> bool:
    observation = successor.observation
    if observation.project != statement.project:
        return False
    if successor.reason == observation.role:  # a text that was approved stands, but narration is only quoted
        return statement.quoted or observation.role == "plan"
    if successor.score is None:
        return False
    if any(own.key == statement.key for own in successor.statements):
        return True
    is_same_text = statement.observation == observation.id
    return is_same_text or (statement.quoted and folded(statement.text) in folded(observation.content))
