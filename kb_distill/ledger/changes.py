"""The last change to each claim's bullet, for the digest."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from kb_distill.ledger.database import AMONG, Ledger, listed


class Change(NamedTuple):
    claim: str
    day: str
    what: Literal["new", "changed", "gone"]
    wording: int | None  # the key of the bullet's text, unless it is gone
    note: str | None  # the note that it was in


def save(db: Ledger, changes: Iterable[Change]) -> None:
    db.executemany("REPLACE INTO changes VALUES (?, ?, ?, ?, ?)", changes)


def of_claims(db: Ledger, ids: Iterable[str]) -> dict[str, Change]:
    rows = db.execute(f"SELECT * FROM changes WHERE claim {AMONG}", (listed(list(ids)),))
    return {change.claim: change for change in map(Change._make, rows)}


def of_last_day(db: Ledger, what: str, statuses: list[str], most: int) -> tuple[list[Change], int]:
    """The most important and latest of them, and how many there are."""
    rows = db.execute(
        f"""
        SELECT changes.*, count(*) OVER () FROM changes CROSS JOIN claims c ON c.id = claim
        WHERE day = (SELECT max(day) FROM changes) AND what = ? AND c.status {AMONG}
        ORDER BY c.importance != 'high', c.ts DESC, c.id LIMIT ?
        """,
        (what, listed(statuses), most),
    ).fetchall()
    count = rows[0][-1] if rows else 0
    return [Change._make(row[:-1]) for row in rows], count


def left_a_note(db: Ledger) -> list[str]:
    """The claims that were judged again, and now wait in the queue or are weak."""
    query = "SELECT claim FROM changes JOIN claims c ON c.id = claim WHERE c.status IN ('review', 'weak')"
    return [claim_id for (claim_id,) in db.execute(query)]


def reasons(db: Ledger, ids: Iterable[str]) -> dict[str, str]:
    """Each claim's last event."""
    return dict(db.execute(f"SELECT claim, what FROM events WHERE claim {AMONG} ORDER BY rowid", (listed(list(ids)),)))
