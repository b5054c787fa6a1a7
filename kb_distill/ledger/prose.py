"""The full-text index over the stored prose. Its triggers, in `schema/2/prose.sql`, empty it when that changes."""

import re
from collections.abc import Iterable

from kb_distill.ledger.database import AMONG, Ledger, listed
from kb_distill.records.observations import Observation
from kb_distill.text.terms import CJK

UNSPACED = re.compile(f"([{CJK}\u0e00-\u0eff])")  # each such character is a token, so any run of them is a phrase


def unindexed_batches(db: Ledger) -> list[int]:
    return [batch for (batch,) in db.execute("SELECT id FROM batches EXCEPT SELECT batch FROM prose_batches")]


def add(db: Ledger, batch: int, texts: Iterable[tuple[Observation, str]]) -> None:
    if not db.execute("INSERT OR IGNORE INTO prose_batches VALUES (?)", (batch,)).rowcount:
        return  # another search got here first
    for o, text in texts:
        row = db.execute("INSERT INTO prose VALUES (NULL, ?, ?, ?)", (o.id, o.project, o.ts)).lastrowid
        db.execute("INSERT INTO prose_index (rowid, text) VALUES (?, ?)", (row, _tokenisable(text)))


def size(db: Ledger) -> int:
    return int(db.execute("SELECT count(*) FROM prose").fetchone()[0])


def having(db: Ledger, phrase: str, project: str | None, since: float | None) -> dict[int, float]:
    """The observations with these words in this order, and how well each fits by BM25."""
    quoted = _tokenisable(phrase).replace('"', " ").replace("\0", " ")
    rows = db.execute(
        "SELECT observation, -rank FROM prose_index JOIN prose ON id = prose_index.rowid WHERE prose_index MATCH ?1"
        " AND (?2 IS NULL OR project = ?2 OR project IS NULL) AND (?3 IS NULL OR ts IS NULL OR ts >= ?3)",
        (f'"{quoted}"', project, since),
    )
    return dict(rows)


def with_excerpts(db: Ledger, observation_ids: list[int]) -> set[int]:
    rows = db.execute(f"SELECT observation FROM entries WHERE observation {AMONG}", (listed(observation_ids),))
    return {observation for (observation,) in rows}


def _tokenisable(text: str) -> str:
    return text if text.isascii() else UNSPACED.sub(r" \1 ", text)
