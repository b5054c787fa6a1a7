"""Counts over the whole ledger, and the record of each run."""

from kb_distill.ledger.claims import AWAITS_GATE
from kb_distill.ledger.conflicts import UNJUDGED
from kb_distill.ledger.database import Ledger
from kb_distill.ledger.notes import UNREFINED

Tallied = tuple[int | None, str, str, str | None, int]  # day, fate, reason, channel, count


def observations(db: Ledger) -> list[Tallied]:
    return db.execute("SELECT day, fate, reason, channel, count(*) FROM observations GROUP BY 1, 2, 3, 4").fetchall()


def claims_by_status(db: Ledger) -> dict[str, int]:
    return dict(db.execute("SELECT status, count(*) FROM claims GROUP BY 1"))


def awaiting_llm(db: Ledger) -> int:
    """Doubted claims, doubted pairs, and notes that it has not seen as they are."""
    waiting = (f"claims WHERE {AWAITS_GATE}", UNJUDGED, f"notes WHERE {UNREFINED}")
    return sum(db.execute(f"SELECT count(*) FROM {rows}").fetchone()[0] for rows in waiting)


def save_run(db: Ledger, summary: str) -> None:
    db.execute("INSERT INTO runs VALUES (NULL, ?)", (summary,))


def runs(db: Ledger) -> list[str]:
    return [summary for (summary,) in db.execute("SELECT summary FROM runs ORDER BY id")]
