"""The note to show a newcomer."""

from kb_distill.ledger.database import Ledger


def best_note(db: Ledger) -> str | None:
    """The path of the fullest note, preferring those that an LLM has written."""
    row = db.execute(
        "SELECT path FROM notes JOIN claims ON claims.note = notes.id WHERE status = 'active'"
        " GROUP BY path ORDER BY sum(synthesized) DESC, count(*) DESC, path LIMIT 1"
    ).fetchone()
    return row[0] if row else None
