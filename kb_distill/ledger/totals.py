"""Counts over the whole ledger, and the record of each run."""

from collections import Counter
from collections.abc import Callable

from kb_distill.ledger.database import AMONG, Ledger, listed

MaySend = Callable[[str | None], bool]  # whether the LLM may see a project


def outcomes(db: Ledger) -> Counter[tuple[str, str]]:
    rows = db.execute("SELECT fate, reason, count(*) FROM observations GROUP BY 1, 2")
    return Counter({(fate, reason): count for fate, reason, count in rows})


def passed_filters(db: Ledger, ids: list[int]) -> list[tuple[int, str, float | None, str | None]]:
    """The id, fate, score and channel of those that no rule cut."""
    where = f"id {AMONG} AND (fate != 'noise' OR channel IS NOT NULL)"
    return db.execute(f"SELECT id, fate, score, channel FROM observations WHERE {where}", (listed(ids),)).fetchall()


def claims_by_status(db: Ledger) -> dict[str, int]:
    return dict(db.execute("SELECT status, count(*) FROM claims GROUP BY 1"))


def awaiting_llm(db: Ledger, may_send: MaySend) -> int:
    """The conversations that it has not read to their end, and the notes with claims that it has not seen."""
    conversations = "SELECT DISTINCT project, conversation FROM entries WHERE NOT extracted"
    notes = "SELECT DISTINCT project, note FROM claims WHERE status = 'active' AND NOT synthesized AND NOT pinned"
    return _count(db, conversations, may_send) + _count(db, notes, may_send)


def unread_conversations(db: Ledger, may_send: MaySend) -> int:
    return _count(db, "SELECT DISTINCT project, conversation FROM entries WHERE NOT extracted AND NOT saved", may_send)


def held_back(db: Ledger, may_send: MaySend) -> int:
    doubtful = "(status IN ('review', 'weak') OR status = 'active' AND NOT vouched)"
    return _count(db, f"SELECT project FROM claims WHERE decided_by = 'model' AND {doubtful}", may_send)


def _count(db: Ledger, query: str, may_send: MaySend) -> int:
    rows = db.execute(f"SELECT project, count(*) FROM ({query}) GROUP BY 1")
    return sum(count for project, count in rows if may_send(project))


def broken_rules(db: Ledger, most: int) -> list[tuple[str, str, str | None, int, float | None]]:
    """The id, text and project of the claims that the person had to say again, how often, and when last."""
    return db.execute(
        "SELECT c.id, c.text, c.project, count(DISTINCT observation), max(s.ts)"
        " FROM statements s JOIN claims c ON c.id = s.claim WHERE repeat AND status = 'active'"
        " GROUP BY c.id ORDER BY 4 DESC, 5 DESC, 1 LIMIT ?",
        (most,),
    ).fetchall()


def repeat_times(db: Ledger) -> list[float]:
    rows = db.execute("SELECT max(ts) FROM statements WHERE repeat AND ts IS NOT NULL GROUP BY claim, observation")
    return [ts for (ts,) in rows]


def save_run(db: Ledger, at: float, summary: str) -> None:
    db.execute("INSERT INTO runs (at, summary) VALUES (?, ?)", (at, summary))


def spending(db: Ledger) -> list[tuple[float | None, int, int]]:
    """The time, LLM calls and tokens of each run."""
    columns = "at, json_extract(summary, '$.llm_calls'), json_extract(summary, '$.llm_tokens')"
    return db.execute(f"SELECT {columns} FROM runs ORDER BY id").fetchall()
