"""How far each log has been read, and the names given to projects."""

from kb_distill.ledger.database import AMONG, Ledger, listed


def signatures(db: Ledger) -> dict[str, str | None]:
    return dict(db.execute("SELECT path, signature FROM logs"))


def position(db: Ledger, path: str) -> bytes | None:
    row = db.execute("SELECT position FROM logs WHERE path = ?", (path,)).fetchone()
    return row[0] if row else None


def save_position(db: Ledger, path: str, signature: str | None, position: bytes | None) -> None:
    db.execute("REPLACE INTO logs VALUES (?, ?, ?)", (path, signature, position))


def rewind_all(db: Ledger) -> None:
    db.execute("DELETE FROM logs")


def project_names(db: Ledger) -> dict[str, str]:
    return dict(db.execute("SELECT root, name FROM projects"))


def save_project_names(db: Ledger, names: dict[str, str]) -> None:
    db.executemany("INSERT OR IGNORE INTO projects VALUES (?, ?)", names.items())


def prompt_formats(db: Ledger, keys: list[int]) -> dict[int, str]:
    return dict(db.execute(f"SELECT key, format FROM prompts WHERE key {AMONG}", (listed(keys),)))


def save_prompt_formats(db: Ledger, formats: dict[int, str]) -> None:
    db.executemany("INSERT OR IGNORE INTO prompts VALUES (?, ?)", formats.items())


def has_project(db: Ledger, name: str) -> bool:
    return db.execute("SELECT 1 FROM claims WHERE project = ?", (name,)).fetchone() is not None
