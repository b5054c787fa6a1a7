"""Which requests the LLM has lately failed to answer. Only their hashes are kept."""

from kb_distill.ledger.database import Ledger


def has_failed(db: Ledger, key: int) -> bool:
    return db.execute("SELECT 1 FROM failed_requests WHERE key = ?", (key,)).fetchone() is not None


def note_failure(db: Ledger, key: int, now: float) -> None:
    db.execute("REPLACE INTO failed_requests VALUES (?, ?)", (key, now))


def tidy(db: Ledger, failed_before: float) -> None:
    db.execute("DELETE FROM replies")
    db.execute("DELETE FROM failed_requests WHERE failed_at < ?", (failed_before,))
