"""Opens the ledger, bringing it up to date first."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import msgspec

from kb_distill.errors import KbError
from kb_distill.ledger import migrations

Ledger = sqlite3.Connection
LEDGER_NAME = "ledger.db"
UPGRADING = "upgrading"  # set until a run has brought the stored data up to the new format
BUSY_WAIT = 120  # seconds
BRIEF_WAIT_MS = 200
CACHE_KIB = 65536  # SQLite takes a negative cache size as KiB
AMONG = "IN (SELECT value FROM json_each(?))"  # takes `listed(values)`, however many there are


def listed(values: object) -> str:
    return msgspec.json.encode(values).decode()


@contextmanager
def open_ledger(path: Path) -> Iterator[Ledger]:
    try:
        with closing(sqlite3.connect(path, timeout=BUSY_WAIT, isolation_level=None)) as db:
            db.executescript(f"PRAGMA synchronous = FULL; PRAGMA secure_delete = ON; PRAGMA cache_size = -{CACHE_KIB}")
            _migrate(db, path)
            yield db
    except sqlite3.Error as error:
        damaged = getattr(error, "sqlite_errorname", "") in ("SQLITE_CORRUPT", "SQLITE_NOTADB")
        advice = "; move it away, and the next run rebuilds it from the notes and the logs" if damaged else ""
        raise KbError(f"Cannot use the ledger {path}: {error}{advice}.") from None


@contextmanager
def transaction(db: Ledger) -> Iterator[None]:
    """All or nothing. Inside another transaction it is part of that one."""
    if db.in_transaction:
        yield
        return
    db.execute("BEGIN IMMEDIATE")
    with db:
        yield


@contextmanager
def unless_busy(db: Ledger) -> Iterator[None]:
    """For a write that a query can do without, rather than wait for a run."""
    db.execute(f"PRAGMA busy_timeout = {BRIEF_WAIT_MS}")
    try:
        yield
    except sqlite3.OperationalError as error:
        if not error.sqlite_errorname.startswith("SQLITE_BUSY"):
            raise
    finally:
        db.execute(f"PRAGMA busy_timeout = {BUSY_WAIT * 1000}")


def _migrate(db: Ledger, path: Path) -> None:
    (version,) = db.execute("PRAGMA user_version").fetchone()
    latest = migrations.FORMAT
    if version > latest:
        raise KbError(
            f"The ledger {path} has format {version}, newer than this release's {latest}: upgrade kb-distill."
        )
    if version == latest:
        return
    if version:
        copy_ledger(db, path.with_name(f"{path.name}.v{version}.bak"))
    db.execute("PRAGMA journal_mode = WAL")
    with transaction(db):
        (version,) = db.execute("PRAGMA user_version").fetchone()  # another process may have got here first
        for statement in migrations.steps_after(version):
            db.execute(statement)
        if 0 < version < latest:
            set_meta(db, UPGRADING, True)
        db.execute(f"PRAGMA user_version = {latest}")


def copy_ledger(db: Ledger, target: Path) -> None:
    with closing(sqlite3.connect(target)) as copy:
        db.backup(copy)


def leave_no_trace(db: Ledger, folder: Path) -> None:
    """Clears the places where deleted rows live on: free pages, the write-ahead log and backups."""
    db.execute("VACUUM")
    db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    for backup in folder.glob(f"{LEDGER_NAME}.v*.bak*"):
        backup.unlink()


def get_meta(db: Ledger, key: str) -> Any:
    row = db.execute("SELECT value FROM meta WHERE key = ?", (key,)).fetchone()
    return row[0] if row else None


def set_meta(db: Ledger, key: str, value: str | float | None) -> None:
    db.execute("REPLACE INTO meta VALUES (?, ?)", (key, value))
