"""The statements that may be readings of a gauge: one line that keeps coming back with other numbers."""

from typing import NamedTuple

from kb_distill.ledger.database import Ledger


class Mention(NamedTuple):
    text: str
    hour: int | None
    claim: str


def with_numbers(db: Ledger, project: str | None) -> list[Mention]:
    # The plus keeps SQLite from choosing the index on `claim`, which would read nearly every row.
    rows = db.execute(
        "SELECT text, CAST(ts / 3600 AS INTEGER), claim FROM statements WHERE project IS ? AND +claim NOT NULL"
        " AND speaker != 'person' AND NOT curated AND NOT quoted AND text GLOB '*[0-9]*'",
        (project,),
    )
    return [Mention(*row) for row in rows]
