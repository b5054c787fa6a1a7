"""The statements: pending until they join a claim, then its evidence."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from msgspec.structs import astuple

from kb_distill.ledger.database import AMONG, Ledger, listed
from kb_distill.records.claims import Statement

IN_TIME_ORDER = "ORDER BY ts, line, observation, position"  # never by row, which depends on the order of reading
FIELDS = Statement.__struct_fields__
COLUMNS = ", ".join(FIELDS)
PLACES = ", ".join("?" * len(FIELDS))


def _select(db: Ledger, where: str, *values: object) -> list[Statement]:
    rows = db.execute(f"SELECT {COLUMNS} FROM statements WHERE {where} {IN_TIME_ORDER}", values)
    return [Statement(**dict(zip(FIELDS, row, strict=True))) for row in rows]


def save(db: Ledger, statements: Iterable[Statement]) -> None:
    db.executemany(f"REPLACE INTO statements ({COLUMNS}) VALUES ({PLACES})", map(astuple, statements))


def add(db: Ledger, statements: Iterable[Statement]) -> None:
    """One that the shared log brought before its observation was read here stays with its claim."""
    db.executemany(f"INSERT OR IGNORE INTO statements ({COLUMNS}) VALUES ({PLACES})", map(astuple, statements))


def supported_by(db: Ledger, observation_ids: Collection[int]) -> list[str]:
    # The plus keeps SQLite from choosing the index on `claim`, which would read nearly every row.
    query = f"SELECT DISTINCT claim FROM statements WHERE observation {AMONG} AND +claim NOT NULL"
    return [claim_id for (claim_id,) in db.execute(query, (listed(observation_ids),))]


def delete(db: Ledger, statements: Iterable[Statement]) -> None:
    keys = [(statement.observation, statement.key, statement.claim) for statement in statements]
    db.executemany("DELETE FROM statements WHERE observation = ? AND key = ? AND claim IS ?", keys)


def every(db: Ledger) -> list[Statement]:
    return _select(db, "TRUE")


def projects_pending(db: Ledger) -> list[str | None]:
    return [name for (name,) in db.execute("SELECT DISTINCT project FROM statements WHERE claim IS NULL ORDER BY 1")]


def pending(db: Ledger, project: str | None) -> list[Statement]:
    return _select(db, "claim IS NULL AND project IS ?", project)


def of_observations(db: Ledger, ids: Collection[int]) -> list[Statement]:
    return _select(db, f"observation {AMONG}", listed(ids))


def evidence(db: Ledger, claim_ids: Iterable[str]) -> defaultdict[str, list[Statement]]:
    found = defaultdict(list)
    for statement in _select(db, f"claim {AMONG}", listed(list(claim_ids))):
        found[statement.claim or ""].append(statement)
    return found


def merge(db: Ledger, duplicate: str, kept: str, reason: str) -> None:
    """A quote that the kept claim has already stays with the duplicate."""
    db.execute(
        "UPDATE OR IGNORE statements SET claim = ?, reason = ?, merged_from = coalesce(merged_from, claim)"
        " WHERE claim = ?",
        (kept, reason, duplicate),
    )


def unmerge(db: Ledger, duplicate: str) -> None:
    db.execute(
        "UPDATE statements SET claim = merged_from, reason = NULL, merged_from = NULL WHERE merged_from = ?",
        (duplicate,),
    )
