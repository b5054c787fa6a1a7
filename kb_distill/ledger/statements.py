"""The statements: pending until they join a claim, then its evidence."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from msgspec.structs import astuple

from kb_distill.ledger.database import AMONG, Ledger, listed
from kb_distill.records.claims import Statement

IN_TIME_ORDER = "ORDER BY ts, line, observation, position"  # never by row, which depends on the order of reading
PLACES = ", ".join("?" * len(Statement.__struct_fields__))


def _select(db: Ledger, where: str, *values: object) -> list[Statement]:
    return [Statement(*row) for row in db.execute(f"SELECT * FROM statements WHERE {where} {IN_TIME_ORDER}", values)]


def save(db: Ledger, statements: Iterable[Statement]) -> None:
    db.executemany(f"REPLACE INTO statements VALUES ({PLACES})", map(astuple, statements))


def delete(db: Ledger, statements: Iterable[Statement]) -> None:
    keys = [(statement.observation, statement.key) for statement in statements]
    db.executemany("DELETE FROM statements WHERE observation = ? AND key = ?", keys)


def every(db: Ledger) -> list[Statement]:
    return _select(db, "1")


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


def reassign(db: Ledger, old_claim: str, new_claim: str) -> None:
    db.execute("UPDATE statements SET claim = ? WHERE claim = ?", (new_claim, old_claim))
