"""The person's requests, and the routines that were found among them."""

from collections.abc import Collection, Iterable

from msgspec import Struct

from kb_distill.ledger.database import AMONG, Ledger, listed


class Request(Struct, gc=False, kw_only=True):
    id: int
    text: str
    words: str  # the stems that say what it asks for, between spaces
    observation: int
    conversation: str
    project: str | None
    ts: float | None
    line: int


def has_unheard(db: Ledger) -> bool:
    return db.execute("SELECT 1 FROM unheard").fetchone() is not None


def take_unheard(db: Ledger, most: int) -> list[tuple[int, str]]:
    """The id and text of the oldest entries that have not been searched for requests. They then count as heard."""
    rows = db.execute(
        "SELECT id, text FROM unheard CROSS JOIN entries ON id = entry ORDER BY ts, observation, position LIMIT ?",
        (most,),
    ).fetchall()
    db.execute(f"DELETE FROM unheard WHERE entry {AMONG}", (listed([entry for entry, _ in rows]),))
    return rows


def add_requests(db: Ledger, rows: Iterable[tuple[int, str, str]]) -> int:
    """Takes each one's entry, text and words. Returns the id of the first."""
    first: int = db.execute("SELECT coalesce(max(id), 0) + 1 FROM requests").fetchone()[0]
    db.executemany("INSERT INTO requests (entry, text, words) VALUES (?, ?, ?)", rows)
    return first


def loose_requests(db: Ledger, first: int) -> list[Request]:
    """Those from this id on that belong to no routine."""
    rows = db.execute(
        "SELECT r.id, r.text, words, observation, conversation, project, ts, line"
        " FROM requests r CROSS JOIN entries e ON e.id = r.entry WHERE r.id >= ? AND routine IS NULL ORDER BY r.id",
        (first,),
    )
    return [Request(**dict(zip(Request.__struct_fields__, row, strict=True))) for row in rows]


def join(db: Ledger, requests: Collection[Request], claim_id: str) -> None:
    ids = listed([request.id for request in requests])
    db.execute(f"UPDATE requests SET routine = ? WHERE id {AMONG}", (claim_id, ids))


def add(db: Ledger, claim_id: str, typical: str, judged: bool) -> None:
    db.execute("INSERT OR IGNORE INTO routines VALUES (?, ?, ?)", (claim_id, typical, judged))


def typical_requests(db: Ledger) -> dict[str, str]:
    """By claim."""
    return dict(db.execute("SELECT claim, text FROM routines ORDER BY claim"))


def awaiting_llm(db: Ledger) -> list[str]:
    """The routines that neither the LLM nor the user has judged, most often said first."""
    rows = db.execute(
        "SELECT id FROM routines JOIN claims ON id = claim"
        " WHERE NOT judged AND status IN ('review', 'weak') AND decided_by = 'model' ORDER BY score DESC, id"
    )
    return [claim_id for (claim_id,) in rows]


def mark_judged(db: Ledger, claim_ids: Collection[str]) -> None:
    db.execute(f"UPDATE routines SET judged = 1 WHERE claim {AMONG}", (listed(claim_ids),))
