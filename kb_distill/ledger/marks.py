"""What is to become of a sentence when a log offers it: stay deleted, stay forgotten, or rejoin a claim."""

from collections.abc import Collection, Iterable

from kb_distill.ledger.database import AMONG, Ledger, listed
from kb_distill.support.keys import digest

DELETED, FORGOTTEN = "deleted", "forgotten"  # any other mark is a claim's id


def in_project(project: str | None, text_key: int) -> int:
    """Deleting a sentence in one project says nothing about it in another."""
    return digest(project, text_key)


def save(db: Ledger, keys: Iterable[int], mark: str) -> None:
    db.executemany("REPLACE INTO marks VALUES (?, ?)", [(key, mark) for key in keys])


def clear(db: Ledger, keys: Collection[int]) -> None:
    db.execute(f"DELETE FROM marks WHERE key {AMONG}", (listed(keys),))


def find(db: Ledger, keys: Collection[int]) -> dict[int, str]:
    return dict(db.execute(f"SELECT key, mark FROM marks WHERE key {AMONG}", (listed(keys),)))


def removals(db: Ledger) -> dict[int, str]:
    return dict(db.execute("SELECT key, mark FROM marks WHERE mark IN (?, ?) ORDER BY key", (DELETED, FORGOTTEN)))


def forgotten(db: Ledger) -> set[int]:
    """The keys of forgotten sentences, and the ids of the observations that held them."""
    return {key for (key,) in db.execute("SELECT key FROM marks WHERE mark = ?", (FORGOTTEN,))}
