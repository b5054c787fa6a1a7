"""Hashes that outlive a claim: sentences and observations that stay deleted or forgotten."""

from collections.abc import Collection, Iterable

from kb_distill.ledger.database import AMONG, Ledger, listed
from kb_distill.text.keys import digest

DELETED = "deleted"
FORGOTTEN = "forgotten"
TO_FORGET = "to forget"  # an observation that has turned private
PINNED = "pinned"  # a claim's id, from the marks file of format 1
LASTING = (DELETED, FORGOTTEN)  # these are in the shared log too


def in_project(project: str | None, text_key: int) -> int:
    """Deleting a sentence in one project says nothing about it in another."""
    return digest(project, text_key)


def save(db: Ledger, keys: Iterable[int], mark: str) -> None:
    db.executemany("REPLACE INTO marks VALUES (?, ?)", [(key, mark) for key in keys])


def clear(db: Ledger, keys: Collection[int]) -> None:
    db.execute(f"DELETE FROM marks WHERE key {AMONG}", (listed(keys),))


def find(db: Ledger, keys: Collection[int]) -> dict[int, str]:
    return dict(db.execute(f"SELECT key, mark FROM marks WHERE key {AMONG}", (listed(keys),)))


def marked(db: Ledger, mark: str) -> set[int]:
    return {key for (key,) in db.execute("SELECT key FROM marks WHERE mark = ?", (mark,))}
