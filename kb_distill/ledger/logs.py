"""How far each log has been read, and which version of a changing row is the latest."""

from collections.abc import Iterable

from kb_distill.ledger.database import Ledger
from kb_distill.text.keys import digest


def signatures(db: Ledger) -> dict[str, str | None]:
    return dict(db.execute("SELECT path, signature FROM logs"))


def position(db: Ledger, path: str) -> bytes | None:
    row = db.execute("SELECT position FROM logs WHERE path = ?", (path,)).fetchone()
    return row[0] if row else None


def save_position(db: Ledger, path: str, signature: str | None, position: bytes | None) -> None:
    db.execute("REPLACE INTO logs VALUES (?, ?, ?)", (path, signature, position))


def rewind_all(db: Ledger) -> None:
    db.execute("DELETE FROM logs")


def latest_revision(db: Ledger, key: int) -> tuple[int, float] | None:
    """Its observation and its time."""
    row = db.execute("SELECT observation, revised_at FROM revisions WHERE key = ?", (key,)).fetchone()
    return (row[0], row[1]) if row else None


def save_revision(db: Ledger, key: int, observation: int, revised_at: float, path: str) -> None:
    db.execute("REPLACE INTO revisions VALUES (?, ?, ?, ?)", (key, observation, revised_at, digest(path)))


def rows_from(db: Ledger, path: str) -> set[int]:
    """The observations that are the latest versions of a log's rows."""
    return {id_ for (id_,) in db.execute("SELECT observation FROM revisions WHERE log = ?", (digest(path),))}


def note_lost_evidence(db: Ledger, claim_ids: Iterable[str]) -> None:
    db.executemany("INSERT OR IGNORE INTO lost_evidence VALUES (?)", [(claim_id,) for claim_id in claim_ids])


def has_lost_evidence(db: Ledger) -> bool:
    return db.execute("SELECT 1 FROM lost_evidence").fetchone() is not None


def take_lost_evidence(db: Ledger) -> list[str]:
    return [claim_id for (claim_id,) in db.execute("DELETE FROM lost_evidence RETURNING claim")]
