"""Counts over the whole ledger, and the record of each run."""

from kb_distill.ledger.database import Ledger

Tallied = tuple[int | None, str, str, str | None, int]  # day, fate, reason, channel, count


def observations(db: Ledger) -> list[Tallied]:
    return db.execute("SELECT day, fate, reason, channel, count(*) FROM observations GROUP BY 1, 2, 3, 4").fetchall()


def claims_by_status(db: Ledger) -> dict[str, int]:
    return dict(db.execute("SELECT status, count(*) FROM claims GROUP BY 1"))


def awaiting_llm(db: Ledger) -> int:
    """The conversations that it has not read to their end, and the notes with claims that it has not seen."""
    conversations = "SELECT DISTINCT project, conversation FROM entries WHERE NOT extracted"
    notes = "SELECT DISTINCT note FROM claims WHERE status = 'active' AND NOT synthesized AND NOT pinned"
    return sum(db.execute(f"SELECT count(*) FROM ({rows})").fetchone()[0] for rows in (conversations, notes))


def save_run(db: Ledger, summary: str) -> None:
    db.execute("INSERT INTO runs VALUES (NULL, ?)", (summary,))


def runs(db: Ledger) -> list[str]:
    return [summary for (summary,) in db.execute("SELECT summary FROM runs ORDER BY id")]
