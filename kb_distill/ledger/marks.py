"""Hashes that outlive a claim: sentences that stay deleted or forgotten or rejoin a claim, and pins."""

from collections.abc import Collection, Iterable

from kb_distill.ledger.database import AMONG, Ledger, listed
from kb_distill.text.keys import digest

LASTING = DELETED, FORGOTTEN, PINNED = "deleted", "forgotten", "pinned"
TO_FORGET = "to forget"  # an observation that has turned private; any other mark is a claim's id


def in_project(project: str | None, text_key: int) -> int:
    """Deleting a sentence in one project says nothing about it in another."""
    return digest(project, text_key)


def save(db: Ledger, keys: Iterable[int], mark: str) -> None:
    db.executemany("REPLACE INTO marks VALUES (?, ?)", [(key, mark) for key in keys])


def clear(db: Ledger, keys: Collection[int]) -> None:
    db.execute(f"DELETE FROM marks WHERE key {AMONG}", (listed(keys),))


def find(db: Ledger, keys: Collection[int]) -> dict[int, str]:
    return dict(db.execute(f"SELECT key, mark FROM marks WHERE key {AMONG}", (listed(keys),)))


def lasting(db: Ledger) -> dict[int, str]:
    return dict(db.execute("SELECT key, mark FROM marks WHERE mark IN (?, ?, ?) ORDER BY key", LASTING))


def marked(db: Ledger, mark: str) -> set[int]:
    return {key for (key,) in db.execute("SELECT key FROM marks WHERE mark = ?", (mark,))}
