"""What the LLM wrote and the verifier refused, kept with the observations that it cited, for `why`."""

from collections.abc import Collection
from typing import NamedTuple

from kb_distill.ledger.database import AMONG, Ledger, listed
from kb_distill.text.keys import short_id


class Refusal(NamedTuple):
    id: str
    observation: int
    text: str
    reason: str
    at: float


def add(db: Ledger, text: str, reason: str, observations: Collection[int], at: float) -> None:
    draft_id = short_id("d", text)
    rows = [Refusal(id=draft_id, observation=cited, text=text, reason=reason, at=at) for cited in observations]
    db.executemany("REPLACE INTO refusals VALUES (?, ?, ?, ?, ?)", rows)


def _select(db: Ledger, where: str, *values: object) -> list[Refusal]:
    return [Refusal(*row) for row in db.execute(f"SELECT * FROM refusals WHERE {where}", values)]


def named(db: Ledger, draft_id: str) -> list[Refusal]:
    return _select(db, "id = ?", draft_id)


def citing(db: Ledger, observations: Collection[int]) -> list[Refusal]:
    return _select(db, f"observation {AMONG} GROUP BY id ORDER BY at, id", listed(observations))


def latest(db: Ledger, most: int) -> list[Refusal]:
    return _select(db, "TRUE GROUP BY id ORDER BY at DESC, id LIMIT ?", most)
