"""The queries behind recall. None sees an archived note."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from kb_distill.ledger.database import AMONG, Ledger, listed, unless_busy

OPEN = "(c.note IS NULL OR c.note NOT IN (SELECT id FROM notes WHERE archived))"
IN_REACH = f"c.status {AMONG} AND (?2 IS NULL OR c.project = ?2 OR c.project IS NULL OR c.scope = 'everywhere')"


class Wording(NamedTuple):
    claim: str
    note: str | None
    text: str
    vector: bytes | None


def wordings(db: Ledger, statuses: Sequence[str], project: str | None) -> list[Wording]:
    """Each claim's sentences, or its own text where the user or an LLM has worded it."""
    rows = db.execute(
        f"""
        SELECT c.id, c.note, coalesce(s.text, c.text), vector FROM claims c
        LEFT JOIN statements s ON s.claim = c.id AND c.worded_by = 'model' AND NOT c.pinned AND NOT s.quoted
        LEFT JOIN vectors v ON v.key = coalesce(s.key, c.key)
        WHERE {IN_REACH} AND {OPEN}
        """,
        (listed(statuses), project),
    )
    return list(map(Wording._make, rows))


def questions(db: Ledger, statuses: Sequence[str], project: str | None) -> list[Wording]:
    """What the LLM expected someone to ask who needs the claim."""
    rows = db.execute(
        f"SELECT id, note, question, NULL FROM claims c WHERE {IN_REACH} AND {OPEN} AND question != ''",
        (listed(statuses), project),
    )
    return list(map(Wording._make, rows))


def quotes(db: Ledger, claim_ids: Collection[str] | None = None) -> dict[str, str]:
    """By claim, the quotes that prove it. Not where the user has reworded it, since they may have said otherwise."""
    among, values = ("TRUE", ()) if claim_ids is None else (f"s.claim {AMONG}", (listed(list(claim_ids)),))
    rows = db.execute(
        "SELECT c.id, group_concat(s.text, char(10)) FROM statements s JOIN claims c ON c.id = s.claim"
        f" WHERE {among} AND s.quoted AND c.worded_by != 'user' GROUP BY c.id",
        values,
    )
    return dict(rows)


def count_recalls(db: Ledger, ids: list[str]) -> None:
    with unless_busy(db):
        db.execute(f"UPDATE claims SET recalls = recalls + 1 WHERE id {AMONG}", (listed(ids),))
