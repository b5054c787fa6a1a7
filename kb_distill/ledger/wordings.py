"""The texts by which claims are recognised. A quote that an LLM chose as proof is not one of them."""

from collections.abc import Collection
from typing import NamedTuple

from kb_distill.ledger.database import AMONG, Ledger, listed

COMPARED = "c.status IN ('active', 'review', 'superseded', 'rejected')"
# Claims also belong to the project that they were said in, after the user has moved their note to another.
IN_PROJECT = f"""
    SELECT id FROM claims c WHERE project IS :project AND {COMPARED}
    UNION SELECT id FROM claims WHERE scope = 'everywhere' AND status = 'active'
    UNION SELECT claim FROM statements WHERE project IS :project
"""


class Wording(NamedTuple):
    claim: str
    text: str
    ts: float | None


def in_project(db: Ledger, project: str | None) -> list[Wording]:
    """Each claim's own text, unless that is one of its sentences, and its sentences, unless an LLM has worded it."""
    rows = db.execute(
        f"""
        WITH known AS (SELECT * FROM claims c WHERE id IN ({IN_PROJECT}) AND {COMPARED})
        SELECT c.id, s.text, c.ts FROM known c JOIN statements s ON s.claim = c.id
            WHERE NOT s.quoted AND c.worded_by != 'llm' GROUP BY c.id, s.key
        UNION ALL
        SELECT c.id, c.text, c.ts FROM known c WHERE c.worded_by != 'model' OR c.pinned
            OR NOT EXISTS (SELECT 1 FROM statements WHERE claim = c.id AND NOT quoted)
        ORDER BY 3, 1, 2
        """,
        {"project": project},
    )
    return [Wording(*row) for row in rows]


def claims_by_key(db: Ledger, project: str | None, keys: Collection[int]) -> dict[int, str]:
    """The claim that each of these sentences is the text of, or else last supported."""
    wanted = listed(keys)
    supported = db.execute(
        f"SELECT key, claim FROM statements WHERE project IS ? AND key {AMONG} AND claim IS NOT NULL AND NOT quoted"
        " ORDER BY ts",
        (project, wanted),
    )
    worded = db.execute(
        f"SELECT key, id FROM claims c WHERE key {AMONG} AND {COMPARED}"
        " AND (project IS ? OR scope = 'everywhere' AND status = 'active') ORDER BY project IS ?",
        (wanted, project, project),
    )
    return dict(supported) | dict(worded)
