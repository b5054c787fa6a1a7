"""What can be computed again: vectors by text, and the LLM's replies by request."""

from collections.abc import Collection

from kb_distill.ledger.database import AMONG, Ledger, get_meta, listed, set_meta, transaction


def embedder(db: Ledger) -> str | None:
    name: str | None = get_meta(db, "embedder")
    return name


def vectors(db: Ledger, model: str, keys: Collection[int]) -> dict[int, bytes]:
    if embedder(db) != model:
        return {}
    return dict(db.execute(f"SELECT key, vector FROM vectors WHERE key {AMONG}", (listed(keys),)))


def save_vectors(db: Ledger, model: str, by_key: dict[int, bytes]) -> None:
    """Vectors from different models are never compared, so a change of model drops the old ones."""
    with transaction(db):
        if embedder(db) != model:
            db.execute("DELETE FROM vectors")
            set_meta(db, "embedder", model)
        db.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", by_key.items())


def reply(db: Ledger, key: int) -> str | None:
    row = db.execute("SELECT reply FROM replies WHERE key = ?", (key,)).fetchone()
    return row[0] if row else None


def save_reply(db: Ledger, key: int, text: str) -> None:
    db.execute("REPLACE INTO replies VALUES (?, ?)", (key, text))


def drop_reply(db: Ledger, key: int) -> None:
    db.execute("DELETE FROM replies WHERE key = ?", (key,))


def drop_unused(db: Ledger) -> None:
    db.execute("DELETE FROM replies")
    db.execute("DELETE FROM vectors WHERE key NOT IN (SELECT key FROM statements UNION SELECT key FROM claims)")
