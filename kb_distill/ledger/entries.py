"""The excerpts: what the LLM reads of each conversation, kept because the transcript may be deleted."""

from collections.abc import Collection, Iterable

from msgspec.structs import astuple

from kb_distill.ledger.database import AMONG, Ledger, listed
from kb_distill.records.excerpts import Entry

FIELDS = Entry.__struct_fields__
COLUMNS = ", ".join(FIELDS)


def _select(db: Ledger, where: str, *values: object) -> list[Entry]:
    rows = db.execute(f"SELECT {COLUMNS} FROM entries WHERE {where} ORDER BY ts, line, observation, position", values)
    return [Entry(**dict(zip(FIELDS, row, strict=True))) for row in rows]


def add(db: Ledger, entries: Iterable[Entry], now: float) -> None:
    """An entry that is stored already stays as it is, so that the LLM reads nothing twice."""
    places = ", ".join("?" * len(FIELDS))
    rows = [(*astuple(entry), now) for entry in entries]
    db.executemany(f"INSERT OR IGNORE INTO entries ({COLUMNS}, stored_at) VALUES ({places}, ?)", rows)


def of_conversation(db: Ledger, project: str | None, conversation: str) -> list[Entry]:
    return _select(db, "conversation = ? AND project IS ?", conversation, project)


def of_observations(db: Ledger, ids: Collection[int]) -> list[Entry]:
    return _select(db, f"observation {AMONG}", listed(ids))


def delete(db: Ledger, observation_ids: Collection[int]) -> None:
    """Also the refused drafts that cite them."""
    for table in ("entries", "refusals"):
        db.execute(f"DELETE FROM {table} WHERE observation {AMONG}", (listed(observation_ids),))
