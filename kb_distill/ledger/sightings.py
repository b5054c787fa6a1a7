"""Where each message of a conversation was met, so that its copy in another log is known for one."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from kb_distill.ledger.database import AMONG, Ledger, listed


class Sighting(NamedTuple):
    key: int  # of its text
    observation: int
    format: str
    ts: float | None
    session: int | None
    parent: int | None  # the session that its own was forked from
    project: int | None


def add(db: Ledger, sightings: Iterable[Sighting]) -> None:
    db.executemany("REPLACE INTO sightings VALUES (?, ?, ?, ?, ?, ?, ?)", sightings)


def around(db: Ledger, own: Sighting, ancestors: list[int], seconds: float) -> list[Sighting]:
    """Those of the same text in the same session, in its ancestors or its forks, or within so many seconds."""
    rows = db.execute(
        f"SELECT * FROM sightings WHERE key = ?2 AND session {AMONG.replace('?', '?1')}"
        " UNION ALL SELECT * FROM sightings WHERE key = ?2 AND parent = ?3"
        " UNION ALL SELECT * FROM sightings WHERE key = ?2 AND ts BETWEEN ?4 - ?5 AND ?4 + ?5",
        (listed([own.session, *ancestors]), own.key, own.session, own.ts, seconds),
    )
    return [Sighting(*row) for row in rows]


def delete(db: Ledger, observation_ids: Collection[int]) -> None:
    db.execute(f"DELETE FROM sightings WHERE observation {AMONG}", (listed(observation_ids),))
