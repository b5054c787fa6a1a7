"""Pairs of claims that may not both hold. A pair counts only while both claims still stand."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from kb_distill.ledger.database import AMONG, Ledger, listed

OPEN = """conflicts CROSS JOIN claims n ON n.id = newer CROSS JOIN claims o ON o.id = older
    WHERE n.status IN ('active', 'review') AND o.status IN ('active', 'review')"""


def add(db: Ledger, newer: str, older: str) -> None:
    db.execute("INSERT OR IGNORE INTO conflicts (newer, older) VALUES (?, ?)", (newer, older))


def drop(db: Ledger, newer: str, older: str) -> bool:
    """Returns whether there was such a flag."""
    return db.execute("DELETE FROM conflicts WHERE newer = ? AND older = ?", (newer, older)).rowcount > 0


def raised_by(db: Ledger, newer: Collection[str]) -> list[tuple[str, str]]:
    """Every pair with one of these as the newer claim, even if it no longer counts."""
    return db.execute(f"SELECT newer, older FROM conflicts WHERE newer {AMONG}", (listed(newer),)).fetchall()


def _others(db: Ledger, ours: str, theirs: str, ids: Iterable[str]) -> defaultdict[str, list[str]]:
    found = defaultdict(list)
    query = f"SELECT {ours}, {theirs} FROM {OPEN} AND {ours} {AMONG} ORDER BY 1, 2"
    for claim_id, other in db.execute(query, (listed(list(ids)),)):
        found[claim_id].append(other)
    return found


def challenged_by(db: Ledger, ids: Iterable[str]) -> defaultdict[str, list[str]]:
    """For each of these claims, the older ones that it may replace."""
    return _others(db, "newer", "older", ids)


def challengers(db: Ledger, older: str) -> list[str]:
    return _others(db, "older", "newer", [older])[older]


def rivals(db: Ledger, ids: list[str]) -> defaultdict[str, list[str]]:
    found = challenged_by(db, ids)
    for claim_id, newer in _others(db, "older", "newer", ids).items():
        found[claim_id] += newer
    return found


def latest_challengers(db: Ledger, most: int) -> list[str]:
    """The active claims that may replace another active one."""
    both_active = "n.status = 'active' AND o.status = 'active'"
    query = f"SELECT newer FROM {OPEN} AND {both_active} GROUP BY newer ORDER BY n.ts DESC, newer LIMIT ?"
    return [claim_id for (claim_id,) in db.execute(query, (most,))]
