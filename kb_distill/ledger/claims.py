"""The claims, and what happened to them."""

from collections.abc import Collection, Iterable

from msgspec.structs import astuple

from kb_distill.ledger.database import AMONG, Ledger, listed
from kb_distill.ledger.observations import settle_fates
from kb_distill.records.claims import Claim, Status
from kb_distill.text.keys import text_key

FIELDS = Claim.__struct_fields__
COLUMNS = ", ".join(FIELDS)
PLACES = ", ".join("?" * (len(FIELDS) + 1))  # and one for `key`


def _select(db: Ledger, where: str, *values: object) -> list[Claim]:
    rows = db.execute(f"SELECT {COLUMNS} FROM claims WHERE {where} ORDER BY ts, id", values)
    return [Claim(**dict(zip(FIELDS, row, strict=True))) for row in rows]


def by_id(db: Ledger, ids: Iterable[str | None]) -> dict[str, Claim]:
    return {claim.id: claim for claim in _select(db, f"id {AMONG}", listed(list(ids)))}


def with_status(db: Ledger, *statuses: Status) -> list[Claim]:
    return _select(db, f"status {AMONG}", listed(statuses))


def in_project(db: Ledger, project: str | None, *statuses: Status) -> list[Claim]:
    return _select(db, f"project IS ? AND status {AMONG}", project, listed(statuses))


def in_note(db: Ledger, note_id: str) -> list[Claim]:
    return _select(db, "note = ?", note_id)


def superseded_by(db: Ledger, ids: list[str]) -> list[Claim]:
    return _select(db, f"superseded_by {AMONG}", listed(ids))


def pinned_copy(db: Ledger, claim: Claim) -> Claim | None:
    where = "project IS ? AND status = 'active' AND pinned AND key = ? AND note != ?"
    return next(iter(_select(db, where, claim.project, text_key(claim.text), claim.note)), None)


def in_review(db: Ledger) -> list[Claim]:
    return _select(db, "status = 'review'")


def everywhere(db: Ledger) -> list[Claim]:
    return _select(db, "scope = 'everywhere' AND status = 'active'")


def lately_rejected(db: Ledger, project: str | None, most: int) -> list[Claim]:
    latest = """SELECT id FROM claims JOIN events ON claim = id WHERE project IS ? AND status = 'rejected'
        GROUP BY id ORDER BY max(at) DESC, id LIMIT ?"""
    return _select(db, f"id IN ({latest})", project, most)


def notes_unsynthesized(db: Ledger) -> list[str]:
    rows = db.execute("SELECT DISTINCT note FROM claims WHERE status = 'active' AND NOT synthesized AND NOT pinned")
    return [note for (note,) in rows]


def projects_unplaced(db: Ledger) -> list[str | None]:
    rows = db.execute("SELECT DISTINCT project FROM claims WHERE note IS NULL AND status = 'active' ORDER BY 1")
    return [project for (project,) in rows]


def save(db: Ledger, claims: Collection[Claim]) -> None:
    """Also brings along what depends on them: their notes turn stale, and their observations' fates follow."""
    ids = [claim.id for claim in claims]
    _outdate_notes(db, ids)
    db.executemany(
        f"REPLACE INTO claims ({COLUMNS}, key) VALUES ({PLACES})", [(*astuple(c), text_key(c.text)) for c in claims]
    )
    _outdate_notes(db, ids)
    settle_fates(db, ids)


def add_event(db: Ledger, claim_id: str, at: float, what: str) -> None:
    db.execute("INSERT INTO events VALUES (?, ?, ?)", (claim_id, at, what))


def delete(db: Ledger, ids: Collection[str]) -> None:
    _outdate_notes(db, ids)
    for table, column in [
        ("claims", "id"),
        ("statements", "claim"),
        ("events", "claim"),
        ("conflicts", "newer"),
        ("conflicts", "older"),
    ]:
        db.execute(f"DELETE FROM {table} WHERE {column} {AMONG}", (listed(ids),))
    db.execute(f"UPDATE claims SET superseded_by = NULL WHERE superseded_by {AMONG}", (listed(ids),))


def _outdate_notes(db: Ledger, claim_ids: Collection[str]) -> None:
    notes = f"SELECT note FROM claims WHERE id {AMONG}"
    db.execute(f"UPDATE notes SET stale = 1 WHERE id IN ({notes})", (listed(claim_ids),))


def events(db: Ledger, claim_id: str) -> list[tuple[float, str]]:
    return db.execute("SELECT at, what FROM events WHERE claim = ? ORDER BY rowid", (claim_id,)).fetchall()


def mentioned_in_events(db: Ledger, text: str) -> list[str]:
    return [
        id_ for (id_,) in db.execute("SELECT DISTINCT claim FROM events WHERE instr(lower(what), lower(?))", (text,))
    ]
