"""The excerpts: what the LLM reads of each conversation, kept because the transcript may be deleted."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from msgspec.structs import astuple

from kb_distill.ledger.database import AMONG, Ledger, listed
from kb_distill.records.excerpts import Entry

FIELDS = Entry.__struct_fields__
COLUMNS = ", ".join(FIELDS)


class Unread(NamedTuple):
    project: str | None
    conversation: str
    size: int  # bytes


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


def unread(db: Ledger) -> list[Unread]:
    """The conversations that the LLM has not read to their end, newest first."""
    rows = db.execute(
        "SELECT project, conversation, sum(length(CAST(text AS BLOB))) FROM entries WHERE NOT extracted"
        " GROUP BY project, conversation ORDER BY max(ts) DESC, project, conversation"
    )
    return [Unread(project, conversation, size) for project, conversation, size in rows]


def unread_observations(db: Ledger, project: str | None) -> set[int]:
    rows = db.execute("SELECT observation FROM entries WHERE NOT extracted AND project IS ?", (project,))
    return {observation for (observation,) in rows}


def mark_extracted(db: Ledger, read: Iterable[Entry]) -> None:
    places = [(entry.observation, entry.position) for entry in read]
    db.executemany("UPDATE entries SET extracted = 1 WHERE observation = ? AND position = ?", places)


def reopen_refused(db: Ledger) -> None:
    """Has the conversations for which a draft was refused read again, since another model may do better."""
    db.execute(
        "UPDATE entries SET extracted = 0"
        " WHERE conversation IN (SELECT conversation FROM entries JOIN refusals USING (observation))"
    )
    db.execute("DELETE FROM refusals")


def said_before(db: Ledger, ts: float) -> list[int]:
    """The observations with entries that old. An undated one counts from when it was stored."""
    rows = db.execute("SELECT DISTINCT observation FROM entries WHERE coalesce(ts, stored_at) < ?", (ts,))
    return [observation for (observation,) in rows]
